//! Reads the world to find which orders are accepted, refused or over.

use crate::OrderCommit;
use warband_core::{Entity, Schedule, Slot, Tick, parallel};
use warband_expr::{Context, Scope};
use warband_world::{TargetWatch, WorldReader};

use super::{Desk, Held, OrderId, OrderState, Orders, Stage};

/// The fewest receivers that are worth a thread.
const LEAST_SHARE: usize = 256;

/// What this tick's checks of orders have found.
#[derive(Default)]
pub struct OrderChecks {
    due: Vec<Slot>,
    shares: Vec<Share>,
}

#[derive(Default)]
struct Share {
    verdicts: Vec<(Slot, OrderId, Verdict)>,
    /// When each receiver is next checked, unless that depends on its verdicts.
    next_checks: Vec<(Slot, Option<Tick>)>,
}

#[derive(Clone, Copy)]
enum Verdict {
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
        self.book.checks.due(reader.now, due);
        parallel::map(due, LEAST_SHARE, shares, |due, Share { verdicts, next_checks }| {
            for &slot in due {
                let before = verdicts.len();
                self.check(entities.entity(slot), &self.desks[slot], reader, |id, it| verdicts.push((slot, id, it)));
                next_checks.push((slot, (verdicts.len() == before).then(|| self.next_check(slot, reader.now))));
            }
        });
    }

    /// Acts on what the checks found.
    pub fn apply_checks(&mut self, checks: &mut OrderChecks, commit: &mut OrderCommit<'_>) {
        for (slot, id, verdict) in checks.shares.iter_mut().flat_map(|share| share.verdicts.drain(..)) {
            match verdict {
                Verdict::Accept(context) => self.accept(slot, id, context, commit),
                Verdict::Refresh(context) => self.aim(slot, id, context, commit),
                Verdict::End(state) => self.end(slot, id, state, false, commit),
                Verdict::Outranked => self.end(slot, id, OrderState::Refused, true, commit),
            }
        }
        for (slot, next) in checks.shares.iter_mut().flat_map(|share| share.next_checks.drain(..)) {
            self.book.checks.set(slot, next.unwrap_or_else(|| self.next_check(slot, commit.now)));
        }
    }

    fn next_check(&self, slot: Slot, now: Tick) -> Tick {
        let desk = &self.desks[slot];
        let periodic =
            desk.in_force().map(|order| order.refresh.min(Schedule::staggered(slot, now, self.terms(order).period)));
        desk.orders.iter().map(|order| order.deadline).chain(periodic).min().unwrap_or(Schedule::NEVER)
    }

    fn check(&self, me: Entity, desk: &Desk, reader: &WorldReader<'_>, mut rule: impl FnMut(OrderId, Verdict)) {
        // The order that is in force, and whether any is ahead of the next, once the verdicts so far are applied.
        let (mut in_force, mut is_behind) = (None, false);
        for held in &desk.orders {
            let mut order = *held;
            let is_up = !(order.queue && is_behind) && reader.now < order.deadline;
            let verdict = match order.stage {
                Stage::InForce => self.refresh(me, &order, reader),
                Stage::Arrived if is_up => Some(self.consider(me, &order, in_force, reader)),
                _ => None,
            };
            verdict.inspect(|&verdict| rule(order.id, verdict));
            match verdict {
                Some(Verdict::End(_) | Verdict::Outranked) => continue,
                Some(Verdict::Accept(context)) => {
                    (order.stage, order.context) = (Stage::InForce, context);
                    (in_force, is_behind) = (None, false);
                }
                Some(Verdict::Refresh(context)) => {
                    if order.context.target != context.target {
                        order.watch = TargetWatch::default();
                    }
                    order.context = context;
                }
                None => {}
            }
            match self.ending(me, &order, reader) {
                Some(state) => rule(order.id, Verdict::End(state)),
                None if order.stage == Stage::InForce => (in_force, is_behind) = (Some(held), true),
                None => is_behind = true,
            }
        }
    }

    fn consider(&self, me: Entity, order: &Held, in_force: Option<&Held>, reader: &WorldReader<'_>) -> Verdict {
        if in_force.is_some_and(|other| other.priority > order.priority && self.issuer(other) != self.issuer(order)) {
            return Verdict::Outranked;
        }
        let (terms, entities) = (self.terms(order), reader.entities);
        let can_think = entities.slot(me).is_some_and(|slot| entities.kind(slot).think.is_some());
        let context = terms.context.apply(reader, &Scope::new(me, order.context));
        let is_willing = |&context: &Context| can_think && !reader.holds(terms.refuse, &Scope::new(me, context));
        context.filter(is_willing).map_or(Verdict::End(OrderState::Refused), Verdict::Accept)
    }

    /// A context that cannot be computed now, or has hardly changed, stays as it was.
    fn refresh(&self, me: Entity, order: &Held, reader: &WorldReader<'_>) -> Option<Verdict> {
        let batch = (order.refresh <= reader.now).then(|| self.book.batches.get(&order.id))??;
        let terms = self.terms(order);
        let computed = || terms.context.apply(reader, &Scope::new(me, batch.issue.context));
        let fresh = (terms.refresh != Schedule::NEVER).then(computed).flatten().unwrap_or(order.context);
        let is_near = fresh.place.distance(order.context.place) <= terms.tolerance;
        Some(Verdict::Refresh(if is_near { Context { place: order.context.place, ..fresh } } else { fresh }))
    }

    fn ending(&self, me: Entity, order: &Held, reader: &WorldReader<'_>) -> Option<OrderState> {
        let (terms, scope) = (self.terms(order), Scope::new(me, order.context));
        if order.stage == Stage::InForce {
            if terms.done.is_some_and(|done| reader.holds(done, &scope)) {
                return Some(OrderState::Done);
            }
            let is_spent = terms.attempts > 0 && order.failures >= terms.attempts;
            if is_spent || reader.holds(terms.failed, &scope) || order.has_lost_its_target(reader.entities) {
                return Some(OrderState::Failed);
            }
        }
        (order.deadline <= reader.now).then_some(OrderState::Expired)
    }
}
