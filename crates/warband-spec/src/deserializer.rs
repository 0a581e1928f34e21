//! One pass of serde over a tree, which passes over broken values.

use std::cell::Cell;

use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeSeed, EnumAccess, Error, MapAccess, SeqAccess, Unexpected, VariantAccess, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use warband_core::{Problem, host};

use crate::node::{JsonKind, JsonNode, ObjectMembers};
use crate::read_error::ReadError;

/// How many known-good children a resumed pass reads again: more than any struct or tuple has, so that only
/// collections are ever shortened.
const REREAD: usize = 64;

/// The bytes that an item of a list is charged beyond its own size, for what compiling will make of it.
const ITEM_SURCHARGE: usize = 384;

/// What an earlier pass has shown to be good. Skipping it keeps the search for many errors linear.
#[derive(Clone, Copy)]
pub(crate) enum AlreadyRead<'a> {
    /// All that comes before this path of child positions. An empty path skips nothing.
    UpTo(&'a [usize]),
    All,
}

impl AlreadyRead<'_> {
    fn first(self, children: usize) -> usize {
        match self {
            Self::UpTo(path) => path.first().map_or(0, |position| position.saturating_sub(REREAD)),
            Self::All => children.saturating_sub(REREAD),
        }
    }

    fn child(self, position: usize) -> Self {
        match self {
            Self::UpTo([first, rest @ ..]) if position == *first => Self::UpTo(rest),
            Self::UpTo(path) if path.first().is_none_or(|&first| position > first) => Self::UpTo(&[]),
            _ => Self::All,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct NodeDeserializer<'a> {
    pub(crate) node: &'a JsonNode,
    pub(crate) checked: AlreadyRead<'a>,
    /// The bytes that the values may still take. It is 0 once they have taken too many.
    pub(crate) memory: &'a Cell<usize>,
}

impl NodeDeserializer<'_> {
    fn list<'de, V: Visitor<'de>>(self, items: &[JsonNode], visitor: V) -> Result<V::Value, ReadError> {
        let mut access =
            ItemAccess { items, next: self.checked.first(items.len()), checked: self.checked, memory: self.memory };
        let value = host::deeper(|| visitor.visit_seq(&mut access))?;
        if items[access.next..].iter().any(|item| !item.is_broken()) {
            return Err(ReadError::custom(format!(
                "expected a list of {}, found a list of {}",
                access.next,
                items.len()
            )));
        }
        Ok(value)
    }

    fn object<T>(
        self,
        members: &ObjectMembers,
        visit: impl FnOnce(&mut MemberAccess) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        let mut access = MemberAccess {
            members,
            next: self.checked.first(members.len()),
            checked: self.checked,
            memory: self.memory,
        };
        let value = host::deeper(|| visit(&mut access))?;
        let Some(position) = access.advance() else { return Ok(value) };
        let problem = Problem::new(format!("`{}` is one key too many", access.key(position)))
            .help("this object takes one choice; to replace an inherited choice, set that one to null");
        Err(ReadError::from(problem).in_key(position))
    }

    fn charge(self, bytes: usize) -> Result<(), ReadError> {
        self.memory.set(self.memory.get().saturating_sub(bytes));
        if self.memory.get() == 0 { Err(ReadError::custom("there is no memory left for this value")) } else { Ok(()) }
    }

    /// Reads `3.0` and `1e4` as the whole numbers that they are.
    fn whole<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        let number = if let JsonKind::Number(number) = &self.node.kind { number.as_f64() } else { None };
        match number.filter(|value| value.fract() == 0.0 && value.abs() < EXACT) {
            Some(value) => visitor.visit_i64(value as i64),
            None => self.deserialize_any(visitor),
        }
    }
}

