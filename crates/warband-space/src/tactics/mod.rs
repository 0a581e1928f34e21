//! Places worth going to, for an engine to offer as contexts.

mod flank;
mod formation;
mod spots;

pub use flank::Flank;
pub use formation::{Formation, FormationShape};
pub use spots::{Site, Spots};
