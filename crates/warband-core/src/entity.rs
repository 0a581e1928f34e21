use std::fmt;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// The game's own stable id for a unit, object, squad or faction.
///
/// Columns are indexed by the low 32 bits, so an id may carry a generation in its high bits.
/// Ids from `0xFFFE << 48` up are kept for [names](Entity::named) and for what the engine creates itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Entity(pub u64);

const MADE: u64 = 0xFFFE << 48;
const NAMED: u64 = 0xFFFF << 48;

impl Entity {
    /// No entity: a missing id.
    pub const NONE: Self = Self(u64::MAX);

    /// The id that stands for a name, such as `'wood'` in an expression.
    pub const fn named(name: &str) -> Self {
        Self(NAMED | (xxhash_rust::const_xxh3::xxh3_64(name.as_bytes()) >> 17))
    }

    /// The id of the `serial`th entity that the engine makes itself, such as a recruited squad.
    pub const fn made(serial: u64) -> Self {
        Self(MADE | (serial & !NAMED))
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
