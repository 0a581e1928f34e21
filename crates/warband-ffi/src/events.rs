//! A tick's events. They are converted to C structs only when asked for.

use std::collections::BTreeMap;

use warband::{Entity, Event, Reason, Report, Stopped};

use crate::handles::{WbEngine, with_engine};
use crate::instance::Instance;
use crate::names::intern;
use crate::pointers::out;
use crate::result::WbResult;
use crate::values::{WB_NONE, WbContext};

/// The kinds of event.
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
    /// The event is not a stop.
    None = 0,
    /// Its body finished.
    Done = 1,
    /// Its body failed.
    Failed = 2,
    /// It made no progress for as long as its timeout.
    TimedOut = 3,
    /// The game refused one of its commands.
    Rejected = 4,
    /// Another action outscored it by the hysteresis `margin`.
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
    /// Its kind.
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
    /// Of a stop that failed, timed out or was rejected: the name of the leaf that failed. Otherwise `WB_NONE`.
    pub leaf: u64,
    /// The name of the reason for that failure or for a failed order, or `WB_NONE`. `wb_text` has both texts until the next tick.
    pub why: u64,
}

fn translate(event: &Event, names: &mut BTreeMap<Entity, String>) -> WbEvent {
    let (kind, reason, name, subject, context, score) = match event {
        Event::Started(it) => (WbEventKind::Started, WbReason::None, it.action.0, WB_NONE, it.context, it.score),
        Event::Stopped(it) => (WbEventKind::Stopped, it.reason.into(), it.action.0, WB_NONE, it.context, 0.0),
        Event::Notice(it) => {
            (WbEventKind::Notice, WbReason::None, intern(names, &it.what), it.subject.0, it.context, 0.0)
        }
    };
    let (leaf, why) = match event {
        Event::Stopped(Stopped { failure: Some(failure), .. }) => (failure.leaf.0, failure.why.0),
        Event::Notice(notice) => (WB_NONE, notice.why.0),
        _ => (WB_NONE, WB_NONE),
    };
    WbEvent { kind, reason, agent: event.agent().0, name, subject, context: context.into(), score, leaf, why }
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
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_events(engine: *mut WbEngine, events: *mut *const WbEvent, count: *mut usize) -> WbResult {
    with_engine(engine, |Instance { state, outputs }| {
        let events = out(events, "events")?;
        let count = out(count, "count")?;
        if outputs.events.is_empty() {
            let all = outputs.report.iter().flat_map(Report::events);
            outputs.events.extend(all.map(|event| translate(event, &mut state.names)));
        }
        events.write(outputs.events.as_ptr());
        count.write(outputs.events.len());
        Ok(())
    })
}
