//! The path corridor, which gives the next waypoint along a route. The line to the waypoint never leaves the route's
//! patches, so an agent cannot go in circles.

use warband_core::Vec2;

use super::route_cache::RouteTree;
use crate::cell::{SIDES, trace};
use crate::surface::{PatchId, Portal, SectorMask};
use crate::{Cell, Surface};

const PORTALS_AHEAD: usize = 4;
const CELLS_AHEAD: usize = 24;

/// The next few portals of a route.
pub(super) struct PathCorridor {
    start: PatchId,
    portals: [Portal; PORTALS_AHEAD],
    length: usize,
    reaches_goal: bool,
}

impl PathCorridor {
    /// Follows a tree from `start`. Also returns the patch at which the route is missing or broken, if it meets one.
    pub(super) fn ahead(surface: &Surface, tree: &RouteTree, start: PatchId, goal: PatchId) -> (Self, Option<PatchId>) {
        let mut corridor = Self { start, portals: Default::default(), length: 0, reaches_goal: false };
        let mut patch = start;
        while patch != goal && corridor.length < PORTALS_AHEAD {
            let Some(step) = tree.step_from(patch).filter(|step| step.is_valid(surface)) else {
                return (corridor, Some(patch));
            };
            corridor.portals[corridor.length] = step.portal;
            corridor.length += 1;
            patch = step.portal.to;
        }
        corridor.reaches_goal = patch == goal;
        (corridor, None)
    }

    pub(super) fn waypoint(&self, surface: &Surface, from: Vec2, to: Vec2) -> Vec2 {
        let portals = &self.portals[..self.length];
        let end = portals.last().filter(|_| !self.reaches_goal).map_or(to, |last| surface.patch(last.to).centre);
        let aim = portals.iter().rev().fold(end, |aim, portal| match portal.crossing(from, aim) {
            (_, true) => aim,
            (corner, false) => corner,
        });
        if self.contains_line(surface, from, aim) {
            return aim;
        }
        let exit = portals.first().map_or(to, |portal| portal.crossing(from, aim).0);
        if exit != aim && self.contains_line(surface, from, exit) {
            return exit;
        }
        self.around_obstacles(surface, from, exit)
    }

    /// Whether the line keeps to the route's patches, in their order.
    fn contains_line(&self, surface: &Surface, from: Vec2, to: Vec2) -> bool {
        let mut ahead = self.portals[..self.length].iter().map(|portal| portal.to);
        let mut sector = self.start.sector();
        let mut shape = &surface.patch(self.start).shape;
        trace(from, to, |cell| {
            if surface.sector_at(cell) == sector && shape.contains(cell) {
                return true;
            }
            let entered = ahead
                .find(|&patch| patch.sector() == surface.sector_at(cell) && surface.patch(patch).shape.contains(cell));
            entered.inspect(|&patch| (sector, shape) = (patch.sector(), &surface.patch(patch).shape)).is_some()
        })
    }

    /// A visible point far along a shortest walk over this patch: through the first portal, or else to `exit` itself.
    fn around_obstacles(&self, surface: &Surface, from: Vec2, exit: Vec2) -> Vec2 {
        let portal = self.portals[..self.length].first();
        let targets = portal.map_or_else(|| SectorMask::of([Cell::at(exit)]), |portal| SectorMask::of(portal.cells()));
        let mut cell = Cell::at(from);
        let shape = &surface.patch(self.start).shape;
        let mut flow = PatchFlowField::towards(targets, shape, cell);
        let mut walk = [from; CELLS_AHEAD];
        let mut length = 0;
        while length < CELLS_AHEAD {
            let next = flow.descend(cell, exit);
            cell = next.unwrap_or(cell);
            walk[length] =
                if next.is_some() { cell.centre() } else { portal.map_or(exit, |g| cell.offset(g.step()).centre()) };
            length += 1;
            if next.is_none() {
                break;
            }
        }
        // Each cell on a line within the patch is nearer to the targets than the last, so every step is progress.
        let inside = |cell: Cell| surface.sector_at(cell) == self.start.sector() && shape.contains(cell);
        let sees = |point: Vec2| {
            let last = Cell::at(point);
            trace(from, point, |cell| inside(cell) || cell == last)
        };
        // The first point is in a cell beside this one, and so always visible.
        let mut visible = 0;
        let mut hidden = length;
        let mut probe = length - 1;
        while hidden - visible > 1 {
            *(if sees(walk[probe]) { &mut visible } else { &mut hidden }) = probe;
            probe = (visible + hidden) / 2;
        }
        walk[visible]
    }
}

/// A breadth-first flow field within one patch: the distances of its cells from some targets, in steps along the axes,
/// as far out as one agent.
pub(super) struct PatchFlowField {
    /// The cells by their distance modulo 3. Adjacent cells differ by at most one, so that is enough to tell which is
    /// nearer.
    rings: [SectorMask; 3],
    /// The agent's distance.
    pub(super) distance: usize,
}

impl PatchFlowField {
    pub(super) fn towards(targets: SectorMask, bounds: &SectorMask, agent: Cell) -> Self {
        let mut flow = Self { rings: [targets, SectorMask::default(), SectorMask::default()], distance: 0 };
        let mut reached = targets;
        while !reached.contains(agent) {
            let next = reached.spread(bounds);
            flow.distance += 1;
            let ring = &mut flow.rings[flow.distance % 3];
            *ring = ring.combine(&next.combine(&reached, |next, reached| next & !reached), |old, fresh| old | fresh);
            reached = next;
        }
        flow
    }

    /// Moves the agent one cell nearer, towards `hint` if there is a choice. None once it stands on a target.
    fn descend(&mut self, cell: Cell, hint: Vec2) -> Option<Cell> {
        self.distance = self.distance.checked_sub(1)?;
        let ring = &self.rings[self.distance % 3];
        let nearer = |&next: &Cell| ((next.x ^ cell.x) | (next.y ^ cell.y)) >> 4 == 0 && ring.contains(next);
        let choices = SIDES.into_iter().map(|side| cell.offset(side)).filter(nearer);
        choices.min_by_key(|next| next.centre().distance_squared(hint).to_bits())
    }
}
