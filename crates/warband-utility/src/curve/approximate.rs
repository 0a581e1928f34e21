//! `exp` and `pow` with no branch and no table, so that loops over them are vectorised.
//!
//! They use only operations that round alike everywhere, so every target gives the same bits.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use warband_core::math;

/// e to the `x`, within 3 parts in 10 million. It is 0 below -87, and stops rising at 88.
#[inline(always)]
pub(super) fn exp(x: f32) -> f32 {
    /// Adding this rounds to a whole number, which is left in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    /// ln 2 as the sum of two parts. The first has so few bits that its multiples are exact.
    const LN_2_PARTS: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
    let clamped = math::clamp(x, -87.0, 88.0);
    let rounded = clamped * LOG2_E + ROUNDER;
    let doublings = rounded - ROUNDER;
    let rest = clamped - doublings * LN_2_PARTS[0] - doublings * LN_2_PARTS[1];
    let series = polynomial(rest, [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    let power = series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23);
    if x < -87.0 { 0.0 } else { power }
}

/// `x`, which is in 0..=1, to a power above 0.
#[inline(always)]
pub(super) fn pow(x: f32, exponent: f32) -> f32 {
    let bits = x.to_bits() as i32;
    let doublings = bits.wrapping_sub(FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let near_one = f32::from_bits(bits.wrapping_sub(doublings << 23) as u32);
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let ln =
        ratio * polynomial(ratio * ratio, [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0]) + doublings as f32 * LN_2;
    let power = exp(exponent * ln);
    if x < f32::MIN_POSITIVE { 0.0 } else { power }
}

/// The coefficients start with that of the highest power.
#[inline(always)]
fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let mut sum = coefficients[0];
    for coefficient in &coefficients[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_is_as_near_to_the_true_value_as_it_says() {
        for x in (-87_000..=88_000).map(|x| x as f32 / 1000.0) {
            assert!((f64::from(exp(x)) / f64::from(x).exp() - 1.0).abs() < 3e-7, "{x}");
        }
        assert_eq!([exp(0.0), exp(-1000.0), exp(f32::NEG_INFINITY)], [1.0, 0.0, 0.0]);
    }

    #[test]
    fn pow_is_within_a_millionth_and_exact_at_the_ends() {
        for exponent in [0.01, 0.5, 1.0, 2.5, 100.0] {
            for x in (0..=10_000).map(|x| x as f32 / 10_000.0) {
                assert!(
                    (f64::from(pow(x, exponent)) - f64::from(x).powf(exponent.into())).abs() < 1e-6,
                    "{x}^{exponent}"
                );
            }
            assert_eq!([pow(0.0, exponent), pow(-0.0, exponent), pow(1.0, exponent)], [0.0, 0.0, 1.0]);
        }
    }
}
