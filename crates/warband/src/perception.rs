//! Reporting noises and damage, and reading and changing what agents remember.

use warband_brain::Recollection;
use warband_core::{Entity, Name, Vec2};
use warband_expr::World;

use crate::error::within;
use crate::recording::Call;
use crate::{Engine, Error};

/// Senses and memory.
impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// Makes a noise that carries `range` world units from a place. `source` may be [`Entity::NONE`]. Those with a
    /// sense of hearing hear it in the next tick.
    pub fn noise(&mut self, name: &str, source: Entity, place: Vec2, range: f32) -> Result<(), Error> {
        self.log(|| Call::Noise(name, source, place, range));
        Ok(self.state.isolated(|state| state.systems.perception.make_noise(Name::new(name), source, place, range))?)
    }

    /// Reports damage, 0 or more. `attacker` may be [`Entity::NONE`]. A victim with a sense of damage feels it in the
    /// next tick.
    pub fn hurt(&mut self, victim: Entity, attacker: Entity, amount: f32) -> Result<(), Error> {
        self.log(|| Call::Hurt(victim, attacker, amount));
        self.state.slot(victim)?;
        Ok(self.state.isolated(|state| state.systems.perception.hurt(victim, attacker, amount))?)
    }

    /// What an agent believes about others, in order of entity.
    pub fn memories(&self, agent: Entity) -> Result<impl Iterator<Item = Recollection> + '_, Error> {
        Ok(self.state.systems.memory.recollections(self.state.slot(agent)?, &self.state.entities, self.now()))
    }

    /// Tells one agent all that another remembers. The memories keep their age.
    pub fn share_memories(&mut self, from: Entity, to: Entity) -> Result<(), Error> {
        self.log(|| Call::ShareMemories(from, to));
        let from = self.state.slot(from)?;
        let to = self.state.slot(to)?;
        self.state.commit(|all, commit| all.memory.share([from], to, |_| true, commit));
        Ok(())
    }

    /// Has an agent forget an entity. Gives whether it knew of it.
    pub fn forget(&mut self, agent: Entity, entity: Entity) -> Result<bool, Error> {
        self.log(|| Call::Forget(agent, entity));
        let slot = self.state.slot(agent)?;
        Ok(self.state.commit(|all, commit| all.memory.forget(slot, entity, commit)))
    }

    /// Adds stress, from 0 to 1, to an agent whose kind has a `pace`, and has it think in the next tick.
    pub fn startle(&mut self, agent: Entity, stress: f32) -> Result<(), Error> {
        self.log(|| Call::Startle(agent, stress));
        let slot = self.state.slot(agent)?;
        let stress = within("stress", stress, 0.0, 1.0)?;
        self.state.commit(|all, commit| all.attention.alarm(slot, stress, commit));
        Ok(())
    }
}
