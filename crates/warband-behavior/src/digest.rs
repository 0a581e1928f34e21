//! What most decisions need to know of an agent, small enough to stay in the cache. None of it is part of the state.

use warband_core::{Entity, Tick};
use warband_utility::TemplateId;
use warband_world::{Channel, Origin};

use crate::Agent;

/// Enough of an [`Agent`] for a decision that changes nothing to leave its trackers unread.
///
/// It holds until an action starts, stops, is rejected or loses its target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Digest {
    /// Its one running action, if that is its own, on the main channel, and has no context but a target.
    pub template: TemplateId,
    /// That action's target, or [`Entity::NONE`].
    pub target: Entity,
}

impl Digest {
    /// The digest of an agent that may have a cooldown, or an action on any channel.
    const INVOLVED: Self = Self { template: TemplateId(u32::MAX), target: Entity::NONE };
    /// The digest of an agent that has no cooldown, and uses only the main channel.
    const SIMPLE: Self = Self { template: TemplateId(u32::MAX - 1), ..Self::INVOLVED };

    /// The digest of an agent, which holds from `now` on.
    pub fn of(agent: &Agent, now: Tick) -> Self {
        let mut live = agent.trackers().iter().filter(|tracker| tracker.is_live());
        match (live.next(), live.next(), agent.cooldowns(now).next()) {
            (Some(only), None, None) if only.channel == Channel::MAIN => {
                let is_own = only.origin() == Origin::OWN && only.context().is_only_a_target();
                if is_own { Self { template: only.template(), target: only.context().target } } else { Self::SIMPLE }
            }
            (None, _, None) => Self::SIMPLE,
            _ => Self::INVOLVED,
        }
    }

    /// Whether the agent may have a cooldown, or an action on a channel other than the main one.
    #[inline]
    pub fn is_involved(&self) -> bool {
        self.template == Self::INVOLVED.template
    }
}

impl Default for Digest {
    fn default() -> Self {
        Self::INVOLVED
    }
}
