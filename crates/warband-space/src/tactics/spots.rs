//! The nearest cells that suit a purpose.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::{Vec2, math};

use crate::cell::SIDES;
use crate::{Area, Cell, Class, Graph, Grid, Surface};

/// How far to look for spots and how many to give. Each query replaces `out` with them, nearest first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Spots {
    /// The greatest distance, in cells, from 0. Default 12.
    pub radius: f32,
    /// The most spots, from 0. Default 8.
    pub count: u32,
    /// The least distance between two spots, in cells, from 0. Default 0.
    pub spacing: f32,
}

impl Default for Spots {
    fn default() -> Self {
        Self { radius: 12.0, count: 8, spacing: 0.0 }
    }
}

/// The room that a building needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Site {
    /// Columns, from 1. Default 2.
    pub width: u16,
    /// Rows, from 1. Default 2.
    pub height: u16,
    /// The open cells to leave all round, from 0. With 1 or more a building cuts nobody off. Default 1.
    pub margin: u16,
}

impl Default for Site {
    fn default() -> Self {
        Self { width: 2, height: 2, margin: 1 }
    }
}

impl Site {
    /// The cells that a building covers when its middle is at a point.
    pub fn footprint(&self, middle: Vec2) -> Area {
        Area::around(middle, self.width.into(), self.height.into())
    }
}

impl Spots {
    /// Cells that can be reached from `from`, lie right behind something that blocks sight, and are hidden from `threat`.
    pub fn cover(&self, grid: &Grid, class: Class, from: Vec2, threat: Vec2, out: &mut Vec<Vec2>) {
        let surface = grid.surface(class);
        let region = surface.region(from);
        let gap = i32::from(surface.mobility().size / 2 + 1);
        let sheltered = |cell: Cell| {
            let towards = threat - cell.centre();
            let shields = |(dx, dy): (i32, i32)| {
                let blocks = |n| grid.terrain(cell.offset((dx * n, dy * n))).blocks_sight();
                towards.dot(Vec2::new(dx as f32, dy as f32)) > 0.0 && (1..=gap).any(blocks)
            };
            surface.is_open(cell) && SIDES.into_iter().any(shields)
        };
        let hidden = |&spot: &Vec2| surface.region(spot) == region && !grid.in_sight(spot, threat);
        self.gather(grid.area(), from, sheltered, |cell| Some(cell.centre()).filter(hidden), out);
    }

    /// The middles of places where a building fits, that can be reached from the open ground nearest to `near`.
    pub fn building_sites(&self, surface: &Surface, near: Vec2, site: &Site, out: &mut Vec<Vec2>) {
        let region = surface.nearest_open(near, self.radius, None).and_then(|open| surface.region(open));
        // The middle of an even side lies on a border between cells.
        let shift = Vec2::new(f32::from(!site.width & 1), f32::from(!site.height & 1)) * 0.5;
        let fits = |&middle: &Vec2| {
            let mut cells = site.footprint(middle).grown(site.margin.into()).cells();
            surface.region(middle) == region && cells.all(|cell| surface.is_open(cell))
        };
        let place = |cell: Cell| Some(cell.centre() + shift).filter(fits);
        self.gather(surface.area(), near - shift, |cell| surface.is_open(cell), place, out);
    }

    /// Searches in ever wider rings. `likely` is a cheap filter, and `confirm` is called on the cells that pass it,
    /// nearest first, until there are enough spots.
    pub(crate) fn gather(
        &self,
        bounds: Area,
        from: Vec2,
        likely: impl Fn(Cell) -> bool,
        confirm: impl Fn(Cell) -> Option<Vec2>,
        out: &mut Vec<Vec2>,
    ) {
        out.clear();
        let radius = math::min((bounds.end.x + bounds.end.y) as f32, self.radius);
        let mut inner = -1.0;
        let mut ring = Vec::new();
        while inner < radius && out.len() < self.count as usize {
            let outer = math::min(math::max(inner * 1.5, 4.0), radius);
            let cells = Area::from(Cell::at(from)).grown(outer as u32 + 1).within(bounds).cells();
            let measured = cells.map(|cell| (cell.centre().distance(from), cell));
            ring.extend(measured.filter(|&(distance, cell)| distance > inner && distance <= outer && likely(cell)));
            ring.sort_by(|a, b| a.0.total_cmp(&b.0));
            for spot in ring.drain(..).filter_map(|(_, cell)| confirm(cell)) {
                if self.spacing <= 0.0 || out.iter().all(|other| other.distance(spot) >= self.spacing) {
                    out.push(spot);
                }
                if out.len() == self.count as usize {
                    break;
                }
            }
            inner = outer;
        }
    }
}

impl Surface {
    /// Replaces `out` with the middles of the cells that one step from a point leads to: sides first, then corners.
    pub fn adjacent_cells(&self, point: Vec2, out: &mut Vec<Vec2>) {
        out.clear();
        if let Some(number) = self.number(Cell::at(point)) {
            self.links(number, |next, _| out.push(self.place(next).centre()));
        }
    }
}
