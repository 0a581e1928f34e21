#![doc = include_str!("../README.md")]

mod assets;
mod components;
mod ids;
mod inputs;
mod membership;
mod messages;
mod plugin;
mod recording;
mod resource;
mod sync;
mod tick;
#[cfg(feature = "view")]
mod view;

pub use assets::{SpecFile, SpecFiles};
pub use components::{Brain, MemberOf, Members, SmartObject, WarbandId};
pub use inputs::{Datum, Registry, View};
pub use messages::{Call, Fault, Notice, Start, Steer, Stop, UpdateCall};
pub use plugin::{WarbandPlugin, WarbandSystems};
pub use recording::FlightRecorder;
pub use resource::{Engine, Warband};
#[cfg(feature = "view")]
pub use view::Viewer;
pub use warband;

/// The engine's id for an entity or a name. It is not Bevy's `Entity`: [`Warband::id`] converts.
pub type Id = warband::Entity;

/// Runs the manual's examples as doctests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct BevyManual;

/// What most games need. No name here is also in Bevy's prelude.
pub mod prelude {
    pub use warband::{GroundPlane, Status};

    pub use crate::{
        Brain, Call, MemberOf, SmartObject, Steer, UpdateCall, Warband, WarbandId, WarbandPlugin, WarbandSystems,
    };
}
