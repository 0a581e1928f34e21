//! Rates and means with 95% confidence intervals.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The normal distribution's 97.5th percentile.
const Z: f64 = 1.959_963_984_540_054;
/// With more degrees of freedom than this, Student's t changes by under 0.02%.
const MANY: f64 = 10_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Estimate {
    pub(crate) value: f64,
    /// One value has none.
    pub(crate) interval: Option<[f64; 2]>,
    pub(crate) runs: usize,
}

impl Estimate {
    /// The rate of values that are 0 or 1, with Wilson's interval.
    fn rate(values: &[f64]) -> Option<Self> {
        let n = values.len() as f64;
        let value = mean(values)?;
        let centre = value + Z * Z / (2.0 * n);
        let scale = 1.0 + Z * Z / n;
        let reach = Z * (value * (1.0 - value) / n + Z * Z / (4.0 * n * n)).sqrt();
        let interval = [((centre - reach) / scale).clamp(0.0, value), ((centre + reach) / scale).clamp(value, 1.0)];
        Some(Self { value, interval: Some(interval), runs: values.len() })
    }

    /// The change in a rate, from paired differences that are -1, 0 or 1, with Bonett and Price's interval.
    fn rate_change(differences: &[f64]) -> Option<Self> {
        let n = differences.len() as f64 + 2.0;
        let value = mean(differences)?;
        let share = |sign: f64| (differences.iter().filter(|&&it| it == sign).count() as f64 + 1.0) / n;
        let (up, down) = (share(1.0), share(-1.0));
        let reach = Z * ((up + down - (up - down) * (up - down)) / n).sqrt();
        let interval = [(up - down - reach).max(-1.0), (up - down + reach).min(1.0)];
        Some(Self { value, interval: Some(interval), runs: differences.len() })
    }

    /// The mean, with Student's interval.
    pub(crate) fn mean(values: &[f64]) -> Option<Self> {
        let n = values.len() as f64;
        let value = mean(values)?;
        let interval = StudentsT::new(0.0, 1.0, (n - 1.0).min(MANY)).ok().map(|student| {
            let variance = values.iter().map(|it| (it - value) * (it - value)).sum::<f64>() / (n - 1.0);
            let reach = student.inverse_cdf(0.975) * (variance / n).sqrt();
            [value - reach, value + reach]
        });
        Some(Self { value, interval, runs: values.len() })
    }

    /// A rate if `is_rate`, and otherwise a mean.
    pub(crate) fn of(values: &[f64], is_rate: bool) -> Option<Self> {
        if is_rate { Self::rate(values) } else { Self::mean(values) }
    }

    /// The same for paired differences.
    pub(crate) fn of_change(differences: &[f64], is_rate: bool) -> Option<Self> {
        if is_rate { Self::rate_change(differences) } else { Self::mean(differences) }
    }

    /// Whether the interval leaves out 0.
    pub(crate) fn is_clear(&self) -> bool {
        self.interval.is_some_and(|[low, high]| low > 0.0 || high < 0.0)
    }

    /// Whether the interval holds `target`. It can be narrower than anyone needs, so a miss of a hundredth is a hit too.
    pub(crate) fn meets(&self, target: f64, is_rate: bool) -> bool {
        let [low, high] = self.ends();
        (low..=high).contains(&target) || (self.value - target).abs() <= 0.01 * if is_rate { 1.0 } else { target.abs() }
    }

    /// The interval, or else the value twice.
    pub(crate) fn ends(&self) -> [f64; 2] {
        self.interval.unwrap_or([self.value; 2])
    }
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

#[cfg(test)]
mod tests {
    use warband::Random;

    use super::*;

    fn assert_interval(estimate: Option<Estimate>, wanted: [f64; 2]) {
        let found = estimate.unwrap().ends();
        assert!((0..2).all(|end| (found[end] - wanted[end]).abs() < 1e-4), "{found:?} is not {wanted:?}");
    }

    #[test]
    fn intervals_are_those_of_the_tables() {
        let trials = |wins, of| (0..of).map(|trial| f64::from(trial < wins)).collect::<Vec<_>>();
        assert_interval(Estimate::rate(&trials(81, 263)), [0.2553, 0.3662]);
        assert_interval(Estimate::rate(&trials(0, 20)), [0.0, 0.1611]);
        assert_interval(Estimate::mean(&[-1.0, 1.0]), [-12.7062, 12.7062]);
        assert_interval(Estimate::mean(&[1.0, 2.0, 3.0, 4.0, 5.0]), [1.0368, 4.9632]);
        assert_interval(Estimate::mean(&trials(500_000, 1_000_000)), [0.49902, 0.50098]);
        assert_eq!((Estimate::mean(&[3.0]).unwrap().interval, Estimate::mean(&[])), (None, None));
    }

    #[test]
    fn the_interval_of_a_change_holds_the_truth_95_times_in_100() {
        for (up, down) in [(0.2, 0.2), (0.4, 0.1), (0.1, 0.6)] {
            let holds = |&trial: &u64| {
                let rolls = (0..50).map(|pair| f64::from(Random::new(trial).with(pair).unit()));
                let differences: Vec<_> =
                    rolls.map(|roll| f64::from(roll < up) - f64::from(roll > 1.0 - down)).collect();
                let [low, high] = Estimate::rate_change(&differences).unwrap().ends();
                (low..=high).contains(&(up - down))
            };
            let held = (0..2000).filter(holds).count();
            assert!((1860..=1950).contains(&held), "{held} of 2000");
        }
    }
}
