//! A parameter and the values that it is tried at.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::MAX_SETTINGS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SweepAxis {
    pub(crate) name: String,
    /// Each as `--set` would take it.
    pub(crate) values: Vec<String>,
}

impl FromStr for SweepAxis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, list) =
            text.split_once('=').ok_or("write NAME=VALUES, as in soldiers=8,16,32 or gold=0..400:100")?;
        let values = values(list.trim())?;
        if values.is_empty() || values.len() > MAX_SETTINGS || values.iter().any(String::is_empty) {
            return Err(format!("give from 1 to {MAX_SETTINGS} values, none of them empty"));
        }
        match (1..values.len()).find(|&place| values[..place].contains(&values[place])) {
            Some(place) => Err(format!("`{}` is there twice", values[place])),
            None => Ok(Self { name: name.trim().to_owned(), values }),
        }
    }
}

/// How many settings there are: one for each combination of values.
pub(crate) fn settings(axes: &[SweepAxis]) -> usize {
    axes.iter().fold(1, |count, axis| count.saturating_mul(axis.values.len()))
}

/// The name and value of each varied parameter in a setting. The last varies fastest.
pub(crate) fn params(axes: &[SweepAxis], setting: usize) -> impl Iterator<Item = (&str, &str)> {
    axes.iter().scan(settings(axes), move |stride, axis| {
        *stride /= axis.values.len();
        Some((axis.name.as_str(), axis.values[setting / *stride % axis.values.len()].as_str()))
    })
}

/// As in `gold=100, soldiers=8`.
pub(crate) fn label<'a>(params: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    params.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", ")
}

/// A value as `--set` takes it: JSON, or else a bare text.
pub(crate) fn typed(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

fn values(list: &str) -> Result<Vec<String>, String> {
    if list.starts_with('[') {
        let values: Vec<Value> = serde_json::from_str(list).map_err(|error| format!("not a JSON list: {error}"))?;
        return Ok(values.iter().map(Value::to_string).collect());
    }
    if list.split_once("..").and_then(|(from, _)| number(from)).is_none() {
        return Ok(list.split(',').map(|value| value.trim().to_owned()).collect());
    }
    let Interval { from, to, step } =
        Interval::parse(list).ok_or("write FROM..TO or FROM..TO:STEP, with TO no less than FROM and STEP above 0")?;
    let step = step.unwrap_or(1.0);
    // To a millionth of a step, so that steps of 0.1 reach 0.3 and are written so.
    let steps = ((to - from) / step + 1e-6) as usize;
    let decimals = (6.0 - step.log10().floor()).max(0.0) as usize;
    let round = |exact: f64| number(&format!("{exact:.decimals$}")).unwrap_or(exact) + 0.0;
    Ok((0..=steps.min(MAX_SETTINGS)).map(|index| round(from + index as f64 * step).to_string()).collect())
}

/// `FROM..TO` or `FROM..TO:STEP`.
pub(crate) struct Interval {
    pub(crate) from: f64,
    pub(crate) to: f64,
    pub(crate) step: Option<f64>,
}

impl Interval {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (from, rest) = text.split_once("..")?;
        let (to, step) = match rest.split_once(':') {
            Some((to, step)) => (to, Some(number(step).filter(|&step| step > 0.0)?)),
            None => (rest, None),
        };
        Some(Self { from: number(from)?, to: number(to)?, step }).filter(|it| it.to >= it.from)
    }
}

pub(crate) fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_a_list_a_range_or_json() {
        let values = |text: &str| text.parse::<SweepAxis>().map(|axis| axis.values.join(" "));
        assert_eq!(values("a=red, ../blue").unwrap(), "red ../blue");
        assert_eq!(values("a=2..4").unwrap(), "2 3 4");
        assert_eq!(values("a=-0.3..0.3:0.1").unwrap(), "-0.3 -0.2 -0.1 0 0.1 0.2 0.3");
        assert_eq!(values(r#"a=[[1, 2], "x,y"]"#).unwrap(), r#"[1,2] "x,y""#);
        for bad in ["a", "a=", "a=1,,2", "a=1,1", "a=4..2", "a=1..2:0", "a=0..1e18", "a=[]", "a=[1"] {
            assert!(values(bad).is_err(), "{bad}");
        }
    }
}
