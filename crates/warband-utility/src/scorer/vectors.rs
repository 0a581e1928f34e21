//! The scorer's vector kernels. Each lane sees the same operations in the same order as plain scoring, and none is fused.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8};

use super::sheet::Tile;
use super::standings::{Aligned, BLOCK, RowSet, Standings, TILE};
use crate::set::{Form, Rank};

/// Numbers in a vector. A lane that is read from any row on needs this many to spare at its end.
pub(super) const WIDTH: usize = 8;
const VECTORS: usize = TILE / WIDTH;

#[derive(Clone, Copy, Debug)]
pub(super) struct Located {
    pub(super) first_tile: u32,
    pub(super) form: Form,
}

/// Terms whose lanes have been computed.
#[derive(Clone, Copy)]
pub(super) struct Terms<'a> {
    pub(super) level: Level,
    pub(super) located: &'a [Located],
    pub(super) store: &'a [Tile],
    pub(super) tiles: usize,
}

impl Terms<'_> {
    /// Writes their product to `out`, which has room for whole tiles.
    pub(super) fn multiply(&self, out: &mut [f32]) {
        dispatch!(self.level, simd => for (tile, out) in out.as_chunks_mut::<TILE>().0[..self.tiles].iter_mut().enumerate() {
            for (product, out) in self.product(simd, tile).into_iter().zip(out.as_chunks_mut().0) {
                product.store_array(out);
            }
        });
    }

    /// Gives the lead to `rank` wherever `priority` times their product takes it. `is_latest` promises that no holder
    /// has a later rank, which spares the test for ties.
    pub(super) fn offer(&self, priority: f32, rank: Rank, is_latest: bool, standings: &mut Standings) {
        dispatch!(self.level, simd => match is_latest {
            true => self.offer_each::<_, false>(simd, priority, rank, standings),
            false => self.offer_each::<_, true>(simd, priority, rank, standings),
        });
    }

    #[inline(always)]
    fn offer_each<S: Simd, const TIES: bool>(self, simd: S, priority: f32, rank: Rank, standings: &mut Standings) {
        let rank = i32x8::splat(simd, rank);
        let tiles =
            standings.bar.0.as_chunks_mut::<TILE>().0.iter_mut().zip(standings.holder.0.as_chunks_mut::<TILE>().0);
        for (tile, (bars, holders)) in tiles.enumerate().take(self.tiles) {
            let (product, bars, holders) =
                (self.product(simd, tile), bars.as_chunks_mut().0, holders.as_chunks_mut().0);
            for at in 0..VECTORS {
                let (bar, holder) = (f32x8::load_array(simd, bars[at]), i32x8::load_array(simd, holders[at]));
                let score = product[at] * priority;
                let leads = if TIES { leads(score, rank, bar, holder) } else { score.simd_gt(bar) };
                leads.select(score, bar).store_array(&mut bars[at]);
                leads.select(rank, holder).store_array(&mut holders[at]);
            }
        }
    }

    #[inline(always)]
    fn product<S: Simd>(&self, simd: S, tile: usize) -> [f32x8<S>; VECTORS] {
        let one = f32x8::splat(simd, 1.0);
        let mut product = [one; VECTORS];
        for term in self.located {
            let lane = self.store[term.first_tile as usize + tile].0.as_chunks().0;
            macro_rules! times {
                (|$x:ident| $factor:expr) => {
                    for at in 0..VECTORS {
                        let $x = f32x8::load_array(simd, lane[at]);
                        product[at] *= $factor;
                    }
                };
            }
            match term.form {
                Form::Plain => times!(|x| x),
                Form::Falling => times!(|x| one - x),
                Form::Square => times!(|x| x * x),
                Form::Line { base, rise } => times!(|x| x * rise + base),
                Form::Parabola { base, rise } => times!(|x| (x * x) * rise + base),
            }
        }
        product
    }
}

#[inline(always)]
fn leads<S: Simd>(score: f32x8<S>, rank: i32x8<S>, bar: f32x8<S>, holder: i32x8<S>) -> mask32x8<S> {
    score.simd_gt(bar) | (score.simd_eq(bar) & rank.simd_lt(holder))
}

