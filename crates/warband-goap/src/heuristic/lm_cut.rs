//! Finds landmarks, sets of operators of which every plan needs one, as cuts in the relaxed task (LM-cut).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::relaxation::Relaxation;
use crate::lists::refill;

/// Computes the cuts. The depth of a proposition is its h-max value: the cost of the most expensive chain of cheapest
/// achievers that leads to it.
///
/// Operators' costs are passed in as `remaining`: the part that earlier landmarks have not used.
#[derive(Clone, Debug, Default)]
pub(super) struct CutFinder {
    /// The latest landmark.
    pub cut: Vec<u32>,
    /// Edges followed since this was last taken.
    pub edges_visited: u64,
    depths: Vec<f64>,
    status: Vec<OperatorStatus>,
    /// `status` before anything holds.
    initial_status: Vec<OperatorStatus>,
    queue: DepthQueue,
    /// The goal zone: the propositions from which the goal is reached by operators that cost nothing.
    zone: Vec<u32>,
    in_zone: Vec<bool>,
    in_cut: Vec<bool>,
}

#[derive(Clone, Copy, Debug)]
struct OperatorStatus {
    /// How many of the operator's preconditions have not been reached.
    unreached: u32,
    /// Its precondition with the highest h-max value, once all are reached.
    deepest: u32,
}

const NONE: u32 = u32::MAX;

/// A priority queue of propositions by depth. Most operators cost nothing after a few cuts, so most propositions bypass
/// the heap.
#[derive(Clone, Debug, Default)]
struct DepthQueue {
    depth: f64,
    at_depth: Vec<u32>,
    next: usize,
    deeper: BinaryHeap<Reverse<(u64, u32)>>,
}

impl DepthQueue {
    fn reset(&mut self) {
        self.at_depth.clear();
        self.deeper.clear();
        (self.depth, self.next) = (0.0, 0);
    }

    /// Lowers the depth of each of these propositions to `depth`, and queues those that changed.
    #[inline]
    fn relax(&mut self, depths: &mut [f64], propositions: &[u32], depth: f64) {
        for &proposition in propositions {
            if depth < depths[proposition as usize] {
                depths[proposition as usize] = depth;
                if depth == self.depth {
                    self.at_depth.push(proposition);
                } else {
                    self.deeper.push(Reverse((depth.to_bits(), proposition)));
                }
            }
        }
    }

    #[inline]
    fn pop(&mut self, depths: &[f64]) -> Option<u32> {
        if let Some(&proposition) = self.at_depth.get(self.next) {
            self.next += 1;
            return Some(proposition);
        }
        loop {
            let Reverse((bits, proposition)) = self.deeper.pop()?;
            if depths[proposition as usize].to_bits() == bits {
                self.depth = f64::from_bits(bits);
                return Some(proposition);
            }
        }
    }
}

impl CutFinder {
    pub(super) fn prepare(&mut self, graph: &Relaxation) {
        let none_reached = |operator| OperatorStatus { unreached: graph.needs[operator].len() as u32, deepest: NONE };
        self.initial_status.clear();
        self.initial_status.extend((0..graph.needs.len() as u32).map(none_reached));
        refill(&mut self.in_zone, graph.len(), false);
        refill(&mut self.in_cut, graph.needs.len(), false);
        self.edges_visited = 0;
    }

    /// 0 when there are no more landmarks to find, and infinite in a dead end.
    pub(super) fn goal_depth(&self) -> f64 {
        self.depths[Relaxation::GOAL as usize]
    }

