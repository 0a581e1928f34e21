//! Limits how many agents put a request for a plan together in one tick, since that reads much of the world.

use std::collections::VecDeque;
use warband_world::{Commit, Entities};

use serde::{Deserialize, Serialize};
use warband_core::Entity;

use super::Goals;
use super::agenda::Stage;
use super::news::agenda_of;

/// However small the budget, this many agents can ask in one tick.
const LEAST_ASKERS: u64 = 1024;
/// One more can for each so many units of the tick's budget, if that is more.
const WORK_PER_ASKER: u64 = 128;

/// The agents that had to wait, in the order that they did.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Queue(pub VecDeque<Entity>);

/// How many agents can ask as soon as they want to, in one tick. As many again can from the queue.
pub(super) fn askers(entities: &Entities) -> u64 {
    LEAST_ASKERS.max(entities.rules().config.planning.budget(entities.roster().len()) / WORK_PER_ASKER)
}

impl Goals {
    /// Has those at the head of the queue think, and ask, in this tick.
    pub fn call_queued(&mut self, commit: &mut Commit<'_>) {
        let mut left = askers(commit.entities);
        while left > 0
            && let Some(agent) = self.queue.0.pop_front()
        {
            let pursuits = agenda_of(&mut self.agendas, agent, commit).into_iter().flat_map(|it| &mut it.pursuits);
            let queued = pursuits.filter(|pursuit| pursuit.stage == Stage::Queued);
            if queued.map(|pursuit| pursuit.stage = Stage::Called).count() > 0 {
                commit.wake(agent);
                left -= 1;
            }
        }
    }
}
