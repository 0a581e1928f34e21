use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Tick};
use warband_expr::Context;

use crate::{Channel, Failure, Origin};

/// Something that happened in a tick. Names are [ids](Entity::named), which the engine turns back into text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// An action started.
    Started(Started),
    /// An action stopped. Every start has exactly one stop, before the next start on its channel.
    Stopped(Stopped),
    /// Anything else, such as a plan found or an order done.
    Notice(Notice),
}

impl Event {
    /// Whom it happened to.
    pub fn agent(&self) -> Entity {
        match self {
            Self::Started(event) => event.agent,
            Self::Stopped(event) => event.agent,
            Self::Notice(event) => event.agent,
        }
    }
}

/// An action started.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Started {
    /// Who chose it.
    pub agent: Entity,
    /// The action's name.
    pub action: Entity,
    /// Where it runs.
    pub channel: Channel,
    /// What it applies to.
    pub context: Context,
    /// What offered it.
    pub origin: Origin,
    /// The score that it won with.
    pub score: f32,
}

/// An action stopped.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stopped {
    /// Who ran it.
    pub agent: Entity,
    /// The action's name.
    pub action: Entity,
    /// Where it ran.
    pub channel: Channel,
    /// What it applied to.
    pub context: Context,
    /// What offered it.
    pub origin: Origin,
    /// The tick in which it started.
    pub started: Tick,
    /// Why it stopped.
    pub reason: Reason,
    /// Where and why it failed, if it failed, timed out or was rejected.
    pub failure: Option<Failure>,
}

impl Started {
    #[doc(hidden)]
    #[inline]
    pub fn new(agent: Entity, action: Entity, channel: Channel, context: Context, origin: Origin, score: f32) -> Self {
        Self { agent, action, channel, context, origin, score }
    }

    /// The end of this action, which started in the tick `started`.
    #[doc(hidden)]
    #[inline]
    pub fn stopped(self, started: Tick, reason: Reason, failure: Option<Failure>) -> Stopped {
        let Self { agent, action, channel, context, origin, .. } = self;
        Stopped { agent, action, channel, context, origin, started, reason, failure }
    }
}

/// Something that a system reports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    /// Whom it happened to.
    pub agent: Entity,
    /// What happened, such as `plan_found`.
    pub what: Cow<'static, str>,
    /// The name of the goal, order, state or other definition that it is about, if any.
    pub subject: Entity,
    /// Whom or what else it concerns.
    pub context: Context,
    /// Of `order_failed`: the name of the reason. Otherwise [`Entity::NONE`].
    pub why: Entity,
}

impl Notice {
    /// A notice that gives no reason.
    pub fn new(agent: Entity, what: impl Into<Cow<'static, str>>, subject: Entity, context: Context) -> Self {
        Self { agent, what: what.into(), subject, context, why: Entity::NONE }
    }
}

/// How an action or one call of a handler ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It did what it was for.
    Done,
    /// It could not.
    Failed,
    /// It was stopped from outside.
    Cancelled,
}

/// Why an action stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// Its body finished.
    Done,
    /// Its body failed.
    Failed,
    /// It made no progress for as long as its timeout.
    TimedOut,
    /// The game refused one of its commands.
    Rejected,
    /// A rival beat it by the margin.
    Displaced,
    /// Its score fell to 0.
    Pointless,
    /// Whatever offered it no longer does.
    Withdrawn,
    /// Its target or item was despawned.
    TargetGone,
    /// The game cancelled it.
    Cancelled,
    /// Its agent was despawned.
    Despawned,
    /// New specs no longer have it, or give it another body.
    Redefined,
}

impl Reason {
    /// The tracker's final state.
    pub fn outcome(self) -> Outcome {
        match self {
            Self::Done => Outcome::Done,
            Self::Failed | Self::TimedOut | Self::Rejected => Outcome::Failed,
            _ => Outcome::Cancelled,
        }
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Done => "done",
            Self::Failed => "failed",
            Self::TimedOut => "timed out",
            Self::Rejected => "rejected",
            Self::Displaced => "displaced",
            Self::Pointless => "its score fell to 0",
            Self::Withdrawn => "no longer offered",
            Self::TargetGone => "its target is gone",
            Self::Cancelled => "cancelled",
            Self::Despawned => "despawned",
            Self::Redefined => "redefined",
        })
    }
}
