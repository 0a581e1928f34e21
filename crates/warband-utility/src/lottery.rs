//! Weighted choice among the near-best, as a race: each candidate draws a waiting time, and the shortest wins.
//!
//! An exponential time with the score as its rate wins in proportion to that score. A draw depends on its own
//! candidate alone, so neither the order of scoring nor dropping the hopeless changes the winner.

use smallvec::SmallVec;
use warband_core::math;
use warband_expr::{Context, Reader, Scope};

use crate::set::Rank;
use crate::template::Template;

/// A candidate's waiting time.
#[inline]
pub(crate) fn wait(template: &Template, score: f32, reader: &Reader<'_>, scope: &Scope<'_>) -> f32 {
    // The purpose is inverted to keep the draw apart from the template's noise.
    let draw = scope.context.keyed(reader.random(scope.agent, !template.purpose)).unit();
    -math::ln(1.0 - draw) / score
}

/// A candidate in a draw.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) score: f32,
    pub(crate) wait: f32,
    pub(crate) rank: Rank,
    pub(crate) place: u32,
    pub(crate) context: Context,
}

impl Entry {
    fn precedes(&self, other: &Self) -> bool {
        (self.wait, self.rank, self.place) < (other.wait, other.rank, other.place)
    }

    /// Whether `other` cannot win: if it is near enough to the best, so is this, and this comes first.
    fn shuts_out(&self, other: &Self) -> bool {
        self.score >= other.score && self.precedes(other)
    }
}

/// One agent's draw. It keeps only entries that none shuts out, which are about the logarithm of those entered.
#[derive(Debug, Default)]
pub(crate) struct Lottery(SmallVec<[Entry; 4]>);

impl Lottery {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// Enters a candidate. `least` is the score that is needed by now.
    pub(crate) fn enter(&mut self, entry: Entry, least: f32) {
        if !self.0.iter().any(|held| held.shuts_out(&entry)) {
            self.0.retain(|held| held.score >= least && !entry.shuts_out(held));
            self.0.push(entry);
        }
    }

    pub(crate) fn winner(&self, least: f32) -> Option<&Entry> {
        let entered = self.0.iter().filter(|entry| entry.score >= least);
        entered.reduce(|first, next| if next.precedes(first) { next } else { first })
    }
}
