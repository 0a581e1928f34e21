//! Goals, and the plans that reach them.

mod agenda;
mod book;
mod boredom;
mod choose;
mod compile;
mod course;
mod def;
mod fact;
mod fingerprint;
mod follow;
mod impose;
mod inputs;
mod news;
mod queue;
mod report;
mod saved;
mod searches;
mod setback;
mod shelf;
mod stats;
mod supply;
mod think;
mod view;

use std::sync::Arc;

use smallvec::SmallVec;
use warband_behavior::{
    Census, Event, Intents, Numbered, Offers, Part, Phase, Post, Private, Renumbering, Rules, Tracker, encode,
};
use warband_core::{Entity, Scratch, Slot, parallel};
use warband_expr::Reader;
use warband_utility::TemplateId;

use self::agenda::{Agenda, Stage};
use self::book::Book;
pub use self::compile::{KindPlanning, Planning};
use self::course::Courses;
pub use self::def::{BoredomDef, FactDef, FactForm, GoalDef, StepDef};
pub use self::impose::{Imposition, Verdict};
use self::queue::Queue;
pub use self::report::{GoalReport, GoalStanding};
use self::searches::{Answer, Searches};
pub use self::stats::PlanningStats;
use self::think::{Desk, Outgoing};
use self::view::View;

/// Those who are due think in blocks of this many. Each has its share of the tick's requests, whichever thread takes it.
const BLOCK: usize = 64;

/// The part that chooses each agent's goals, has plans made for them, and offers the next steps.
#[derive(Clone)]
pub struct Goals {
    book: Arc<Book>,
    /// By slot.
    agendas: Vec<Option<Box<Agenda>>>,
    queue: Queue,
    searches: Searches,
    verdicts: Vec<Verdict>,
    stats: PlanningStats,
    /// True only inside a tick.
    is_unhurried: bool,
    courses: Scratch<Courses>,
    desks: Scratch<Private<Vec<Desk>>>,
    answers: Scratch<Vec<Answer>>,
}

impl Goals {
    fn new(book: Book, rules: &Rules) -> Self {
        let (agendas, queue, verdicts, stats, courses, desks, answers) = Default::default();
        let searches = Searches::new(&book, rules.config.planning.cache);
        Self {
            book: Arc::new(book),
            agendas,
            queue,
            searches,
            verdicts,
            stats,
            is_unhurried: false,
            courses,
            desks,
            answers,
        }
    }

    /// What planning has cost.
    pub fn stats(&self) -> &PlanningStats {
        &self.stats
    }

    /// While this is set, the searches of those who deliberate run to their end, and everyone else's wait.
    pub fn set_unhurried(&mut self, is_unhurried: bool) {
        self.is_unhurried = is_unhurried;
        if is_unhurried {
            self.verdicts.clear();
        }
    }

    #[inline]
    fn agenda(&self, slot: Slot) -> Option<&Agenda> {
        self.agendas.get(slot.index())?.as_deref()
    }

    fn agenda_mut(&mut self, slot: Slot) -> &mut Agenda {
        if self.agendas.len() <= slot.index() {
            self.agendas.resize(slot.index() + 1, None);
        }
        self.agendas[slot.index()].get_or_insert_default()
    }

    /// Takes on what agents decided, and then spends the tick's budget on their requests.
    fn deliberate(&mut self, due: &[Slot], post: &mut Post<'_>) {
        // An unhurried tick deliberates several times, and its verdicts add up.
        if !self.is_unhurried {
            self.verdicts.clear();
        }
        let (mut desks, mut answers) = (std::mem::take(self.desks.get_mut()), std::mem::take(&mut *self.answers));
        for desk in &mut desks {
            desk.changed.drain(..).for_each(|(slot, agenda)| *self.agenda_mut(slot) = agenda);
            answers.extend(desk.asks.drain(..).filter_map(|ask| self.searches.ask(ask, &mut self.stats)));
            self.queue.0.extend(desk.queued.drain(..));
            self.send(&mut desk.post, post);
        }
        let budget = post.rules().config.planning.budget(post.census.roster().len());
        let is_due = |agent| post.census.slot(agent).is_some_and(|slot| due.binary_search(&slot).is_ok());
        self.stats.work += match self.is_unhurried {
            true => self.searches.finish(&self.book, is_due, &mut answers),
            false => self.searches.run(&self.book, budget, &mut answers),
        };
        self.stats.unfinished = self.searches.len() as u64;
        if let Some(Desk { post: out, .. }) = desks.first_mut() {
            answers.drain(..).for_each(|answer| self.deliver(answer, out, post));
            self.send(out, post);
        }
        (*self.desks.get_mut(), *self.answers) = (desks, answers);
    }

