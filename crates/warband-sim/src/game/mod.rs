//! The game itself: its world, what it offers the specs, and how it carries out commands. It knows no scenario file.

mod attribute;
mod change;
mod counters;
mod ground;
mod handlers;
mod inputs;
mod world;

pub(crate) use self::attribute::{Attribute, AttributeLayout};
pub use self::counters::{Counters, Tallied};
pub use self::ground::Ground;
pub use self::handlers::GameCommand;
pub(crate) use self::handlers::WorldEdit;
pub(crate) use self::inputs::{GameRegistry, SymbolTable};
pub use self::world::World;
pub(crate) use self::world::{MAX_POPULATION, RowlessScopes, WorldState};
