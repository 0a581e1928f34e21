//! Tells agents' minds what the scenario says.

use warband::{Attitude, Context, Entity, Error, Value};

use super::Simulation;
use crate::script::{Feelings, Quantity, Stimulus, Who};

impl Simulation {
    /// The specs know sides by name, and here they are entities, so what the specs say is said again of those.
    pub(super) fn introduce_sides(&mut self) -> Result<(), Error> {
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
        // A side answers in kind, unless it has said otherwise.
        stances.iter().try_for_each(|&(side, other, attitude)| self.engine.set_sides_one_way(other, side, attitude))?;
        stances.iter().try_for_each(|&(side, other, attitude)| self.engine.set_sides_one_way(side, other, attitude))
    }

    pub(super) fn instil(&mut self, agent: Entity, feelings: &Feelings) -> Result<(), Error> {
        for (name, value) in &feelings.traits {
            self.engine.set_trait(agent, name, self.value(value, agent).number())?;
        }
        for (name, level) in &feelings.needs {
            self.engine.set_need(agent, name, self.value(level, agent).number())?;
        }
        Ok(())
    }

    pub(super) fn stimulate(&mut self, stimulus: &Stimulus) -> Result<(), Error> {
        match stimulus {
            Stimulus::Feel(who, feelings) => {
                self.agents(who).into_iter().try_for_each(|agent| self.instil(agent, feelings))
            }
            Stimulus::Noise { name, at, range, source } => {
                let (range, source) = (self.value(range, Entity::NONE).number(), self.given(source, Entity::NONE).id());
                let Value::Position(at) = self.value(at, Entity::NONE) else { return Ok(()) };
                self.engine.noise(name, source, at, range)
            }
            Stimulus::Send { to, topic, parts } => self.agents(to).into_iter().try_for_each(|agent| {
                let [from, about, place, amount] = parts.each_ref().map(|part| self.given(part, agent));
                let about =
                    Context { target: about.id(), place: place.position(), amount: amount.number(), ..Context::EMPTY };
                self.engine.send(from.id(), agent, topic, about)
            }),
            Stimulus::Regard { who, to, attitude } => self.select(who).into_iter().try_for_each(|agent| {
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

    /// Those selected who are in the engine, which the dead and sides with no kind are not.
    fn agents(&self, who: &Who) -> Vec<Entity> {
        self.select(who).into_iter().filter(|&entity| self.engine.kind(entity).is_some()).collect()
    }

    fn given(&self, quantity: &Option<Quantity>, agent: Entity) -> Value {
        quantity.as_ref().map_or(Value::Missing, |quantity| self.value(quantity, agent))
    }
}
