//! The next waypoint along a route. Its line never leaves the route's patches, so a walker cannot go in circles.

use warband_core::Vec2;

use super::trees::Tree;
use crate::cell::{SIDES, trace};
use crate::surface::{Gate, PatchId, Shape};
use crate::{Cell, Surface};

const GATES_AHEAD: usize = 4;
const CELLS_AHEAD: usize = 24;

/// The next few gates of a route.
pub(super) struct Corridor {
    start: PatchId,
    gates: [Gate; GATES_AHEAD],
    length: usize,
    reaches_goal: bool,
}

impl Corridor {
    /// Follows a tree from `start`. Also gives the patch at which the route is missing or broken, if it meets one.
    pub(super) fn ahead(surface: &Surface, tree: &Tree, start: PatchId, goal: PatchId) -> (Self, Option<PatchId>) {
        let mut corridor = Self { start, gates: Default::default(), length: 0, reaches_goal: false };
        let mut patch = start;
        while patch != goal && corridor.length < GATES_AHEAD {
            let Some(step) = tree.step_from(patch).filter(|step| step.holds(surface)) else {
                return (corridor, Some(patch));
            };
            corridor.gates[corridor.length] = step.gate;
            corridor.length += 1;
            patch = step.gate.to;
        }
        corridor.reaches_goal = patch == goal;
        (corridor, None)
    }

    pub(super) fn waypoint(&self, surface: &Surface, from: Vec2, to: Vec2) -> Vec2 {
        let gates = &self.gates[..self.length];
        let end = gates.last().filter(|_| !self.reaches_goal).map_or(to, |last| surface.patch(last.to).centre);
        let aim = gates.iter().rev().fold(end, |aim, gate| match gate.crossing(from, aim) {
            (_, true) => aim,
            (corner, false) => corner,
        });
        if self.holds_line(surface, from, aim) {
            return aim;
        }
        let exit = gates.first().map_or(to, |gate| gate.crossing(from, aim).0);
        if exit != aim && self.holds_line(surface, from, exit) {
            return exit;
        }
        self.round_obstacles(surface, from, exit)
    }

    /// Whether the line keeps to the route's patches, in their order.
    fn holds_line(&self, surface: &Surface, from: Vec2, to: Vec2) -> bool {
        let mut ahead = self.gates[..self.length].iter().map(|gate| gate.to);
        let (mut sector, mut shape) = (self.start.sector(), &surface.patch(self.start).shape);
        trace(from, to, |cell| {
            if surface.sector_at(cell) == sector && shape.contains(cell) {
                return true;
            }
            let entered = ahead
                .find(|&patch| patch.sector() == surface.sector_at(cell) && surface.patch(patch).shape.contains(cell));
            entered.inspect(|&patch| (sector, shape) = (patch.sector(), &surface.patch(patch).shape)).is_some()
        })
    }

    /// A visible point far along a shortest walk over this patch: through the first gate, or else to `exit` itself.
    fn round_obstacles(&self, surface: &Surface, from: Vec2, exit: Vec2) -> Vec2 {
        let gate = self.gates[..self.length].first();
        let targets = gate.map_or_else(|| Shape::of([Cell::at(exit)]), |gate| Shape::of(gate.cells()));
        let mut cell = Cell::at(from);
        let shape = &surface.patch(self.start).shape;
        let mut flow = Flow::towards(targets, shape, cell);
        let (mut walk, mut length) = ([from; CELLS_AHEAD], 0);
        while length < CELLS_AHEAD {
            let next = flow.descend(cell, exit);
            cell = next.unwrap_or(cell);
            walk[length] =
                if next.is_some() { cell.centre() } else { gate.map_or(exit, |g| cell.offset(g.step()).centre()) };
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
        let (mut visible, mut hidden, mut probe) = (0, length, length - 1);
        while hidden - visible > 1 {
            *(if sees(walk[probe]) { &mut visible } else { &mut hidden }) = probe;
            probe = (visible + hidden) / 2;
        }
        walk[visible]
    }
}

/// The distances of a patch's cells from some targets, in steps along the axes, out to one walker.
struct Flow {
    /// The cells by their distance modulo 3. Cells side by side differ by at most one, so that tells which is nearer.
    rings: [Shape; 3],
    /// The walker's distance.
    distance: usize,
}

impl Flow {
    fn towards(targets: Shape, bounds: &Shape, walker: Cell) -> Self {
        let (mut flow, mut reached) =
            (Self { rings: [targets, Shape::default(), Shape::default()], distance: 0 }, targets);
        while !reached.contains(walker) {
            let next = reached.spread(bounds);
            flow.distance += 1;
            let ring = &mut flow.rings[flow.distance % 3];
            *ring = ring.combine(&next.combine(&reached, |next, reached| next & !reached), |old, fresh| old | fresh);
            reached = next;
        }
        flow
    }

    /// Moves the walker one cell nearer, towards `hint` if there is a choice. None once it stands on a target.
    fn descend(&mut self, cell: Cell, hint: Vec2) -> Option<Cell> {
        self.distance = self.distance.checked_sub(1)?;
        let ring = &self.rings[self.distance % 3];
        let nearer = |&next: &Cell| ((next.x ^ cell.x) | (next.y ^ cell.y)) >> 4 == 0 && ring.contains(next);
        let choices = SIDES.into_iter().map(|side| cell.offset(side)).filter(nearer);
        choices.min_by_key(|next| next.centre().distance_squared(hint).to_bits())
    }
}
