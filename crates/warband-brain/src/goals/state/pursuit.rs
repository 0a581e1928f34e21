//! A task that is being worked on, and how far its plan has got.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;
use warband_core::Tick;
use warband_expr::Context;
use warband_goap::{FactId, Outcome};
use warband_utility::TemplateId;

use super::plan::PreparedPlan;
use super::review::{PlanReview, ReviewStage};
use super::task::Task;
use crate::goals::definitions::{GoalDefs, StepEffect};

/// A task that is being worked on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pursuit {
    pub task: Task,
    pub stage: PursuitStage,
    /// Whether it will take its channel from another pursuit once it has a plan.
    pub is_rival: bool,
    pub plan: Option<Arc<PreparedPlan>>,
    /// The index of the current step in the plan.
    pub at: u32,
    pub cost: f32,
    /// When it queued or asked for a plan, or when it moved to its current step.
    pub since: Tick,
    /// The action that is running for it.
    pub running: Option<TemplateId>,
    /// The counters that the current step may add to, as they were before it began.
    pub before: ThinVec<(FactId, i64)>,
    pub pending: ThinVec<PendingEffects>,
    /// The values that finished steps gave to facts with no expression.
    pub plan_only_facts: ThinVec<(FactId, i64)>,
    /// The starting values of its goal's latched considerations.
    pub latched: ThinVec<f32>,
    /// When the current step's effects showed, if it is being left to run to its end.
    // This field and the next are saved apart from the rest, since layout 1 lacks them.
    #[serde(skip)]
    pub finishing_since: Option<Tick>,
    #[serde(skip)]
    pub review: PlanReview,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum PursuitStage {
    /// It has yet to ask for a plan.
    NeedsPlan,
    /// Too many agents wanted to ask in one tick, so it waits in the queue.
    Queued,
    /// Its turn to ask has come.
    Dequeued,
    Searching,
    /// Its plan has not been checked against the world since it arrived, or since a step failed.
    Unchecked,
    /// Its current step is on offer or running.
    Ready,
    /// Its current step is done.
    Finished,
    /// Every step is done, and it waits for their effects to show in the world.
    Awaiting,
    /// Its goal's fallback is on offer.
    Fallback,
}

/// A finished step whose effects are assumed until they show in the world or the goal's `grace` runs out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PendingEffects {
    pub step: TemplateId,
    pub context: Context,
    pub until: Tick,
    /// The facts that have yet to show, and their values as the step began.
    pub facts: SmallVec<[(FactId, i64); 2]>,
}

impl PursuitStage {
    /// Whether a plan is wanted, and has not come.
    pub(crate) fn awaits_a_plan(self) -> bool {
        matches!(self, Self::NeedsPlan | Self::Queued | Self::Dequeued | Self::Searching)
    }
}

impl Pursuit {
    pub(crate) fn new(task: Task, stage: PursuitStage, now: Tick) -> Self {
        Self {
            task,
            stage,
            is_rival: false,
            plan: None,
            at: 0,
            cost: 0.0,
            since: now,
            running: None,
            before: ThinVec::new(),
            pending: ThinVec::new(),
            plan_only_facts: ThinVec::new(),
            latched: ThinVec::new(),
            finishing_since: None,
            review: PlanReview::default(),
        }
    }

    /// The plan's current step.
    #[inline]
    pub(crate) fn step(&self) -> Option<TemplateId> {
        self.plan.as_ref()?.steps.get(self.at as usize).copied()
    }

    #[inline]
    pub(crate) fn is_running(&self) -> bool {
        self.running.is_some() && self.running == self.step()
    }

    pub(crate) fn before(&self, counter: FactId) -> Option<i64> {
        self.before.iter().find(|(id, _)| *id == counter).map(|&(_, value)| value)
    }

    /// Gives up its plan, to ask for another.
    pub(crate) fn start_over(&mut self) {
        self.stage = PursuitStage::NeedsPlan;
        self.plan = None;
        self.at = 0;
        self.cost = 0.0;
        self.finishing_since = None;
        self.review.stage = ReviewStage::Idle;
    }

    /// Whether it waits for the answer to a review that it asked for in this tick.
    pub(crate) fn is_reviewed_at(&self, asked: Tick) -> bool {
        matches!(self.review.stage, ReviewStage::Searching { .. }) && self.review.since == asked
    }

    /// Takes the answer to its review, in which `steps` has each action's step. Gives whether its plan is to be replaced.
    pub(crate) fn conclude_review(&mut self, outcome: &Outcome, steps: &[TemplateId]) -> bool {
        let ReviewStage::Searching { remaining, to_beat, has_cheaper_context } = std::mem::take(&mut self.review.stage)
        else {
            return false;
        };
        if matches!(outcome, Outcome::OutOfBudget(_)) {
            self.review.repeats = self.review.repeats.saturating_add(1);
        }
        let Some(plan) = outcome.plan().filter(|plan| (plan.cost() as f32) < remaining) else { return false };
        // A plan that begins with the current step calls for no change yet, unless that step has a better context.
        let restarts_step = plan.steps().first().map(|first| steps[first.0 as usize]) == self.step();
        let is_replaced = (plan.cost() as f32) < to_beat && (has_cheaper_context || !restarts_step);
        if is_replaced {
            self.review.stage = ReviewStage::Found { restarts_step };
        } else {
            // The saving may be enough once the current step is over.
            self.review.forecast = 0;
        }
        is_replaced
    }

    /// Applies a finished step's effects on facts with no expression. Gives its other facts, as they were before it.
    pub(crate) fn finish(&mut self, defs: &GoalDefs, step: TemplateId) -> SmallVec<[(FactId, i64); 2]> {
        self.stage = PursuitStage::Finished;
        let mut sensed = SmallVec::new();
        for &(id, effect) in &defs.step(step).effects {
            let fact = defs.fact(id);
            if fact.is_sensed {
                sensed.push((id, self.before(id).unwrap_or(fact.default)));
            } else if let Some((_, value)) = self.plan_only_facts.iter_mut().find(|(known, _)| *known == id) {
                *value = fact.after(effect, *value);
            } else {
                self.plan_only_facts.push((id, fact.after(effect, fact.default)));
            }
        }
        sensed
    }
}

impl PendingEffects {
    /// Each effect that has yet to show, with its fact's value as the step began.
    pub(crate) fn awaited(&self, defs: &GoalDefs) -> impl Iterator<Item = (FactId, StepEffect, i64)> {
        defs.step(self.step).effects.iter().filter_map(|&(id, effect)| {
            self.facts.iter().find(|(fact, _)| *fact == id).map(|&(_, before)| (id, effect, before))
        })
    }
}
