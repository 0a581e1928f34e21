//! Uniform-cost search over the actions that matter.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashSet;

use crate::relevance::Relevance;
use crate::{ActionId, Domain, Limit, Outcome, Plan, Request, State};

#[derive(Clone, Debug, Default)]
pub(super) struct Solver {
    pub outcome: Option<Outcome>,
    pub work: u64,
    relevance: Relevance,
    nodes: Vec<(State, usize, ActionId)>,
    open: BinaryHeap<Reverse<(u64, usize)>>,
    closed: HashSet<State>,
}

impl Solver {
    pub(super) fn reset(&mut self) {
        *self = Self::default();
    }

    pub(super) fn expanded(&self) -> u64 {
        self.closed.len() as u64
    }

    pub(super) fn run(&mut self, domain: &Domain, request: &Request, until: u64) {
        while self.outcome.is_none() && self.work < until {
            self.outcome = self.step(domain, request);
            self.work += 20;
        }
    }

    fn step(&mut self, domain: &Domain, request: &Request) -> Option<Outcome> {
        if self.nodes.is_empty() {
            self.relevance.find(&domain.0, &request.goal, |action| request.is_on(action));
            self.nodes.push((domain.narrow(request).start, 0, ActionId(0)));
            self.open.push(Reverse((0, 0)));
        }
        let Some(Reverse((cost, node))) = self.open.pop() else { return Some(Outcome::Unreachable) };
        let state = self.nodes[node].0.clone();
        if domain.holds(&request.goal, &state) {
            let path = std::iter::successors(Some(node), |&at| Some(self.nodes[at].1)).take_while(|&at| at != 0);
            let steps: Vec<ActionId> = path.map(|at| self.nodes[at].2).collect();
            return Some(Outcome::Found(Plan::new(domain, request, steps.into_iter().rev().collect())));
        }
        if self.closed.insert(state.clone()) {
            for action in self.relevance.actions.iter().map(|&a| ActionId(a)).filter(|&a| domain.can_take(a, &state)) {
                let mut next = state.clone();
                domain.apply(action, &mut next);
                let cost = f64::from_bits(cost) + request.cost(domain, action);
                self.open.push(Reverse((cost.to_bits(), self.nodes.len())));
                self.nodes.push((next, node, action));
            }
        }
        let memory = (self.nodes.len() as u64 * 64 > request.budget.memory).then_some(Limit::Memory);
        (self.work >= request.budget.work).then_some(Limit::Work).or(memory).map(Outcome::OutOfBudget)
    }
}
