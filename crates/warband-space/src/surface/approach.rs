//! Where to stand to be in range of a target that cannot be stood on, and how to leave a wall.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use warband_core::{Footprint, Vec2, math};

use super::{Region, Surface};
use crate::cell::trace;
use crate::{Area, Cell};

/// How far inside its cell a point beside a wall lies, so that rounding never puts it in the wall. In cells.
const INSET: f32 = 1.0 / 64.0;
/// The longest walk through closed cells by which a covered body leaves them, in cells.
const MAX_WAY_OUT: u32 = 64;
/// How near a mover must be able to get to a bare point in a wall, in cells.
pub(crate) const POINT_REACH: f32 = 8.0;

/// Where a mover heads to come within range of a target. See [`Surface::approach`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approach {
    /// A point that the mover can reach.
    pub point: Vec2,
    /// The distance from the target at which it has arrived. This is the range that was asked for, unless the walls
    /// that hold the target keep the mover further off.
    pub range: f32,
}

impl Surface {
    /// A place within `range` of the edge of `target` that can be reached from `from`, if there is any.
    ///
    /// If the target is in a closed cell of the map, it is enough to get as near as possible, provided that this is
    /// within `reach`.
    pub fn approach(&self, from: Vec2, target: Footprint, range: f32, reach: f32) -> Option<Approach> {
        let region = self.region(from)?;
        if self.region(target.centre) == Some(region) {
            return Some(Approach { point: target.centre, range });
        }
        let cell = Cell::at(target.centre);
        let is_in_wall = self.contains(cell) && !self.is_open(cell);
        let limit = if is_in_wall { math::max(range, reach) } else { range };
        let point = self.nearest_to(target, region, limit, |point| {
            // Points that are well within range are all as good, so the one nearest to the mover is taken.
            (math::max(target.distance(point) + 1.0, range).to_bits(), point.distance_squared(from).to_bits())
        })?;
        let gap = target.distance(point);
        Some(Approach { point, range: if gap <= range { range } else { gap + 0.5 } })
    }

    /// The `reach` that suits a target. A mover must touch a thing that has a size, as nearly as the cells and its own
    /// size allow. Of a bare point it is not known how far the thing around it extends, so 8 cells are allowed.
    pub fn reach(&self, target: Footprint) -> f32 {
        if target.has_size() { 0.75 + f32::from(self.mobility.size / 2) } else { POINT_REACH }
    }

    /// Searches a region outwards from `target`, up to `limit`, and takes the best of the first points that it finds.
    fn nearest_to<K: Ord>(
        &self,
        target: Footprint,
        region: Region,
        limit: f32,
        key: impl Fn(Vec2) -> K,
    ) -> Option<Vec2> {
        let middle = Vec2::new(self.width as f32, self.height as f32) * 0.5;
        let whole_map = Footprint { centre: middle, half_size: middle };
        let mut radius = whole_map.distance(target);
        if !radius.is_finite() || radius > limit {
            return None;
        }
        let mut widening = 2.0;
        loop {
            radius = math::min(radius + widening, limit);
            widening *= 2.0;
            let margin = target.half_size + Vec2::new(radius, radius);
            let [min, last] = [-margin, margin].map(|offset| Cell::at(self.clamped(target.centre + offset)));
            let area = Area { min, end: last.offset((1, 1)) };
            let points = self.cells_within(area, |found| found == region).map(|cell| nearest_in(cell, target));
            let best = points.filter(|&point| target.distance(point) <= radius).min_by_key(|&point| key(point));
            if best.is_some() || radius >= limit || widening > 8.0 * (self.width + self.height) as f32 {
                return best;
            }
        }
    }

    /// The point at which a body in a closed cell should leave the walls: the nearest from which `leads_on` holds, or
    /// else the nearest of all. `leads_on` must give one answer for all points of a region.
    ///
    /// If the walls are those of a known `building`, the body keeps within it, and so passes through no older wall.
    pub fn way_out(&self, from: Vec2, building: Option<Area>, mut leads_on: impl FnMut(Vec2) -> bool) -> Option<Vec2> {
        let nearest = self.nearest_open(from, f32::INFINITY, None)?;
        if !self.contains(Cell::at(from)) || (building.is_none() && leads_on(nearest)) {
            return Some(nearest);
        }
        let building = building.map(|area| self.closed_by(area));
        let walls = building.unwrap_or(Area::from(Cell::at(from)).grown(MAX_WAY_OUT / 2));
        let exit_in = |cell: Cell| match building {
            Some(area) => doorstep(cell, area),
            None => Some(cell.centre()),
        };
        let mut exits: Vec<Vec2> = self.cells_within(walls.grown(1), |_| true).filter_map(exit_in).collect();
        exits.sort_by_key(|exit| exit.distance_squared(from).to_bits());
        let mut dead_ends = SmallVec::<[Option<Region>; 4]>::new();
        let mut is_good = |&exit: &Vec2| {
            let region = self.region(exit);
            let may_cross = |cell: Cell| match self.region(cell.centre()) {
                None => walls.contains(cell),
                crossed => crossed == region,
            };
            if dead_ends.contains(&region) || !trace(from, exit, may_cross) {
                return false;
            }
            leads_on(exit) || {
                dead_ends.push(region);
                false
            }
        };
        let nearest_exit = exits.first().copied().unwrap_or(nearest);
        Some(exits.into_iter().find(&mut is_good).unwrap_or(nearest_exit))
    }

    /// Where a step takes a body that is in a closed cell.
    pub(super) fn slide_out_of_wall(&self, from: Vec2, step: Vec2) -> Vec2 {
        let mut last = Cell::at(from);
        if self.contains(last) {
            trace(from, from + step.normalized() * MAX_WAY_OUT as f32, |cell| {
                last = cell;
                self.contains(cell) && !self.is_open(cell)
            });
        }
        let exit = match self.is_open(last) {
            true if from.distance(last.centre()) > step.length() => return from + step,
            true => Some(last.centre()),
            false => self.nearest_open(from, f32::INFINITY, None),
        };
        exit.map_or(from, |open| from + (open - from).limited(step.length()))
    }

    /// The cells that a building closes to this class, which for a large mover are more than its own.
    fn closed_by(&self, building: Area) -> Area {
        let size = i32::from(self.mobility.size);
        let (before, after) = (size / 2, (size - 1) / 2);
        Area { min: building.min.offset((-before, -before)), end: building.end.offset((after, after)) }
    }
}

/// The point of a cell that is nearest to a target.
fn nearest_in(cell: Cell, target: Footprint) -> Vec2 {
    let towards = Footprint::from(cell.centre()).offset_to(target);
    let within_cell = |offset| math::clamp(offset, INSET - 0.5, 0.5 - INSET);
    cell.centre() + Vec2::new(within_cell(towards.x), within_cell(towards.y))
}

/// The point just outside a building in the middle of the side that a cell shares with it, if it shares one.
fn doorstep(cell: Cell, building: Area) -> Option<Vec2> {
    let mut sides = crate::cell::SIDES.into_iter();
    let (dx, dy) = sides.find(|&side| building.contains(cell.offset(side)))?;
    Some(cell.centre() + Vec2::new(dx as f32, dy as f32) * (0.5 - INSET))
}
