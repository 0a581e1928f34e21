//! The scorer's vector kernels. Each lane sees the same operations in the same order as plain scoring, and none is fused.
//!
//! Arrays of vectors are indexed, here and in the other kernels: without link-time optimisation, iterating over one by
//! value takes it through memory, at many times the cost.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8};

use super::sheet::Tile;
use super::standings::{BLOCK, Products, RowSet, Standings, TILE};
use crate::response::Marks;
use crate::set::{Form, Rank, Step};

/// Numbers in a vector. A lane that is read from any row on needs this many to spare at its end.
pub(super) const WIDTH: usize = 8;
const VECTORS: usize = TILE / WIDTH;

#[derive(Clone, Copy, Debug)]
pub(super) struct Located {
    pub(super) first_tile: u32,
    pub(super) form: Form,
}

/// Writes [`Marks::scaled`] of each raw value, but for the sign of a zero. It fails if one may be missing.
/// It clamps the bits, since more of a processor's units compare whole numbers.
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

/// Terms whose lanes have been computed.
#[derive(Clone, Copy)]
pub(super) struct Terms<'a> {
    pub(super) level: Level,
    pub(super) located: &'a [Located],
    pub(super) store: &'a [Tile],
    pub(super) tiles: usize,
    /// Whether no input is missing.
    pub(super) are_known: bool,
}

impl Terms<'_> {
    /// Writes their product to `out`, which has room for whole tiles, or 0 where an input is missing.
    #[inline]
    pub(super) fn multiply(&self, out: &mut [f32]) {
        self.multiply_or(0.0, out);
    }

    /// The same, with `missing`, which is not above 0, where an input is.
    pub(super) fn multiply_or(&self, missing: f32, out: &mut [f32]) {
        let out = &mut out.as_chunks_mut::<TILE>().0[..self.tiles];
        dispatch!(self.level, simd => {
            let (terms, out, missing) = (*self, out, f32x8::splat(simd, missing));
            for (tile, out) in out.iter_mut().enumerate() {
                let (product, out) = (terms.product(simd, tile), out.as_chunks_mut().0);
                for at in 0..VECTORS {
                    product[at].simd_gt(missing).select(product[at], missing).store_array(&mut out[at]);
                }
            }
        });
    }

    /// Gives the lead to `rank` wherever `priority` times their product takes it. `is_latest` promises that no holder
    /// has a later rank, which spares the test for ties.
    pub(super) fn offer(&self, priority: f32, rank: Rank, is_latest: bool, standings: &mut Standings) {
        dispatch!(self.level, simd => match is_latest && self.are_known {
            true => self.offer_each::<_, false>(simd, priority, rank, standings),
            false => self.offer_each::<_, true>(simd, priority, rank, standings),
        });
    }

    #[inline(always)]
    fn offer_each<S: Simd, const CAREFUL: bool>(self, simd: S, priority: f32, rank: Rank, standings: &mut Standings) {
        let rank = i32x8::splat(simd, rank);
        let tiles =
            standings.lead.0.as_chunks_mut::<TILE>().0.iter_mut().zip(standings.holder.0.as_chunks_mut::<TILE>().0);
        for (tile, (leads, holders)) in tiles.enumerate().take(self.tiles) {
            let (product, leads, holders) =
                (self.product(simd, tile), leads.as_chunks_mut().0, holders.as_chunks_mut().0);
            for at in 0..VECTORS {
                let (lead, holder) = (f32x8::load_array(simd, leads[at]), i32x8::load_array(simd, holders[at]));
                let score = product[at] * priority;
                // A plain select of the lead would be compiled to a masked store, which is very slow on AMD processors.
                let (bits, lead_bits) = (score.bitcast::<i32x8<S>>(), lead.bitcast::<i32x8<S>>());
                let (greater, holder) = if CAREFUL {
                    let wins = wins(score, rank, lead, holder);
                    ((wins.to_vector() & bits).max(lead_bits), wins.select(rank, holder))
                } else {
                    // Scores are in the order of their bits, and more of a processor's units compare whole numbers.
                    (bits.max(lead_bits), bits.simd_gt(lead_bits).select(rank, holder))
                };
                greater.bitcast::<f32x8<S>>().store_array(&mut leads[at]);
                holder.store_array(&mut holders[at]);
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
                    Form::Plain => apply!(lane, $assign, |x| x),
                    Form::Falling => apply!(lane, $assign, |x| one - x),
                    Form::Square => apply!(lane, $assign, |x| x * x),
                    Form::Line { base, rise } => apply!(lane, $assign, |x| x * rise + base),
                    Form::Parabola { base, rise } => apply!(lane, $assign, |x| (x * x) * rise + base),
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
fn wins<S: Simd>(score: f32x8<S>, rank: i32x8<S>, lead: f32x8<S>, holder: i32x8<S>) -> mask32x8<S> {
    score.simd_gt(lead) | (score.simd_eq(lead) & rank.simd_lt(holder))
}

/// The rows in which `priority` times the product would take the lead.
pub(super) fn hopefuls(step: &Step, products: &Products, standings: &Standings) -> RowSet {
    let (products, leads, holders) =
        (products.0.as_chunks().0, standings.lead.0.as_chunks().0, standings.holder.0.as_chunks().0);
    dispatch!(Level::new(), simd => {
        let (mut bytes, priority, rank) = ([0; BLOCK / WIDTH], step.priority, i32x8::splat(simd, step.rank));
        for at in 0..standings.rows.min(BLOCK).div_ceil(WIDTH) {
            let (lead, holder) = (f32x8::load_array(simd, leads[at]), i32x8::load_array(simd, holders[at]));
            bytes[at] = wins(f32x8::load_array(simd, products[at]) * priority, rank, lead, holder).to_bitmask() as u8;
        }
        RowSet::from_bytes(&bytes)
    })
}

/// Whether no agent's lead is low enough for a score of `priority`.
pub(super) fn is_out_of_reach(priority: f32, standings: &Standings) -> bool {
    standings.lead.0[..standings.rows].iter().all(|&lead| lead > priority)
}
