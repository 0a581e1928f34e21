//! The domain as a graph of atoms, which are simple conditions, and of the actions that need or achieve them.

use smallvec::SmallVec;

use crate::domain::{CompiledDomain, FactChange, FactKind};
use crate::lists::FlatLists;
use crate::{FactBound, FactId, State};

/// An atom is one value of a flag or symbol, or one side of a limit on a counter.
///
/// The graph is optimistic: an action that moves a counter in the right direction counts as achieving any limit on that
/// side.
#[derive(Debug, Default)]
pub(crate) struct Atoms {
    /// The first atom of each fact. A flag or symbol has one atom for each value; a counter has "at least" and "at
    /// most".
    first: Vec<u32>,
    pub facts: Vec<FactId>,
    /// By action: the atoms of its preconditions.
    pub needs: FlatLists<u32>,
    /// By action: the atoms that it may achieve.
    pub gives: FlatLists<u32>,
    /// By atom: the actions that may achieve it.
    pub achievers: FlatLists<u32>,
}

impl Atoms {
    pub(crate) fn new(model: &CompiledDomain) -> Self {
        let mut atoms = Self::default();
        for (id, fact) in (0..).zip(&model.facts) {
            atoms.first.push(atoms.facts.len() as u32);
            let count = if matches!(fact.kind, FactKind::Counter { .. }) { 2 } else { fact.max as usize + 1 };
            atoms.facts.extend(std::iter::repeat_n(FactId(id), count));
        }
        let mut needs = FlatLists::default();
        let mut gives = FlatLists::default();
        for action in 0..model.costs.len() as u32 {
            let bounds = &model.preconditions[action];
            let possible = bounds.iter().all(|bound| bound.min <= bound.max);
            let effects = if possible { &model.effects[action] } else { &[] };
            needs.push(bounds.iter().flat_map(|bound| atoms.of(model, bound)));
            gives.push(effects.iter().flat_map(|&(fact, change)| atoms.given_by(model, fact, change, bounds)));
        }
        atoms.achievers.invert(atoms.facts.len(), &gives);
        Self { needs, gives, ..atoms }
    }

    pub(crate) fn first(&self, fact: FactId) -> u32 {
        self.first[fact.0 as usize]
    }

    /// Whether the atom of a flag or symbol holds in a state.
    #[inline]
    pub(crate) fn holds(&self, model: &CompiledDomain, atom: u32, state: &State) -> bool {
        let fact = self.facts[atom as usize];
        model.fact(fact).field.get(&state.0) == u64::from(atom - self.first(fact))
    }

    /// The atoms that make up a condition.
    #[inline]
    pub(crate) fn of(&self, model: &CompiledDomain, bound: &FactBound) -> std::ops::Range<u32> {
        let fact = model.fact(bound.fact);
        let first = self.first[bound.fact.0 as usize];
        match fact.kind {
            FactKind::Counter { .. } => {
                first + u32::from(bound.min <= fact.min)..first + 1 + u32::from(bound.max < fact.max)
            }
            _ => first + bound.min as u32..first + bound.min as u32 + 1,
        }
    }

    fn given_by(
        &self,
        model: &CompiledDomain,
        fact: FactId,
        change: FactChange,
        needs: &[FactBound],
    ) -> SmallVec<[u32; 2]> {
        let first = self.first[fact.0 as usize];
        let before = needs.binary_search_by_key(&fact, |bound| bound.fact).map(|at| (needs[at].min, needs[at].max));
        let (least, greatest) = before.unwrap_or((model.fact(fact).min, model.fact(fact).max));
        let (rises, falls) = match change {
            FactChange::Set(value) => (value > least, value < greatest),
            FactChange::Add(amount) => (amount > 0, amount < 0),
        };
        match (model.fact(fact).kind, change) {
            (FactKind::Counter { .. }, _) => {
                rises.then_some(first).into_iter().chain(falls.then_some(first + 1)).collect()
            }
            (_, FactChange::Set(value)) if rises || falls => SmallVec::from_slice(&[first + value as u32]),
            _ => SmallVec::new(),
        }
    }
}
