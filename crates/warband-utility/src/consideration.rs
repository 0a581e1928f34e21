use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::{Problem, Problems, Type};
use warband_expr::{Expr, Formula, Names, Program, Reader, Reads, Scope};

use crate::response::{Marks, Response};
use crate::{CurveDef, Curves};

/// One reason for or against an action: an input, clamped to its marks and put through a curve.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConsiderationDef {
    /// A number or a boolean. If it is missing, the action scores 0.
    pub input: Formula,
    /// The input at which the curve starts, in the input's unit. Below `hi_mark`.
    #[serde(default)]
    pub lo_mark: f32,
    /// The input at which the curve ends, in the input's unit.
    #[serde(default = "one")]
    pub hi_mark: f32,
    /// The response curve. Linear by default.
    #[serde(default)]
    pub curve: CurveDef,
    /// Whether to turn the curve upside down.
    #[serde(default)]
    pub invert: bool,
    /// The least factor, 0..=1. The curve is squeezed between this and 1.
    #[serde(default)]
    pub floor: f32,
    /// Whether a running action keeps the factor that it started with.
    #[serde(default)]
    pub latch: bool,
}

pub(crate) fn one() -> f32 {
    1.0
}

impl Default for ConsiderationDef {
    fn default() -> Self {
        Self::from("1")
    }
}

impl From<&str> for ConsiderationDef {
    fn from(input: &str) -> Self {
        let input = input.into();
        let curve = CurveDef::default();
        Self { input, lo_mark: 0.0, hi_mark: 1.0, curve, invert: false, floor: 0.0, latch: false }
    }
}

/// What a factor depends on. The groups are multiplied in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Group {
    /// The factor does not read the context.
    Agent,
    /// It reads the context, but not the agent.
    Target,
    /// It reads both the agent and the context.
    Pair,
}

impl Group {
    fn of(reads: Reads) -> Self {
        match (reads.any(Reads::CONTEXT), reads.any(Reads::AGENT | Reads::LOCALS)) {
            (false, _) => Self::Agent,
            (true, false) => Self::Target,
            (true, true) => Self::Pair,
        }
    }
}

/// Why a template has a factor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FactorSource {
    /// The consideration at this place in the definition.
    Consideration(u32),
    Gate,
    /// Noise, with the key of its random stream.
    Noise(u64),
}

/// A checked consideration, a gate, or a template's noise.
#[derive(Clone, Debug)]
pub(crate) struct Factor {
    pub(crate) input: Expr,
    pub(crate) response: Response,
    pub(crate) group: Group,
    /// Whether the input is expensive to evaluate, and so is read only for candidates that can still win.
    pub(crate) expensive: bool,
    pub(crate) latch: bool,
    pub(crate) origin: FactorSource,
    pub(crate) text: String,
    pub(crate) curve: String,
}

impl Factor {
    pub(crate) fn compile(
        def: &ConsiderationDef,
        index: usize,
        names: Names<'_>,
        program: &mut Program,
        curves: &Curves,
        problems: &mut Problems,
    ) -> Self {
        let input = program.compile("input", &def.input, Type::Number, names, problems);
        let marks = Marks::new(def.lo_mark, def.hi_mark).unwrap_or_else(|| {
            problems.report(bad_marks(def.lo_mark, def.hi_mark));
            Marks::UNIT
        });
        let curve = problems.at("curve", |problems| curves.compile(&def.curve, problems));
        Self {
            response: Response::new(marks, curve, def.invert, problems.in_range("floor", def.floor, 0.0, 1.0)),
            latch: def.latch,
            origin: FactorSource::Consideration(index as u32),
            curve: def.curve.name().to_owned(),
            ..Self::gate(&def.input.0, input, program)
        }
    }

    pub(crate) fn gate(label: &str, input: Expr, program: &Program) -> Self {
        Self {
            input,
            response: Response::rising(0.0),
            group: Group::of(program.reads(input)),
            expensive: program.is_expensive(input),
            latch: true,
            origin: FactorSource::Gate,
            text: label.to_owned(),
            curve: "linear".to_owned(),
        }
    }

    pub(crate) fn noise(amount: f32, purpose: u64, program: &Program) -> Self {
        Self {
            response: Response::rising(1.0 - amount),
            group: Group::Pair,
            expensive: true,
            latch: false,
            origin: FactorSource::Noise(purpose),
            ..Self::gate("noise", Expr::MISSING, program)
        }
    }

    /// Its place among the definition's considerations, if it is one.
    #[inline]
    pub(crate) fn consideration(&self) -> Option<u32> {
        if let FactorSource::Consideration(index) = self.origin { Some(index) } else { None }
    }

    /// The raw input, or NaN.
    #[inline]
    pub(crate) fn read(&self, reader: &Reader<'_>, scope: &Scope<'_>) -> f32 {
        self.read_with(reader, scope, |input| reader.number(input, scope))
    }

    /// Like [`read`](Self::read), but evaluates the expression with `number`, which may cache it. A gate is one
    /// lookup, which a cache would only add to.
    #[inline]
    pub(crate) fn read_with(&self, reader: &Reader<'_>, scope: &Scope<'_>, number: impl FnOnce(Expr) -> f32) -> f32 {
        match self.origin {
            FactorSource::Noise(purpose) => scope.context.keyed(reader.random(scope.agent, purpose)).unit(),
            FactorSource::Gate => reader.number(self.input, scope),
            FactorSource::Consideration(_) => number(self.input),
        }
    }
}

fn bad_marks(lo: f32, hi: f32) -> Problem {
    if lo >= hi {
        let help = r#"for a factor that falls, put the lower mark first and use "curve": "antilinear""#;
        return Problem::new(format!("`lo_mark` ({lo}) must be below `hi_mark` ({hi})")).help(help);
    }
    Problem::new(format!("the marks must be from 1e-37 to 1e37 apart, not {lo:e} and {hi:e}"))
}
