use serde::{Deserialize, Serialize};

/// A moment, or a span of time, in whole ticks.
pub type Tick = u32;

/// Ticks a second. Files give times in seconds, and the engine counts ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TickRate(pub u32);

impl TickRate {
    /// `seconds` in whole ticks, rounded up. Negative and NaN times are 0.
    pub fn ticks(self, seconds: f32) -> Tick {
        // 0.1 as an `f32` is a little over a tenth, and must still be 3 ticks at 30 a second.
        const ROUNDING_ERROR: f64 = f32::EPSILON as f64;
        (f64::from(seconds) * f64::from(self.0) * (1.0 - ROUNDING_ERROR)).ceil() as Tick
    }

    /// `ticks` in seconds.
    #[inline]
    pub fn seconds(self, ticks: Tick) -> f32 {
        ticks as f32 / self.0 as f32
    }
}

impl Default for TickRate {
    fn default() -> Self {
        Self(30)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimal_times_round_up_as_they_would_on_paper() {
        for rate in [1, 10, 30, 60] {
            for hundredths in 0..100_000u32 {
                assert_eq!(TickRate(rate).ticks(hundredths as f32 / 100.0), (hundredths * rate).div_ceil(100));
            }
        }
    }
}