/// The rows in which `priority` times the product would take the lead.
pub(super) fn hopefuls(priority: f32, products: &Aligned<f32, BLOCK>, rank: Rank, standings: &Standings) -> RowSet {
    let mut rows = RowSet::default();
    let (products, bars, holders) =
        (products.0.as_chunks().0, standings.bar.0.as_chunks().0, standings.holder.0.as_chunks().0);
    dispatch!(Level::new(), simd => for (tile, word) in rows.0.iter_mut().enumerate().take(standings.tiles()) {
        for vector in 0..VECTORS {
            let at = tile * VECTORS + vector;
            let (bar, holder) = (f32x8::load_array(simd, bars[at]), i32x8::load_array(simd, holders[at]));
            let score = f32x8::load_array(simd, products[at]) * priority;
            *word |= leads(score, i32x8::splat(simd, rank), bar, holder).to_bitmask() << (vector * WIDTH);
        }
    });
    rows
}

/// Whether no agent's bar is low enough for a score of `priority`.
pub(super) fn is_out_of_reach(priority: f32, standings: &Standings) -> bool {
    standings.bar.0[..standings.rows].iter().all(|&bar| bar > priority)
}

/// An agent that a template can still win for, and where its contexts are in a window.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contender {
    pub(super) row: u32,
    pub(super) start: u32,
    pub(super) end: u32,
    /// The product of the agent's factors.
    pub(super) product: f32,
}

/// The product of the target's factors for each row of a window.
#[derive(Clone, Copy)]
pub(super) enum TargetProducts<'a> {
    Lane(&'a [f32]),
    /// A table, and each row's place in it.
    Table(&'a [f32], &'a [u32]),
}

/// One template's candidates in a window.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub(super) priority: f32,
    pub(super) rank: Rank,
    pub(super) contenders: &'a [Contender],
    pub(super) target: TargetProducts<'a>,
    pub(super) pair: &'a [f32],
}

impl Field<'_> {
    /// Offers each contender's best context. Writes the agent's row and the context's to `wins` for each that takes
    /// the lead, and gives their number, and whether a missing input may have been met.
    pub(super) fn offer(&self, standings: &mut Standings, wins: &mut [[u32; 2]]) -> (usize, bool) {
        dispatch!(Level::new(), simd => match self.target {
            TargetProducts::Lane(lane) => {
                self.offer_each(simd, standings, wins, #[inline(always)] |at| f32x8::from_slice(simd, &lane[at..at + WIDTH]))
            }
            TargetProducts::Table(table, places) => self.offer_each(simd, standings, wins, #[inline(always)] |at| {
                let places = &places[at..at + WIDTH];
                f32x8::from_fn(simd, #[inline(always)] |lane| table[places[lane] as usize])
            }),
        })
    }

    #[inline(always)]
    fn offer_each<S: Simd>(
        self,
        simd: S,
        standings: &mut Standings,
        wins: &mut [[u32; 2]],
        target: impl Fn(usize) -> f32x8<S>,
    ) -> (usize, bool) {
        let (zero, lanes) = (f32x8::splat(simd, 0.0), i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]));
        let (mut won, mut seen) = (0, zero);
        for contender in self.contenders {
            let (agent, end) =
                (f32x8::splat(simd, self.priority * contender.product), i32x8::splat(simd, contender.end as i32));
            let (mut at, mut places) = (contender.start as usize, lanes + contender.start as i32);
            let (mut best, mut best_place) = (zero, places);
            while at < contender.end as usize {
                let target = target(at);
                let score = (agent * target) * f32x8::from_slice(simd, &self.pair[at..at + WIDTH]);
                let better = score.simd_gt(best) & places.simd_lt(end);
                (best, best_place) = (better.select(score, best), better.select(places, best_place));
                (at, places, seen) = (at + WIDTH, places + WIDTH as i32, seen + target);
            }
            let (score, row) = (best.reduce_max(), contender.row as usize % BLOCK);
            let place = best.simd_eq(score).select(best_place, end).reduce_min();
            let leads = standings.yields_to(row, score, self.rank);
            // Which way this goes is close to a coin toss, so there is no branch on it.
            let bar = select_unpredictable(leads, score.to_bits(), standings.bar.0[row].to_bits());
            standings.set(row, f32::from_bits(bar), select_unpredictable(leads, self.rank, standings.holder.0[row]));
            wins[won] = [contender.row, place as u32];
            won += usize::from(leads);
        }
        (won, seen.is_nan().any_true())
    }
}
