use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{OrName, Problems, Tick};
use warband_expr::Names;

use crate::run::Run;
use crate::{Call, CallDef, Rules, Status, Tracker};

/// What an action runs: a handler's name, or a call of it.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct BodyDef(OrName<CallDef>);

impl From<&str> for BodyDef {
    fn from(handler: &str) -> Self {
        Self(handler.into())
    }
}

impl From<CallDef> for BodyDef {
    fn from(call: CallDef) -> Self {
        Self(OrName(call))
    }
}

/// A checked [`BodyDef`].
#[derive(Debug, Default)]
pub struct Body {
    calls: Vec<Call>,
}

impl Body {
    /// Checks a body.
    pub fn compile(def: &BodyDef, names: Names<'_>, rules: &mut Rules, problems: &mut Problems) -> Self {
        Self { calls: vec![Call::compile(&def.0, Names { locals: true, ..names }, &mut rules.program, problems)] }
    }

    /// Every call of a handler in it.
    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    /// A hash that is the same for bodies whose running states are alike, whatever their numbers and expressions.
    pub(crate) fn shape(&self) -> u64 {
        self.calls[0].handler.name.0
    }

    /// Whether a restored tracker's state can be run.
    pub(crate) fn suits(&self, tracker: &Tracker) -> bool {
        tracker.leaves.iter().all(|leaf| (leaf.call as usize) < self.calls.len())
    }

    /// Runs it once. When it ends, nothing in it is left running.
    pub(crate) fn run(&self, run: &mut Run<'_>) -> Status {
        let status = run.call(0, *run.tracker.context());
        if status != Status::Running {
            run.halt(0..self.calls.len() as u32);
        }
        status
    }

    /// When to run it next, given the end of its period and what its handlers asked for.
    pub(crate) fn next_run(&self, periodic: Tick, wanted: Option<Tick>) -> Tick {
        wanted.unwrap_or(periodic)
    }
}
