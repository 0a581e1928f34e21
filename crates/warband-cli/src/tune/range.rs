//! A parameter to tune, and the range that it is kept within.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::experiment::axis::{Interval, number};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ParameterRange {
    pub(super) name: String,
    pub(super) low: f64,
    pub(super) high: f64,
    /// Every value is `low` and a whole number of these.
    pub(super) step: Option<f64>,
}

impl ParameterRange {
    /// The value at a place from 0 to 1. With no step it is rounded to a thousandth of the range or finer.
    pub(super) fn at(&self, place: f64) -> f64 {
        let width = self.high - self.low;
        let (exact, decimals) = match self.step {
            Some(step) => {
                let steps = (width / step + 1e-6).floor();
                (self.low + (place * (steps + 1.0)).floor().min(steps) * step, 6.0 - step.log10().floor())
            }
            None => (self.low + place * width, 3.0 - width.log10().floor()),
        };
        let decimals = decimals.max(0.0) as usize;
        number(&format!("{exact:.decimals$}")).unwrap_or(exact).clamp(self.low, self.high) + 0.0
    }

    pub(super) fn place(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }
}

/// A whole number is written without a point, so that a game can read it as an integer.
pub(super) fn to_json(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { (value as i64).into() } else { value.into() }
}

impl FromStr for ParameterRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, range) = text.split_once('=').unwrap_or_default();
        let is_sound = |it: &Interval| {
            let width = it.to - it.from;
            !name.trim().is_empty() && width > 0.0 && width < 1e38 && it.step.is_none_or(|step| step <= width)
        };
        let Interval { from, to, step } = Interval::parse(range).filter(is_sound).ok_or(
            "write NAME=LOW..HIGH or NAME=LOW..HIGH:STEP, with HIGH above LOW and STEP between 0 and their difference",
        )?;
        Ok(Self { name: name.trim().to_owned(), low: from, high: to, step })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_round_and_within_the_range_and_each_step_has_an_equal_share() {
        let values = |text: &str| {
            let range: ParameterRange = text.parse().unwrap();
            [0.0, 0.3, 0.34, 0.67, 1.0].map(|place| to_json(range.at(place)).to_string()).join(" ")
        };
        assert_eq!(values("a=2..4:1"), "2 2 3 4 4");
        assert_eq!(values("a=0.1..0.35:0.1"), "0.1 0.1 0.2 0.3 0.3");
        assert_eq!(values("a=-1..1"), "-1 -0.4 -0.32 0.34 1");
        for bad in ["a", "=0..1", "a=1", "a=1..1", "a=2..1", "a=0..1:0", "a=0..1:2", "a=0..inf", "a=-1e308..1e308"] {
            assert!(bad.parse::<ParameterRange>().is_err(), "{bad}");
        }
    }
}
