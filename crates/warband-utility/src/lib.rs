#![doc = include_str!("../README.md")]

mod bound;
mod breakdown;
mod consideration;
mod curve;
mod exhaustive;
mod response;
mod round;
mod scorer;
mod set;
mod template;
mod weighted_choice;

pub use bound::FactorRange;
pub use breakdown::{Breakdown, FactorBreakdown};
pub use consideration::{ConsiderationDef, Group};
pub use curve::{CurveDef, Curves};
pub use round::{ChosenAction, Exclusion, ExtraCandidate, Round};
pub use scorer::{Choices, Missing, Scorer, TargetTables};
pub use set::ActionSet;
pub use template::{TemplateDef, TemplateId, Templates};
