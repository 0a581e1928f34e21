//! Movement from cell to cell, for tile games in which a cell holds one unit.
//!
//! A unit reserves the next cell of its route before it steps, and holds both cells until the step ends. A blocked
//! unit waits for one that is moving on, and walks round one that is not. Where it cannot, as in a corridor, it plans a
//! manoeuvre: a list of steps by which the units of its side let it through. The oldest move has the right of way, so
//! it always gets on, and no two units give way to each other for ever.

mod board;
mod manoeuvre;
mod passing;
mod route;
mod walker;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Footprint, Vec2};

use self::board::Board;
use self::manoeuvre::Manoeuvre;
use self::walker::TileWalker;
use crate::{Cell, Class, Grid};

/// One unit that holds a cell, as it is in this tick. Points and lengths are in the grid's coordinates.
#[derive(Clone, Copy, Debug)]
pub struct TileUnit {
    /// Who it is.
    pub id: Entity,
    /// Where it is. It holds that cell.
    pub position: Vec2,
    /// A second cell that it holds, such as that of a step which the game has begun.
    pub entering: Option<Cell>,
    /// Only units of one side give way to each other.
    pub side: Entity,
    /// What each terrain costs it.
    pub class: Class,
    /// Whether it steps in eight directions, and not only in four.
    pub steps_diagonally: bool,
    /// About how many ticks a step takes it, from 1, or `None` if it never moves.
    pub step_ticks: Option<u32>,
    /// Whether it may be asked to step aside while it has no goal.
    pub yields: bool,
    /// What it wants.
    pub goal: TileGoal,
}

/// What a [`TileUnit`] wants.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TileGoal {
    /// Nothing.
    Stay,
    /// To step as nearly in this direction as it can.
    Head(Vec2),
    /// To stand in the target's cell, or in one whose middle is within range of the target.
    Reach {
        /// What it is going to.
        target: Footprint,
        /// How near it must get.
        range: f32,
        /// A number that changes when the unit begins a new move. The oldest move has the right of way.
        serial: u32,
    },
}

/// What a [`TileUnit`] is to do in this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TileAction {
    /// Stand still.
    Wait,
    /// Move by this vector, into a cell that is reserved for it. It is given in every tick until the unit is there.
    Step(Vec2),
    /// Nothing: it has reached its goal.
    Arrive,
    /// Give up: walls, or units that never move, close every way to its goal.
    GiveUp,
}

/// The reservations, routes and manoeuvres of the units on one [`Grid`]. It belongs in snapshots.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Traffic {
    /// Only those with a goal or a step under way.
    walkers: BTreeMap<Entity, TileWalker>,
    manoeuvres: Vec<Manoeuvre>,
    updates: u64,
}

impl Traffic {
    /// Whether no unit has a goal or a step under way, so that updates may be left out.
    pub fn is_idle(&self) -> bool {
        self.walkers.is_empty() && self.manoeuvres.is_empty()
    }

    /// Whether a unit is in the middle of a step or a manoeuvre.
    pub fn is_under_way(&self, unit: Entity) -> bool {
        self.walkers.get(&unit).is_some_and(|walker| walker.step.is_some())
            || self.manoeuvres.iter().any(|manoeuvre| manoeuvre.involves(unit))
    }

    /// Whether a unit got on in the last update, or waited for a manoeuvre that will let it.
    pub fn has_progressed(&self, unit: Entity) -> bool {
        self.walkers.get(&unit).is_some_and(TileWalker::has_progressed)
    }

    /// The cells through which a unit means to go, the next first.
    pub fn route(&self, unit: Entity) -> impl Iterator<Item = Cell> + '_ {
        self.walkers.get(&unit).into_iter().flat_map(TileWalker::cells_ahead)
    }

    /// Forgets a unit that has left the game, and frees the cells that it had reserved.
    pub fn remove(&mut self, unit: Entity) {
        self.walkers.remove(&unit);
        self.manoeuvres.retain(|manoeuvre| !manoeuvre.involves(unit));
    }

    /// Runs one tick, and replaces `actions` with one for each of `units`, which must be all that hold a cell.
    ///
    /// No search begins once searches have visited `budget` cells.
    pub fn update(&mut self, grid: &Grid, units: &[TileUnit], budget: u32, actions: &mut Vec<TileAction>) {
        self.updates = self.updates.wrapping_add(1);
        let mut saved = std::mem::take(&mut self.walkers);
        let walkers = units.iter().map(|unit| saved.remove(&unit.id).unwrap_or_default()).collect();
        let mut board = Board::new(grid, units, walkers, budget, self.updates);
        self.manoeuvres.retain_mut(|manoeuvre| manoeuvre.advance(&mut board));

        actions.clear();
        actions.resize(units.len(), TileAction::Wait);
        let mut order: Vec<usize> = (0..units.len()).filter(|&unit| units[unit].goal != TileGoal::Stay).collect();
        order.sort_unstable_by_key(|&unit| board.rank(unit));
        for unit in order {
            actions[unit] = board.pursue_goal(unit, &mut self.manoeuvres);
        }
        for ((unit, walker), action) in units.iter().zip(board.walkers).zip(actions) {
            let has_ended = matches!(action, TileAction::Arrive | TileAction::GiveUp);
            if let Some(offset) = walker.step.and_then(|step| step.offset(unit.position)) {
                *action = TileAction::Step(offset);
            }
            if walker.step.is_some() || !(has_ended || unit.goal == TileGoal::Stay) {
                self.walkers.insert(unit.id, walker);
            }
        }
    }
}
