//! Strategy-game AI from JSON: utility scoring, GOAP, SmartObjects, squads and factions.

mod act;
mod bodies;
mod checksum;
mod decide;
mod diplomacy;
mod engine;
mod error;
mod explain;
mod expression;
mod goals;
mod ground;
mod hierarchy;
mod mind;
mod objects;
mod orders;
mod population;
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
pub use objects::Claim;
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
pub use warband_core::{Problem, Problems, Step, parallel};
pub use warband_expr::{Accepts, Args, Borrowed, Context, Contexts, Inputs, Key, Lend, Query, Signature, World};
pub use warband_expr::{Vocabulary, Word};
pub use warband_hierarchy::{Accord, Stance};
pub use warband_hierarchy::{HeldOrder, Issue, OrderId, OrderState};
pub use warband_space as space;
pub use warband_spec::{Diagnostic, Diagnostics, Overrides, SpecSet};
pub use warband_utility::{Breakdown, FactorBreakdown};

/// What most games need.
pub mod prelude {
    pub use crate::{Command, Config, Context, Engine, Entity, Event, Registry, Specs, Status, Type, Value, Vec2};
}

/// The definitions that specs are made of, for building them in Rust. Each field is a key of the JSON.
pub mod def {
    pub use warband_behavior::{
        BodyDef, CallDef, Ending, InstructionDef, KitDef, NodeDef, StateDef, TransitionDef, VariableDef,
    };
    pub use warband_brain::{AttitudesDef, ImpulsesDef, InboxDef, MemoryDef, NeedChangeDef, NeedDef, PaceDef};
    pub use warband_brain::{BoredomDef, FactDef, FactForm, GoalDef};
    pub use warband_brain::{SenseDef, SenseType, SideDef, Span, TopicDef, Whom};
    pub use warband_core::{OneOrMany, OrName};
    pub use warband_expr::{BindingDef, ContextsDef, Formula};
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
