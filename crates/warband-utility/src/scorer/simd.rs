//! The scorer's vector kernels. Each lane sees the same operations in the same order as plain scoring, and none is fused.
//!
//! The body of `dispatch!` is a closure. Each kernel first copies what it captures into locals, so that its loops do
//! not read through the closure's references.
//!
//! The kernels index arrays of vectors instead of iterating over them by value. Without link-time optimisation, such an
//! iterator copies the array through memory, which is many times slower.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8};

use super::best::{BLOCK, BestCandidates, Products, RowSet, TILE};
use super::columns::Tile;
use crate::response::Marks;
use crate::set::{Rank, TemplateVariant, TermFormula};

/// The numbers in a vector. A column that may be loaded from any row needs this much padding at its end.
pub(super) const WIDTH: usize = 8;
const VECTORS: usize = TILE / WIDTH;

#[derive(Clone, Copy, Debug)]
pub(super) struct LocatedTerm {
    pub(super) first_tile: u32,
    pub(super) form: TermFormula,
}

/// Writes [`Marks::scaled`] of each raw value, except that the sign of a zero may differ. Returns false if a value may
/// be missing. It clamps the bits as integers, because a processor has more units for integer comparisons.
#[inline(always)]
pub(super) fn try_to_scale<S: Simd>(simd: S, marks: Marks, raw: &[[f32; TILE]], out: &mut [Tile]) -> bool {
    let zero = f32x8::splat(simd, 0.0);
    let mut sums = [zero; 4];
    for (raw, out) in raw.iter().zip(out) {
        for (at, (&raw, out)) in raw.as_chunks().0.iter().zip(out.0.as_chunks_mut().0).enumerate() {
            let x = (f32x8::load_array(simd, raw) - marks.lo) * marks.scale;
            sums[at % 4] += x;
            x.bitcast::<i32x8<S>>().max(0).min(1f32.to_bits() as i32).bitcast::<f32x8<S>>().store_array(out);
        }
    }
    !((sums[0] + sums[1]) + (sums[2] + sums[3])).is_nan().any_true()
}

/// Terms whose input columns have been computed.
#[derive(Clone, Copy)]
pub(super) struct TermColumns<'a> {
    pub(super) level: Level,
    pub(super) located: &'a [LocatedTerm],
    pub(super) store: &'a [Tile],
    pub(super) tiles: usize,
    /// Whether no input is missing.
    pub(super) are_known: bool,
}

