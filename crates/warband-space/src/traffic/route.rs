//! A* over cells, which goes round units where that is cheaper than to get past them.

use pathfinding::directed::astar::astar;
use warband_core::{Footprint, math};

use super::board::Board;
use super::{TileGoal, TileUnit};
use crate::Cell;

// Costs are in tenths of a step over ground that costs 1.
const STRAIGHT: u32 = 10;
const DIAGONAL: u32 = 14;
/// The cost of a cell near the start that is held by a unit on the move. Further off, it will have moved on.
const MOVING: u32 = 40;
const NEAR: u32 = 2;
/// The cost of a cell that is held by a unit which would have to give way.
const YIELDING: u32 = 120;
/// The cost of a cell that is held by a unit which will not give way, but may leave.
const UNYIELDING: u32 = 400;

impl Board<'_> {
    /// Whether a unit that stands in `cell` has arrived.
    pub(super) fn is_in_range(&self, unit: usize, cell: Cell, target: Footprint, range: f32) -> bool {
        let allowed = self.walkers[unit].planned_for.filter(|&(planned, _)| planned == target);
        let range = allowed.map_or(range, |(_, allowed)| math::max(allowed, range));
        cell == Cell::at(target.centre) || target.distance(cell.centre()) <= range
    }

    /// Gives a unit the cheapest route to its target, and returns whether there is one.
    pub(super) fn find_route(&mut self, unit: usize, target: Footprint, range: f32) -> bool {
        let Some(range) = self.allowed_range(unit, target, range) else { return false };
        let earlier = self.walkers[unit].planned_for.replace((target, range));
        let start = self.cell(unit);
        let board = &*self;
        let successors = |&from: &Cell| {
            board.spend();
            board.neighbours(unit, from).filter_map(move |to| Some((to, board.cost(unit, from, to)?)))
        };
        let least_cost = f32::from(board.surface(unit).least_cost()) * STRAIGHT as f32;
        // A diagonal step does the work of two straight ones, for 1.4 times the cost.
        let saving = if board.units[unit].steps_diagonally { 0.6 } else { 0.0 };
        let estimate = |cell: &Cell| {
            let offset = target.offset_to(cell.centre());
            let (across, down) = (offset.x.abs(), offset.y.abs());
            ((across + down - math::min(across, down) * saving - range * 1.5) * least_cost) as u64
        };
        let found = astar(&start, successors, estimate, |&cell| board.is_in_range(unit, cell, target, range));
        let Some((cells, _)) = found else { return false };
        let is_forced = earlier.is_some_and(|(planned, _)| planned == target);
        self.walkers[unit].set_route(cells[1..].iter().rev().copied().collect(), is_forced);
        true
    }

    /// The range, widened to take in the nearest cells if the target's own can never be entered. `None` if the walls
    /// alone keep the unit out of range.
    fn allowed_range(&self, unit: usize, target: Footprint, range: f32) -> Option<f32> {
        /// The furthest that the middle of a cell is from any other point in it, rounded up.
        const TO_CENTRE: f32 = 0.75;
        let surface = self.surface(unit);
        let from = surface.nearest_open(self.units[unit].position, 2.0, None)?;
        let cell = Cell::at(target.centre);
        if surface.area().contains(cell) && !surface.is_open(cell) {
            let reach = math::max(range, surface.reach(target));
            let nearest = surface.approach(from, target, 0.0, reach)?.point;
            return Some(math::max(range, target.distance(nearest) + TO_CENTRE));
        }
        surface.approach(from, target, range, 0.0)?;
        let is_fixed = self.holder(cell).is_some_and(|holder| self.units[holder].step_ticks.is_none());
        Some(if is_fixed { math::max(range, 0.5 + TO_CENTRE) } else { range })
    }

    /// What a step costs a unit, unless the cell is held by one that never moves.
    fn cost(&self, unit: usize, from: Cell, to: Cell) -> Option<u64> {
        let length = if from.x == to.x || from.y == to.y { STRAIGHT } else { DIAGONAL };
        let delay = match self.holder(to).filter(|&holder| holder != unit) {
            Some(holder) => self.delay(unit, holder, to)?,
            None => 0,
        };
        Some((length * u32::from(self.surface(unit).cost(to)) + delay).into())
    }

    fn delay(&self, unit: usize, holder: usize, cell: Cell) -> Option<u32> {
        let TileUnit { step_ticks, goal, .. } = self.units[holder];
        // A cell that a building has only reserved, for a unit that it makes, is freed later.
        if step_ticks.is_none() && cell == self.cell(holder) {
            return None;
        }
        let walker = &self.walkers[holder];
        let is_stuck = walker.step.map_or(walker.waited, |step| step.age) > self.patience(holder);
        let start = self.cell(unit);
        Some(if goal != TileGoal::Stay && !is_stuck {
            MOVING * u32::from(cell.x.abs_diff(start.x).max(cell.y.abs_diff(start.y)) <= NEAR)
        } else if self.gives_way(holder, unit) {
            YIELDING
        } else {
            UNYIELDING
        })
    }
}
