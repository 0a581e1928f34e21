//! Orders that give their receivers a goal.

use warband_behavior::{Numbered, Origin, Outcome, Post};
use warband_brain::{Goals, Imposition};
use warband_core::{Entity, Slot};

use super::{Held, Orders, Stage};

/// A receiver has one order in force, so one origin serves for all.
const BY: Origin = Origin { source: Orders::SOURCE, key: 0 };

impl Held {
    /// Has the receiver pursue a goal for this order, or with [`Entity::NONE`] stop pursuing one.
    pub(super) fn impose(&mut self, goal: Entity, receiver: Entity, post: &mut Post<'_>) {
        let imposition =
            Imposition { by: BY, goal, context: self.context, priority: Some(self.priority), persists: false };
        match (std::mem::replace(&mut self.pursues, goal != Entity::NONE), goal) {
            (false, Entity::NONE) => {}
            (_, Entity::NONE) => _ = post.with(|goals: &mut Goals, post| goals.withdraw(receiver, BY, post)),
            _ => _ = post.with(|goals: &mut Goals, post| goals.impose(receiver, imposition, post)),
        }
    }
}

impl Orders {
    /// Counts each goal that has ended as an attempt at its order. If the order goes on, so will the goal, a period later.
    pub(super) fn hear_verdicts(&mut self, post: &mut Post<'_>) {
        let verdicts: Vec<_> =
            post.get::<Goals>().verdicts().iter().filter(|verdict| verdict.by == BY).copied().collect();
        for verdict in verdicts {
            let Some(slot) = post.census.slot(verdict.agent) else { continue };
            let order = self.desks.get_mut(slot).and_then(|desk| desk.orders.first_mut());
            let Some(order) = order.filter(|order| order.pursues) else { continue };
            let terms = &self.terms[usize::from(order.terms)];
            if terms.goal != verdict.goal {
                continue;
            }
            (order.pursues, order.refresh) = (false, order.refresh.min(post.now.saturating_add(terms.period)));
            self.note_attempt(slot, if verdict.reached { Outcome::Done } else { Outcome::Failed }, post);
        }
    }

    /// Fits a restored order in force, whose goal was `old_goal`, to the goal and the refreshing that it now has.
    pub(super) fn refit(&mut self, slot: Slot, old_goal: Entity, post: &mut Post<'_>) {
        let first = self.desks.get_mut(slot).and_then(|desk| desk.orders.first_mut());
        let Some(order) = first.filter(|order| order.stage == Stage::InForce) else { return };
        let terms = &self.terms[usize::from(order.terms)];
        let is_between_goals = !order.pursues && order.refresh <= post.now.saturating_add(terms.period);
        let pursued = if order.pursues { old_goal } else { Entity::NONE };
        if pursued != terms.goal && !is_between_goals {
            order.impose(terms.goal, post.census.entity(slot), post);
        }
        order.refresh = order.refresh.min(post.now.saturating_add(terms.refresh));
    }
}
