//! How chosen actions run: ActionTrackers, handlers, behaviour trees, state machines, roles and the stock motions.
//!
//! Games use all of this through the `warband` crate.

mod agent;
mod behaviors;
mod body;
mod call;
mod digest;
mod grants;
mod handler;
mod motion;
mod outbox;
mod rest;
mod run;
mod states;
mod tracker;

pub use agent::{Agent, Change, Choice, Environment};
pub use behaviors::Behaviors;
pub use body::{Body, BodyDef, Ending, InstructionDef, NodeDef, StateDef, TransitionDef};
pub use call::{Call, CallDef};
pub use digest::{Departures, Digest};
pub use grants::KitChange;
pub use handler::{ActionTracker, AnyHandlers, Handlers, TrackerState};
pub use motion::{Motion, MotionBuffers, MotionDef, MotionIntent};
pub use outbox::{Intents, Outbox, Particulars, Signal, Steer, Stop};
pub use states::{BehaviorStates, StateIntent};
pub use tracker::Tracker;
