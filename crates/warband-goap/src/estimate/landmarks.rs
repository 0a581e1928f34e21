//! The LM-cut bound, kept from parent to child: a step leaves every landmark standing that it is not part of.

use super::lm_cut::Cutter;
use super::relaxation::Relaxation;
use super::{Guide, Prices, Visit};
use crate::lists::Lists;
use crate::task::{Outline, Task};

/// A node's note is 0 until it is visited, and then the number of its set of landmarks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Landmarks {
    /// Landmarks claim only the costs that prices leave, so the two bounds add up.
    prices: Prices,
    graph: Relaxation,
    cutter: Cutter,
    /// By landmark.
    operators: Lists<u32>,
    /// By landmark.
    costs: Vec<f64>,
    /// By note.
    sets: Lists<u32>,
    /// The landmarks of the node visited last, their total cost, and what they leave of each operator's cost.
    held: Vec<u32>,
    total: f64,
    left: Vec<f64>,
    /// Whether the node visited last has landmarks yet to be found.
    is_cutting: bool,
}

impl Landmarks {
    /// Edges of the graph that make a unit of work.
    const EDGES_A_UNIT: u64 = 3;

    pub(crate) fn prepare(&mut self, task: &Task, outline: &Outline, prices: Prices) {
        self.prices = prices;
        self.graph.prepare(task, outline);
        self.cutter.prepare(&self.graph);
        self.operators.clear();
        self.costs.clear();
        self.sets.clear();
        self.sets.push([]);
        self.is_cutting = false;
    }

    /// Takes up a stored set, less the landmarks that `taken` is part of.
    fn load(&mut self, set: u32, taken: Option<u32>) {
        self.left.clone_from(&self.prices.reduced);
        self.left.push(0.0);
        self.held.clear();
        self.total = 0.0;
        self.cutter.touched += self.left.len() as u64 / 8;
        for &landmark in &self.sets[set] {
            let (operators, cost) = (&self.operators[landmark], self.costs[landmark as usize]);
            self.cutter.touched += 2 + operators.len() as u64 / 2;
            if taken.is_none_or(|taken| !operators.contains(&taken)) {
                // These are a subsequence of the subtractions first made, so nothing falls below 0.
                operators.iter().for_each(|&operator| self.left[operator as usize] -= cost);
                self.held.push(landmark);
                self.total += cost;
            }
        }
    }

    /// Adds landmarks until there are no more, which it returns true for, or a step's worth of work is done.
    fn cut(&mut self) -> bool {
        while self.cutter.goal_depth() > 0.0 {
            if self.cutter.touched > super::STEP * Self::EDGES_A_UNIT {
                return false;
            }
            let cost = self.cutter.claim_cut(&self.graph, &mut self.left);
            self.held.push(self.costs.len() as u32);
            self.operators.push(self.cutter.cut.iter().copied());
            self.costs.push(cost);
            self.total += cost;
        }
        true
    }

    /// The bound from the landmarks held, less those worth `met`.
    #[inline]
    fn bound(&self, task: &Task, state: &[u64], met: f64, work: &mut u64) -> f64 {
        // A difference can be off by more than all that remains, so the total gives up its rounding error.
        self.prices.bound(task, state, self.total * (1.0 - 1e-14) - met, work)
    }

    fn visit(&mut self, task: &Task, Visit { state, from, note }: Visit<'_>, work: &mut u64) -> Option<f64> {
        if *note != 0 {
            self.load(*note, None);
            return Some(self.bound(task, state, 0.0, work));
        }
        if !self.is_cutting {
            self.load(from.map_or(0, |(set, _)| set), from.map(|(_, operator)| operator));
            self.cutter.explore(&self.graph, &self.left, self.graph.holding(task, state));
            if self.cutter.goal_depth() == f64::INFINITY {
                return Some(f64::INFINITY);
            }
        }
        self.is_cutting = !self.cut();
        if self.is_cutting {
            return None;
        }
        *note = self.sets.len() as u32;
        self.sets.push(self.held.iter().copied());
        Some(self.bound(task, state, 0.0, work))
    }
}

impl Guide for Landmarks {
    #[inline]
    fn glance(&mut self, task: &Task, operator: u32, state: &[u64], work: &mut u64) -> f64 {
        self.bound(task, state, self.prices.reduced[operator as usize] - self.left[operator as usize], work)
    }

    fn bytes(&self) -> u64 {
        let numbers = self.operators.items().len() + self.sets.items().len() + self.sets.len();
        numbers as u64 * 4 + self.costs.len() as u64 * 12
    }

    fn sharpen(&mut self, task: &Task, visit: Visit<'_>, work: &mut u64) -> Option<f64> {
        let estimate = self.visit(task, visit, work);
        *work += std::mem::take(&mut self.cutter.touched) / Self::EDGES_A_UNIT;
        estimate
    }
}
