//! Trees, as files write them.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use warband_core::OneOrMany;
use warband_expr::{ArgsDef, BindingDef, ContextsDef, Formula};

use super::{InstructionDef, StateDef, TransitionDef};
use crate::CallDef;

/// What an action runs: a handler's name, a list of steps, or any node.
#[derive(Clone, Debug, PartialEq)]
pub struct BodyDef {
    pub(super) node: Arc<NodeDef>,
    /// Whether it was written as a bare list, so that no key leads to its steps.
    pub(super) is_list: bool,
}

/// A node of a tree. One key says what it is; `if`, `requires`, `state`, `fell`, `rose` and `find` can guard any.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NodeDef {
    /// What explanations call it.
    pub name: Option<String>,

    /// A guard: this must hold. With nothing else, the node is a condition.
    #[serde(rename = "if")]
    pub test: Option<Formula>,
    /// A guard: the agent must have these senses, items, effects or actions.
    pub requires: OneOrMany<String>,
    /// A guard: a machine around it must be in one of these states.
    pub state: OneOrMany<String>,
    /// A guard: this number has just fallen, as health does on damage.
    pub fell: Option<Formula>,
    /// A guard: this number has just risen.
    pub rose: Option<Formula>,
    /// Seconds for which `fell` and `rose` hold after a change. 0 by default: only when it is noticed.
    pub within: Option<f32>,
    /// A guard: there must be such a context, which the node then runs with, and `if` is asked about.
    pub find: Option<ContextsDef>,
    /// What runs in its place while a guard fails, or when no case of a `switch` matches.
    #[serde(rename = "else")]
    pub otherwise: Option<BodyDef>,
    /// Whether it goes on where it was, without asking its guards and its finished children again.
    pub memory: Option<bool>,
    /// Whether `steps`, or a call of `path`, goes on where it was interrupted when it next starts with the same context.
    pub resume: bool,
    /// Keys that replace the context's own, fixed when it starts. If one comes out missing, it fails.
    pub on: BindingDef,

    /// Calls this handler.
    pub handler: Option<String>,
    /// The handler's arguments.
    pub args: ArgsDef,
    /// Runs this, under the guards.
    pub then: Option<BodyDef>,
    /// Runs these in order until one fails. It is `sequence` with memory.
    pub steps: Option<Vec<BodyDef>>,
    /// Runs these in order until one fails, from the first on every tick.
    pub sequence: Option<Vec<BodyDef>>,
    /// Tries these in order until one does not fail, from the first on every tick.
    pub priority: Option<Vec<BodyDef>>,
    /// Tries these in a random order until one does not fail.
    pub random: Option<Vec<BodyDef>>,
    /// How likely each child of `random` is to be tried next. One of weight 0 is never tried.
    pub weights: Option<Vec<Formula>>,
    /// How many children must be done, from 1 to all of them, for `steps`, `sequence`, `random` and the parallel nodes.
    pub need: Option<u32>,
    /// Runs these side by side, each to its end. Done if all are.
    pub do_all: Option<Vec<BodyDef>>,
    /// Runs these side by side until one is done.
    pub do_any: Option<Vec<BodyDef>>,
    /// Runs these side by side until one fails.
    pub return_all: Option<Vec<BodyDef>>,
    /// Runs these side by side, each to its end. Done if any is.
    pub return_any: Option<Vec<BodyDef>>,
    /// Runs these side by side, and ends as the first to end does.
    pub race: Option<Vec<BodyDef>>,
    /// Runs the one of these that became viable last, and goes back to the one before when it no longer is.
    pub pushdown: Option<Vec<BodyDef>>,
    /// Runs this, and swaps done and failed.
    pub not: Option<BodyDef>,
    /// Runs this. Its failure is an error, which only `try` stops.
    pub assert: Option<BodyDef>,
    /// Starts this only if it is viable as a whole.
    pub look_ahead: Option<BodyDef>,
    /// Runs this, and `catch` if it fails.
    #[serde(rename = "try")]
    pub attempt: Option<BodyDef>,
    /// What runs when `try` has failed. With none, the node is done.
    pub catch: Option<BodyDef>,
    /// Runs the case that this value names.
    pub switch: Option<Formula>,
    /// What `switch` runs, by number, `true`, `false` or name.
    pub cases: IndexMap<String, BodyDef>,
    /// Runs this again and again, until it fails.
    #[serde(rename = "loop")]
    pub repeat: Option<BodyDef>,
    /// Runs this again and again, until it is done.
    pub retry: Option<BodyDef>,
    /// The most rounds of a `loop` or `retry`.
    pub times: Option<Formula>,
    /// What must hold for a `loop` or `retry` to begin a round.
    #[serde(rename = "while")]
    pub condition: Option<Formula>,

    /// Does nothing for this many seconds.
    pub wait: Option<Formula>,
    /// The most seconds by which a `wait` is shorter or longer, drawn evenly.
    pub variance: Option<Formula>,
    /// Writes these variables, in order.
    pub store: Option<ArgsDef>,
    /// Makes these variables missing.
    pub clear: Option<OneOrMany<String>>,
    /// Gives this action, set, sense, item or effect.
    pub grant: Option<String>,
    /// Takes it away.
    pub revoke: Option<String>,
    /// How many to `grant` or `revoke`. 1 by default.
    pub count: Option<Formula>,
    /// For how long to `grant` or `revoke`.
    pub seconds: Option<Formula>,
    /// Whose variables or kit to change. The agent's own by default.
    pub of: Option<Formula>,
    /// Scores this set of actions, runs the best, and ends as that does.
    pub choose: Option<String>,
    /// Plans for this goal, and carries the plan out.
    pub pursue: Option<String>,
    /// Sends a machine around it to this state.
    pub goto: Option<String>,

    /// The states of a machine.
    pub states: IndexMap<String, StateDef>,
    /// The state that it begins in. The first by default.
    pub start: Option<String>,
    /// Transitions out of any of its states, asked before the state's own.
    pub transitions: Vec<TransitionDef>,
    /// A role: the first of these whose guards hold is active.
    pub instructions: Vec<InstructionDef>,
}

