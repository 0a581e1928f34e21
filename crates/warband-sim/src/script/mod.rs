//! A scenario once it is checked: times in ticks, names as indices, and expressions handed to the engine.

mod agent_effects;
mod attributes;
mod compile;
mod orders;
mod symbols;
mod terrain;
mod timeline;

use indexmap::IndexMap;
use warband::space::Terrain;
use warband::{Tick, Value};

pub(crate) use self::agent_effects::{AgentEffect, NeedsAndTraits, list_signals};
pub(crate) use self::attributes::overlay;
pub(crate) use self::compile::{ScriptCompiler, ScriptExpressions};
pub(crate) use self::orders::GivenOrder;
pub(crate) use self::terrain::{beside, ground, read_map};
pub(crate) use self::timeline::clock;
use crate::game::Attribute;

#[derive(Debug, Default)]
pub(crate) struct Script {
    /// In the order of the symbol table's kinds.
    pub(crate) kinds: Vec<ScriptKind>,
    pub(crate) sides: Vec<ScriptSide>,
    pub(crate) spawns: Vec<Spawn>,
    pub(crate) events: Vec<ScriptEvent>,
    pub(crate) endings: Vec<EndCondition>,
    pub(crate) metrics: IndexMap<String, Quantity>,
    pub(crate) expectations: Vec<Expectation>,
}

/// Where a value comes from.
#[derive(Clone, Debug)]
pub(crate) enum Quantity {
    Fixed(Value),
    /// One of the engine's named expressions.
    Read {
        name: String,
        text: String,
    },
}

pub(crate) type AttributeValues = Vec<(Attribute, Quantity)>;

#[derive(Clone, Debug, Default)]
pub(crate) struct ScriptKind {
    /// Its brain or object in the specs.
    pub(crate) spec: String,
    pub(crate) values: AttributeValues,
}

#[derive(Debug)]
pub(crate) struct ScriptSide {
    pub(crate) kind: Option<u32>,
    pub(crate) name: u32,
    pub(crate) at: Option<Quantity>,
    /// Its own attributes, and those of its kind that they do not replace.
    pub(crate) values: AttributeValues,
}

#[derive(Debug)]
pub(crate) struct Spawn {
    pub(crate) kind: u32,
    pub(crate) count: u32,
    pub(crate) at: Option<Quantity>,
    pub(crate) around: Option<u32>,
    pub(crate) scatter: Option<Quantity>,
    pub(crate) side: Option<String>,
    pub(crate) name: Option<u32>,
    pub(crate) needs_and_traits: NeedsAndTraits,
    pub(crate) owner: Option<Quantity>,
    pub(crate) orders: Vec<GivenOrder>,
    /// Its own attributes, and those of its kind that they do not replace.
    pub(crate) values: AttributeValues,
}

#[derive(Debug)]
pub(crate) struct ScriptEvent {
    pub(crate) window: TickWindow,
    pub(crate) when: Option<Quantity>,
    pub(crate) times: u32,
    pub(crate) effects: Vec<EventEffect>,
}

#[derive(Debug)]
pub(crate) enum EventEffect {
    Spawn(Spawn),
    Despawn(EntitySelection),
    Kill(EntitySelection),
    Set(EntitySelection, AttributeValues),
    Order(EntitySelection, Vec<GivenOrder>),
    Withdraw(EntitySelection),
    Assign(EntitySelection, Quantity),
    Paint { at: Quantity, size: [u32; 2], terrain: Terrain },
    Agent(AgentEffect),
}

#[derive(Debug)]
pub(crate) struct EntitySelection {
    pub(crate) id: Option<Quantity>,
    pub(crate) filter: Option<Quantity>,
    pub(crate) limit: Option<u32>,
}

#[derive(Debug)]
pub(crate) struct EndCondition {
    pub(crate) outcome: String,
    pub(crate) when: Quantity,
    pub(crate) every: Tick,
}

#[derive(Debug)]
pub(crate) struct Expectation {
    pub(crate) name: String,
    pub(crate) mode: ExpectationMode,
    pub(crate) test: Quantity,
    pub(crate) window: TickWindow,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ExpectationMode {
    Always,
    Eventually,
    AtEnd,
}

/// A span of ticks with both its ends, and a period of 1 or more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TickWindow {
    pub(crate) from: Tick,
    pub(crate) until: Tick,
    pub(crate) every: Tick,
}
