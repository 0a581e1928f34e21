//! An order's life, from its issue to each of its ends.

use crate::OrderCommit;
use thin_vec::ThinVec;
use warband_core::{Entity, Name, Slot};
use warband_expr::Context;
use warband_world::{Commit, TargetWatch};

use super::batch::{Batch, Call};
use super::{Held, Issue, OrderId, OrderState, Orders, Report, Stage};

/// However few agents there are, this many orders can arrive in one tick.
const LEAST_ARRIVALS: usize = 512;
/// The part of all agents that can be given orders in one tick. The rest wait, so that no tick has them all think.
const ARRIVING_SHARE: usize = 24;

impl Orders {
    /// Gives the order of this name to each receiver. One that the issuer does not command refuses.
    pub fn issue(&mut self, name: Name, receivers: &[Entity], issue: Issue, commit: &mut OrderCommit<'_>) -> OrderId {
        let id = self.open_batch(name, issue, None);
        self.dispatch(id, receivers, commit);
        self.take_stock(id, commit);
        id
    }

    /// Takes an order back from all who still hold it.
    pub fn withdraw(&mut self, id: OrderId, commit: &mut OrderCommit<'_>) {
        let receivers = self.book.batches.get_mut(&id).map(|batch| std::mem::take(&mut batch.receivers));
        receivers.into_iter().flatten().for_each(|receiver| self.withdraw_from(receiver, id, commit));
    }

    /// Takes an order back from one receiver, if it holds it.
    pub fn withdraw_from(&mut self, receiver: Entity, id: OrderId, commit: &mut OrderCommit<'_>) {
        if let Some(slot) = commit.entities.slot(receiver) {
            self.end(slot, id, OrderState::Withdrawn, true, commit);
        }
    }

    pub(super) fn open_batch(&mut self, name: Name, issue: Issue, call: Option<Call>) -> OrderId {
        let id = OrderId(self.book.issued);
        self.book.issued = id.0.wrapping_add(1);
        let batch = Batch { name, issue, receivers: Vec::new(), open: 0, done: 0, failed: 0, call, has_claims: false };
        self.file(id, Box::new(batch));
        id
    }

    /// Sends a batch's order to more receivers. The caller then takes stock.
    pub(super) fn dispatch(&mut self, id: OrderId, receivers: &[Entity], commit: &mut OrderCommit<'_>) {
        let Some(order) = self.draft(id, commit) else { return };
        let arrival = commit.now.saturating_add(self.terms(&order).delay);
        let (name, issuer) = (self.terms(&order).name, self.issuer(&order));
        let mut sent = Vec::with_capacity(receivers.len());
        let entities = commit.entities;
        for (receiver, slot) in receivers.iter().filter_map(|&it| Some((it, entities.slot(it)?))) {
            let orders = &mut self.desks[slot].orders;
            if orders.last().is_some_and(|held| held.id == id) {
                continue;
            }
            commit.notify(receiver, OrderState::Issued.notice(), name, order.context);
            let has_room = orders.len() < Self::MAX_HELD || !order.queue;
            if has_room && (issuer == Entity::NONE || commit.membership.commands(issuer, receiver, commit.entities)) {
                orders.reserve_exact(1);
                orders.push(order);
                self.book.checks.hasten(slot, order.deadline);
                sent.push(receiver);
            } else {
                commit.notify(receiver, OrderState::Refused.notice(), name, order.context);
            }
        }
        self.book.dispatches.entry(arrival).or_default().extend(sent.iter().map(|&receiver| (receiver, id)));
        self.count_open(id, sent.len() as i32);
        self.book.batches.entry(id).and_modify(|batch| batch.receivers.append(&mut sent));
    }

    /// A batch's order as it is sent now.
    fn draft(&self, id: OrderId, commit: &Commit<'_>) -> Option<Held> {
        let batch = self.book.batches.get(&id)?;
        let index = self.terms_named(batch.name)?;
        let terms = &self.terms[usize::from(index)];
        Some(Held {
            id,
            context: batch.issue.context,
            priority: batch.issue.priority.unwrap_or(terms.priority),
            since: commit.now,
            deadline: commit.now.saturating_add(terms.expires),
            refresh: 0,
            terms: index,
            failures: 0,
            stage: Stage::Sent,
            queue: batch.issue.queue,
            pursues: false,
            watch: TargetWatch::default(),
        })
    }

    /// Delivers the reports that are due, and as many of the orders as one tick can take.
    pub fn deliver(&mut self, commit: &mut OrderCommit<'_>) {
        while let Some(reports) = self.book.reports.first_entry().filter(|due| *due.key() <= commit.now) {
            reports.remove().into_iter().for_each(|report| self.receive(report, commit));
        }
        let mut budget = LEAST_ARRIVALS.max(commit.entities.roster().len() / ARRIVING_SHARE);
        while let Some(mut due) =
            self.book.dispatches.first_entry().filter(|due| *due.key() <= commit.now && budget > 0)
        {
            let Some((receiver, id)) = due.get_mut().pop_front() else {
                due.remove();
                continue;
            };
            let Some(slot) = commit.entities.slot(receiver) else { continue };
            if let Some(order) = self.desks[slot].orders.iter_mut().find(|order| order.id == id) {
                order.stage = order.stage.max(Stage::Arrived);
                self.book.checks.hasten(slot, commit.now);
                budget -= 1;
            }
        }
    }

