use serde::{Deserialize, Serialize};
use warband_core::Entity;

use crate::Entities;

/// Tells whether the target of an action, a goal or an order has gone.
///
/// A target may be an id that the game never spawned in the engine. That one's absence means nothing, so this keeps
/// whether the target was present at the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TargetWatch(bool);

impl TargetWatch {
    /// Begins to watch a target.
    #[inline]
    pub fn begin(target: Entity, entities: &Entities) -> Self {
        Self(target.some().is_some_and(|target| entities.slot(target).is_some()))
    }

    /// Whether the target was present at the start, so that it can go.
    #[inline]
    pub fn is_watching(self) -> bool {
        self.0
    }

    /// Whether the target that it began with has been despawned since.
    #[inline(always)]
    pub fn is_gone(self, target: Entity, entities: &Entities) -> bool {
        self.0 && entities.slot(target).is_none()
    }
}
