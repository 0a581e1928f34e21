//! Limits how many agents put a request for a plan together in one tick, since that reads much of the world.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use warband_core::Entity;
use warband_world::Entities;

/// However small the budget, this many agents can ask in one tick.
const MIN_ASKERS: u64 = 1024;
/// Otherwise one agent can ask for each so many units of the tick's budget.
const WORK_PER_ASKER: u64 = 128;

/// The agents that had to wait, in the order that they did.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct PlanRequestQueue(pub VecDeque<Entity>);

/// How many agents can ask as soon as they want to, in one tick. As many again can from the queue.
pub(crate) fn requests_per_tick(entities: &Entities) -> u64 {
    MIN_ASKERS.max(entities.rules().config.planning.budget(entities.roster().len()) / WORK_PER_ASKER)
}
