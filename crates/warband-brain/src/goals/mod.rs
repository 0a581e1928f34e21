//! Goals, and the plans that reach them.
//!
//! The modules are layers, and each uses only those before it: `definitions`, `state`, `reading`, `deciding`, `system`.

mod deciding;
mod definitions;
mod reading;
mod state;
mod system;

pub use self::deciding::PlanningStats;
pub use self::definitions::{BoredomDef, FactDef, FactForm, GoalDef, KindPlanning, Planning, StepDef};
pub use self::reading::{OtherOffers, RunningSteps, StepSources};
pub use self::state::GoalVerdict;
pub use self::system::{GoalBuffers, GoalHandlers, GoalIntent, GoalReport, GoalStanding, Goals, Imposition};
