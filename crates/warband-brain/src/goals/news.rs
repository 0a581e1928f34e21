//! What reaches a pursuit from outside: the planner's answers, and its steps starting and stopping.

use warband_core::{Entity, Name};
use warband_goap::{Limit, Outcome};
use warband_utility::TemplateId;
use warband_world::{Commit, Outcome as Ending, Reason, Request, Started, Stopped};

use super::Goals;
use super::agenda::{Agenda, Owed, Pursuit, Stage};
use super::book::Book;
use super::searches::{Answer, Waiter};
use super::setback::Failure;
use super::think::Outgoing;

impl Goals {
    pub(super) fn deliver(
        &mut self,
        Answer { waiter, field, outcome }: Answer,
        out: &mut Outgoing,
        commit: &Commit<'_>,
    ) {
        let (book, Waiter { agent, key, asked, .. }) = (&*self.book, waiter);
        self.stats.note_wait(commit.now.saturating_sub(waiter.wanted));
        *match outcome {
            Outcome::Found(_) => &mut self.stats.found,
            Outcome::Unreachable => &mut self.stats.unreachable,
            Outcome::OutOfBudget(Limit::Work | Limit::Memory) => &mut self.stats.out_of_budget,
        } += 1;
        let Some(agenda) = agenda_of(&mut self.agendas, agent, commit) else { return };
        let waits =
            |&index: &usize| (agenda.pursuits[index].stage, agenda.pursuits[index].since) == (Stage::Searching, asked);
        let Some(index) = agenda.find(key).filter(waits) else { return };
        let Some(plan) = outcome.plan() else {
            return agenda.shelve(book, index, &waiter, outcome != Outcome::Unreachable, out, commit);
        };
        let (pursuit, steps) = (&mut agenda.pursuits[index], &book.field(field).steps);
        let task = pursuit.task;
        pursuit.course =
            Some(self.courses.get(book, task.goal, plan.steps().iter().map(|step| steps[step.0 as usize])));
        (pursuit.at, pursuit.cost, pursuit.since) = (0, plan.cost() as f32, commit.now);
        // A plan made from this tick's facts starts at once. One that has waited is checked first.
        pursuit.stage = if asked == commit.now && pursuit.step().is_some() { Stage::Ready } else { Stage::Unchecked };
        if pursuit.stage == Stage::Unchecked {
            out.requests.push(Request::Wake(agent));
        }
        if pursuit.is_rival
            && let Some(holder) = agenda.on(task.channel, false)
        {
            let had_plan = agenda.pursuits[holder].course.is_some();
            let dropped = agenda.remove(holder);
            if had_plan {
                out.tell(book, agent, "plan_dropped", &dropped);
            }
        }
        agenda.shelf.remove(key);
        out.tell(book, agent, "plan_found", &task);
    }

    pub(super) fn hear_start(&mut self, started: &Started, commit: &Commit<'_>) {
        if let Some(agenda) = agenda_of(&mut self.agendas, started.agent, commit)
            && let Some(index) = agenda.find(started.origin.key)
        {
            let pursuit = &mut agenda.pursuits[index];
            pursuit.running = self.book.offered_as(pursuit, Name::from_id(started.action), commit);
        }
    }

    pub(super) fn hear_stop(&mut self, stopped: &Stopped, commit: &mut Commit<'_>) {
        let (book, &Stopped { agent, action, context, reason, .. }) = (&*self.book, stopped);
        let action = Name::from_id(action);
        let Some(agenda) = agenda_of(&mut self.agendas, agent, commit) else { return };
        let Some(pursuit) = agenda.find(stopped.origin.key).map(|index| &mut agenda.pursuits[index]) else { return };
        pursuit.running.take_if(|running| commit.rules().action(*running).name == action);
        let Some(step) = book.offered_as(pursuit, action, commit).filter(|_| pursuit.stage == Stage::Ready) else {
            return;
        };
        let goal = book.goal(pursuit.task.goal);
        match reason.outcome() {
            Ending::Done => {
                let owed = Owed {
                    step,
                    context,
                    until: commit.now.saturating_add(goal.grace),
                    facts: pursuit.finish(book, step),
                };
                if owed.facts.is_empty() {
                    agenda.setbacks.forgive(step, &context);
                } else {
                    pursuit.owed.reserve_exact(1);
                    pursuit.owed.push(owed);
                }
            }
            Ending::Failed => {
                agenda.setbacks.note(step, context, Failure::Reported, goal.retry, commit.now);
                pursuit.stage = Stage::Unchecked;
                pursuit.imagined.clear();
                commit.notify(agent, "step_failed", action, context);
            }
            Ending::Cancelled if reason == Reason::Displaced => {}
            // Another object may serve, or another plan.
            Ending::Cancelled => commit.wake(agent),
        }
    }
}

pub(super) fn agenda_of<'a>(
    agendas: &'a mut [Option<Box<Agenda>>],
    agent: Entity,
    commit: &Commit<'_>,
) -> Option<&'a mut Agenda> {
    agendas.get_mut(commit.entities.slot(agent)?.index())?.as_deref_mut()
}

impl Book {
    /// The action of this name, if it is one that a pursuit offers.
    fn offered_as(&self, pursuit: &Pursuit, name: Name, commit: &Commit<'_>) -> Option<TemplateId> {
        let fallback = if pursuit.stage == Stage::Fallback { &self.goal(pursuit.task.goal).fallback[..] } else { &[] };
        pursuit.step().into_iter().chain(fallback.iter().copied()).find(|&id| commit.rules().action(id).name == name)
    }
}

impl Agenda {
    fn shelve(
        &mut self,
        book: &Book,
        index: usize,
        waiter: &Waiter,
        gave_up: bool,
        out: &mut Outgoing,
        commit: &Commit<'_>,
    ) {
        let (task, agent) = (self.remove(index), waiter.agent);
        if self.shelf.put(book, &task, waiter.prints, gave_up, commit.now) {
            out.tell(book, agent, if gave_up { "goal_out_of_budget" } else { "goal_unreachable" }, &task);
            out.requests.push(Request::Wake(agent));
        }
        let must_end = !waiter.is_hopeful && self.duties.iter().any(|duty| duty.task.key == task.key && !duty.persists);
        if must_end && let Some(duty) = self.discharge(task.key) {
            out.judge(agent, &duty, book.goal(task.goal).name, false);
        }
    }
}

impl Pursuit {
    /// Takes on a finished step's effects on facts with no expression. Gives the other facts, as they were before it.
    fn finish(&mut self, book: &Book, step: TemplateId) -> smallvec::SmallVec<[(warband_goap::FactId, i64); 2]> {
        self.stage = Stage::Finished;
        let mut sensed = smallvec::SmallVec::new();
        for &(id, change) in &book.step(step).effects {
            let fact = book.fact(id);
            if fact.is_sensed {
                sensed.push((id, self.before(id).unwrap_or(fact.default)));
            } else if let Some((_, value)) = self.imagined.iter_mut().find(|(known, _)| *known == id) {
                *value = fact.after(change, *value);
            } else {
                self.imagined.push((id, fact.after(change, fact.default)));
            }
        }
        sensed
    }
}
