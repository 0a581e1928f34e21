//! The fast path for small domains: a regression search from the goal, over sets of atoms that fit in a register or
//! two.
//!
//! It branches only on actions that achieve a needed atom, and its heuristic is computed once, from the start state.

use super::{Costs, StateSpace};
use crate::domain::{CompiledDomain, FactKind};
use crate::heuristic::Heuristic;
use crate::lists::refill;
use crate::{ActionId, Domain, Request};

/// A set of atoms, or of actions.
type Bits128 = u128;

#[inline]
fn members(set: Bits128) -> impl Iterator<Item = usize> {
    let mut word = set as u64;
    let mut high = (set >> 64) as u64;
    let mut base = 0;
    std::iter::from_fn(move || {
        if word == 0 {
            (word, base) = (Some(std::mem::take(&mut high)).filter(|&high| high != 0)?, 64);
        }
        let member = base + word.trailing_zeros() as usize;
        word &= word - 1;
        Some(member)
    })
}

fn set_of(items: impl IntoIterator<Item = u32>) -> Bits128 {
    items.into_iter().fold(0, |set, item| set | 1 << item)
}

/// A small domain as bit sets.
#[derive(Debug)]
pub(crate) struct DomainBitSets {
    actions: Vec<ActionSets>,
    atoms: Vec<AtomSets>,
    /// The atoms that rule this search out. It cannot handle counters. And for a symbol that changes from one
    /// particular value to another, such as a location, its heuristic misses the cost of going there and back.
    unsuited: Bits128,
}

#[derive(Clone, Copy, Debug)]
struct ActionSets {
    needs: Bits128,
    gives: Bits128,
    /// The other values of the facts that it sets.
    undoes: Bits128,
}

#[derive(Clone, Copy, Debug, Default)]
struct AtomSets {
    achievers: Bits128,
    /// The actions after which it cannot hold.
    excluders: Bits128,
}

impl DomainBitSets {
    /// The domain as sets, if it is small enough.
    pub(crate) fn new(model: &CompiledDomain) -> Option<Self> {
        let graph = &model.atoms;
        if graph.facts.len().max(model.costs.len()) > Bits128::BITS as usize {
            return None;
        }
        let mut of_fact = vec![0; model.facts.len()];
        (0..).zip(&graph.facts).for_each(|(atom, fact)| of_fact[fact.0 as usize] |= set_of([atom]));
        let counters =
            model.facts.iter().zip(&of_fact).filter(|(fact, _)| matches!(fact.kind, FactKind::Counter { .. }));
        let mut unsuited = counters.fold(0, |set, (_, atoms)| set | atoms);
        let (mut actions, mut atoms) =
            (Vec::with_capacity(model.costs.len()), vec![AtomSets::default(); graph.facts.len()]);
        for action in 0..model.costs.len() as u32 {
            let [needs, gives] = [&graph.needs, &graph.gives].map(|lists| set_of(lists[action].iter().copied()));
            let whole_facts = |set| members(set).fold(0, |all, atom| all | of_fact[graph.facts[atom].0 as usize]);
            let moved = members(gives).map(|atom| whole_facts(1 << atom)).filter(|values| values & needs != 0);
            unsuited |= moved.filter(|values| values.count_ones() > 2).fold(0, |all, values| all | values);
            let after = gives | needs & !whole_facts(gives);
            members(gives).for_each(|atom| atoms[atom].achievers |= set_of([action]));
            members(whole_facts(after) & !after).for_each(|atom| atoms[atom].excluders |= set_of([action]));
            actions.push(ActionSets { needs, gives, undoes: whole_facts(gives) & !gives });
        }
        Some(Self { actions, atoms, unsuited })
    }
}

