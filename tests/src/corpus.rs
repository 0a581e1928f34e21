//! The folder of outside maps, planning problems and cases.

use std::path::PathBuf;

/// The folder that `WARBAND_CORPUS` names. It panics without one, so a check that lacks its files never passes.
///
/// A test that calls this has `corpus` in its name, and `#[cfg_attr(not(corpus), ignore = "needs WARBAND_CORPUS")]`
/// unless it is in the slow suite.
pub fn corpus() -> PathBuf {
    std::env::var_os("WARBAND_CORPUS").expect("this check needs WARBAND_CORPUS").into()
}
