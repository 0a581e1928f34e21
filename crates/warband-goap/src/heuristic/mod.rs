//! Admissible heuristics: lower bounds on the cost from a state to the goal. Infinity marks a dead end.

mod goal_count;
mod landmarks;
mod lm_cut;
mod partitioning;
mod patterns;
mod pdb;
mod pdb_sums;
mod potentials;
mod projection;
mod relaxation;

pub(crate) use goal_count::GoalCount;
pub(crate) use landmarks::LmCut;
pub(crate) use pdb_sums::PdbSums;
pub(crate) use potentials::Potentials;

use crate::task::SearchTask;

/// The work after which a long computation pauses, in units.
const SLICE_WORK: u64 = 2000;

/// A node that has been taken from the open list, and is about to be expanded.
pub(crate) struct NodeVisit<'a> {
    pub state: &'a [u64],
    /// The tag of the node's parent, and the operator that led here.
    pub from: Option<(u32, u32)>,
    /// A number that the heuristic keeps with this node.
    pub tag: &'a mut u32,
}

/// A heuristic for lazy A*: a cheap estimate for every generated state, and a more expensive one for each that is about
/// to be expanded.
pub(crate) trait Heuristic<S = SearchTask> {
    /// A bound for the state that `operator` leads to from the node visited last.
    fn estimate_successor(&mut self, task: &S, operator: u32, state: &[u64], work: &mut u64) -> f64;

    /// The memory that it holds, beyond what is in proportion to the task.
    fn bytes(&self) -> u64 {
        0
    }

    /// The tag that a new node starts with. The root's is 0.
    fn initial_tag(&self) -> u32 {
        0
    }

    /// A better estimate, which is used only if it is above the node's present one. `None` means that the computation
    /// paused, and must next be called with the same node.
    fn refine(&mut self, _task: &S, _visit: NodeVisit<'_>, _work: &mut u64) -> Option<f64> {
        Some(0.0)
    }
}
