//! Finds the facts and actions that can matter to a goal, whatever the state.

use crate::domain::Model;
use crate::{Domain, FactId, Goal, Request};

/// What lies on some chain of preconditions back from a goal. A cheapest plan needs no other action.
#[derive(Clone, Debug, Default)]
pub(crate) struct Relevance {
    /// In the order found, so nearest the goal first.
    pub atoms: Vec<u32>,
    /// In the order found.
    pub actions: Vec<u32>,
    pub has_atom: Vec<bool>,
    has_action: Vec<bool>,
}

impl Relevance {
    pub(crate) fn find(&mut self, model: &Model, goal: &Goal, usable: impl Fn(u32) -> bool) {
        let graph = &model.atoms;
        self.atoms.drain(..).for_each(|atom| self.has_atom[atom as usize] = false);
        self.actions.drain(..).for_each(|action| self.has_action[action as usize] = false);
        self.has_atom.resize(graph.facts.len(), false);
        self.has_action.resize(model.costs.len(), false);
        goal.0.iter().flat_map(|bound| graph.of(model, bound)).for_each(|atom| self.add(atom));
        let mut next = 0;
        while let Some(&atom) = self.atoms.get(next) {
            next += 1;
            for &action in &graph.givers[atom] {
                if !self.has_action[action as usize] && usable(action) {
                    self.has_action[action as usize] = true;
                    self.actions.push(action);
                    graph.needs[action].iter().for_each(|&atom| self.add(atom));
                }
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
        let mut facts: Vec<FactId> = relevance.atoms.iter().map(|&atom| self.0.atoms.facts[atom as usize]).collect();
        facts.sort();
        facts.dedup();
        facts
    }

    /// The request without the facts, costs and switches that cannot matter to it. It has the same outcome, for the
    /// same work, so agents whose narrowed requests are equal can share one search.
    pub fn narrow(&self, request: &Request) -> Request {
        let (mut relevance, graph) = (Relevance::default(), &self.0.atoms);
        relevance.find(&self.0, &request.goal, |action| request.is_on(action));
        let mut narrowed = Request { start: self.default_state(), off: Default::default(), ..request.clone() };
        for &atom in &relevance.atoms {
            let fact = graph.facts[atom as usize];
            self.set(&mut narrowed.start, fact, self.get(&request.start, fact));
            let switched_off = graph.givers[atom].iter().filter(|&&action| !request.is_on(action));
            switched_off.for_each(|&action| narrowed.switch_off(crate::ActionId(action)));
        }
        narrowed.costs.retain(|&(action, cost)| {
            relevance.has_action[action.0 as usize] && f64::from_bits(cost) > self.cost(action)
        });
        narrowed
    }
}
