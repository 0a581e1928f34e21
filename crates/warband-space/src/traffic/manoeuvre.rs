//! Carries out a planned list of steps by several units.

use hashbrown::HashSet;
use serde::{Deserialize, Serialize};
use warband_core::Entity;

use super::TileGoal;
use super::board::Board;
use super::walker::TileStep;
use crate::Cell;

/// Steps that let one unit past others. They would work if taken one at a time, in order. They are taken as soon as
/// each unit and each cell is done with the earlier ones, so units may step at once and at any speed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Manoeuvre {
    /// The unit that is being let past.
    leader: Entity,
    /// The steps that have yet to begin: who enters which cell.
    steps: Vec<(Entity, Cell)>,
    /// Ticks since a step last began.
    stalled: u32,
}

impl Manoeuvre {
    pub(super) fn new(leader: Entity, steps: Vec<(Entity, Cell)>) -> Self {
        Self { leader, steps, stalled: 0 }
    }

    pub(super) fn involves(&self, unit: Entity) -> bool {
        self.steps.iter().any(|&(who, _)| who == unit)
    }

    /// Begins the steps that are ready, and claims the units and cells of the rest. Returns whether it goes on.
    pub(super) fn advance(&mut self, board: &mut Board<'_>) -> bool {
        if !self.is_viable(board) {
            return false;
        }
        let mut awaited_units = HashSet::new();
        let mut awaited_cells = HashSet::new();
        self.stalled = self.stalled.saturating_add(1);
        self.steps.retain(|&(id, to)| {
            let Some(unit) = board.index_of(id) else { return false };
            let is_next = awaited_units.insert(unit) & awaited_cells.insert(to);
            if is_next && board.walkers[unit].step.is_none() && board.holder(to).is_none() {
                board.walkers[unit].route.clear();
                board.reserve(unit, TileStep::new(board.units[unit].position, to, true));
                self.stalled = 0;
                return false;
            }
            board.locked.insert(to);
            board.is_manoeuvring[unit] = true;
            board.walkers[unit].is_advancing = true;
            true
        });
        !self.steps.is_empty()
    }

    /// Whether it is still wanted, and the game has done nothing that spoils it.
    fn is_viable(&self, board: &Board<'_>) -> bool {
        let has_goal = |unit: usize| matches!(board.units[unit].goal, TileGoal::Reach { .. });
        let mut patience = 0;
        let mut seen = HashSet::new();
        let can_take = |&(id, to): &(Entity, Cell)| {
            let Some(unit) = board.index_of(id) else { return false };
            patience = patience.max(board.patience(unit));
            let from = board.walkers[unit].step.map_or(board.cell(unit), |step| step.to);
            let is_beside = from.x.abs_diff(to.x).saturating_add(from.y.abs_diff(to.y)) == 1;
            (!seen.insert(unit) || is_beside) && board.surface(unit).is_open(to)
        };
        board.index_of(self.leader).is_some_and(has_goal) && self.steps.iter().all(can_take) && self.stalled <= patience
    }
}
