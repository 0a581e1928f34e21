//! Scores every candidate of one agent one by one, and says how each fared in the engine's own decision.

use warband_behavior::Choice;
use warband_core::{Entity, Slot, Tick};
use warband_expr::{Context, Scope};
use warband_objects::Claims;
use warband_utility::{Breakdown, FactorBreakdown, Round};
use warband_world::{Channel, Origin, Reason, SystemId, WorldReader};

use super::{Candidate, Contest, Standing};
use crate::decide::{DecisionBlock, DecisionView};
use crate::state::EngineState;
use crate::tick::TickBuffers;

/// How the label of a gate that stands for a claim ends.
const CLAIM_GATE: &str = "can be claimed";
const FAILED_STEP: &str = "it has failed lately as a step of the plan";

/// One channel's candidates, before the decision is known.
pub(super) struct ScoredChannel {
    pub(super) channel: Channel,
    entries: Vec<(Choice, Candidate)>,
}

pub(super) fn score_all(state: &EngineState, reader: &WorldReader<'_>, slot: Slot) -> Vec<ScoredChannel> {
    let view = &DecisionView::new(state, reader, &[]);
    let block = &mut DecisionBlock::default();
    block.gather(view, reader.entities.kind_id(slot), &[slot]);
    let mut channels = block.channels.clone();
    channels.sort_unstable();
    let score = |channel| {
        block.list_offers(view, channel);
        block.fetch_offers(view);
        ScoredChannel { channel, entries: entries(state, reader, view, block, slot, channel) }
    };
    channels.into_iter().map(score).collect()
}

fn entries(
    state: &EngineState,
    reader: &WorldReader<'_>,
    view: &DecisionView<'_>,
    block: &DecisionBlock,
    slot: Slot,
    channel: Channel,
) -> Vec<(Choice, Candidate)> {
    let templates = &reader.entities.rules().templates;
    let me = reader.entities.entity(slot);
    let agent = &state.trackers.agents[slot];
    let failures = state.failures(slot);
    let entry = |choice: Choice, latched: &[f32], running_since: Option<Tick>| {
        let breakdown =
            templates.breakdown(choice.template, choice.priority, reader, &Scope::new(me, choice.context), latched);
        let standing = if block.forbidden.contains(&(0, choice.template)) {
            Standing::Forbidden(state.systems.why_forbidden(slot, choice.template, reader).join("; "))
        } else {
            let barred = running_since.is_none().then(|| barred(state, reader, block, slot, &choice)).flatten();
            barred
                .or_else(|| vetoed(&state.systems.claims, reader, me, &choice, &breakdown))
                .unwrap_or(Standing::Outscored)
        };
        let offerer =
            state.systems.all().map(|system| system.id()).into_iter().find(|id| id.source() == choice.origin.source);
        let action = templates.name(choice.template).to_owned();
        let offered_by = offerer.map_or("brain", SystemId::name);
        let is_barred =
            matches!(&standing, Standing::Resting(_)) || standing == Standing::Forbidden(FAILED_STEP.to_owned());
        let failure = failures.iter().find(|failure| is_barred && failure.action == action).cloned();
        (choice, Candidate { action, context: choice.context, offered_by, running_since, breakdown, standing, failure })
    };
    let running = agent.running(channel).map(|tracker| {
        let template = tracker.template();
        let context = *tracker.context();
        let origin = tracker.origin();
        let choice = Choice { template, context, origin, priority: block.priority_of(view, 0, tracker), score: 0.0 };
        entry(choice, tracker.latched(), Some(tracker.started()))
    });
    let listed = reader
        .entities
        .kind(slot)
        .set(channel)
        .map(|set| set.candidates(templates, reader, Round { bars: &[], ..block.round() }, 0));
    let rivals = listed.into_iter().flatten().map(|won| block.choice(view, won));
    let rivals: Vec<_> =
        rivals.filter(|rival| running.as_ref().is_none_or(|(running, _)| !is_same(running, rival))).collect();
    running.into_iter().chain(rivals.into_iter().map(|rival| entry(rival, &[], None))).collect()
}

fn is_same(a: &Choice, b: &Choice) -> bool {
    let key = |choice: &Choice| -> (_, _, Origin) { (choice.template, choice.context, choice.origin) };
    key(a) == key(b)
}

