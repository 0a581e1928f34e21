//! Places worth going to, for an engine to offer as contexts.

mod flank;
mod formation;
mod layout;
mod spots;

pub use flank::Flank;
pub use formation::{Formation, FormationShape};
pub use layout::{Chokepoint, Layout, OpenRegion};
pub use spots::{Site, Spots};
