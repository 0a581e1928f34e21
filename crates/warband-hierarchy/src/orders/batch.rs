//! The issuer's side of an order: who has it, what has been heard, and the call that waits for it.

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name};
use warband_objects::{Holder, Purpose};
use warband_world::{Request, Status, Ticket};

use super::{Issue, OrderId, OrderState, Orders, ReasonedReport};
use crate::production::OrderEnd;
use crate::{OrderCommit, Production};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct OrderBatch {
    pub(super) name: Name,
    pub(super) issue: Issue,
    /// Those who were given it.
    pub(super) receivers: Vec<Entity>,
    /// How many of them have yet to report an end.
    #[serde(skip)]
    pub(super) open: u32,
    pub(super) done: u32,
    pub(super) failed: u32,
    pub(super) call: Option<IssuingCall>,
    pub(super) has_claims: bool,
}

/// The call of the handler that issued a batch, while it runs.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct IssuingCall {
    pub(super) ticket: Ticket,
    pub(super) wait: OrderWait,
    /// Whether the orders outlive the call.
    pub(super) keep: bool,
    /// The version of the issuer's group from which the receivers were chosen.
    pub(super) version: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum OrderWait {
    /// For this many to be done.
    Quorum(u32),
    /// For all to be done, but for those who are excused.
    All,
    /// For all to end, in whatever way, and one to be done.
    Settled,
}

impl OrderBatch {
    pub(super) fn issuer(&self) -> Entity {
        self.issue.issuer.unwrap_or_default()
    }

    fn status(&self, wait: OrderWait) -> Status {
        match wait {
            OrderWait::Quorum(quorum) if self.done >= quorum => Status::Done,
            OrderWait::Quorum(quorum) if self.done.saturating_add(self.open) < quorum => Status::Failed,
            OrderWait::All if self.failed > 0 => Status::Failed,
            _ if self.open > 0 => Status::Running,
            _ if self.done > 0 => Status::Done,
            _ => Status::Failed,
        }
    }
}

/// Fails a wait for an order, given the report that settled it.
fn failure(ticket: Ticket, last: Option<ReasonedReport>) -> Request {
    if let Some((report, why)) = last.filter(|&(report, why)| why != Name::NONE && !report.is_excused) {
        return Request::FailForReceiver { ticket, receiver: report.from, order: report.name, why };
    }
    let why = match last.map(|(report, _)| (report.state, report.is_excused)) {
        Some((OrderState::Failed, true)) => "a receiver is gone",
        Some((OrderState::Failed, false)) => "a receiver failed the order",
        Some((OrderState::Refused, _)) => "a receiver refused the order",
        Some((OrderState::Expired, _)) => "the order expired",
        Some((OrderState::Withdrawn, _)) => "a receiver left, or was given another order",
        _ => "too few receivers are left to carry the order out",
    };
    Request::Fail(ticket, why)
}

/// Who holds the claims of an order in flight.
pub(crate) fn holder(issuer: Entity, id: OrderId) -> Holder {
    Holder { agent: issuer, purpose: Purpose::Order(id.0) }
}

impl Orders {
    /// Stores a batch and indexes it.
    pub(super) fn insert_batch(&mut self, id: OrderId, batch: Box<OrderBatch>) {
        self.index.by_issuer.insert((batch.issuer(), id));
        self.index.by_call.extend(batch.call.map(|call| ((call.ticket.agent, call.ticket.serial), id)));
        self.issued.batches.insert(id, batch);
    }

    /// Counts more or fewer of a batch's orders as open.
    pub(super) fn count_open(&mut self, id: OrderId, change: i32) {
        let Some(batch) = self.issued.batches.get_mut(&id) else { return };
        batch.open = batch.open.saturating_add_signed(change);
        let key = (batch.issuer(), batch.name);
        let open = self.index.open.entry(key).or_default();
        *open = open.saturating_add_signed(change);
        if *open == 0 {
            self.index.open.remove(&key);
        }
    }

    /// A report reaches the issuer.
    pub(super) fn receive(&mut self, (report, why): ReasonedReport, commit: &mut OrderCommit<'_>) {
        let definition = self.definition_named(report.name);
        if let Some(slot) = commit.entities.slot(report.from) {
            let queue = &mut self.queues[slot];
            (queue.reported, queue.reported_at) = (definition.and(Some(report.state)), commit.now);
            queue.reported_order = definition.unwrap_or_default();
        }
        let Some(batch) = self.issued.batches.get_mut(&report.id) else { return };
        match report.state {
            OrderState::Issued | OrderState::Accepted => return,
            OrderState::Done => batch.done = batch.done.saturating_add(1),
            _ => batch.failed = batch.failed.saturating_add(u32::from(!report.is_excused)),
        }
        if commit.production.is_active() {
            let end = OrderEnd { state: report.state, is_excused: report.is_excused };
            commit.production.hear(report.id, &batch.issue, report.from, end, &commit.engine);
            Production::release_request(report.id, batch.issuer(), commit);
        }
        let issuer = batch.issuer();
        let alerts = definition.is_some_and(|definition| self.definitions[usize::from(definition)].alert);
        if alerts && report.state != OrderState::Withdrawn {
            commit.wake(issuer);
        }
        self.count_open(report.id, -1);
        self.update_batch_after(report.id, Some((report, why)), commit);
    }

    /// Ends the wait for a batch if its outcome is known, and closes it once nothing of it is left.
    pub(super) fn update_batch(&mut self, id: OrderId, commit: &mut OrderCommit<'_>) {
        self.update_batch_after(id, None, commit);
    }

    /// The same, when a receiver has just reported this end.
    fn update_batch_after(&mut self, id: OrderId, last: Option<ReasonedReport>, commit: &mut OrderCommit<'_>) {
        let Some(batch) = self.issued.batches.get_mut(&id) else { return };
        let issuer = batch.issuer();
        if batch.open == 0 && std::mem::take(&mut batch.has_claims) {
            commit.claims.release(holder(issuer, id), commit.engine.entities);
        }
        match batch.call.map(|call| (call.ticket, batch.status(call.wait))) {
            Some((_, Status::Running)) => {}
            Some((ticket, Status::Failed)) => commit.request(failure(ticket, last)),
            Some((ticket, status)) => commit.request(Request::Finish(ticket, status)),
            None if batch.open > 0 => {}
            None => {
                self.issued.batches.remove(&id);
                self.index.by_issuer.remove(&(issuer, id));
            }
        }
    }

    /// The call that issued a batch has stopped.
    pub(super) fn call_stopped(&mut self, ticket: Ticket, commit: &mut OrderCommit<'_>) {
        let Some(id) = self.index.by_call.remove(&(ticket.agent, ticket.serial)) else { return };
        if self.issued.batches.get_mut(&id).and_then(|batch| batch.call.take()).is_some_and(|call| !call.keep) {
            self.withdraw(id, commit);
        }
        self.update_batch(id, commit);
    }
}
