//! Deserialises the short forms of definitions. Hand-written visitors report an error at the value that caused it.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

use super::{ByName, Condition, Effect, FactDef, FactValue, Parameter};

/// A type that JSON can write as a scalar, an object or a list. A form that the type does not implement is an error.
trait ShortForms: Sized {
    const EXPECTED: &'static str;

    fn scalar(value: FactValue) -> Option<Self>;

    fn object<'de, A: MapAccess<'de>>(_fields: A) -> Result<Self, A::Error> {
        Err(Error::invalid_type(Unexpected::Map, &Self::EXPECTED))
    }

    fn list<'de, A: SeqAccess<'de>>(_items: A) -> Result<Self, A::Error> {
        Err(Error::invalid_type(Unexpected::Seq, &Self::EXPECTED))
    }
}

struct ShortFormVisitor<T>(PhantomData<T>);

impl<T: ShortForms> ShortFormVisitor<T> {
    fn scalar<E: Error>(value: Option<FactValue>, found: Unexpected<'_>) -> Result<T, E> {
        value.and_then(T::scalar).ok_or_else(|| E::invalid_value(found, &T::EXPECTED))
    }
}

impl<'de, T: ShortForms> Visitor<'de> for ShortFormVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::EXPECTED)
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<T, E> {
        Self::scalar(Some(flag.into()), Unexpected::Bool(flag))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<T, E> {
        Self::scalar(Some(number.into()), Unexpected::Signed(number))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<T, E> {
        Self::scalar(i64::try_from(number).ok().map(FactValue::Number), Unexpected::Unsigned(number))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<T, E> {
        let whole = number as i64;
        Self::scalar((whole as f64 == number).then_some(whole.into()), Unexpected::Float(number))
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<T, E> {
        Self::scalar(Some(name.into()), Unexpected::Str(name))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
        T::object(fields)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        T::list(items)
    }
}

/// A whole number, also if a tool wrote it as `3.0`.
struct Whole(i64);

impl ShortForms for Whole {
    const EXPECTED: &'static str = "a whole number";

    fn scalar(value: FactValue) -> Option<Self> {
        if let FactValue::Number(number) = value { Some(Self(number)) } else { None }
    }
}

impl ShortForms for FactValue {
    const EXPECTED: &'static str = "true, false, a name or a whole number";

    fn scalar(value: FactValue) -> Option<Self> {
        Some(value)
    }
}

impl ShortForms for FactDef {
    const EXPECTED: &'static str = r#""bool", a list of names, or {"min", "max"}"#;

    fn scalar(value: FactValue) -> Option<Self> {
        (value == "bool".into()).then_some(Self::Flag)
    }

    fn object<'de, A: MapAccess<'de>>(fields: A) -> Result<Self, A::Error> {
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

    fn list<'de, A: SeqAccess<'de>>(items: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Self::Symbol)
    }
}

impl ShortForms for Condition {
    const EXPECTED: &'static str = r#"true, false, a name, a whole number, or {"min"} and/or {"max"}"#;

    fn scalar(value: FactValue) -> Option<Self> {
        Some(Self::Is(value))
    }

    fn object<'de, A: MapAccess<'de>>(fields: A) -> Result<Self, A::Error> {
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

impl ShortForms for Effect {
    const EXPECTED: &'static str = r#"true, false, a name, a whole number, or {"add"}"#;

    fn scalar(value: FactValue) -> Option<Self> {
        Some(Self::Set(value))
    }

    fn object<'de, A: MapAccess<'de>>(fields: A) -> Result<Self, A::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Add {
            add: Whole,
        }
        Add::deserialize(MapAccessDeserializer::new(fields)).map(|effect| Self::Add(effect.add.0))
    }
}

impl ShortForms for Parameter {
    const EXPECTED: &'static str = "the name of a symbol fact, or a list of names";

    fn scalar(value: FactValue) -> Option<Self> {
        if let FactValue::Symbol(fact) = value { Some(Self::Of(fact)) } else { None }
    }

    fn list<'de, A: SeqAccess<'de>>(items: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Self::Among)
    }
}

macro_rules! read_in_any_form {
    ($($name:ident => $schema:tt),* $(,)?) => {$(
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(ShortFormVisitor(PhantomData))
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