/// The regression task of one request. A state is the set of atoms that must hold, and an operator is an action.
#[derive(Clone, Debug, Default)]
pub(crate) struct Regression {
    /// The actions that matter, nearest the goal first.
    order: Vec<u32>,
    /// Those of them that are in reach.
    usable: Bits128,
    start: Bits128,
    /// The atoms that hold at the start and that nothing undoes, which states leave out.
    lasting: Bits128,
    goal: Bits128,
    costs: Costs,
    /// By atom: its relaxed cost, if it does not hold at the start.
    relaxed_costs: Vec<RelaxedCost>,
    /// By atom: the least share of an achiever's cost, which is split evenly among the atoms that it achieves.
    shares: Vec<f64>,
}

/// What it takes to achieve some atoms in the delete relaxation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct RelaxedCost {
    /// The h-max value: the cost of the most expensive chain of cheapest achievers.
    depth: f64,
    /// The atoms that every plan for them must achieve.
    landmarks: Bits128,
}

/// What preparing a request shows about using regression for it.
pub(crate) enum Suitability {
    /// A relevant atom is one that regression cannot handle.
    Unsuited,
    Unreachable,
    Open,
}

impl Regression {
    pub(crate) fn prepare(
        &mut self,
        domain: &Domain,
        sets: &DomainBitSets,
        request: &Request,
        work: &mut u64,
    ) -> Suitability {
        let model = &*domain.0;
        self.goal = set_of(request.goal.0.iter().flat_map(|bound| model.atoms.of(model, bound)));
        let relevant = self.find_relevant(sets, request);
        *work += 10 + self.order.len() as u64;
        if relevant & sets.unsuited != 0 {
            return Suitability::Unsuited;
        }
        let holding = |atom: &usize| model.atoms.holds(model, *atom as u32, &request.start);
        self.start = members(relevant).fold(0, |set, atom| set | Bits128::from(holding(&atom)) << atom);
        refill(&mut self.costs.each, sets.actions.len(), 0.0);
        self.order.iter().for_each(|&action| self.costs.each[action as usize] = request.cost(domain, ActionId(action)));
        self.costs.settle();
        if self.goal & !self.find_relaxed_costs(sets, relevant, work) != 0 {
            return Suitability::Unreachable;
        }
        self.find_shares(sets, relevant);
        Suitability::Open
    }

    pub(crate) fn operators(&self) -> u64 {
        self.usable.count_ones().into()
    }

    /// Fills `order`, and returns the atoms that matter.
    fn find_relevant(&mut self, sets: &DomainBitSets, request: &Request) -> Bits128 {
        let off = request.off.iter().take(2).rev().fold(0, |set: Bits128, &word| set << 64 | Bits128::from(word));
        let mut relevant = self.goal;
        let mut fresh = self.goal;
        let mut taken = off;
        self.order.clear();
        while fresh != 0 {
            let achievers = members(fresh).fold(0, |set, atom| set | sets.atoms[atom].achievers) & !taken;
            self.order.extend(members(achievers).map(|action| action as u32));
            fresh = members(achievers).fold(0, |set, action| set | sets.actions[action].needs) & !relevant;
            (relevant, taken) = (relevant | fresh, taken | achievers);
        }
        relevant
    }

    /// Fills `relaxed_costs` and `usable`, and returns the atoms in reach.
    fn find_relaxed_costs(&mut self, sets: &DomainBitSets, relevant: Bits128, work: &mut u64) -> Bits128 {
        self.relaxed_costs.resize(sets.atoms.len(), RelaxedCost::default());
        let mut reached = self.start;
        let mut stale = 0;
        let mut usable = 0;
        loop {
            let mut lowered = 0;
            for &number in self.order.iter().rev() {
                let action = &sets.actions[number as usize];
                if action.needs & !reached != 0 || (usable >> number & 1 == 1 && action.needs & stale == 0) {
                    continue;
                }
                let before = self.relaxed_cost_of(action.needs);
                for atom in members(action.gives & relevant & !self.start) {
                    let mut relaxed = RelaxedCost {
                        depth: before.depth + self.costs.each[number as usize],
                        landmarks: before.landmarks | 1 << atom,
                    };
                    let known = self.relaxed_costs[atom];
                    let is_known = reached >> atom & 1 == 1;
                    if is_known {
                        relaxed = RelaxedCost {
                            depth: relaxed.depth.min(known.depth),
                            landmarks: relaxed.landmarks & known.landmarks,
                        };
                    }
                    self.relaxed_costs[atom] = relaxed;
                    lowered |= Bits128::from(!is_known || relaxed != known) << atom;
                }
                (reached, usable) = (reached | action.gives, usable | set_of([number]));
            }
            *work += self.order.len() as u64;
            if lowered == 0 {
                self.usable = usable;
                return reached;
            }
            stale = lowered;
        }
    }

