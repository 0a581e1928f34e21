use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Name, Problem, Problems, Type};
use warband_expr::{Expr, Formula, Names};
use warband_world::Rules;

use crate::Span;

/// The greatest size of a need's bounds, and of an action's changes to it.
pub(super) const LARGEST: f32 = 1e9;
/// The bound of a computed rate or change, which only keeps sums finite. It crosses the widest need in less than a
/// tick.
pub(super) const FINITE: f32 = 1e20;

/// A number that drifts with time and that actions change, such as hunger.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NeedDef {
    /// What it is at spawn, from `min` to `max`. `min` by default.
    pub start: Option<Span>,
    /// What is added to it each second. An expression is read again once a second. 0 by default.
    pub rate: Formula,
    /// The least that it can be. 0 by default.
    pub min: f32,
    /// The most that it can be, above `min`. 1 by default.
    pub max: f32,
    /// The levels, above `min` and up to `max`, whose crossing makes the agent think at once.
    pub marks: Vec<f32>,
}

impl Default for NeedDef {
    fn default() -> Self {
        Self { start: None, rate: 0.0.into(), min: 0.0, max: 1.0, marks: Vec::new() }
    }
}

/// What an action does to one of its agent's needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NeedChangeDef {
    /// What is added each second while the action runs, besides the need's own rate.
    pub rate: f32,
    /// What is added when the action ends as done.
    pub done: f32,
}

#[derive(Clone)]
pub(super) struct CompiledNeed {
    pub(super) name: Name,
    pub(super) start: Span,
    pub(super) rate: Expr,
    /// The rate, if it is a plain number.
    pub(super) fixed_rate: Option<f32>,
    pub(super) min: f32,
    pub(super) max: f32,
    /// In rising order.
    pub(super) marks: Vec<f32>,
}

impl CompiledNeed {
    pub(super) fn compile(name: &str, def: &NeedDef, rules: &mut Rules, problems: &mut Problems) -> Self {
        let min = problems.in_range("min", def.min, -LARGEST, LARGEST);
        let max = problems.in_range("max", def.max, -LARGEST, LARGEST);
        if min >= max {
            problems.report_at("max", Problem::new(format!("`max` must be above `min`, which is {min}")));
        }
        let start = def.start.map_or(min.into(), |start| start.check("start", problems));
        problems.in_range("start", start.0, min, max);
        problems.in_range("start", start.1, min, max);
        for (index, mark) in def.marks.iter().enumerate().filter(|&(_, &mark)| !(min < mark && mark <= max)) {
            let problem = Problem::new(format!("a mark must be above {min} and at most {max}, not {mark}"));
            problems.at("marks", |problems| problems.report_at(index, problem));
        }
        let mut marks = def.marks.clone();
        marks.sort_by(f32::total_cmp);
        let rate = rules.program.compile("rate", &def.rate, Type::Number, Names::AGENT, problems);
        let fixed_rate = rules.program.as_constant(rate).map(|rate| bounded(rate.number()));
        Self { name: rules.program.name(name), start, rate, fixed_rate, min, max, marks }
    }

    /// How many marks a value has reached.
    pub(super) fn band(&self, value: f32) -> u32 {
        self.marks.partition_point(|&mark| mark <= value) as u32
    }
}

/// A computed rate or change as it is stored: 0 if it is missing, and never so large that sums overflow.
pub(super) fn bounded(number: f32) -> f32 {
    if number.is_nan() { 0.0 } else { warband_core::math::clamp(number, -FINITE, FINITE) }
}
