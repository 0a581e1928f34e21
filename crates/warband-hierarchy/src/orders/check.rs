//! Reads the world to find which orders are accepted, refused or over.

use warband_core::{Entity, Schedule, Slot, Tick, parallel};
use warband_expr::{Context, Scope};
use warband_world::WorldReader;

use super::{OrderId, OrderQueue, OrderStage, OrderState, Orders, QueuedOrder};
use crate::OrderCommit;

/// The fewest receivers that are worth a thread.
const LEAST_SHARE: usize = 128;

/// What this tick's checks of orders have found.
#[derive(Default)]
pub struct OrderChecks {
    due: Vec<Slot>,
    shares: Vec<OrderThreadBuffer>,
}

#[derive(Default)]
struct OrderThreadBuffer {
    results: Vec<(Slot, OrderId, CheckResult)>,
    /// When each receiver is next checked, unless that depends on its verdicts.
    next_checks: Vec<(Slot, Option<Tick>)>,
}

#[derive(Clone, Copy)]
enum CheckResult {
    Accept(Context),
    Refresh(Context),
    End(OrderState),
    /// Refused, because another commander's order of a higher priority is in force.
    Outranked,
}

impl Orders {
    /// Finds which orders are accepted, refused or over, for the receivers whose check is due.
    pub fn check_all(&self, reader: &WorldReader<'_>, OrderChecks { due, shares }: &mut OrderChecks) {
        let entities = reader.entities;
        self.issued.checks.due(reader.now, due);
        parallel::map(due, LEAST_SHARE, shares, |due, OrderThreadBuffer { results, next_checks }| {
            for &slot in due {
                let before = results.len();
                self.check(entities.entity(slot), &self.queues[slot], reader, |id, it| results.push((slot, id, it)));
                next_checks.push((slot, (results.len() == before).then(|| self.next_check(slot, reader.now))));
            }
        });
    }

    /// Acts on what the checks found.
    pub fn apply_checks(&mut self, checks: &mut OrderChecks, commit: &mut OrderCommit<'_>) {
        for (slot, id, result) in checks.shares.iter_mut().flat_map(|share| share.results.drain(..)) {
            match result {
                CheckResult::Accept(context) => self.accept(slot, id, context, commit),
                CheckResult::Refresh(context) => self.set_context(slot, id, context, commit),
                CheckResult::End(state) => self.end(slot, id, state, false, commit),
                CheckResult::Outranked => self.end(slot, id, OrderState::Refused, true, commit),
            }
        }
        for (slot, next) in checks.shares.iter_mut().flat_map(|share| share.next_checks.drain(..)) {
            self.issued.checks.set(slot, next.unwrap_or_else(|| self.next_check(slot, commit.now)));
        }
    }

    fn next_check(&self, slot: Slot, now: Tick) -> Tick {
        let queue = &self.queues[slot];
        let periodic = queue
            .in_force()
            .map(|order| order.refresh.min(Schedule::staggered(slot, now, self.definition(order).period)));
        queue.orders.iter().map(|order| order.deadline).chain(periodic).min().unwrap_or(Schedule::NEVER)
    }

    fn check(
        &self,
        me: Entity,
        queue: &OrderQueue,
        reader: &WorldReader<'_>,
        mut found: impl FnMut(OrderId, CheckResult),
    ) {
        // The order that is in force, and whether any is ahead of the next, once the verdicts so far are applied.
        let mut in_force = None;
        let mut is_behind = false;
        for held in &queue.orders {
            let mut order = *held;
            let is_next = !(order.queue && is_behind) && reader.now < order.deadline;
            let result = match order.stage {
                _ if order.target_status.is_gone() => self.result_without_target(me, &order, queue, reader),
                OrderStage::InForce => self.refresh(me, &order, reader),
                OrderStage::Arrived if is_next => Some(self.consider(me, &order, in_force, reader)),
                _ => None,
            };
            result.inspect(|&result| found(order.id, result));
            match result {
                Some(CheckResult::End(_) | CheckResult::Outranked) => continue,
                Some(CheckResult::Accept(context)) => {
                    (order.stage, order.context) = (OrderStage::InForce, context);
                    (in_force, is_behind) = (None, false);
                }
                Some(CheckResult::Refresh(context)) => order.context = context,
                None => {}
            }
            match self.ending(me, &order, reader) {
                Some(state) => found(order.id, CheckResult::End(state)),
                None if order.stage == OrderStage::InForce => (in_force, is_behind) = (Some(held), true),
                None => is_behind = true,
            }
        }
    }

    /// How an order in force ends now that its target has been despawned. If an action of its can make it done, that is left
    /// until the action has stopped, since the game may have finished it.
    fn result_without_target(
        &self,
        me: Entity,
        order: &QueuedOrder,
        queue: &OrderQueue,
        reader: &WorldReader<'_>,
    ) -> Option<CheckResult> {
        let Some(done) = self.definition(order).done else {
            return (queue.working == 0).then_some(CheckResult::End(OrderState::Failed));
        };
        let is_reused = |id| reader.entities.was_spawned_after(id, order.since);
        let target = Some(order.context.target).filter(|&id| !is_reused(id)).unwrap_or_default();
        let is_done = reader.holds(done, &Scope::new(me, Context { target, ..order.context }));
        Some(CheckResult::End(if is_done { OrderState::Done } else { OrderState::Failed }))
    }

    fn consider(
        &self,
        me: Entity,
        order: &QueuedOrder,
        in_force: Option<&QueuedOrder>,
        reader: &WorldReader<'_>,
    ) -> CheckResult {
        if in_force.is_some_and(|other| other.priority > order.priority && self.issuer(other) != self.issuer(order)) {
            return CheckResult::Outranked;
        }
        let definition = self.definition(order);
        let entities = reader.entities;
        let can_think = entities.slot(me).is_some_and(|slot| entities.kind(slot).think.is_some());
        let context = definition.context.apply(reader, &Scope::new(me, order.context));
        let is_willing = |&context: &Context| can_think && !reader.holds(definition.refuse, &Scope::new(me, context));
        context.filter(is_willing).map_or(CheckResult::End(OrderState::Refused), CheckResult::Accept)
    }

    /// A context that cannot be computed now, or has hardly changed, stays as it was.
    fn refresh(&self, me: Entity, order: &QueuedOrder, reader: &WorldReader<'_>) -> Option<CheckResult> {
        let batch = (order.refresh <= reader.now).then(|| self.issued.batches.get(&order.id))??;
        let definition = self.definition(order);
        let computed = || definition.context.apply(reader, &Scope::new(me, batch.issue.context));
        let fresh = (definition.refresh != Schedule::NEVER).then(computed).flatten().unwrap_or(order.context);
        let is_near =
            fresh.place.distance(order.context.place) <= definition.tolerance * reader.map.transform().cell_size();
        Some(CheckResult::Refresh(if is_near { Context { place: order.context.place, ..fresh } } else { fresh }))
    }

    fn ending(&self, me: Entity, order: &QueuedOrder, reader: &WorldReader<'_>) -> Option<OrderState> {
        let definition = self.definition(order);
        let scope = Scope::new(me, order.context);
        if order.stage == OrderStage::InForce && !order.target_status.is_gone() {
            if definition.done.is_some_and(|done| reader.holds(done, &scope)) {
                return Some(OrderState::Done);
            }
            let is_spent = definition.attempts > 0 && order.failures >= definition.attempts;
            if is_spent || reader.holds(definition.failed, &scope) {
                return Some(OrderState::Failed);
            }
        }
        (order.deadline <= reader.now).then_some(OrderState::Expired)
    }
}
