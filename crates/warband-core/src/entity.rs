use std::fmt;
use std::num::ParseIntError;
use std::ops::{Index, IndexMut};
use std::str::FromStr;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The game's own stable id for a unit, object, squad or faction.
///
/// Columns are indexed by the low 32 bits, so an id may carry a generation in its high bits.
/// Ids from `0xFFFE << 48` up are kept for [names](Entity::named) and for what the engine creates itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Entity(pub u64);

const MADE: u64 = 0xFFFE << 48;
const NAMED: u64 = 0xFFFF << 48;

impl Entity {
    /// No entity: a missing id.
    pub const NONE: Self = Self(u64::MAX);

    /// Marks where the engine's state held the id of an entity that has been despawned. Games never see it.
    #[doc(hidden)]
    pub const GONE: Self = Self(NAMED);

    /// The id that stands for a name, such as `'wood'` in an expression.
    pub const fn named(name: &str) -> Self {
        Self(NAMED | (xxhash_rust::const_xxh3::xxh3_64(name.as_bytes()) >> 17))
    }

    /// The id of the `serial`th entity that the engine makes itself, such as a recruited squad.
    pub const fn made(serial: u64) -> Self {
        Self(MADE | (serial & !NAMED))
    }

    /// The id by which a despawned entity is remembered once its own id has gone to another, in this tick.
    #[doc(hidden)]
    pub const fn ghost(self, tick: u32) -> Self {
        Self(NAMED | (crate::Random::new(self.0).with(tick as u64).bits() >> 17))
    }

    /// Whether this is one of the game's ids: not missing, not a name and not made by the engine.
    #[inline]
    pub const fn is_games(self) -> bool {
        self.0 < MADE
    }

    /// Whether the engine [made](Self::made) this entity.
    #[inline]
    pub const fn is_made(self) -> bool {
        self.0 & NAMED == MADE
    }

    /// The row of this entity in a column. Ids that are not the game's lie past the end of every column.
    #[inline]
    pub const fn index(self) -> usize {
        if self.is_games() { self.0 as u32 as usize } else { u32::MAX as usize }
    }

    /// This id, unless it is [`Entity::NONE`].
    #[inline]
    pub fn some(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

impl Default for Entity {
    fn default() -> Self {
        Self::NONE
    }
}

impl From<u64> for Entity {
    fn from(id: u64) -> Self {
        Self(id)
    }
}

impl<T> Index<Entity> for Vec<T> {
    type Output = T;

    #[inline]
    fn index(&self, entity: Entity) -> &T {
        &self[entity.index()]
    }
}

impl<T> IndexMut<Entity> for Vec<T> {
    #[inline]
    fn index_mut(&mut self, entity: Entity) -> &mut T {
        &mut self[entity.index()]
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            u64::MAX => f.write_str("none"),
            NAMED.. => write!(f, "name:{:x}", self.0 & !NAMED),
            MADE.. => write!(f, "group:{}", self.0 & !NAMED),
            id => write!(f, "{id}"),
        }
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{self}")
    }
}

impl FromStr for Entity {
    type Err = ParseIntError;

    /// Reads what `Display` writes.
    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        match text.split_once(':') {
            Some(("name", hash)) => u64::from_str_radix(hash, 16).map(|hash| Self(NAMED | hash)),
            Some(("group", serial)) => serial.parse().map(Self::made),
            _ if text == "none" => Ok(Self::NONE),
            _ => text.parse().map(Self),
        }
    }
}

/// In JSON an id is a number if every reader can hold it exactly, and otherwise the text that `Display` gives.
impl Serialize for Entity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() && self.0 >= 1 << f64::MANTISSA_DIGITS {
            return serializer.collect_str(self);
        }
        serializer.serialize_u64(self.0)
    }
}

impl<'de> Deserialize<'de> for Entity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(EntityVisitor)
        } else {
            deserializer.deserialize_u64(EntityVisitor)
        }
    }
}

struct EntityVisitor;

impl Visitor<'_> for EntityVisitor {
    type Value = Entity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an id")
    }

    fn visit_u64<E: Error>(self, id: u64) -> Result<Entity, E> {
        Ok(Entity(id))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Entity, E> {
        text.parse().map_err(E::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_id_reads_back_from_its_text() {
        for id in [Entity(0), Entity(1 << 60), Entity::made(7), Entity::named("wood"), Entity::NONE] {
            assert_eq!(id.to_string().parse(), Ok(id));
        }
    }
}
