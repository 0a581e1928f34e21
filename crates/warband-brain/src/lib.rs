//! What a Warband agent knows and wants: perception, memory, needs, relations and diplomacy, messages, goals and plans.

mod attention;
mod diplomacy;
mod fan_out;
mod goals;
mod inbox;
mod inspect;
mod memory;
mod needs;
mod perception;
mod relations;
mod span;
mod tables;

pub use attention::{Attention, ImpulsesDef, MoodChanges, PaceDef};
pub use diplomacy::{Accord, ChainOfCommand, Diplomacy, DiplomacyDef, DiplomacyReview, DiplomacyView, Stance, Sway};
pub use goals::{
    BoredomDef, FactDef, FactForm, GoalBuffers, GoalDef, GoalHandlers, GoalIntent, GoalReport, GoalStanding,
    GoalVerdict, Goals, Imposition, KindPlanning, OtherOffers, Planning, PlanningStats, RunningSteps, StepDef,
    StepSources,
};
pub use inbox::{Broadcasts, Inbox, InboxDef, InboxIntent, Message, TopicDef};
pub use memory::{Forget, Memory, MemoryDef, MemoryInputs, Recollection};
pub use needs::{NeedChangeDef, NeedDef, NeedDefs, NeedIntent, NeedRates, Needs};
pub use perception::{
    NoiseDef, Perception, PerceptionInputs, PerceptionReader, Percepts, SenseDef, SenseType, Stimulus, Whom,
};
pub use relations::{Attitude, AttitudesDef, Outlook, Regard, Relations, SideDef};
pub use span::Span;
