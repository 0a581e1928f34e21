//! Decide: scores what each due agent could do, and says what is to change.

use std::ops::Range;

use smallvec::SmallVec;
use warband_behavior::{
    Agent, Census, Change, Channel, Choice, Kind, KindId, Offer, Offers, Origin, Part, Reason, Stage, Tracker,
};
use warband_core::{Entity, Slot, Tick, parallel};
use warband_expr::{Context, Contexts, Scope};
use warband_utility::{Bar, Choices, Extra, Missing, Round, Scorer, TargetTables, TemplateId};

use crate::state::{Game, State, Trackers};

/// The fewest agents that are worth a thread.
const LEAST_SHARE: usize = 128;
/// How many agents are scored together: few enough that their trackers stay in the cache meanwhile.
const BLOCK: usize = 1024;
/// When one entity in this many decides as one kind, it may pay to weigh each target once for them all.
const ENTITIES_PER_AGENT: usize = 8;

/// An action and context that an agent has lost to another in this tick.
pub(crate) type Loss = (Slot, TemplateId, Context);

impl State {
    /// Adds the changes for `due` to `changes`, in order of slot and channel. `losses` is in order of slot.
    pub(crate) fn decide(
        &self,
        game: Game<'_>,
        due: &[Slot],
        losses: &[Loss],
        deciders: &mut Deciders,
        changes: &mut Vec<Change>,
    ) {
        if due.is_empty() {
            return;
        }
        self.read(game, |stage| {
            let (view, Deciders { shares, crowds }) = (View::new(self, stage, losses), deciders);
            crowds.prepare(stage, due);
            for decider in parallel::map(due, LEAST_SHARE, shares, |due, decider| decider.decide(&view, crowds, due)) {
                changes.append(&mut decider.changes);
            }
        });
    }
}

/// What deciding reads.
pub(crate) struct View<'a> {
    state: &'a State,
    stage: &'a Stage<'a>,
    parts: SmallVec<[&'a dyn Part; 24]>,
    losses: &'a [Loss],
}

impl<'a> View<'a> {
    pub(crate) fn new(state: &'a State, stage: &'a Stage<'a>, losses: &'a [Loss]) -> Self {
        Self {
            state,
            stage,
            losses,
            parts: state.parts.iter().map(|part| &**part).filter(|part| part.is_active()).collect(),
        }
    }
}

/// The buffers for deciding.
#[derive(Default)]
pub(crate) struct Deciders {
    shares: Vec<Decider>,
    crowds: Crowds,
}

impl Deciders {
    /// The missing inputs met since the last call.
    pub(crate) fn take_missing(&mut self) -> impl Iterator<Item = Missing> {
        self.shares.iter_mut().flat_map(|decider| decider.scorer.take_missing())
    }
}

/// The kinds of which very many are deciding, and the target factors that they share.
#[derive(Default)]
struct Crowds {
    /// By kind.
    counts: Vec<usize>,
    sets: Vec<(KindId, Channel)>,
    /// For each of `sets`, and then spares.
    tables: Vec<TargetTables>,
}

impl Crowds {
    fn prepare(&mut self, Stage { reader, census, .. }: &Stage<'_>, due: &[Slot]) {
        let least = (census.roster().len() / ENTITIES_PER_AGENT).max(LEAST_SHARE);
        self.sets.clear();
        if due.len() < least {
            return;
        }
        self.counts.clear();
        self.counts.resize(census.rules().kinds.len(), 0);
        runs_of_a_kind(due, census).for_each(|(kind, run)| self.counts[kind.index()] += run.len());
        for (kind, &count) in (0..).map(KindId).zip(&self.counts).filter(|&(_, &count)| count >= least) {
            for (channel, set) in &census.rules().kind(kind).sets {
                self.tables.resize_with(self.tables.len().max(self.sets.len() + 1), TargetTables::default);
                self.tables[self.sets.len()].prepare(set, reader, count);
                self.sets.push((kind, *channel));
            }
        }
    }

