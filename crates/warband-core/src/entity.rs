use std::fmt;
use std::num::ParseIntError;
use std::ops::{Index, IndexMut};
use std::str::FromStr;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The game's own stable id for a unit, object, squad or faction.
///
/// Any value will do, such as an index, a generational handle, a pointer or a sign-extended negative number, but for these:
///
/// | reserved | for |
/// |---|---|
/// | `0xFFFE_0000_0000_0000` to `0xFFFE_FFFF_FFFF_FFFF` | what the engine [makes](Entity::made) itself |
/// | `0xFFFF_0000_0000_0000` to `0xFFFF_7FFF_FFFF_FFFF` | [names](Entity::named) |
/// | `u64::MAX`, which is -1 | [`Entity::NONE`] |
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Entity(pub u64);

const MADE: u64 = 0xFFFE << 48;
const NAMED: u64 = 0xFFFF << 48;
/// The game's ids begin again here, at -2^47.
const NEGATIVE: u64 = NAMED | 1 << 47;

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
        self.is_indexable() | (self.0 >= NEGATIVE) & (self.0 != u64::MAX)
    }

    /// Whether its low 32 bits are its [index](Self::index). If this holds of the bitwise or of some ids, it holds of each.
    #[doc(hidden)]
    #[inline]
    pub const fn is_indexable(self) -> bool {
        self.0 < MADE
    }

    /// Whether the engine [made](Self::made) this entity.
    #[inline]
    pub const fn is_made(self) -> bool {
        self.0 & NAMED == MADE
    }

    /// Its low 32 bits, which are its row in a column unless the game lists each row's id. Negative ids, and those that
    /// are not the game's, lie past the end of every column.
    #[inline]
    pub const fn index(self) -> usize {
        if self.is_indexable() { self.0 as u32 as usize } else { u32::MAX as usize }
    }

    /// This id, unless it is [`Entity::NONE`].
    #[inline]
    pub fn some(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

impl Default for Entity {
    #[inline]
    fn default() -> Self {
        Self::NONE
    }
}

impl From<u64> for Entity {
    #[inline]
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
            NEGATIVE.. => write!(f, "{}", self.0.cast_signed()),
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
            _ if text.starts_with('-') => text.parse().map(i64::cast_unsigned).map(Self),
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

    fn visit_i64<E: Error>(self, id: i64) -> Result<Entity, E> {
        Ok(Entity(id.cast_unsigned()))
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
        for id in [
            Entity(0),
            Entity(1 << 60),
            Entity(-2i64 as u64),
            Entity(NEGATIVE),
            Entity::made(7),
            Entity::named("wood"),
            Entity::NONE,
        ] {
            assert_eq!(id.to_string().parse(), Ok(id));
        }
    }

    #[test]
    fn only_the_documented_values_are_reserved() {
        let games = [0, 0xFFFD_FFFF_FFFF_FFFF, 0xFFFF_8000_0000_0000, i64::from(i32::MIN) as u64, u64::MAX - 1];
        let reserved = [0xFFFE_0000_0000_0000, 0xFFFF_0000_0000_0000, 0xFFFF_7FFF_FFFF_FFFF, u64::MAX];
        assert!(games.iter().all(|&id| Entity(id).is_games()) && !reserved.iter().any(|&id| Entity(id).is_games()));
        assert!((0..1000).all(|n| !Entity::named(&n.to_string()).is_games() && !Entity(n).ghost(7).is_games()));
    }
}
