//! What these tests share: a field with footprints, random maps, and a flood fill to check routes against.

use std::collections::BTreeSet;

use warband::space::{Area, Cell, Grid, Terrain};
use warband::{Config, Entity, Random, Reason, Registry, Vec2, math};
use warband_tests::{Add, Field, Trial};

/// A field's registry, with the numbers `c` and `d` as each entity's `footprint`, and `a` and `b` as its `goal`.
pub(crate) fn registry() -> Registry<Field, Add> {
    let mut registry = Field::registry();
    registry.attribute("footprint", |field, of| Vec2::new(field.get(of, "c"), field.get(of, "d")));
    registry.attribute("goal", |field, of| Vec2::new(field.get(of, "a"), field.get(of, "b")));
    registry
}

/// A trial whose `unit`s run `go` once.
pub(crate) fn movers(go: &str, motion: &str, map: Option<Grid>) -> Trial {
    let specs = format!(
        r#"{{"actions": {{"go": {{"cooldown": 10000, {go}}}}}, "objects": {{"hall": {{}}}},
            "brains": {{"unit": {{"actions": ["go"], "motion": {motion}}}}},
            "paths": {{"round": [[40, 30], [40, 32], [38, 31], [39, 28]]}}}}"#
    );
    let mut trial = Trial::with(&specs, &registry(), Config::default());
    map.into_iter().for_each(|map| trial.engine.set_map(map).unwrap());
    trial
}

pub(crate) fn set_goal(trial: &mut Trial, unit: Entity, goal: Vec2) {
    trial.field.set(unit, "a", goal.x);
    trial.field.set(unit, "b", goal.y);
}

pub(crate) fn set_size(trial: &mut Trial, entity: Entity, size: Vec2) {
    trial.field.set(entity, "c", size.x);
    trial.field.set(entity, "d", size.y);
}

/// Adds a hall whose cells are wall.
pub(crate) fn build(trial: &mut Trial, centre: Vec2, [width, height]: [u32; 2]) -> Entity {
    let hall = trial.spawn("hall", centre);
    set_size(trial, hall, Vec2::new(width as f32, height as f32));
    trial.engine.set_terrain(Area::around(centre, width, height), Terrain::Wall).unwrap();
    hall
}

/// Runs until an action of each unit has stopped, for at most `seconds`, and gives the reason of each.
pub(crate) fn run_to_end(trial: &mut Trial, units: &[Entity], seconds: u32) -> Vec<Option<Reason>> {
    let reasons = |trial: &Trial| units.iter().map(|&unit| Some(trial.stops(unit).first()?.2)).collect::<Vec<_>>();
    for _ in 0..seconds * 6 {
        trial.run(5);
        if !reasons(trial).contains(&None) {
            break;
        }
    }
    reasons(trial)
}

/// A stream of random numbers.
pub(crate) struct Dice(Random);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Random::new(seed))
    }

    pub(crate) fn below(&mut self, end: u32) -> u32 {
        self.0 = self.0.with(1);
        self.0.below(end)
    }

    pub(crate) fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.below(among.len() as u32) as usize]
    }

    pub(crate) fn point(&mut self, from: f32, to: f32) -> Vec2 {
        let mut part = || from + (to - from) * (self.below(1000) as f32 + 0.5) / 1000.0;
        Vec2::new(part(), part())
    }

    /// A square map with strips of wall and water, which often cut it in parts.
    pub(crate) fn map(&mut self, side: u32) -> Grid {
        let mut grid = Grid::open(side, side).unwrap();
        for _ in 0..self.below(side) {
            let corner = Cell::at(self.point(-4.0, side as f32));
            let (long, short) = (2 + self.below(side), 1 + self.below(2));
            let area = self.pick(&[Area::new(corner, long, short), Area::new(corner, short, long)]);
            grid.set(area, self.pick(&[Terrain::Wall, Terrain::Water]));
        }
        grid
    }
}

pub(crate) fn open_cells(grid: &Grid) -> Vec<Cell> {
    grid.area().cells().filter(|&cell| grid.terrain(cell) == Terrain::Ground).collect()
}

/// Every cell that can be walked to from these.
pub(crate) fn flood(grid: &Grid, from: impl IntoIterator<Item = Cell>) -> BTreeSet<Cell> {
    let mut reached = BTreeSet::new();
    let mut stack: Vec<Cell> = from.into_iter().collect();
    while let Some(cell) = stack.pop() {
        if grid.terrain(cell) == Terrain::Ground && reached.insert(cell) {
            stack.extend([(1, 0), (0, 1), (-1, 0), (0, -1)].map(|side| cell.offset(side)));
        }
    }
    reached
}

/// The distance between two boxes, each given by its middle and its size.
pub(crate) fn gap((a, a_size): (Vec2, Vec2), (b, b_size): (Vec2, Vec2)) -> f32 {
    let along = |a: f32, b: f32, sizes: f32| math::max((a - b).abs() - sizes / 2.0, 0.0);
    Vec2::new(along(a.x, b.x, a_size.x + b_size.x), along(a.y, b.y, a_size.y + b_size.y)).length()
}
