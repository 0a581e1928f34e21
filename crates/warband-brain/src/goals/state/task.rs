//! Tasks: goals with a context, which are either the agent's own or imposed on it.

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, Random};
use warband_expr::Context;
use warband_objects::Purpose;
use warband_world::{Channel, Origin, TargetStatus, Ticket};

use crate::goals::definitions::{GoalDefs, GoalId};

/// A goal with a context.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Task {
    /// Identifies it among the agent's tasks, and is the key of its steps' origin.
    pub key: u64,
    pub context: Context,
    pub goal: GoalId,
    /// The priority of its steps, or 0 if that is its goal's expression.
    pub priority: f32,
    pub channel: Channel,
    pub is_imposed: bool,
    pub target_status: TargetStatus,
}

/// A task that the game, an order or a call of `pursue` gave to the agent.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ImposedTask {
    pub task: Task,
    pub by: Origin,
    /// The call of `pursue` that waits for it.
    pub ticket: Option<Ticket>,
    pub persists: bool,
    /// Whether it has yet to take a context from its goal's fetchers.
    pub lacks_context: bool,
}

/// How an imposed goal ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GoalVerdict {
    /// Whose goal it was.
    pub agent: Entity,
    /// Who imposed it.
    pub by: Origin,
    /// The goal's name.
    pub goal: Name,
    /// Whether it holds. Otherwise it is unreachable, or its target has gone.
    pub reached: bool,
}

impl Task {
    /// What its claims are held for.
    pub(crate) fn purpose(&self) -> Purpose {
        Purpose::Goal { channel: self.channel.index, key: self.key }
    }

    /// A task of one of the agent's own goals. Tasks with the same target and item have one key, whatever their places.
    /// With no target, each place is another task.
    pub(crate) fn own(defs: &GoalDefs, id: GoalId, context: Context) -> Self {
        let goal = defs.goal(id);
        let base = Random::new(goal.name.key()).with(context.target.0).with(context.item.0);
        let key = if context.target == Entity::NONE { context.keyed(base) } else { base }.bits();
        let priority = goal.step_priority;
        let channel = goal.channel;
        Self { key, context, goal: id, priority, channel, is_imposed: false, target_status: TargetStatus::Valid }
    }
}
