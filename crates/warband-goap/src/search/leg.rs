//! Runs one search for a stretch.

use super::astar::AStar;
use crate::estimate::Guide;
use crate::task::Space;

/// How a search stopped for good.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    /// Its best plan stands, or there is none.
    Done,
    OutOfMemory,
}

/// The limits of a stretch of search.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    /// The work at which it stops.
    pub stop: u64,
    /// The bytes that the search and its guide may hold.
    pub memory: u64,
}

impl Leg {
    /// The same, but stopping at `work` if that is sooner.
    pub(super) fn until(self, work: u64) -> Self {
        Self { stop: self.stop.min(work), ..self }
    }

    /// The same, with this much of the memory held by something else.
    pub(super) fn beside(self, bytes: u64) -> Self {
        Self { memory: self.memory.saturating_sub(bytes), ..self }
    }

    pub(super) fn run<S: Space>(
        self,
        space: &S,
        search: &mut AStar,
        guide: &mut impl Guide<S>,
        work: &mut u64,
    ) -> Option<End> {
        while *work < self.stop {
            if search.step(space, guide, work) {
                return Some(End::Done);
            }
            if search.bytes() + guide.bytes() > self.memory {
                return Some(End::OutOfMemory);
            }
        }
        None
    }
}
