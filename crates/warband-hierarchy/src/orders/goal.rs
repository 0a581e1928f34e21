//! Orders that give their receivers a goal.

use crate::OrderCommit;
use warband_brain::Imposition;
use warband_core::{Entity, Name, Slot};
use warband_world::{Origin, Outcome, SystemId};

use super::{Held, Orders, Stage};

/// A receiver has one order in force, so one origin serves for all.
const BY: Origin = Origin { source: SystemId::Orders.source(), key: 0 };

impl Held {
    /// Has the receiver pursue a goal for this order, or with [`Name::NONE`] stop pursuing one.
    pub(super) fn impose(&mut self, goal: Name, receiver: Entity, commit: &mut OrderCommit<'_>) {
        let imposition =
            Imposition { by: BY, goal, context: self.context, priority: Some(self.priority), persists: false };
        match (std::mem::replace(&mut self.pursues, goal != Name::NONE), goal) {
            (false, Name::NONE) => {}
            (_, Name::NONE) => _ = commit.goals.withdraw(receiver, BY, &mut commit.engine),
            _ => _ = commit.goals.impose(receiver, imposition, &mut commit.engine),
        }
    }
}

impl Orders {
    /// Counts each goal that has ended as an attempt at its order. If the order goes on, so will the goal, a period later.
    pub fn hear_verdicts(&mut self, commit: &mut OrderCommit<'_>) {
        let verdicts: Vec<_> = commit.goals.verdicts().iter().filter(|verdict| verdict.by == BY).copied().collect();
        for verdict in verdicts {
            let Some(slot) = commit.entities.slot(verdict.agent) else { continue };
            let order = self.desks.get_mut(slot).and_then(|desk| desk.orders.first_mut());
            let Some(order) = order.filter(|order| order.pursues) else { continue };
            let terms = &self.terms[usize::from(order.terms)];
            if terms.goal != verdict.goal {
                continue;
            }
            (order.pursues, order.refresh) = (false, order.refresh.min(commit.now.saturating_add(terms.period)));
            self.note_attempt(slot, if verdict.reached { Outcome::Done } else { Outcome::Failed }, commit);
        }
    }

    /// Fits a restored order in force, whose goal was `old_goal`, to the goal and the refreshing that it now has.
    pub(super) fn refit(&mut self, slot: Slot, old_goal: Name, commit: &mut OrderCommit<'_>) {
        let first = self.desks.get_mut(slot).and_then(|desk| desk.orders.first_mut());
        let Some(order) = first.filter(|order| order.stage == Stage::InForce) else { return };
        let terms = &self.terms[usize::from(order.terms)];
        let is_between_goals = !order.pursues && order.refresh <= commit.now.saturating_add(terms.period);
        let pursued = if order.pursues { old_goal } else { Name::NONE };
        if pursued != terms.goal && !is_between_goals {
            order.impose(terms.goal, commit.entities.entity(slot), commit);
        }
        order.refresh = order.refresh.min(commit.now.saturating_add(terms.refresh));
    }
}
