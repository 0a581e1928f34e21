//! What most decisions need to know of an agent, small enough to stay in the cache. None of it is part of the state.

use warband_core::{Entity, Schedule, Tick};
use warband_utility::TemplateId;
use warband_world::{Channel, Origin};

use crate::Agent;

/// Enough of an [`Agent`] for a decision that changes nothing to leave its trackers unread.
///
/// It holds until an action starts, stops or is rejected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Digest {
    /// Its one running action, if that is its own, on the main channel, and has no context but a target.
    pub template: TemplateId,
    /// That action's target, or [`Entity::NONE`].
    pub target: Entity,
    /// A tick in which the target was present, or never if the action does not care.
    since: Tick,
}

impl Digest {
    /// The digest of an agent that may have a cooldown, or an action on any channel.
    const INVOLVED: Self = Self { template: TemplateId(u32::MAX), target: Entity::NONE, since: Schedule::NEVER };
    /// The digest of an agent that has no cooldown, and uses only the main channel.
    const SIMPLE: Self = Self { template: TemplateId(u32::MAX - 1), ..Self::INVOLVED };

    /// The digest of an agent, which holds from `now` on.
    pub fn of(agent: &Agent, now: Tick) -> Self {
        let mut live = agent.trackers().iter().filter(|tracker| tracker.is_live());
        match (live.next(), live.next(), agent.cooldowns(now).next()) {
            (Some(only), None, None) if only.channel == Channel::MAIN => {
                let since = if only.watches[0].is_watching() { only.started } else { Schedule::NEVER };
                let is_own = only.origin() == Origin::OWN && only.context().is_only_a_target();
                if is_own {
                    Self { template: only.template(), target: only.context().target, since }
                } else {
                    Self::SIMPLE
                }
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

/// When entities were last despawned, by the low bits of their ids.
#[derive(Clone)]
pub struct Departures(Box<[Tick; Self::BINS]>);

impl Departures {
    const BINS: usize = 1024;

    /// For an engine that anyone may have left before `now`.
    pub fn before(now: Tick) -> Self {
        Self(Box::new([now.saturating_add(1); Self::BINS]))
    }

    /// An entity leaves in this tick, or before it.
    pub fn note(&mut self, entity: Entity, now: Tick) {
        self.0[entity.0 as usize % Self::BINS] = now.saturating_add(1);
    }

    /// Whether the target of an agent's action may have left since the action started.
    #[inline]
    pub fn may_concern(&self, digest: &Digest) -> bool {
        self.0[digest.target.0 as usize % Self::BINS] > digest.since
    }
}

impl Default for Departures {
    fn default() -> Self {
        Self(Box::new([0; Self::BINS]))
    }
}
