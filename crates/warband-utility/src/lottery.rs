//! Weighted choice among the near-best, as a race: each candidate draws a waiting time, and the shortest wins.
//!
//! An exponential time with the score as its rate wins in proportion to that score. A draw depends on its own
//! candidate alone, so neither the order of scoring nor dropping the hopeless changes the winner.

use warband_core::math;
use warband_expr::{Reader, Scope};

use crate::template::Template;

/// A candidate's waiting time.
#[inline]
pub(crate) fn wait(template: &Template, score: f32, reader: &Reader<'_>, scope: &Scope<'_>) -> f32 {
    // The purpose is inverted to keep the draw apart from the template's noise.
    let draw = scope.context.keyed(reader.random(scope.agent, !template.purpose)).unit();
    -math::ln(1.0 - draw) / score
}
