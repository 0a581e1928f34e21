//! The open and closed lists of a best-first search, which routes and flow fields share.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Debug)]
pub(super) struct PlaceVisit {
    pub(super) place: u32,
    /// The place before this one, or this one at a start.
    pub(super) parent: u32,
    pub(super) cost: f64,
    pub(super) settled: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Frontier {
    visits: Vec<PlaceVisit>,
    /// Each place's index in `visits`. An index is valid only if that visit is of the same place, so this never needs
    /// clearing.
    indices: Vec<u32>,
    /// The open list. Each key is the bits of the estimated total cost, then those of the heuristic, so that ties go to
    /// the place nearer the goal, and then the index.
    open: BinaryHeap<Reverse<u128>>,
}

impl Frontier {
    pub(super) fn reset(&mut self, places: u32) {
        self.visits.clear();
        self.open.clear();
        if self.indices.len() < places as usize {
            self.indices = vec![0; places as usize];
        }
    }

    #[inline]
    fn index(&self, place: u32) -> Option<usize> {
        let index = *self.indices.get(place as usize)? as usize;
        self.visits.get(index).is_some_and(|visit| visit.place == place).then_some(index)
    }

    #[inline]
    pub(super) fn get(&self, place: u32) -> Option<&PlaceVisit> {
        self.index(place).map(|index| &self.visits[index])
    }

    /// Relaxes an edge: records this path to `place`, unless one as cheap is known.
    #[inline]
    pub(super) fn offer(&mut self, place: u32, parent: u32, cost: f64, estimate: impl FnOnce() -> f64) {
        let visit = PlaceVisit { place, parent, cost, settled: false };
        let index = match self.index(place) {
            Some(known) if self.visits[known].cost <= cost => return,
            Some(known) => {
                self.visits[known] = visit;
                known
            }
            None => {
                self.indices[place as usize] = self.visits.len() as u32;
                self.visits.push(visit);
                self.visits.len() - 1
            }
        };
        let rest = estimate();
        let tie_break = u64::from((rest as f32).to_bits()) << 32 | index as u64;
        self.open.push(Reverse(u128::from((cost + rest).to_bits()) << 64 | u128::from(tie_break)));
    }

    /// Pops the open place with the lowest estimate, and closes it.
    #[inline]
    pub(super) fn settle(&mut self) -> Option<PlaceVisit> {
        loop {
            let visit = &mut self.visits[self.open.pop()?.0 as u32 as usize];
            if !std::mem::replace(&mut visit.settled, true) {
                return Some(*visit);
            }
        }
    }
}
