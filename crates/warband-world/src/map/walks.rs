//! Whether a walk can be made, how long it is, and where it leads. All but the ends given are in the grid's coordinates.

use std::cell::RefCell;

use warband_core::{Footprint, Vec2, math};
use warband_space::{Area, Cell, Router, Surface};

use super::{WorldMap, approach, or_building};
use crate::WorldReader;

/// A walk that can be made.
pub(super) struct Walk {
    body: Footprint,
    target: Footprint,
    end: Vec2,
}

impl WorldMap {
    /// The walk that brings the first of `ends` within `range` cells of the second, if there is one.
    pub(super) fn walk(
        &self,
        surface: &Surface,
        ends: [Footprint; 2],
        range: f32,
        reader: &WorldReader<'_>,
    ) -> Option<Walk> {
        let [body, target] = ends.map(|end| self.transform.footprint_to_grid(end));
        if surface.connected(body.centre, target.centre) {
            return Some(Walk { body, target, end: target.centre });
        }
        let target = or_building(target, surface, |point| self.building_at(point, reader));
        let end_from = |centre| Some(approach(surface, Footprint { centre, ..body }, target, range)?.point);
        let start = if surface.is_open(Cell::at(body.centre)) {
            body.centre
        } else {
            let building = self.building_at(body.centre, reader).map(Area::under);
            surface.way_out(body.centre, building, |exit| end_from(exit).is_some())?
        };
        Some(Walk { body: Footprint { centre: start, ..body }, target, end: end_from(start)? })
    }
}

impl Walk {
    /// The length of the cheapest route from cell to cell, less what lies within the two footprints.
    pub(super) fn length(&self, surface: &Surface) -> Option<f32> {
        let straight = self.body.distance(self.target);
        if surface.is_clear(self.body.centre, self.end) {
            return Some(straight);
        }
        let cells = self.cells(surface)?;
        let length: f32 = cells.windows(2).map(|pair| pair[0].centre().distance(pair[1].centre())).sum();
        Some(straight + math::max(length - self.body.centre.distance(self.end), 0.0))
    }

    /// Where it has got to after this distance, or else its end.
    pub(super) fn point_after(&self, mut distance: f32, surface: &Surface) -> Option<Vec2> {
        let mut here = self.body.centre;
        if surface.is_clear(here, self.end) {
            return Some(here + (self.end - here).limited(distance));
        }
        for next in self.cells(surface)?.into_iter().skip(1).map(Cell::centre) {
            if here.distance(next) >= distance {
                return Some(here + (next - here).limited(distance));
            }
            distance -= here.distance(next);
            here = next;
        }
        Some(self.end)
    }

    fn cells(&self, surface: &Surface) -> Option<Vec<Cell>> {
        thread_local!(static ROUTER: RefCell<Router> = RefCell::default());
        let ends = [self.body.centre, self.end].map(Cell::at);
        Some(ROUTER.with_borrow_mut(|router| router.route(surface, ends[0], ends[1]))?.places)
    }
}
