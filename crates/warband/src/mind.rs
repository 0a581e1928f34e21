use warband_brain::{Message, Recollection};
use warband_core::{Entity, Name, Problem, Schedule, Vec2};
use warband_expr::{Context, World};

use crate::{Engine, Error};

/// Senses and memory.
impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// Makes a noise that carries `range` world units from a place. `source` may be [`Entity::NONE`]. Those with a
    /// sense of hearing hear it in the next tick.
    pub fn noise(&mut self, name: &str, source: Entity, place: Vec2, range: f32) -> Result<(), Error> {
        Ok(self.state.systems.perception.make_noise(Name::new(name), source, place, range)?)
    }

    /// Reports damage, 0 or more. `attacker` may be [`Entity::NONE`]. A victim with a sense of damage feels it in the
    /// next tick.
    pub fn hurt(&mut self, victim: Entity, attacker: Entity, amount: f32) -> Result<(), Error> {
        self.state.slot(victim)?;
        Ok(self.state.systems.perception.hurt(victim, attacker, amount)?)
    }

    /// What an agent believes about others, in order of entity.
    pub fn memories(&self, agent: Entity) -> Result<impl Iterator<Item = Recollection> + '_, Error> {
        Ok(self.state.systems.memory.recollections(self.state.slot(agent)?, &self.state.entities, self.now()))
    }

    /// Tells one agent all that another remembers. The memories keep their age.
    pub fn share_memories(&mut self, from: Entity, to: Entity) -> Result<(), Error> {
        let (from, to) = (self.state.slot(from)?, self.state.slot(to)?);
        self.state.commit(|all, commit| all.memory.share([from], to, |_| true, commit));
        Ok(())
    }

    /// Has an agent forget an entity. Gives whether it knew of it.
    pub fn forget(&mut self, agent: Entity, entity: Entity) -> Result<bool, Error> {
        let slot = self.state.slot(agent)?;
        Ok(self.state.commit(|all, commit| all.memory.forget(slot, entity, commit)))
    }

    /// Adds stress, from 0 to 1, to an agent whose kind has a `pace`, and has it think in the next tick.
    pub fn startle(&mut self, agent: Entity, stress: f32) -> Result<(), Error> {
        let (slot, stress) = (self.state.slot(agent)?, within("stress", stress, 0.0, 1.0)?);
        self.state.commit(|all, commit| all.attention.alarm(slot, stress, commit));
        Ok(())
    }
}

/// Needs and traits.
impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// The level of one of an agent's needs.
    pub fn need(&self, agent: Entity, name: &str) -> Result<f32, Error> {
        Ok(self.state.systems.needs.need(self.state.slot(agent)?, name, self.now(), self.config().rate)?)
    }

    /// Sets one of an agent's needs, which is held within its `min` and `max`.
    pub fn set_need(&mut self, agent: Entity, name: &str, level: f32) -> Result<(), Error> {
        let (slot, level) = (self.state.slot(agent)?, within("a need", level, -1e9, 1e9)?);
        Ok(self.state.commit(|all, commit| all.needs.set_need(slot, name, level, commit))?)
    }

    /// One of an agent's traits.
    pub fn trait_of(&self, agent: Entity, name: &str) -> Result<f32, Error> {
        Ok(self.state.systems.needs.trait_of(self.state.slot(agent)?, name, &self.state.entities, self.state.seed())?)
    }

    /// Replaces a trait that an agent rolled. The value may lie outside its kind's range.
    pub fn set_trait(&mut self, agent: Entity, name: &str, value: f32) -> Result<(), Error> {
        let (slot, value) = (self.state.slot(agent)?, within("a trait", value, -1e9, 1e9)?);
        Ok(self.state.commit(|all, commit| all.needs.set_trait(slot, name, value, commit))?)
    }
}

/// Relations. An attitude is an [`Attitude`](crate::Attitude), or a number from -1 to 1. A side is a faction's id, or
/// [`Entity::named`].
impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// How an entity or side regards another, from -1 to 1.
    pub fn attitude(&self, world: &W::View<'_>, of: Entity, to: Entity) -> f32 {
        self.read(world, |_, reader| self.state.systems.relations.outlook(of, reader).towards(to))
    }

    /// Overrides how one entity regards another, or a side: for good, or for some seconds.
    pub fn set_attitude(
        &mut self,
        of: Entity,
        to: Entity,
        attitude: impl Into<f32>,
        seconds: Option<f32>,
    ) -> Result<(), Error> {
        self.state.slot(of)?;
        let number = within("an attitude", attitude.into(), -1.0, 1.0)?;
        let seconds = seconds.map(|seconds| within("a time", seconds, 0.0, f32::MAX)).transpose()?;
        let until =
            seconds.map_or(Schedule::NEVER, |seconds| self.now().saturating_add(self.config().rate.ticks(seconds)));
        self.state.commit(|all, commit| all.relations.set(of, to, number, until, commit));
        Ok(())
    }

    /// Removes such an override.
    pub fn reset_attitude(&mut self, of: Entity, to: Entity) -> Result<(), Error> {
        self.state.slot(of)?;
        self.state.commit(|all, commit| all.relations.reset(of, to, commit));
        Ok(())
    }

    /// Sets how two sides regard each other.
    pub fn set_sides(&mut self, side: Entity, other: Entity, attitude: impl Into<f32>) -> Result<(), Error> {
        let number = within("an attitude", attitude.into(), -1.0, 1.0)?;
        self.state.systems.relations.set_sides(side, other, number);
        Ok(())
    }

    /// Sets how one side regards another, and leaves the other's view as it is.
    pub fn set_sides_one_way(&mut self, side: Entity, other: Entity, attitude: impl Into<f32>) -> Result<(), Error> {
        let number = within("an attitude", attitude.into(), -1.0, 1.0)?;
        self.state.systems.relations.set_side(side, other, number);
        Ok(())
    }

    /// Returns two sides to what the specs say of them.
    pub fn reset_sides(&mut self, side: Entity, other: Entity) {
        self.state.systems.relations.reset_sides(side, other);
    }
}

/// Messages.
impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// Sends a message, which is read in the next tick. `from` may be [`Entity::NONE`]. `about` is an entity, a
    /// position, [`Context::EMPTY`], or a context with any of `target`, `place` and `amount`.
    pub fn send(&mut self, from: Entity, to: Entity, topic: &str, about: impl Into<Context>) -> Result<(), Error> {
        self.state.slot(to)?;
        let (program, about) = (&self.state.entities.rules().program, about.into());
        let name = program.vocabulary().name("topic", topic)?;
        program.text(name).ok_or_else(|| Problem::unknown("topic", topic, []))?;
        let context = Context { target: from, item: about.target.some().unwrap_or(about.item), ..about };
        self.state.systems.inbox.send(to, Message { topic: name.id(), context });
        Ok(())
    }

    /// What is left in an agent's inbox, oldest first.
    pub fn inbox(&self, agent: Entity) -> impl Iterator<Item = &Message> {
        self.state.entities.slot(agent).into_iter().flat_map(|slot| self.state.systems.inbox.messages(slot))
    }
}

fn within(what: &str, number: f32, lo: f32, hi: f32) -> Result<f32, Error> {
    let refusal = || Error::invalid(format!("{what} must be from {lo:?} to {hi:?}, not {number}"));
    (lo..=hi).contains(&number).then_some(number).ok_or_else(refusal)
}
