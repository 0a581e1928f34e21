//! Orders that give their receivers a goal.

use warband_brain::Imposition;
use warband_core::{Entity, Name, Slot};
use warband_world::{Origin, Outcome, SystemId};

use super::{OrderStage, Orders, QueuedOrder};
use crate::OrderCommit;

/// A receiver has one order in force, so one origin serves for all.
const BY: Origin = Origin { source: SystemId::Orders.source(), key: 0 };

impl QueuedOrder {
    fn imposition(&self, goal: Name) -> Imposition {
        Imposition { by: BY, goal, context: self.context, priority: Some(self.priority), persists: false }
    }

    /// Has the receiver pursue a goal for this order, or with [`Name::NONE`] stop pursuing one.
    pub(super) fn impose(&mut self, goal: Name, receiver: Entity, commit: &mut OrderCommit<'_>) {
        let imposition = self.imposition(goal);
        match (std::mem::replace(&mut self.pursues, goal != Name::NONE), goal) {
            (false, Name::NONE) => {}
            (_, Name::NONE) => _ = commit.goals.withdraw(receiver, BY, &mut commit.engine),
            _ => _ = commit.goals.impose(receiver, imposition, &mut commit.engine),
        }
    }
}

impl Orders {
    /// The goal of a receiver's order in force, even between two attempts at it.
    pub fn goal_of(&self, slot: Slot) -> Option<Imposition> {
        let order = self.queues[slot].in_force()?;
        self.definition(order).goal.some().map(|goal| order.imposition(goal))
    }

    /// Counts each goal that has ended as an attempt at its order. If the order goes on, so will the goal, a period later.
    pub fn hear_verdicts(&mut self, commit: &mut OrderCommit<'_>) {
        let verdicts: Vec<_> = commit.goals.verdicts().iter().filter(|verdict| verdict.by == BY).copied().collect();
        for verdict in verdicts {
            let Some(slot) = commit.entities.slot(verdict.agent) else { continue };
            let order = self.queues.get_mut(slot).and_then(|queue| queue.orders.first_mut());
            let Some(order) = order.filter(|order| order.pursues) else { continue };
            let definition = &self.definitions[usize::from(order.definition)];
            if definition.goal != verdict.goal {
                continue;
            }
            (order.pursues, order.refresh) = (false, order.refresh.min(commit.now.saturating_add(definition.period)));
            self.note_attempt(slot, if verdict.reached { Outcome::Done } else { Outcome::Failed }, commit);
        }
    }

    /// Fits a restored order in force, whose goal was `old_goal`, to the goal and the refreshing that it now has.
    pub(super) fn refit(&mut self, slot: Slot, old_goal: Name, commit: &mut OrderCommit<'_>) {
        let first = self.queues.get_mut(slot).and_then(|queue| queue.orders.first_mut());
        let Some(order) = first.filter(|order| order.stage == OrderStage::InForce) else { return };
        let definition = &self.definitions[usize::from(order.definition)];
        let is_between_goals = !order.pursues && order.refresh <= commit.now.saturating_add(definition.period);
        let pursued = if order.pursues { old_goal } else { Name::NONE };
        if pursued != definition.goal && !is_between_goals {
            order.impose(definition.goal, commit.entities.entity(slot), commit);
        }
        order.refresh = order.refresh.min(commit.now.saturating_add(definition.refresh));
    }
}
