//! Finds landmarks, sets of operators of which every plan needs one, as cuts in the relaxed task (LM-cut).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::relaxation::Relaxation;
use crate::lists::refill;

/// The depth of a proposition is the cost of its dearest chain of cheapest givers (h-max).
///
/// Operators' costs are passed in as `left`: what earlier landmarks have not claimed.
#[derive(Clone, Debug, Default)]
pub(super) struct Cutter {
    /// The latest landmark.
    pub cut: Vec<u32>,
    /// Edges followed since this was last taken.
    pub touched: u64,
    depths: Vec<f64>,
    progress: Vec<Progress>,
    /// `progress` before anything holds.
    untouched: Vec<Progress>,
    agenda: Agenda,
    /// The propositions from which the goal can be had for nothing.
    zone: Vec<u32>,
    in_zone: Vec<bool>,
    in_cut: Vec<bool>,
}

#[derive(Clone, Copy, Debug)]
struct Progress {
    /// How many of the operator's needs are not reached.
    lacking: u32,
    /// Its deepest need, once none is lacking.
    deepest: u32,
}

const NONE: u32 = u32::MAX;

/// Propositions by depth. Most operators cost nothing by now, so most never enter the heap.
#[derive(Clone, Debug, Default)]
struct Agenda {
    depth: f64,
    at_depth: Vec<u32>,
    next: usize,
    deeper: BinaryHeap<Reverse<(u64, u32)>>,
}

impl Agenda {
    fn reset(&mut self) {
        self.at_depth.clear();
        self.deeper.clear();
        (self.depth, self.next) = (0.0, 0);
    }

    /// Notes that each of these propositions can be had at `depth`.
    #[inline]
    fn offer(&mut self, depths: &mut [f64], propositions: &[u32], depth: f64) {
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

impl Cutter {
    pub(super) fn prepare(&mut self, graph: &Relaxation) {
        let lacking_all = |operator| Progress { lacking: graph.needs[operator].len() as u32, deepest: NONE };
        self.untouched.clear();
        self.untouched.extend((0..graph.needs.len() as u32).map(lacking_all));
        refill(&mut self.in_zone, graph.len(), false);
        refill(&mut self.in_cut, graph.needs.len(), false);
        self.touched = 0;
    }

    /// 0 when there are no more landmarks to find, and infinite in a dead end.
    pub(super) fn goal_depth(&self) -> f64 {
        self.depths[Relaxation::GOAL as usize]
    }

    /// Works out all depths from the propositions that hold, unless the goal turns out to be free.
    pub(super) fn explore(&mut self, graph: &Relaxation, left: &[f64], holding: impl Iterator<Item = u32>) {
        refill(&mut self.depths, graph.len(), f64::INFINITY);
        self.progress.clone_from(&self.untouched);
        self.agenda.reset();
        let (depths, progress) = (&mut self.depths[..], &mut self.progress[..]);
        holding.for_each(|proposition| self.agenda.offer(depths, &[proposition], 0.0));
        while let Some(proposition) = self.agenda.pop(depths).filter(|_| depths[Relaxation::GOAL as usize] > 0.0) {
            let (needers, depth) = (&graph.needers[proposition], self.agenda.depth);
            self.touched += 4 + needers.len() as u64;
            for &operator in needers {
                let progress = &mut progress[operator as usize];
                progress.lacking -= 1;
                if progress.lacking == 0 {
                    progress.deepest = proposition;
                    self.agenda.offer(depths, &graph.gives[operator], depth + left[operator as usize]);
                }
            }
        }
    }

    /// Finds the next landmark, takes its cost from its operators, and returns that cost.
    ///
    /// The cut is every operator that enters the goal zone from outside. The textbook's forward pass would drop a few
    /// of them, at several times the price.
    pub(super) fn claim_cut(&mut self, graph: &Relaxation, left: &mut [f64]) -> f64 {
        self.mark_zone(graph, left);
        let mut cut = std::mem::take(&mut self.cut);
        cut.retain(|&operator| {
            self.in_cut[operator as usize] = false;
            !self.in_zone[self.progress[operator as usize].deepest as usize]
        });
        self.zone.iter().for_each(|&proposition| self.in_zone[proposition as usize] = false);
        let cost = cut.iter().map(|&operator| left[operator as usize]).fold(f64::INFINITY, f64::min);
        self.agenda.reset();
        for &operator in &cut {
            left[operator as usize] -= cost;
            self.reconsider(graph, left, operator);
        }
        self.cut = cut;
        self.lower_depths(graph, left);
        cost
    }

    /// Marks the goal zone, and gathers in `cut` the operators that give something in it at a cost.
    fn mark_zone(&mut self, graph: &Relaxation, left: &[f64]) {
        self.cut.clear();
        refill(&mut self.zone, 1, Relaxation::GOAL);
        self.in_zone[Relaxation::GOAL as usize] = true;
        let mut next = 0;
        while let Some(&proposition) = self.zone.get(next) {
            next += 1;
            self.touched += 4 + graph.givers[proposition].len() as u64;
            for &operator in &graph.givers[proposition] {
                let deepest = self.progress[operator as usize].deepest;
                if deepest == NONE {
                } else if left[operator as usize] > 0.0 {
                    if !std::mem::replace(&mut self.in_cut[operator as usize], true) {
                        self.cut.push(operator);
                    }
                } else if !std::mem::replace(&mut self.in_zone[deepest as usize], true) {
                    self.zone.push(deepest);
                }
            }
        }
    }

    /// Passes on the depths that fell when a cut got cheaper.
    fn lower_depths(&mut self, graph: &Relaxation, left: &[f64]) {
        while let Some(proposition) = self.agenda.pop(&self.depths).filter(|_| self.goal_depth() > 0.0) {
            self.touched += 4 + graph.needers[proposition].len() as u64;
            for &operator in &graph.needers[proposition] {
                if self.progress[operator as usize].deepest == proposition {
                    self.reconsider(graph, left, operator);
                }
            }
        }
    }

    /// Finds an operator's deepest need again, and offers what it gives.
    #[inline]
    fn reconsider(&mut self, graph: &Relaxation, left: &[f64], operator: u32) {
        let deepest = &mut self.progress[operator as usize].deepest;
        let mut depth = self.depths[*deepest as usize];
        for &need in &graph.needs[operator] {
            if self.depths[need as usize] > depth {
                (*deepest, depth) = (need, self.depths[need as usize]);
            }
        }
        self.touched += 2;
        self.agenda.offer(&mut self.depths, &graph.gives[operator], depth + left[operator as usize]);
    }
}
