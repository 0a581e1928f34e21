//! Reading and setting needs and traits.

use warband_core::Entity;
use warband_expr::World;

use crate::error::within;
use crate::recording::Call;
use crate::{Engine, Error};

/// Needs and traits.
impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// The level of one of an agent's needs.
    pub fn need(&self, agent: Entity, name: &str) -> Result<f32, Error> {
        Ok(self.state.systems.needs.need(self.state.slot(agent)?, name, self.now(), self.config().rate)?)
    }

    /// Sets one of an agent's needs, which is held within its `min` and `max`.
    pub fn set_need(&mut self, agent: Entity, name: &str, level: f32) -> Result<(), Error> {
        self.log(|| Call::SetNeed(agent, name, level));
        let slot = self.state.slot(agent)?;
        let level = within("a need", level, -1e9, 1e9)?;
        Ok(self.state.commit(|all, commit| all.needs.set_need(slot, name, level, commit))?)
    }

    /// One of an agent's traits.
    pub fn trait_of(&self, agent: Entity, name: &str) -> Result<f32, Error> {
        Ok(self.state.systems.needs.trait_of(self.state.slot(agent)?, name, &self.state.entities, self.state.seed())?)
    }

    /// Replaces a trait that an agent rolled. The value may lie outside its kind's range.
    pub fn set_trait(&mut self, agent: Entity, name: &str, value: f32) -> Result<(), Error> {
        self.log(|| Call::SetTrait(agent, name, value));
        let slot = self.state.slot(agent)?;
        let value = within("a trait", value, -1e9, 1e9)?;
        Ok(self.state.commit(|all, commit| all.needs.set_trait(slot, name, value, commit))?)
    }
}
