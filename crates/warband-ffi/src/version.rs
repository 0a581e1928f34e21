//! The version of the binary interface.

/// Changes whenever a struct or a function of this header does.
pub const WB_ABI_VERSION: u32 = 2;

/// The `WB_ABI_VERSION` that the library was built with.
#[unsafe(no_mangle)]
pub extern "C" fn wb_abi_version() -> u32 {
    WB_ABI_VERSION
}
