//! A grid's costs and connectivity for one class of mover.

mod approach;
mod bits;
mod patches;
mod regions;
mod sector_mask;

use std::sync::{Arc, OnceLock};

use warband_core::{Vec2, math};

pub use approach::Approach;
pub(crate) use approach::POINT_REACH;
pub(crate) use bits::BitGrid;
use patches::Patches;
pub(crate) use patches::{PatchId, Portal};
pub use regions::Region;
pub(crate) use sector_mask::{SECTOR, SectorMask};

use crate::cell::trace;
use crate::{Area, Cell, Layout, Mobility, Terrain};

/// Where the middle of a mover of one class may be, and at what cost. See [`Grid::surface`](crate::Grid::surface).
#[derive(Clone)]
pub struct Surface {
    width: u32,
    height: u32,
    mobility: Mobility,
    costs: Vec<u8>,
    /// How many cells have each cost.
    cost_counts: [u32; 256],
    /// The least and the greatest cost of an open cell.
    cost_range: (u8, u8),
    /// The open cells, by row and again by column.
    pub(crate) rows: BitGrid,
    pub(crate) columns: BitGrid,
    /// The open cells that touch an open cell of another cost, by row and again by column.
    pub(crate) border_rows: BitGrid,
    pub(crate) border_columns: BitGrid,
    /// Each open cell's patch within its sector.
    labels: Vec<u8>,
    sectors: Vec<Patches>,
    /// By sector: the region of its patches, if they all have the same one. That answers most queries without finding
    /// the patch.
    sole_regions: Vec<Region>,
    region_sizes: Vec<u32>,
    largest: Option<Region>,
    layout: OnceLock<Arc<Layout>>,
}

impl Surface {
    pub(crate) fn new(width: u32, height: u32, mobility: Mobility, terrain: &[Terrain]) -> Self {
        let mut surface = Self {
            width,
            height,
            mobility,
            costs: vec![0; terrain.len()],
            cost_counts: std::array::from_fn(|cost| if cost == 0 { width * height } else { 0 }),
            cost_range: (1, 1),
            rows: BitGrid::new(height, width),
            columns: BitGrid::new(width, height),
            border_rows: BitGrid::new(height, width),
            border_columns: BitGrid::new(width, height),
            labels: vec![0; terrain.len()],
            sectors: vec![Patches::new(); (width.div_ceil(SECTOR as u32) * height.div_ceil(SECTOR as u32)) as usize],
            sole_regions: Vec::new(),
            region_sizes: Vec::new(),
            largest: None,
            layout: OnceLock::new(),
        };
        surface.refresh(surface.area(), terrain);
        surface
    }

    /// How this class moves.
    pub fn mobility(&self) -> Mobility {
        self.mobility
    }

