//! Lower bounds on the cost from a state to the goal. Infinity means that the goal is out of reach.

mod goal_count;
mod landmarks;
mod lm_cut;
mod patterns;
mod prices;
mod projection;
mod relaxation;
mod round;
mod table;
mod tables;

pub(crate) use goal_count::GoalCount;
pub(crate) use landmarks::Landmarks;
pub(crate) use prices::Prices;
pub(crate) use tables::Tables;

use crate::task::Task;

/// The work after which a long computation pauses, in units.
const STEP: u64 = 2000;

/// A node whose turn has come.
pub(crate) struct Visit<'a> {
    pub state: &'a [u64],
    /// The note of the node's parent, and the operator that led here.
    pub from: Option<(u32, u32)>,
    /// The guide's note on this node.
    pub note: &'a mut u32,
}

/// Steers A*: with a cheap bound for every state that is met, and a dearer one for those whose turn comes.
pub(crate) trait Guide<S = Task> {
    /// A bound for the state that `operator` leads to from the node visited last.
    fn glance(&mut self, task: &S, operator: u32, state: &[u64], work: &mut u64) -> f64;

    /// The memory that it holds, beyond what is in proportion to the task.
    fn bytes(&self) -> u64 {
        0
    }

    /// The note that a new node starts with. The root's is 0.
    fn first_note(&self) -> u32 {
        0
    }

    /// A bound that counts only if it beats the node's present one. `None` asks for the same visit again, next.
    fn sharpen(&mut self, _task: &S, _visit: Visit<'_>, _work: &mut u64) -> Option<f64> {
        Some(0.0)
    }
}