macro_rules! whole_numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
            self.whole(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for NodeDeserializer<'_> {
    type Error = ReadError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        self.charge(size_of::<V::Value>())?;
        match &self.node.kind {
            JsonKind::Null => visitor.visit_unit(),
            JsonKind::Bool(value) => visitor.visit_bool(*value),
            JsonKind::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(value), _) => visitor.visit_u64(value),
                (_, Some(value)) => visitor.visit_i64(value),
                _ => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            },
            JsonKind::Text(text, _) => visitor.visit_str(text),
            JsonKind::List(items) => self.list(items, visitor),
            JsonKind::Object(members) => self.object(members, |entries| visitor.visit_map(entries)),
            JsonKind::Broken => Err(ReadError::custom("this value cannot be read")),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        if matches!(self.node.kind, JsonKind::Null) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, ReadError> {
        // Passing over an item would move the later ones to places of other types.
        if matches!(self.node.kind, JsonKind::List(_)) && self.node.children().any(JsonNode::is_broken) {
            return Err(ReadError::custom("an item of this list cannot be read"));
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, ReadError> {
        self.deserialize_map(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        // Serde would fill a struct's fields from a list, in order.
        if matches!(self.node.kind, JsonKind::List(_)) {
            return Err(ReadError::invalid_type(Unexpected::Seq, &visitor));
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, names: &[&str], visitor: V) -> Result<V::Value, ReadError> {
        match &self.node.kind {
            JsonKind::Text(name, _) => visitor.visit_enum(BareName(name)),
            JsonKind::Object(members) if self.node.children().any(|child| !child.is_broken()) => {
                self.object(members, |entries| visitor.visit_enum(MapAccessDeserializer::new(entries)))
            }
            _ => Err(self.node.wrong_type(&format!("one of: {}", names.join(", "))).into()),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_unit()
    }

    whole_numbers! {
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
    }

    forward_to_deserialize_any! { bool i128 u128 f32 f64 char str string bytes byte_buf unit unit_struct seq identifier }
}

struct ItemAccess<'a> {
    items: &'a [JsonNode],
    next: usize,
    checked: AlreadyRead<'a>,
    memory: &'a Cell<usize>,
}

impl<'de> SeqAccess<'de> for ItemAccess<'_> {
    type Error = ReadError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, ReadError> {
        let mut rest = self.next..self.items.len();
        let Some(position) = rest.find(|&position| !self.items[position].is_broken()) else { return Ok(None) };
        self.next = position + 1;
        let reader = NodeDeserializer {
            node: &self.items[position],
            checked: self.checked.child(position),
            memory: self.memory,
        };
        let item = reader.charge(ITEM_SURCHARGE).and_then(|()| seed.deserialize(reader));
        item.map(Some).map_err(|error| error.below(position))
    }
}

struct MemberAccess<'a> {
    members: &'a ObjectMembers,
    next: usize,
    checked: AlreadyRead<'a>,
    memory: &'a Cell<usize>,
}

impl MemberAccess<'_> {
    fn advance(&mut self) -> Option<usize> {
        let position = (self.next..self.members.len()).find(|&position| !self.members[position].value.is_broken())?;
        self.next = position + 1;
        Some(position)
    }

    fn key(&self, position: usize) -> crate::node::SharedStr {
        self.members.keys()[position].clone()
    }
}

impl<'de> MapAccess<'de> for MemberAccess<'_> {
    type Error = ReadError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, ReadError> {
        let Some(position) = self.advance() else { return Ok(None) };
        let key = JsonNode::new(&self.members[position].key, JsonKind::Text(self.key(position), None));
        seed.deserialize(NodeDeserializer { node: &key, checked: AlreadyRead::All, memory: self.memory })
            .map(Some)
            .map_err(|error| error.in_key(position))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, ReadError> {
        let position = self.next.checked_sub(1).ok_or_else(|| ReadError::custom("a value was read before its key"))?;
        let reader = NodeDeserializer {
            node: &self.members[position].value,
            checked: self.checked.child(position),
            memory: self.memory,
        };
        seed.deserialize(reader).map_err(|error| error.below(position))
    }
}

/// An enum's variant written as a text.
struct BareName<'a>(&'a str);

impl BareName<'_> {
    fn needs_value(&self) -> ReadError {
        Problem::new(format!("`{}` needs a value", self.0)).help(format!("write {{\"{}\": …}}", self.0)).into()
    }
}

impl<'de> EnumAccess<'de> for BareName<'_> {
    type Error = ReadError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), ReadError> {
        Ok((seed.deserialize(serde::de::value::StrDeserializer::<ReadError>::new(self.0))?, self))
    }
}

impl<'de> VariantAccess<'de> for BareName<'_> {
    type Error = ReadError;

    fn unit_variant(self) -> Result<(), ReadError> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, _: S) -> Result<S::Value, ReadError> {
        Err(self.needs_value())
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, _: V) -> Result<V::Value, ReadError> {
        Err(self.needs_value())
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], _: V) -> Result<V::Value, ReadError> {
        Err(self.needs_value())
    }
}
