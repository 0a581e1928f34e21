use std::fmt;

use schemars::{JsonSchema, Schema, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// A response curve: turns an input, scaled to 0..1 between its marks, into a factor in 0..1.
///
/// In a file it is a bare name, or an object such as `{"linear": {"from": 1, "to": 0.4}}`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(remote = "Self", rename_all = "snake_case", deny_unknown_fields)]
#[schemars(!remote, transform = allow_bare_name)]
#[non_exhaustive]
pub enum CurveDef {
    /// A straight line.
    Linear {
        /// The factor at `lo_mark`, 0..=1.
        #[serde(default)]
        from: f32,
        /// The factor at `hi_mark`, 0..=1.
        #[serde(default = "percent::<100>")]
        to: f32,
    },
    /// A straight line that falls by default.
    Antilinear {
        /// The factor at `lo_mark`, 0..=1.
        #[serde(default = "percent::<100>")]
        from: f32,
        /// The factor at `hi_mark`, 0..=1.
        #[serde(default)]
        to: f32,
    },
    /// A parabola: slow at first, then fast.
    Square {
        /// The factor at `lo_mark`, 0..=1.
        #[serde(default)]
        from: f32,
        /// The factor at `hi_mark`, 0..=1.
        #[serde(default = "percent::<100>")]
        to: f32,
    },
    /// The input raised to a power.
    Power {
        /// 0.01..=100. Below 1 the curve rises early, above 1 late.
        #[serde(default = "percent::<300>")]
        exponent: f32,
    },
    /// An S from 0 to 1.
    Logistic {
        /// Where it is steepest, as a fraction of the way between the marks, 0..=1.
        #[serde(default = "percent::<50>")]
        midpoint: f32,
        /// 0.1..=1000. The higher, the more like a step.
        #[serde(default = "percent::<1000>")]
        steepness: f32,
    },
    /// Exponential growth from 0 to 1.
    Exponential {
        /// 0.01..=80 to rise late, or -80..=-0.01 to rise early and level off.
        #[serde(default = "percent::<400>")]
        rate: f32,
    },
    /// A Gaussian bell that peaks at 1.
    Bell {
        /// Where it peaks, as a fraction of the way between the marks, 0..=1.
        #[serde(default = "percent::<50>", alias = "center")]
        centre: f32,
        /// Its standard deviation, in the same unit, 0.001..=10.
        #[serde(default = "percent::<15>")]
        width: f32,
    },
    /// Straight up from 0 to 1, and straight down again.
    Triangle {
        /// Where it peaks, as a fraction of the way between the marks, 0..=1.
        #[serde(default = "percent::<50>")]
        peak: f32,
    },
    /// 0 below a threshold, and 1 from there on.
    Step {
        /// The threshold, as a fraction of the way between the marks, 0..=1.
        #[serde(default = "percent::<50>")]
        at: f32,
    },
    /// Straight lines through `[x, y]` points, both 0..=1, in order of `x`. It is level beyond the first and last.
    Points(Vec<[f32; 2]>),
    /// One of the game's own curves, or a stock one with its default parameters.
    #[serde(skip)]
    Named(String),
}

fn percent<const N: u16>() -> f32 {
    f32::from(N) / 100.0
}

fn allow_bare_name(schema: &mut Schema) {
    *schema = json_schema!({"anyOf": [{"type": "string", "description": "The name of a curve."}, schema]});
}

impl Default for CurveDef {
    fn default() -> Self {
        Self::Linear { from: 0.0, to: 1.0 }
    }
}

impl From<&str> for CurveDef {
    fn from(name: &str) -> Self {
        Self::Named(name.to_owned())
    }
}

impl CurveDef {
    /// The curves that a bare name can stand for.
    pub(super) const STOCK: [(&str, Self); 9] = [
        ("linear", Self::Linear { from: 0.0, to: 1.0 }),
        ("antilinear", Self::Antilinear { from: 1.0, to: 0.0 }),
        ("square", Self::Square { from: 0.0, to: 1.0 }),
        ("power", Self::Power { exponent: 3.0 }),
        ("logistic", Self::Logistic { midpoint: 0.5, steepness: 10.0 }),
        ("exponential", Self::Exponential { rate: 4.0 }),
        ("bell", Self::Bell { centre: 0.5, width: 0.15 }),
        ("triangle", Self::Triangle { peak: 0.5 }),
        ("step", Self::Step { at: 0.5 }),
    ];

    /// The curve's name in files.
    pub fn name(&self) -> &str {
        let same = |(_, stock): &(&str, Self)| std::mem::discriminant(stock) == std::mem::discriminant(self);
        match self {
            Self::Named(name) => name,
            _ => Self::STOCK.into_iter().find(same).map_or("points", |(name, _)| name),
        }
    }
}

struct CurveVisitor;

impl<'de> Visitor<'de> for CurveVisitor {
    type Value = CurveDef;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"the name of a curve, or an object such as {"power": {"exponent": 3}}"#)
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<CurveDef, E> {
        Ok(name.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<CurveDef, A::Error> {
        let def = CurveDef::deserialize(MapAccessDeserializer::new(&mut map))?;
        match map.next_key::<String>()? {
            Some(other) => {
                Err(A::Error::custom(format!("a curve has one key, but `{other}` follows `{}`", def.name())))
            }
            None => Ok(def),
        }
    }
}

impl<'de> Deserialize<'de> for CurveDef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CurveVisitor)
    }
}
