//! Short forms that definitions accept. Unlike serde's untagged enums, they keep errors precise.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, IntoDeserializer, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

/// A list, which may be written as its only item.
#[derive(Clone, Debug, PartialEq)]
pub struct OneOrMany<T>(pub Vec<T>);

/// A definition that may be written as a bare text, which `T::from` expands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OrName<T>(pub T);

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for OneOrMany<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> Deref for OrName<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T, Item: Into<T>, const N: usize> From<[Item; N]> for OneOrMany<T> {
    fn from(items: [Item; N]) -> Self {
        Self(items.into_iter().map(Into::into).collect())
    }
}

impl<T: for<'a> From<&'a str>> From<&str> for OrName<T> {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

/// A type that JSON can write as a scalar, an object or a list. A form that the type does not implement is an error.
pub trait ShortForms<'de>: Sized {
    /// The forms, as an error names them.
    const EXPECTED: &'static str;

    /// Reads a boolean, a number or a text.
    fn scalar<E: Error>(found: Unexpected<'_>) -> Result<Self, E>;

    /// Reads an object.
    fn object<A: MapAccess<'de>>(_fields: A) -> Result<Self, A::Error> {
        Err(Error::invalid_type(Unexpected::Map, &Self::EXPECTED))
    }

    /// Reads a list.
    fn list<A: SeqAccess<'de>>(_items: A) -> Result<Self, A::Error> {
        Err(Error::invalid_type(Unexpected::Seq, &Self::EXPECTED))
    }

    /// Reads whichever form there is.
    fn read<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ShortFormVisitor(PhantomData))
    }
}

struct ShortFormVisitor<T>(PhantomData<T>);

impl<'de, T: ShortForms<'de>> Visitor<'de> for ShortFormVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::EXPECTED)
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<T, E> {
        T::scalar(Unexpected::Bool(flag))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<T, E> {
        T::scalar(Unexpected::Signed(number))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<T, E> {
        T::scalar(Unexpected::Unsigned(number))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<T, E> {
        T::scalar(Unexpected::Float(number))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        T::scalar(Unexpected::Str(text))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
        T::object(fields)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        T::list(items)
    }
}

impl<'de, T: Deserialize<'de>> ShortForms<'de> for OneOrMany<T> {
    const EXPECTED: &'static str = "a list, or its only item";

    fn scalar<E: Error>(found: Unexpected<'_>) -> Result<Self, E> {
        let Unexpected::Str(item) = found else { return Err(E::invalid_type(found, &Self::EXPECTED)) };
        Ok(Self(vec![T::deserialize(item.into_deserializer())?]))
    }

    fn object<A: MapAccess<'de>>(item: A) -> Result<Self, A::Error> {
        Ok(Self(vec![T::deserialize(MapAccessDeserializer::new(item))?]))
    }

    fn list<A: SeqAccess<'de>>(items: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Self)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(deserializer)
    }
}

impl<'de, T: Deserialize<'de> + for<'a> From<&'a str>> ShortForms<'de> for OrName<T> {
    const EXPECTED: &'static str = "a text or an object";

    fn scalar<E: Error>(found: Unexpected<'_>) -> Result<Self, E> {
        let Unexpected::Str(name) = found else { return Err(E::invalid_type(found, &Self::EXPECTED)) };
        Ok(name.into())
    }

    fn object<A: MapAccess<'de>>(fields: A) -> Result<Self, A::Error> {
        T::deserialize(MapAccessDeserializer::new(fields)).map(Self)
    }
}

impl<'de, T: Deserialize<'de> + for<'a> From<&'a str>> Deserialize<'de> for OrName<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(deserializer)
    }
}

impl<T: JsonSchema> JsonSchema for OneOrMany<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("OneOrMany{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<Vec<T>>()]})
    }
}

impl<T: JsonSchema> JsonSchema for OrName<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("NameOr{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [{"type": "string"}, generator.subschema_for::<T>()]})
    }
}
