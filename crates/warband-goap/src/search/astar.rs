//! Weighted A* that runs a step at a time, and refines a node's estimate lazily, just before expanding it.

use super::nodes::{PlanNode, StateTable};
use super::open_list::OpenList;
use crate::heuristic::{Heuristic, NodeVisit};
use crate::task::StateSpace;

/// The state of one A* search.
#[derive(Clone, Debug, Default)]
pub(super) struct AStar {
    /// The nodes expanded by all searches since the owner last cleared this count.
    pub expanded: u64,
    /// The highest priority popped so far. No plan costs less than this divided by the factor.
    pub bound: f64,
    factor: f64,
    nodes: StateTable,
    queue: OpenList,
    best: Option<LastStep>,
    /// The entry for which the heuristic paused, and must be called again.
    paused: Option<(f64, u32)>,
    applicable: Vec<u32>,
    /// The state being expanded, and then its successor.
    states: Vec<u64>,
}

/// The last step of a plan.
#[derive(Clone, Copy, Debug)]
struct LastStep {
    cost: f64,
    parent: u32,
    operator: u32,
}

const ROOT: u32 = 0;

impl AStar {
    /// With costs above this, most buckets would be empty.
    const MAX_BUCKETED_COST: f64 = 400.0;

    /// Begins at the task's start, where the goal does not hold.
    pub(super) fn start(&mut self, task: &impl StateSpace, factor: f64) {
        (self.bound, self.factor, self.best, self.paused) = (0.0, factor, None, None);
        task.write_start(&mut self.states);
        self.nodes.reset(self.states.len());
        self.queue.reset(task.costs().are_whole && factor == 1.0 && task.costs().greatest <= Self::MAX_BUCKETED_COST);
        self.applicable.resize(task.costs().each.len(), 0);
        let root = PlanNode { cost: 0.0, estimate: 0.0, parent: ROOT, operator: 0, tag: 0, is_open: true };
        let slot = self.nodes.find(&self.states).err().unwrap_or_default();
        self.queue.push(0.0, self.nodes.add(slot, &self.states, root));
        self.states.extend_from_within(..);
    }

    /// Processes one node, adding at least 1 to `work`. Returns whether the search is over.
    #[inline]
    pub(super) fn step<S: StateSpace>(&mut self, task: &S, heuristic: &mut impl Heuristic<S>, work: &mut u64) -> bool {
        *work += 1;
        if !self.nodes.has_room(self.applicable.len()) {
            *work += self.nodes.grow(self.applicable.len());
            return false;
        }
        let entry = self.paused.take().or_else(|| self.queue.pop());
        let Some((priority, number)) = entry.filter(|&(priority, _)| priority < self.best_cost()) else {
            return true;
        };
        let node = self.nodes.list[number as usize];
        if node.is_open && self.priority(node.cost, node.estimate) == priority {
            self.bound = if priority > self.bound { priority } else { self.bound };
            if self.refine(task, heuristic, number, work) {
                self.expand(task, heuristic, number, work);
            }
        }
        false
    }

    /// Asks the heuristic for a better estimate. Returns false if it paused, or if the estimate rose and the node was
    /// queued again.
    #[inline]
    fn refine<S: StateSpace>(
        &mut self,
        task: &S,
        heuristic: &mut impl Heuristic<S>,
        number: u32,
        work: &mut u64,
    ) -> bool {
        let mut node = self.nodes.list[number as usize];
        let from = (number != ROOT).then(|| (self.nodes.list[node.parent as usize].tag, node.operator));
        let visit = NodeVisit { state: self.nodes.state(number), from, tag: &mut node.tag };
        let Some(estimate) = heuristic.refine(task, visit, work).map(|estimate| task.costs().tighten(estimate)) else {
            self.paused = Some((self.priority(node.cost, node.estimate), number));
            return false;
        };
        let rose = estimate > node.estimate;
        if rose {
            node.estimate = estimate;
            self.enqueue(number, node.cost, estimate);
        }
        self.nodes.list[number as usize] = PlanNode { is_open: rose, ..node };
        !rose
    }

