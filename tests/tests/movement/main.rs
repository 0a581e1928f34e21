//! Movers arrive, things have a size, tile units keep out of each other's way, and all of it fits any game's space.

mod arrival;
mod factions;
mod fit;
mod ground;
mod size;
mod tiles;
