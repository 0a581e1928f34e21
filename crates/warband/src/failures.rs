//! Failing a call with a reason, and asking what has failed.

use std::fmt;

use serde::Serialize;
use warband_behavior::{FailedLeaf, FailureRecord};
use warband_core::{Entity, Name, Slot, Tick};
use warband_expr::World;
use warband_world::{Event, Ticket};

use crate::recording::Call;
use crate::state::{EngineState, Trackers};
use crate::{Engine, Error};

/// The latest failure in one of an agent's actions. `Display` writes its leaf and its reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FailureReport {
    /// The action's name.
    pub action: String,
    /// The call or other node of its body that failed.
    pub leaf: String,
    /// The reason.
    pub why: String,
    /// When.
    pub tick: Tick,
    /// How many failures in a row have had this leaf and reason.
    pub count: u32,
    /// Whether the action has stopped since. A tree may go on after one of its leaves has failed.
    pub has_stopped: bool,
}

impl fmt::Display for FailureReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` failed at tick {}: {}", self.leaf, self.tick, self.why)?;
        if self.count > 1 { write!(f, " ({} times in a row)", self.count) } else { Ok(()) }
    }
}

/// Failures.
impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// Ends a call of a handler as failed, with a reason for a designer to read, such as `out of ammunition`.
    pub fn fail(&mut self, ticket: Ticket, why: &str) -> Result<(), Error> {
        self.log(|| Call::Fail(ticket, why));
        self.state.isolated(|state| {
            let why = state.name_reason(why);
            state.fail(ticket, None, why)
        })
    }

    /// Like [`reject`](Self::reject), with a reason for a designer to read.
    pub fn reject_because(&mut self, ticket: Ticket, why: &str) -> Result<(), Error> {
        self.log(|| Call::RejectBecause(ticket, why));
        self.state.isolated(|state| {
            let why = state.name_reason(why);
            state.reject(ticket, why)
        })
    }

    /// The latest failure in each of an agent's actions that has not been done since, the newest first.
    pub fn failures(&self, agent: Entity) -> Vec<FailureReport> {
        self.state.entities.slot(agent).map(|slot| self.state.failures(slot)).unwrap_or_default()
    }
}

impl EngineState {
    pub(crate) fn name_reason(&mut self, why: &str) -> Name {
        let outbox = self.outbox.get_or_insert_default();
        self.trackers.failure_texts.name(why, &mut outbox.failure_texts)
    }

    /// Says that a receiver has failed an order, and if its attempts ran out, how the last of them failed.
    pub(crate) fn why_order_failed(&self, receiver: Entity, order: Name, why: Name) -> String {
        let rules = self.entities.rules();
        let text =
            |name: Name| rules.program.text(name).or(self.trackers.failure_texts.get(name.id())).unwrap_or_default();
        let Some(slot) = self.entities.slot(receiver) else {
            return format!("a receiver failed `{}`: {}", text(order), text(why));
        };
        let attempted = self.systems.orders.attempted(order, why);
        let is_attempt = |it: &FailureReport| attempted.iter().any(|&action| rules.templates.name(action) == it.action);
        let last = self.failures(slot).into_iter().find(is_attempt);
        let why = last.map_or_else(|| text(why).to_owned(), |last| format!("`{}` failed: {}", last.leaf, last.why));
        format!("the `{}` failed `{}`: {why}", self.entities.kind(slot).name, text(order))
    }

    pub(crate) fn failures(&self, slot: Slot) -> Vec<FailureReport> {
        let texts = &self.trackers.failure_texts;
        let report = |&FailureRecord { template, failure, tick, count, has_stopped }| FailureReport {
            action: self.entities.rules().templates.name(template).to_owned(),
            leaf: self.compiled.behaviors.get(template).leaf_label(failure.leaf, texts).to_owned(),
            why: texts.get(failure.why.id()).unwrap_or_default().to_owned(),
            tick,
            count,
            has_stopped,
        };
        let mut reports: Vec<_> = self.trackers.agents[slot].failures().iter().map(report).collect();
        reports.sort_by_key(|report| std::cmp::Reverse(report.tick));
        reports
    }
}

impl Trackers {
    /// Lets go of the texts that no agent and no waiting event names, if there are many.
    #[inline]
    pub(crate) fn prune_failure_texts(&mut self) {
        self.failure_texts.prune(|| {
            let records = self.agents.iter().flat_map(|(_, agent)| agent.failures());
            let of_records = records.flat_map(|record| match record.failure.leaf {
                FailedLeaf::Named(leaf) => [leaf.id(), record.failure.why.id()],
                _ => [record.failure.why.id(); 2],
            });
            let waiting = self.events.iter().filter_map(|event| match event {
                Event::Stopped(stopped) => stopped.failure,
                _ => None,
            });
            of_records.chain(waiting.flat_map(|failure| [failure.leaf, failure.why])).collect()
        });
    }
}
