use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Entity, Vec2};

/// The four types of the expression language, of blackboards and of memories.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    /// An `f32`.
    Number,
    /// True or false.
    Bool,
    /// An entity, or a name such as `'wood'`.
    Id,
    /// A point or direction.
    Position,
}

/// A value of one of the four [types](Type), or none.
///
/// The `From` conversions turn NaN and [`Entity::NONE`] into `Missing`, so a stored value never holds a NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Value {
    /// Not known.
    #[default]
    Missing,
    /// A number.
    Number(f32),
    /// True or false.
    Bool(bool),
    /// An entity or a name.
    Id(Entity),
    /// A point or direction.
    Position(Vec2),
}

impl Value {
    /// The number, 1 or 0 for a boolean, and otherwise NaN.
    #[inline]
    pub fn number(self) -> f32 {
        match self {
            Self::Number(number) => number,
            Self::Bool(holds) => f32::from(holds),
            _ => f32::NAN,
        }
    }

    /// Whether this is `true`. A missing value is not.
    #[inline]
    pub fn holds(self) -> bool {
        matches!(self, Self::Bool(true))
    }

    /// The id, and otherwise [`Entity::NONE`].
    #[inline]
    pub fn id(self) -> Entity {
        if let Self::Id(id) = self { id } else { Entity::NONE }
    }

    /// The position, and otherwise [`Vec2::MISSING`].
    #[inline]
    pub fn position(self) -> Vec2 {
        if let Self::Position(position) = self { position } else { Vec2::MISSING }
    }

    /// This value, unless it is missing.
    #[inline]
    pub fn some(self) -> Option<Self> {
        (!matches!(self, Self::Missing)).then_some(self)
    }

    /// The type, unless the value is missing.
    pub fn type_of(self) -> Option<Type> {
        match self {
            Self::Missing => None,
            Self::Number(_) => Some(Type::Number),
            Self::Bool(_) => Some(Type::Bool),
            Self::Id(_) => Some(Type::Id),
            Self::Position(_) => Some(Type::Position),
        }
    }

    /// Bits that stand for this value as a key of a [`Random`](crate::Random).
    #[inline]
    pub fn key(self) -> u64 {
        match self {
            Self::Missing => u64::MAX,
            Self::Number(number) => number.to_bits().into(),
            Self::Bool(holds) => holds.into(),
            Self::Id(id) => id.0,
            Self::Position(at) => u64::from(at.x.to_bits()) << 32 | u64::from(at.y.to_bits()),
        }
    }
}

impl From<f32> for Value {
    #[inline]
    fn from(number: f32) -> Self {
        if number.is_nan() { Self::Missing } else { Self::Number(number) }
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(holds: bool) -> Self {
        Self::Bool(holds)
    }
}

impl From<Entity> for Value {
    #[inline]
    fn from(id: Entity) -> Self {
        id.some().map_or(Self::Missing, Self::Id)
    }
}

impl From<Vec2> for Value {
    #[inline]
    fn from(position: Vec2) -> Self {
        if position.is_missing() { Self::Missing } else { Self::Position(position) }
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "a number",
            Self::Bool => "a boolean",
            Self::Id => "an id",
            Self::Position => "a position",
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("missing"),
            Self::Number(number) => number.fmt(f),
            Self::Bool(holds) => holds.fmt(f),
            Self::Id(id) => write!(f, "#{id}"),
            Self::Position(at) => write!(f, "({}, {})", at.x, at.y),
        }
    }
}
