//! An order's life, from its issue to each of its ends.

use thin_vec::ThinVec;
use warband_core::{Entity, Name, Slot};
use warband_expr::Context;
use warband_world::{Commit, TargetStatus};
use warband_world::{Event, FailureTexts, Notice};

use super::batch::{IssuingCall, OrderBatch};
use super::{Issue, OrderId, OrderStage, OrderState, OrderStateReport, Orders, QueuedOrder};
use crate::OrderCommit;

/// However few agents there are, this many orders can arrive in one tick.
const LEAST_ARRIVALS: usize = 512;
/// Orders can arrive for one in this many agents in a tick. The rest wait, so that they do not all think at once.
const ARRIVING_SHARE: usize = 24;

impl Orders {
    /// Gives the order of this name to each receiver. One that the issuer does not command refuses.
    pub fn issue(&mut self, name: Name, receivers: &[Entity], issue: Issue, commit: &mut OrderCommit<'_>) -> OrderId {
        let id = self.open_batch(name, issue, None);
        self.dispatch(id, receivers, commit);
        self.update_batch(id, commit);
        id
    }

    /// Takes an order back from all who still hold it.
    pub fn withdraw(&mut self, id: OrderId, commit: &mut OrderCommit<'_>) {
        let receivers = self.issued.batches.get_mut(&id).map(|batch| std::mem::take(&mut batch.receivers));
        receivers.into_iter().flatten().for_each(|receiver| self.withdraw_from(receiver, id, commit));
    }

    /// Takes an order back from one receiver, if it holds it.
    pub fn withdraw_from(&mut self, receiver: Entity, id: OrderId, commit: &mut OrderCommit<'_>) {
        if let Some(slot) = commit.entities.slot(receiver) {
            self.end(slot, id, OrderState::Withdrawn, true, commit);
        }
    }

    pub(crate) fn new_id(&mut self) -> OrderId {
        let id = OrderId(self.issued.count);
        self.issued.count = id.0.wrapping_add(1);
        id
    }

    pub(super) fn open_batch(&mut self, name: Name, issue: Issue, call: Option<IssuingCall>) -> OrderId {
        let id = self.new_id();
        let batch =
            OrderBatch { name, issue, receivers: Vec::new(), open: 0, done: 0, failed: 0, call, has_claims: false };
        self.insert_batch(id, Box::new(batch));
        id
    }

    /// Sends a batch's order to more receivers. The caller must then call [`update_batch`](Self::update_batch).
    pub(super) fn dispatch(&mut self, id: OrderId, receivers: &[Entity], commit: &mut OrderCommit<'_>) {
        let Some(order) = self.new_order(id, commit) else { return };
        let arrival = commit.now.saturating_add(self.definition(&order).delay);
        let name = self.definition(&order).name;
        let issuer = self.issuer(&order);
        let mut sent = Vec::with_capacity(receivers.len());
        let entities = commit.entities;
        for (receiver, slot) in receivers.iter().filter_map(|&it| Some((it, entities.slot(it)?))) {
            let orders = &mut self.queues[slot].orders;
            if orders.last().is_some_and(|held| held.id == id) {
                continue;
            }
            commit.notify(receiver, OrderState::Issued.notice(), name, order.context);
            let has_room = orders.len() < Self::MAX_HELD || !order.queue;
            if has_room && (issuer == Entity::NONE || commit.membership.commands(issuer, receiver, commit.entities)) {
                orders.reserve_exact(1);
                orders.push(order);
                commit.refer(slot, [order.context.target, order.context.item]);
                self.issued.checks.hasten(slot, order.deadline);
                sent.push(receiver);
            } else {
                commit.notify(receiver, OrderState::Refused.notice(), name, order.context);
            }
        }
        self.issued.in_transit.entry(arrival).or_default().extend(sent.iter().map(|&receiver| (receiver, id)));
        self.count_open(id, sent.len() as i32);
        if let Some(OrderBatch { receivers, .. }) = self.issued.batches.get_mut(&id).map(Box::as_mut) {
            // Most orders gain no receivers after their first, so those get no more room than they need.
            receivers.reserve_exact(if receivers.is_empty() { sent.len() } else { 0 });
            receivers.append(&mut sent);
        }
    }

    /// A batch's order as it is sent now, unless what it is about has been despawned.
    fn new_order(&self, id: OrderId, commit: &Commit<'_>) -> Option<QueuedOrder> {
        let batch = self.issued.batches.get(&id).filter(|batch| batch.issue.context.target != Entity::GONE)?;
        let index = self.definition_named(batch.name)?;
        let definition = &self.definitions[usize::from(index)];
        Some(QueuedOrder {
            id,
            context: batch.issue.context,
            priority: batch.issue.priority.unwrap_or(definition.priority),
            since: commit.now,
            deadline: commit.now.saturating_add(definition.expires),
            refresh: 0,
            definition: index,
            failures: 0,
            stage: OrderStage::Sent,
            queue: batch.issue.queue,
            pursues: false,
            target_status: TargetStatus::Valid,
        })
    }

    /// Delivers the reports that are due, and as many of the orders as one tick can take.
    pub fn deliver(&mut self, commit: &mut OrderCommit<'_>) {
        while let Some(reports) = self.issued.reports.first_entry().filter(|due| *due.key() <= commit.now) {
            reports.remove().into_iter().for_each(|report| self.receive(report, commit));
        }
        let mut budget = LEAST_ARRIVALS.max(commit.entities.roster().len() / ARRIVING_SHARE);
        while let Some(mut due) =
            self.issued.in_transit.first_entry().filter(|due| *due.key() <= commit.now && budget > 0)
        {
            let Some((receiver, id)) = due.get_mut().pop_front() else {
                due.remove();
                continue;
            };
            let Some(slot) = commit.entities.slot(receiver) else { continue };
            if let Some(order) = self.queues[slot].orders.iter_mut().find(|order| order.id == id) {
                order.stage = order.stage.max(OrderStage::Arrived);
                self.issued.checks.hasten(slot, commit.now);
                budget -= 1;
            }
        }
    }