    #[inline]
    fn relaxed_cost_of(&self, atoms: Bits128) -> RelaxedCost {
        members(atoms & !self.start).map(|atom| self.relaxed_costs[atom]).fold(
            RelaxedCost::default(),
            |all, relaxed| RelaxedCost {
                depth: greater(all.depth, relaxed.depth),
                landmarks: all.landmarks | relaxed.landmarks,
            },
        )
    }

    fn find_shares(&mut self, sets: &DomainBitSets, relevant: Bits128) {
        refill(&mut self.shares, sets.atoms.len(), f64::INFINITY);
        self.lasting = self.start;
        for number in members(self.usable) {
            let action = &sets.actions[number];
            let cost = self.costs.each[number];
            let given = action.gives & relevant & !self.start;
            let share = if given & given.wrapping_sub(1) == 0 { cost } else { cost / f64::from(given.count_ones()) };
            members(given).for_each(|atom| self.shares[atom] = self.shares[atom].min(share));
            self.lasting &= !action.undoes;
        }
    }
}

#[inline]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// A request and its domain, as something to search.
pub(crate) struct RegressionSpace<'a>(pub &'a DomainBitSets, pub &'a Regression);

/// Domains of up to 64 atoms have states of one word.
#[inline]
fn read(state: &[u64]) -> Bits128 {
    Bits128::from(state[0]) | Bits128::from(state.get(1).copied().unwrap_or(0)) << 64
}

#[inline]
fn write(set: Bits128, state: &mut [u64]) {
    state.iter_mut().zip([set as u64, (set >> 64) as u64]).for_each(|(word, bits)| *word = bits);
}

impl StateSpace for RegressionSpace<'_> {
    fn write_start(&self, state: &mut Vec<u64>) {
        refill(state, self.0.atoms.len().div_ceil(64), 0);
        write(self.1.goal & !self.1.lasting, state);
    }

    #[inline]
    fn costs(&self) -> &Costs {
        &self.1.costs
    }

    #[inline]
    fn applicable(&self, state: &[u64], found: &mut [u32]) -> (usize, u64) {
        let gather = |(achievers, excluders), atom: usize| {
            (achievers | self.0.atoms[atom].achievers, excluders | self.0.atoms[atom].excluders)
        };
        let (achievers, excluders): (Bits128, Bits128) = members(read(state)).fold((0, 0), gather);
        let actions = members(achievers & !excluders & self.1.usable);
        (actions.zip(found).map(|(action, place)| *place = action as u32).count(), 1)
    }

    #[inline]
    fn apply(&self, operator: u32, state: &[u64], next: &mut [u64]) {
        let action = &self.0.actions[operator as usize];
        write((read(state) & !action.gives | action.needs) & !self.1.lasting, next);
    }

    #[inline]
    fn is_goal(&self, state: &[u64]) -> bool {
        read(state) & !self.1.start == 0
    }
}

/// The heuristic for a set of atoms: the greater of its h-max value and the sum of its landmarks' shares.
pub(crate) struct RegressionHeuristic;

impl Heuristic<RegressionSpace<'_>> for RegressionHeuristic {
    #[inline]
    fn estimate_successor(
        &mut self,
        RegressionSpace(_, task): &RegressionSpace<'_>,
        _: u32,
        state: &[u64],
        _: &mut u64,
    ) -> f64 {
        let relaxed = task.relaxed_cost_of(read(state));
        greater(relaxed.depth, members(relaxed.landmarks).fold(0.0, |sum, atom| sum + task.shares[atom]))
    }
}
