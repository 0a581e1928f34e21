//! Reads whether a goal that has `boredom` has used up its turn.

use warband_expr::Scope;

use super::view::GoalView;
use crate::goals::definitions::{FactValues, GoalId};
use crate::goals::state::GoalAgenda;

/// A goal that was set aside comes back early once its threshold is this many times the exhaustion that it had.
const URGENCY_TO_RETURN: f32 = 1.25;

impl GoalView<'_> {
    /// The ticks of exhaustion at which a goal is set aside, if it ever is.
    pub(crate) fn threshold(&self, id: GoalId, values: &mut FactValues) -> Option<f32> {
        let boredom = self.defs.goal(id).boredom.as_ref()?;
        let priority = self.defs.templates.priority(id.template());
        let mut urgency = 0.0;
        self.tasks(id, |context| {
            let score = self.score(id, &context, &[]);
            if score > 0.0 && !self.holds(id, &context, &[], values) {
                urgency += score / priority;
            }
        });
        Some(self.ticks(boredom.after) + self.ticks(boredom.per_task) * urgency)
    }

    /// Whether a goal that is pursued has used up its turn.
    pub(crate) fn is_exhausted(&self, agenda: &GoalAgenda, id: GoalId, values: &mut FactValues) -> bool {
        let Some(boredom) = &self.defs.goal(id).boredom else { return false };
        let level = agenda.exhaustion(id, self.reader.now);
        level >= self.ticks(boredom.after) && self.threshold(id, values).is_some_and(|threshold| level >= threshold)
    }

    /// Whether a goal is resting after its turn.
    #[inline]
    pub(crate) fn is_set_aside(&self, agenda: &GoalAgenda, id: GoalId, values: &mut FactValues) -> bool {
        let resting = agenda
            .exhaustion_of(id)
            .filter(|exhaustion| exhaustion.is_bored && exhaustion.level(self.reader.now) > 0.0);
        resting.is_some_and(|exhaustion| {
            self.threshold(id, values).is_some_and(|threshold| threshold <= exhaustion.level * URGENCY_TO_RETURN)
        })
    }

    fn ticks(&self, seconds: warband_expr::Expr) -> f32 {
        let seconds = self.reader.number(seconds, &Scope::of(self.agent));
        if seconds > 0.0 { seconds * self.reader.rate.0 as f32 } else { 0.0 }
    }

    /// At the default rate each of n goals that get bored holds attention for at most one nth of the time.
    pub(crate) fn recovery(&self, id: GoalId) -> f32 {
        let goal = self.defs.goal(id);
        let others =
            self.kind.goals.iter().filter(|&&other| other != id && self.defs.goal(other).channel == goal.channel);
        goal.boredom.as_ref().and_then(|boredom| boredom.recovery).unwrap_or(1.0 / others.count().max(1) as f32)
    }
}