    #[inline]
    fn expand<S: StateSpace>(&mut self, task: &S, heuristic: &mut impl Heuristic<S>, parent: u32, work: &mut u64) {
        let mut states = std::mem::take(&mut self.states);
        // Spelling out the one-word case lets the compiler drop every loop over words from it.
        if let [only] = *self.nodes.state(parent) {
            self.generate(task, heuristic, parent, (&[only], &mut [0]), work);
        } else {
            let (state, next) = states.split_at_mut(self.nodes.state(parent).len());
            state.copy_from_slice(self.nodes.state(parent));
            self.generate(task, heuristic, parent, (state, next), work);
        }
        self.states = states;
        self.expanded += 1;
    }

    #[inline(always)]
    fn generate<S: StateSpace>(
        &mut self,
        task: &S,
        heuristic: &mut impl Heuristic<S>,
        parent: u32,
        (state, next): (&[u64], &mut [u64]),
        work: &mut u64,
    ) {
        let (count, finding) = task.applicable(state, &mut self.applicable);
        *work += 2 + finding + count as u64 * (2 + state.len() as u64 / 4);
        let before = self.nodes.list[parent as usize].cost;
        for place in 0..count {
            let operator = self.applicable[place];
            let cost = before + task.costs().each[operator as usize];
            if cost >= self.best_cost() {
                continue;
            }
            task.apply(operator, state, next);
            match self.nodes.find(next) {
                Ok(known) => self.improve(known, LastStep { cost, parent, operator }),
                Err(_) if task.is_goal(next) => self.best = Some(LastStep { cost, parent, operator }),
                Err(slot) => {
                    let estimate = task.costs().tighten(heuristic.estimate_successor(task, operator, next, work));
                    let node =
                        PlanNode { cost, estimate, parent, operator, tag: heuristic.initial_tag(), is_open: true };
                    let number = self.nodes.add(slot, next, node);
                    self.enqueue(number, cost, estimate);
                }
            }
        }
    }

    #[inline]
    fn improve(&mut self, number: u32, LastStep { cost, parent, operator }: LastStep) {
        let node = &mut self.nodes.list[number as usize];
        // Sums of fractions differ in their last bits with their order, which is no reason to reopen a state.
        if cost < node.cost * (1.0 - 1e-14) {
            *node = PlanNode { cost, parent, operator, is_open: true, ..*node };
            let estimate = node.estimate;
            self.enqueue(number, cost, estimate);
        }
    }

    #[inline]
    fn enqueue(&mut self, number: u32, cost: f64, estimate: f64) {
        let priority = self.priority(cost, estimate);
        if priority < self.best_cost() {
            self.queue.push(priority, number);
        }
    }

    #[inline]
    fn priority(&self, cost: f64, estimate: f64) -> f64 {
        cost + self.factor * estimate
    }

    #[inline]
    pub(super) fn best_cost(&self) -> f64 {
        self.best.map_or(f64::INFINITY, |best| best.cost)
    }

    /// The operators of the best plan met so far, last first.
    pub(super) fn plan_backwards(&self) -> impl Iterator<Item = u32> {
        let last = self.best.map(|best| (best.parent, best.operator));
        let earlier = |&(node, _): &(u32, u32)| {
            let PlanNode { parent, operator, .. } = self.nodes.list[node as usize];
            (node != ROOT).then_some((parent, operator))
        };
        std::iter::successors(last, earlier).map(|(_, operator)| operator)
    }

    /// Whether the open list is small beside the closed list, which suggests that few states are left.
    pub(super) fn is_narrow(&self) -> bool {
        (self.nodes.list.len() as u64) < self.expanded + self.expanded * 3 / 4
    }

    /// Gives up the search, and its memory.
    pub(super) fn release(&mut self) {
        *self = Self { expanded: self.expanded, ..Self::default() };
    }

    pub(super) fn bytes(&self) -> u64 {
        self.nodes.bytes() + self.queue.bytes()
    }
}
