//! A better A* heuristic from the known costs to a few distant places (Goldberg and Harrelson's ALT).

use crate::{FlowField, Graph};

const COUNT: usize = 8;

/// A graph with prepared estimates, on which a [`Router`](crate::Router) finds equally cheap routes with less search.
///
/// It pays on mazes and on weighted terrain that many routes will cross. Preparing costs nine flow fields and 64 bytes
/// a place, and the borrow keeps the graph from changing meanwhile.
pub struct Landmarks<'a, G> {
    graph: &'a G,
    /// Each place's cost to each landmark: 0 where no route leads there.
    costs: Vec<[f64; COUNT]>,
}

impl<'a, G: Graph> Landmarks<'a, G> {
    /// Spreads landmarks over the part of the graph that `within` is connected to.
    pub fn new(graph: &'a G, within: G::Place) -> Self {
        let costs_from = |place| {
            let field = FlowField::new(graph, [place]);
            (0..graph.places()).map(move |number| field.cost(graph, graph.place(number)).unwrap_or(0.0))
        };
        let mut costs = vec![[0.0; COUNT]; graph.places() as usize];
        let mut to_nearest: Vec<f64> = costs_from(within).collect();
        for landmark in 0..COUNT {
            let Some((furthest, _)) = (0..).zip(&to_nearest).max_by(|a, b| a.1.total_cmp(b.1)) else { break };
            for ((cost, row), nearest) in costs_from(graph.place(furthest)).zip(&mut costs).zip(&mut to_nearest) {
                row[landmark] = cost;
                *nearest = if landmark == 0 || cost < *nearest { cost } else { *nearest };
            }
        }
        Self { graph, costs }
    }
}

impl<G: Graph> Graph for Landmarks<'_, G> {
    type Place = G::Place;

    fn places(&self) -> u32 {
        self.graph.places()
    }

    fn number(&self, place: G::Place) -> Option<u32> {
        self.graph.number(place)
    }

    fn place(&self, number: u32) -> G::Place {
        self.graph.place(number)
    }

    fn links(&self, number: u32, visit: impl FnMut(u32, f64)) {
        self.graph.links(number, visit);
    }

    #[inline]
    fn estimate(&self, from: u32, to: u32) -> f64 {
        let gaps = self.costs[from as usize].iter().zip(&self.costs[to as usize]).map(|(a, b)| (a - b).abs());
        gaps.fold(self.graph.estimate(from, to), |best, gap| if gap > best { gap } else { best })
    }

    fn may_connect(&self, from: u32, to: u32) -> bool {
        self.graph.may_connect(from, to)
    }

    #[inline]
    fn leaps(&self, number: u32, parent: u32, goal: u32, visit: impl FnMut(u32, f64)) -> u32 {
        self.graph.leaps(number, parent, goal, visit)
    }

    fn step_towards(&self, from: G::Place, to: G::Place) -> G::Place {
        self.graph.step_towards(from, to)
    }
}
