//! Deserialises the short forms of definitions. Hand-written visitors report an error at the value that caused it.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};
use warband_core::ShortForms;

use super::{ByName, Condition, Effect, FactDef, FactValue, Parameter};

/// Reads a scalar as the value of a fact, and converts that.
fn from_fact_value<'de, T: ShortForms<'de>, E: Error>(
    found: Unexpected<'_>,
    convert: impl FnOnce(FactValue) -> Option<T>,
) -> Result<T, E> {
    let value = match found {
        Unexpected::Bool(flag) => Some(flag.into()),
        Unexpected::Signed(number) => Some(number.into()),
        Unexpected::Unsigned(number) => i64::try_from(number).ok().map(FactValue::Number),
        Unexpected::Float(number) => (number as i64 as f64 == number).then_some((number as i64).into()),
        Unexpected::Str(name) => Some(name.into()),
        _ => None,
    };
    value.and_then(convert).ok_or_else(|| E::invalid_value(found, &T::EXPECTED))
}

/// A whole number, also if a tool wrote it as `3.0`.
struct Whole(i64);

impl<'de> ShortForms<'de> for Whole {
    const EXPECTED: &'static str = "a whole number";

    fn scalar<E: Error>(found: Unexpected<'_>) -> Result<Self, E> {
        from_fact_value(found, |value| if let FactValue::Number(number) = value { Some(Self(number)) } else { None })
    }
}

impl<'de> ShortForms<'de> for FactValue {
    const EXPECTED: &'static str = "true, false, a name or a whole number";

    fn scalar<E: Error>(found: Unexpected<'_>) -> Result<Self, E> {
        from_fact_value(found, Some)
    }
}

impl<'de> ShortForms<'de> for FactDef {
    const EXPECTED: &'static str = r#""bool", a list of names, or {"min", "max"}"#;

    fn scalar<E: Error>(found: Unexpected<'_>) -> Result<Self, E> {
        from_fact_value(found, |value| (value == "bool".into()).then_some(Self::Flag))
    }

    fn object<A: MapAccess<'de>>(fields: A) -> Result<Self, A::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Counter {
            min: Whole,
            max: Whole,
            #[serde(default)]
            clamp: bool,
        }
        let Counter { min, max, clamp } = Counter::deserialize(MapAccessDeserializer::new(fields))?;
        Ok(Self::Counter { min: min.0, max: max.0, clamp })
    }

    fn list<A: SeqAccess<'de>>(items: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Self::Symbol)
    }
}

impl<'de> ShortForms<'de> for Condition {
    const EXPECTED: &'static str = r#"true, false, a name, a whole number, or {"min"} and/or {"max"}"#;

    fn scalar<E: Error>(found: Unexpected<'_>) -> Result<Self, E> {
        from_fact_value(found, |value| Some(Self::Is(value)))
    }

    fn object<A: MapAccess<'de>>(fields: A) -> Result<Self, A::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Range {
            min: Option<Whole>,
            max: Option<Whole>,
        }
        let Range { min, max } = Range::deserialize(MapAccessDeserializer::new(fields))?;
        Ok(Self::Range { min: min.map(|min| min.0), max: max.map(|max| max.0) })
    }
}

impl<'de> ShortForms<'de> for Effect {
    const EXPECTED: &'static str = r#"true, false, a name, a whole number, or {"add"}"#;

    fn scalar<E: Error>(found: Unexpected<'_>) -> Result<Self, E> {
        from_fact_value(found, |value| Some(Self::Set(value)))
    }

    fn object<A: MapAccess<'de>>(fields: A) -> Result<Self, A::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Add {
            add: Whole,
        }
        Add::deserialize(MapAccessDeserializer::new(fields)).map(|effect| Self::Add(effect.add.0))
    }
}

impl<'de> ShortForms<'de> for Parameter {
    const EXPECTED: &'static str = "the name of a symbol fact, or a list of names";

    fn scalar<E: Error>(found: Unexpected<'_>) -> Result<Self, E> {
        from_fact_value(found, |value| if let FactValue::Symbol(fact) = value { Some(Self::Of(fact)) } else { None })
    }

    fn list<A: SeqAccess<'de>>(items: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Self::Among)
    }
}

macro_rules! read_in_any_form {
    ($($name:ident => $schema:tt),* $(,)?) => {$(
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::read(deserializer)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                concat!("Planning", stringify!($name)).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

read_in_any_form! {
    Whole => {"type": "integer"},
    FactValue => {"type": ["boolean", "string", "integer"]},
    Parameter => {"type": ["string", "array"], "items": {"type": "string"}},
    FactDef => {"anyOf": [
        {"const": "bool"},
        {"type": "array", "items": {"type": "string"}, "minItems": 1, "uniqueItems": true},
        {
            "type": "object",
            "properties": {"min": {"type": "integer"}, "max": {"type": "integer"}, "clamp": {"type": "boolean"}},
            "required": ["min", "max"],
            "additionalProperties": false
        }
    ]},
    Condition => {
        "type": ["boolean", "string", "integer", "object"],
        "properties": {"min": {"type": "integer"}, "max": {"type": "integer"}},
        "minProperties": 1,
        "additionalProperties": false
    },
    Effect => {
        "type": ["boolean", "string", "integer", "object"],
        "properties": {"add": {"type": "integer"}},
        "required": ["add"],
        "additionalProperties": false
    },
}

struct ByNameVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ByNameVisitor<T> {
    type Value = ByName<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<ByName<T>, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(ByName)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for ByName<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ByNameVisitor(PhantomData))
    }
}

impl<T: JsonSchema> JsonSchema for ByName<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{}ByName", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object", "additionalProperties": generator.subschema_for::<T>()})
    }
}
