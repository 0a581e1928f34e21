//! What is remembered of one unit from tick to tick: its step, its route and how long it has waited.

use serde::{Deserialize, Serialize};
use warband_core::{Footprint, Vec2};

use super::{TileGoal, TileUnit};
use crate::{Cell, Surface};

/// A step has ended this near to the middle of its cell, in cells.
const AT_CENTRE: f32 = 1.0 / 64.0;
/// A unit that has been turned back this many times without getting any nearer is going in circles.
const MAX_SETBACKS: u8 = 32;

/// One step from a cell to a neighbour, from when it is reserved until the unit is there.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct TileStep {
    pub(super) from: Cell,
    pub(super) to: Cell,
    /// Where the unit was when the step was given, and in the last tick.
    start: Vec2,
    last_seen: Vec2,
    /// Ticks since it was given.
    pub(super) age: u32,
    /// Ticks for which nobody has wanted it. The game may have begun it, so its cell stays reserved for a while.
    unwanted: u32,
    /// Whether a manoeuvre gave it, so that it is wanted although the unit has no goal.
    is_giving_way: bool,
}

impl TileStep {
    pub(super) fn new(position: Vec2, to: Cell, is_giving_way: bool) -> Self {
        let from = Cell::at(position);
        Self { from, to, start: position, last_seen: position, age: 0, unwanted: 0, is_giving_way }
    }

    /// The cells that it holds. A diagonal step also holds the two whose corners it passes.
    pub(super) fn cells(self) -> [Cell; 4] {
        [self.from, self.to, Cell::new(self.from.x, self.to.y), Cell::new(self.to.x, self.from.y)]
    }

    /// What is left of it, unless the unit is to stand still. Until the unit moves, it is exactly one of the directions.
    pub(super) fn offset(self, position: Vec2) -> Option<Vec2> {
        if position == self.start {
            return (self.unwanted == 0).then(|| self.to.centre() - self.from.centre());
        }
        Some(self.to.centre() - position)
    }

    /// Games move a unit smoothly to the middle of the cell, or in one jump to anywhere in it.
    fn has_ended(self, position: Vec2) -> bool {
        let has_jumped = self.last_seen == self.start;
        let has_stopped = self.last_seen == position;
        Cell::at(position) == self.to && (has_jumped || has_stopped || position.distance(self.to.centre()) <= AT_CENTRE)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct TileWalker {
    pub(super) step: Option<TileStep>,
    /// The cells still to enter, the next last.
    pub(super) route: Vec<Cell>,
    /// The target that the route was found for, and the range that the walls round it allow.
    pub(super) planned_for: Option<(Footprint, f32)>,
    /// Ticks for which its next cell has been held by another.
    pub(super) waited: u32,
    /// The serial number of its move, and the update in which that began.
    pub(super) began: Option<(u32, u64)>,
    /// The fewest cells that its route has had left, and how often it has been turned back since.
    shortest: Option<u32>,
    setbacks: u8,
    /// Whether it moved in the last tick, or waited for a manoeuvre.
    pub(super) is_advancing: bool,
}

impl TileWalker {
    pub(super) fn has_progressed(&self) -> bool {
        self.is_advancing && self.setbacks < MAX_SETBACKS
    }

    pub(super) fn cells_ahead(&self) -> impl Iterator<Item = Cell> + '_ {
        self.step.map(|step| step.to).into_iter().chain(self.route.iter().rev().copied())
    }

    /// Catches up with what the game did to the unit, and with its goal.
    pub(super) fn observe(&mut self, unit: &TileUnit, surface: &Surface, update: u64) {
        match unit.goal {
            TileGoal::Reach { serial, .. } if self.began.is_some_and(|(known, _)| known == serial) => {}
            TileGoal::Reach { serial, .. } => {
                *self = Self { step: self.step, began: Some((serial, update)), ..Self::default() };
            }
            _ => *self = Self { step: self.step, ..Self::default() },
        }
        self.is_advancing = self.step.is_some_and(|step| step.last_seen != unit.position);
        self.step = self.step.and_then(|step| follow(step, unit, surface));
    }

    /// Takes a new route. `is_forced` says that other units made it necessary, and not a target that moved.
    pub(super) fn set_route(&mut self, route: Vec<Cell>, is_forced: bool) {
        if !is_forced {
            self.shortest = None;
        } else if route.len() > self.route.len() {
            self.setbacks = self.setbacks.saturating_add(1);
        }
        self.route = route;
    }

    /// Takes the next cell off the route.
    pub(super) fn advance_route(&mut self) {
        self.route.pop();
        self.waited = 0;
        let left = self.route.len() as u32;
        if self.shortest.is_none_or(|shortest| left < shortest) {
            self.shortest = Some(left);
            self.setbacks = 0;
        }
    }
}

/// The step one tick later, unless it is over.
fn follow(mut step: TileStep, unit: &TileUnit, surface: &Surface) -> Option<TileStep> {
    if step.has_ended(unit.position) || !step.cells().contains(&Cell::at(unit.position)) {
        return None;
    }
    let has_begun = unit.position != step.start;
    if !surface.is_open(step.to) {
        if !has_begun || !surface.is_open(step.from) {
            return None;
        }
        (step.from, step.to) = (step.to, step.from);
    }
    let is_wanted = unit.goal != TileGoal::Stay || (step.is_giving_way && unit.yields);
    step.unwanted = if is_wanted || has_begun { 0 } else { step.unwanted.saturating_add(1) };
    step.age = step.age.saturating_add(1);
    step.last_seen = unit.position;
    (step.unwanted <= unit.step_ticks.unwrap_or(0)).then_some(step)
}
