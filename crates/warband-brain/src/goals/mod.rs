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
use warband_behavior::Tracker;
use warband_world::{Commit, Event, Offers, Rules, System, SystemId, WorldReader, encode};

use smallvec::SmallVec;
use warband_core::{Entity, Scratch, Slot, parallel};

use self::agenda::{Agenda, Stage};
use self::book::Book;
pub use self::compile::{KindPlanning, Planning};
use self::course::Courses;
pub use self::def::{BoredomDef, FactDef, FactForm, GoalDef, StepDef};
pub use self::impose::{GoalHandlers, GoalIntent, Imposition, Verdict};
use self::queue::Queue;
pub use self::report::{GoalReport, GoalStanding};
use self::searches::{Answer, Searches};
pub use self::stats::PlanningStats;
use self::think::{Desk, Outgoing};
use self::view::View;
pub use self::view::{OtherOffers, StepSources};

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
}

/// What agents have decided about their goals in this tick.
#[derive(Default)]
pub struct GoalBuffers {
    desks: Vec<Desk>,
    answers: Vec<Answer>,
}

impl Goals {
    fn new(book: Book, rules: &Rules) -> Self {
        let (agendas, queue, verdicts, stats, courses) = Default::default();
        let searches = Searches::new(&book, rules.config.planning.cache);
        Self { book: Arc::new(book), agendas, queue, searches, verdicts, stats, is_unhurried: false, courses }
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
    pub fn plan(&mut self, due: &[Slot], GoalBuffers { desks, answers }: &mut GoalBuffers, commit: &mut Commit<'_>) {
        // An unhurried tick deliberates several times, and its verdicts add up.
        if !self.is_unhurried {
            self.verdicts.clear();
        }

        for desk in &mut *desks {
            desk.changed.drain(..).for_each(|(slot, agenda)| *self.agenda_mut(slot) = agenda);
            answers.extend(desk.asks.drain(..).filter_map(|ask| self.searches.ask(ask, &mut self.stats)));
            self.queue.0.extend(desk.queued.drain(..));
            self.send(&mut desk.post, commit);
        }
        let budget = commit.rules().config.planning.budget(commit.entities.roster().len());
        let is_due = |agent| commit.entities.slot(agent).is_some_and(|slot| due.binary_search(&slot).is_ok());
        self.stats.work += match self.is_unhurried {
            true => self.searches.finish(&self.book, is_due, answers),
            false => self.searches.run(&self.book, budget, answers),
        };
        self.stats.unfinished = self.searches.len() as u64;
        if let Some(Desk { post: out, .. }) = desks.first_mut() {
            answers.drain(..).for_each(|answer| self.deliver(answer, out, commit));
            self.send(out, commit);
        }
    }

    fn send(&mut self, out: &mut Outgoing, commit: &mut Commit<'_>) {
        commit.buffer.events.append(&mut out.events);
        commit.buffer.requests.append(&mut out.requests);
        self.verdicts.append(&mut out.verdicts);
    }
}

impl Goals {
    /// Whether it has any work in a tick.
    pub fn is_active(&self) -> bool {
        !self.book.goals.is_empty() || !self.verdicts.is_empty()
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, slot: Slot) {
        self.agendas.get_mut(slot.index()).map(Option::take);
    }

    /// Has each agent that is about to decide follow its plan, choose its goals and put its requests for plans together.
    pub fn choose(&self, due: &[Slot], sources: &StepSources<'_>, reader: &WorldReader<'_>, out: &mut GoalBuffers) {
        let share = (queue::askers(reader.entities) * BLOCK as u64).div_ceil(due.len().max(1) as u64);
        let askers = if self.is_unhurried { u64::MAX } else { share };
        let blocks: SmallVec<[_; 32]> = due.chunks(BLOCK).collect();
        parallel::map(&blocks, 2, &mut out.desks, |blocks, desk| {
            blocks.iter().for_each(|block| desk.think(self, block, askers, sources, reader));
        });
    }

    /// Frees its buffers.
    pub fn shed(&mut self) {
        self.queue.0.shrink_to_fit();
        self.searches.shed();
    }

    /// Offers the next step of each of an agent's plans.
    #[inline]
    pub fn offer(&self, slot: Slot, sources: &StepSources<'_>, reader: &WorldReader<'_>, offers: &mut Offers) {
        let Some(agenda) = self.agenda(slot) else { return };
        for pursuit in &agenda.pursuits {
            View::new(self, sources, reader, slot).offer(pursuit, &agenda.setbacks, offers);
        }
    }

    /// Whether a step that is running, and was not offered this time, may go on.
    pub fn upholds(
        &self,
        agent: Entity,
        tracker: &Tracker,
        sources: &StepSources<'_>,
        reader: &WorldReader<'_>,
    ) -> bool {
        let Some(slot) = reader.entities.slot(agent) else { return false };
        let pursuit = self.agenda(slot).and_then(|agenda| Some(&agenda.pursuits[agenda.find(tracker.origin().key)?]));
        pursuit.is_some_and(|pursuit| pursuit.stage == Stage::Ready && pursuit.step() == Some(tracker.template()))
            && View::new(self, sources, reader, slot).can_keep(tracker.template())
    }

    /// Learns which steps have started and stopped.
    pub fn hear(&mut self, events: &[Event], commit: &mut Commit<'_>) {
        for event in events {
            match event {
                Event::Started(started) if started.origin.source == SystemId::Goals.source() => {
                    self.hear_start(started, commit)
                }
                Event::Stopped(stopped) if stopped.origin.source == SystemId::Goals.source() => {
                    self.hear_stop(stopped, commit)
                }
                _ => {}
            }
        }
    }
}

impl System for Goals {
    fn id(&self) -> SystemId {
        SystemId::Goals
    }

    fn save(&self) -> Vec<u8> {
        self.saved()
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        self.agenda(slot).map(encode).unwrap_or_default()
    }
}
