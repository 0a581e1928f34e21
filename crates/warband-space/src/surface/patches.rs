//! The abstract graph for hierarchical pathfinding. Sectors of 16 by 16 cells divide into connected patches, which
//! portals join.
//!
//! All of it follows from the present cells alone, so a restored map has the same ids as one that was changed bit by bit.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use warband_core::Vec2;

use super::sector_mask::{SECTOR, SectorMask};
use super::{Region, Surface};
use crate::cell::SIDES;
use crate::{Area, Cell};

/// Most sectors are one patch with four portals. Storing those inline saves a search two cache misses a step.
pub(super) type Patches = SmallVec<[Patch; 1]>;
type Portals = SmallVec<[Portal; 5]>;

/// A sector's number, then 8 bits for a patch in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct PatchId(pub(crate) u32);

impl PatchId {
    pub(super) fn new(sector: usize, label: usize) -> Self {
        Self((sector << 8 | label) as u32)
    }

    pub(crate) fn sector(self) -> usize {
        self.0 as usize >> 8
    }

    pub(crate) fn label(self) -> usize {
        self.0 as usize & 255
    }
}

/// Connected cells of one sector that all cost the same.
#[derive(Clone)]
pub(crate) struct Patch {
    pub(crate) shape: SectorMask,
    pub(crate) portals: Portals,
    /// The mean of the cells, which need not lie in one of them.
    pub(crate) centre: Vec2,
    pub(crate) region: Region,
    pub(crate) size: u16,
    pub(crate) cost: u8,
}

/// A straight run of a patch's cells from which one step leads into another patch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Portal {
    pub(crate) to: PatchId,
    x: u16,
    y: u16,
    side: u8,
    length: u8,
}

impl Portal {
    /// The step that leads through the portal.
    pub(crate) fn step(self) -> (i32, i32) {
        SIDES[usize::from(self.side)]
    }

    /// The cells on the near side.
    pub(crate) fn cells(self) -> impl Iterator<Item = Cell> {
        (0..i32::from(self.length)).map(move |n| self.cell(n))
    }

    fn cell(self, n: i32) -> Cell {
        Cell::new(self.x.into(), self.y.into()).offset(if self.side.is_multiple_of(2) { (0, n) } else { (n, 0) })
    }

    /// The point just past the portal that is best for a path from `from` to `to`, and whether it lies on the straight
    /// line between them.
    #[inline]
    pub(crate) fn crossing(self, from: Vec2, to: Vec2) -> (Vec2, bool) {
        const PAST_CENTRE: f32 = 0.5625;
        let turn = |v: Vec2| if self.side.is_multiple_of(2) { v } else { Vec2::new(v.y, v.x) };
        let from = turn(from);
        let to = turn(to);
        let first = turn(self.cell(0).centre());
        let sign = if self.side < 2 { 1.0 } else { -1.0 };
        let x = first.x + sign * PAST_CENTRE;
        let crosses = (x - from.x) * sign > 0.0 && (to.x - x) * sign >= 0.0;
        let y = if crosses { from.y + (to.y - from.y) * ((x - from.x) / (to.x - from.x)) } else { to.y };
        let clamped = warband_core::math::clamp(y, first.y, first.y + f32::from(self.length - 1));
        (turn(Vec2::new(x, clamped)), crosses && clamped == y)
    }
}

impl Surface {
    /// The patch that holds a cell, if the cell is open.
    #[inline]
    pub(crate) fn patch_at(&self, cell: Cell) -> Option<PatchId> {
        self.is_open(cell).then(|| PatchId::new(self.sector_at(cell), self.labels[self.index(cell)].into()))
    }

    #[inline]
    pub(crate) fn patch(&self, id: PatchId) -> &Patch {
        &self.sectors[id.sector()][id.label()]
    }

    /// The patch, if the map as it is now has one with this id.
    pub(crate) fn find_patch(&self, id: PatchId) -> Option<&Patch> {
        self.sectors.get(id.sector())?.get(id.label())
    }

    #[inline]
    pub(crate) fn sector_at(&self, cell: Cell) -> usize {
        (cell.y >> 4) as usize * self.width.div_ceil(SECTOR as u32) as usize + (cell.x >> 4) as usize
    }

    /// The top left cell of each sector that `area` touches.
    pub(super) fn sector_origins(&self, area: Area) -> impl Iterator<Item = Cell> + use<> {
        let Area { min, end } = area.within(self.area());
        let end = Cell::new((end.x + SECTOR - 1) / SECTOR, (end.y + SECTOR - 1) / SECTOR);
        let sectors = Area { min: Cell::new(min.x / SECTOR, min.y / SECTOR), end };
        sectors.cells().map(|sector| Cell::new(sector.x * SECTOR, sector.y * SECTOR))
    }

    /// Divides a sector into patches, which have no portals or regions yet.
    pub(super) fn divide(&mut self, origin: Cell) {
        let mut left = SectorMask(std::array::from_fn(|y| {
            let row = origin.y + y as i32;
            if row < self.height as i32 { self.rows.window(row, origin.x) as u16 } else { 0 }
        }));
        let mut patches = Patches::new();
        while let Some(seed) = left.cells(origin).next() {
            let cost = self.cost(seed);
            let alike = || SectorMask::of(left.cells(origin).filter(|&cell| self.cost(cell) == cost));
            let shape = SectorMask::of([seed]).flood(&if self.is_uniform() { left } else { alike() });
            let mut size = 0;
            let mut sum = Cell::new(0, 0);
            shape.cells(origin).for_each(|cell| {
                let index = self.index(cell);
                self.labels[index] = patches.len() as u8;
                (size, sum) = (size + 1, sum.offset((cell.x, cell.y)));
            });
            let centre = Vec2::new(sum.x as f32, sum.y as f32) / f32::from(size) + Vec2::new(0.5, 0.5);
            patches.push(Patch { shape, portals: Portals::new(), centre, region: Region::UNKNOWN, size, cost });
            left = left.combine(&shape, |left, taken| left & !taken);
        }
        patches.shrink_to_fit();
        let sector = self.sector_at(origin);
        self.sectors[sector] = patches;
    }

    /// Finds the portals of a sector's patches.
    pub(super) fn find_portals(&mut self, origin: Cell) {
        let sector = self.sector_at(origin);
        for label in 0..self.sectors[sector].len() {
            self.sectors[sector][label].portals = self.portals_of(origin, &self.sectors[sector][label].shape);
        }
    }

    fn portals_of(&self, origin: Cell, shape: &SectorMask) -> Portals {
        let mut portals = Portals::new();
        for (side, (dx, dy)) in (0..).zip(SIDES) {
            let inner = SectorMask(std::array::from_fn(|y| {
                let row = shape.0.get(y.wrapping_add_signed(dy as isize)).copied().unwrap_or(0);
                [row << 1, row, row >> 1][(dx + 1) as usize]
            }));
            for cell in shape.combine(&inner, |all, inner| all & !inner).cells(origin) {
                let Some(to) = self.patch_at(cell.offset((dx, dy))) else { continue };
                let continued = |portal: &&mut Portal| {
                    (portal.side, portal.to, portal.cell(portal.length.into())) == (side, to, cell)
                };
                match portals.iter_mut().rev().find(continued) {
                    Some(portal) => portal.length += 1,
                    None => portals.push(Portal { to, x: cell.x as u16, y: cell.y as u16, side, length: 1 }),
                }
            }
        }
        portals
    }
}
