//! What one agent is pursuing, and what it is leaving alone. Lists that are mostly empty take eight bytes.

use std::sync::Arc;
use warband_world::{Channel, Origin, TargetWatch, Ticket};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;
use warband_core::{Entity, Random, Tick};
use warband_expr::Context;
use warband_goap::FactId;
use warband_utility::TemplateId;

use super::book::{Book, GoalId};
use super::boredom::Fatigue;
use super::course::Course;
use super::setback::Setbacks;
use super::shelf::Shelf;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Agenda {
    /// For each channel at most one, and one rival.
    pub pursuits: SmallVec<[Pursuit; 1]>,
    pub duties: ThinVec<Duty>,
    pub shelf: Shelf,
    pub setbacks: Setbacks,
    pub fatigue: ThinVec<Fatigue>,
}

/// A goal with a context.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Task {
    /// Tells it from the agent's other tasks, and is the key of its steps' origin.
    pub key: u64,
    pub context: Context,
    pub goal: GoalId,
    /// The priority of its steps.
    pub priority: f32,
    pub channel: Channel,
    pub is_imposed: bool,
    pub watch: TargetWatch,
}

/// A task that was imposed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Duty {
    pub task: Task,
    pub by: Origin,
    /// The call of `pursue` that waits for it.
    pub ticket: Option<Ticket>,
    pub persists: bool,
    /// Whether it has yet to take a context from its goal's fetchers.
    pub is_open: bool,
}

/// A task that is being worked on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Pursuit {
    pub task: Task,
    pub stage: Stage,
    /// Whether it will take its channel from another pursuit once it has a plan.
    pub is_rival: bool,
    pub course: Option<Arc<Course>>,
    /// The current step's place in the course.
    pub at: u32,
    pub cost: f32,
    /// When it queued or asked for a plan, or when its current step became that.
    pub since: Tick,
    /// The action that is running for it.
    pub running: Option<TemplateId>,
    /// The counters that the current step may add to, as they were before it began.
    pub before: ThinVec<(FactId, i64)>,
    pub owed: ThinVec<Owed>,
    /// The values that finished steps gave to facts with no expression.
    pub imagined: ThinVec<(FactId, i64)>,
    /// The starting values of its goal's latched considerations.
    pub latched: ThinVec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Stage {
    /// It has yet to ask for a plan.
    Wanting,
    /// Too many wanted to ask at once, so it waits for its turn.
    Queued,
    /// Its turn to ask has come.
    Called,
    Searching,
    /// It has a plan that has not been held against the world since it came, or since a step failed.
    Unchecked,
    /// Its current step is on offer or running.
    Ready,
    /// Its current step is done.
    Finished,
    /// Nothing is left to do but to see effects show.
    Awaiting,
    /// Its goal's fallback is on offer.
    Fallback,
}

/// A finished step whose effects are assumed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Owed {
    pub step: TemplateId,
    pub context: Context,
    pub until: Tick,
    /// The facts that have yet to show, and their values as the step began.
    pub facts: SmallVec<[(FactId, i64); 2]>,
}

impl Stage {
    /// Whether a plan is wanted, and has not come.
    pub(super) fn awaits_a_plan(self) -> bool {
        matches!(self, Self::Wanting | Self::Queued | Self::Called | Self::Searching)
    }
}

impl Task {
    /// One of the agent's own. Tasks with one target and item are the same, wherever their places drift.
    pub(super) fn own(book: &Book, id: GoalId, context: Context, shelf: &Shelf) -> Self {
        let goal = book.goal(id);
        let base = Random::new(goal.name.key()).with(context.target.0).with(context.item.0);
        let is_told_by_place = context.target == Entity::NONE && !shelf.is_full_of(id);
        let key = if is_told_by_place { context.keyed(base) } else { base }.bits();
        let (priority, channel) = (goal.step_priority, goal.channel);
        Self { key, context, goal: id, priority, channel, is_imposed: false, watch: TargetWatch::default() }
    }
}

impl Pursuit {
    pub(super) fn new(task: Task, stage: Stage, now: Tick) -> Self {
        let (before, owed, imagined, latched) = Default::default();
        let (is_rival, course, running) = (false, None, None);
        Self { task, stage, is_rival, course, at: 0, cost: 0.0, since: now, running, before, owed, imagined, latched }
    }

    /// The plan's current step.
    #[inline]
    pub(super) fn step(&self) -> Option<TemplateId> {
        self.course.as_ref()?.steps.get(self.at as usize).copied()
    }

    #[inline]
    pub(super) fn is_running(&self) -> bool {
        self.running.is_some() && self.running == self.step()
    }

    pub(super) fn before(&self, counter: FactId) -> Option<i64> {
        self.before.iter().find(|(id, _)| *id == counter).map(|&(_, value)| value)
    }

    /// Gives up its plan, to ask for another.
    pub(super) fn start_over(&mut self) {
        (self.stage, self.course, self.at, self.cost) = (Stage::Wanting, None, 0, 0.0);
    }
}

impl Agenda {
    #[inline]
    pub(super) fn find(&self, key: u64) -> Option<usize> {
        self.pursuits.iter().position(|pursuit| pursuit.task.key == key)
    }

    /// The place of the pursuit that has a channel, or of its rival.
    #[inline]
    pub(super) fn on(&self, channel: Channel, is_rival: bool) -> Option<usize> {
        self.pursuits.iter().position(|pursuit| pursuit.task.channel == channel && pursuit.is_rival == is_rival)
    }

    /// Whether a task was opened inside this very step, about the same thing, so that taking it would go in circles.
    pub(super) fn runs_around(&self, task: &Task, step: TemplateId) -> bool {
        let mut outer = self.pursuits.iter().filter(|outer| outer.task.channel.depth < task.channel.depth);
        outer.any(|outer| outer.running == Some(step) && outer.task.context == task.context)
    }

    /// Ends a pursuit. Its rival, if it has one, takes its channel.
    pub(super) fn remove(&mut self, index: usize) -> Task {
        let task = self.pursuits.remove(index).task;
        if let Some(rival) = self.on(task.channel, true) {
            self.pursuits[rival].is_rival = false;
        }
        self.pursuits.shrink_to_fit();
        task
    }

    /// Ends the duty with this key, and all that was done for it.
    pub(super) fn discharge(&mut self, key: u64) -> Option<Duty> {
        let duty = self.duties.remove(self.duties.iter().position(|duty| duty.task.key == key)?);
        self.find(key).map(|index| self.remove(index));
        self.shelf.remove(key);
        Some(duty)
    }
}
