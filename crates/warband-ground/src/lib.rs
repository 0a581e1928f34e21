//! Space in a Warband engine: who is near, the map, stock motions and influence.
//!
//! These parts serve `warband-space` to specs. Games use them through the `warband` crate, and one that has its own
//! space replaces any of their names by registering it.

mod influence;
mod land;
mod motion;
mod nearby;

pub use influence::{InfluenceDef, Influences};
pub use land::Land;
pub use motion::{Motion, MotionDef};
pub use nearby::{Among, Nearby};
