//! What it takes to name entities, in a game or in a recording.

use warband::recording::{Playback, RecordedWorld};
use warband::{Engine, Entity, Value};

use crate::Game;

/// The part of a [`Game`] that says who is there. Each method is that of its name there.
#[expect(missing_docs)]
pub trait Roster {
    type World: Sync + 'static;
    type Command: Send + Sync + 'static;

    fn engine(&self) -> &Engine<Self::World, Self::Command>;
    fn contains(&self, entity: Entity) -> bool;
    fn name(&self, of: Entity) -> Option<&str>;
    fn named(&self, name: &str) -> Option<Entity>;
    fn kind(&self, of: Entity) -> Option<&str>;
    fn describe(&self, value: Value) -> String;
}

impl<G: Game> Roster for G {
    type World = G::World;
    type Command = G::Command;

    fn engine(&self) -> &Engine<G::World, G::Command> {
        Game::engine(self)
    }

    fn contains(&self, entity: Entity) -> bool {
        Game::contains(self, entity)
    }

    fn name(&self, of: Entity) -> Option<&str> {
        Game::name(self, of)
    }

    fn named(&self, name: &str) -> Option<Entity> {
        Game::named(self, name)
    }

    fn kind(&self, of: Entity) -> Option<&str> {
        Game::kind(self, of)
    }

    fn describe(&self, value: Value) -> String {
        Game::describe(self, value)
    }
}

impl Roster for Playback {
    type World = RecordedWorld;
    type Command = ();

    fn engine(&self) -> &Engine<RecordedWorld> {
        self.engine()
    }

    fn contains(&self, entity: Entity) -> bool {
        self.name(entity).is_some()
    }

    fn name(&self, of: Entity) -> Option<&str> {
        self.name(of)
    }

    fn named(&self, name: &str) -> Option<Entity> {
        self.names().find(|&(_, known)| known == name).map(|(entity, _)| entity)
    }

    fn kind(&self, of: Entity) -> Option<&str> {
        self.engine().kind(of)
    }

    fn describe(&self, value: Value) -> String {
        match self.engine().text(value.id()) {
            "" => value.to_string(),
            text => format!("'{text}'"),
        }
    }
}
