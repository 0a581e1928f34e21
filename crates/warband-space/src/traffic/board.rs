//! Who holds which cell in one tick, and what each unit does about its goal.

use hashbrown::{HashMap, HashSet};
use warband_core::{Entity, Footprint, Vec2};

use super::manoeuvre::Manoeuvre;
use super::walker::{TileStep, TileWalker};
use super::{TileAction, TileGoal, TileUnit, passing};
use crate::cell::SIDES;
use crate::{Cell, Grid, Surface};

/// A unit waits for this many steps' time for one that is moving on, before it looks for another way.
const PATIENCE: u32 = 3;
const CORNERS: [(i32, i32); 4] = [(1, 1), (-1, 1), (-1, -1), (1, -1)];

/// The units in one update. They are known by their index in `units`.
pub(super) struct Board<'a> {
    grid: &'a Grid,
    pub(super) units: &'a [TileUnit],
    pub(super) walkers: Vec<TileWalker>,
    indices: HashMap<Entity, usize>,
    holders: HashMap<Cell, usize>,
    /// The cells that a manoeuvre has yet to send a unit into. No other unit may enter them.
    pub(super) locked: HashSet<Cell>,
    /// By unit: whether a manoeuvre has steps left for it.
    pub(super) is_manoeuvring: Vec<bool>,
    /// How many more cells searches may visit.
    budget: std::cell::Cell<u32>,
}

impl<'a> Board<'a> {
    pub(super) fn new(
        grid: &'a Grid,
        units: &'a [TileUnit],
        walkers: Vec<TileWalker>,
        budget: u32,
        update: u64,
    ) -> Self {
        let mut holders = HashMap::with_capacity(2 * units.len());
        holders.extend(units.iter().enumerate().filter_map(|(index, unit)| Some((unit.entering?, index))));
        holders.extend(units.iter().enumerate().map(|(index, unit)| (Cell::at(unit.position), index)));
        let mut board = Self {
            grid,
            units,
            walkers,
            indices: units.iter().enumerate().map(|(index, unit)| (unit.id, index)).collect(),
            holders,
            locked: HashSet::new(),
            is_manoeuvring: vec![false; units.len()],
            budget: budget.into(),
        };
        for (index, unit) in units.iter().enumerate() {
            board.walkers[index].observe(unit, grid.surface(unit.class), update);
            // The game may have put another unit in the reserved cell.
            let is_taken = |step: &TileStep| board.holder(step.to).is_some_and(|holder| holder != index);
            match board.walkers[index].step.filter(|step| !is_taken(step)) {
                Some(step) => board.reserve(index, step),
                None => board.walkers[index].step = None,
            }
        }
        board
    }

    pub(super) fn index_of(&self, id: Entity) -> Option<usize> {
        self.indices.get(&id).copied()
    }

    pub(super) fn holder(&self, cell: Cell) -> Option<usize> {
        self.holders.get(&cell).copied()
    }

    pub(super) fn cell(&self, unit: usize) -> Cell {
        Cell::at(self.units[unit].position)
    }

