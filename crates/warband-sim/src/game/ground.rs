//! The ground that bodies stand on.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use warband::space::{Area, Cell, Class, Grid, MapError, Mobility, Terrain};
use warband::{Footprint, Random, Vec2, math};

/// How many random points a scatter tries before it settles for the open one nearest to the last.
const SCATTER_TRIES: u64 = 24;

/// A map of cells, or open ground with only an edge.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ground {
    size: Vec2,
    grid: Option<Grid>,
    /// The cells that solid entities stand on: how many do, and what lies beneath.
    covered: BTreeMap<Cell, (u32, Terrain)>,
    /// Changes that have not been passed to the engine's map yet. There are none between ticks.
    #[serde(skip)]
    terrain_changes: Vec<(Area, Terrain)>,
}

impl From<Grid> for Ground {
    fn from(grid: Grid) -> Self {
        let size = Vec2::new(grid.width() as f32, grid.height() as f32);
        Self { grid: Some(grid), ..Self::open(size) }
    }
}

impl Ground {
    pub(crate) fn open(size: Vec2) -> Self {
        Self { size, grid: None, covered: BTreeMap::new(), terrain_changes: Vec::new() }
    }

    /// The width and height, in world units.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    /// The cells as they are now, unless this is open ground.
    pub fn grid(&self) -> Option<&Grid> {
        self.grid.as_ref()
    }

    pub(crate) fn add_class(&mut self, mobility: Mobility) -> Result<Class, MapError> {
        self.grid.as_mut().map_or(Ok(Class::FOOT), |grid| grid.add_class(mobility))
    }

    /// The changes since this was last asked.
    pub(crate) fn take_terrain_changes(&mut self) -> Vec<(Area, Terrain)> {
        std::mem::take(&mut self.terrain_changes)
    }

    /// The nearest point of the largest connected region.
    pub(crate) fn snap(&self, point: Vec2) -> Option<Vec2> {
        let point = self.inside(point);
        self.grid.as_ref().map_or(Some(point), |grid| grid.foot().snap(point))
    }

    /// The nearest point where a body can stand.
    pub(crate) fn nearest_open(&self, class: Class, point: Vec2) -> Vec2 {
        if point.is_missing() {
            return Vec2::MISSING;
        }
        let point = self.inside(point);
        self.grid
            .as_ref()
            .and_then(|grid| grid.surface(class).nearest_open(point, f32::INFINITY, None))
            .unwrap_or(point)
    }

    /// A random point within `radius` of `centre` that can be walked to from there.
    pub(crate) fn scatter(&self, class: Class, centre: Vec2, radius: f32, random: Random) -> Vec2 {
        let centre = self.nearest_open(class, centre);
        let radius = math::min(radius, self.size.length());
        let draw = |attempt: u64| {
            let random = random.with(attempt);
            centre
                + Vec2::from_angle(random.between(0.0, std::f32::consts::TAU)) * radius * random.with(0).unit().sqrt()
        };
        let surface = self.grid.as_ref().map(|grid| grid.surface(class));
        let fits = |&point: &Vec2| {
            self.inside(point) == point && surface.is_none_or(|surface| surface.connected(centre, point))
        };
        let near = || surface?.nearest_open(draw(0), radius, Some(surface?.region(centre)?));
        let in_range = |point: &Vec2| point.distance(centre) <= radius;
        (0..SCATTER_TRIES).map(draw).find(fits).or_else(|| near().filter(in_range)).unwrap_or(centre)
    }

    /// Where a body ends up when it tries to move by `step`.
    #[inline]
    pub(crate) fn slide(&self, class: Class, from: Vec2, step: Vec2) -> Vec2 {
        match &self.grid {
            Some(grid) => grid.surface(class).slide(from, step),
            None => self.inside(from + step),
        }
    }

    pub(crate) fn in_sight(&self, from: Footprint, to: Footprint) -> bool {
        self.grid.as_ref().is_none_or(|grid| grid.in_sight_of(from, to))
    }

    /// Changes the terrain. Under a solid entity it shows only once that has gone.
    pub(crate) fn paint(&mut self, area: Area, terrain: Terrain) {
        self.set(area, terrain);
        for cell in self.cells(area) {
            if let Some((_, beneath)) = self.covered.get_mut(&cell) {
                *beneath = terrain;
                self.set(cell.into(), Terrain::Wall);
            }
        }
    }

    pub(super) fn cover(&mut self, area: Area) {
        let Some(grid) = &self.grid else { return };
        for cell in self.cells(area) {
            self.covered.entry(cell).or_insert((0, grid.terrain(cell))).0 += 1;
        }
        self.set(area, Terrain::Wall);
    }

    pub(super) fn uncover(&mut self, area: Area) {
        for cell in self.cells(area) {
            match self.covered.remove(&cell) {
                Some((count @ 2.., beneath)) => _ = self.covered.insert(cell, (count - 1, beneath)),
                Some((_, beneath)) => self.set(cell.into(), beneath),
                None => {}
            }
        }
    }

    fn cells(&self, area: Area) -> impl Iterator<Item = Cell> + use<> {
        area.within(self.grid.as_ref().map(Grid::area).unwrap_or_default()).cells()
    }

    fn set(&mut self, area: Area, terrain: Terrain) {
        if let Some(grid) = &mut self.grid {
            grid.set(area, terrain);
            self.terrain_changes.push((area, terrain));
        }
    }

    #[inline]
    pub(crate) fn inside(&self, point: Vec2) -> Vec2 {
        Vec2::new(
            math::clamp(point.x, 0.0, self.size.x.next_down()),
            math::clamp(point.y, 0.0, self.size.y.next_down()),
        )
    }
}
