//! Layer 1: what specs say about facts, goals and steps, and the checked form of it.

mod compile;
mod compiled;
mod fact;
mod fingerprint;
mod reachability;
mod spec;

pub use self::compile::{KindPlanning, Planning};
pub(super) use self::compiled::{CompiledStep, GoalDefs, GoalId, GoalRelevance, KindGoals};
pub(super) use self::fact::{FactValues, StepEffect};
pub use self::spec::{BoredomDef, FactDef, FactForm, GoalDef, StepDef};
