//! Layer 2: what is kept for each agent.

mod agenda;
mod exhaustion;
mod failed_steps;
mod plan;
mod pursuit;
mod review;
mod task;
mod unreachable;

pub(super) use self::agenda::{Agendas, GoalAgenda};
pub(super) use self::exhaustion::Exhaustion;
pub(super) use self::failed_steps::{FailedSteps, StepFailure};
pub(super) use self::plan::{PreparedPlan, SharedPlans};
pub(super) use self::pursuit::{PendingEffects, Pursuit, PursuitStage};
pub(super) use self::review::{ForecastHash, PlanReview, ReviewStage};
pub use self::task::GoalVerdict;
pub(super) use self::task::{ImposedTask, Task};
pub(super) use self::unreachable::{RequestHashes, UnreachableTask};
