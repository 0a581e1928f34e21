//! Seeded maps, and slow and obvious answers about them.

use std::collections::HashMap;

use pathfinding::prelude::dijkstra_all;
use warband_core::{Random, Vec2};
use warband_space::{Cell, Class, Grid, Landscape, Mobility, Surface, Terrain};

pub(crate) struct MapRng(Random);

impl MapRng {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Random::new(seed))
    }

    pub(crate) fn next(&mut self) -> Random {
        self.0 = self.0.with(1);
        self.0
    }

    pub(crate) fn below(&mut self, count: u32) -> u32 {
        self.next().below(count)
    }

    pub(crate) fn point(&mut self, grid: &Grid) -> Vec2 {
        Vec2::new(self.next().between(0.0, grid.width() as f32), self.next().between(0.0, grid.height() as f32))
    }

    pub(crate) fn open_point(&mut self, grid: &Grid, class: Class) -> Vec2 {
        grid.surface(class).snap(self.point(grid)).unwrap()
    }
}

/// A map of 20 to 149 cells a side, from fine rubble to large outcrops, and a class: in turn plain, weighted and large.
pub(crate) fn seeded_map(seed: u64) -> (Grid, Class) {
    let mut rng = MapRng::new(seed);
    let width = 20 + rng.below(130);
    let height = 20 + rng.below(130);
    let feature_size = 1 + rng.below(14);
    let obstacles = rng.next().between(0.0, if seed % 3 == 2 { 0.2 } else { 0.38 });
    let landscape = Landscape { width, height, seed, obstacles, swamp: 0.25, feature_size, symmetric: false };
    let mut grid = Grid::generate(&landscape).unwrap();
    let plain = Mobility::default();
    let mobility =
        [plain, Mobility { ground: 2, swamp: 7, ..plain }, Mobility { size: 2 + rng.below(2) as u8, ..plain }];
    let class = grid.add_class(mobility[seed as usize % 3]).unwrap();
    (grid, class)
}

/// Open ground with a wall down column 32, which has a door of this many cells from row 20.
pub(crate) fn two_rooms(door: i32) -> Grid {
    let is_wall = |cell: Cell| cell.x == 32 && !(20..20 + door).contains(&cell.y);
    Grid::from_fn(64, 44, |cell| if is_wall(cell) { Terrain::Wall } else { Terrain::Ground }).unwrap()
}

/// The cost of one step, if it is allowed.
pub(crate) fn step_cost(surface: &Surface, a: Cell, b: Cell) -> Option<f64> {
    let (dx, dy) = ((a.x - b.x).abs(), (a.y - b.y).abs());
    let corners = [a, b, Cell::new(a.x, b.y), Cell::new(b.x, a.y)];
    let allowed = dx.max(dy) == 1 && corners.iter().all(|&cell| surface.cost(cell) > 0);
    allowed.then(|| f64::from(dx + dy).sqrt() * (f64::from(surface.cost(a)) + f64::from(surface.cost(b))) / 2.0)
}

/// The cheapest cost to each place that `start` leads to, by `pathfinding`'s Dijkstra.
pub(crate) fn costs_by<P: Copy + Eq + std::hash::Hash>(
    start: P,
    links: impl Fn(P) -> Vec<(P, f64)>,
) -> HashMap<P, f64> {
    let all = dijkstra_all(&start, |&place| links(place).into_iter().map(|(to, cost)| (to, (cost * 1e9) as u64)));
    all.into_iter().map(|(place, (_, cost))| (place, cost as f64 / 1e9)).chain([(start, 0.0)]).collect()
}

pub(crate) fn costs_from(surface: &Surface, start: Cell) -> HashMap<Cell, f64> {
    costs_by(start, |cell| {
        let around = (0..9).map(|n| cell.offset((n % 3 - 1, n / 3 - 1)));
        around.filter_map(|next| Some((next, step_cost(surface, cell, next)?))).collect()
    })
}

pub(crate) fn bytes(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap()
}

pub(crate) fn restored<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    postcard::from_bytes(&bytes(value)).unwrap()
}
