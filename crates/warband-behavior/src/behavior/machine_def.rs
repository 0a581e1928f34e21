//! State machines and roles, as files write them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::OneOrMany;
use warband_expr::{ContextsDef, Formula};

use super::BodyDef;

/// A state of a machine.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StateDef {
    /// What runs while in it. It starts over when it ends, unless a transition waits for that end.
    #[serde(rename = "do")]
    pub body: Option<BodyDef>,
    /// What is run once on entering it. Whatever does not end at once is stopped.
    pub enter: Option<BodyDef>,
    /// The same, on leaving it in any way.
    pub exit: Option<BodyDef>,
    /// The ways out of it. The first that holds is taken.
    pub transitions: Vec<TransitionDef>,
    /// What the viewer paints the agent: a colour's name or `#rrggbb`, or after `=` an expression that gives one.
    pub colour: Option<Formula>,
    /// Its sub-states.
    pub states: IndexMap<String, StateDef>,
    /// The sub-state that it begins in. The first by default.
    pub start: Option<String>,
    /// Entering it ends the machine in this way.
    pub ends: Option<Ending>,
    /// Whether the game's code enters it, so that nothing in the specs need.
    pub external: bool,
}

/// How a body ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// It did what it was for.
    Done,
    /// It could not.
    Failed,
}

/// A way from one state to another. All that it gives of `when`, `after` and `if` must hold.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TransitionDef {
    /// The state to enter.
    pub to: String,
    /// The state's `do` must have ended in this way.
    pub when: Option<Ending>,
    /// Seconds that must have passed in the state.
    pub after: Option<Formula>,
    /// The most seconds by which `after` is shorter or longer, drawn evenly once for each stay in the state.
    pub variance: Option<Formula>,
    /// What must hold.
    #[serde(rename = "if")]
    pub test: Option<Formula>,
    /// How likely it is to be taken, from 0 to 1. The coin is tossed once each time that the rest comes to hold.
    pub chance: Option<Formula>,
    /// The state to enter if the toss is lost.
    #[serde(rename = "else")]
    pub otherwise: Option<String>,
    /// What is run once between the exit and the entry.
    #[serde(rename = "do")]
    pub body: Option<BodyDef>,
}

/// An instruction of a role. It is active while its guards hold and those of no earlier one do.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InstructionDef {
    /// What explanations call it.
    pub name: Option<String>,
    /// The role must be in one of these states.
    pub state: OneOrMany<String>,
    /// The agent must have these senses, items, effects or actions.
    pub requires: OneOrMany<String>,
    /// This number has just fallen, as health does on damage.
    pub fell: Option<Formula>,
    /// This number has just risen.
    pub rose: Option<Formula>,
    /// Seconds for which `fell` and `rose` hold after a change. 0 by default: only when it is noticed.
    pub within: Option<f32>,
    /// There must be such a context, which the instruction then runs with.
    pub find: Option<ContextsDef>,
    /// This must hold.
    #[serde(rename = "if")]
    pub test: Option<Formula>,
    /// How the body moves. It starts over when it ends. With none, the agent stands still.
    pub body: Option<BodyDef>,
    /// How the head moves, likewise.
    pub head: Option<BodyDef>,
    /// Side effects, which run once each time that it becomes active.
    #[serde(rename = "do")]
    pub effects: Option<BodyDef>,
    /// The state to go to when it becomes active.
    pub goto: Option<String>,
    /// Further instructions, which are read while it is active.
    pub instructions: Vec<InstructionDef>,
}
