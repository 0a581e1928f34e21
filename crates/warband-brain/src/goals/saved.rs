//! Goals in a snapshot, and how they find their definitions again.

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, Slot};
use warband_goap::FactId;
use warband_world::{Commit, Renumbering, decode, encode};

use super::agenda::{Agenda, Pursuit, Stage, Task};
use super::book::{Book, GoalId};
use super::course::Courses;
use super::queue::Queue;
use super::searches::SavedSearches;
use super::think::Outgoing;
use super::{Goals, Verdict};

#[derive(Serialize, Deserialize)]
struct Saved<A> {
    fingerprint: u64,
    goals: Vec<Name>,
    facts: Vec<Name>,
    agendas: Vec<(Slot, A)>,
    verdicts: Vec<Verdict>,
    queue: Queue,
    searches: SavedSearches,
}

/// Fits saved agendas to the specs in force.
struct Refit<'a> {
    book: &'a Book,
    renumbering: &'a Renumbering,
    /// By saved number, the name and the new number.
    goals: Vec<(Name, Option<GoalId>)>,
    facts: Vec<Option<FactId>>,
    /// Whether facts, steps and domains are as they were, so that plans and searches can go on.
    is_same: bool,
    courses: &'a mut Courses,
    out: Outgoing,
}

impl Goals {
    pub(super) fn saved(&self) -> Vec<u8> {
        let agendas = (0..).map(Slot).zip(&self.agendas).filter_map(|(slot, agenda)| Some((slot, agenda.as_deref()?)));
        encode(&Saved {
            fingerprint: self.book.fingerprint,
            goals: self.book.goals.iter().map(|goal| goal.name).collect(),
            facts: self.book.facts.iter().map(|fact| fact.name).collect(),
            agendas: agendas.collect(),
            verdicts: self.verdicts.clone(),
            queue: self.queue.clone(),
            searches: self.searches.save(),
        })
    }

    /// Takes on what [`System::save`](warband_world::System::save) wrote.
    pub fn restore(&mut self, bytes: &[u8], renumbering: &Renumbering, commit: &mut Commit<'_>) -> Result<(), String> {
        let (saved, book) = (decode::<Saved<Agenda>>(bytes)?, self.book.clone());
        let facts: hashbrown::HashMap<_, _> = book.facts.iter().map(|fact| fact.name).zip((0..).map(FactId)).collect();
        let mut courses = Courses::default();
        let mut refit = Refit {
            book: &book,
            renumbering,
            goals: saved.goals.iter().map(|&name| (name, book.goal_ids.get(&name).copied())).collect(),
            facts: saved.facts.iter().map(|name| facts.get(name).copied()).collect(),
            is_same: saved.fingerprint == book.fingerprint,
            courses: &mut courses,
            out: Outgoing { verdicts: saved.verdicts, ..Outgoing::default() },
        };
        if refit.is_same {
            self.searches.restore(&book, commit.rules().config.planning.cache, saved.searches)?;
        }
        for (slot, mut agenda) in saved.agendas {
            let agent = commit.entities.roster().entities().get(slot.index()).and_then(|agent| agent.some());
            if agenda.pursuits.iter().enumerate().any(|(index, pursuit)| agenda.find(pursuit.task.key) != Some(index)) {
                return Err("an agent pursues one task twice".to_owned());
            }
            refit.agenda(agent.ok_or("an agenda is nobody's")?, commit.entities.kind_id(slot), &mut agenda);
            *self.agenda_mut(slot) = agenda;
        }
        self.send(&mut refit.out, commit);
        (*self.courses, self.queue) = (courses, saved.queue);
        Ok(())
    }
}

impl Refit<'_> {
    fn agenda(&mut self, agent: Entity, kind: warband_world::KindId, agenda: &mut Agenda) {
        agenda.duties.retain_mut(|duty| {
            duty.ticket.iter_mut().for_each(|t| t.channel = self.renumbering.channel(t.channel).unwrap_or(t.channel));
            let name = self.name(duty.task.goal);
            self.task(&mut duty.task) || {
                self.out.judge(agent, duty, name, false);
                false
            }
        });
        agenda.pursuits.retain(|pursuit| {
            let (name, context) = (self.name(pursuit.task.goal), pursuit.task.context);
            let is_its_own = |goal| self.book.kind(kind).goals.contains(&goal);
            let is_kept = self.task(&mut pursuit.task) && (pursuit.task.is_imposed || is_its_own(pursuit.task.goal));
            if !is_kept || !self.pursuit(pursuit) {
                self.out.notify(agent, "plan_dropped", name, context);
                self.out.requests.push(warband_world::Request::Wake(agent));
            }
            is_kept
        });
        for index in 0..agenda.pursuits.len() {
            let has_holder = agenda.on(agenda.pursuits[index].task.channel, false).is_some();
            agenda.pursuits[index].is_rival &= has_holder;
        }
        agenda.shelf.renumber(|goal| self.goal(goal));
        agenda.setbacks.renumber(self.renumbering);
        agenda.fatigue.retain_mut(|tired| self.goal(tired.goal).map(|goal| tired.goal = goal).is_some());
    }

    /// Gives whether the task's goal is still there, on the same channel.
    fn task(&self, task: &mut Task) -> bool {
        let Some((goal, channel)) = self.goal(task.goal).zip(self.renumbering.channel(task.channel)) else {
            return false;
        };
        (task.goal, task.channel) = (goal, channel);
        if !task.is_imposed {
            task.priority = self.book.goal(goal).step_priority;
        }
        (channel.depth > 0 || channel == self.book.goal(goal).channel)
            && task.priority.is_finite()
            && task.priority > 0.0
    }

    /// Gives false if it had a plan that cannot be kept.
    fn pursuit(&mut self, pursuit: &mut Pursuit) -> bool {
        let (book, template) = (self.book, |step| self.renumbering.template(step));
        let fact = |(id, _): &mut (FactId, i64)| {
            self.facts.get(id.0 as usize).and_then(|new| new.map(|new| *id = new)).is_some()
        };
        pursuit.before.retain_mut(fact);
        pursuit.imagined.retain_mut(fact);
        pursuit.running = pursuit.running.and_then(template);
        pursuit.owed.retain_mut(|owed| {
            owed.facts.retain(fact);
            template(owed.step).map(|step| owed.step = step).is_some()
        });
        let Some(course) = pursuit.course.take() else {
            let is_kept = matches!(pursuit.stage, Stage::Fallback | Stage::Queued | Stage::Called)
                || self.is_same && pursuit.stage == Stage::Searching;
            if !is_kept {
                pursuit.start_over();
            }
            return true;
        };
        let steps: Vec<_> = course.steps.iter().filter_map(|&step| template(step)).collect();
        let is_whole = steps.len() == course.steps.len() && pursuit.at as usize <= steps.len();
        if is_whole {
            pursuit.course = Some(self.courses.get(book, pursuit.task.goal, steps.into_iter()));
        } else {
            pursuit.start_over();
        }
        is_whole
    }

    fn goal(&self, saved: GoalId) -> Option<GoalId> {
        self.goals.get(saved.0 as usize)?.1
    }

    fn name(&self, saved: GoalId) -> Name {
        self.goals.get(saved.0 as usize).map_or(Name::NONE, |goal| goal.0)
    }
}
