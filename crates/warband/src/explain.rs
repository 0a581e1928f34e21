//! Why an agent does what it does. The tick is run on a clone, which copies only what it changes. So asking changes nothing and not asking is free.

mod contest;
mod outline;
mod text;
mod unknown;

use std::collections::BTreeMap;

use serde::Serialize;
pub use warband_brain::{GoalReport, GoalStanding};
use warband_core::{Entity, Problem, Slot, Tick};
pub use warband_expr::Unknown;
use warband_expr::{Context, Unknowns, World};
use warband_hierarchy::OrderState;
use warband_utility::TemplateId;
pub use warband_utility::{Breakdown, FactorBreakdown, Group};
use warband_world::{Reason, WorldReader};

pub use self::text::Names;
use self::unknown::{hide_goal_guesses, if_known};
use crate::decide::{DecisionBlock, DecisionView};
use crate::state::{EngineState, GameAccess};
use crate::tick::TickBuffers;
use crate::{Engine, Error, FailureReport};

/// How one agent decides in one tick. `Display` writes it for a person.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// Who.
    pub agent: Entity,
    /// Its brain.
    pub kind: String,
    /// The tick.
    pub tick: Tick,
    /// Whether it thinks in this tick. If it does not, the rest is what it would decide if it did.
    pub thinks: bool,
    /// The decision on each channel.
    pub contests: Vec<Contest>,
    /// Each task of its goals, with its plan and current step, or why it has none.
    pub goals: Vec<GoalReport>,
    /// The orders that it holds. Only the first can be in force.
    pub orders: Vec<OrderReport>,
    /// Its chain of command, from its owner up.
    pub superiors: Vec<Entity>,
    /// Where its trees and state machines stand as the tick begins: an action, then the nodes and states inside it.
    pub active: Vec<Vec<String>>,
    /// The latest failure in each action that has not been done since, the newest first.
    pub failures: Vec<FailureReport>,
    /// What the other parts of the engine hold for it, by the part's name: its memory, needs, claims and so on.
    pub parts: BTreeMap<&'static str, serde_json::Value>,
    /// The first few values that it needs and a recording lacks. Candidates whose lists depend on them may be lacking too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown: Vec<Unknown>,
}

/// An order that an agent holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OrderReport {
    /// The order's name.
    pub order: String,
    /// Who gave it, unless the game did.
    pub issuer: Option<Entity>,
    /// What it applies to.
    pub context: Context,
    /// The priority of what it offers.
    pub priority: f32,
    /// `Accepted` if it is in force, or else `Issued`.
    pub state: OrderState,
    /// The tick in which it reached that state.
    pub since: Tick,
}

/// The decision on one channel.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Contest {
    /// The channel's name.
    pub channel: String,
    /// 0, or how many actions this one runs inside.
    pub depth: u8,
    /// Every action with every context, best first.
    pub candidates: Vec<Candidate>,
    /// Why the action that was running stops, if it does.
    pub stops: Option<Reason>,
}

/// An action with one context.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The action's name.
    pub action: String,
    /// What it applies to.
    pub context: Context,
    /// The part that offers it, or `brain` for the agent's own.
    pub offered_by: &'static str,
    /// The tick in which it started, if it was running as this one began.
    pub running_since: Option<Tick>,
    /// Each factor's input and output, and the score.
    pub breakdown: Breakdown,
    /// How it fared.
    pub standing: Standing,
    /// The action's latest failure, if it is backing off or barred.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<FailureReport>,
}

/// How a candidate fared.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Standing {
    /// It wins, and starts.
    Starts,
    /// It is running, and goes on.
    Continues,
    /// It scores less than the winner.
    Outscored,
    /// It scores exactly as much as the winner, which is running already or comes first.
    Tied,
    /// It scores more than the running action, but not by that one's margin.
    WithinMargin,
    /// It scores as much as the winner or more, and lost the weighted draw.
    NotDrawn,
    /// The factor at this index of its breakdown is 0.
    Vetoed(usize),
    /// What it must claim is held by these agents. With none, there is too little of it.
    Claimed {
        /// The slot or quantity.
        name: String,
        /// Who holds it.
        by: Vec<Entity>,
    },
    /// It is cooling down, or backing off after a failure, until this tick.
    Resting(Tick),
    /// The agent's kit, an order or another part forbids it, for this reason.
    Forbidden(String),
    /// It was running, and is stopped for this reason.
    Stopped(Reason),
    /// A recording lacks a value that would say. In a decision that was made, it did not win.
    Unknown,
}

/// Why an action is not what an agent does. `Display` writes it for a person.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// It is not the brain's own, and nothing offers it. These say why, for each part that could.
    NotOffered(Vec<String>),
    /// Its fetchers list nothing.
    NoContext,
    /// It is no candidate as far as a recording shows, which lacks these values.
    Unknown(Vec<Unknown>),
    /// It is a candidate. It may even be the winner.
    Scored {
        /// Its best context.
        candidate: Box<Candidate>,
        /// What runs on its channel after this tick's decision.
        winner: Option<Box<Candidate>>,
        /// Whether the agent thinks in this tick. If it does not, this is what it would decide if it did.
        thinks: bool,
    },
}

