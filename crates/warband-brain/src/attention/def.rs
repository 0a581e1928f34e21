use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Problem, Problems, Random, Tick, Type, math};
use warband_expr::{Expr, Formula, Names};
use warband_utility::TemplateId;
use warband_world::Rules;

/// How a brain's think period follows its stress.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PaceDef {
    /// What the period is multiplied by with no stress, from 0.01 to 100. 2 by default.
    pub calm: f32,
    /// What the period is multiplied by at full stress, from 0.01 to 100. 0.5 by default.
    pub stressed: f32,
    /// Seconds in which full stress ebbs away. 10 by default.
    pub settle: f32,
    /// The least stress, from 0 to 1, read at each decision.
    pub stress: Option<Formula>,
}

impl Default for PaceDef {
    fn default() -> Self {
        Self { calm: 2.0, stressed: 0.5, settle: 10.0, stress: None }
    }
}

/// Actions that cross a brain's mind now and then, and compete with what it is doing.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ImpulsesDef {
    /// The actions and sets. Each impulse is one of them, picked at random.
    pub actions: Vec<String>,
    /// The mean of the seconds between impulses. 10 by default.
    pub every: f32,
    /// What an impulse's priority is multiplied by, 0 or more. 1 by default.
    pub weight: Formula,
}

impl Default for ImpulsesDef {
    fn default() -> Self {
        Self { actions: Vec::new(), every: 10.0, weight: 1.0.into() }
    }
}

#[derive(Clone)]
pub(super) struct ThinkPace {
    calm: f32,
    stressed: f32,
    pub(super) settle: Tick,
    pub(super) stress: Option<Expr>,
}

impl ThinkPace {
    pub(super) fn compile(def: &PaceDef, rules: &mut Rules, problems: &mut Problems) -> Self {
        let stress = def.stress.as_ref();
        Self {
            calm: problems.in_range("calm", def.calm, 0.01, 100.0),
            stressed: problems.in_range("stressed", def.stressed, 0.01, 100.0),
            settle: rules.ticks("settle", def.settle, problems).max(1),
            stress: stress.map(|stress| rules.program.compile("stress", stress, Type::Number, Names::AGENT, problems)),
        }
    }

    /// What the think period is multiplied by. It moves in steps, so that the engine is seldom told of a change.
    pub(super) fn factor(&self, stress: f32) -> f32 {
        const STEPS: f32 = 8.0;
        let share = (math::clamp(stress, 0.0, 1.0) * STEPS).ceil() / STEPS;
        self.calm * (1.0 - share) + self.stressed * share
    }
}

#[derive(Clone)]
pub(super) struct Impulses {
    pub(super) actions: Vec<TemplateId>,
    every: Tick,
    pub(super) weight: Expr,
}

impl Impulses {
    pub(super) fn compile(def: &ImpulsesDef, rules: &mut Rules, problems: &mut Problems) -> Self {
        let actions = rules.resolve("actions", &def.actions, problems);
        if def.actions.is_empty() {
            problems.report(Problem::new("there is nothing to have an impulse for").help("list some `actions`"));
        }
        let weight = rules.program.compile("weight", &def.weight, Type::Number, Names::AGENT, problems);
        if let Some(weight) = rules.program.as_constant(weight).and_then(|weight| weight.some()) {
            problems.in_range("weight", weight.number(), 0.0, f32::INFINITY);
        }
        Self { actions, weight, every: rules.ticks("every", def.every, problems) }
    }

    /// The most ticks between two impulses.
    pub(super) fn longest_gap(&self) -> Tick {
        (self.every.div_ceil(2) + self.every).max(1)
    }

    /// When the impulse after one at `now` arises: from a half to one and a half times the mean later.
    pub(super) fn next(&self, random: Random, now: Tick) -> Tick {
        now.saturating_add((self.every.div_ceil(2) + random.with(now.into()).below(self.every)).max(1))
    }
}
