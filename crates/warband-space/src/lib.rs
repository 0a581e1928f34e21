//! Maps, neighbour queries, routes, flow fields, influence and steering.

mod cell;
mod grid;
mod navigator;
mod neighbours;
mod surface;

pub use cell::{Area, Cell};
pub use grid::{Class, Grid, Landscape, MapError, Mobility, Terrain};
pub use navigator::{Navigator, NavigatorConfig, Requests, Trip, Way};
pub use neighbours::{Found, Neighbour, Neighbours};
pub use surface::{Region, Surface};
