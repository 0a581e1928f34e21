//! Memory, needs, personality, relations, goals and plans for Warband agents.

mod goals;

pub use goals::{
    BoredomDef, FactDef, FactForm, GoalDef, GoalReport, GoalStanding, Goals, Imposition, KindPlanning, Planning,
    PlanningStats, StepDef, Verdict,
};
