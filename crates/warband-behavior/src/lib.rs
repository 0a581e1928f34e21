//! How chosen actions run: ActionTrackers, handlers, trees, state machines and roles.
//!
//! It also has the contract, [`Part`], by which later crates join the engine's tick. Games use all of this through
//! the `warband` crate.

mod agent;
mod bodies;
mod body;
mod call;
mod census;
mod config;
mod digest;
mod event;
mod handler;
mod kit;
mod offer;
mod outbox;
mod part;
mod post;
mod rest;
mod rules;
mod run;
mod saved;
mod tracker;
mod variables;

pub use agent::{Agent, Change, Choice, Stage};
pub use bodies::Bodies;
pub use body::{Body, BodyDef, Ending, InstructionDef, NodeDef, StateDef, TransitionDef};
pub use call::{Call, CallDef, Handler};
pub use census::Census;
pub use config::{Config, PlanningConfig};
pub use digest::{Departures, Digest};
pub use event::{Event, Notice, Outcome, Reason, Started, Stopped};
pub use handler::{ActionTracker, Handlers, Status, Ticket, TrackerState};
pub use kit::{Grant, Kit, KitDef};
pub use offer::{Offer, Offers, Origin};
pub use outbox::{Intents, Outbox, Particulars, Signal, Steer, Stop};
pub use part::{AnyPart, Numbered, Part, Phase, Private, SOURCES, parts};
pub use post::{Mail, Post, Request};
pub use rules::{Action, Channel, Kind, KindId, Rules};
pub use saved::{Catalogue, Renumbering, decode, encode};
pub use tracker::Tracker;
pub use variables::{VariableDef, Variables};
