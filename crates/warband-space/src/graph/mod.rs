//! The one trait that routes, flow fields and influence need of a map.

mod border;
mod hex;
mod jumps;
mod regions;
mod squares;

pub use hex::{Hex, HexMap};
pub use regions::RegionGraph;

/// Places and the links between them. A link costs the same both ways, and more than 0.
///
/// [`Surface`](crate::Surface), [`HexMap`] and [`RegionGraph`] are graphs. A game's own map needs the first four methods.
pub trait Graph {
    /// The type that identifies a node of the graph, such as a cell.
    type Place: Copy + PartialEq;

    /// The number of places.
    fn places(&self) -> u32;

    /// A place's number, below [`Graph::places`], unless the map has no such place or it cannot be entered.
    fn number(&self, place: Self::Place) -> Option<u32>;

    /// The place with this number.
    fn place(&self, number: u32) -> Self::Place;

    /// Visits the number and the cost of each place that one step leads to, always in the same order.
    fn links(&self, number: u32, visit: impl FnMut(u32, f64));

    /// The A* heuristic: a lower bound on the cost between two places. It must be consistent, so one step must not
    /// lower it by more than the step costs.
    fn estimate(&self, _from: u32, _to: u32) -> f64 {
        0.0
    }

    /// False if it is known at once that no route joins two places.
    fn may_connect(&self, _from: u32, _to: u32) -> bool {
        true
    }

    /// Visits the successors of a place that a search for `goal` reached from `parent`, and returns the work done.
    ///
    /// A map may prune links and jump over places, as jump point search does, as long as a shortest route remains.
    fn leaps(&self, number: u32, _parent: u32, _goal: u32, visit: impl FnMut(u32, f64)) -> u32 {
        self.links(number, visit);
        1
    }

    /// The first step of a jump that [`leaps`](Self::leaps) gave. It is used to fill in the places between jump points.
    fn step_towards(&self, _from: Self::Place, to: Self::Place) -> Self::Place {
        to
    }
}
