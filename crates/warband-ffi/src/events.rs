//! What happened in a tick. It is translated only when asked for.

use std::collections::BTreeMap;

use warband::{Entity, Event, Reason, Report};

use crate::border::out;
use crate::handles::{WbEngine, with};
use crate::host::{Host, remember};
use crate::result::WbResult;
use crate::values::{WB_NONE, WbContext};

/// The sorts of event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum WbEventKind {
    /// An action started.
    Started = 0,
    /// An action stopped.
    Stopped = 1,
    /// Anything else, such as a plan found or an order done.
    Notice = 2,
}

/// Why an action stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum WbReason {
    /// The event is no stop.
    None = 0,
    /// Its body finished.
    Done = 1,
    /// Its body failed.
    Failed = 2,
    /// It made no progress for as long as its timeout.
    TimedOut = 3,
    /// The game refused one of its commands.
    Rejected = 4,
    /// A rival beat it by the margin.
    Displaced = 5,
    /// Its score fell to 0.
    Pointless = 6,
    /// Whatever offered it no longer does.
    Withdrawn = 7,
    /// Its target or item was despawned.
    TargetGone = 8,
    /// The game cancelled it.
    Cancelled = 9,
    /// Its agent was despawned.
    Despawned = 10,
    /// New specs no longer have it, or give it another body.
    Redefined = 11,
}

/// Something that happened.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct WbEvent {
    /// Its sort.
    pub kind: WbEventKind,
    /// Of a stop: why.
    pub reason: WbReason,
    /// Whom it happened to.
    pub agent: u64,
    /// The name of the action, or of what a notice says, such as `plan_found`.
    pub name: u64,
    /// Of a notice: the name of the goal, order or other definition that it is about, or `WB_NONE`.
    pub subject: u64,
    /// What the action applies to, or what else the notice concerns.
    pub context: WbContext,
    /// Of a start: the score that it won with. Otherwise 0.
    pub score: f32,
}

fn translate(event: &Event, names: &mut BTreeMap<Entity, String>) -> WbEvent {
    let (kind, reason, name, subject, context, score) = match event {
        Event::Started(it) => (WbEventKind::Started, WbReason::None, it.action.0, WB_NONE, it.context, it.score),
        Event::Stopped(it) => (WbEventKind::Stopped, it.reason.into(), it.action.0, WB_NONE, it.context, 0.0),
        Event::Notice(it) => {
            (WbEventKind::Notice, WbReason::None, remember(names, &it.what), it.subject.0, it.context, 0.0)
        }
    };
    WbEvent { kind, reason, agent: event.agent().0, name, subject, context: context.into(), score }
}

impl From<Reason> for WbReason {
    fn from(reason: Reason) -> Self {
        match reason {
            Reason::Done => Self::Done,
            Reason::Failed => Self::Failed,
            Reason::TimedOut => Self::TimedOut,
            Reason::Rejected => Self::Rejected,
            Reason::Displaced => Self::Displaced,
            Reason::Pointless => Self::Pointless,
            Reason::Withdrawn => Self::Withdrawn,
            Reason::TargetGone => Self::TargetGone,
            Reason::Despawned => Self::Despawned,
            Reason::Redefined => Self::Redefined,
            _ => Self::Cancelled,
        }
    }
}

/// What happened in the last tick, in order. The array lasts until the engine's next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_events(engine: *mut WbEngine, events: *mut *const WbEvent, count: *mut usize) -> WbResult {
    with(engine, |Host { core, lent }| {
        let (events, count) = (out(events, "events")?, out(count, "count")?);
        if lent.events.is_empty() {
            let all = lent.report.iter().flat_map(Report::events);
            lent.events.extend(all.map(|event| translate(event, &mut core.names)));
        }
        events.write(lent.events.as_ptr());
        count.write(lent.events.len());
        Ok(())
    })
}
