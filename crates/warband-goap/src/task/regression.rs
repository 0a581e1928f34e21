//! The fast path for small domains: a search backwards from the goal, over sets of atoms that fit in a register or two.
//!
//! It branches only on actions that give something needed, and its bounds are worked out once, from the start.

use super::{Costs, Space};
use crate::domain::{Kind, Model};
use crate::estimate::Guide;
use crate::lists::refill;
use crate::{ActionId, Domain, Request};

/// A set of atoms, or of actions.
type Set = u128;

#[inline]
fn members(set: Set) -> impl Iterator<Item = usize> {
    let (mut word, mut high, mut base) = (set as u64, (set >> 64) as u64, 0);
    std::iter::from_fn(move || {
        if word == 0 {
            (word, base) = (Some(std::mem::take(&mut high)).filter(|&high| high != 0)?, 64);
        }
        let member = base + word.trailing_zeros() as usize;
        word &= word - 1;
        Some(member)
    })
}

fn set_of(items: impl IntoIterator<Item = u32>) -> Set {
    items.into_iter().fold(0, |set, item| set | 1 << item)
}

/// A small domain as sets.
#[derive(Debug)]
pub(crate) struct Sets {
    actions: Vec<ActionSets>,
    atoms: Vec<AtomSets>,
    /// The atoms of counters, which this search cannot handle, and of symbols that are travelled value by value, whose
    /// ways there and back its bounds cannot see.
    unsuited: Set,
}

#[derive(Clone, Copy, Debug)]
struct ActionSets {
    needs: Set,
    gives: Set,
    /// The other values of the facts that it sets.
    undoes: Set,
}

#[derive(Clone, Copy, Debug, Default)]
struct AtomSets {
    givers: Set,
    /// The actions after which it cannot hold.
    excluders: Set,
}

impl Sets {
    /// The domain as sets, if it is small enough.
    pub(crate) fn new(model: &Model) -> Option<Self> {
        let graph = &model.atoms;
        if graph.facts.len().max(model.costs.len()) > Set::BITS as usize {
            return None;
        }
        let mut of_fact = vec![0; model.facts.len()];
        (0..).zip(&graph.facts).for_each(|(atom, fact)| of_fact[fact.0 as usize] |= set_of([atom]));
        let counters = model.facts.iter().zip(&of_fact).filter(|(fact, _)| matches!(fact.kind, Kind::Counter { .. }));
        let mut unsuited = counters.fold(0, |set, (_, atoms)| set | atoms);
        let (mut actions, mut atoms) =
            (Vec::with_capacity(model.costs.len()), vec![AtomSets::default(); graph.facts.len()]);
        for action in 0..model.costs.len() as u32 {
            let [needs, gives] = [&graph.needs, &graph.gives].map(|lists| set_of(lists[action].iter().copied()));
            let whole_facts = |set| members(set).fold(0, |all, atom| all | of_fact[graph.facts[atom].0 as usize]);
            let moved = members(gives).map(|atom| whole_facts(1 << atom)).filter(|values| values & needs != 0);
            unsuited |= moved.filter(|values| values.count_ones() > 2).fold(0, |all, values| all | values);
            let after = gives | needs & !whole_facts(gives);
            members(gives).for_each(|atom| atoms[atom].givers |= set_of([action]));
            members(whole_facts(after) & !after).for_each(|atom| atoms[atom].excluders |= set_of([action]));
            actions.push(ActionSets { needs, gives, undoes: whole_facts(gives) & !gives });
        }
        Some(Self { actions, atoms, unsuited })
    }
}

/// One request, backwards. A state is the set of atoms that must hold, and an operator is an action.
#[derive(Clone, Debug, Default)]
pub(crate) struct Regression {
    /// The actions that matter, nearest the goal first.
    order: Vec<u32>,
    /// Those of them that are in reach.
    usable: Set,
    start: Set,
    /// The atoms that hold at the start and that nothing undoes, which states leave out.
    lasting: Set,
    goal: Set,
    costs: Costs,
    /// By atom, for those that do not hold at the start.
    ways: Vec<Way>,
    /// By atom: the least share of a giver's cost, split among what it gives.
    shares: Vec<f64>,
}

/// What it takes to make some atoms hold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Way {
    /// The cost of the dearest chain of cheapest givers (h-max).
    depth: f64,
    /// The atoms that must be given on any way there.
    landmarks: Set,
}

/// What a first look at a request shows.
pub(crate) enum Prospect {
    /// Counters or travel matter to it.
    Unsuited,
    Unreachable,
    Open,
}

