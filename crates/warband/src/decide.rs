//! Decide: scores what each due agent could do, and says what is to change.

mod block;
mod target_tables;

use std::ops::Range;

use smallvec::SmallVec;
use warband_behavior::ActionChange;
use warband_core::{Slot, parallel};
use warband_expr::{Context, Scope};
use warband_utility::{Choices, Missing, Scorer, TemplateId};
use warband_world::{Channel, KindId, WorldReader};

pub(crate) use self::block::DecisionBlock;
use self::target_tables::SharedTargetTables;
use crate::state::{EngineState, GameAccess};

/// The fewest agents that are worth a thread.
const LEAST_SHARE: usize = 128;
/// How many agents are scored together, which is as many as the scorer takes at a time.
const BLOCK: usize = 1024;

/// How many agents ahead trackers are prefetched.
const AHEAD: usize = 6;

/// An action and context that an agent has lost to another in this tick.
pub(crate) type Loss = (Slot, TemplateId, Context);

impl EngineState {
    /// Adds the changes for `due` to `changes`, in order of slot and channel. `losses` is in order of slot.
    pub(crate) fn decide(
        &self,
        game: GameAccess<'_>,
        due: &[Slot],
        losses: &[Loss],
        deciders: &mut Deciders,
        changes: &mut Vec<ActionChange>,
    ) {
        if due.is_empty() {
            return;
        }
        self.read(game, |_, reader| {
            let view = DecisionView::new(self, reader, losses);
            let Deciders { shares, tables } = deciders;
            tables.prepare(reader, due);
            for decider in parallel::map(due, LEAST_SHARE, shares, |due, decider| decider.decide(&view, tables, due)) {
                changes.append(&mut decider.changes);
            }
        });
    }
}

/// What deciding reads.
pub(crate) struct DecisionView<'a> {
    state: &'a EngineState,
    reader: &'a WorldReader<'a>,
    /// Whether any system could offer or forbid anything.
    has_offers: bool,
    losses: &'a [Loss],
}

impl<'a> DecisionView<'a> {
    pub(crate) fn new(state: &'a EngineState, reader: &'a WorldReader<'a>, losses: &'a [Loss]) -> Self {
        Self { state, reader, losses, has_offers: state.systems.may_offer() }
    }
}

/// The buffers for deciding.
#[derive(Default)]
pub(crate) struct Deciders {
    shares: Vec<Decider>,
    tables: SharedTargetTables,
}

impl Deciders {
    /// The missing inputs met since the last call.
    pub(crate) fn take_missing(&mut self) -> impl Iterator<Item = Missing> {
        self.shares.iter_mut().flat_map(|decider| decider.scorer.take_missing())
    }
}

/// One thread's buffers for deciding.
#[derive(Default)]
struct Decider {
    scorer: Scorer,
    /// Runs of agents of one kind, as ranges of those that are due.
    runs: Vec<(KindId, Range<usize>)>,
    slots: Vec<Slot>,
    block: DecisionBlock,
    latched: Vec<f32>,
    changes: Vec<ActionChange>,
}

impl Decider {
    fn decide(&mut self, view: &DecisionView<'_>, tables: &SharedTargetTables, due: &[Slot]) {
        let mut runs = std::mem::take(&mut self.runs);
        runs.extend(view.reader.entities.runs_of_a_kind(due));
        runs.sort_unstable_by_key(|(kind, run)| (*kind, run.start));
        for alike in runs.chunk_by(|a, b| a.0 == b.0) {
            let mut slots = std::mem::take(&mut self.slots);
            alike.iter().for_each(|(_, run)| slots.extend_from_slice(&due[run.clone()]));
            slots.chunks(BLOCK).for_each(|block| self.decide_block(view, tables, alike[0].0, block));
            slots.clear();
            self.slots = slots;
        }
        runs.clear();
        self.runs = runs;
        self.changes.sort_unstable_by_key(|change| (change.slot, change.channel));
    }

    fn decide_block(&mut self, view: &DecisionView<'_>, tables: &SharedTargetTables, kind_id: KindId, slots: &[Slot]) {
        let kind = view.reader.entities.rules().kind(kind_id);
        let reader = view.reader;
        let templates = &view.reader.entities.rules().templates;
        self.block.gather(view, kind_id, slots);
        for index in 0..self.block.channels.len() {
            let channel = self.block.channels[index];
            let Some(set) = kind.set(channel) else { continue };
            self.block.list_offers(view, channel);
            let tables = tables.get(kind_id, channel);
            let choices = self.scorer.decide_among_offers(tables, set, templates, reader, self.block.round());
            let mut to_review = [0; BLOCK];
            let rows = rows_to_review(view, slots, channel, choices, &mut to_review);
            for (index, &row) in rows.iter().enumerate() {
                rows.get(index + AHEAD)
                    .inspect(|&&later| view.state.trackers.agents.prefetch(slots[usize::from(later)]));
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
                self.changes.push(ActionChange {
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

/// The rows for which something may change on a channel. The others have chosen again what they are doing.
fn rows_to_review<'r>(
    view: &DecisionView<'_>,
    slots: &[Slot],
    channel: Channel,
    choices: &Choices,
    rows: &'r mut [u16; BLOCK],
) -> &'r [u16] {
    let digests = &view.state.trackers.digests;
    let mut count = 0;
    for (first, slots) in (0..).step_by(64).zip(slots.chunks(64)) {
        // These conditions are unpredictable, so they are combined as bits instead of branched on.
        let mut flags = (0..).zip(slots).fold(0, |flags, (bit, &slot)| {
            let digest = &digests[slot];
            let is_same = choices.is(first + bit, digest.template, digest.target);
            flags | u64::from((channel != Channel::MAIN) | !is_same) << bit
        });
        while flags != 0 {
            rows[count] = first as u16 + flags.trailing_zeros() as u16;
            (count, flags) = (count + 1, flags & (flags - 1));
        }
    }
    &rows[..count]
}

/// The items with one key, of a list that is in order of key.
pub(crate) fn rows_of<T, K: Ord>(list: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let from = &list[list.partition_point(|item| key(item) < wanted)..];
    &from[..from.iter().take_while(|item| key(item) == wanted).count()]
}
