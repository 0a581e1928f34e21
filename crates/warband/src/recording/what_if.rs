//! Which decisions of a recorded tick would change under edited specs.

use std::collections::BTreeMap;

use serde::Serialize;
use warband_core::{Entity, Slot, Tick};
use warband_expr::{Context, Unknowns};
use warband_spec::{Diagnostics, Document};
use warband_world::Channel;

use super::{Playback, RecordedWorld};
use crate::Engine;
use crate::state::{EngineState, GameAccess};
use crate::tick::TickBuffers;

/// How the decisions of one tick differ under edited specs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WhatIf {
    /// The tick.
    pub tick: Tick,
    /// How many agents were compared.
    pub agents: usize,
    /// The decisions that would change: first those that are made in this tick, and then in order of agent.
    pub changes: Vec<Change>,
    /// The agents whose decision cannot be known, because it needs a value that was not recorded.
    pub unknown: Vec<Entity>,
}

/// One decision that would change.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Whose.
    pub agent: Entity,
    /// Whether it thinks in this tick. If it does not, this is what it would decide if everyone did.
    pub thinks: bool,
    /// The channel's name.
    pub channel: String,
    /// 0, or how many actions this one runs inside.
    pub depth: u8,
    /// What runs there after the decision, under the recorded specs.
    pub was: Option<Choice>,
    /// The same under the edited ones.
    pub would_be: Option<Choice>,
}

/// An action with its context.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Choice {
    /// The action's name.
    pub action: String,
    /// What it applies to.
    pub context: Context,
}

/// What runs on each of an agent's channels after its decision, if that is known.
type Decision = Option<BTreeMap<(String, u8), Choice>>;

impl Playback {
    /// The engine of this tick, as it would be had the game swapped in edited specs just before. Each definition in
    /// `edits` takes the place of the recorded one of its name, and the rest stay. Get them from
    /// [`SpecSet::load`](crate::SpecSet::load).
    pub fn with_edits(&self, edits: &[Document]) -> Result<Engine<RecordedWorld>, Diagnostics> {
        let mut engine = self.engine().clone();
        engine.reload(self.edited_specs(edits)?).map_err(|error| Diagnostics::in_file("specs", error.to_string()))?;
        Ok(engine)
    }

    /// Which decisions of this tick would change in an engine [with edits](Self::with_edits).
    pub fn what_if(&self, edited: &Engine<RecordedWorld>) -> WhatIf {
        let decide = |engine: &Engine<RecordedWorld>, everyone: bool| {
            let only = self.only().filter(|_| !everyone);
            engine.read(self.world(), |game, _| decisions(&engine.state, game, only, everyone))
        };
        let [mut was, mut would_be] = [self.engine(), edited].map(|engine| decide(engine, true));
        let thinkers = decide(self.engine(), false);
        let edited_thinkers = decide(edited, false);
        would_be.extend(edited_thinkers.into_iter().filter(|(agent, _)| thinkers.contains_key(agent)));
        was.extend(thinkers.iter().map(|(&agent, decision)| (agent, decision.clone())));

        let mut what_if = WhatIf { tick: self.now(), agents: was.len(), changes: Vec::new(), unknown: Vec::new() };
        for (agent, was) in was {
            let (Some(was), Some(would_be)) = (was, would_be.remove(&agent).unwrap_or(Some(BTreeMap::new()))) else {
                what_if.unknown.push(agent);
                continue;
            };
            let channels = was.keys().chain(would_be.keys().filter(|&key| !was.contains_key(key)));
            what_if.changes.extend(channels.filter(|&key| was.get(key) != would_be.get(key)).map(|key| Change {
                agent,
                thinks: thinkers.contains_key(&agent),
                channel: key.0.clone(),
                depth: key.1,
                was: was.get(key).cloned(),
                would_be: would_be.get(key).cloned(),
            }));
        }
        what_if.changes.sort_by_key(|change| !change.thinks);
        what_if
    }
}

/// Runs a copy of an engine as far as Act, for those who think in the tick or for `everyone`.
fn decisions(
    state: &EngineState,
    game: GameAccess<'_>,
    only: Option<&[Entity]>,
    everyone: bool,
) -> BTreeMap<Entity, Decision> {
    let none = Unknowns::default();
    let unknowns = game.source.unknowns().unwrap_or(&none);
    let game = GameAccess { index: None, ..game };
    let mut state = state.clone();
    let buffers = &mut TickBuffers::default();
    let ((), is_prepared) = unknowns.during(|| {
        state.catch_up(game, only, buffers);
        if everyone {
            state.wake_everyone();
        }
        match only {
            Some(chosen) => state.deliberate_fully(game, chosen, buffers),
            None => state.deliberate_when_due(game, buffers),
        }
    });
    // Whatever the recorded tick left unread could not have changed it.
    let is_as_recorded = !everyone && !unknowns.are_specs_edited();
    let mut solo = TickBuffers::default();
    let mut is_known = |&slot: &Slot| {
        let decide = || state.decide(game, &[slot], &[], &mut solo.deciders, &mut solo.changes);
        is_as_recorded || (is_prepared && unknowns.during(decide).1)
    };
    let are_known: Vec<_> = buffers.due.iter().map(&mut is_known).collect();
    let (_, is_settled) = unknowns.during(|| state.choose(game, buffers, &mut |_, _| {}));
    let decided = buffers.due.iter().zip(are_known).map(|(&slot, is_known)| {
        let has_lost_a_claim = buffers.settling.losses.iter().any(|loss| loss.0 == slot);
        let is_known = is_known && (is_as_recorded || is_settled || !has_lost_a_claim);
        (state.entities.entity(slot), is_known.then(|| choices(&state, slot, buffers)))
    });
    decided.collect()
}

fn choices(state: &EngineState, slot: Slot, buffers: &TickBuffers) -> BTreeMap<(String, u8), Choice> {
    let rules = state.entities.rules();
    let running = state.trackers.agents[slot].trackers().iter().filter(|tracker| tracker.is_live());
    let mut chosen: BTreeMap<Channel, _> = running.map(|it| (it.channel(), (it.template(), *it.context()))).collect();
    let first = buffers.changes.partition_point(|change| change.slot < slot);
    for change in buffers.changes[first..].iter().take_while(|change| change.slot == slot) {
        chosen.retain(|channel, _| channel.index != change.channel.index || channel.depth < change.channel.depth);
        chosen.extend(change.start.map(|start| (change.channel, (start.template, start.context))));
    }
    let named = chosen.into_iter().map(|(channel, (template, context))| {
        let choice = Choice { action: rules.templates.name(template).to_owned(), context };
        ((rules.channels[usize::from(channel.index)].clone(), channel.depth), choice)
    });
    named.collect()
}
