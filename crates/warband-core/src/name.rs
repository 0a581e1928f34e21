use serde::{Deserialize, Serialize};

use crate::{Entity, Value};

/// The interned name of an action, a tag, a goal or any other definition: a hash of its text.
///
/// The expression language has one type for entities and names, so a name becomes an [id](Self::id) where it is a
/// [`Value`] or crosses to the game. Everywhere else the two are kept apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Name(Entity);

impl Name {
    /// No name. It is after every other.
    pub const NONE: Self = Self(Entity::NONE);
    /// It is before every other name, to begin a range of keys with.
    pub const MIN: Self = Self(Entity(0));

    /// The name with this text.
    pub const fn new(text: &str) -> Self {
        Self(Entity::named(text))
    }

    /// The name that an id stands for. An entity's id gives a name that nothing has.
    #[inline]
    pub const fn from_id(id: Entity) -> Self {
        Self(id)
    }

    /// The id that stands for it in expressions and events.
    #[inline]
    pub const fn id(self) -> Entity {
        self.0
    }

    /// Its hash, as a key of a [`Random`](crate::Random).
    #[inline]
    pub const fn key(self) -> u64 {
        self.0.0
    }

    /// This name, unless it is [`Name::NONE`].
    #[inline]
    pub fn some(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

impl From<Name> for Entity {
    #[inline]
    fn from(name: Name) -> Self {
        name.0
    }
}

impl From<Name> for Value {
    #[inline]
    fn from(name: Name) -> Self {
        name.0.into()
    }
}

impl Value {
    /// The name, and otherwise [`Name::NONE`].
    #[doc(hidden)]
    #[inline]
    pub fn name(self) -> Name {
        Name(self.id())
    }
}
