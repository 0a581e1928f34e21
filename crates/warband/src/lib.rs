#![doc = include_str!("../README.md")]
//!
//! ## Where to look
//!
//! | to | use |
//! |---|---|
//! | describe the game | [`Registry`], which has the methods of [`Inputs`]; [`Borrowed`] for a world that holds references |
//! | load behaviour | [`Specs`]; [`SpecSet`] for several sources; [`def`] to build it in Rust |
//! | run it | [`Engine::tick`], whose [`Report`] has [`Command`]s and [`Event`]s |
//! | carry actions out | [`Registry::handler`] and its [`ActionTracker`], or [`Registry::command`] and [`Engine::finish`] |
//! | direct agents | [`Engine::order`], [`Engine::set_goal`], [`Engine::form_squad`] |
//! | give them a map | [`Engine::set_map`], [`space`] |
//! | ask why | [`Engine::explain`], [`Engine::why_not`] |
//! | save, roll back and reload | [`Engine::save`], [`Engine::restore`], [`Engine::reload`], [`Engine::checksum`] |

mod act;
mod bodies;
mod checksum;
mod decide;
mod diplomacy;
mod engine;
mod error;
mod explain;
mod export;
mod expression;
mod goals;
mod ground;
mod hierarchy;
mod hopeless;
mod mind;
mod objects;
mod orders;
mod population;
mod profile;
mod registry;
mod report;
mod settle;
mod snapshot;
mod specs;
mod state;
mod tick;
mod turn;

pub use bodies::Active;
pub use checksum::Difference;
pub use engine::{Engine, Running};
pub use error::Error;
pub use explain::{Candidate, Cause, Contest, Explanation, MissingInput, Names, OrderReport, Standing};
pub use export::ExportedRegistry;
pub use objects::Claim;
pub use profile::{Cost, Profile};
pub use registry::{Commands, Registry};
pub use report::{Command, Report, Start, Stop};
pub use specs::Specs;
pub use warband_behavior::PlanningConfig;
pub use warband_behavior::{
    ActionTracker, Channel, Config, Event, Notice, Origin, Outcome, Reason, Started, Status, Steer, Stopped, Ticket,
    TrackerState,
};
pub use warband_brain::{Attitude, Message, Recollection};
pub use warband_brain::{GoalReport, GoalStanding, PlanningStats};
pub use warband_core::{Entity, Random, Tick, TickRate, Type, Value, Vec2, math};
pub use warband_core::{Problem, Problems, Step};
pub use warband_expr::{Accepts, Args, Borrowed, Context, Contexts, Inputs, Key, Lend, Query, Signature, World};
pub use warband_expr::{ColumnItem, Datum, Param, Vocabulary, Word};
pub use warband_hierarchy::{Accord, Stance};
pub use warband_hierarchy::{HeldOrder, Issue, OrderId, OrderState};
pub use warband_space as space;
pub use warband_spec::{Diagnostic, Diagnostics, Document, Overrides, Reading, Severity, SpecSet};
pub use warband_utility::{Breakdown, FactorBreakdown, Group};

/// What most games need.
pub mod prelude {
    pub use crate::{
        Command, Config, Context, Engine, Entity, Event, Issue, Registry, Specs, Status, Type, Value, Vec2,
    };
}

/// The definitions that specs are made of, for building them in Rust. Each field is a key of the JSON, and wherever
/// the JSON takes a bare text, `.into()` does.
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
    pub use indexmap::IndexMap;
    pub use warband_behavior::{
        BodyDef, CallDef, Ending, InstructionDef, KitDef, NodeDef, StateDef, TransitionDef, VariableDef,
    };
    pub use warband_brain::{AttitudesDef, ImpulsesDef, InboxDef, MemoryDef, NeedChangeDef, NeedDef, PaceDef};
    pub use warband_brain::{BoredomDef, FactDef, FactForm, GoalDef};
    pub use warband_brain::{SenseDef, SenseType, SideDef, Span, TopicDef, Whom};
    pub use warband_core::{OneOrMany, OrName};
    pub use warband_expr::{ArgsDef, BindingDef, ContextsDef, Formula};
    pub use warband_goap::{ByName, Condition, Effect, FactValue};
    pub use warband_ground::{InfluenceDef, MotionDef};
    pub use warband_hierarchy::DiplomacyDef;
    pub use warband_hierarchy::{
        CommandDef, LeaderDef, OrderDef, PostDef, RaiseDef, ShareDef, SquadRoleDef, TargetsDef,
    };
    pub use warband_objects::{AdvertDef, ClaimDef};
    pub use warband_spec::ExpressionDef;
    pub use warband_spec::{ActionDef, KindDef, SpecsDef};
    pub use warband_utility::{ConsiderationDef, CurveDef};
}
