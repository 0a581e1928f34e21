//! How exhausted an agent is with a goal that has `boredom`.

use serde::{Deserialize, Serialize};
use warband_core::Tick;

use crate::goals::definitions::GoalId;

/// An agent's exhaustion with one goal, which changes at a steady rate from `since`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Exhaustion {
    pub goal: GoalId,
    /// Ticks of exhaustion at `since`.
    pub level: f32,
    pub since: Tick,
    /// What each tick adds: 1 while the goal is pursued.
    pub slope: f32,
    /// Whether it was set aside at `since`.
    pub is_bored: bool,
}

impl Exhaustion {
    pub(crate) fn level(&self, now: Tick) -> f32 {
        let level = self.level + self.slope * now.saturating_sub(self.since) as f32;
        if level > 0.0 { level } else { 0.0 }
    }
}
