#![doc = include_str!("../README.md")]

mod assets;
mod components;
mod enrol;
mod ids;
mod inputs;
mod messages;
mod plugin;
mod resource;
mod squads;
mod tick;

pub use assets::{SpecFile, SpecFiles};
pub use components::{Brain, MemberOf, Members, SmartObject, WarbandId};
pub use inputs::{Datum, Registry, View};
pub use messages::{Call, Fault, Notice, Start, Steer, Stop};
pub use plugin::{WarbandPlugin, WarbandSystems};
pub use resource::{Engine, Warband};
pub use warband;

/// The engine's id of an entity or a name, as against Bevy's `Entity`.
pub type Id = warband::Entity;

/// What most games need. No name here is also in Bevy's prelude.
pub mod prelude {
    pub use warband::Status;

    pub use crate::{Brain, Call, MemberOf, SmartObject, Steer, Warband, WarbandId, WarbandPlugin, WarbandSystems};
}
