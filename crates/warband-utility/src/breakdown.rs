use serde::Serialize;
use warband_core::Entity;
use warband_expr::{Reader, Scope, Unknowns};

use crate::Group;
use crate::consideration::FactorSource;
use crate::response::Response;
use crate::template::{CompiledTemplate, Product};

/// How one action's score was computed, factor by factor.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Breakdown {
    /// The score before any factor.
    pub priority: f32,
    /// The factors, in the order that they are multiplied.
    pub factors: Vec<FactorBreakdown>,
    /// The score after all of them.
    pub score: f32,
}

/// One factor of a [`Breakdown`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FactorBreakdown {
    /// The input as it was written, a gate's label, or `noise`.
    pub text: String,
    /// Its place among the definition's considerations. Gates and noise have none.
    pub consideration: Option<u32>,
    /// What it depends on.
    pub group: Group,
    /// The raw input now, unless it is missing.
    pub input: Option<f32>,
    /// The input at which the curve starts.
    pub lo_mark: f32,
    /// The input at which the curve ends.
    pub hi_mark: f32,
    /// The curve's name.
    pub curve: String,
    /// The factor: the curve's output after inversion, floor and compensation.
    pub output: f32,
    /// The score with this factor and those before it.
    pub running: f32,
    /// Whether the factor is 0 because its input is missing.
    pub missing: bool,
    /// Whether a recording lacks its input, or its curve's height there. `output`, and the scores that depend on it, are
    /// then NaN in an explanation.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unknown: bool,
    /// Whether `output` was kept from when the action started.
    pub latched: bool,
    /// Whether it is a gate.
    pub gate: bool,
    /// If the factor is 0 because of an `all(...)` or a negated `any(...)`: the members that made it so.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub broken_by: Vec<Entity>,
    #[serde(skip)]
    response: Response,
}

impl Breakdown {
    pub(crate) fn new(
        template: &CompiledTemplate,
        priority: f32,
        reader: &Reader<'_>,
        scope: &Scope<'_>,
        latched: &[f32],
    ) -> Self {
        let mut product = Product::new(priority);
        let unknowns = || reader.sources.first().and_then(|game| game.unknowns()).map(Unknowns::count);
        let factors = template.latched(latched).map(|(factor, latched)| {
            let before = unknowns();
            let input = factor.read(reader, scope);
            let is_input_known = unknowns() == before;
            let output = latched.unwrap_or_else(|| factor.response.factor(input));
            let unknown = unknowns() != before;
            product.multiply(factor.group, output);
            let is_veto = output == 0.0 && latched.is_none() && !matches!(factor.origin, FactorSource::Noise(_));
            FactorBreakdown {
                broken_by: if is_veto { reader.counterexamples(factor.input, input == 0.0, scope) } else { Vec::new() },
                text: factor.text.clone(),
                consideration: factor.consideration(),
                group: factor.group,
                input: (is_input_known && !input.is_nan()).then_some(input),
                lo_mark: factor.response.marks.lo,
                hi_mark: factor.response.marks.hi,
                curve: factor.curve.clone(),
                output,
                running: product.score(),
                missing: input.is_nan() && latched.is_none() && !unknown,
                unknown,
                latched: latched.is_some(),
                gate: factor.origin == FactorSource::Gate,
                response: factor.response.clone(),
            }
        });
        Self { priority, factors: factors.collect(), score: product.score() }
    }
}

impl FactorBreakdown {
    /// The factor that a raw input would give.
    pub fn output_at(&self, input: f32) -> f32 {
        self.response.factor(input)
    }

    /// The factor at `count` evenly spaced inputs from `lo_mark` to `hi_mark`, for plotting.
    pub fn sample(&self, count: usize) -> Vec<f32> {
        let input = |index: usize| {
            let along = index as f32 / (count - 1).max(1) as f32;
            self.lo_mark * (1.0 - along) + self.hi_mark * along
        };
        (0..count).map(|index| self.output_at(input(index))).collect()
    }
}
