//! Needs, which drift and are satisfied, and traits, which are rolled once.

mod def;
mod handler;
mod kinds;
mod levels;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use warband_core::{BySlot, Entity, Name, Problem, Random, Schedule, Slot, Tick, TickRate, Value, parallel};
use warband_expr::{Context, Key, Scope, Vocabulary};
use warband_world::{Commit, Entities, Event, Reason, System, SystemId, SystemInputs, WorldReader, decode, encode};

use self::def::bounded;
pub use self::def::{NeedChangeDef, NeedDef};
pub use self::handler::NeedIntent;
pub use self::kinds::NeedDefs;
use self::levels::{AgentNeeds, Clock, Level};

/// Marks the index of an input as a trait's.
const TRAIT: u32 = 1 << 31;
/// The fewest agents that are worth a thread.
const LEAST_SHARE: usize = 1024;

/// The fingerprint, the needs' names, each agent's needs with its next check, and the traits that were set.
type SavedNeeds = (u64, Vec<Name>, Vec<(Slot, AgentNeeds, Tick)>, Vec<SetTrait>);

/// A trait that the game has set, in place of the one that was rolled.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct SetTrait {
    agent: Entity,
    name: Name,
    value: f32,
}

/// The rates that were read in this tick.
#[derive(Default)]
pub struct NeedRates {
    due: Vec<Slot>,
    /// The value of each rate that is an expression, for each due agent in order, by share.
    rates: Vec<Vec<f32>>,
}

/// The system that keeps needs and traits. A trait is a hash of the seed, the agent and its name, and takes no memory.
#[derive(Clone, Default)]
pub struct Needs {
    defs: Arc<NeedDefs>,
    agents: BySlot<Option<Box<AgentNeeds>>>,
    /// When each agent's rates and marks are next looked at.
    checks: Schedule,
    /// The traits that the game has set, in order of name.
    set_traits: BySlot<Vec<SetTrait>>,
}

impl Clock {
    fn of(reader: &WorldReader<'_>) -> Self {
        Self { now: reader.now, rate: reader.rate }
    }

    fn at(commit: &Commit<'_>) -> Self {
        Self { now: commit.now, rate: commit.rules().config.rate }
    }
}

