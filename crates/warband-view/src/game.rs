//! What the viewer needs of whatever it shows.

use std::ops::Range;

use serde_json::Value as Json;
use warband::loader::Document;
use warband::space::Grid;
use warband::{Engine, Entity, Error, Report, Tick, Value, Vec2};

use crate::RecordedGame;

/// A copy of a game's engine that has run the next tick, and that tick's report.
pub type Rehearsal<G> = (Engine<<G as Game>::World, <G as Game>::Command>, Report<<G as Game>::Command>);

/// A run of a game, at one tick.
pub trait Game: Sized {
    /// What its engine reads.
    type World: Sync + 'static;
    /// What its handlers issue.
    type Command: Send + Sync + 'static;

    /// The engine.
    fn engine(&self) -> &Engine<Self::World, Self::Command>;

    /// What the engine reads.
    fn world(&self) -> &Self::World;

    /// What holds for the whole run: `name`, `description`, `source`, `ticks` and `places`, as in `page/api.js`.
    fn about(&self) -> Json;

    /// The least and the greatest corner of the world, if it has any.
    fn area(&self) -> Option<[Vec2; 2]>;

    /// The game's entities, without those that the engine has made.
    fn entities(&self) -> Vec<Entity>;

    /// Whether the game has this entity now.
    fn contains(&self, entity: Entity) -> bool;

    /// An entity's own name, even if it is gone.
    fn name(&self, of: Entity) -> Option<&str>;

    /// The entity that has this name, or had it last.
    fn named(&self, name: &str) -> Option<Entity>;

    /// The game's name for an entity's kind.
    fn kind(&self, of: Entity) -> Option<&str>;

    /// The side that an entity is on, or none. A side is on itself.
    fn side(&self, of: Entity) -> Entity;

    /// Where an entity is.
    fn position(&self, of: Entity) -> Vec2;

    /// The name of every attribute.
    fn attributes(&self) -> Vec<&str>;

    /// An attribute of each of some entities: missing if there is none, and `None` where it is not known.
    fn attribute(&self, name: &str, of: &[Entity]) -> Vec<Option<Value>>;

    /// The map, unless the ground is open.
    fn grid(&self) -> Option<&Grid>;

    /// A value as people read it.
    fn describe(&self, value: Value) -> String;

    /// Runs one tick.
    fn step(&mut self) -> Result<Report<Self::Command>, Error>;

    /// Runs the next tick on a copy, if there is one and it can be run.
    fn rehearse(&self) -> Option<Rehearsal<Self>>;

    /// Lets `ask` see the game as the engine will in the next tick.
    fn preview<T>(&self, ask: impl FnOnce(&Self) -> T) -> Result<T, Error>;

    /// Whether there is no next tick.
    fn is_over(&self) -> bool;

    /// The name of the end condition that was met.
    fn outcome(&self) -> Option<&str>;

    /// That condition, as it is written.
    fn end_condition(&self) -> Option<String> {
        None
    }

    /// The numbers to report at the end, by name.
    fn metrics(&self) -> Vec<(String, Option<f32>)> {
        Vec::new()
    }

    /// A copy that goes its own way from this tick.
    fn fork(&self) -> Result<Self, Error> {
        self.resume(Some(&self.save()))
    }

    /// All that [`resume`](Self::resume) needs to come back to this tick.
    fn save(&self) -> Vec<u8>;

    /// The same run at a tick that was saved, or else at its start.
    fn resume(&self, saved: Option<&[u8]>) -> Result<Self, Error>;

    /// A game that has saved ticks of its own goes to the best from which to run to `tick`, and gives the nearest tick
    /// that it can reach. The viewer has the events of the ticks that are `known`.
    fn start_towards(&mut self, _tick: Tick, _known: Range<Tick>) -> Result<Option<Tick>, Error> {
        Ok(None)
    }

    /// Itself, if it is a recording.
    fn recorded(&self) -> Option<&RecordedGame> {
        None
    }

    /// The next tick to run.
    fn now(&self) -> Tick {
        self.engine().now()
    }
}

/// The files that a run comes from.
pub trait Files {
    /// What they hold.
    type Game: Game;

    /// The run from its start, or what is wrong with the files, if they have changed since this was last asked.
    fn reload(&mut self) -> Option<Result<Self::Game, String>> {
        None
    }

    /// The same for specs to try on a recording, which count as changed when this is first asked.
    fn reload_edits(&mut self) -> Option<Result<Document, String>> {
        None
    }
}