impl TermColumns<'_> {
    /// Writes their product to `out`, which has room for whole tiles, or 0 where an input is missing.
    #[inline]
    pub(super) fn multiply(&self, out: &mut [f32]) {
        self.multiply_or(0.0, out);
    }

    /// Like [`multiply`](Self::multiply), but writes `missing`, which must not be above 0, where an input is missing.
    pub(super) fn multiply_or(&self, missing: f32, out: &mut [f32]) {
        let out = &mut out.as_chunks_mut::<TILE>().0[..self.tiles];
        dispatch!(self.level, simd => {
            let (terms, out) = (*self, out);
            let missing = f32x8::splat(simd, missing);
            for (tile, out) in out.iter_mut().enumerate() {
                let product = terms.product(simd, tile);
                let out = out.as_chunks_mut().0;
                for at in 0..VECTORS {
                    product[at].simd_gt(missing).select(product[at], missing).store_array(&mut out[at]);
                }
            }
        });
    }

    /// Records `rank` as the best in each row where `priority` times the product wins. `is_latest` promises that no
    /// recorded rank is higher, so that ties need no test.
    pub(super) fn offer(&self, priority: f32, rank: Rank, is_latest: bool, best: &mut BestCandidates) {
        dispatch!(self.level, simd => match is_latest && self.are_known {
            true => self.offer_each::<_, false>(simd, priority, rank, best),
            false => self.offer_each::<_, true>(simd, priority, rank, best),
        });
    }

    #[inline(always)]
    fn offer_each<S: Simd, const TIES_OR_MISSING: bool>(
        self,
        simd: S,
        priority: f32,
        rank: Rank,
        best: &mut BestCandidates,
    ) {
        let rank = i32x8::splat(simd, rank);
        let tiles = best.scores.0.as_chunks_mut::<TILE>().0.iter_mut().zip(best.ranks.0.as_chunks_mut::<TILE>().0);
        for (tile, (best_scores, best_ranks)) in tiles.enumerate().take(self.tiles) {
            let product = self.product(simd, tile);
            let best_scores = best_scores.as_chunks_mut().0;
            let best_ranks = best_ranks.as_chunks_mut().0;
            for at in 0..VECTORS {
                let best_score = f32x8::load_array(simd, best_scores[at]);
                let best_rank = i32x8::load_array(simd, best_ranks[at]);
                let score = product[at] * priority;
                // A plain select of the score would be compiled to a masked store, which is very slow on AMD
                // processors.
                let (bits, best_bits) = (score.bitcast::<i32x8<S>>(), best_score.bitcast::<i32x8<S>>());
                let (greater, best_rank) = if TIES_OR_MISSING {
                    let wins = wins(score, rank, best_score, best_rank);
                    ((wins.to_vector() & bits).max(best_bits), wins.select(rank, best_rank))
                } else {
                    // Scores have the same order as their bits, and a processor has more units for integer comparisons.
                    (bits.max(best_bits), bits.simd_gt(best_bits).select(rank, best_rank))
                };
                greater.bitcast::<f32x8<S>>().store_array(&mut best_scores[at]);
                best_rank.store_array(&mut best_ranks[at]);
            }
        }
    }

    #[inline(always)]
    fn product<S: Simd>(&self, simd: S, tile: usize) -> [f32x8<S>; VECTORS] {
        let one = f32x8::splat(simd, 1.0);
        let mut product = [one; VECTORS];
        macro_rules! apply {
            ($term:expr, $assign:tt) => {{
                let lane = self.store[$term.first_tile as usize + tile].0.as_chunks().0;
                match $term.form {
                    TermFormula::Plain => apply!(lane, $assign, |x| x),
                    TermFormula::Falling => apply!(lane, $assign, |x| one - x),
                    TermFormula::Square => apply!(lane, $assign, |x| x * x),
                    TermFormula::Line { base, rise } => apply!(lane, $assign, |x| x * rise + base),
                    TermFormula::Parabola { base, rise } => apply!(lane, $assign, |x| (x * x) * rise + base),
                }
            }};
            ($lane:ident, $assign:tt, |$x:ident| $factor:expr) => {
                for at in 0..VECTORS {
                    let $x = f32x8::load_array(simd, $lane[at]);
                    product[at] $assign $factor;
                }
            };
        }
        if let [first, rest @ ..] = self.located {
            apply!(first, =);
            for term in rest {
                apply!(term, *=);
            }
        }
        product
    }
}

#[inline(always)]
fn wins<S: Simd>(score: f32x8<S>, rank: i32x8<S>, best_score: f32x8<S>, best_rank: i32x8<S>) -> mask32x8<S> {
    score.simd_gt(best_score) | (score.simd_eq(best_score) & rank.simd_lt(best_rank))
}

/// The rows in which the variant's priority times the product would beat the best so far.
pub(super) fn viable_rows(variant: &TemplateVariant, products: &Products, best: &BestCandidates) -> RowSet {
    let products = products.0.as_chunks().0;
    let best_scores = best.scores.0.as_chunks().0;
    let best_ranks = best.ranks.0.as_chunks().0;
    dispatch!(Level::new(), simd => {
        let mut bytes = [0; BLOCK / WIDTH];
        let priority = variant.priority;
        let rank = i32x8::splat(simd, variant.rank);
        for at in 0..best.rows.min(BLOCK).div_ceil(WIDTH) {
            let best_score = f32x8::load_array(simd, best_scores[at]);
            let best_rank = i32x8::load_array(simd, best_ranks[at]);
            let score = f32x8::load_array(simd, products[at]) * priority;
            bytes[at] = wins(score, rank, best_score, best_rank).to_bitmask() as u8;
        }
        RowSet::from_bytes(&bytes)
    })
}

/// Whether every agent already has a score above `priority`, so that nothing of that priority can win.
pub(super) fn cannot_win(priority: f32, best: &BestCandidates) -> bool {
    best.scores.0[..best.rows].iter().all(|&best_score| best_score > priority)
}