impl Needs {
    /// Adds the handler `satisfy`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        vocabulary.list("notice", ["need_rose", "need_fell", "need_dropped"]);
        vocabulary.list("need", []);
        handler::declare(vocabulary);
    }

    /// An empty one.
    pub fn new(defs: NeedDefs) -> Self {
        Self { defs: Arc::new(defs), ..Self::default() }
    }

    /// The level of one of an agent's needs.
    pub fn need(&self, slot: Slot, name: &str, now: Tick, rate: TickRate) -> Result<f32, Problem> {
        let level = self.level(slot, self.defs.find_need(name)?, Clock { now, rate });
        level.ok_or_else(|| Problem::new(format!("this kind has no need `{name}`")))
    }

    /// Sets one of an agent's needs, within its bounds.
    pub fn set_need(&mut self, slot: Slot, name: &str, value: f32, commit: &Commit<'_>) -> Result<(), Problem> {
        self.need(slot, name, commit.now, commit.rules().config.rate)?;
        self.change(slot, self.defs.find_need(name)?, commit, |_| bounded(value));
        Ok(())
    }

    /// One of an agent's traits.
    pub fn trait_of(&self, slot: Slot, name: &str, entities: &Entities, seed: Random) -> Result<f32, Problem> {
        let unknown = || Problem::unknown("trait", name, self.defs.traits.iter().map(String::as_str));
        let index = self.defs.traits.get_index_of(name).ok_or_else(unknown)?;
        let value = self.roll(slot, index as u32, entities, seed);
        value.ok_or_else(|| Problem::new(format!("this kind has no trait `{name}`")))
    }

    /// Gives an agent a trait of its own, in place of the one that it rolled.
    pub fn set_trait(&mut self, slot: Slot, name: &str, value: f32, commit: &Commit<'_>) -> Result<(), Problem> {
        self.trait_of(slot, name, commit.entities, commit.seed)?;
        let agent = commit.entities.entity(slot);
        self.put_trait(slot, SetTrait { agent, name: Name::new(name), value: bounded(value) });
        Ok(())
    }

    fn put_trait(&mut self, slot: Slot, new: SetTrait) {
        let traits = &mut self.set_traits[slot];
        traits.retain(|old| old.name != new.name);
        traits.insert(traits.partition_point(|old| old.name < new.name), new);
    }

    /// Takes on what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8], commit: &mut Commit<'_>) -> Result<(), String> {
        let (fingerprint, names, agents, set_traits): SavedNeeds = decode(saved)?;
        if !(agents.iter().all(|(_, state, _)| state.is_sound()) && set_traits.iter().all(|set| set.value.is_finite()))
        {
            return Err("a need or trait is out of range".to_owned());
        }
        for (slot, mut state, check) in agents {
            let agent = commit.entities.roster().occupant(slot)?;
            let own = &self.defs.of_kind(commit.entities.kind_id(slot)).needs;
            state.levels.retain(|level| {
                let name = names.get(level.need as usize).copied().unwrap_or_default();
                let index = self.defs.index_of(name).filter(|index| own.contains(index));
                index.map_or_else(|| commit.notify(agent, "need_dropped", name, Context::EMPTY), |i| level.need = i);
                index.is_some()
            });
            let is_stale = self.fit(slot, state, commit) || fingerprint != self.defs.fingerprint;
            self.checks.set(slot, if is_stale { commit.now } else { check });
        }
        for (slot, _) in commit.entities.roster().iter() {
            if self.of_slot(slot).is_none() {
                self.checks.set(slot, Schedule::NEVER);
                self.spawned(slot, commit);
            }
        }
        for set in set_traits {
            if let Some(slot) = commit.entities.slot(set.agent).filter(|_| self.defs.trait_names.contains(&set.name)) {
                self.put_trait(slot, set);
            }
        }
        Ok(())
    }

    /// Whether it has any work in a tick.
    pub fn is_active(&self) -> bool {
        !self.defs.needs.is_empty()
    }

    /// Gives a new agent its needs.
    pub fn spawned(&mut self, slot: Slot, commit: &Commit<'_>) {
        if self.fit(slot, AgentNeeds::default(), commit) {
            self.checks.set(slot, commit.now);
        }
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, slot: Slot) {
        self.agents.take(slot);
        self.checks.set(slot, Schedule::NEVER);
        self.set_traits.take(slot);
    }

    /// Evaluates the rates that are expressions, for the agents whose check is due.
    pub fn read_rates(&self, reader: &WorldReader<'_>, NeedRates { due, rates }: &mut NeedRates) {
        let entities = reader.entities;
        self.checks.due(reader.now, due);
        rates.iter_mut().for_each(Vec::clear);
        parallel::map(due, LEAST_SHARE, rates, |due, rates| {
            for &slot in due {
                let needs =
                    self.defs.of_kind(entities.kind_id(slot)).needs.iter().map(|&i| &self.defs.needs[i as usize]);
                let computed = needs.filter(|need| need.fixed_rate.is_none());
                rates.extend(computed.map(|need| bounded(reader.number(need.rate, &Scope::of(entities.entity(slot))))));
            }
        });
    }

    /// Takes on those rates, and tells agents of the marks that they have crossed.
    pub fn update(&mut self, NeedRates { due, rates }: &NeedRates, commit: &mut Commit<'_>) {
        let mut rates = rates.iter().flatten().copied();
        for &slot in due {
            if let Some(Some(state)) = self.agents.get_mut(slot) {
                self.checks.set(slot, Self::check(state, slot, &self.defs, &mut rates, commit));
            }
        }
    }

    /// Applies the effects on needs of the actions that have started and stopped.
    pub fn hear(&mut self, events: &[Event], commit: &mut Commit<'_>) {
        for event in events {
            let Some(slot) = commit.entities.slot(event.agent()) else { continue };
            match event {
                Event::Started(it) if self.defs.changes.contains_key(&Name::from_id(it.action)) => {
                    self.alter(slot, commit, |state| state.actions.push(Name::from_id(it.action)));
                }
                Event::Stopped(it) => self.stopped(slot, Name::from_id(it.action), it.reason, commit),
                _ => {}
            }
        }
    }

    #[inline]
    fn of_slot(&self, slot: Slot) -> Option<&AgentNeeds> {
        self.agents[slot].as_deref()
    }

    #[inline]
    fn level(&self, slot: Slot, need: u32, clock: Clock) -> Option<f32> {
        Some(self.of_slot(slot)?.level(need)?.at(&self.defs.needs[need as usize], clock))
    }

    fn roll(&self, slot: Slot, index: u32, entities: &Entities, seed: Random) -> Option<f32> {
        let &(_, span) = self.defs.of_kind(entities.kind_id(slot)).traits.iter().find(|known| known.0 == index)?;
        let agent = entities.entity(slot);
        let name = self.defs.trait_names[index as usize];
        let set = self.set_traits[slot].iter().find(|set| set.name == name);
        Some(set.map_or_else(|| span.roll(seed, agent, name), |set| set.value))
    }

    fn add(&mut self, slot: Slot, need: u32, change: f32, commit: &Commit<'_>) {
        self.change(slot, need, commit, |value| value + change);
    }

    fn change(&mut self, slot: Slot, index: u32, commit: &Commit<'_>, change: impl FnOnce(f32) -> f32) {
        let state = self.agents.get_mut(slot).and_then(Option::as_deref_mut);
        let Some(level) = state.and_then(|state| state.level_mut(index)) else { return };
        let need = &self.defs.needs[index as usize];
        level.set(need, change(level.at(need, Clock::at(commit))), commit.now);
        self.checks.hasten(slot, commit.now);
    }

    /// Changes what acts on an agent's needs.
    fn alter(&mut self, slot: Slot, commit: &Commit<'_>, change: impl FnOnce(&mut AgentNeeds)) {
        if let Some(Some(state)) = self.agents.get_mut(slot) {
            change(state);
            sum_rates(state, &self.defs, Clock::at(commit));
            self.checks.hasten(slot, commit.now);
        }
    }

    /// Gives an agent exactly its kind's needs, keeping the levels that it has. Gives whether any was new.
    fn fit(&mut self, slot: Slot, mut state: AgentNeeds, commit: &Commit<'_>) -> bool {
        let needs = &self.defs.of_kind(commit.entities.kind_id(slot)).needs;
        let agent = commit.entities.entity(slot);
        let any_new = needs.iter().any(|&index| state.level(index).is_none());
        let fresh = |index: u32| {
            let need = &self.defs.needs[index as usize];
            Level::new(index, need, need.start.roll(commit.seed, agent, need.name), commit.now)
        };
        state.levels = needs.iter().map(|&index| state.level(index).copied().unwrap_or_else(|| fresh(index))).collect();
        if !needs.is_empty() {
            self.agents[slot] = Some(Box::new(state));
        }
        any_new
    }

    /// Takes on fresh rates, tells the agent of the marks that it has crossed, and gives when to look again.
    fn check(
        state: &mut AgentNeeds,
        slot: Slot,
        defs: &NeedDefs,
        rates: &mut impl Iterator<Item = f32>,
        commit: &mut Commit<'_>,
    ) -> Tick {
        let clock = Clock::at(commit);
        let agent = commit.entities.entity(slot);
        let mut next = Schedule::NEVER;
        for level in &mut state.levels {
            level.own_rate = defs.needs[level.need as usize].fixed_rate.unwrap_or_else(|| {
                next = Schedule::staggered(slot, clock.now, clock.rate.0);
                rates.next().unwrap_or(0.0)
            });
        }
        sum_rates(state, defs, clock);
        for level in &mut state.levels {
            let need = &defs.needs[level.need as usize];
            let value = level.at(need, clock);
            let before = std::mem::replace(&mut level.band, need.band(value));
            if before != level.band {
                let what = if before < level.band { "need_rose" } else { "need_fell" };
                commit.notify(agent, what, need.name, Context::EMPTY.with(Key::Amount, value));
                commit.wake(agent);
            }
            next = next.min(level.next_check(need, clock));
        }
        next
    }

    fn stopped(&mut self, slot: Slot, action: Name, reason: Reason, commit: &Commit<'_>) {
        if let Some(at) = self.of_slot(slot).and_then(|state| state.actions.iter().position(|&name| name == action)) {
            self.alter(slot, commit, |state| _ = state.actions.remove(at));
        }
        if reason == Reason::Done {
            let defs = self.defs.clone();
            for &(need, change) in defs.changes.get(&action).into_iter().flatten() {
                self.add(slot, need, change.done, commit);
            }
        }
    }
}

