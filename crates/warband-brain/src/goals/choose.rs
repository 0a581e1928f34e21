//! Which task gets a channel.

use smallvec::SmallVec;
use warband_core::Tick;
use warband_expr::{Context, Scope};
use warband_world::{Channel, TargetWatch};

use super::agenda::{Pursuit, Stage, Task};
use super::book::GoalId;
use super::think::{Desk, Thinker};
use super::view::View;

/// What a task must score above to take a channel.
#[derive(Clone, Copy, Default)]
struct Bar {
    /// With the margin.
    own: f32,
    imposed: f32,
}

/// The tasks that score above the bar.
#[derive(Default)]
struct Contest {
    /// The best that is not known to be unreachable.
    best: Option<(f32, Task)>,
    /// Those that are, with when they were shelved.
    shelved: SmallVec<[(Tick, f32, Task); 2]>,
}

impl Thinker<'_> {
    #[inline]
    pub(super) fn choose(&mut self, channel: Channel) {
        let bar = self.review(channel);
        let mut contest = Contest::default();
        self.enter_duties(channel, bar.imposed, &mut contest);
        self.enter_goals(channel, bar.own, &mut contest);
        if let Some((_, task)) = contest.best {
            self.adopt(self.pursuit_of(task));
        }
        if self.agenda.on(channel, false).is_none_or(|index| self.agenda.pursuits[index].stage == Stage::Fallback) {
            self.fall_back(channel);
        }
        if !contest.shelved.is_empty() && self.agenda.on(channel, true).is_none() {
            self.retry(contest);
        }
    }

    /// Ends a duty whose goal holds, and gives one that is open the context that its goal scores best.
    pub(super) fn review_duty(&mut self, index: usize) {
        let (view, duty, values) = (self.view, self.agenda.duties[index], &mut self.desk.values);
        let Task { goal, context, key, .. } = duty.task;
        if duty.is_open {
            let (mut best, mut any_holds) = (None::<(f32, Context)>, false);
            view.tasks(goal, |context| match view.score(goal, &context, &[]) {
                _ if view.holds(goal, &context, &[], values) => any_holds = true,
                score if best.is_none_or(|best| score > best.0) => best = Some((score, context)),
                _ => {}
            });
            if let Some((_, context)) = best {
                let duty = &mut self.agenda.to_mut().duties[index];
                (duty.is_open, duty.task.context) = (false, context);
                duty.task.watch = TargetWatch::begin(context.target, view.entities);
            } else if any_holds || !duty.persists {
                self.discharge(&duty.task, any_holds);
            }
        } else if self.agenda.find(key).is_none() {
            let is_lost = view.has_lost_its_target(&duty.task);
            if is_lost || view.holds(goal, &context, &[], values) {
                self.discharge(&duty.task, !is_lost);
            }
        }
    }

    /// Drops the pursuits on a channel that have become pointless.
    #[inline]
    fn review(&mut self, channel: Channel) -> Bar {
        let mut bar = Bar::default();
        for index in (0..self.agenda.pursuits.len()).rev() {
            let pursuit = &self.agenda.pursuits[index];
            if pursuit.task.channel == channel && pursuit.stage != Stage::Fallback {
                match self.view.worth(pursuit) {
                    0.0 => self.drop(index),
                    worth if worth > bar.imposed => {
                        bar = Bar { own: worth * self.view.book.goal(pursuit.task.goal).hold, imposed: worth };
                    }
                    _ => {}
                }
            }
        }
        bar
    }

    #[inline]
    fn enter_duties(&mut self, channel: Channel, bar: f32, contest: &mut Contest) {
        for index in 0..self.agenda.duties.len() {
            let duty = self.agenda.duties[index];
            if duty.task.channel == channel && !duty.is_open && duty.task.priority > contest.bar(bar) {
                self.enter(duty.task, duty.task.priority, contest);
            }
        }
    }

    #[inline]
    fn enter_goals(&mut self, channel: Channel, bar: f32, contest: &mut Contest) {
        let view = self.view;
        for &id in &view.kind.goals {
            let goal = view.book.goal(id);
            let can_win = view.book.templates.priority(id.template()) > contest.bar(bar);
            if !can_win || goal.channel != channel || goal.conditions.is_empty() {
                continue;
            }
            if view.is_set_aside(&self.agenda, id, &mut self.desk.values) {
                continue;
            }
            view.tasks(id, |context| {
                let score = view.score(id, &context, &[]);
                if score > contest.bar(bar) && !view.holds(id, &context, &[], &mut self.desk.values) {
                    self.enter(Task::own(view.book, id, context, &self.agenda.shelf), score, contest);
                }
            });
        }
    }

    fn enter(&self, task: Task, score: f32, contest: &mut Contest) {
        match self.agenda.shelf.get(task.key) {
            _ if self.agenda.find(task.key).is_some() => {}
            Some(shelved) => contest.shelved.push((shelved.since, score, task)),
            None => contest.best = Some((score, task)),
        }
    }

    /// Asks again for the task that has waited longest, of those for which anything has changed.
    fn retry(&mut self, mut contest: Contest) {
        let (view, now, bar) = (self.view, self.view.reader.now, contest.bar(0.0));
        contest.shelved.sort_by_key(|&(since, ..)| since);
        for &(_, _, task) in contest.shelved.iter().filter(|&&(_, score, _)| score > bar) {
            let (Some(&shelved), Desk { offers, values, .. }) = (self.agenda.shelf.get(task.key), &mut *self.desk)
            else {
                continue;
            };
            let trial = Pursuit::new(task, Stage::Wanting, now);
            if now < shelved.until && (shelved.gave_up || view.survey(&trial, values) == shelved.prints.facts) {
                continue;
            }
            if !self.may_ask {
                return;
            }
            self.has_asked = true;
            let question = view.question(&trial, &self.agenda, offers, values);
            if question.prints == shelved.prints && !shelved.gave_up {
                self.agenda.to_mut().shelf.put(view.book, &task, shelved.prints, false, now);
                continue;
            }
            let mut pursuit = self.pursuit_of(task);
            pursuit.is_rival = self.agenda.on(task.channel, false).is_some();
            self.agenda.to_mut().pursuits.push(pursuit);
            return self.ask(self.agenda.pursuits.len() - 1, question);
        }
    }

    fn pursuit_of(&self, mut task: Task) -> Pursuit {
        let View { book, reader, entities, agent, .. } = self.view;
        let mut latched = Vec::new();
        if !task.is_imposed {
            task.watch = TargetWatch::begin(task.context.target, entities);
            book.templates.latch(task.goal.template(), reader, &Scope::new(agent, task.context), &mut latched);
        }
        Pursuit { latched: latched.into(), ..Pursuit::new(task, Stage::Wanting, reader.now) }
    }

    /// A pursuit that has something to do keeps its channel until the newcomer has a plan.
    fn adopt(&mut self, mut pursuit: Pursuit) {
        let (agenda, channel) = (self.agenda.to_mut(), pursuit.task.channel);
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
        let (view, current) = (self.view, self.agenda.on(channel, false));
        let running = current.map(|index| &self.agenda.pursuits[index]).filter(|pursuit| pursuit.running.is_some());
        let mut best: Option<(f32, GoalId)> = None;
        for &id in &view.kind.goals {
            let (goal, priority) = (view.book.goal(id), view.book.templates.priority(id.template()));
            if !goal.fallback.is_empty()
                && goal.channel == channel
                && priority > best.map_or(0.0, |best| best.0)
                && !view.is_set_aside(&self.agenda, id, &mut self.desk.values)
                && (running.is_some_and(|pursuit| pursuit.task.goal == id) || view.can_fall_back(id))
            {
                best = Some((priority, id));
            }
        }
        let best = best.map(|(_, id)| id);
        if best != current.map(|index| self.agenda.pursuits[index].task.goal) {
            let agenda = self.agenda.to_mut();
            match (best.map(|id| Pursuit::new(view.fallback_task(id), Stage::Fallback, view.reader.now)), current) {
                (Some(pursuit), Some(index)) => agenda.pursuits[index] = pursuit,
                (Some(pursuit), None) => agenda.pursuits.push(pursuit),
                (None, _) => drop(current.map(|index| agenda.remove(index))),
            }
        }
    }
}

impl Contest {
    #[inline]
    fn bar(&self, least: f32) -> f32 {
        self.best.map(|(score, _)| score).filter(|&score| score > least).unwrap_or(least)
    }
}

impl View<'_> {
    fn can_fall_back(&self, goal: GoalId) -> bool {
        self.book.goal(goal).fallback.iter().any(|&action| {
            let mut is_possible = false;
            self.score_each(action, Context::EMPTY, |score, _| {
                is_possible = score > 0.0;
                !is_possible
            });
            is_possible
        })
    }

    fn fallback_task(&self, goal: GoalId) -> Task {
        Task { key: self.book.goal(goal).name.key(), ..Task::own(self.book, goal, Context::EMPTY, &Default::default()) }
    }
}
