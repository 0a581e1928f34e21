//! The crate against plain references, on seeded maps.

mod grids;
mod influence;
mod navigator;
mod neighbours;
mod reference;
mod routes;
mod steering;
mod tactics;
mod walker;