fn sum_rates(state: &mut AgentNeeds, defs: &NeedDefs, clock: Clock) {
    for level in &mut state.levels {
        let need = &defs.needs[level.need as usize];
        let changes = state.actions.iter().filter_map(|action| defs.changes.get(action)).flatten();
        let of_actions = changes.filter(|change| change.0 == level.need).map(|change| change.1.rate);
        let of_calls = state
            .satisfactions
            .iter()
            .filter(|satisfaction| satisfaction.need == need.name)
            .map(|satisfaction| -satisfaction.rate);
        level.set_rate(need, of_actions.chain(of_calls).fold(level.own_rate, |sum, rate| sum + rate), clock);
    }
}

impl SystemInputs for Needs {
    fn attribute(&self, index: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        let entities = reader.entities;
        let read = |slot| match index & TRAIT {
            0 => self.level(slot, index, Clock::of(reader)),
            _ => self.roll(slot, index ^ TRAIT, entities, reader.seed),
        };
        entities.slot(of).and_then(read).into()
    }
}

impl System for Needs {
    fn id(&self) -> SystemId {
        SystemId::Needs
    }

    fn save(&self) -> Vec<u8> {
        let names: Vec<_> = self.defs.needs.iter().map(|need| need.name).collect();
        let agents = self.agents.filled();
        let agents: Vec<_> =
            agents.filter_map(|(slot, it)| Some((slot, it.as_ref()?, self.checks.get(slot)))).collect();
        let mut traits: Vec<_> = self.set_traits.iter().flat_map(|(_, traits)| traits).collect();
        traits.sort_by_key(|set| set.agent);
        encode(&(self.defs.fingerprint, names, agents, traits))
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&(self.of_slot(slot), self.checks.get(slot), &self.set_traits[slot]))
    }

    fn inspect(&self, slot: Slot, _: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        let entities = reader.entities;
        let needs = self.of_slot(slot).into_iter().flat_map(|state| &state.levels).map(|level| {
            let need = &self.defs.needs[level.need as usize];
            let shown = json!({"value": level.at(need, Clock::of(reader)), "rate": level.rate});
            (crate::inspect::label(need.name, reader), shown)
        });
        let traits = self.defs.of_kind(entities.kind_id(slot)).traits.iter().map(|&(index, _)| {
            (self.defs.traits[index as usize].clone(), self.roll(slot, index, entities, reader.seed).into())
        });
        let all: serde_json::Map<_, _> = needs.chain(traits).collect();
        (!all.is_empty()).then_some(all).into()
    }
}
