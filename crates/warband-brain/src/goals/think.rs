//! One agent's thought about its goals. It works on a copy of the agenda, made only if something changes.

use std::borrow::Cow;
use warband_world::{Event, Notice, Offers, Request, Status, WorldReader};

use smallvec::SmallVec;
use warband_core::{Entity, Name, Slot};
use warband_expr::Context;

use super::agenda::{Agenda, Duty, Stage, Task};
use super::book::Book;
use super::fact::Values;
use super::searches::{Ask, Waiter};
use super::supply::Question;
use super::view::{StepSources, View};
use super::{Goals, Verdict};

/// One thread's buffers, and what its agents decided.
#[derive(Default)]
pub(super) struct Desk {
    pub values: Values,
    pub offers: Offers,
    pub changed: Vec<(Slot, Agenda)>,
    pub asks: Vec<Ask>,
    pub queued: Vec<Entity>,
    pub post: Outgoing,
}

/// What is to be told to the rest of the engine.
#[derive(Default)]
pub(super) struct Outgoing {
    pub events: Vec<Event>,
    pub requests: Vec<Request>,
    pub verdicts: Vec<Verdict>,
}

pub(super) struct Thinker<'a> {
    pub view: View<'a>,
    pub agenda: Cow<'a, Agenda>,
    pub desk: &'a mut Desk,
    /// Whether it can put a request together without queuing, and whether it has.
    pub may_ask: bool,
    pub has_asked: bool,
}

impl Desk {
    /// Thinks for some agents, of whom the first `askers` that want a plan can ask for it at once.
    pub(super) fn think(
        &mut self,
        goals: &Goals,
        due: &[Slot],
        mut askers: u64,
        sources: &StepSources<'_>,
        reader: &WorldReader<'_>,
    ) {
        self.values.0.resize(goals.book.facts.len(), 0);
        let empty = Agenda::default();
        for &slot in due {
            let (view, agenda) = (View::new(goals, sources, reader, slot), goals.agenda(slot));
            if agenda.is_some() || !view.kind.goals.is_empty() {
                let agenda = Cow::Borrowed(agenda.unwrap_or(&empty));
                let mut thinker = Thinker { view, agenda, desk: self, may_ask: askers > 0, has_asked: false };
                thinker.think();
                thinker.ask_or_queue(goals.is_unhurried);
                askers -= u64::from(thinker.has_asked);
                if let Cow::Owned(agenda) = thinker.agenda {
                    self.changed.push((slot, agenda));
                }
            }
        }
    }
}

impl Outgoing {
    pub(super) fn notify(&mut self, agent: Entity, what: &'static str, subject: Name, context: Context) {
        self.events.push(Event::Notice(Notice { agent, what: what.into(), subject: subject.id(), context }));
    }

    /// Tells whoever imposed a goal how it ended.
    pub(super) fn judge(&mut self, agent: Entity, duty: &Duty, goal: Name, reached: bool) {
        match duty.ticket {
            Some(ticket) => {
                self.requests.push(Request::Finish(ticket, if reached { Status::Done } else { Status::Failed }))
            }
            None => self.verdicts.push(Verdict { agent, by: duty.by, goal, reached }),
        }
    }

    /// Reports what became of a task.
    pub(super) fn tell(&mut self, book: &Book, agent: Entity, what: &'static str, task: &Task) {
        self.notify(agent, what, book.goal(task.goal).name, task.context);
    }
}

impl Thinker<'_> {
    fn think(&mut self) {
        for index in (0..self.agenda.pursuits.len()).rev() {
            self.follow(index);
        }
        for index in (0..self.agenda.duties.len()).rev() {
            self.review_duty(index);
        }
        let kind = self.view.kind;
        if kind.gets_bored {
            self.grow_bored();
        }
        kind.channels.iter().for_each(|&channel| self.choose(channel));
        if !self.agenda.duties.is_empty() {
            let mut channels: SmallVec<[_; 4]> = self.agenda.duties.iter().map(|duty| duty.task.channel).collect();
            channels.sort();
            channels.dedup();
            channels.into_iter().filter(|channel| !kind.channels.contains(channel)).for_each(|c| self.choose(c));
        }
        if kind.gets_bored {
            self.keep_time();
        }
    }

    fn ask_or_queue(&mut self, is_unhurried: bool) {
        for index in 0..self.agenda.pursuits.len() {
            match self.agenda.pursuits[index].stage {
                Stage::Wanting if self.may_ask => self.has_asked = true,
                Stage::Wanting => {
                    let pursuit = &mut self.agenda.to_mut().pursuits[index];
                    (pursuit.stage, pursuit.since) = (Stage::Queued, self.view.reader.now);
                    self.desk.queued.push(self.view.agent);
                    continue;
                }
                Stage::Called => {}
                Stage::Queued if is_unhurried => {}
                _ => continue,
            }
            let Desk { offers, values, .. } = self.desk;
            let question = self.view.question(&self.agenda.pursuits[index], &self.agenda, offers, values);
            self.ask(index, question);
        }
    }

    pub(super) fn ask(&mut self, index: usize, Question { request, prints, is_hopeful }: Question) {
        let (View { book, agent, reader, .. }, field) = (self.view, self.view.field());
        let pursuit = &mut self.agenda.to_mut().pursuits[index];
        let wanted = if pursuit.stage == Stage::Wanting { reader.now } else { pursuit.since };
        (pursuit.stage, pursuit.since) = (Stage::Searching, reader.now);
        // The plan's first step may start in this tick, before it is known which step that is.
        if pursuit.running.is_none() {
            let (task, counters, values) =
                (pursuit.task, &book.matter(field, pursuit.task.goal).counters, &mut self.desk.values);
            self.view.read((task.goal, &task.context), &[], counters.iter().copied(), values);
            pursuit.before = counters.iter().map(|&id| (id, values[id])).collect();
        }
        let waiter = Waiter { agent, key: pursuit.task.key, wanted, asked: reader.now, prints, is_hopeful };
        self.desk.asks.push(Ask { field, request: book.field(field).domain.narrow(&request), waiter });
    }

    pub(super) fn tell(&mut self, what: &'static str, task: &Task) {
        self.desk.post.tell(self.view.book, self.view.agent, what, task);
    }

    /// Ends a pursuit whose goal has not been reached.
    pub(super) fn drop(&mut self, index: usize) {
        let had_plan = self.agenda.pursuits[index].course.is_some();
        let task = self.agenda.to_mut().remove(index);
        if had_plan {
            self.tell("plan_dropped", &task);
        }
    }

    /// Ends a duty, if the task is one.
    pub(super) fn discharge(&mut self, task: &Task, reached: bool) {
        if let Some(duty) = self.agenda.to_mut().discharge(task.key) {
            self.desk.post.judge(self.view.agent, &duty, self.view.book.goal(task.goal).name, reached);
        }
    }
}
