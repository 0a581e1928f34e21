//! Layer 4: choosing goals, following plans and searching for them.

mod boredom;
mod choose;
mod decider;
mod finish;
mod follow;
mod queue;
mod review;
mod searches;
mod stats;
mod think;

pub(super) use self::decider::{GoalOutbox, GoalThreadBuffer};
pub(super) use self::queue::{PlanRequestQueue, requests_per_tick};
pub(super) use self::searches::{PlanSearches, PlanWaiter, SavedSearches, SearchAnswer};
pub use self::stats::PlanningStats;
pub(super) use self::think::ThinkRound;
