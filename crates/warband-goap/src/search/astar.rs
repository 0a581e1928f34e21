//! Weighted A*, a step at a time, with estimates that may be sharpened when their node's turn comes.

use super::nodes::{Node, Nodes};
use super::queue::Queue;
use crate::estimate::{Guide, Visit};
use crate::task::Space;

/// The state of one A* search.
#[derive(Clone, Debug, Default)]
pub(super) struct AStar {
    /// Over all the searches started since its owner last cleared it.
    pub expanded: u64,
    /// The highest priority given out so far. No plan costs less than this divided by the factor.
    pub bound: f64,
    factor: f64,
    nodes: Nodes,
    queue: Queue,
    best: Option<Ending>,
    /// The entry whose visit the guide has not finished.
    paused: Option<(f64, u32)>,
    applicable: Vec<u32>,
    /// The state being expanded, and then its successor.
    states: Vec<u64>,
}

/// The last step of a plan.
#[derive(Clone, Copy, Debug)]
struct Ending {
    cost: f64,
    parent: u32,
    operator: u32,
}

const ROOT: u32 = 0;

impl AStar {
    /// With costs above this, most buckets would be empty.
    const GREATEST_BUCKETED_COST: f64 = 400.0;

    /// Begins at the task's start, where the goal does not hold.
    pub(super) fn start(&mut self, task: &impl Space, factor: f64) {
        (self.bound, self.factor, self.best, self.paused) = (0.0, factor, None, None);
        task.write_start(&mut self.states);
        self.nodes.reset(self.states.len());
        self.queue
            .reset(task.costs().are_whole && factor == 1.0 && task.costs().greatest <= Self::GREATEST_BUCKETED_COST);
        self.applicable.resize(task.costs().each.len(), 0);
        let root = Node { cost: 0.0, estimate: 0.0, parent: ROOT, operator: 0, note: 0, is_open: true };
        let slot = self.nodes.find(&self.states).err().unwrap_or_default();
        self.queue.push(0.0, self.nodes.add(slot, &self.states, root));
        self.states.extend_from_within(..);
    }

    /// Deals with one node, adding at least 1 to `work`. Returns whether the search is over.
    #[inline]
    pub(super) fn step<S: Space>(&mut self, task: &S, guide: &mut impl Guide<S>, work: &mut u64) -> bool {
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
            if self.sharpen(task, guide, number, work) {
                self.expand(task, guide, number, work);
            }
        }
        false
    }

    /// Lets the guide look closer. Returns false if it is not done, or if the estimate rose and the node must wait.
    #[inline]
    fn sharpen<S: Space>(&mut self, task: &S, guide: &mut impl Guide<S>, number: u32, work: &mut u64) -> bool {
        let mut node = self.nodes.list[number as usize];
        let from = (number != ROOT).then(|| (self.nodes.list[node.parent as usize].note, node.operator));
        let visit = Visit { state: self.nodes.state(number), from, note: &mut node.note };
        let Some(estimate) = guide.sharpen(task, visit, work).map(|estimate| task.costs().tighten(estimate)) else {
            self.paused = Some((self.priority(node.cost, node.estimate), number));
            return false;
        };
        let rose = estimate > node.estimate;
        if rose {
            node.estimate = estimate;
            self.enqueue(number, node.cost, estimate);
        }
        self.nodes.list[number as usize] = Node { is_open: rose, ..node };
        !rose
    }

    #[inline]
    fn expand<S: Space>(&mut self, task: &S, guide: &mut impl Guide<S>, parent: u32, work: &mut u64) {
        let mut states = std::mem::take(&mut self.states);
        // Spelling out the one-word case lets the compiler drop every loop over words from it.
        if let [only] = *self.nodes.state(parent) {
            self.generate(task, guide, parent, (&[only], &mut [0]), work);
        } else {
            let (state, next) = states.split_at_mut(self.nodes.state(parent).len());
            state.copy_from_slice(self.nodes.state(parent));
            self.generate(task, guide, parent, (state, next), work);
        }
        self.states = states;
        self.expanded += 1;
    }

    #[inline(always)]
    fn generate<S: Space>(
        &mut self,
        task: &S,
        guide: &mut impl Guide<S>,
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
                Ok(known) => self.improve(known, Ending { cost, parent, operator }),
                Err(_) if task.is_goal(next) => self.best = Some(Ending { cost, parent, operator }),
                Err(slot) => {
                    let estimate = task.costs().tighten(guide.glance(task, operator, next, work));
                    let node = Node { cost, estimate, parent, operator, note: guide.first_note(), is_open: true };
                    let number = self.nodes.add(slot, next, node);
                    self.enqueue(number, cost, estimate);
                }
            }
        }
    }

    #[inline]
    fn improve(&mut self, number: u32, Ending { cost, parent, operator }: Ending) {
        let node = &mut self.nodes.list[number as usize];
        // Sums of fractions differ in their last bits with their order, which is no reason to search a state again.
        if cost < node.cost * (1.0 - 1e-14) {
            *node = Node { cost, parent, operator, is_open: true, ..*node };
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
            let Node { parent, operator, .. } = self.nodes.list[node as usize];
            (node != ROOT).then_some((parent, operator))
        };
        std::iter::successors(last, earlier).map(|(_, operator)| operator)
    }

    /// Whether the frontier is thin beside what lies behind it, as when few states are left to meet.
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