    fn tables(&self, kind: KindId, channel: Channel) -> Option<&TargetTables> {
        self.sets.iter().position(|&set| set == (kind, channel)).map(|index| &self.tables[index])
    }
}

/// One thread's buffers for deciding.
#[derive(Default)]
struct Decider {
    scorer: Scorer,
    /// Runs of agents of one kind, as ranges of those that are due.
    runs: Vec<(KindId, Range<usize>)>,
    slots: Vec<Slot>,
    block: Block,
    latched: Vec<f32>,
    changes: Vec<Change>,
}

/// What a block of agents of one kind may choose from. Each list is in order of row.
#[derive(Default)]
pub(crate) struct Block {
    agents: Vec<Entity>,
    offers: Offers,
    pub(crate) offered: Vec<(u32, Offer)>,
    pub(crate) forbidden: Vec<(u32, TemplateId)>,
    pub(crate) bars: Vec<Bar>,
    pub(crate) channels: Vec<Channel>,
    /// The candidates that the offers make on one channel, and where each comes from.
    extras: Vec<Extra>,
    origins: Vec<Origin>,
    contexts: Contexts,
}

impl Decider {
    fn decide(&mut self, view: &View<'_>, crowds: &Crowds, due: &[Slot]) {
        let mut runs = std::mem::take(&mut self.runs);
        runs.extend(runs_of_a_kind(due, view.stage.census));
        runs.sort_unstable_by_key(|(kind, run)| (*kind, run.start));
        for alike in runs.chunk_by(|a, b| a.0 == b.0) {
            let mut slots = std::mem::take(&mut self.slots);
            alike.iter().for_each(|(_, run)| slots.extend_from_slice(&due[run.clone()]));
            slots.chunks(BLOCK).for_each(|block| self.decide_block(view, crowds, alike[0].0, block));
            slots.clear();
            self.slots = slots;
        }
        runs.clear();
        self.runs = runs;
        self.changes.sort_unstable_by_key(|change| (change.slot, change.channel));
    }

    fn decide_block(&mut self, view: &View<'_>, crowds: &Crowds, kind_id: KindId, slots: &[Slot]) {
        let kind = view.stage.census.rules().kind(kind_id);
        let (reader, templates) = (view.stage.reader, &view.stage.census.rules().templates);
        self.block.gather(view, kind, slots);
        for index in 0..self.block.channels.len() {
            let channel = self.block.channels[index];
            let Some(set) = kind.set(channel) else { continue };
            self.block.fetch_offers(view, channel);
            let choices = match crowds.tables(kind_id, channel) {
                Some(tables) => self.scorer.decide_with(tables, set, templates, reader, self.block.round()),
                None => self.scorer.decide(set, templates, reader, self.block.round()),
            };
            let mut doubtful = [0; BLOCK];
            for &row in doubtful_rows(view, slots, channel, choices, &mut doubtful) {
                let (row, slot) = (usize::from(row), slots[usize::from(row)]);
                let rival = choices.get(row).map(|choice| self.block.choice(view, choice));
                let running = view.state.trackers.agents[slot].running(channel);
                let Some(stop) = self.block.review(view, row as u32, running, rival.as_ref()) else { continue };
                self.latched.clear();
                if let Some(rival) = &rival {
                    templates.latch(
                        rival.template,
                        reader,
                        &Scope::new(self.block.agents[row], rival.context),
                        &mut self.latched,
                    );
                }
                self.changes.push(Change {
                    slot,
                    channel,
                    stop,
                    start: rival,
                    latched: SmallVec::from_slice(&self.latched),
                });
            }
        }
    }
}

