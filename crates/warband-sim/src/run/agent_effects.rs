//! Applies a scenario's effects on agents' needs, traits, hearing, messages and attitudes.

use warband::{Attitude, Context, Entity, Error, Value};

use super::Simulation;
use crate::script::{AgentEffect, EntitySelection, NeedsAndTraits, Quantity};

impl Simulation {
    /// The specs give attitudes between sides by name. This game's sides are entities, so it sets those attitudes
    /// again by id.
    pub(super) fn set_side_attitudes(&mut self) -> Result<(), Error> {
        let mut stances = Vec::new();
        for (name, side) in &self.scenario.specs().definitions().sides {
            let lists = [
                (&side.hostile, Attitude::Hostile),
                (&side.neutral, Attitude::Neutral),
                (&side.friendly, Attitude::Friendly),
            ];
            let others =
                lists.into_iter().flat_map(|(others, attitude)| others.iter().map(move |other| (other, attitude)));
            stances.extend(
                others.filter_map(|(other, attitude)| {
                    Some((self.world.named(name)?, self.world.named(other)?, attitude))
                }),
            );
        }
        // Attitudes are mutual, unless the other side has its own: so the reverse ones are set first.
        stances.iter().try_for_each(|&(side, other, attitude)| self.engine.set_sides_one_way(other, side, attitude))?;
        stances.iter().try_for_each(|&(side, other, attitude)| self.engine.set_sides_one_way(side, other, attitude))
    }

    pub(super) fn set_needs_and_traits(
        &mut self,
        agent: Entity,
        needs_and_traits: &NeedsAndTraits,
    ) -> Result<(), Error> {
        for (name, value) in &needs_and_traits.traits {
            self.engine.set_trait(agent, name, self.value(value, agent).number())?;
        }
        for (name, level) in &needs_and_traits.needs {
            self.engine.set_need(agent, name, self.value(level, agent).number())?;
        }
        Ok(())
    }

    pub(super) fn apply_agent_effect(&mut self, effect: &AgentEffect) -> Result<(), Error> {
        match effect {
            AgentEffect::Feel(who, needs_and_traits) => {
                self.agents(who).into_iter().try_for_each(|agent| self.set_needs_and_traits(agent, needs_and_traits))
            }
            AgentEffect::Noise { name, at, range, source } => {
                let range = self.value(range, Entity::NONE).number();
                let source = self.given(source, Entity::NONE).id();
                let Value::Position(at) = self.value(at, Entity::NONE) else { return Ok(()) };
                self.engine.noise(name, source, at, range)
            }
            AgentEffect::Send { to, topic, parts } => self.agents(to).into_iter().try_for_each(|agent| {
                let [from, about, place, amount] = parts.each_ref().map(|part| self.given(part, agent));
                let about =
                    Context { target: about.id(), place: place.position(), amount: amount.number(), ..Context::EMPTY };
                self.engine.send(from.id(), agent, topic, about)
            }),
            AgentEffect::Regard { who, to, attitude } => self.select(who).into_iter().try_for_each(|agent| {
                self.regard(agent, self.value(to, agent).id(), self.value(attitude, agent).number())
            }),
        }
    }

    fn regard(&mut self, agent: Entity, other: Entity, attitude: f32) -> Result<(), Error> {
        let is_side = |entity: Entity| self.world.contains(entity) && self.world.side(entity) == entity;
        match (is_side(agent), is_side(other)) {
            (true, true) => self.engine.set_sides(agent, other, attitude),
            _ if other == Entity::NONE || (self.engine.kind(agent).is_none() && !is_side(agent)) => Ok(()),
            _ => self.engine.set_attitude(agent, other, attitude, None),
        }
    }

    /// The selected entities that are in the engine. The dead are not, nor are sides with no kind.
    fn agents(&self, who: &EntitySelection) -> Vec<Entity> {
        self.select(who).into_iter().filter(|&entity| self.engine.kind(entity).is_some()).collect()
    }

    fn given(&self, quantity: &Option<Quantity>, agent: Entity) -> Value {
        quantity.as_ref().map_or(Value::Missing, |quantity| self.value(quantity, agent))
    }
}
