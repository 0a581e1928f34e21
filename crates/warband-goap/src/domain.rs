//! A prepared domain, and what can be asked of it without searching.

use std::sync::Arc;

use crate::atoms::Atoms;
use crate::lists::FlatLists;
use crate::names::NameTable;
use crate::state::BitField;
use crate::task::DomainBitSets;
use crate::{FactBound, Goal, State};

/// A fact, by its place in the definition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FactId(pub u32);

/// An action, by its place in the definition. One with parameters takes a place for each action made from it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ActionId(pub u32);

/// Checked facts and actions, ready for any number of requests on any thread. A clone shares the original's memory.
///
/// Its methods panic if given an id or a state of another domain; [`Domain::check`] guards what comes from a file.
#[derive(Clone, Debug)]
pub struct Domain(pub(crate) Arc<CompiledDomain>);

#[derive(Debug, Default)]
pub(crate) struct CompiledDomain {
    pub facts: Vec<CompiledFact>,
    pub fact_names: NameTable,
    /// Scoped by fact.
    pub symbols: NameTable,
    pub default_state: State,
    pub action_names: NameTable,
    pub costs: Vec<f64>,
    pub sources: Vec<u32>,
    /// By action, at most one for each fact. They include the limits that keep the action's additions within each
    /// counter's range.
    pub preconditions: FlatLists<FactBound>,
    pub effects: FlatLists<(FactId, FactChange)>,
    pub atoms: Atoms,
    /// The bit sets for regression search. Only small domains have them.
    pub sets: Option<DomainBitSets>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct CompiledFact {
    pub kind: FactKind,
    pub min: i64,
    pub max: i64,
    /// Holds the value minus `min`.
    pub field: BitField,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FactKind {
    Flag,
    Symbol { first: u32 },
    Counter { clamp: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FactChange {
    Set(i64),
    Add(i64),
}

impl CompiledFact {
    pub(crate) fn get(&self, state: &State) -> i64 {
        self.field.get(&state.0) as i64 + self.min
    }

    pub(crate) fn set(&self, state: &mut State, value: i64) {
        self.field.set(&mut state.0, (value.clamp(self.min, self.max) - self.min) as u64);
    }
}

impl CompiledDomain {
    pub(crate) fn fact(&self, fact: FactId) -> &CompiledFact {
        &self.facts[fact.0 as usize]
    }

    pub(crate) fn meets(&self, state: &State, bound: &FactBound) -> bool {
        bound.admits(self.fact(bound.fact).get(state))
    }
}

impl Domain {
    /// Every fact, in order.
    pub fn facts(&self) -> impl ExactSizeIterator<Item = FactId> + use<> {
        (0..self.0.fact_names.len()).map(FactId)
    }

    /// Every action, in order.
    pub fn actions(&self) -> impl ExactSizeIterator<Item = ActionId> + use<> {
        (0..self.0.action_names.len()).map(ActionId)
    }

    /// The fact of this name.
    pub fn fact(&self, name: &str) -> Option<FactId> {
        self.0.fact_names.find(0, name).map(FactId)
    }

    /// The action of this name.
    pub fn action(&self, name: &str) -> Option<ActionId> {
        self.0.action_names.find(0, name).map(ActionId)
    }

    /// The name of a fact.
    pub fn fact_name(&self, fact: FactId) -> &str {
        self.0.fact_names.get(fact.0)
    }

    /// The name of an action, with its parameters filled in.
    pub fn action_name(&self, action: ActionId) -> &str {
        self.0.action_names.get(action.0)
    }

    /// The place in [`DomainDef::actions`](crate::DomainDef::actions) of what this action was made from.
    pub fn source(&self, action: ActionId) -> usize {
        self.0.sources[action.0 as usize] as usize
    }

    /// The declared cost of an action.
    pub fn cost(&self, action: ActionId) -> f64 {
        self.0.costs[action.0 as usize]
    }

    /// An action's preconditions, including the limits that keep its additions within each counter's range.
    pub fn preconditions(&self, action: ActionId) -> &[FactBound] {
        &self.0.preconditions[action.0]
    }

    /// The facts that an action changes.
    pub fn changed_by(&self, action: ActionId) -> impl Iterator<Item = FactId> {
        self.0.effects[action.0].iter().map(|&(fact, _)| fact)
    }

    /// The least and the greatest value of a fact.
    pub fn range(&self, fact: FactId) -> (i64, i64) {
        let fact = self.0.fact(fact);
        (fact.min, fact.max)
    }

    /// The number that stands for one of a symbol's names.
    pub fn symbol(&self, fact: FactId, name: &str) -> Option<i64> {
        let FactKind::Symbol { first } = self.0.fact(fact).kind else { return None };
        self.0.symbols.find(fact.0, name).map(|number| i64::from(number - first))
    }

    /// The state in which every fact has its default value.
    pub fn default_state(&self) -> State {
        self.0.default_state.clone()
    }

    /// The value of a fact: 0 or 1 for a flag, the place in its list for a symbol.
    pub fn get(&self, state: &State, fact: FactId) -> i64 {
        self.0.fact(fact).get(state)
    }

    /// Sets a fact to the value in its range that is nearest `value`.
    pub fn set(&self, state: &mut State, fact: FactId, value: i64) {
        self.0.fact(fact).set(state, value);
    }

    /// Whether the goal holds in this state.
    pub fn holds(&self, goal: &Goal, state: &State) -> bool {
        goal.0.iter().all(|bound| self.0.meets(state, bound))
    }

    /// Whether the action can be taken in this state.
    pub fn can_take(&self, action: ActionId, state: &State) -> bool {
        self.preconditions(action).iter().all(|bound| self.0.meets(state, bound))
    }

    /// Applies the action's effects, whether or not it can be taken. Counters stop at their limits.
    pub fn apply(&self, action: ActionId, state: &mut State) {
        for &(fact, change) in &self.0.effects[action.0] {
            let value = match change {
                FactChange::Set(value) => value,
                FactChange::Add(amount) => self.get(state, fact) + amount,
            };
            self.set(state, fact, value);
        }
    }

    /// Whether these steps can be taken in turn from this state, and end where the goal holds.
    pub fn reaches(&self, steps: &[ActionId], goal: &Goal, state: &State) -> bool {
        let mut state = state.clone();
        for &step in steps {
            if !self.can_take(step, &state) {
                return false;
            }
            self.apply(step, &mut state);
        }
        self.holds(goal, &state)
    }

    /// The latest step from which the rest of the plan still reaches the goal in this state.
    ///
    /// It is `steps.len()` if the goal holds already, and `None` if a new plan is needed.
    pub fn next_step(&self, steps: &[ActionId], goal: &Goal, state: &State) -> Option<usize> {
        (0..=steps.len()).rev().find(|&first| self.reaches(&steps[first..], goal, state))
    }

    /// A fact's value as a file would write it, without quotes.
    pub fn describe_value(&self, fact: FactId, value: i64) -> String {
        match self.0.fact(fact).kind {
            FactKind::Flag => (value != 0).to_string(),
            FactKind::Symbol { first } => self.0.symbols.get(first + value as u32).to_owned(),
            FactKind::Counter { .. } => value.to_string(),
        }
    }

    /// A condition in words, such as `at = forest` or `wood >= 3`.
    pub fn describe(&self, bound: &FactBound) -> String {
        let name = self.fact_name(bound.fact);
        let (least, greatest) = self.range(bound.fact);
        match *bound {
            FactBound { fact, min, max } if min == max => format!("{name} = {}", self.describe_value(fact, min)),
            FactBound { min, max, .. } if max == greatest => format!("{name} >= {min}"),
            FactBound { min, max, .. } if min == least => format!("{name} <= {max}"),
            FactBound { min, max, .. } => format!("{name} >= {min} and <= {max}"),
        }
    }
}
