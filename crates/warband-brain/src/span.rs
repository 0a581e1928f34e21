use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use warband_core::{Entity, Name, Problem, Problems, Random};

/// A range that each agent rolls its own number from. In a file it is `[low, high]`, or one number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span(pub f32, pub f32);

impl Span {
    /// The number for one agent and name. It is the same whenever it is asked for.
    pub(crate) fn roll(self, seed: Random, agent: Entity, name: Name) -> f32 {
        seed.with(agent.0).with(name.key()).between(self.0, self.1)
    }

    pub(crate) fn check(self, key: &str, problems: &mut Problems) -> Self {
        if !(self.0 <= self.1 && (self.1 - self.0).is_finite()) {
            let message = format!("`{key}` must be a finite range, the lower end first, not [{}, {}]", self.0, self.1);
            problems.report_at(key, Problem::new(message));
        }
        self
    }
}

impl From<f32> for Span {
    fn from(number: f32) -> Self {
        Self(number, number)
    }
}

struct SpanVisitor;

impl<'de> Visitor<'de> for SpanVisitor {
    type Value = Span;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number or [low, high]")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Span, E> {
        Ok((number as f32).into())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Span, E> {
        Ok((number as f32).into())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Span, E> {
        Ok((number as f32).into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, ends: A) -> Result<Span, A::Error> {
        match Vec::deserialize(SeqAccessDeserializer::new(ends))?[..] {
            [low, high] => Ok(Span(low, high)),
            ref ends => Err(A::Error::invalid_length(ends.len(), &"[low, high]")),
        }
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SpanVisitor)
    }
}

impl JsonSchema for Span {
    fn schema_name() -> Cow<'static, str> {
        "Span".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A number, or [low, high] for each agent to roll its own.",
            "type": ["number", "array"],
            "items": {"type": "number"},
            "minItems": 2,
            "maxItems": 2,
        })
    }
}
