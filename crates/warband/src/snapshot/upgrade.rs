//! Brings the section `trackers` from earlier layouts to the present one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use warband_behavior::{AgentWithoutFailures, CallStop};
use warband_core::{Entity, Schedule, Slot, Tick};
use warband_expr::Context;
use warband_world::{Channel, Event, FailureTexts, Notice, Origin, Reason, Started, decode, encode};

use crate::state::ThinkRate;

/// Layout 2 added why things failed: to each agent, to the events that wait for the next report, and as texts.
pub(super) const TRACKERS_LAYOUT: u32 = 2;

/// Layout 1, with either type of event.
#[derive(Serialize, Deserialize)]
struct Head<E> {
    clocks: (Tick, Schedule, Schedule, u32),
    stops: Vec<CallStop>,
    events: Vec<E>,
    old_names: BTreeMap<Entity, String>,
}

#[derive(Deserialize)]
enum EventWithoutFailure {
    Started(Started),
    Stopped(Entity, Entity, Channel, Context, Origin, Tick, Reason),
    Notice(Entity, String, Entity, Context),
}

pub(super) fn trackers(layout: u32, saved: &[u8]) -> Result<Vec<u8>, String> {
    type Layout1 = (Head<EventWithoutFailure>, Vec<(Slot, AgentWithoutFailures)>, Vec<(Slot, ThinkRate)>);
    if layout != 1 {
        return Err(format!("there never was a layout {layout}"));
    }
    let (Head { clocks, stops, events, old_names }, agents, paces): Layout1 = decode(saved)?;
    let event = |event| match event {
        EventWithoutFailure::Started(started) => Event::Started(started),
        EventWithoutFailure::Stopped(agent, action, channel, context, origin, started, reason) => {
            Event::Stopped(Started::new(agent, action, channel, context, origin, 0.0).stopped(started, reason, None))
        }
        EventWithoutFailure::Notice(agent, what, subject, context) => {
            Event::Notice(Notice::new(agent, what, subject, context))
        }
    };
    let head = Head { clocks, stops, events: events.into_iter().map(event).collect(), old_names };
    let agents: Vec<_> = agents.into_iter().map(|(slot, agent)| (slot, agent.upgraded())).collect();
    Ok(encode(&(head, FailureTexts::default(), agents, paces)))
}
