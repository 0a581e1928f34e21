//! A scenario once it is checked: times in ticks, names as indices, and expressions handed to the engine.

mod command;
mod compile;
mod mind;
mod names;
mod terrain;
mod timeline;
mod values;

use indexmap::IndexMap;
use warband::space::Terrain;
use warband::{Tick, Value};

pub(crate) use self::command::GivenOrder;
pub(crate) use self::compile::{Compiler, Lodged};
pub(crate) use self::mind::{Feelings, Stimulus, list_signals};
pub(crate) use self::terrain::{beside, ground, read_map};
pub(crate) use self::timeline::clock;
pub(crate) use self::values::overlay;
use crate::game::Attribute;

#[derive(Debug, Default)]
pub(crate) struct Script {
    /// In the order of the glossary's.
    pub(crate) kinds: Vec<Kind>,
    pub(crate) sides: Vec<Side>,
    pub(crate) spawns: Vec<Spawn>,
    pub(crate) events: Vec<Event>,
    pub(crate) endings: Vec<Ending>,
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

pub(crate) type Values = Vec<(Attribute, Quantity)>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Kind {
    /// Its brain or object in the specs.
    pub(crate) spec: String,
    pub(crate) values: Values,
}

#[derive(Debug)]
pub(crate) struct Side {
    pub(crate) kind: Option<u32>,
    pub(crate) name: u32,
    pub(crate) at: Option<Quantity>,
    /// With its kind's.
    pub(crate) values: Values,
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
    pub(crate) feelings: Feelings,
    pub(crate) owner: Option<Quantity>,
    pub(crate) orders: Vec<GivenOrder>,
    /// With its kind's.
    pub(crate) values: Values,
}

#[derive(Debug)]
pub(crate) struct Event {
    pub(crate) window: Window,
    pub(crate) when: Option<Quantity>,
    pub(crate) times: u32,
    pub(crate) effects: Vec<Effect>,
}

#[derive(Debug)]
pub(crate) enum Effect {
    Spawn(Spawn),
    Despawn(Who),
    Kill(Who),
    Set(Who, Values),
    Order(Who, Vec<GivenOrder>),
    Withdraw(Who),
    Assign(Who, Quantity),
    Paint { at: Quantity, size: [u32; 2], terrain: Terrain },
    Mind(Stimulus),
}

#[derive(Debug)]
pub(crate) struct Who {
    pub(crate) id: Option<Quantity>,
    pub(crate) filter: Option<Quantity>,
    pub(crate) limit: Option<u32>,
}

#[derive(Debug)]
pub(crate) struct Ending {
    pub(crate) outcome: String,
    pub(crate) when: Quantity,
    pub(crate) every: Tick,
}

#[derive(Debug)]
pub(crate) struct Expectation {
    pub(crate) name: String,
    pub(crate) mode: Mode,
    pub(crate) test: Quantity,
    pub(crate) window: Window,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    Always,
    Eventually,
    AtEnd,
}

/// A span of ticks with both its ends, and a period of 1 or more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    pub(crate) from: Tick,
    pub(crate) until: Tick,
    pub(crate) every: Tick,
}
