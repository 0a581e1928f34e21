use warband_core::{Entity, Tick};
use warband_utility::TemplateId;

use crate::{Agent, Channel, Origin};

/// Enough of an [`Agent`] for most decisions, which change nothing, to leave its trackers unread.
///
/// It holds until an action starts or stops, or is rejected. It is no part of the state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Digest {
    /// It may be leaving an action alone, or running one on any channel.
    #[default]
    Involved,
    /// It rests from nothing, and runs nothing but on the main channel.
    Simple,
    /// The same, and what it runs there is one of its own actions, with no context but a target.
    Own {
        /// The action.
        template: TemplateId,
        /// Its target, or [`Entity::NONE`].
        target: Entity,
        /// Whether the action ends when the target leaves the census.
        watches: bool,
    },
}

impl Digest {
    /// What there is to say of an agent from `now` on.
    pub fn of(agent: &Agent, now: Tick) -> Self {
        let mut live = agent.trackers().iter().filter(|tracker| tracker.is_live());
        match (live.next(), live.next(), agent.rests(now).next()) {
            (None, _, None) => Self::Simple,
            (Some(only), None, None) if only.channel == Channel::MAIN => {
                if only.origin() == Origin::OWN && only.context().is_only_a_target() {
                    Self::Own { template: only.template(), target: only.context().target, watches: only.watches[0] }
                } else {
                    Self::Simple
                }
            }
            _ => Self::Involved,
        }
    }
}
