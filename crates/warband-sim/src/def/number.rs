//! Numbers that may be written as arithmetic.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use warband::Value;
use warband::def::Formula;

/// A finite number. In a file it may be arithmetic over parameters, such as `"sqrt($agents) * 4"`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Number(pub f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let formula = Formula::deserialize(deserializer)?;
        // A plain number keeps all its digits, which expressions would not.
        let number = formula.0.parse().or_else(|_| match formula.constant() {
            Ok(Value::Number(number)) => Ok(f64::from(number)),
            Ok(other) => Err(D::Error::custom(format!("expected a number, but `{formula}` is {other}"))),
            Err(problem) if problem.message.starts_with("unknown") => Err(D::Error::custom(format!(
                "expected a number or arithmetic, found `{formula}` (a parameter is written `$name`)"
            ))),
            Err(problem) => Err(D::Error::custom(problem)),
        })?;
        if number.is_finite() { Ok(Self(number)) } else { Err(D::Error::custom(format!("`{formula}` is not finite"))) }
    }
}

impl JsonSchema for Number {
    fn schema_name() -> Cow<'static, str> {
        "Number".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"description": "A number, or arithmetic such as \"$agents * 0.4\".", "type": ["number", "string"]})
    }
}
