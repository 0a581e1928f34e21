mod analysis;

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use warband_core::Vec2;

/// The text of an expression. In a file, a number, a boolean or `[x, y]` stands for itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Formula(pub String);

impl From<&str> for Formula {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl From<String> for Formula {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<f32> for Formula {
    fn from(number: f32) -> Self {
        Self(number.to_string())
    }
}

impl From<bool> for Formula {
    fn from(holds: bool) -> Self {
        Self(holds.to_string())
    }
}

impl From<Vec2> for Formula {
    fn from(at: Vec2) -> Self {
        Self(format!("point({}, {})", at.x, at.y))
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

struct FormulaVisitor;

impl<'de> Visitor<'de> for FormulaVisitor {
    type Value = Formula;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an expression, a number, a boolean or [x, y]")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Formula, E> {
        Ok(text.into())
    }

    fn visit_bool<E: Error>(self, holds: bool) -> Result<Formula, E> {
        Ok(holds.into())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Formula, E> {
        Ok(number.to_string().into())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Formula, E> {
        Ok(number.to_string().into())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Formula, E> {
        Ok(number.to_string().into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, parts: A) -> Result<Formula, A::Error> {
        let parts = Vec::<Formula>::deserialize(SeqAccessDeserializer::new(parts))?;
        match &parts[..] {
            [x, y] => Ok(format!("point({x}, {y})").into()),
            _ => Err(A::Error::invalid_length(parts.len(), &"[x, y]")),
        }
    }
}

impl<'de> Deserialize<'de> for Formula {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FormulaVisitor)
    }
}

impl JsonSchema for Formula {
    fn schema_name() -> Cow<'static, str> {
        "Expression".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "An expression such as \"self.health < 50\", or a number, a boolean or [x, y].",
            "type": ["string", "number", "boolean", "array"],
        })
    }
}
