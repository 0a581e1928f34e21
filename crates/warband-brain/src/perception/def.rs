use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Name, OneOrMany, Problem, Problems, Tick, Type, math};
use warband_expr::{ContextsDef, Expr, Fetch, Formula, Names};
use warband_world::Rules;

/// How a sense comes by what it notices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SenseType {
    /// It looks around once a period.
    #[default]
    Sight,
    /// It is told of noises.
    Hearing,
    /// It is told of damage to its agent.
    Damage,
    /// It runs a fetcher once a period.
    Fetcher,
}

/// Some of those whom a sense could notice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Whom {
    /// All of them.
    #[default]
    Any,
    /// Those who have a side other than the agent's.
    Strangers,
    /// Those whom the agent is hostile to.
    Hostile,
    /// None of them.
    Nobody,
}

/// A way of noticing entities, which puts them in memory.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SenseDef {
    /// What sort of sense it is. `sight` by default.
    #[serde(rename = "type")]
    pub sort: SenseType,
    /// How far it reaches, in world units. Sight needs one.
    pub range: Option<Formula>,
    /// The angle that it covers around the agent's `facing`, in degrees, up to 360. 360 by default.
    pub field_of_view: Option<f32>,
    /// Whether the map's walls block it. By default they block only sight.
    pub line_of_sight: Option<bool>,
    /// The fetcher of a sense of the type `fetcher`.
    pub contexts: Option<ContextsDef>,
    /// Seconds between looks, 0.5 by default. For hearing and damage, seconds that an impression lasts, 1 by default.
    pub period: Option<f32>,
    /// It notices only those with one of these tags, if any are given.
    pub tags: OneOrMany<String>,
    /// Whom it notices. `any` by default.
    pub only: Whom,
    /// It notices only a `target` for which this holds.
    #[serde(rename = "where")]
    pub filter: Option<Formula>,
    /// It notices only this many, the nearest, 1 or more. Hearing and damage keep this many, the latest, 256 by
    /// default.
    pub nearest: Option<u32>,
    /// How sure it makes the agent, from 0 to 1. 0.5 by default for hearing, and otherwise 1.
    pub confidence: Option<f32>,
    /// Whether it tells attributes besides the position. By default hearing and damage do not.
    pub reveals: Option<bool>,
    /// Whose appearance makes the agent think at once. `any` by default for hearing and damage, otherwise `hostile`.
    pub interrupts: Option<Whom>,
    /// The stress that each interruption adds, from 0 to 1. By default 1 for damage, 0.25 for hearing, otherwise 0.5.
    pub stress: Option<f32>,
}

/// A noise that specs can listen for. It has only its name.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoiseDef {}

/// A checked [`SenseDef`].
#[derive(Clone)]
pub(super) struct Sense {
    pub(super) name: Name,
    pub(super) sort: SenseType,
    pub(super) range: Option<Expr>,
    /// The cosine of half the field of view, unless it sees all round.
    pub(super) cone: Option<f32>,
    pub(super) is_blocked: bool,
    pub(super) fetch: Option<Fetch>,
    pub(super) period: Tick,
    pub(super) tags: Vec<Name>,
    pub(super) only: Whom,
    pub(super) filter: Option<Expr>,
    pub(super) nearest: Option<usize>,
    pub(super) confidence: f32,
    pub(super) reveals: bool,
    pub(super) interrupts: Whom,
    pub(super) stress: f32,
}

impl Sense {
    pub(super) fn compile(name: &str, def: &SenseDef, rules: &mut Rules, problems: &mut Problems) -> Self {
        def.check_keys(rules, problems);
        let polls = def.sort.polls();
        let (confidence, stress) = match def.sort {
            SenseType::Hearing => (0.5, 0.25),
            SenseType::Damage => (1.0, 1.0),
            SenseType::Sight | SenseType::Fetcher => (1.0, 0.5),
        };
        let degrees = problems.in_range("field_of_view", def.field_of_view.unwrap_or(360.0), 0.0, 360.0);
        let period = rules.ticks("period", def.period.unwrap_or(if polls { 0.5 } else { 1.0 }), problems).max(1);
        let program = &mut rules.program;
        let range =
            def.range.as_ref().map(|range| program.compile("range", range, Type::Number, Names::AGENT, problems));
        if let Some(range) = range.and_then(|range| program.as_constant(range)?.some()) {
            problems.in_range("range", range.number(), 0.0, f32::INFINITY);
        }
        let fetch = |def| problems.at("contexts", |problems| Fetch::compile(def, Names::AGENT, program, problems));
        let fetch = def.contexts.as_ref().map(fetch);
        let tag =
            |(i, tag): (usize, &String)| problems.at("tags", |p| p.take(i, program.vocabulary().name("tag", tag)));
        Self {
            tags: def.tags.iter().enumerate().filter_map(tag).collect(),
            name: program.name(name),
            sort: def.sort,
            range,
            cone: (degrees < 360.0).then(|| math::cos((degrees / 2.0).to_radians())),
            is_blocked: def.line_of_sight.unwrap_or(def.sort == SenseType::Sight),
            fetch,
            period,
            only: def.only,
            filter: def.filter.as_ref().map(|it| program.compile("where", it, Type::Bool, Names::CONTEXT, problems)),
            nearest: def.nearest.map(|count| count as usize),
            confidence: problems.in_range("confidence", def.confidence.unwrap_or(confidence), 0.0, 1.0),
            reveals: def.reveals.unwrap_or(polls),
            interrupts: def.interrupts.unwrap_or(if polls { Whom::Hostile } else { Whom::Any }),
            stress: problems.in_range("stress", def.stress.unwrap_or(stress), 0.0, 1.0),
        }
    }
}

impl SenseType {
    /// Whether it looks for itself, instead of being told.
    pub(super) fn polls(self) -> bool {
        matches!(self, Self::Sight | Self::Fetcher)
    }
}

impl SenseDef {
    fn check_keys(&self, rules: &Rules, problems: &mut Problems) {
        if self.sort == SenseType::Sight && self.range.is_none() && self.contexts.is_none() {
            problems.report(Problem::new("sight needs a `range`"));
        }
        match (self.sort == SenseType::Fetcher, self.contexts.is_some()) {
            (true, false) => problems.report(Problem::new("name this sense's fetcher in `contexts`")),
            (false, true) => {
                let problem = Problem::new("only a sense of the type `fetcher` has `contexts`");
                problems.report_at("contexts", problem.help("add `\"type\": \"fetcher\"`"));
            }
            _ => {}
        }
        if self.nearest == Some(0) {
            problems.report_at("nearest", Problem::new("`nearest` must be 1 or more"));
        }
        let measures = self.range.is_some() || self.field_of_view.is_some() || self.sort == SenseType::Hearing;
        if measures && rules.program.position().is_none() {
            problems.report(Problem::new("this sense needs positions, and the game registers none"));
        }
    }
}
