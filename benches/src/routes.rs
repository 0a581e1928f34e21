//! `route/*`: exact shortest routes against `pathfinding`'s A*.
//!
//! Our side prepares nothing beyond loading the map, except in `route/weighted-landmarks`, whose preparation is
//! counted in `route/weighted-landmarks-prepared-each-time` alone.

use std::hint::black_box;
use std::path::Path;

use pathfinding::prelude::astar;
use warband_core::{Random, Vec2};
use warband_space::{Cell, Graph, Grid, Landmarks, Landscape, Mobility, Router, Surface};

use crate::compare::{Filter, compare, corpus};

/// The baseline takes milliseconds a query, so about this many are timed, spread evenly over a file.
const TIMED_QUERIES: usize = 150;
/// The baseline's whole-number costs of half a straight and half a diagonal step.
const HALF_STRAIGHT: u64 = 500_000_000;
const HALF_DIAGONAL: u64 = 707_106_781;
const STEPS: [(i32, i32); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

type RouteQuery = (Cell, Cell);

/// Prints the comparisons that `filter` asks for.
pub fn run(filter: &Filter) {
    for name in ["Aftershock", "BigGameHunters", "brc202d"] {
        let case = format!("route/{name}");
        if let Some(corpus) = corpus().filter(|_| filter.wants(&case)) {
            let (grid, queries) = published(&corpus.join("maps"), name);
            race(&case, grid.foot(), &queries, |router| route_all(router, grid.foot(), &queries));
        }
    }
    if filter.wants_some("route/") {
        generated(filter);
    }
}

fn generated(filter: &Filter) {
    let landscape =
        Landscape { width: 512, height: 512, obstacles: 0.3, swamp: 0.25, feature_size: 20, ..Landscape::default() };
    let mut grid = Grid::generate(&landscape).expect("the landscape is valid");
    let wader = grid.add_class(Mobility { swamp: 4, ..Mobility::default() }).expect("the class is valid");
    let spot = |key: Random| Vec2::new(key.between(0.0, 512.0), key.with(0).between(0.0, 512.0));
    let cell = |n, end| Cell::at(grid.foot().snap(spot(Random::new(n).with(end))).expect("some ground is open"));
    let queries: Vec<RouteQuery> = (0..TIMED_QUERIES as u64).map(|n| (cell(n, 0), cell(n, 1))).collect();
    for (case, surface) in [("route/generated", grid.foot()), ("route/weighted", grid.surface(wader))] {
        if filter.wants(case) {
            race(case, surface, &queries, |router| route_all(router, surface, &queries));
        }
    }
    let case = "route/weighted-landmarks";
    let surface = grid.surface(wader);
    let prepare = || Landmarks::new(surface, queries[0].0);
    if filter.wants(case) {
        let landmarks = prepare();
        race(case, surface, &queries, |router| route_all(router, &landmarks, &queries));
    }
    let case = "route/weighted-landmarks-prepared-each-time";
    if filter.wants(case) {
        race(case, surface, &queries, |router| route_all(router, &prepare(), &queries));
    }
}

/// A map and a sample of its queries, after checking that every query gets its published length.
fn published(folder: &Path, name: &str) -> (Grid, Vec<RouteQuery>) {
    let read = |ending: &str| {
        let path = folder.join(format!("{name}.{ending}"));
        std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    };
    let grid = Grid::parse(&read("map")).unwrap_or_else(|error| panic!("{name}.map: {error}"));
    let mut router = Router::new();
    let mut queries = Vec::new();
    for line in read("map.scen").lines().skip(1) {
        let n: Vec<f64> = line.split_whitespace().skip(4).map(|word| word.parse().expect("a number")).collect();
        let query = (Cell::new(n[0] as i32, n[1] as i32), Cell::new(n[2] as i32, n[3] as i32));
        assert!((route_all(&mut router, grid.foot(), &[query])[0] - n[4]).abs() <= n[4] * 6e-6, "{name}: {line}");
        queries.push(query);
    }
    let sample = queries.iter().copied().step_by(queries.len().div_ceil(TIMED_QUERIES)).collect();
    (grid, sample)
}

fn route_all(router: &mut Router, graph: &impl Graph<Place = Cell>, queries: &[RouteQuery]) -> Vec<f64> {
    queries.iter().map(|&(from, to)| black_box(router.route(graph, from, to)).expect("a route").cost).collect()
}

fn race(case: &str, surface: &Surface, queries: &[RouteQuery], ours: impl Fn(&mut Router) -> Vec<f64>) {
    let plain = PlainGrid::new(surface);
    let mut router = Router::new();
    let (mut our_costs, mut their_costs) = (Vec::new(), Vec::new());
    let theirs = || their_costs = queries.iter().map(|&query| plain.cost(query)).collect();
    compare(case, "plain-astar", queries.len(), || our_costs = ours(&mut router), theirs);
    assert!(our_costs.iter().zip(&their_costs).all(|(a, b)| (a - b).abs() < 1e-4), "{case}: the two sides disagree");
}

/// Costs in a flat array with a closed border, so that the baseline's nodes are plain indices.
pub(crate) struct PlainGrid {
    costs: Vec<u8>,
    stride: i32,
}

impl PlainGrid {
    pub(crate) fn new(surface: &Surface) -> Self {
        let area = surface.area().grown(1);
        Self { costs: area.cells().map(|cell| surface.cost(cell)).collect(), stride: area.end.x - area.min.x }
    }

    fn index(&self, cell: Cell) -> i32 {
        (cell.y + 1) * self.stride + cell.x + 1
    }

    /// For each cell, which of the [`STEPS`] led to it on a shortest walk from `goal`. All ground must cost the same.
    pub(crate) fn flow_field(&self, goal: Cell) -> Vec<u8> {
        // Dijkstra's search with a ring of buckets. A straight step costs 5, and a diagonal one 7.
        let mut buckets: [Vec<i32>; 8] = Default::default();
        let mut distances = vec![u32::MAX; self.costs.len()];
        let mut field = vec![0; self.costs.len()];
        distances[self.index(goal) as usize] = 0;
        buckets[0].push(self.index(goal));
        let mut distance = 0;
        while buckets.iter().any(|bucket| !bucket.is_empty()) {
            while let Some(at) = buckets[distance as usize % 8].pop() {
                if distances[at as usize] != distance {
                    continue;
                }
                let is_open = |dx: i32, dy: i32| self.costs[(at + dy * self.stride + dx) as usize] > 0;
                for (step, (dx, dy)) in (0..).zip(STEPS) {
                    let next = at + dy * self.stride + dx;
                    let further = distance + if dx * dy == 0 { 5 } else { 7 };
                    if further < distances[next as usize] && is_open(dx, dy) && is_open(dx, 0) && is_open(0, dy) {
                        distances[next as usize] = further;
                        field[next as usize] = step;
                        buckets[further as usize % 8].push(next);
                    }
                }
            }
            distance += 1;
        }
        field
    }

    /// The cell that a flow field leads to.
    pub(crate) fn next(&self, field: &[u8], from: Cell) -> Cell {
        let (dx, dy) = STEPS[usize::from(field[self.index(from) as usize] % 8)];
        Cell::new(from.x - dx, from.y - dy)
    }

    pub(crate) fn cost(&self, (from, to): RouteQuery) -> f64 {
        let index = |cell| self.index(cell);
        let octile = |&at: &i32| {
            let (dx, dy) = ((at % self.stride - 1).abs_diff(to.x), (at / self.stride - 1).abs_diff(to.y));
            2 * (u64::from(dx.abs_diff(dy)) * HALF_STRAIGHT + u64::from(dx.min(dy)) * HALF_DIAGONAL)
        };
        let route = black_box(astar(&index(from), |&at| self.steps(at), octile, |&at| at == index(to)));
        route.expect("a route").1 as f64 / (2 * HALF_STRAIGHT) as f64
    }

    fn steps(&self, at: i32) -> impl Iterator<Item = (i32, u64)> {
        let cost = move |dx: i32, dy: i32| u64::from(self.costs[(at + dy * self.stride + dx) as usize]);
        let open = STEPS.iter().filter(move |&&(dx, dy)| cost(dx, dy) > 0 && cost(dx, 0) > 0 && cost(0, dy) > 0);
        open.map(move |&(dx, dy)| {
            let half = if dx * dy == 0 { HALF_STRAIGHT } else { HALF_DIAGONAL };
            (at + dy * self.stride + dx, half * (cost(0, 0) + cost(dx, dy)))
        })
    }
}
