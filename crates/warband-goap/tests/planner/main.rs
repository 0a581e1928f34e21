//! The planner's promises, tested through its public API.

mod budgets;
mod definitions;
mod explanations;
mod families;
mod random;
mod reference;
mod sharing;
