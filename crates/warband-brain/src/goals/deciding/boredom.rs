//! Makes goals that have `boredom` take turns.

use super::decider::GoalDecider;
use crate::goals::definitions::GoalId;
use crate::goals::state::Exhaustion;

impl GoalDecider<'_> {
    /// Sets aside each of the agent's own goals that has used up its turn.
    pub(crate) fn set_aside_exhausted(&mut self) {
        for &goal in &self.view.kind.goals {
            let is_working = self.agenda.exhaustion_of(goal).is_some_and(|exhaustion| exhaustion.slope > 0.0);
            let is_finishing =
                || self.agenda.pursuits.iter().any(|p| p.task.goal == goal && p.finishing_since.is_some());
            if is_working && !is_finishing() && self.view.is_exhausted(&self.agenda, goal, &mut self.buffer.values) {
                let mut context = Default::default();
                while let Some(index) =
                    self.agenda.pursuits.iter().position(|p| p.task.goal == goal && !p.task.is_imposed)
                {
                    context = self.agenda.to_mut().remove(index).context;
                }
                self.buffer.outbox.notify(self.view.agent, "goal_bored", self.view.defs.goal(goal).name, context);
                self.set_exhaustion_rate(goal, false, true);
            }
        }
    }

    /// Makes exhaustion rise for the goals that were just taken up, and fall for those that were just dropped.
    pub(crate) fn update_exhaustion(&mut self) {
        let view = self.view;
        for &goal in view.kind.goals.iter().filter(|&&goal| view.defs.goal(goal).boredom.is_some()) {
            let works = self.agenda.pursuits.iter().any(|p| p.task.goal == goal && !p.is_rival && !p.task.is_imposed);
            if works != self.agenda.exhaustion_of(goal).is_some_and(|exhaustion| exhaustion.slope > 0.0) {
                self.set_exhaustion_rate(goal, works, false);
            }
        }
    }

    fn set_exhaustion_rate(&mut self, goal: GoalId, works: bool, is_bored: bool) {
        let now = self.view.reader.now;
        let slope = if works { 1.0 } else { -self.view.recovery(goal) };
        let agenda = self.agenda.to_mut();
        let exhaustion = Exhaustion { goal, level: agenda.exhaustion(goal, now), since: now, slope, is_bored };
        agenda.exhaustion.retain(|old| old.goal != goal && (old.slope > 0.0 || old.level(now) > 0.0));
        agenda.exhaustion.reserve_exact(1);
        agenda.exhaustion.push(exhaustion);
    }
}
