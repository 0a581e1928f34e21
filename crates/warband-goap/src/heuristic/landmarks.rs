//! The incremental LM-cut heuristic. A child inherits every landmark of its parent that does not contain the operator
//! between them.

use super::lm_cut::CutFinder;
use super::relaxation::Relaxation;
use super::{Heuristic, NodeVisit, Potentials};
use crate::lists::FlatLists;
use crate::task::{SearchTask, TaskStructure};

/// A node's tag is 0 until it is visited, and then the index of its set of landmarks.
#[derive(Clone, Debug, Default)]
pub(crate) struct LmCut {
    /// Landmarks use only the reduced costs that the potentials leave, so the sum of the two is admissible.
    potentials: Potentials,
    graph: Relaxation,
    cut_finder: CutFinder,
    /// By landmark: its operators.
    operators: FlatLists<u32>,
    /// By landmark: its cost.
    costs: Vec<f64>,
    /// By tag: the landmarks of a node.
    sets: FlatLists<u32>,
    /// The landmarks of the node visited last, their total cost, and what they leave of each operator's cost.
    loaded: Vec<u32>,
    total: f64,
    remaining: Vec<f64>,
    /// Whether the node visited last has landmarks yet to be found.
    is_cutting: bool,
}

impl LmCut {
    /// How many edges of the graph count as one unit of work.
    const EDGES_PER_UNIT: u64 = 3;

    pub(crate) fn prepare(&mut self, task: &SearchTask, structure: &TaskStructure, potentials: Potentials) {
        self.potentials = potentials;
        self.graph.prepare(task, structure);
        self.cut_finder.prepare(&self.graph);
        self.operators.clear();
        self.costs.clear();
        self.sets.clear();
        self.sets.push([]);
        self.is_cutting = false;
    }

    /// Loads a stored set of landmarks, except those that contain the operator `taken`.
    fn load(&mut self, set: u32, taken: Option<u32>) {
        self.remaining.clone_from(&self.potentials.reduced);
        self.remaining.push(0.0);
        self.loaded.clear();
        self.total = 0.0;
        self.cut_finder.edges_visited += self.remaining.len() as u64 / 8;
        for &landmark in &self.sets[set] {
            let operators = &self.operators[landmark];
            let cost = self.costs[landmark as usize];
            self.cut_finder.edges_visited += 2 + operators.len() as u64 / 2;
            if taken.is_none_or(|taken| !operators.contains(&taken)) {
                // These are a subsequence of the subtractions first made, so nothing falls below 0.
                operators.iter().for_each(|&operator| self.remaining[operator as usize] -= cost);
                self.loaded.push(landmark);
                self.total += cost;
            }
        }
    }

    /// Adds landmarks until there are no more, and returns true. Returns false if it must first pause after a slice of
    /// work.
    fn cut(&mut self) -> bool {
        while self.cut_finder.goal_depth() > 0.0 {
            if self.cut_finder.edges_visited > super::SLICE_WORK * Self::EDGES_PER_UNIT {
                return false;
            }
            let cost = self.cut_finder.extract_cut(&self.graph, &mut self.remaining);
            self.loaded.push(self.costs.len() as u32);
            self.operators.push(self.cut_finder.cut.iter().copied());
            self.costs.push(cost);
            self.total += cost;
        }
        true
    }

    /// The estimate from the loaded landmarks, minus `met`, the cost of those that the last step satisfied.
    #[inline]
    fn bound(&self, task: &SearchTask, state: &[u64], met: f64, work: &mut u64) -> f64 {
        // The rounding error of the subtraction can exceed its result, so the total is lowered slightly to stay
        // admissible.
        self.potentials.bound(task, state, self.total * (1.0 - 1e-14) - met, work)
    }

    fn visit(
        &mut self,
        task: &SearchTask,
        NodeVisit { state, from, tag }: NodeVisit<'_>,
        work: &mut u64,
    ) -> Option<f64> {
        if *tag != 0 {
            self.load(*tag, None);
            return Some(self.bound(task, state, 0.0, work));
        }
        if !self.is_cutting {
            self.load(from.map_or(0, |(set, _)| set), from.map(|(_, operator)| operator));
            self.cut_finder.explore(&self.graph, &self.remaining, self.graph.holding(task, state));
            if self.cut_finder.goal_depth() == f64::INFINITY {
                return Some(f64::INFINITY);
            }
        }
        self.is_cutting = !self.cut();
        if self.is_cutting {
            return None;
        }
        *tag = self.sets.len() as u32;
        self.sets.push(self.loaded.iter().copied());
        Some(self.bound(task, state, 0.0, work))
    }
}

impl Heuristic for LmCut {
    #[inline]
    fn estimate_successor(&mut self, task: &SearchTask, operator: u32, state: &[u64], work: &mut u64) -> f64 {
        self.bound(task, state, self.potentials.reduced[operator as usize] - self.remaining[operator as usize], work)
    }

    fn bytes(&self) -> u64 {
        let numbers = self.operators.items().len() + self.sets.items().len() + self.sets.len();
        numbers as u64 * 4 + self.costs.len() as u64 * 12
    }

    fn refine(&mut self, task: &SearchTask, visit: NodeVisit<'_>, work: &mut u64) -> Option<f64> {
        let estimate = self.visit(task, visit, work);
        *work += std::mem::take(&mut self.cut_finder.edges_visited) / Self::EDGES_PER_UNIT;
        estimate
    }
}
