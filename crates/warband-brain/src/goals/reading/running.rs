//! What goals can see of the steps that are running.

use warband_behavior::{Agent, Behaviors, Remainder};
use warband_core::{BySlot, Slot, Tick};
use warband_world::Channel;

/// The agents' trackers, which the engine holds.
#[derive(Clone, Copy)]
pub struct RunningSteps<'a> {
    /// Each agent's trackers.
    pub agents: &'a BySlot<Agent>,
    /// What each action runs.
    pub behaviors: &'a Behaviors,
    /// The ticks from one of an agent's decisions to the next.
    pub think_period: &'a (dyn Fn(Slot) -> Tick + Sync),
}

impl RunningSteps<'_> {
    /// What is left of the action on a channel, counting the actions that run inside it.
    pub(crate) fn remainder(&self, slot: Slot, channel: Channel) -> Remainder {
        let Some(tracker) = self.agents[slot].running(channel) else { return Remainder::Nothing };
        let own = self.behaviors.get(tracker.template()).remainder(tracker);
        match channel.nested().map(|nested| self.remainder(slot, nested)) {
            Some(inner @ (Remainder::Steps | Remainder::LastCall { .. })) if own != Remainder::Steps => inner,
            _ => own,
        }
    }
}
