//! A scenario's timed and conditional events.

use serde::{Deserialize, Serialize};
use warband::space::Area;
use warband::{Entity, Error, Problem, Tick, Value};

use super::Simulation;
use crate::script::{EntitySelection, EventEffect};

/// How often an event has happened, and the first tick in which it can again.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct EventState {
    times: u32,
    next: Tick,
}

impl Simulation {
    pub(super) fn fire_events(&mut self) -> Result<(), Error> {
        let loaded = self.scenario.loaded.clone();
        let now = self.now();
        for (index, event) in loaded.script.events.iter().enumerate() {
            let EventState { times, next } = self.progress.events[index];
            let is_due = times < event.times && (event.window.from.max(next)..=event.window.until).contains(&now);
            if is_due && event.when.as_ref().is_none_or(|when| self.value(when, Entity::NONE).holds()) {
                self.progress.events[index] =
                    EventState { times: times + 1, next: now.saturating_add(event.window.every) };
                let failure = |error| Problem::new(format!("events[{index}] cannot happen in tick {now}: {error}"));
                event.effects.iter().try_for_each(|effect| self.apply_effect(effect)).map_err(failure)?;
                self.remove_dead();
            }
        }
        Ok(())
    }

    fn apply_effect(&mut self, effect: &EventEffect) -> Result<(), Error> {
        match effect {
            EventEffect::Spawn(spawn) => self.spawn(spawn)?,
            EventEffect::Despawn(who) => self.select(who).into_iter().for_each(|entity| self.despawn(entity)),
            EventEffect::Kill(who) => self.select(who).into_iter().for_each(|entity| self.kill(entity)),
            EventEffect::Set(who, values) => {
                let pairs = self.select(who).into_iter().flat_map(|of| values.iter().map(move |value| (of, value)));
                let changes: Vec<_> =
                    pairs.map(|(of, (attribute, new))| (of, *attribute, self.value(new, of))).collect();
                changes.into_iter().for_each(|(of, attribute, value)| self.world.assign(of, attribute, value));
            }
            EventEffect::Agent(effect) => self.apply_agent_effect(effect)?,
            EventEffect::Order(who, orders) => {
                self.select_agents(who).into_iter().try_for_each(|it| self.give_orders(it, orders))?
            }
            EventEffect::Withdraw(who) => {
                self.select_agents(who).into_iter().try_for_each(|it| self.engine.withdraw_all(it))?
            }
            EventEffect::Assign(who, owner) => {
                self.world.have_sides_changed = true;
                for member in self.select_agents(who) {
                    // A squad is despawned when it loses its last member, which this loop may just have caused.
                    if self.engine.kind(member).is_some() {
                        self.assign_owner(member, owner)?;
                    }
                }
            }
            EventEffect::Paint { at, size: [width, height], terrain } => {
                if let Value::Position(at) = self.value(at, Entity::NONE) {
                    self.world.state.ground.paint(Area::around(at, *width, *height), *terrain);
                }
            }
        }
        Ok(())
    }

    pub(super) fn select(&self, who: &EntitySelection) -> Vec<Entity> {
        self.select_among(who, self.world.entities(), |entity| entity.is_games())
    }

    /// Selects among the engine's entities, which include the squads that it made.
    fn select_agents(&self, who: &EntitySelection) -> Vec<Entity> {
        self.select_among(who, self.engine.entities(), |entity| self.engine.kind(entity).is_some())
    }

    fn select_among(
        &self,
        who: &EntitySelection,
        all: impl Iterator<Item = Entity>,
        suits: impl Fn(Entity) -> bool,
    ) -> Vec<Entity> {
        let mut chosen: Vec<Entity> = match &who.id {
            Some(id) => self.value(id, Entity::NONE).id().some().into_iter().filter(|&id| suits(id)).collect(),
            None => all.collect(),
        };
        if let Some(filter) = &who.filter {
            let mut values = self.values(filter, &chosen).into_iter();
            chosen.retain(|_| values.next().is_some_and(Value::holds));
        }
        if let Some(limit) = who.limit {
            chosen.sort_by_cached_key(|&entity| self.random(entity, "selection").bits());
            chosen.truncate(limit as usize);
        }
        chosen
    }
}
