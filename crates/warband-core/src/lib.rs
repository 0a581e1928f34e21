//! Ids, ticks, keyed random numbers and portable maths: what every Warband crate agrees on.
//!
//! Everything here gives the same bits on every target.

mod auction;
mod backoff;
mod by_slot;
mod config;
mod entity;
mod find;
mod footprint;
mod ground_plane;
pub mod host;
pub mod math;
mod name;
pub mod parallel;
mod problem;
mod random;
mod roster;
mod schedule;
mod scratch;
mod short_forms;
mod spare;
mod time;
mod transpose;
mod value;
mod vec2;

pub use auction::{AUCTION_ROUNDS, Auction};
pub use backoff::Backoff;
pub use by_slot::{BySlot, BySlotChunk};
pub use config::{Config, PlanningConfig};
pub use entity::Entity;
pub use find::find_between;
pub use footprint::Footprint;
pub use ground_plane::GroundPlane;
pub use name::Name;
pub use problem::{Problem, Problems, Step, nearest_name};
pub use random::Random;
pub use roster::{Roster, Slot, lengthen};
pub use schedule::Schedule;
pub use scratch::Scratch;
pub use short_forms::{OneOrMany, OrName, ShortForms};
#[doc(hidden)]
pub use spare::Spare;
pub use time::{Tick, TickRate};
#[doc(hidden)]
pub use transpose::transpose;
pub use value::{Type, Value};
pub use vec2::Vec2;
