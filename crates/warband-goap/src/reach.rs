//! Relaxed reachability: finds what could hold if nothing were ever undone. Anything else is certainly unreachable.

use crate::domain::{CompiledDomain, FactChange, FactKind};
use crate::lists::refill;
use crate::{FactBound, Request};

/// An over-approximation of what a request can achieve.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reachability {
    /// By atom: whether a reachable action achieves it.
    given: Vec<bool>,
    /// By fact, for counters: the least and the greatest value that actions in reach can give it.
    spans: Vec<(i64, i64)>,
    /// By action: whether it is reachable.
    pub can_take: Vec<bool>,
    /// The actions out of reach.
    pub blocked: Vec<u32>,
    /// By atom: the first of the actions that wait for it, which `next_waiting` chains.
    waiting: Vec<u32>,
    next_waiting: Vec<u32>,
}

const NONE: u32 = u32::MAX;

impl Reachability {
    /// Works out which of `actions` are in reach. It is quickest if those nearest the goal come first.
    pub(crate) fn find(&mut self, model: &CompiledDomain, request: &Request, actions: &[u32]) {
        refill(&mut self.given, model.atoms.facts.len(), false);
        refill(&mut self.waiting, model.atoms.facts.len(), NONE);
        refill(&mut self.can_take, model.costs.len(), false);
        self.spans.resize(model.facts.len(), (0, 0));
        self.next_waiting.resize(model.costs.len(), NONE);
        self.blocked.clear();
        self.blocked.extend_from_slice(actions);
        while let Some(action) = self.blocked.pop() {
            match model.preconditions[action].iter().find_map(|bound| self.lacking(model, request, bound)) {
                Some(atom) => {
                    self.next_waiting[action as usize] = std::mem::replace(&mut self.waiting[atom as usize], action);
                }
                None => self.take(model, action),
            }
        }
        self.blocked.extend(actions.iter().filter(|&&action| !self.can_take[action as usize]));
    }

    /// Whether the condition may be in reach.
    pub(crate) fn admits(&self, model: &CompiledDomain, request: &Request, bound: &FactBound) -> bool {
        self.lacking(model, request, bound).is_none()
    }

    /// An atom that must first be achieved, or a counter's span widened, for the condition to be reachable.
    #[inline(always)]
    fn lacking(&self, model: &CompiledDomain, request: &Request, bound: &FactBound) -> Option<u32> {
        let fact = model.fact(bound.fact);
        let first = model.atoms.first(bound.fact);
        let start = fact.get(&request.start);
        let FactKind::Counter { .. } = fact.kind else {
            let atom = first + bound.min as u32;
            return ((start != bound.min) & !self.given[atom as usize]).then_some(atom);
        };
        let (least, greatest) = self.spans[bound.fact.0 as usize];
        let too_low = start < bound.min && !(self.given[first as usize] && greatest >= bound.min);
        let too_high = start > bound.max && !(self.given[first as usize + 1] && least <= bound.max);
        (too_low || too_high).then_some(first + u32::from(!too_low))
    }

    fn take(&mut self, model: &CompiledDomain, action: u32) {
        self.can_take[action as usize] = true;
        for &atom in &model.atoms.gives[action] {
            let fact = model.atoms.facts[atom as usize];
            if let FactKind::Counter { .. } = model.fact(fact).kind {
                self.widen(model, action, atom);
            }
            self.given[atom as usize] = true;
            let mut waiter = std::mem::replace(&mut self.waiting[atom as usize], NONE);
            while waiter != NONE {
                self.blocked.push(waiter);
                waiter = self.next_waiting[waiter as usize];
            }
        }
    }

    /// Widens a counter's span, on the side of `atom`, to where the action can take it.
    fn widen(&mut self, model: &CompiledDomain, action: u32, atom: u32) {
        let id = model.atoms.facts[atom as usize];
        let before = model.preconditions[action].iter().find(|bound| bound.fact == id);
        let (least, greatest) = before.map_or((model.fact(id).min, model.fact(id).max), |bound| (bound.min, bound.max));
        let (least, greatest) = match model.effects[action].iter().find(|(fact, _)| *fact == id) {
            Some(&(_, FactChange::Set(value))) => (value, value),
            Some(&(_, FactChange::Add(amount))) => (least + amount, greatest + amount),
            None => return,
        };
        let span = &mut self.spans[id.0 as usize];
        let known = self.given[atom as usize];
        if atom == model.atoms.first(id) {
            span.1 = if known { span.1.max(greatest) } else { greatest };
        } else {
            span.0 = if known { span.0.min(least) } else { least };
        }
    }
}