/// A consideration whose input was missing or NaN, which scores 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MissingInput {
    /// The action's name.
    pub action: String,
    /// The consideration's place in the action's list, from 0.
    pub consideration: u32,
    /// How many candidates it vetoed. It depends on what pruning skipped, so it is no part of the checksum.
    pub count: u64,
}

impl Contest {
    /// What runs on the channel after the decision.
    pub fn winner(&self) -> Option<&Candidate> {
        self.candidates.iter().find(|candidate| matches!(candidate.standing, Standing::Starts | Standing::Continues))
    }
}

/// Explanations.
impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// How an agent decides in the next tick, if the world is then as it is now. It costs most of a tick.
    pub fn explain(&self, world: &W::View<'_>, agent: Entity) -> Result<Explanation, Error> {
        let slot = self.state.slot(agent)?;
        self.read(world, |game, _| Ok(dry_run(&self.state, game, (slot, agent), |_, _| ())?.0))
    }

    /// Why an agent does not choose an action in the next tick.
    pub fn why_not(&self, world: &W::View<'_>, agent: Entity, action: &str) -> Result<Cause, Error> {
        let slot = self.state.slot(agent)?;
        let rules = self.state.entities.rules();
        let names = || (0..rules.templates.len() as u32).map(|index| rules.templates.name(TemplateId(index)));
        let index =
            names().position(|name| name == action).ok_or_else(|| Problem::unknown("action", action, names()))?;
        let absence =
            |state: &EngineState, reader: &WorldReader<'_>| absence(state, reader, slot, TemplateId(index as u32));
        let (explanation, absence) = self.read(world, |game, _| dry_run(&self.state, game, (slot, agent), absence))?;
        let scored = explanation.contests.iter().find_map(|contest| {
            let winner = contest.winner();
            // A context whose score is unknown may have been the best.
            let unknown = contest.candidates.iter().filter(|candidate| candidate.standing == Standing::Unknown);
            let candidate = winner
                .into_iter()
                .chain(unknown)
                .chain(&contest.candidates)
                .find(|candidate| candidate.action == action)?;
            let candidate = Box::new(candidate.clone());
            let winner = winner.cloned().map(Box::new);
            Some(Cause::Scored { candidate, winner, thinks: explanation.thinks })
        });
        Ok(scored.unwrap_or_else(|| explanation.unless_unknown(absence)))
    }

    /// What each part of the engine holds for an entity now, by the part's name. Unlike `explain`, it is cheap.
    pub fn inspect(
        &self,
        world: &W::View<'_>,
        entity: Entity,
    ) -> Result<BTreeMap<&'static str, serde_json::Value>, Error> {
        let slot = self.state.slot(entity)?;
        Ok(self.read(world, |_, reader| inspect(&self.state, reader, slot)))
    }

    /// The considerations whose inputs were missing since the last call, in order of action.
    pub fn take_missing_inputs(&mut self) -> Vec<MissingInput> {
        let mut counts = BTreeMap::new();
        for missing in self.buffers.deciders.take_missing() {
            *counts.entry((missing.template, missing.consideration)).or_default() += missing.count;
        }
        let templates = &self.state.entities.rules().templates;
        let known = counts.into_iter().filter(|((template, _), _)| template.index() < templates.len());
        known
            .map(|((template, consideration), count)| MissingInput {
                action: templates.name(template).to_owned(),
                consideration,
                count,
            })
            .collect()
    }
}

