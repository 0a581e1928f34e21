//! Layer 3: what an agent can tell about its goals and steps from the world. Nothing here changes any state.

mod boredom;
mod inputs;
mod running;
mod steps;
mod view;

pub(super) use self::inputs::{GoalInputs, declare_words};
pub use self::running::RunningSteps;
pub(super) use self::steps::PlanRequest;
pub(super) use self::view::GoalView;
pub use self::view::{OtherOffers, StepSources};
