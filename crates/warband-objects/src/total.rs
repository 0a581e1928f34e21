//! Exact sums of claimed amounts.

use std::iter::Sum;
use std::ops::{Add, Sub};

use warband_core::math;

/// Amounts from this size up are counted in [`LARGE_UNIT`]s, of which every such `f32` is a whole number.
const LARGE: f64 = (1u64 << 32) as f64;
const LARGE_UNIT: f64 = 512.0;
/// Smaller amounts are counted in these units. That is exact from 2^-41 up, and below that it rounds up.
const SMALL_UNIT: f64 = 1.0 / (1u128 << SMALL_BITS) as f64;
const SMALL_BITS: u32 = 64;
/// Up to here an `f32` holds every whole number.
const LARGEST_COUNT: f64 = (1 << 24) as f64;

/// A sum of finite amounts of 0 or more. It is kept in whole numbers, so it does not depend on the order of its terms,
/// and releasing a claim leaves no rounding error behind.
///
/// Granted claims never come near overflow. The arithmetic wraps so that a damaged snapshot cannot cause a panic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Total {
    small: i128,
    large: i128,
}

impl Total {
    // Converting an `i128` to or from a float is a slow call, which whole numbers, the usual amounts, do without.
    #[inline]
    pub(crate) fn of(amount: f32) -> Self {
        let whole = amount as u32;
        if f64::from(whole) == f64::from(amount) { Self::whole(whole) } else { Self::of_any(amount) }
    }

    #[inline]
    pub(crate) fn value(self) -> f64 {
        let whole = (self.small >> SMALL_BITS) as u32;
        if self == Self::whole(whole) { whole.into() } else { self.any_value() }
    }

    #[inline]
    fn whole(count: u32) -> Self {
        Self { small: i128::from(count) << SMALL_BITS, large: 0 }
    }

    #[inline(never)]
    fn of_any(amount: f32) -> Self {
        match f64::from(amount) {
            large if large >= LARGE => Self { small: 0, large: (large / LARGE_UNIT) as i128 },
            small => Self { small: (small / SMALL_UNIT).ceil().max(0.0) as i128, large: 0 },
        }
    }

    #[inline(never)]
    fn any_value(self) -> f64 {
        self.small as f64 * SMALL_UNIT + self.large as f64 * LARGE_UNIT
    }

    pub(crate) fn max(self, other: Self) -> Self {
        if other.value() > self.value() { other } else { self }
    }

    /// Whether a further `amount`, above 0, fits in `capacity`.
    ///
    /// Counts are compared exactly. Other numbers were rounded when they became an `f32`, as 0.1 is, so their sum may
    /// pass the capacity by that rounding error, though never by more than half of `amount`.
    #[inline]
    pub(crate) fn has_room(self, amount: f32, capacity: f32) -> bool {
        let held = self.value();
        let amount = f64::from(amount);
        let capacity = f64::from(math::min(capacity, f32::MAX));
        let excess = held - capacity + amount;
        let is_count = |number: f64| number.fract() == 0.0 && number <= LARGEST_COUNT;
        let is_rounding_error = || {
            excess <= (capacity * f64::from(f32::EPSILON)).min(amount / 2.0)
                && ![held, amount, capacity].into_iter().all(is_count)
        };
        amount <= capacity && (excess <= 0.0 || is_rounding_error())
    }
}

impl Add for Total {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { small: self.small.wrapping_add(other.small), large: self.large.wrapping_add(other.large) }
    }
}

impl Sub for Total {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { small: self.small.wrapping_sub(other.small), large: self.large.wrapping_sub(other.large) }
    }
}

impl Sum for Total {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn how_many_fit(amount: f32, capacity: f32) -> usize {
        let totals = std::iter::successors(Some(Total::default()), |&total| Some(total + Total::of(amount)));
        totals.take_while(|total| total.has_room(amount, capacity)).count()
    }

    #[test]
    fn n_equal_shares_fill_a_capacity_of_any_size() {
        for capacity in [1e-9, 0.3, 1.0, 7.0, 1e7, 3e8, 1e11, 2.5e30, 3e38f64] {
            for shares in 1..=300 {
                let amount = (capacity / shares as f64) as f32;
                // Whole numbers are taken as written, so one that was rounded up does not fit as often.
                if capacity > LARGEST_COUNT || amount.fract() != 0.0 {
                    assert_eq!(how_many_fit(amount, capacity as f32), shares, "{amount} of {capacity}");
                }
            }
        }
    }

    #[test]
    fn nothing_more_fits_in_a_full_capacity() {
        assert!(!Total::of(9_999_901.0).has_room(100.0, 1e7) && Total::of(9_999_900.0).has_room(100.0, 1e7));
        for capacity in [1.0, 3e8, 1e30] {
            assert!([1e-9, 1.0, f32::INFINITY].iter().all(|&more| !Total::of(capacity).has_room(more, capacity)));
        }
    }

    #[test]
    fn whole_numbers_are_converted_as_any_others_are() {
        let of = |power| (1u64 << power) as f32 / 4.0;
        let around = |power| [of(power).next_down(), of(power), of(power).next_up()];
        for amount in (0..44).flat_map(around).chain([0.0, -0.0, -1.0, 3.0, f32::NAN]) {
            let total = Total::of(amount);
            assert_eq!(total, Total::of_any(amount), "{amount}");
            assert!([total, total + total].iter().all(|it| it.value() == it.any_value()), "{amount}");
        }
    }

    #[test]
    fn releasing_a_huge_claim_leaves_the_small_ones_as_they_were() {
        assert_eq!((Total::of(0.1) + Total::of(1e30) - Total::of(1e30)).value(), f64::from(0.1f32));
    }
}