/// Runs a copy of the engine as far as Act, with the agent made to think. `also` sees what Decide sees.
fn dry_run<T>(
    state: &EngineState,
    game: GameAccess<'_>,
    (slot, agent): (Slot, Entity),
    also: impl FnOnce(&EngineState, &WorldReader<'_>) -> T,
) -> Result<(Explanation, T), Error> {
    let unknowns = game.source.unknowns();
    let take_unknown = || unknowns.map(Unknowns::take).unwrap_or_default();
    take_unknown();
    let before = state;
    let mut state = state.clone();
    let mut buffers = TickBuffers::default();
    let (thinks, is_deliberation_known) = if_known(unknowns, || {
        state.catch_up(game, None, &mut buffers);
        let thinks = state.trackers.thinks.get(slot) <= state.trackers.now;
        state.wake(slot);
        state.deliberate_when_due(game, &mut buffers);
        thinks
    });
    let was_decided = thinks && unknowns.is_none_or(Unknowns::is_next_tick_recorded);
    if was_decided {
        take_unknown();
    }
    if state.slot(agent)? != slot {
        return Err(Error::NotSpawned(agent));
    }
    let ((mut channels, are_scores_known), mut situation, extra) = state.read(game, |_, reader| {
        let scored = if_known(unknowns, || contest::score_all(&state, reader, slot));
        (scored, situation(&state, reader, slot), also(&state, reader))
    });
    if !(was_decided || is_deliberation_known) {
        // What it would plan is not known, so its goals are shown as they stand.
        situation.goals = before.read_between_ticks(game, |reader| goals(before, reader, slot));
        hide_goal_guesses(&mut situation.goals);
    }
    situation.unknown = take_unknown();
    let is_decided = was_decided || (is_deliberation_known && are_scores_known);
    // What others decide matters to it only if they may compete for a claim.
    if !channels.iter().any(|scored| scored.has_claims(&state.systems.claims)) {
        buffers.due.retain(|&due| due == slot);
    }
    // An agent that loses a claim chooses again, by the claims as they then stand.
    state.choose(game, &mut buffers, &mut |state, lost| {
        for scored in channels.iter_mut().filter(|it| is_decided && (lost.slot, lost.channel) == (slot, it.channel)) {
            let again = state.read(game, |_, reader| contest::score_all(state, reader, slot));
            again.into_iter().filter(|again| again.channel == lost.channel).for_each(|again| *scored = again);
        }
    });
    let mut contests: Vec<Contest> = state.read(game, |_, reader| {
        channels.into_iter().map(|scored| scored.judge(&state, reader, slot, &buffers)).collect()
    });
    if unknowns.is_some() {
        for contest in &mut contests {
            if !(was_decided || is_deliberation_known) {
                contest.hide_planned_steps();
            }
            contest.hide_guesses(is_decided);
        }
    }
    Ok((Explanation { thinks, contests, ..situation }, extra))
}

/// All of an explanation but the decision.
fn situation(state: &EngineState, reader: &WorldReader<'_>, slot: Slot) -> Explanation {
    let entities = reader.entities;
    let agent = reader.entities.entity(slot);
    let owner = |&of: &Entity| state.systems.membership.owner(of, entities);
    let orders = state.systems.orders.held(agent, entities).into_iter().map(|held| OrderReport {
        order: reader.program.text(held.name).unwrap_or_default().to_owned(),
        issuer: held.issuer.some(),
        context: held.context,
        priority: held.priority,
        state: held.state,
        since: held.since,
    });
    let active = state.active(slot).into_iter().map(|active| [active.action].into_iter().chain(active.path));
    let mut parts = inspect(state, reader, slot);
    parts.retain(|name, _| !matches!(*name, "goals" | "orders" | "active"));
    Explanation {
        agent,
        kind: entities.kind(slot).name.clone(),
        tick: state.trackers.now,
        thinks: false,
        contests: Vec::new(),
        goals: goals(state, reader, slot),
        orders: orders.collect(),
        superiors: std::iter::successors(owner(&agent), owner).collect(),
        active: active.map(|path| path.map(str::to_owned).collect()).collect(),
        failures: state.failures(slot),
        parts,
        unknown: Vec::new(),
    }
}

fn goals(state: &EngineState, reader: &WorldReader<'_>, slot: Slot) -> Vec<GoalReport> {
    let report = || state.systems.goals.report(slot, &state.systems.step_sources(), reader);
    let (mut goals, are_known) = if_known(reader.sources[0].unknowns(), report);
    if !are_known {
        hide_goal_guesses(&mut goals);
    }
    goals
}

fn inspect(state: &EngineState, reader: &WorldReader<'_>, slot: Slot) -> BTreeMap<&'static str, serde_json::Value> {
    let entity = reader.entities.entity(slot);
    let part = |read: &dyn Fn() -> serde_json::Value| match if_known(reader.sources[0].unknowns(), read) {
        (value, true) => value,
        (_, false) => "unknown".into(),
    };
    let all = state.systems.all().into_iter().map(|it| (it.id().name(), part(&|| it.inspect(slot, entity, reader))));
    let goals = Some(goals(state, reader, slot)).filter(|goals| !goals.is_empty());
    let active = Some(state.active(slot)).filter(|active| active.iter().any(|active| active.path.len() > 1));
    let production = part(&|| state.systems.production.report(entity, &state.systems.production_reader(reader)));
    all.chain([("goals", serde_json::json!(goals)), ("active", serde_json::json!(active)), ("production", production)])
        .filter(|(_, value)| !value.is_null())
        .collect()
}

/// Why an action would make no candidate.
fn absence(state: &EngineState, reader: &WorldReader<'_>, slot: Slot, action: TemplateId) -> Cause {
    let mut block = DecisionBlock::default();
    block.gather(&DecisionView::new(state, reader, &[]), reader.entities.kind_id(slot), &[slot]);
    let is_own = reader.entities.kind(slot).sets.iter().any(|(_, set)| set.templates().contains(&action));
    if is_own || block.offered.iter().any(|(_, offer)| offer.template == action) {
        return Cause::NoContext;
    }
    let agent = reader.entities.entity(slot);
    let mut reasons = state.systems.why_not_offered(slot, agent, action, reader);
    let name = reader.entities.rules().templates.name(action);
    let failure = state.failures(slot).into_iter().find(|failure| failure.action == name && !reasons.is_empty());
    reasons.extend(failure.map(|failure| format!("when it last ran, {failure}")));
    Cause::NotOffered(reasons)
}
