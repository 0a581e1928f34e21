//! Finds the facts and actions that can matter to a goal, whatever the state.

use std::cell::RefCell;

use crate::domain::CompiledDomain;
use crate::lists::refill;
use crate::{Domain, FactId, Goal, Request};

/// What lies on some chain of preconditions back from a goal. A cheapest plan needs no other action.
#[derive(Clone, Debug, Default)]
pub(crate) struct Relevance {
    /// In the order found, so nearest the goal first.
    pub atoms: Vec<u32>,
    /// In the order found.
    pub actions: Vec<u32>,
    /// How many of the first actions achieve one of the goal's own atoms.
    pub goal_achievers: usize,
    pub has_fact: Vec<bool>,
    has_atom: Vec<bool>,
    has_action: Vec<bool>,
}

impl Relevance {
    pub(crate) fn find(&mut self, model: &CompiledDomain, goal: &Goal, usable: impl Fn(u32) -> bool) {
        let graph = &model.atoms;
        self.atoms.clear();
        self.actions.clear();
        refill(&mut self.has_fact, model.facts.len(), false);
        refill(&mut self.has_atom, graph.facts.len(), false);
        refill(&mut self.has_action, model.costs.len(), false);
        goal.0.iter().flat_map(|bound| graph.of(model, bound)).for_each(|atom| self.add(atom));
        let mut next = 0;
        let goal_atoms = self.atoms.len();
        self.goal_achievers = 0;
        while let Some(&atom) = self.atoms.get(next) {
            next += 1;
            self.has_fact[graph.facts[atom as usize].0 as usize] = true;
            for &action in &graph.achievers[atom] {
                if !self.has_action[action as usize] && usable(action) {
                    self.has_action[action as usize] = true;
                    self.actions.push(action);
                    graph.needs[action].iter().for_each(|&atom| self.add(atom));
                }
            }
            if next == goal_atoms {
                self.goal_achievers = self.actions.len();
            }
        }
    }

    fn add(&mut self, atom: u32) {
        if !std::mem::replace(&mut self.has_atom[atom as usize], true) {
            self.atoms.push(atom);
        }
    }
}

impl Domain {
    /// The facts whose values can change the plan for this goal, in order.
    pub fn facts_that_matter(&self, goal: &Goal) -> Vec<FactId> {
        let mut relevance = Relevance::default();
        relevance.find(&self.0, goal, |_| true);
        self.facts().filter(|fact| relevance.has_fact[fact.0 as usize]).collect()
    }

    /// The request without the facts, costs and switches that cannot matter to it. It has the same outcome, for the
    /// same work, so agents whose narrowed requests are equal can share one search.
    pub fn narrow(&self, request: &Request) -> Request {
        // Allocating the lists for each call would cost more than filling them.
        thread_local!(static SPARE: RefCell<Relevance> = RefCell::default());
        SPARE.with_borrow_mut(|relevance| self.narrow_with(request, relevance))
    }

    fn narrow_with(&self, request: &Request, relevance: &mut Relevance) -> Request {
        let graph = &self.0.atoms;
        relevance.find(&self.0, &request.goal, |action| request.is_on(action));
        let mut narrowed = Request { start: self.default_state(), off: Default::default(), ..request.clone() };
        for &atom in &relevance.atoms {
            let fact = graph.facts[atom as usize];
            self.set(&mut narrowed.start, fact, self.get(&request.start, fact));
            let switched_off = graph.achievers[atom].iter().filter(|&&action| !request.is_on(action));
            switched_off.for_each(|&action| narrowed.switch_off(crate::ActionId(action)));
        }
        narrowed.costs.retain(|&(action, cost)| {
            relevance.has_action[action.0 as usize] && f64::from_bits(cost) > self.cost(action)
        });
        narrowed
    }
}