impl Block {
    /// Collects the agents' offers and bars, and the channels on which anything could happen.
    pub(crate) fn gather(&mut self, view: &View<'_>, kind: &Kind, slots: &[Slot]) {
        let (Stage { reader, census, .. }, Trackers { agents, digests, .. }) = (view.stage, &view.state.trackers);
        let runs_on_main = |&slot: &Slot| agents[slot].running(Channel::MAIN).is_some();
        self.agents.clear();
        self.agents.extend(slots.iter().map(|&slot| census.entity(slot)));
        self.offered.clear();
        self.forbidden.clear();
        self.bars.clear();
        self.channels.clear();
        self.channels.extend(kind.sets.iter().map(|&(channel, _)| channel));
        if !self.channels.contains(&Channel::MAIN) && slots.iter().any(runs_on_main) {
            self.channels.push(Channel::MAIN);
        }
        for (row, &slot) in (0..).zip(slots) {
            if digests[slot].is_involved() {
                self.gather_involvements(&agents[slot], row, reader.now);
            }
            if !view.losses.is_empty() {
                let lost = rows_of(view.losses, slot, |loss| loss.0).iter();
                self.bars.extend(lost.map(|&(_, template, context)| Bar { row, template, context: Some(context) }));
            }
            if !view.parts.is_empty() {
                self.gather_offers(view, row, slot);
            }
        }
    }

    fn gather_involvements(&mut self, agent: &Agent, row: u32, now: Tick) {
        agent.trackers().iter().filter(|tracker| tracker.is_live()).for_each(|tracker| self.open(tracker.channel()));
        self.bars.extend(agent.rests(now).map(|(template, context, _)| Bar { row, template, context }));
    }

    fn gather_offers(&mut self, view: &View<'_>, row: u32, slot: Slot) {
        let (reader, rules) = (view.stage.reader, view.stage.census.rules());
        view.parts.iter().for_each(|part| part.offer(slot, self.agents[row as usize], reader, &mut self.offers));
        for index in 0..self.offers.offered.len() {
            let offer = self.offers.offered[index];
            let action = rules.action(offer.template);
            if offer.priority.is_some() || !action.step_only {
                let channel = offer.channel.unwrap_or(action.channel);
                self.open(channel);
                self.offered.push((row, Offer { channel: Some(channel), ..offer }));
            }
        }
        self.offers.offered.clear();
        self.bars.extend(self.offers.barred.drain(..).map(|(template, context)| Bar { row, template, context }));
        for template in self.offers.forbidden.drain(..) {
            self.forbidden.push((row, template));
            self.bars.push(Bar { row, template, context: None });
        }
    }

    #[inline]
    fn open(&mut self, channel: Channel) {
        if self.channels.first() != Some(&channel) && !self.channels.contains(&channel) {
            self.channels.push(channel);
        }
    }

    /// Turns the offers on one channel into candidates.
    pub(crate) fn fetch_offers(&mut self, view: &View<'_>, channel: Channel) {
        let templates = &view.stage.census.rules().templates;
        self.extras.clear();
        self.origins.clear();
        for &(row, offer) in self.offered.iter().filter(|(_, offer)| offer.channel == Some(channel)) {
            let (template, scope) = (offer.template, Scope::new(self.agents[row as usize], offer.context));
            let priority = offer.priority.unwrap_or_else(|| templates.priority(template));
            self.contexts.clear();
            templates.fetch(template, view.stage.reader, &scope, &mut self.contexts);
            let extra = |context: Context| Extra { row, template, priority, context: context.or(&offer.context) };
            self.extras.extend(self.contexts.iter().map(extra));
            self.origins.resize(self.extras.len(), offer.origin);
        }
    }

