//! The range that each of a template's factors can take, in any state of the world.

use warband_core::math;
use warband_expr::{Expr, Program};

use crate::consideration::Factor;
use crate::{TemplateId, Templates};

/// The range of one factor, as long as its input is not missing.
#[derive(Clone, Copy, Debug)]
pub struct FactorRange {
    /// Its place among the definition's considerations, unless it is a gate or noise.
    pub consideration: Option<u32>,
    /// What it reads.
    pub input: Expr,
    /// It is never below this.
    pub least: f32,
    /// It is never above this.
    pub most: f32,
}

impl Templates {
    /// The range of each factor of a template.
    pub fn bounds(&self, id: TemplateId, program: &Program) -> Vec<FactorRange> {
        let bound = |factor: &Factor| {
            let consideration = factor.consideration();
            let response = &factor.response;
            let from = response.base;
            let to = response.base + response.rise;
            let low = math::min(from, to);
            let high = math::max(from, to);
            let (least, most) = match consideration.and(program.as_constant(factor.input)) {
                Some(value) => (response.factor(value.number()), response.factor(value.number())),
                None if response.compensation > 0.0 && high > 0.0 => (low, 1.0),
                None => (low, high),
            };
            FactorRange { consideration, input: factor.input, least, most }
        };
        self.get(id).factors.iter().map(bound).collect()
    }
}