    /// Puts an order in force, in place of those given before it.
    pub(super) fn accept(&mut self, slot: Slot, id: OrderId, context: Context, commit: &mut OrderCommit<'_>) {
        while self.queues[slot].find(id).is_some_and(|at| at > 0) {
            let replaced = self.queues[slot].orders[0].id;
            self.end(slot, replaced, OrderState::Withdrawn, true, commit);
        }
        self.set_context(slot, id, context, commit);
        let Some(order) = self.queues[slot].orders.first_mut().filter(|order| order.id == id) else { return };
        (order.stage, order.since) = (OrderStage::InForce, commit.now);
        let order = *order;
        self.report(slot, &order, OrderState::Accepted, false, commit);
    }

    /// Gives a receiver's first order a context that has just been computed.
    pub(super) fn set_context(&mut self, slot: Slot, id: OrderId, context: Context, commit: &mut OrderCommit<'_>) {
        let Some(order) = self.queues[slot].orders.first_mut().filter(|order| order.id == id) else {
            return;
        };
        let definition = &self.definitions[usize::from(order.definition)];
        order.refresh = commit.now.saturating_add(definition.refresh);
        let lacks_its_goal = !order.pursues && definition.goal != Name::NONE;
        if order.stage != OrderStage::InForce || order.context != context || lacks_its_goal {
            commit.refer(slot, [context.target, context.item]);
            order.context = context;
            order.impose(definition.goal, commit.entities.entity(slot), commit);
            commit.engine.wake(commit.engine.entities.entity(slot));
        }
    }

    /// Ends an order, if the receiver holds it.
    pub(super) fn end(
        &mut self,
        slot: Slot,
        id: OrderId,
        state: OrderState,
        is_excused: bool,
        commit: &mut OrderCommit<'_>,
    ) {
        let Some(queue) = self.queues.get_mut(slot) else { return };
        let Some(mut order) = queue.find(id).map(|at| queue.orders.remove(at)) else { return };
        if queue.orders.is_empty() {
            queue.orders = ThinVec::new();
        } else {
            queue.orders.shrink_to_fit();
            self.issued.checks.hasten(slot, commit.now);
        }
        if order.stage == OrderStage::InForce {
            order.impose(Name::NONE, commit.entities.entity(slot), commit);
            commit.engine.wake(commit.engine.entities.entity(slot));
        }
        self.report(slot, &order, state, is_excused, commit);
    }

    fn report(
        &mut self,
        slot: Slot,
        order: &QueuedOrder,
        state: OrderState,
        is_excused: bool,
        commit: &mut OrderCommit<'_>,
    ) {
        let report = OrderStateReport {
            from: commit.entities.entity(slot),
            id: order.id,
            name: self.name_of(order),
            state,
            is_excused,
        };
        let why = if state == OrderState::Failed { self.why_failed(order, is_excused) } else { Name::NONE };
        let notice = Notice::new(report.from, state.notice(), report.name.id(), order.context);
        commit.buffer.events.push(Event::Notice(Notice { why: why.id(), ..notice }));
        match if state == OrderState::Withdrawn { 0 } else { self.definition(order).delay } {
            0 => self.receive((report, why), commit),
            delay => self.issued.reports.entry(commit.now.saturating_add(delay)).or_default().push((report, why)),
        }
    }

    fn why_failed(&self, order: &QueuedOrder, is_excused: bool) -> Name {
        let definition = self.definition(order);
        if is_excused {
            definition.reasons.receiver_gone
        } else if order.target_status.is_gone() {
            Name::new(FailureTexts::TARGET_GONE)
        } else if definition.attempts > 0 && order.failures >= definition.attempts {
            definition.reasons.attempts
        } else {
            definition.reasons.condition
        }
    }

    /// Withdraws the orders that an entity which has changed owner, and those below it, hold from former superiors.
    pub(crate) fn cut_off(&mut self, moved: Entity, commit: &mut OrderCommit<'_>) {
        if self.issued.batches.is_empty() {
            return;
        }
        let membership = commit.membership;
        let entities = commit.entities;
        let orders = &*self;
        let orphans_of = |it| {
            let is_cut_off = move |issuer: Entity| issuer != Entity::NONE && !membership.commands(issuer, it, entities);
            let held = orders.order_queue(it, entities).into_iter().flat_map(|queue| &queue.orders);
            held.filter(move |order| is_cut_off(orders.issuer(order))).map(move |order| (it, order.id))
        };
        let orphans: Vec<_> = membership.below(moved, entities).chain([moved]).flat_map(orphans_of).collect();
        orphans.into_iter().for_each(|(receiver, id)| self.withdraw_from(receiver, id, commit));
    }

    /// Fails the orders that an entity which is being despawned holds, and withdraws those that it gave.
    pub(crate) fn retire(&mut self, slot: Slot, entity: Entity, commit: &mut OrderCommit<'_>) {
        while let Some(order) = self.queues[slot].orders.last() {
            self.end(slot, order.id, OrderState::Failed, true, commit);
        }
        let given = self.index.by_issuer.range((entity, OrderId(0))..=(entity, OrderId(u64::MAX)));
        for id in given.map(|&(_, id)| id).collect::<Vec<_>>() {
            self.withdraw(id, commit);
            // Nobody is left to hear the reports that are on their way.
            self.count_open(id, -(self.issued.batches.get(&id).map_or(0, |batch| batch.open) as i32));
            self.update_batch(id, commit);
        }
    }
}