    /// Its regions and chokepoints. The first call after the map has changed works them out from every cell.
    pub fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Arc::new(Layout::new(self)))
    }

    /// All the cells.
    #[inline]
    pub fn area(&self) -> Area {
        Area { min: Cell::new(0, 0), end: Cell::new(self.width as i32, self.height as i32) }
    }

    /// Whether a mover may stand in a cell.
    #[inline]
    pub fn is_open(&self, cell: Cell) -> bool {
        self.contains(cell) && self.rows.get(cell.y, cell.x)
    }

    #[inline]
    fn contains(&self, cell: Cell) -> bool {
        ((cell.x as u32) < self.width) & ((cell.y as u32) < self.height)
    }

    /// What crossing a cell costs, or 0 if it is closed.
    #[inline]
    pub fn cost(&self, cell: Cell) -> u8 {
        if self.contains(cell) { self.costs[self.index(cell)] } else { 0 }
    }

    /// Whether a mover can go straight from one point to another.
    #[inline]
    pub fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        self.is_open(Cell::at(from)) && self.is_open(Cell::at(to)) && trace(from, to, |c| self.rows.get(c.y, c.x))
    }

    /// Where a body ends up when it tries to move by `step`: it slides along walls and never enters one, at any speed.
    ///
    /// A body that a new wall has covered follows the step if that leads out, and otherwise moves towards the nearest
    /// open cell.
    #[inline]
    pub fn slide(&self, from: Vec2, step: Vec2) -> Vec2 {
        let to = from + step;
        let (a, b) = (Cell::at(from), Cell::at(to));
        if !(self.contains(a) & self.contains(b)) {
            return self.slide_slow_path(from, step);
        }
        // Most steps are short and unobstructed. This tests for that without branching on whether the step leaves its
        // cell.
        let open = |x: Cell, y: Cell| self.rows.get(y.y, x.x);
        let short = (a.x.abs_diff(b.x) | a.y.abs_diff(b.y)) <= 1;
        if short & open(a, a) & open(a, b) & open(b, a) & open(b, b) { to } else { self.slide_slow_path(from, step) }
    }

    fn slide_slow_path(&self, from: Vec2, step: Vec2) -> Vec2 {
        let step = step.limited((self.width + self.height) as f32);
        if step.is_missing() {
            return from;
        }
        if !self.is_open(Cell::at(from)) {
            return self.slide_out_of_wall(from, step);
        }
        if self.is_clear(from, from + step) {
            return from + step;
        }
        let parts = (math::max(step.x.abs(), step.y.abs()) * 2.0) as u32 + 1;
        let part = step / parts as f32;
        let advance = |at: Vec2, by: Vec2| if self.is_open(Cell::at(at + by)) { at + by } else { at };
        (0..parts).fold(from, |at, _| advance(advance(at, Vec2::new(part.x, 0.0)), Vec2::new(0.0, part.y)))
    }

    /// Whether all open cells cost the same.
    #[inline]
    pub(crate) fn is_uniform(&self) -> bool {
        self.cost_range.0 == self.cost_range.1
    }

    pub(crate) fn least_cost(&self) -> u8 {
        self.cost_range.0
    }

    #[inline]
    pub(crate) fn index(&self, cell: Cell) -> usize {
        cell.y as usize * self.width as usize + cell.x as usize
    }

    /// Updates the surface after the terrain in `changed` has changed.
    pub(crate) fn refresh(&mut self, changed: Area, terrain: &[Terrain]) {
        let area = changed.grown(u32::from(self.mobility.size / 2)).within(self.area());
        area.cells().for_each(|cell| {
            let index = self.index(cell);
            let cost = if self.fits(cell, terrain) { self.mobility.cost(terrain[index]) } else { 0 };
            self.cost_counts[usize::from(std::mem::replace(&mut self.costs[index], cost))] -= 1;
            self.cost_counts[usize::from(cost)] += 1;
            self.rows.set(cell.y, cell.x, cost > 0);
            self.columns.set(cell.x, cell.y, cost > 0);
        });
        let mut present = (1..=255).filter(|&cost| self.cost_counts[usize::from(cost)] > 0);
        let least = present.next().unwrap_or(1);
        let was_uniform = self.is_uniform();
        self.cost_range = (least, present.next_back().unwrap_or(least));
        if !(was_uniform && self.is_uniform()) {
            area.grown(1).within(self.area()).cells().for_each(|cell| self.mark_border(cell));
        }
        self.reconnect(area);
        self.layout.take();
    }

    fn mark_border(&mut self, cell: Cell) {
        let own = self.cost(cell);
        let is_border = own > 0 && self.costs_around(cell).iter().any(|&cost| cost > 0 && cost != own);
        self.border_rows.set(cell.y, cell.x, is_border);
        self.border_columns.set(cell.x, cell.y, is_border);
    }

    /// The costs of the square of nine around a cell, row by row.
    #[inline]
    pub(crate) fn costs_around(&self, cell: Cell) -> [u8; 9] {
        std::array::from_fn(|at| self.cost(cell.offset((at as i32 % 3 - 1, at as i32 / 3 - 1))))
    }

    /// Whether the square of a large mover that stands in `cell` holds nothing that stops it.
    #[inline]
    fn fits(&self, cell: Cell, terrain: &[Terrain]) -> bool {
        let size = self.mobility.size;
        let back = -i32::from((size - 1) / 2);
        let passable = |cell| self.area().contains(cell) && self.mobility.cost(terrain[self.index(cell)]) > 0;
        size == 1 || Area::new(cell.offset((back, back)), size.into(), size.into()).cells().all(passable)
    }
}
