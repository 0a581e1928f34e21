//! Chooses the task that holds each channel.

use smallvec::SmallVec;
use warband_core::{Name, Tick, math};
use warband_expr::{Context, Scope};
use warband_world::{Channel, FailureTexts};

use super::decider::{GoalBid, GoalDecider, GoalThreadBuffer};
use crate::goals::definitions::GoalId;
use crate::goals::reading::GoalView;
use crate::goals::state::{Pursuit, PursuitStage, Task, UnreachableTask};

/// What a task must score above to take a channel.
#[derive(Clone, Copy, Default)]
struct ScoreToBeat {
    /// For the agent's own goals, which must also beat the margin.
    own: f32,
    imposed: f32,
}

/// The tasks that score high enough to take a channel.
#[derive(Default)]
struct TaskCandidates {
    /// The best that is not known to be unreachable.
    best: Option<(f32, Task)>,
    /// The tasks that are known to be unreachable, with the tick of their last search and their score.
    unreachable: SmallVec<[(Tick, f32, Task); 2]>,
}

impl GoalDecider<'_> {
    #[inline]
    pub(crate) fn choose(&mut self, channel: Channel) {
        let to_beat = self.review(channel);
        let mut candidates = TaskCandidates::default();
        self.enter_imposed(channel, to_beat.imposed, &mut candidates);
        self.enter_goals(channel, to_beat.own, &mut candidates);
        if let Some((score, task)) = candidates.best {
            let pursuit = self.take_up(task, score);
            self.adopt(pursuit);
        }
        if self
            .agenda
            .on(channel, false)
            .is_none_or(|index| self.agenda.pursuits[index].stage == PursuitStage::Fallback)
        {
            self.fall_back(channel);
        }
        if !candidates.unreachable.is_empty() && self.agenda.on(channel, true).is_none() {
            self.retry(candidates);
        }
    }

    /// Ends an imposed task whose goal holds, and gives one that lacks a context the one that its goal scores best.
    pub(crate) fn review_imposed(&mut self, index: usize) {
        let view = self.view;
        let imposed = self.agenda.imposed_tasks[index];
        let values = &mut self.buffer.values;
        let Task { goal, context, key, .. } = imposed.task;
        if imposed.lacks_context {
            let mut best = None::<(f32, Context)>;
            let mut any_holds = false;
            view.tasks(goal, |context| match view.score(goal, &context, &[]) {
                _ if view.holds(goal, &context, &[], values) => any_holds = true,
                score if best.is_none_or(|best| score > best.0) => best = Some((score, context)),
                _ => {}
            });
            if let Some((_, context)) = best {
                let imposed = &mut self.agenda.to_mut().imposed_tasks[index];
                imposed.lacks_context = false;
                imposed.task.context = context;
            } else if any_holds || !imposed.persists {
                self.end_imposed(&imposed.task, if any_holds { Ok(()) } else { Err("its goal has no context") });
            }
        } else if self.agenda.find(key).is_none() {
            let is_lost = imposed.task.target_status.is_gone();
            if is_lost || view.holds(goal, &context, &[], values) {
                self.end_imposed(&imposed.task, if is_lost { Err(FailureTexts::TARGET_GONE) } else { Ok(()) });
            }
        }
    }

    /// Drops the pursuits on a channel that now score 0, and gives the score that beats the others.
    #[inline]
    fn review(&mut self, channel: Channel) -> ScoreToBeat {
        let mut to_beat = ScoreToBeat::default();
        // A step's own effects often change the goals' scores, so while it finishes only an imposed goal can stop it.
        let holder = self.agenda.on(channel, false).map(|index| &self.agenda.pursuits[index]);
        if let Some(holder) = holder.filter(|holder| holder.finishing_since.is_some()) {
            let imposed = self.view.step_priority(&holder.task);
            if holder.running.is_none() {
                // While it waits to resume, it gives way to a goal that would beat it at its best.
                let goal = holder.task.goal;
                let best =
                    math::max(self.view.defs.templates.priority(goal.template()), self.view.current_score(holder));
                return ScoreToBeat { own: best * self.view.defs.goal(goal).margin_factor, imposed };
            }
            let rival = self.agenda.on(channel, true);
            if let Some(rival) = rival.filter(|&rival| !self.agenda.pursuits[rival].task.is_imposed) {
                self.drop(rival);
            }
            return ScoreToBeat { own: f32::INFINITY, imposed };
        }
        for index in (0..self.agenda.pursuits.len()).rev() {
            let pursuit = &self.agenda.pursuits[index];
            if pursuit.task.channel == channel && pursuit.stage != PursuitStage::Fallback {
                match self.view.current_score(pursuit) {
                    0.0 => self.drop(index),
                    score if score > to_beat.imposed => {
                        to_beat = ScoreToBeat {
                            own: score * self.view.defs.goal(pursuit.task.goal).margin_factor,
                            imposed: score,
                        };
                    }
                    _ => {}
                }
            }
        }
        to_beat
    }

    #[inline]
    fn enter_imposed(&mut self, channel: Channel, to_beat: f32, candidates: &mut TaskCandidates) {
        for index in 0..self.agenda.imposed_tasks.len() {
            let imposed = self.agenda.imposed_tasks[index];
            if imposed.task.channel == channel && !imposed.lacks_context {
                let priority = self.view.step_priority(&imposed.task);
                if priority > candidates.to_beat(to_beat) {
                    self.enter(imposed.task, priority, candidates);
                }
            }
        }
    }

    #[inline]
    fn enter_goals(&mut self, channel: Channel, to_beat: f32, candidates: &mut TaskCandidates) {
        let view = self.view;
        for &id in &view.kind.goals {
            let goal = view.defs.goal(id);
            let can_win = view.defs.templates.priority(id.template()) > candidates.to_beat(to_beat);
            if !can_win || goal.channel != channel || goal.conditions.is_empty() {
                continue;
            }
            if view.is_set_aside(&self.agenda, id, &mut self.buffer.values) {
                continue;
            }
            view.tasks(id, |context| {
                let score = view.score(id, &context, &[]);
                if score > candidates.to_beat(to_beat) && !view.holds(id, &context, &[], &mut self.buffer.values) {
                    self.enter(Task::own(view.defs, id, context), score, candidates);
                }
            });
        }
    }

    fn enter(&self, task: Task, score: f32, candidates: &mut TaskCandidates) {
        match self.agenda.unreachable.get(task.key) {
            _ if self.agenda.find(task.key).is_some() || self.view.refused_claim(&task).is_some() => {}
            Some(unreachable) => candidates.unreachable.push((unreachable.since, score, task)),
            None if self.agenda.unreachable.has_many_places_like(&task) => {
                candidates.unreachable.push((self.view.reader.now, score, task))
            }
            None => candidates.best = Some((score, task)),
        }
    }

    /// Asks again for the task that has waited longest, of those for which anything has changed.
    fn retry(&mut self, mut candidates: TaskCandidates) {
        let view = self.view;
        let now = self.view.reader.now;
        let to_beat = candidates.to_beat(0.0);
        candidates.unreachable.sort_by_key(|&(since, ..)| since);
        for &(_, score, task) in candidates.unreachable.iter().filter(|&&(_, score, _)| score > to_beat) {
            let record = self.agenda.unreachable.get(task.key).copied();
            let GoalThreadBuffer { offers, values, .. } = &mut *self.buffer;
            let trial = Pursuit::new(task, PursuitStage::NeedsPlan, now);
            if let Some(unreachable) = record
                && now < unreachable.until
                && (unreachable.gave_up || view.read_relevant_facts(&trial, values) == unreachable.hashes.facts)
            {
                continue;
            }
            if !self.may_ask {
                return;
            }
            self.has_asked = true;
            let plan_request = view.plan_request(&trial, &self.agenda, offers, values);
            // A new place that makes the same request as one that has no plan needs no search of its own.
            let is_proved = |known: &UnreachableTask| known.hashes == plan_request.hashes && !known.gave_up;
            if record.map_or_else(|| self.agenda.unreachable.of(task.goal).any(is_proved), |record| is_proved(&record))
            {
                self.agenda.to_mut().unreachable.put(view.defs, &task, plan_request.hashes, false, now);
                continue;
            }
            let mut pursuit = self.take_up(task, score);
            pursuit.is_rival = self.agenda.on(task.channel, false).is_some();
            self.agenda.to_mut().pursuits.push(pursuit);
            return self.ask(self.agenda.pursuits.len() - 1, plan_request);
        }
    }

    /// A new pursuit of a task. It bids for its claims with this score.
    fn take_up(&mut self, task: Task, score: f32) -> Pursuit {
        let GoalView { defs, reader, agent, .. } = self.view;
        let mut latched = Vec::new();
        if !task.is_imposed {
            defs.templates.latch(task.goal.template(), reader, &Scope::new(agent, task.context), &mut latched);
        }
        if !defs.goal(task.goal).claims.is_empty() {
            let tie_break = reader.random(agent, const { Name::new("goal claims").key() });
            self.buffer.bids.push(GoalBid { agent, task, score, tie_break, wants: self.view.wants(&task) });
        }
        Pursuit { latched: latched.into(), ..Pursuit::new(task, PursuitStage::NeedsPlan, reader.now) }
    }

    /// A pursuit that has something to do keeps its channel until the newcomer has a plan.
    fn adopt(&mut self, mut pursuit: Pursuit) {
        let agenda = self.agenda.to_mut();
        let channel = pursuit.task.channel;
        agenda.on(channel, true).map(|rival| agenda.remove(rival));
        if let Some(index) = agenda.on(channel, false) {
            pursuit.is_rival = !agenda.pursuits[index].stage.awaits_a_plan();
            if !pursuit.is_rival {
                agenda.remove(index);
            }
        }
        agenda.pursuits.push(pursuit);
    }

    /// Gives a channel that no task wants to the fallback of the goal with the highest priority.
    fn fall_back(&mut self, channel: Channel) {
        let view = self.view;
        let current = self.agenda.on(channel, false);
        let running = current.map(|index| &self.agenda.pursuits[index]).filter(|pursuit| pursuit.running.is_some());
        let mut best: Option<(f32, GoalId)> = None;
        for &id in &view.kind.goals {
            let goal = view.defs.goal(id);
            let priority = view.defs.templates.priority(id.template());
            if !goal.fallback.is_empty()
                && goal.channel == channel
                && priority > best.map_or(0.0, |best| best.0)
                && !view.is_set_aside(&self.agenda, id, &mut self.buffer.values)
                && (running.is_some_and(|pursuit| pursuit.task.goal == id) || view.can_fall_back(id))
            {
                best = Some((priority, id));
            }
        }
        let best = best.map(|(_, id)| id);
        if best != current.map(|index| self.agenda.pursuits[index].task.goal) {
            let agenda = self.agenda.to_mut();
            match (
                best.map(|id| Pursuit::new(view.fallback_task(id), PursuitStage::Fallback, view.reader.now)),
                current,
            ) {
                (Some(pursuit), Some(index)) => agenda.pursuits[index] = pursuit,
                (Some(pursuit), None) => agenda.pursuits.push(pursuit),
                (None, _) => drop(current.map(|index| agenda.remove(index))),
            }
        }
    }
}

impl TaskCandidates {
    #[inline]
    fn to_beat(&self, least: f32) -> f32 {
        self.best.map(|(score, _)| score).filter(|&score| score > least).unwrap_or(least)
    }
}

impl GoalView<'_> {
    fn can_fall_back(&self, goal: GoalId) -> bool {
        self.defs.goal(goal).fallback.iter().any(|&action| self.any_scores(action, Context::EMPTY, |_, _| true))
    }

    fn fallback_task(&self, goal: GoalId) -> Task {
        Task { key: self.defs.goal(goal).name.key(), ..Task::own(self.defs, goal, Context::EMPTY) }
    }
}