    fn send(&mut self, out: &mut Outgoing, post: &mut Post<'_>) {
        post.mail.events.append(&mut out.events);
        post.mail.requests.append(&mut out.requests);
        self.verdicts.append(&mut out.verdicts);
    }
}

impl Numbered for Goals {
    const NAME: &'static str = "goals";
    const SOURCE: u8 = 17;
}

impl Part for Goals {
    fn save(&self) -> Vec<u8> {
        self.saved()
    }

    fn restore(&mut self, saved: &[u8], renumbering: &Renumbering, post: &mut Post<'_>) -> Result<(), String> {
        self.take_on(saved, renumbering, post)
    }

    fn save_one(&self, slot: Slot, _: Entity) -> Vec<u8> {
        self.agenda(slot).map(encode).unwrap_or_default()
    }

    fn inspect(&self, slot: Slot, _: Entity, reader: &Reader<'_>) -> serde_json::Value {
        let reports = Some(self.report(slot, reader)).filter(|reports| !reports.is_empty());
        serde_json::to_value(reports).unwrap_or_default()
    }

    fn why_not(&self, slot: Slot, _: Entity, action: TemplateId, reader: &Reader<'_>) -> Option<String> {
        self.why_not_offered(slot, action, reader)
    }

    fn is_active(&self) -> bool {
        !self.book.goals.is_empty() || !self.verdicts.is_empty()
    }

    fn despawned(&mut self, slot: Slot, _: Entity, _: &mut Post<'_>) {
        self.agendas.get_mut(slot.index()).map(Option::take);
    }

    fn study(&self, phase: Phase<'_>, reader: &Reader<'_>) {
        let Phase::Deliberate(due) = phase else { return };
        let share = (queue::askers(Census::of(reader)) * BLOCK as u64).div_ceil(due.len().max(1) as u64);
        let askers = if self.is_unhurried { u64::MAX } else { share };
        let blocks: SmallVec<[_; 32]> = due.chunks(BLOCK).collect();
        parallel::map(&blocks, 2, &mut self.desks.lock(), |blocks, desk| {
            blocks.iter().for_each(|block| desk.think(self, block, askers, reader));
        });
    }

    fn commit(&mut self, phase: Phase<'_>, post: &mut Post<'_>) {
        match phase {
            Phase::Observe => self.call_queued(post),
            Phase::Deliberate(due) => self.deliberate(due, post),
            Phase::Orient | Phase::Conclude => {}
        }
    }

    fn shed(&mut self) {
        (self.desks, self.answers) = Default::default();
        self.queue.0.shrink_to_fit();
        self.searches.shed();
    }

    #[inline]
    fn offer(&self, slot: Slot, _: Entity, reader: &Reader<'_>, offers: &mut Offers) {
        let Some(agenda) = self.agenda(slot) else { return };
        for pursuit in &agenda.pursuits {
            View::new(&self.book, reader, slot).offer(pursuit, &agenda.setbacks, offers);
        }
    }

    fn upholds(&self, agent: Entity, tracker: &Tracker, reader: &Reader<'_>) -> bool {
        let Some(slot) = Census::of(reader).slot(agent) else { return false };
        let pursuit = self.agenda(slot).and_then(|agenda| Some(&agenda.pursuits[agenda.find(tracker.origin().key)?]));
        pursuit.is_some_and(|pursuit| pursuit.stage == Stage::Ready && pursuit.step() == Some(tracker.template()))
            && View::new(&self.book, reader, slot).can_keep(tracker.template())
    }

    fn obey(&mut self, intents: &mut Intents, post: &mut Post<'_>) {
        intents.list().drain(..).for_each(|intent| self.carry_out(intent, post));
    }

    fn hear(&mut self, events: &[Event], post: &mut Post<'_>) {
        for event in events {
            match event {
                Event::Started(started) if started.origin.source == Self::SOURCE => self.hear_start(started, post),
                Event::Stopped(stopped) if stopped.origin.source == Self::SOURCE => self.hear_stop(stopped, post),
                _ => {}
            }
        }
    }
}