    pub(crate) fn round(&self) -> Round<'_> {
        Round { agents: &self.agents, bars: &self.bars, extras: &self.extras }
    }

    #[inline]
    pub(crate) fn choice(&self, view: &View<'_>, won: warband_utility::Choice) -> Choice {
        let (priority, origin) = match won.extra {
            Some(index) => (self.extras[index as usize].priority, self.origins[index as usize]),
            None => (view.stage.census.rules().templates.priority(won.template), Origin::OWN),
        };
        Choice { template: won.template, priority, context: won.context, origin, score: won.score }
    }

    /// Whether anything changes on a channel, and if so why the running action, if there is one, gives way.
    #[inline]
    pub(crate) fn review(
        &self,
        view: &View<'_>,
        row: u32,
        running: Option<&Tracker>,
        rival: Option<&Choice>,
    ) -> Option<Reason> {
        let Some(running) = running else { return rival.map(|_| Reason::Displaced) };
        let is_same = |rival: &Choice| {
            rival.template == running.template()
                && rival.origin == running.origin()
                && rival.context == *running.context()
        };
        if running.has_lost_its_target(view.stage.census) {
            return Some(Reason::TargetGone);
        }
        if rival.is_some_and(is_same) { None } else { self.challenge(view, row, running, rival) }
    }

    /// The priority that a running action now has.
    pub(crate) fn priority_of(&self, view: &View<'_>, row: u32, running: &Tracker) -> f32 {
        match running.origin() {
            Origin::OWN => view.stage.census.rules().templates.priority(running.template()),
            _ => self.offer_of(row, running).and_then(|offer| offer.priority).unwrap_or(running.priority()),
        }
    }

    fn offer_of(&self, row: u32, running: &Tracker) -> Option<&Offer> {
        let mut offers = rows_of(&self.offered, row, |offer| offer.0).iter().map(|(_, offer)| offer);
        offers.find(|offer| offer.template == running.template() && offer.origin == running.origin())
    }

    fn challenge(&self, view: &View<'_>, row: u32, running: &Tracker, rival: Option<&Choice>) -> Option<Reason> {
        let (reader, rules, agent) = (view.stage.reader, view.stage.census.rules(), self.agents[row as usize]);
        let (template, origin) = (running.template(), running.origin());
        let upholds = |part: &&dyn Part| part.number() == origin.source && part.upholds(agent, running, reader);
        let is_offered =
            origin == Origin::OWN || self.offer_of(row, running).is_some() || view.parts.iter().any(upholds);
        if !is_offered || rows_of(&self.forbidden, row, |forbidden| forbidden.0).contains(&(row, template)) {
            return Some(Reason::Withdrawn);
        }
        let priority = self.priority_of(view, row, running);
        let score = rules.templates.score(
            template,
            priority,
            reader,
            &Scope::new(agent, *running.context()),
            running.latched(),
        );
        if score == 0.0 {
            return Some(Reason::Pointless);
        }
        rival.filter(|rival| rival.score > score * rules.action(template).hold).map(|_| Reason::Displaced)
    }
}

/// The rows for which something may change on a channel. The others have chosen again what they are doing.
fn doubtful_rows<'r>(
    view: &View<'_>,
    slots: &[Slot],
    channel: Channel,
    choices: &Choices,
    rows: &'r mut [u16; BLOCK],
) -> &'r [u16] {
    let (Trackers { digests, departures, .. }, mut count) = (&view.state.trackers, 0);
    for (row, &slot) in slots.iter().enumerate() {
        // Which of these hold follows no pattern, so none is a branch.
        let digest = &digests[slot];
        let is_same = choices.is(row, digest.template, digest.target);
        rows[count % BLOCK] = row as u16;
        count += usize::from((channel != Channel::MAIN) | !is_same | departures.may_concern(digest));
    }
    &rows[..count]
}

/// The kinds of a list of slots, each with a range of the list that is all of that kind.
fn runs_of_a_kind(slots: &[Slot], census: &Census) -> impl Iterator<Item = (KindId, Range<usize>)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, kind) = (end, census.kind_id(*slots.get(end)?));
        end += slots[start..].iter().take_while(|&&slot| census.kind_id(slot) == kind).count();
        Some((kind, start..end))
    })
}

/// The items with one key, of a list that is in order of key.
pub(crate) fn rows_of<T, K: Ord>(list: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let from = &list[list.partition_point(|item| key(item) < wanted)..];
    &from[..from.iter().take_while(|item| key(item) == wanted).count()]
}
