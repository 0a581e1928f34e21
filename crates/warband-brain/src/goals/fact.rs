//! Facts as the world shows them, and what steps do to them.

use warband_core::{Name, Value};
use warband_goap::{FactBound, FactId};

use super::book::Book;

/// A checked fact. Its values are numbered as the planner numbers them.
#[derive(Clone, Debug)]
pub(super) struct Fact {
    pub name: Name,
    pub min: i64,
    pub max: i64,
    pub default: i64,
    /// A symbol's names.
    pub symbols: Vec<Name>,
    /// Whether it has an expression.
    pub is_sensed: bool,
}

/// What a step does to one fact.
#[derive(Clone, Copy, Debug)]
pub(super) enum Change {
    Set(i64),
    Add(i64),
}

/// A value for each fact, of which only those just read mean anything. A counter's may lie past its limits.
#[derive(Debug, Default)]
pub(super) struct Values(pub Vec<i64>);

impl Fact {
    /// The number for what the fact's expression gave. A symbol's last stands for any name that it does not list.
    #[inline]
    pub(super) fn number(&self, value: Value) -> i64 {
        match value {
            Value::Bool(holds) => holds.into(),
            Value::Number(number) => number.floor() as i64,
            _ if self.symbols.is_empty() => self.default,
            _ => self.symbols.iter().position(|&name| name == value.name()).map_or(self.max, |place| place as i64),
        }
    }

    /// The value after a change.
    pub(super) fn after(&self, change: Change, value: i64) -> i64 {
        match change {
            Change::Set(value) => value,
            Change::Add(amount) => (value.clamp(self.min, self.max) + amount).clamp(self.min, self.max),
        }
    }

    /// Whether a change has shown. For an addition, any move in its direction will do.
    pub(super) fn shows(&self, change: Change, before: i64, now: i64) -> bool {
        match change {
            Change::Set(value) => now.clamp(self.min, self.max) == value,
            Change::Add(1..) => now > before || now >= self.max,
            Change::Add(_) => now < before || now <= self.min,
        }
    }

    /// The same condition, admitting values past the limits that it touches.
    pub(super) fn opened(&self, bound: FactBound) -> FactBound {
        let min = if bound.min <= self.min { i64::MIN } else { bound.min };
        FactBound { min, max: if bound.max >= self.max { i64::MAX } else { bound.max }, ..bound }
    }
}

impl Values {
    pub(super) fn new(book: &Book) -> Self {
        Self(vec![0; book.facts.len()])
    }

    #[inline]
    pub(super) fn meet(&self, opened: &[FactBound]) -> bool {
        opened.iter().all(|bound| (bound.min..=bound.max).contains(&self[bound.fact]))
    }
}

impl std::ops::Index<FactId> for Values {
    type Output = i64;

    #[inline]
    fn index(&self, fact: FactId) -> &i64 {
        &self.0[fact.0 as usize]
    }
}

impl std::ops::IndexMut<FactId> for Values {
    #[inline]
    fn index_mut(&mut self, fact: FactId) -> &mut i64 {
        &mut self.0[fact.0 as usize]
    }
}
