//! Exact shortest routes on any [`Graph`].

mod flow;
mod frontier;
mod landmarks;

pub use flow::FlowField;
use frontier::{Frontier, PagedIndex, PlaceVisit};
pub use landmarks::Landmarks;

use crate::Graph;

/// A cheapest way between two places.
#[derive(Clone, Debug, PartialEq)]
pub struct Route<P> {
    /// Every place on the way, both ends included.
    pub places: Vec<P>,
    /// The sum of the links' costs.
    pub cost: f64,
}

/// The state of a search after [`Router::advance`].
#[derive(Clone, Debug, PartialEq)]
pub enum Progress<P> {
    /// The search is over, and this is a cheapest route.
    Found(Route<P>),
    /// The search is over, and there is no route.
    Unreachable,
    /// The budget ran out. Call [`Router::advance`] again.
    Unfinished,
}

/// A* that can pause. Keep one for each thread: it reuses its memory, which is 2 bits a place plus what it visits.
///
/// To save a search, store its ends and [`Router::work`]. Starting it again and advancing by that work restores it.
#[derive(Clone, Debug, Default)]
pub struct Router {
    frontier: Frontier<PagedIndex>,
    goal: u32,
    arrival: Option<PlaceVisit>,
    work: u64,
}

impl Router {
    /// A router with no search under way.
    pub fn new() -> Self {
        Self::default()
    }

    /// A cheapest route, if there is one.
    pub fn route<G: Graph>(&mut self, graph: &G, from: G::Place, to: G::Place) -> Option<Route<G::Place>> {
        self.start(graph, from, to);
        match self.advance(graph, u64::MAX) {
            Progress::Found(route) => Some(route),
            Progress::Unreachable | Progress::Unfinished => None,
        }
    }

    /// Begins a search, in place of any other. Begin it again if the graph changes before it is over.
    pub fn start<G: Graph>(&mut self, graph: &G, from: G::Place, to: G::Place) {
        self.frontier.reset(graph.places());
        (self.arrival, self.work) = (None, 0);
        if let Some((from, to)) = graph.number(from).zip(graph.number(to)).filter(|&(a, b)| graph.may_connect(a, b)) {
            self.goal = to;
            self.frontier.offer(from, from, 0.0, || 0.0);
        }
    }

    /// Searches on until `budget` more work is done. A unit is about one place visited; the last may run a little over.
    pub fn advance<G: Graph>(&mut self, graph: &G, budget: u64) -> Progress<G::Place> {
        let goal = self.goal;
        let until = self.work.saturating_add(budget);
        loop {
            if let Some(arrival) = self.arrival {
                return Progress::Found(self.retrace(graph, arrival));
            }
            if self.work >= until {
                return Progress::Unfinished;
            }
            let Some(visit) = self.frontier.settle() else { return Progress::Unreachable };
            if visit.place == goal {
                (self.arrival, self.work) = (Some(visit), self.work + 1);
                continue;
            }
            let offer =
                |next, cost| self.frontier.offer(next, visit.place, visit.cost + cost, || graph.estimate(next, goal));
            self.work += u64::from(graph.leaps(visit.place, visit.parent, goal, offer));
        }
    }

    /// The work done since the search began.
    pub fn work(&self) -> u64 {
        self.work
    }

    fn retrace<G: Graph>(&self, graph: &G, arrival: PlaceVisit) -> Route<G::Place> {
        let mut places = Vec::new();
        let mut visit = &arrival;
        while let Some(parent) = self.frontier.get(visit.parent).filter(|parent| parent.place != visit.place) {
            let leap_start = places.len();
            let mut place = graph.place(parent.place);
            let end = graph.place(visit.place);
            while place != end {
                place = graph.step_towards(place, end);
                places.push(place);
            }
            places[leap_start..].reverse();
            visit = parent;
        }
        places.push(graph.place(visit.place));
        places.reverse();
        Route { places, cost: arrival.cost }
    }
}