impl BodyDef {
    /// The name of every state in it, at any depth.
    pub fn state_names(&self) -> Vec<&str> {
        self.contents().1
    }

    /// Each name that is written plainly for a parameter of a handler, anywhere in it.
    pub fn names_given<'a>(&'a self, handler: &'a str, param: &'a str) -> impl Iterator<Item = &'a str> {
        let calls = self.contents().0.into_iter().filter(move |node| node.handler.as_deref() == Some(handler));
        let given = calls.filter_map(move |call| call.args.get(param)).filter(|given| !given.0.starts_with('='));
        given.map(|given| given.0.trim_matches('\''))
    }

    /// Its nodes, and the names of its states.
    fn contents(&self) -> (Vec<&NodeDef>, Vec<&str>) {
        let mut nodes = vec![self];
        let mut states = Vec::new();
        let mut instructions = Vec::<&InstructionDef>::new();
        let mut all = Vec::new();
        let mut names = Vec::new();
        loop {
            if let Some(Self { node, .. }) = nodes.pop() {
                all.push(&**node);
                nodes.extend(node.groups().into_iter().filter_map(|group| group.1).flatten());
                nodes.extend(node.wrappers().into_iter().filter_map(|wrapper| wrapper.1).chain(node.cases.values()));
                nodes.extend(node.otherwise.iter().chain(&node.catch));
                nodes.extend(node.transitions.iter().flat_map(|transition| &transition.body));
                states.extend(&node.states);
                instructions.extend(&node.instructions);
            } else if let Some((name, state)) = states.pop() {
                names.push(name.as_str());
                nodes.extend([&state.body, &state.enter, &state.exit].into_iter().flatten());
                nodes.extend(state.transitions.iter().flat_map(|transition| &transition.body));
                states.extend(&state.states);
            } else if let Some(instruction) = instructions.pop() {
                nodes.extend([&instruction.body, &instruction.head, &instruction.effects].into_iter().flatten());
                instructions.extend(&instruction.instructions);
            } else {
                return (all, names);
            }
        }
    }
}

impl NodeDef {
    /// The keys that hold a list of children.
    pub(super) fn groups(&self) -> [(&'static str, Option<&[BodyDef]>); 10] {
        [
            ("steps", self.steps.as_deref()),
            ("sequence", self.sequence.as_deref()),
            ("priority", self.priority.as_deref()),
            ("random", self.random.as_deref()),
            ("do_all", self.do_all.as_deref()),
            ("do_any", self.do_any.as_deref()),
            ("return_all", self.return_all.as_deref()),
            ("return_any", self.return_any.as_deref()),
            ("race", self.race.as_deref()),
            ("pushdown", self.pushdown.as_deref()),
        ]
    }

    /// The keys that hold one child.
    pub(super) fn wrappers(&self) -> [(&'static str, Option<&BodyDef>); 7] {
        [
            ("then", self.then.as_ref()),
            ("not", self.not.as_ref()),
            ("assert", self.assert.as_ref()),
            ("look_ahead", self.look_ahead.as_ref()),
            ("try", self.attempt.as_ref()),
            ("loop", self.repeat.as_ref()),
            ("retry", self.retry.as_ref()),
        ]
    }
}

impl From<NodeDef> for BodyDef {
    fn from(node: NodeDef) -> Self {
        Self { node: Arc::new(node), is_list: false }
    }
}

impl From<&str> for BodyDef {
    fn from(handler: &str) -> Self {
        CallDef::from(handler).into()
    }
}

impl From<CallDef> for BodyDef {
    fn from(CallDef { handler, args, on }: CallDef) -> Self {
        NodeDef { handler: Some(handler), args, on, ..NodeDef::default() }.into()
    }
}

impl From<Vec<BodyDef>> for BodyDef {
    fn from(steps: Vec<BodyDef>) -> Self {
        Self { is_list: true, ..NodeDef { steps: Some(steps), ..NodeDef::default() }.into() }
    }
}

struct BodyDefVisitor;

impl<'de> Visitor<'de> for BodyDefVisitor {
    /// The node, and whether it was a bare list. It is not boxed yet, so that a loader can see what memory it takes.
    type Value = (NodeDef, bool);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a handler, a list of steps, or a node")
    }

    fn visit_str<E: Error>(self, handler: &str) -> Result<Self::Value, E> {
        Ok((NodeDef { handler: Some(handler.to_owned()), ..NodeDef::default() }, false))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, steps: A) -> Result<Self::Value, A::Error> {
        let steps = Some(Vec::deserialize(SeqAccessDeserializer::new(steps))?);
        Ok((NodeDef { steps, ..NodeDef::default() }, true))
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<Self::Value, A::Error> {
        NodeDef::deserialize(MapAccessDeserializer::new(keys)).map(|node| (node, false))
    }
}

impl<'de> Deserialize<'de> for BodyDef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(BodyDefVisitor).map(|(node, is_list)| Self { is_list, ..node.into() })
    }
}

impl JsonSchema for BodyDef {
    fn schema_name() -> Cow<'static, str> {
        "Body".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "The name of a handler, a list of steps, or a node.",
            "anyOf": [{"type": "string"}, generator.subschema_for::<Vec<Self>>(), generator.subschema_for::<NodeDef>()],
        })
    }
}
