//! How chosen actions run: ActionTrackers, handlers, behaviour trees, state machines, roles and the stock motions.
//!
//! Games use all of this through the `warband` crate.

mod agent;
mod behavior;
mod behaviors;
mod call;
mod cooldown;
mod digest;
mod effects;
mod failures;
mod grants;
mod handler;
mod motion;
mod outbox;
mod references;
mod run;
mod states;
mod tracker;
mod update;

pub use agent::{ActionChange, Agent, AgentWithoutFailures, Choice, Environment};
pub use behavior::{Behavior, BodyDef, Ending, InstructionDef, NodeDef, Remainder, StateDef, TransitionDef};
pub use behaviors::Behaviors;
pub use call::{CallDef, HandlerCall};
pub use digest::Digest;
pub use effects::HandlerEffects;
pub use failures::{FailedLeaf, FailureRecord, LeafFailure};
pub use grants::KitChange;
pub use handler::{ActionTracker, AnyHandlers, Handlers, TrackerState};
pub use motion::{Motion, MotionBuffers, MotionDef, MotionIntent};
pub use outbox::{CallStart, CallStop, Intents, Outbox, Signal, Steer};
pub use run::SteadyRun;
pub use states::{BehaviorStates, StateIntent};
pub use tracker::Tracker;
pub use update::CallUpdate;