    /// Puts an order in force, in place of those given before it.
    pub(super) fn accept(&mut self, slot: Slot, id: OrderId, context: Context, commit: &mut OrderCommit<'_>) {
        while self.desks[slot].find(id).is_some_and(|at| at > 0) {
            let replaced = self.desks[slot].orders[0].id;
            self.end(slot, replaced, OrderState::Withdrawn, true, commit);
        }
        self.aim(slot, id, context, commit);
        let Some(order) = self.desks[slot].orders.first_mut().filter(|order| order.id == id) else { return };
        (order.stage, order.since) = (Stage::InForce, commit.now);
        let order = *order;
        self.report(slot, &order, OrderState::Accepted, false, commit);
    }

    /// Gives a receiver's first order a context that has just been computed.
    pub(super) fn aim(&mut self, slot: Slot, id: OrderId, context: Context, commit: &mut OrderCommit<'_>) {
        let Some(order) = self.desks[slot].orders.first_mut().filter(|order| order.id == id) else {
            return;
        };
        let terms = &self.terms[usize::from(order.terms)];
        order.refresh = commit.now.saturating_add(terms.refresh);
        let lacks_its_goal = !order.pursues && terms.goal != Name::NONE;
        if order.stage != Stage::InForce || order.context != context || lacks_its_goal {
            if !order.watch.is_watching() || order.context.target != context.target {
                order.watch = TargetWatch::begin(context.target, commit.entities);
            }
            order.context = context;
            order.impose(terms.goal, commit.entities.entity(slot), commit);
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
        let Some(desk) = self.desks.get_mut(slot) else { return };
        let Some(mut order) = desk.find(id).map(|at| desk.orders.remove(at)) else { return };
        if desk.orders.is_empty() {
            desk.orders = ThinVec::new();
        } else {
            desk.orders.shrink_to_fit();
            self.book.checks.hasten(slot, commit.now);
        }
        if order.stage == Stage::InForce {
            order.impose(Name::NONE, commit.entities.entity(slot), commit);
            commit.engine.wake(commit.engine.entities.entity(slot));
        }
        self.report(slot, &order, state, is_excused, commit);
    }

    fn report(&mut self, slot: Slot, order: &Held, state: OrderState, is_excused: bool, commit: &mut OrderCommit<'_>) {
        let report =
            Report { from: commit.entities.entity(slot), id: order.id, name: self.name_of(order), state, is_excused };
        commit.notify(report.from, state.notice(), report.name, order.context);
        match if state == OrderState::Withdrawn { 0 } else { self.terms(order).delay } {
            0 => self.receive(report, commit),
            delay => self.book.reports.entry(commit.now.saturating_add(delay)).or_default().push(report),
        }
    }

    /// Withdraws the orders that an entity which has changed owner, and those below it, hold from former superiors.
    pub(crate) fn cut_off(&mut self, moved: Entity, commit: &mut OrderCommit<'_>) {
        if self.book.batches.is_empty() {
            return;
        }
        let (tree, entities, orders) = (commit.membership, commit.entities, &*self);
        let orphans_of = |it| {
            let is_cut_off = move |issuer: Entity| issuer != Entity::NONE && !tree.commands(issuer, it, entities);
            let held = orders.desk(it, entities).into_iter().flat_map(|desk| &desk.orders);
            held.filter(move |order| is_cut_off(orders.issuer(order))).map(move |order| (it, order.id))
        };
        let orphans: Vec<_> = tree.below(moved, entities).chain([moved]).flat_map(orphans_of).collect();
        orphans.into_iter().for_each(|(receiver, id)| self.withdraw_from(receiver, id, commit));
    }

    /// Fails the orders that an entity which is being despawned holds, and withdraws those that it gave.
    pub(crate) fn retire(&mut self, slot: Slot, entity: Entity, commit: &mut OrderCommit<'_>) {
        while let Some(order) = self.desks[slot].orders.last() {
            self.end(slot, order.id, OrderState::Failed, true, commit);
        }
        let given = self.index.by_issuer.range((entity, OrderId(0))..=(entity, OrderId(u64::MAX)));
        for id in given.map(|&(_, id)| id).collect::<Vec<_>>() {
            self.withdraw(id, commit);
            // Nobody is left to hear the reports that are on their way.
            self.count_open(id, -(self.book.batches.get(&id).map_or(0, |batch| batch.open) as i32));
            self.take_stock(id, commit);
        }
    }
}
