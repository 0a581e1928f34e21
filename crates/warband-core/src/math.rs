//! Functions that give the same bits on every target, which the standard library's do not promise.

pub use libm::{atan2f as atan2, cosf as cos, expf as exp, logf as ln, powf as pow, sinf as sin};

/// The smaller of two numbers: `b` if they are equal or either is NaN.
#[inline(always)]
pub fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The larger of two numbers: `b` if they are equal or either is NaN.
#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// `x` held within `lo..=hi`. NaN stays NaN.
#[inline(always)]
pub fn clamp(x: f32, lo: f32, hi: f32) -> f32 {
    min(hi, max(lo, x))
}

/// `x`, with every NaN made the same one. Targets disagree on a NaN's sign, so stored numbers go through this.
#[inline]
pub fn canonical(x: f32) -> f32 {
    if x.is_nan() { f32::from_bits(0x7FC0_0000) } else { x }
}
