//! Exhaustion, which makes goals take turns.

use serde::{Deserialize, Serialize};
use warband_core::Tick;
use warband_expr::Scope;

use super::agenda::Agenda;
use super::book::GoalId;
use super::fact::Values;
use super::think::Thinker;
use super::view::View;

/// A goal that was set aside comes back early once its threshold is this many times the exhaustion that it had.
const URGENCY_TO_RETURN: f32 = 1.25;

/// How tired an agent is of one goal.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Fatigue {
    pub goal: GoalId,
    /// Ticks of exhaustion at `since`.
    level: f32,
    since: Tick,
    /// What each tick adds: 1 while the goal is pursued.
    slope: f32,
    /// Whether it was set aside at `since`.
    is_bored: bool,
}

impl Fatigue {
    fn level(&self, now: Tick) -> f32 {
        let level = self.level + self.slope * now.saturating_sub(self.since) as f32;
        if level > 0.0 { level } else { 0.0 }
    }
}

impl Agenda {
    /// Ticks of exhaustion.
    pub(super) fn exhaustion(&self, goal: GoalId, now: Tick) -> f32 {
        self.fatigue_of(goal).map_or(0.0, |fatigue| fatigue.level(now))
    }

    fn fatigue_of(&self, goal: GoalId) -> Option<&Fatigue> {
        self.fatigue.iter().find(|fatigue| fatigue.goal == goal)
    }
}

impl View<'_> {
    /// The ticks of exhaustion at which a goal is set aside, if it ever is.
    pub(super) fn threshold(&self, id: GoalId, values: &mut Values) -> Option<f32> {
        let boredom = self.book.goal(id).boredom.as_ref()?;
        let (priority, mut urgency) = (self.book.templates.priority(id.template()), 0.0);
        self.tasks(id, |context| {
            let score = self.score(id, &context, &[]);
            if score > 0.0 && !self.holds(id, &context, &[], values) {
                urgency += score / priority;
            }
        });
        Some(self.ticks(boredom.after) + self.ticks(boredom.per_task) * urgency)
    }

    /// Whether a goal that is pursued has used up its turn.
    pub(super) fn is_exhausted(&self, agenda: &Agenda, id: GoalId, values: &mut Values) -> bool {
        let Some(boredom) = &self.book.goal(id).boredom else { return false };
        let level = agenda.exhaustion(id, self.reader.now);
        level >= self.ticks(boredom.after) && self.threshold(id, values).is_some_and(|threshold| level >= threshold)
    }

    /// Whether a goal is resting after its turn.
    #[inline]
    pub(super) fn is_set_aside(&self, agenda: &Agenda, id: GoalId, values: &mut Values) -> bool {
        let resting = agenda.fatigue_of(id).filter(|fatigue| fatigue.is_bored && fatigue.level(self.reader.now) > 0.0);
        resting.is_some_and(|fatigue| {
            self.threshold(id, values).is_some_and(|threshold| threshold <= fatigue.level * URGENCY_TO_RETURN)
        })
    }

    fn ticks(&self, seconds: warband_expr::Expr) -> f32 {
        let seconds = self.reader.number(seconds, &Scope::of(self.agent));
        if seconds > 0.0 { seconds * self.reader.rate.0 as f32 } else { 0.0 }
    }

    /// At the default rate each of n goals that get bored holds attention for at most one nth of the time.
    fn recovery(&self, id: GoalId) -> f32 {
        let goal = self.book.goal(id);
        let others =
            self.kind.goals.iter().filter(|&&other| other != id && self.book.goal(other).channel == goal.channel);
        goal.boredom.as_ref().and_then(|boredom| boredom.recovery).unwrap_or(1.0 / others.count().max(1) as f32)
    }
}

impl Thinker<'_> {
    /// Sets aside each of the agent's own goals that has used up its turn.
    pub(super) fn grow_bored(&mut self) {
        for &goal in &self.view.kind.goals {
            let is_working = self.agenda.fatigue_of(goal).is_some_and(|fatigue| fatigue.slope > 0.0);
            if is_working && self.view.is_exhausted(&self.agenda, goal, &mut self.desk.values) {
                let mut context = Default::default();
                while let Some(index) =
                    self.agenda.pursuits.iter().position(|p| p.task.goal == goal && !p.task.is_imposed)
                {
                    context = self.agenda.to_mut().remove(index).context;
                }
                self.desk.post.notify(self.view.agent, "goal_bored", self.view.book.goal(goal).name, context);
                self.turn(goal, false, true);
            }
        }
    }

    /// Starts and stops the clocks of the goals that were taken up and put down.
    pub(super) fn keep_time(&mut self) {
        let view = self.view;
        for &goal in view.kind.goals.iter().filter(|&&goal| view.book.goal(goal).boredom.is_some()) {
            let works = self.agenda.pursuits.iter().any(|p| p.task.goal == goal && !p.is_rival && !p.task.is_imposed);
            if works != self.agenda.fatigue_of(goal).is_some_and(|fatigue| fatigue.slope > 0.0) {
                self.turn(goal, works, false);
            }
        }
    }

    fn turn(&mut self, goal: GoalId, works: bool, is_bored: bool) {
        let (now, slope) = (self.view.reader.now, if works { 1.0 } else { -self.view.recovery(goal) });
        let agenda = self.agenda.to_mut();
        let fatigue = Fatigue { goal, level: agenda.exhaustion(goal, now), since: now, slope, is_bored };
        agenda.fatigue.retain(|old| old.goal != goal && (old.slope > 0.0 || old.level(now) > 0.0));
        agenda.fatigue.reserve_exact(1);
        agenda.fatigue.push(fatigue);
    }
}
