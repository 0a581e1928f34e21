//! Entities coming and going, in the world and the engine alike.

use warband::{Entity, Error, Problem, Value, Vec2};

use super::Simulation;
use crate::game::{Attribute, MAX_POPULATION, Tallied};
use crate::script::{Quantity, Spawn, overlay};

impl Simulation {
    /// Makes the sides and the first spawns.
    pub(super) fn populate(&mut self) -> Result<(), Error> {
        let loaded = self.scenario.loaded.clone();
        // All sides come first, so that each can name any other.
        let sides =
            loaded.script.sides.iter().map(|side| self.world.create_side(side.kind, side.name).ok_or_else(full));
        let sides = sides.collect::<Result<Vec<_>, _>>()?;
        for (side, entity) in loaded.script.sides.iter().zip(sides) {
            let at = side.at.as_ref().map_or(Vec2::MISSING, |at| self.value(at, entity).position());
            self.initialise(entity, side.kind, at, &side.values)?;
        }
        self.set_side_attitudes()?;
        loaded.script.spawns.iter().try_for_each(|spawn| self.spawn(spawn))?;
        self.remove_dead();
        let brains = &self.scenario.specs().definitions().brains;
        let is_unit = |&entity: &Entity| {
            let has_brain = self.engine.kind(entity).is_some_and(|kind| brains.contains_key(kind));
            has_brain && !self.world.position(entity).is_missing() && self.world.side(entity) != entity
        };
        self.progress.units = self.world.entities().filter(is_unit).count() as u64;
        Ok(())
    }

    pub(super) fn spawn(&mut self, spawn: &Spawn) -> Result<(), Error> {
        let side = spawn.side.as_ref().and_then(|side| self.world.named(side)).unwrap_or_default();
        let centres = self.centres(spawn, side)?;
        for index in 0..spawn.count {
            // Each centre has a run of ids, so that neighbours on the map are neighbours in memory.
            let centre = centres.get((u64::from(index) * centres.len() as u64 / u64::from(spawn.count)) as usize);
            let entity = self.world.create(Some(spawn.kind), spawn.name, side).ok_or_else(full)?;
            let given = spawn.at.as_ref().map(|at| self.value(at, entity).position());
            let mut at = given.or(centre.copied()).unwrap_or(Vec2::MISSING);
            if let Some(Quantity::Read { text, .. }) = spawn.at.as_ref().filter(|_| at.is_missing()) {
                return Err(Problem::new(format!("cannot spawn at `{text}`, which is missing")).into());
            }
            if let Some(Value::Number(radius)) = spawn.scatter.as_ref().map(|radius| self.value(radius, entity)) {
                at = self.world.ground().scatter(
                    self.world.class(entity),
                    at,
                    radius.abs(),
                    self.random(entity, "scatter"),
                );
            }
            self.initialise(entity, Some(spawn.kind), at, &spawn.values)?;
            self.set_needs_and_traits(entity, &spawn.needs_and_traits)?;
            spawn.owner.iter().try_for_each(|owner| self.assign_owner(entity, owner))?;
            self.give_orders(entity, &spawn.orders)?;
        }
        Ok(())
    }

    /// Where the entities are that a spawn is `around`.
    fn centres(&self, spawn: &Spawn, side: Entity) -> Result<Vec<Vec2>, Error> {
        let Some(kind) = spawn.around.filter(|_| spawn.count > 0) else { return Ok(Vec::new()) };
        let name = self.world.kind_text(kind);
        let suits = |&entity: &Entity| {
            self.world.kind(entity) == Some(name) && (side == Entity::NONE || self.world.side(entity) == side)
        };
        let centres: Vec<_> = self.world.entities().filter(suits).map(|entity| self.world.position(entity)).collect();
        if centres.is_empty() {
            return Err(
                Problem::new(format!("cannot spawn around `{name}`: there is none in tick {}", self.now())).into()
            );
        }
        Ok(centres)
    }

    /// Makes what an agent's `spawn` handler asked for. Returns `false` if the world is full or the owner has gone.
    pub(super) fn spawn_for_agent(
        &mut self,
        maker: Entity,
        kind: u32,
        at: Vec2,
        owner: Entity,
        given: &[(Attribute, Value)],
    ) -> Result<bool, Error> {
        if owner != Entity::NONE && self.engine.kind(owner).is_none() {
            return Ok(false);
        }
        let Some(entity) = self.world.create(Some(kind), None, self.world.side(maker)) else { return Ok(false) };
        self.world.set(entity, Attribute::MAKER, maker.into());
        let given = given.iter().map(|&(attribute, value)| (attribute, Quantity::Fixed(value))).collect();
        let values = overlay(&self.scenario.loaded.script.kinds[kind as usize].values, given);
        self.initialise(entity, Some(kind), at, &values)?;
        owner.some().map_or(Ok(()), |owner| self.engine.set_owner(entity, Some(owner))).map(|()| true)
    }

    pub(super) fn despawn(&mut self, entity: Entity) {
        self.world.remove(entity);
        // A side with no kind was never in the engine.
        let _ = self.engine.despawn(entity);
    }

    pub(super) fn kill(&mut self, entity: Entity) {
        self.world.count(Tallied::Died, entity, 1);
        self.despawn(entity);
    }

    /// Removes those who have no health left.
    pub(super) fn remove_dead(&mut self) {
        self.world.take_dead().into_iter().for_each(|entity| self.kill(entity));
    }

    /// Gives a new entity its place in the engine, its position and its attributes.
    fn initialise(
        &mut self,
        entity: Entity,
        kind: Option<u32>,
        at: Vec2,
        values: &[(Attribute, Quantity)],
    ) -> Result<(), Error> {
        if let Some(kind) = kind {
            self.engine.spawn(entity, &self.scenario.loaded.script.kinds[kind as usize].spec)?;
        }
        self.name_in_recordings(entity)?;
        // What can be solid is not moved out of a wall, since a door stands in one even if it starts open.
        let may_be_solid = values.iter().any(|&(attribute, _)| attribute == Attribute::SOLID);
        let ground = self.world.ground();
        self.world.set(
            entity,
            Attribute::POSITION,
            if may_be_solid { ground.inside(at) } else { ground.nearest_open(self.world.class(entity), at) }.into(),
        );
        for (attribute, quantity) in values {
            self.world.assign(entity, *attribute, self.value(quantity, entity));
        }
        Ok(())
    }
}

fn full() -> Error {
    Problem::new(format!("the scenario makes more than {MAX_POPULATION} entities, which is the most")).into()
}
