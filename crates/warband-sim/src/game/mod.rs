//! The game itself: its world, what it offers the specs, and how it carries out commands. It knows no scenario file.

mod attribute;
mod change;
mod ground;
mod handlers;
mod inputs;
mod tally;
mod world;

pub(crate) use self::attribute::{Attribute, Layout};
pub use self::ground::Ground;
pub(crate) use self::handlers::Deed;
pub use self::handlers::Intent;
pub(crate) use self::inputs::{Glossary, Registry};
pub use self::tally::{Tallied, Tally};
pub use self::world::World;
pub(crate) use self::world::{MAX_POPULATION, State};
