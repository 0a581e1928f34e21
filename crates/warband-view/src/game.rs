//! What the viewer needs of whatever it shows.

use serde_json::Value as Json;
use warband::space::Grid;
use warband::{Engine, Entity, Error, Report, Tick, Value, Vec2};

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

    /// What holds for the whole run: `name`, `description`, `ticks`, `size` and `places`, as in `page/api.js`.
    fn about(&self) -> Json;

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

    /// An attribute of an entity, which is missing if there is none.
    fn attribute(&self, of: Entity, name: &str) -> Value;

    /// The map, unless the ground is open.
    fn grid(&self) -> Option<&Grid>;

    /// A value as people read it.
    fn describe(&self, value: Value) -> String;

    /// Runs one tick.
    fn step(&mut self) -> Result<Report<Self::Command>, Error>;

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
    fn reload(&mut self) -> Option<Result<Self::Game, String>>;
}
