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
    /// What names a place.
    type Place: Copy + PartialEq;

    /// The number of places.
    fn places(&self) -> u32;

    /// A place's number, below [`Graph::places`], unless the map has no such place or it cannot be entered.
    fn number(&self, place: Self::Place) -> Option<u32>;

    /// The place with this number.
    fn place(&self, number: u32) -> Self::Place;

    /// Visits the number and the cost of each place that one step leads to, always in the same order.
    fn links(&self, number: u32, visit: impl FnMut(u32, f64));

    /// A cost that no route between two places undercuts. One step must not lower it by more than the step costs.
    fn estimate(&self, _from: u32, _to: u32) -> f64 {
        0.0
    }

    /// False if it is known at once that no route joins two places.
    fn may_connect(&self, _from: u32, _to: u32) -> bool {
        true
    }

    /// Visits where a search for `goal` should go on from a place that it reached from `parent`, and gives the work done.
    ///
    /// A map that knows its shape may leave out links and leap over places, as long as a shortest route remains.
    fn leaps(&self, number: u32, _parent: u32, _goal: u32, visit: impl FnMut(u32, f64)) -> u32 {
        self.links(number, visit);
        1
    }

    /// The first step of a leap.
    fn step_towards(&self, _from: Self::Place, to: Self::Place) -> Self::Place {
        to
    }
}