    pub(super) fn surface(&self, unit: usize) -> &'a Surface {
        self.grid.surface(self.units[unit].class)
    }

    /// The order in which units choose: the oldest move first, and those that are going nowhere last.
    pub(super) fn rank(&self, unit: usize) -> (u64, usize) {
        (self.walkers[unit].began.map_or(u64::MAX, |(_, update)| update), unit)
    }

    /// The ticks for which others wait for a unit's step.
    pub(super) fn patience(&self, unit: usize) -> u32 {
        self.units[unit].step_ticks.unwrap_or(0).saturating_mul(PATIENCE)
    }

    /// Whether one unit would step aside for another that has the right of way.
    pub(super) fn gives_way(&self, unit: usize, to: usize) -> bool {
        let TileUnit { side, step_ticks, yields, goal, .. } = self.units[unit];
        side == self.units[to].side && step_ticks.is_some() && (yields || goal != TileGoal::Stay)
    }

    /// Counts a cell that a search has visited.
    pub(super) fn spend(&self) {
        self.budget.set(self.budget.get().saturating_sub(1));
    }

    /// The neighbours that a unit could step to from a cell if they were free. It cuts no corner of a wall or a unit.
    pub(super) fn neighbours(&self, unit: usize, from: Cell) -> impl Iterator<Item = Cell> {
        let surface = self.surface(unit);
        let corners = if self.units[unit].steps_diagonally { CORNERS.as_slice() } else { &[] };
        let is_clear = move |cell| surface.is_open(cell) && self.is_free_for(unit, cell);
        let corners = corners
            .iter()
            .filter(move |&&(dx, dy)| [(dx, dy), (dx, 0), (0, dy)].into_iter().all(|by| is_clear(from.offset(by))));
        SIDES.iter().chain(corners).map(move |&by| from.offset(by)).filter(|&cell| surface.is_open(cell))
    }

    fn is_free_for(&self, unit: usize, cell: Cell) -> bool {
        self.holder(cell).is_none_or(|holder| holder == unit) && !self.locked.contains(&cell)
    }

    pub(super) fn reserve(&mut self, unit: usize, step: TileStep) {
        self.walkers[unit].step = Some(step);
        for cell in step.cells() {
            self.holders.entry(cell).or_insert(unit);
        }
    }

    /// Gives a unit its next step, if it is ready for one and can take it.
    pub(super) fn pursue_goal(&mut self, unit: usize, manoeuvres: &mut Vec<Manoeuvre>) -> TileAction {
        if self.walkers[unit].step.is_some() || self.is_manoeuvring[unit] {
            return TileAction::Wait;
        }
        match self.units[unit].goal {
            TileGoal::Reach { target, range, .. } => return self.reach(unit, target, range, manoeuvres),
            TileGoal::Head(direction) if self.units[unit].step_ticks.is_some() => self.head(unit, direction),
            _ => {}
        }
        TileAction::Wait
    }

    fn head(&mut self, unit: usize, direction: Vec2) {
        let here = self.cell(unit);
        let alignment = |cell: Cell| (cell.centre() - here.centre()).normalized().dot(direction);
        let free = self.neighbours(unit, here).filter(|&cell| self.is_free_for(unit, cell) && alignment(cell) >= 0.0);
        if let Some(next) = free.max_by(|&a, &b| alignment(a).total_cmp(&alignment(b))) {
            self.reserve(unit, TileStep::new(self.units[unit].position, next, false));
        }
    }

    fn reach(&mut self, unit: usize, target: Footprint, range: f32, manoeuvres: &mut Vec<Manoeuvre>) -> TileAction {
        if self.is_in_range(unit, self.cell(unit), target, range) {
            return TileAction::Arrive;
        }
        if self.units[unit].step_ticks.is_none() {
            return TileAction::Wait;
        }
        let is_blocked = self.has_route(unit, target, range);
        if is_blocked && (self.take_step(unit) || self.keeps_waiting(unit)) || self.budget.get() == 0 {
            return TileAction::Wait;
        }
        if !self.find_route(unit, target, range) {
            return TileAction::GiveUp;
        }
        if self.walkers[unit].route.is_empty() {
            return TileAction::Arrive;
        }
        if !self.take_step(unit)
            && is_blocked
            && let Some(mut manoeuvre) = passing::plan(self, unit)
            && manoeuvre.advance(self)
        {
            manoeuvres.push(manoeuvre);
        }
        TileAction::Wait
    }

    /// Whether a unit's route still begins beside it, and ends near enough to a target that may have moved.
    fn has_route(&self, unit: usize, target: Footprint, range: f32) -> bool {
        let route = &self.walkers[unit].route;
        let (Some(&end), Some(&next)) = (route.first(), route.last()) else { return false };
        let here = self.cell(unit);
        let is_beside = next.x.abs_diff(here.x).max(next.y.abs_diff(here.y)) == 1;
        let leeway = (route.len() / 4) as f32;
        let has_stayed = |(planned, _): (Footprint, f32)| planned.centre.distance(target.centre) < leeway;
        (is_beside && self.surface(unit).is_open(next))
            && (self.is_in_range(unit, end, target, range) || self.walkers[unit].planned_for.is_some_and(has_stayed))
    }

    /// Reserves the next cell of a unit's route, if it is free.
    fn take_step(&mut self, unit: usize) -> bool {
        let next = self.walkers[unit].route.last().copied().filter(|&next| {
            self.is_free_for(unit, next) && self.neighbours(unit, self.cell(unit)).any(|cell| cell == next)
        });
        let Some(next) = next else { return false };
        self.walkers[unit].advance_route();
        self.reserve(unit, TileStep::new(self.units[unit].position, next, false));
        true
    }

    /// Counts a tick for which a unit is blocked, and returns whether it is too soon to look for another way.
    fn keeps_waiting(&mut self, unit: usize) -> bool {
        let waited = self.walkers[unit].waited;
        self.walkers[unit].waited = waited.saturating_add(1);
        let Some(&next) = self.walkers[unit].route.last() else { return false };
        let holder = self.holder(next);
        self.walkers[unit].is_advancing |= self.is_behind_manoeuvre(next);
        let is_moving_on = |holder: usize| {
            let walker = &self.walkers[holder];
            let heads_elsewhere = walker.route.last().is_some_and(|&cell| cell != self.cell(unit));
            (walker.step.is_some() || heads_elsewhere) && waited < self.patience(holder)
        };
        holder.is_some_and(is_moving_on) || !waited.is_multiple_of(self.units[unit].step_ticks.unwrap_or(1))
    }

    /// Whether a cell is in use by a manoeuvre, or held by a unit that is itself moving or waiting for one.
    fn is_behind_manoeuvre(&self, cell: Cell) -> bool {
        let is_busy = |holder: usize| self.is_manoeuvring[holder] || self.walkers[holder].has_progressed();
        self.locked.contains(&cell) || self.holder(cell).is_some_and(is_busy)
    }
}
