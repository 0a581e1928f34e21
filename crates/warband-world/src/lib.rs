//! What a Warband engine knows of the game's world: the entities with their kinds, variables and kits, who is near
//! whom, the map and influence maps.
//!
//! The systems of later crates read all this through a [`WorldReader`], and reach the engine through a [`Commit`].
//! Games use it through the `warband` crate.

mod by_kind;
mod commit;
mod despawns;
mod entities;
mod event;
mod failure;
mod influence;
mod kit;
mod map;
mod offer;
mod proximity;
mod reader;
mod rules;
mod snapshot;
mod system;
mod ticket;
mod variables;

pub use by_kind::ByKind;
pub use commit::{Commit, Request, RequestBuffer};
pub use despawns::{Despawns, QueueLengths, ReferenceIndex, ReferenceScan, ReferenceSummary, TargetStatus};
pub use entities::Entities;
pub use event::{Event, Notice, Outcome, Reason, Started, Stopped};
pub use failure::{Failure, FailureTexts, NewFailureTexts};
pub use influence::{InfluenceDef, InfluenceMaps, InfluenceStamp};
pub use kit::{Grant, Kit, KitDef};
pub use map::{WorldMap, approach, or_building};
pub use offer::{Offer, Offers, Origin};
pub use proximity::{Among, CROWDS, Proximity, ProximityIndex};
pub use reader::{SystemInputs, WorldReader, WorldSystems};
pub use rules::{Action, Channel, Handler, Kind, KindId, Rules};
pub use snapshot::{RenumberedAction, Renumbering, SavedNames, decode, encode};
pub use system::{SOURCES, System, SystemId};
pub use ticket::{Status, Ticket};
pub use variables::{VariableDef, VariableWrite, Variables};