impl Regression {
    pub(crate) fn prepare(&mut self, domain: &Domain, sets: &Sets, request: &Request, work: &mut u64) -> Prospect {
        let model = &*domain.0;
        self.goal = set_of(request.goal.0.iter().flat_map(|bound| model.atoms.of(model, bound)));
        let relevant = self.find_relevant(sets, request);
        *work += 10 + self.order.len() as u64;
        if relevant & sets.unsuited != 0 {
            return Prospect::Unsuited;
        }
        let holding = |atom: &usize| model.atoms.holds(model, *atom as u32, &request.start);
        self.start = members(relevant).fold(0, |set, atom| set | Set::from(holding(&atom)) << atom);
        refill(&mut self.costs.each, sets.actions.len(), 0.0);
        self.order.iter().for_each(|&action| self.costs.each[action as usize] = request.cost(domain, ActionId(action)));
        self.costs.settle();
        if self.goal & !self.find_ways(sets, relevant, work) != 0 {
            return Prospect::Unreachable;
        }
        self.find_shares(sets, relevant);
        Prospect::Open
    }

    pub(crate) fn operators(&self) -> u64 {
        self.usable.count_ones().into()
    }

    /// Fills `order`, and gives the atoms that matter.
    fn find_relevant(&mut self, sets: &Sets, request: &Request) -> Set {
        let off = request.off.iter().take(2).rev().fold(0, |set: Set, &word| set << 64 | Set::from(word));
        let (mut relevant, mut fresh, mut taken) = (self.goal, self.goal, off);
        self.order.clear();
        while fresh != 0 {
            let givers = members(fresh).fold(0, |set, atom| set | sets.atoms[atom].givers) & !taken;
            self.order.extend(members(givers).map(|action| action as u32));
            fresh = members(givers).fold(0, |set, action| set | sets.actions[action].needs) & !relevant;
            (relevant, taken) = (relevant | fresh, taken | givers);
        }
        relevant
    }

    /// Fills `ways` and `usable`, and gives the atoms in reach.
    fn find_ways(&mut self, sets: &Sets, relevant: Set, work: &mut u64) -> Set {
        self.ways.resize(sets.atoms.len(), Way::default());
        let (mut reached, mut stale, mut usable) = (self.start, 0, 0);
        loop {
            let mut lowered = 0;
            for &number in self.order.iter().rev() {
                let action = &sets.actions[number as usize];
                if action.needs & !reached != 0 || (usable >> number & 1 == 1 && action.needs & stale == 0) {
                    continue;
                }
                let before = self.way_to(action.needs);
                for atom in members(action.gives & relevant & !self.start) {
                    let mut way = Way {
                        depth: before.depth + self.costs.each[number as usize],
                        landmarks: before.landmarks | 1 << atom,
                    };
                    let (known, is_known) = (self.ways[atom], reached >> atom & 1 == 1);
                    if is_known {
                        way = Way { depth: way.depth.min(known.depth), landmarks: way.landmarks & known.landmarks };
                    }
                    self.ways[atom] = way;
                    lowered |= Set::from(!is_known || way != known) << atom;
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
    fn way_to(&self, atoms: Set) -> Way {
        members(atoms & !self.start).map(|atom| self.ways[atom]).fold(Way::default(), |all, way| Way {
            depth: greater(all.depth, way.depth),
            landmarks: all.landmarks | way.landmarks,
        })
    }

    fn find_shares(&mut self, sets: &Sets, relevant: Set) {
        refill(&mut self.shares, sets.atoms.len(), f64::INFINITY);
        self.lasting = self.start;
        for number in members(self.usable) {
            let (action, cost) = (&sets.actions[number], self.costs.each[number]);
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
pub(crate) struct Backwards<'a>(pub &'a Sets, pub &'a Regression);

/// Domains of up to 64 atoms have states of one word.
#[inline]
fn read(state: &[u64]) -> Set {
    Set::from(state[0]) | Set::from(state.get(1).copied().unwrap_or(0)) << 64
}

#[inline]
fn write(set: Set, state: &mut [u64]) {
    state.iter_mut().zip([set as u64, (set >> 64) as u64]).for_each(|(word, bits)| *word = bits);
}

impl Space for Backwards<'_> {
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
        let gather = |(givers, excluders), atom: usize| {
            (givers | self.0.atoms[atom].givers, excluders | self.0.atoms[atom].excluders)
        };
        let (givers, excluders): (Set, Set) = members(read(state)).fold((0, 0), gather);
        let actions = members(givers & !excluders & self.1.usable);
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

/// The bound for a set of atoms: its depth, or the shares of its landmarks.
pub(crate) struct FromStart;

impl Guide<Backwards<'_>> for FromStart {
    #[inline]
    fn glance(&mut self, Backwards(_, task): &Backwards<'_>, _: u32, state: &[u64], _: &mut u64) -> f64 {
        let way = task.way_to(read(state));
        greater(way.depth, members(way.landmarks).fold(0.0, |sum, atom| sum + task.shares[atom]))
    }
}
