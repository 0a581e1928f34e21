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

/// Each place's index among the visits. An index is valid only if that visit is of the same place, so the table may give
/// any number for a place that has none.
pub(super) trait VisitIndex {
    fn reset(&mut self, places: u32);

    fn get(&self, place: u32) -> Option<u32>;

    fn set(&mut self, place: u32, index: u32);
}

/// Has room for every place, for a search that visits most of them.
#[derive(Clone, Debug, Default)]
pub(super) struct DenseIndex(Vec<u32>);

impl VisitIndex for DenseIndex {
    fn reset(&mut self, places: u32) {
        self.0 = vec![0; places as usize];
    }

    #[inline]
    fn get(&self, place: u32) -> Option<u32> {
        self.0.get(place as usize).copied()
    }

    #[inline]
    fn set(&mut self, place: u32, index: u32) {
        self.0[place as usize] = index;
    }
}

/// The places of a page, which is a cache line.
const PAGE: usize = 16;

/// Has room only for the pages that the search has visited.
#[derive(Clone, Debug, Default)]
pub(super) struct PagedIndex {
    /// By page of places: where it is in `pages`. It is valid only if `owners` agrees.
    directory: Vec<u32>,
    /// The page of places that each of the first `pages` is for.
    owners: Vec<u32>,
    pages: Vec<[u32; PAGE]>,
}

impl VisitIndex for PagedIndex {
    fn reset(&mut self, places: u32) {
        self.owners.clear();
        self.directory.resize(self.directory.len().max((places as usize).div_ceil(PAGE)), 0);
    }

    #[inline]
    fn get(&self, place: u32) -> Option<u32> {
        let page = *self.directory.get(place as usize / PAGE)?;
        Some(self.pages.get(page as usize)?[place as usize % PAGE])
    }

    #[inline]
    fn set(&mut self, place: u32, index: u32) {
        let owner = place / PAGE as u32;
        let page = &mut self.directory[owner as usize];
        if self.owners.get(*page as usize) != Some(&owner) {
            *page = self.owners.len() as u32;
            self.owners.push(owner);
            if self.pages.len() < self.owners.len() {
                self.pages.push([0; PAGE]);
            }
        }
        self.pages[*page as usize][place as usize % PAGE] = index;
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Frontier<I> {
    visits: Vec<PlaceVisit>,
    indices: I,
    /// The open list. Each key is the bits of the estimated total cost, then those of the heuristic, so that ties go to
    /// the place nearer the goal, and then the index.
    open: BinaryHeap<Reverse<u128>>,
}

impl<I: VisitIndex> Frontier<I> {
    pub(super) fn reset(&mut self, places: u32) {
        self.visits.clear();
        self.open.clear();
        self.indices.reset(places);
    }

    #[inline]
    fn index(&self, place: u32) -> Option<usize> {
        let index = self.indices.get(place)? as usize;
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
                self.indices.set(place, self.visits.len() as u32);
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
