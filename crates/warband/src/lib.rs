#![doc = include_str!("../README.md")]
//!
//! ## Where to look
//!
//! | to | use |
//! |---|---|
//! | describe the game | [`Registry`], which has the methods of [`Inputs`]; [`Borrowed`] for a world that holds references |
//! | load behaviour | [`Specs`]; [`SpecSet`] for several sources; [`def`] to build it in Rust |
//! | run it | [`Engine::tick`], whose [`Report`] has [`Command`]s and [`Event`]s |
//! | carry actions out | [`Registry::handler`] and its [`ActionTracker`], or [`Registry::declare_handler`] and [`Engine::finish`] |
//! | direct agents | [`Engine::order`], [`Engine::set_goal`], [`Engine::form_squad`] |
//! | give them a map | [`Engine::set_map`], [`space`] |
//! | ask why | [`Engine::explain`], [`Engine::why_not`], [`explain`] |
//! | ask afterwards, with no game | [`Engine::record`], [`recording`] |
//! | save, roll back and reload | [`Engine::save`], [`Engine::restore`], [`Engine::reload`], [`Engine::checksum`] |

mod act;
mod behavior;
mod bursts;
mod checksum;
mod claims;
mod compile;
mod decide;
mod despawns;
mod diplomacy;
mod ending;
mod engine;
mod error;
pub mod explain;
mod export;
mod expression;
mod failures;
mod goals;
mod hierarchy;
mod inbox;
mod map;
mod needs;
mod offers;
mod orders;
mod perception;
mod population;
mod production;
mod profile;
pub mod recording;
mod registry;
mod relations;
mod report;
mod settle;
mod snapshot;
mod specs;
mod state;
mod systems;
mod tick;
mod turn_based;
mod warnings;

pub use behavior::Active;
pub use checksum::Difference;
pub use claims::Claim;
pub use engine::{Engine, Running};
pub use error::Error;
pub use export::ExportedRegistry;
pub use failures::FailureReport;
pub use profile::{Cost, Profile};
pub use registry::{Commands, Registry};
pub use report::{Command, Report, Start, Stop, Update};
pub use specs::Specs;
pub use warband_behavior::{ActionTracker, Steer, TrackerState};
pub use warband_world::{Channel, Event, Failure, Notice, Origin, Outcome, Reason, Started, Status, Stopped, Ticket};

pub use warband_brain::{Accord, Attitude, Message, PlanningStats, Recollection, Stance};
pub use warband_core::parallel::on_this_thread;
pub use warband_core::{
    Config, Entity, Footprint, GroundPlane, PlanningConfig, Problem, Random, Tick, TickRate, Type, Value, Vec2, math,
};
pub use warband_expr::{
    Accepts, Args, Borrowed, ColumnItem, Context, Contexts, Datum, Inputs, Key, Lend, Query, Signature, World,
};
pub use warband_goap::build_order;
pub use warband_hierarchy::{HeldOrder, Issue, OrderId, OrderState, Recipe};
pub use warband_space as space;
pub use warband_spec::{Diagnostic, Diagnostics, Overrides, Severity, SpecSet};

/// For a game that has files of its own, such as levels, and wants them read and diagnosed as specs are.
pub mod loader {
    pub use warband_core::{Problems, Step};
    pub use warband_expr::{Param, Vocabulary, Word};
    pub use warband_spec::{Document, Reading, document_schema, spec_set_schema};
}

/// What most games need.
pub mod prelude {
    pub use crate::{
        Command, Config, Context, Engine, Entity, Event, Issue, Registry, Specs, Status, Type, Value, Vec2,
    };
}

/// The definitions that specs are made of, for building them in Rust. Each field is a key of the JSON, and wherever
/// the JSON takes a bare text, `.into()` does. Releases add fields, so end each with `..Default::default()`.
///
/// ```
/// use warband::def::{ActionDef, IndexMap, KindDef, SpecsDef};
///
/// let roam = ActionDef { considerations: vec!["time > 5".into()], body: Some("wander".into()), ..Default::default() };
/// let sheep = KindDef { actions: vec!["roam".into()], ..Default::default() };
/// let def = SpecsDef {
///     actions: IndexMap::from([("roam".into(), roam)]),
///     brains: IndexMap::from([("sheep".into(), sheep)]),
///     ..Default::default()
/// };
///
/// let mut registry = warband::Registry::<Vec<warband::Vec2>>::new();
/// registry.positions(|flock| flock);
/// warband::Specs::new(def, &registry)?;
/// # Ok::<(), warband::Diagnostics>(())
/// ```
pub mod def {
    pub use crate::compile::{ActionDef, ExpressionDef, KindDef, SpecsDef};
    pub use indexmap::IndexMap;
    pub use warband_behavior::{BodyDef, CallDef, Ending, InstructionDef, MotionDef, NodeDef, StateDef, TransitionDef};
    pub use warband_brain::{
        AttitudesDef, BoredomDef, DiplomacyDef, FactDef, FactForm, GoalDef, ImpulsesDef, InboxDef, MemoryDef,
        NeedChangeDef, NeedDef, NoiseDef, PaceDef, SenseDef, SenseType, SideDef, Span, TopicDef, Whom,
    };
    pub use warband_core::{OneOrMany, OrName};
    pub use warband_expr::{ArgsDef, BindingDef, ContextsDef, Formula};
    pub use warband_goap::{ByName, Condition, Effect, FactValue};
    pub use warband_hierarchy::{
        CommandDef, LeaderDef, OrderDef, PostDef, ProductDef, ProductionDef, RaiseDef, ResourceDef, ShareDef,
        SharesDef, SiteDef, SquadRoleDef, TargetsDef, WantDef,
    };
    pub use warband_objects::{AdvertDef, ClaimDef};
    pub use warband_utility::{ConsiderationDef, CurveDef};
    pub use warband_world::{InfluenceDef, KitDef, VariableDef};
}
