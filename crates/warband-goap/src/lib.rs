#![doc = include_str!("../README.md")]

mod atoms;
mod batch;
pub mod build_order;
mod cache;
mod compile;
mod definition;
mod domain;
mod explain;
mod flags;
mod ground;
mod heuristic;
mod lists;
mod names;
mod reach;
mod relevance;
mod request;
mod search;
mod state;
mod task;

pub use cache::PlanCache;
pub use compile::DefinitionError;
pub use definition::{ActionDef, ByName, Condition, DomainDef, Effect, FactDef, FactValue, Parameter};
pub use domain::{ActionId, Domain, FactId};
pub use explain::{Cause, Explanation, Link};
pub use request::{Budget, Limit, Outcome, Plan, Request};
pub use search::{Planner, Search};
pub use state::{FactBound, Goal, State};
pub use warband_core::{Problem, Problems};

// The unit tests also use the reference planner of the integration tests, which refers to this crate by its name.
#[cfg(test)]
extern crate self as warband_goap;
#[cfg(test)]
#[path = "../tests/planner/reference.rs"]
mod reference;
