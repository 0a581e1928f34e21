//! Runs one search for a limited slice of work.

use super::astar::AStar;
use crate::heuristic::Heuristic;
use crate::task::StateSpace;

/// How a search stopped for good.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SearchEnd {
    /// The search is complete: its best plan is final, or there is no plan.
    Done,
    OutOfMemory,
}

/// The limits on one slice of a search.
#[derive(Clone, Copy)]
pub(super) struct SearchSlice {
    /// The work at which it stops.
    pub stop: u64,
    /// The bytes that the search and its heuristic may hold.
    pub memory: u64,
}

impl SearchSlice {
    /// The same, but stopping at `work` if that is sooner.
    pub(super) fn until(self, work: u64) -> Self {
        Self { stop: self.stop.min(work), ..self }
    }

    /// The same, with this much of the memory held by something else.
    pub(super) fn beside(self, bytes: u64) -> Self {
        Self { memory: self.memory.saturating_sub(bytes), ..self }
    }

    pub(super) fn run<S: StateSpace>(
        self,
        space: &S,
        search: &mut AStar,
        heuristic: &mut impl Heuristic<S>,
        work: &mut u64,
    ) -> Option<SearchEnd> {
        while *work < self.stop {
            if search.step(space, heuristic, work) {
                return Some(SearchEnd::Done);
            }
            if search.bytes() + heuristic.bytes() > self.memory {
                return Some(SearchEnd::OutOfMemory);
            }
        }
        None
    }
}
