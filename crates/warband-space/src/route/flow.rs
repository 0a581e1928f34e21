//! Flow fields: the exact cheapest way to the nearest goal, from every place at once.

use super::frontier::{DenseIndex, Frontier, PlaceVisit};
use crate::Graph;

/// The cheapest way to the nearest of some goals, from every place. It fills outwards from the goals, on a budget.
///
/// To save one, store its goals and [`FlowField::work`]. Make a new one when the graph changes.
#[derive(Clone, Debug, Default)]
pub struct FlowField {
    frontier: Frontier<DenseIndex>,
    work: u64,
}

impl FlowField {
    /// The whole field.
    pub fn new<G: Graph>(graph: &G, goals: impl IntoIterator<Item = G::Place>) -> Self {
        let mut field = Self::start(graph, goals);
        field.advance(graph, u64::MAX);
        field
    }

    /// A field that is empty until it is advanced. Goals that cannot be entered are ignored.
    pub fn start<G: Graph>(graph: &G, goals: impl IntoIterator<Item = G::Place>) -> Self {
        let mut field = Self::default();
        field.frontier.reset(graph.places());
        for goal in goals.into_iter().filter_map(|goal| graph.number(goal)) {
            field.frontier.offer(goal, goal, 0.0, || 0.0);
        }
        field
    }

    /// Fills in up to `budget` more places, nearest first, and tells whether it ran out of places.
    pub fn advance<G: Graph>(&mut self, graph: &G, budget: u64) -> bool {
        for _ in 0..budget {
            let Some(PlaceVisit { place, cost, .. }) = self.frontier.settle() else { return true };
            graph.links(place, |next, step| self.frontier.offer(next, place, cost + step, || 0.0));
            self.work += 1;
        }
        false
    }

    /// The number of places filled in.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// The cost of reaching the nearest goal, if the field has reached this place.
    pub fn cost<G: Graph>(&self, graph: &G, place: G::Place) -> Option<f64> {
        self.visit(graph, place).map(|visit| visit.cost)
    }

    /// The place to step to, if the field has reached this one. At a goal it is the goal itself.
    pub fn next<G: Graph>(&self, graph: &G, place: G::Place) -> Option<G::Place> {
        self.visit(graph, place).map(|visit| graph.place(visit.parent))
    }

    fn visit<G: Graph>(&self, graph: &G, place: G::Place) -> Option<&PlaceVisit> {
        self.frontier.get(graph.number(place)?).filter(|visit| visit.settled)
    }
}
