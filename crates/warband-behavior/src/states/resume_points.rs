//! Where an agent's resumable sequences and paths had got to, which outlasts the actions that they are in.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use warband_core::{Entity, Name, Tick};
use warband_expr::Context;
use warband_world::{Entities, Rules};

/// How far one node of one action has got.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ResumePoint {
    pub(crate) action: Name,
    pub(crate) node: u32,
    /// The [shape](crate::Behavior::shape) of the action's behaviour, under which `node` and `progress` mean anything.
    pub(crate) shape: u64,
    /// The [`subject`] of the node's context.
    pub(crate) subject: u32,
    /// How many steps are done, or how many points have been visited.
    pub(crate) progress: u32,
    pub(crate) since: Tick,
}

/// One agent's points: at most one for each node, and none for a node that is at its start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ResumePoints(ThinVec<ResumePoint>);

/// A hash, never 0, of what a context is about: its target and item, or with no target all of it.
pub(crate) fn subject(context: &Context) -> u32 {
    let base = warband_core::Random::new(context.target.0).with(context.item.0);
    (if context.target == Entity::NONE { context.keyed(base) } else { base }.bits() as u32).max(1)
}

impl ResumePoints {
    /// The progress that the node of `start` had made with the same context, or 0.
    pub(crate) fn progress(&self, start: &ResumePoint, context: &Context, entities: &Entities) -> u32 {
        let place = |point: &ResumePoint| (point.action, point.node, point.shape, point.subject);
        let is_current = |point: &&ResumePoint| {
            ![context.target, context.item].into_iter().any(|id| entities.was_spawned_after(id, point.since))
        };
        self.0.iter().find(|point| place(point) == place(start)).filter(is_current).map_or(0, |point| point.progress)
    }

    pub(crate) fn set(&mut self, point: ResumePoint) {
        self.0.retain(|old| (old.action, old.node) != (point.action, point.node));
        if point.progress > 0 {
            self.0.push(point);
        }
    }

    /// Has every node of an action begin at its start again.
    pub(crate) fn forget(&mut self, action: Name) {
        self.0.retain(|point| point.action != action);
    }

    pub(crate) fn forget_removed_actions(&mut self, rules: &Rules) {
        self.0.retain(|point| rules.group(point.action).is_some());
    }
}
