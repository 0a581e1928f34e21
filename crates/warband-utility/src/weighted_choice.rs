//! Weighted random choice among the candidates that score near the best.
//!
//! Each candidate draws a key from an exponential distribution whose rate is its score, and the smallest key wins,
//! which picks a candidate in proportion to its score. A key depends only on its own candidate, so neither the order of
//! scoring nor pruning changes the winner.

use smallvec::SmallVec;
use warband_core::math;
use warband_expr::{Context, Reader, Scope};

use crate::set::Rank;
use crate::template::CompiledTemplate;

/// A candidate's random key. The smallest wins.
#[inline]
pub(crate) fn random_key(template: &CompiledTemplate, score: f32, reader: &Reader<'_>, scope: &Scope<'_>) -> f32 {
    // Inverting the stream's key makes this draw independent of the template's noise.
    let draw = scope.context.keyed(reader.random(scope.agent, !template.purpose)).unit();
    -math::ln(1.0 - draw) / score
}

/// A candidate for the weighted choice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WeightedEntry {
    pub(crate) score: f32,
    pub(crate) key: f32,
    pub(crate) rank: Rank,
    pub(crate) place: u32,
    pub(crate) context: Context,
}

impl WeightedEntry {
    fn precedes(&self, other: &Self) -> bool {
        (self.key, self.rank, self.place) < (other.key, other.rank, other.place)
    }

    /// Whether `other` cannot win, because this entry scores at least as much and has the smaller key.
    fn dominates(&self, other: &Self) -> bool {
        self.score >= other.score && self.precedes(other)
    }
}

/// One agent's weighted choice. It keeps only the entries that no other dominates: about log n of n.
#[derive(Debug, Default)]
pub(crate) struct WeightedChoice(SmallVec<[WeightedEntry; 4]>);

impl WeightedChoice {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// Adds a candidate, and drops the entries that it dominates or that score below `least`.
    pub(crate) fn enter(&mut self, entry: WeightedEntry, least: f32) {
        if !self.0.iter().any(|kept| kept.dominates(&entry)) {
            self.0.retain(|kept| kept.score >= least && !entry.dominates(kept));
            self.0.push(entry);
        }
    }

    pub(crate) fn winner(&self, least: f32) -> Option<&WeightedEntry> {
        let entered = self.0.iter().filter(|entry| entry.score >= least);
        entered.reduce(|first, next| if next.precedes(first) { next } else { first })
    }
}