    /// Works out all depths from the propositions that hold, unless the goal turns out to be free.
    pub(super) fn explore(&mut self, graph: &Relaxation, remaining: &[f64], holding: impl Iterator<Item = u32>) {
        refill(&mut self.depths, graph.len(), f64::INFINITY);
        self.status.clone_from(&self.initial_status);
        self.queue.reset();
        let (depths, status) = (&mut self.depths[..], &mut self.status[..]);
        holding.for_each(|proposition| self.queue.relax(depths, &[proposition], 0.0));
        while let Some(proposition) = self.queue.pop(depths).filter(|_| depths[Relaxation::GOAL as usize] > 0.0) {
            let consumers = &graph.consumers[proposition];
            let depth = self.queue.depth;
            self.edges_visited += 4 + consumers.len() as u64;
            for &operator in consumers {
                let status = &mut status[operator as usize];
                status.unreached -= 1;
                if status.unreached == 0 {
                    status.deepest = proposition;
                    self.queue.relax(depths, &graph.gives[operator], depth + remaining[operator as usize]);
                }
            }
        }
    }

    /// Finds the next landmark, takes its cost from its operators, and returns that cost.
    ///
    /// The cut is every operator that enters the goal zone from outside. The forward pass of standard LM-cut would drop
    /// a few of them, but takes several times as long.
    pub(super) fn extract_cut(&mut self, graph: &Relaxation, remaining: &mut [f64]) -> f64 {
        self.mark_zone(graph, remaining);
        let mut cut = std::mem::take(&mut self.cut);
        cut.retain(|&operator| {
            self.in_cut[operator as usize] = false;
            !self.in_zone[self.status[operator as usize].deepest as usize]
        });
        self.zone.iter().for_each(|&proposition| self.in_zone[proposition as usize] = false);
        let cost = cut.iter().map(|&operator| remaining[operator as usize]).fold(f64::INFINITY, f64::min);
        self.queue.reset();
        for &operator in &cut {
            remaining[operator as usize] -= cost;
            self.update_operator(graph, remaining, operator);
        }
        self.cut = cut;
        self.lower_depths(graph, remaining);
        cost
    }

    /// Marks the goal zone, and gathers in `cut` the operators of non-zero cost that achieve something in it.
    fn mark_zone(&mut self, graph: &Relaxation, remaining: &[f64]) {
        self.cut.clear();
        refill(&mut self.zone, 1, Relaxation::GOAL);
        self.in_zone[Relaxation::GOAL as usize] = true;
        let mut next = 0;
        while let Some(&proposition) = self.zone.get(next) {
            next += 1;
            self.edges_visited += 4 + graph.achievers[proposition].len() as u64;
            for &operator in &graph.achievers[proposition] {
                let deepest = self.status[operator as usize].deepest;
                if deepest == NONE {
                } else if remaining[operator as usize] > 0.0 {
                    if !std::mem::replace(&mut self.in_cut[operator as usize], true) {
                        self.cut.push(operator);
                    }
                } else if !std::mem::replace(&mut self.in_zone[deepest as usize], true) {
                    self.zone.push(deepest);
                }
            }
        }
    }

    /// Propagates the depths that fell when a cut's operators became cheaper.
    fn lower_depths(&mut self, graph: &Relaxation, remaining: &[f64]) {
        while let Some(proposition) = self.queue.pop(&self.depths).filter(|_| self.goal_depth() > 0.0) {
            self.edges_visited += 4 + graph.consumers[proposition].len() as u64;
            for &operator in &graph.consumers[proposition] {
                if self.status[operator as usize].deepest == proposition {
                    self.update_operator(graph, remaining, operator);
                }
            }
        }
    }

    /// Finds an operator's deepest precondition again, and updates the depths of its effects.
    #[inline]
    fn update_operator(&mut self, graph: &Relaxation, remaining: &[f64], operator: u32) {
        let deepest = &mut self.status[operator as usize].deepest;
        let mut depth = self.depths[*deepest as usize];
        for &need in &graph.needs[operator] {
            if self.depths[need as usize] > depth {
                (*deepest, depth) = (need, self.depths[need as usize]);
            }
        }
        self.edges_visited += 2;
        self.queue.relax(&mut self.depths, &graph.gives[operator], depth + remaining[operator as usize]);
    }
}