/// Why a choice may not start, whatever it scores.
fn barred(
    state: &EngineState,
    reader: &WorldReader<'_>,
    block: &DecisionBlock,
    slot: Slot,
    choice: &Choice,
) -> Option<Standing> {
    let applies =
        |template, only: Option<Context>| template == choice.template && only.is_none_or(|only| only == choice.context);
    let rests = state.trackers.agents[slot].cooldowns(reader.now);
    let until = rests.filter(|rest| applies(rest.0, rest.1)).map(|rest| rest.2).max();
    let has_failed = || block.bars.iter().any(|bar| applies(bar.template, bar.context));
    until.map(Standing::Resting).or_else(|| has_failed().then(|| Standing::Forbidden(FAILED_STEP.to_owned())))
}

/// Why a choice scores 0. Any other veto says more than a claim that could not have been used anyway.
fn vetoed(
    claims: &Claims,
    reader: &WorldReader<'_>,
    me: Entity,
    choice: &Choice,
    breakdown: &Breakdown,
) -> Option<Standing> {
    let zeros = || breakdown.factors.iter().enumerate().filter(|(_, factor)| factor.output == 0.0);
    match zeros().find(|(_, factor)| !is_claim(factor)) {
        Some((index, _)) => Some(Standing::Vetoed(index)),
        None => zeros().next().map(|_| claimed(claims, reader, me, choice)),
    }
}

pub(super) fn is_claim(factor: &FactorBreakdown) -> bool {
    factor.gate && factor.text.ends_with(CLAIM_GATE)
}

/// Which of an action's claims cannot be had, and who holds it.
fn claimed(claims: &Claims, reader: &WorldReader<'_>, me: Entity, choice: &Choice) -> Standing {
    let scope = Scope::new(me, choice.context);
    let wants: Vec<_> = claims.wants(choice.template, reader, &scope).collect();
    let held =
        |want: &warband_objects::Want| claims.holders(want.owner, want.name).map(|(_, amount)| amount).sum::<f32>();
    let want = wants
        .iter()
        .find(|want| (want.capacity - held(want)).partial_cmp(&want.amount).is_none_or(|order| order.is_lt()));
    let Some(want) = want.or(wants.first()) else { return Standing::Outscored };
    let by = claims.holders(want.owner, want.name).map(|(holder, _)| holder.agent).collect();
    Standing::Claimed { name: reader.program.text(want.name).unwrap_or_default().to_owned(), by }
}

impl ScoredChannel {
    pub(super) fn has_claims(&self, claims: &Claims) -> bool {
        self.entries.iter().any(|(choice, _)| claims.is_contested(choice.template))
    }

    /// `buffers` holds what Decide and Settle made of the same tick.
    pub(super) fn judge(
        mut self,
        state: &EngineState,
        reader: &WorldReader<'_>,
        slot: Slot,
        buffers: &TickBuffers,
    ) -> Contest {
        let change = buffers.changes.iter().find(|change| (change.slot, change.channel) == (slot, self.channel));
        let running = self.entries.iter().position(|(_, candidate)| candidate.running_since.is_some());
        let winner = match change {
            Some(change) => {
                change.start.and_then(|start| self.entries.iter().position(|(choice, _)| is_same(choice, &start)))
            }
            None => running,
        };
        let to_beat = winner.map_or(0.0, |winner| self.entries[winner].1.breakdown.score);
        let hold = |(choice, _): &(Choice, _)| reader.entities.rules().action(choice.template).hold;
        let margin =
            running.filter(|_| change.is_none()).map_or(to_beat, |running| to_beat * hold(&self.entries[running]));
        for (index, (choice, candidate)) in self.entries.iter_mut().enumerate() {
            let score = candidate.breakdown.score;
            let is_open = candidate.standing == Standing::Outscored;
            let has_lost = buffers.settling.losses.contains(&(slot, choice.template, choice.context));
            candidate.standing = match change {
                Some(_) if Some(index) == winner => Standing::Starts,
                None if Some(index) == winner => Standing::Continues,
                Some(change) if Some(index) == running && is_open && change.stop != Reason::Displaced => {
                    Standing::Stopped(change.stop)
                }
                _ if !is_open => continue,
                _ if has_lost => claimed(&state.systems.claims, reader, reader.entities.entity(slot), choice),
                _ if score == to_beat && score > 0.0 => Standing::Tied,
                _ if score <= to_beat => Standing::Outscored,
                _ if score <= margin => Standing::WithinMargin,
                _ => Standing::NotDrawn,
            };
        }
        let mut candidates: Vec<_> = self.entries.into_iter().map(|(_, candidate)| candidate).collect();
        candidates.sort_by(|a, b| b.breakdown.score.total_cmp(&a.breakdown.score));
        let channel = reader.entities.rules().channels[usize::from(self.channel.index)].clone();
        Contest { channel, depth: self.channel.depth, candidates, stops: running.and(change).map(|change| change.stop) }
    }
}
