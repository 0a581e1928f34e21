//! Memory, needs, personality, relations, goals and plans for Warband agents.

mod attention;
mod goals;
mod inbox;
mod memory;
mod needs;
mod relations;
mod senses;
mod show;
mod span;
mod tables;

pub use attention::{Attention, ImpulsesDef, PaceDef};
pub use goals::{
    BoredomDef, FactDef, FactForm, GoalDef, GoalReport, GoalStanding, Goals, Imposition, KindPlanning, Planning,
    PlanningStats, StepDef, Verdict,
};
pub use inbox::{Inbox, InboxDef, Message, TopicDef};
pub use memory::{Memory, MemoryDef, Recollection};
pub use needs::{NeedBook, NeedChangeDef, NeedDef, Needs};
pub use relations::{Attitude, AttitudesDef, Outlook, Relations, SideDef};
pub use senses::{NoiseDef, SenseDef, SenseType, Senses, Whom};
pub use span::Span;
