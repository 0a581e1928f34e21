//! Attributes: their names and types, and the columns that hold them.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use warband::{Entity, Type, Value, Vec2};

/// An attribute's place in the [`AttributeLayout`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Attribute(pub(crate) usize);

impl Attribute {
    pub(crate) const POSITION: Self = Self(0);
    pub(crate) const SIDE: Self = Self(3);
    pub(crate) const HOLDER: Self = Self(4);
    pub(crate) const MAKER: Self = Self(5);
    pub(crate) const HEALTH: Self = Self(6);
    pub(crate) const SOLID: Self = Self(7);
    pub(crate) const FOOTPRINT: Self = Self(8);
}

/// The attributes that the game itself gives a meaning, in the order of [`Attribute`]'s constants.
const BUILT_IN: [(&str, Type); 9] = [
    ("position", Type::Position),
    ("velocity", Type::Position),
    ("facing", Type::Position),
    ("side", Type::Id),
    ("holder", Type::Id),
    ("maker", Type::Id),
    ("health", Type::Number),
    ("solid", Type::Bool),
    ("footprint", Type::Position),
];

/// Every attribute's name and type.
#[derive(Clone, Debug)]
pub(crate) struct AttributeLayout(IndexMap<String, Type>);

impl Default for AttributeLayout {
    fn default() -> Self {
        Self(BUILT_IN.iter().map(|&(name, ty)| (name.to_owned(), ty)).collect())
    }
}

impl AttributeLayout {
    pub(crate) fn add(&mut self, name: &str, ty: Type) {
        self.0.entry(name.to_owned()).or_insert(ty);
    }

    /// Sorts the scenario's own attributes by name. The built-in ones stay first.
    pub(crate) fn sort(&mut self) {
        let mut own = self.0.split_off(BUILT_IN.len());
        own.sort_keys();
        self.0.extend(own);
    }

    pub(crate) fn find(&self, name: &str) -> Option<(Attribute, Type)> {
        self.0.get_full(name).map(|(index, _, &ty)| (Attribute(index), ty))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Attribute, &str, Type)> {
        self.0.iter().enumerate().map(|(index, (name, &ty))| (Attribute(index), name.as_str(), ty))
    }

    /// For each attribute, the one that holds its upper limit.
    pub(super) fn caps(&self) -> Vec<Option<Attribute>> {
        self.iter().map(|(_, name, _)| self.find(&format!("max_{name}")).map(|(cap, _)| cap)).collect()
    }
}

/// One attribute of every row. It is only as long as the last row that has a value, so a rare one takes little room.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum AttributeColumn {
    Numbers(Vec<f32>),
    Bools(Vec<Option<bool>>),
    Ids(Vec<Entity>),
    Positions(Vec<Vec2>),
}

impl AttributeColumn {
    pub(super) fn new(ty: Type) -> Self {
        match ty {
            Type::Number => Self::Numbers(Vec::new()),
            Type::Bool => Self::Bools(Vec::new()),
            Type::Id => Self::Ids(Vec::new()),
            Type::Position => Self::Positions(Vec::new()),
        }
    }

    pub(super) fn numbers(&self) -> &[f32] {
        if let Self::Numbers(rows) = self { rows } else { &[] }
    }

    pub(super) fn ids(&self) -> &[Entity] {
        if let Self::Ids(rows) = self { rows } else { &[] }
    }

    pub(super) fn positions(&self) -> &[Vec2] {
        if let Self::Positions(rows) = self { rows } else { &[] }
    }

    #[inline(always)]
    pub(super) fn get(&self, row: usize) -> Value {
        match self {
            Self::Numbers(rows) => rows.get(row).copied().into(),
            Self::Bools(rows) => rows.get(row).copied().flatten().into(),
            Self::Ids(rows) => rows.get(row).copied().into(),
            Self::Positions(rows) => rows.get(row).copied().into(),
        }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, row: usize, value: Value) {
        let given = value.some();
        match self {
            Self::Numbers(rows) => put(rows, row, given.map(Value::number), f32::NAN),
            Self::Bools(rows) => put(rows, row, given.map(|value| Some(value.holds())), None),
            Self::Ids(rows) => put(rows, row, given.map(Value::id), Entity::NONE),
            Self::Positions(rows) => put(rows, row, given.map(Value::position), Vec2::MISSING),
        }
    }
}

#[inline(always)]
fn put<T: Copy>(rows: &mut Vec<T>, row: usize, value: Option<T>, missing: T) {
    match (rows.get_mut(row), value) {
        (Some(held), _) => *held = value.unwrap_or(missing),
        (None, Some(value)) => {
            rows.resize(row, missing);
            rows.push(value);
        }
        (None, None) => {}
    }
}
