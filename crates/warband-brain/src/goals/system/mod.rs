//! Layer 5: the system, which holds every agent's state and is what the engine calls.

mod claims;
mod events;
mod goals;
mod impose;
mod no_plan;
mod report;
mod snapshot;
mod tick;

pub use self::goals::Goals;
pub use self::impose::{GoalHandlers, GoalIntent, Imposition};
pub use self::report::{GoalReport, GoalStanding};
pub use self::tick::GoalBuffers;
