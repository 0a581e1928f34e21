//! Facts as the world shows them, and what steps do to them.

use warband_core::{Name, Value};
use warband_goap::{FactBound, FactId};

/// A checked fact. Its values are numbered as the planner numbers them.
#[derive(Clone, Debug)]
pub(crate) struct Fact {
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
pub(crate) enum StepEffect {
    Set(i64),
    Add(i64),
}

/// A buffer with a value for each fact. Only those just read are valid, and a counter's may lie past its limits.
#[derive(Debug, Default)]
pub(crate) struct FactValues(pub Vec<i64>);

impl Fact {
    /// The planner's number for a value. A symbol's last number stands for any name that it does not list.
    #[inline]
    pub(crate) fn number(&self, value: Value) -> i64 {
        match value {
            Value::Bool(holds) => holds.into(),
            Value::Number(number) => number.floor() as i64,
            _ if self.symbols.is_empty() => self.default,
            _ => self.symbols.iter().position(|&name| name == value.name()).map_or(self.max, |place| place as i64),
        }
    }

    /// The value after a change.
    pub(crate) fn after(&self, effect: StepEffect, value: i64) -> i64 {
        match effect {
            StepEffect::Set(value) => value,
            StepEffect::Add(amount) => (value.clamp(self.min, self.max) + amount).clamp(self.min, self.max),
        }
    }

    /// Whether an effect can be seen in the world. For an addition, any move in its direction counts.
    pub(crate) fn shows(&self, effect: StepEffect, before: i64, now: i64) -> bool {
        match effect {
            StepEffect::Set(value) => now.clamp(self.min, self.max) == value,
            StepEffect::Add(1..) => now > before || now >= self.max,
            StepEffect::Add(_) => now < before || now <= self.min,
        }
    }

    /// The same condition, but where it touches one of the fact's limits it also admits values past that limit.
    pub(crate) fn widened(&self, bound: FactBound) -> FactBound {
        let min = if bound.min <= self.min { i64::MIN } else { bound.min };
        FactBound { min, max: if bound.max >= self.max { i64::MAX } else { bound.max }, ..bound }
    }
}

impl FactValues {
    pub(crate) fn new(facts: usize) -> Self {
        Self(vec![0; facts])
    }

    #[inline]
    pub(crate) fn meet(&self, widened: &[FactBound]) -> bool {
        widened.iter().all(|bound| (bound.min..=bound.max).contains(&self[bound.fact]))
    }
}

impl std::ops::Index<FactId> for FactValues {
    type Output = i64;

    #[inline]
    fn index(&self, fact: FactId) -> &i64 {
        &self.0[fact.0 as usize]
    }
}

impl std::ops::IndexMut<FactId> for FactValues {
    #[inline]
    fn index_mut(&mut self, fact: FactId) -> &mut i64 {
        &mut self.0[fact.0 as usize]
    }
}
