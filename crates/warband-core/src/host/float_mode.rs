//! The floating-point control register, which audio and physics libraries change for their threads.
//!
//! Rust assumes the standard mode everywhere: rounding to nearest, subnormal numbers kept, and no traps. It gives no
//! meaning to arithmetic in any other, and may move arithmetic past a change of mode. So this module only ever
//! establishes the mode that Rust assumes, does no arithmetic itself, and calls the work through a pointer that the
//! optimiser cannot follow. The mode that it puts back is the caller's own.

use std::hint::black_box;

/// Runs `work` in the standard mode.
pub(super) fn with_standard(work: &mut dyn FnMut()) {
    let mode = register::read();
    let _restore = (mode & register::CONTROL_BITS != register::STANDARD).then(|| {
        register::write(register::STANDARD);
        RestoreMode(mode)
    });
    black_box(work)();
}

/// Puts the caller's mode back, also when a callback panics.
struct RestoreMode(register::Bits);

impl Drop for RestoreMode {
    fn drop(&mut self) {
        register::write(self.0);
    }
}

#[cfg(all(any(target_arch = "x86_64", target_arch = "x86"), target_feature = "sse"))]
#[expect(unsafe_code, reason = "only assembly can reach MXCSR")]
mod register {
    use std::arch::asm;

    pub(super) type Bits = u32;
    /// The low six bits only record which exceptions have happened.
    pub(super) const CONTROL_BITS: Bits = !0x3F;
    pub(super) const STANDARD: Bits = 0x1F80;

    pub(super) fn read() -> Bits {
        let mut bits = 0;
        // SAFETY: The instruction writes four bytes to `bits`, and changes nothing else.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    pub(super) fn write(bits: Bits) {
        // SAFETY: The bits are the standard ones or were read from the register, so no reserved bit is set.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
#[expect(unsafe_code, reason = "only assembly can reach FPCR")]
mod register {
    use std::arch::asm;

    pub(super) type Bits = u64;
    pub(super) const CONTROL_BITS: Bits = !0;
    pub(super) const STANDARD: Bits = 0;

    pub(super) fn read() -> Bits {
        let bits;
        // SAFETY: Any program may read the register, and that changes nothing.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    pub(super) fn write(bits: Bits) {
        // SAFETY: The bits are the standard ones or were read from the register, so no reserved bit is set.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack)) };
    }
}

/// WebAssembly has only the standard mode. On other targets, Warband does not promise the same bits.
#[cfg(not(any(
    all(any(target_arch = "x86_64", target_arch = "x86"), target_feature = "sse"),
    target_arch = "aarch64"
)))]
mod register {
    pub(super) type Bits = u8;
    pub(super) const CONTROL_BITS: Bits = !0;
    pub(super) const STANDARD: Bits = 0;

    pub(super) fn read() -> Bits {
        STANDARD
    }

    pub(super) fn write(_: Bits) {}
}
