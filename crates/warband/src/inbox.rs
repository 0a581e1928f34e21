//! Sending messages to agents, and reading their inboxes.

use warband_brain::Message;
use warband_core::{Entity, Problem};
use warband_expr::{Context, World};

use crate::recording::Call;
use crate::{Engine, Error};

/// Messages.
impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// Sends a message, which is read in the next tick. `from` may be [`Entity::NONE`]. `about` is an entity, a
    /// position, [`Context::EMPTY`], or a context with any of `target`, `place` and `amount`.
    pub fn send(&mut self, from: Entity, to: Entity, topic: &str, about: impl Into<Context>) -> Result<(), Error> {
        let about = about.into();
        self.log(|| Call::Send(from, to, topic, about));
        self.state.slot(to)?;
        let program = &self.state.entities.rules().program;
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
