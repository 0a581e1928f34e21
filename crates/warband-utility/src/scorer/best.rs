//! The kernels that find each agent's best context.
//!
//! Who takes the lead is close to a coin toss, so no branch and no address in their loops depends on it.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x8, i32x8};

use super::standings::{BLOCK, Products, Standings, TILE};
use super::tables::ABREAST;
use super::vectors::WIDTH;
use crate::set::Rank;

/// An agent that can still be won, and where its contexts are in a window.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contender {
    pub(super) row: u32,
    pub(super) start: u32,
    pub(super) end: u32,
}

/// A contender's best candidate.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Best {
    pub(super) score: f32,
    pub(super) rank: Rank,
    /// Its context's row in the window.
    pub(super) place: u32,
}

/// One step, with a vector across each agent's contexts.
#[derive(Clone, Copy)]
pub(super) struct Along<'a> {
    pub(super) priority: f32,
    pub(super) rank: Rank,
    pub(super) agent: &'a Products,
    /// The products for each row of the window, with a vector's worth to spare.
    pub(super) target: &'a [f32],
    pub(super) pair: &'a [f32],
}

impl Along<'_> {
    /// Writes the best of each of at most a tile of contenders. Gives a bit for each that would take the lead.
    pub(super) fn find(self, contenders: &[Contender], standings: &Standings, out: &mut [Best; TILE]) -> u64 {
        dispatch!(Level::new(), simd => find_each(contenders, standings, out, #[inline(always)] move |contender| self.best(simd, contender)))
    }

    #[inline(always)]
    fn best<S: Simd>(self, simd: S, Contender { row, start, end }: Contender) -> Best {
        let agent = f32x8::splat(simd, self.priority * self.agent.0[row as usize % BLOCK]);
        let mut places = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + start as i32;
        let (mut best, mut best_place, past) = (f32x8::splat(simd, 0.0), places, i32x8::splat(simd, end as i32));
        let mut at = start as usize;
        while at < end as usize {
            let (target, pair) = (&self.target[at..at + WIDTH], &self.pair[at..at + WIDTH]);
            let score = (agent * f32x8::from_slice(simd, target)) * f32x8::from_slice(simd, pair);
            let better = score.simd_gt(best) & places.simd_lt(past);
            (best, best_place) = (better.select(score, best), better.select(places, best_place));
            (at, places) = (at + WIDTH, places + WIDTH as i32);
        }
        // Scores are in the order of their bits, and whole numbers are compared sooner.
        let best = best.bitcast::<i32x8<S>>();
        let top = best.reduce_max();
        let place = best.simd_eq(top).select(best_place, past).reduce_min() as u32;
        Best { score: f32::from_bits(top as u32), rank: self.rank, place }
    }
}

/// Steps that share a table and their pair factors, with a vector across the steps.
#[derive(Clone, Copy)]
pub(super) struct Abreast<'a> {
    /// 0 for a step that takes no part.
    pub(super) priorities: [f32; ABREAST],
    /// In rising order.
    pub(super) ranks: [Rank; ABREAST],
    pub(super) agent: &'a [Products; ABREAST],
    /// For each row of the window, its target's row of the table.
    pub(super) target: &'a [[f32; ABREAST]],
    pub(super) pair: &'a [f32],
}

impl Abreast<'_> {
    /// As [`Along::find`]. Also notes the steps for which the table had a missing value.
    pub(super) fn find(
        self,
        contenders: &[Contender],
        standings: &Standings,
        out: &mut [Best; TILE],
        missing: &mut u64,
    ) -> u64 {
        dispatch!(Level::new(), simd => {
            let (steps, mut seen) = (self, f32x8::splat(simd, 0.0));
            let leaders = find_each(contenders, standings, out, #[inline(always)] |contender| steps.best(simd, contender, &mut seen));
            let halves = seen.is_nan().to_bitmask();
            *missing |= halves | halves >> ABREAST;
            leaders
        })
    }

    #[inline(always)]
    fn best<S: Simd>(&self, simd: S, Contender { row, start, end }: Contender, seen: &mut f32x8<S>) -> Best {
        let agent = f32x4::from_fn(
            simd,
            #[inline(always)]
            |step| self.agent[step].0[row as usize % BLOCK],
        );
        let agent = f32x4::load_array(simd, self.priorities) * agent;
        let agent = agent.combine(agent);
        // Each half of a vector takes every other context.
        let mut places = i32x8::load_array(simd, [0, 0, 0, 0, 1, 1, 1, 1]) + start as i32;
        let (mut best, mut best_place, mut sum) = (f32x8::splat(simd, 0.0), places, f32x8::splat(simd, 0.0));
        macro_rules! consider {
            ($targets:expr, $pairs:expr) => {{
                let (target, [a, b]) = (f32x8::from_slice(simd, $targets.as_flattened()), $pairs);
                let score = (agent * target) * f32x4::splat(simd, a).combine(f32x4::splat(simd, b));
                let better = score.simd_gt(best);
                (best, best_place, sum) = (better.select(score, best), better.select(places, best_place), sum + target);
            }};
        }
        let span = start as usize..end as usize;
        let (targets, pairs) = (self.target[span.clone()].as_chunks::<2>(), self.pair[span].as_chunks::<2>());
        for (targets, &pairs) in targets.0.iter().zip(pairs.0) {
            consider!(targets, pairs);
            places += 2;
        }
        if let (&[target], &[pair]) = (targets.1, pairs.1) {
            consider!([target; 2], [pair, 0.0]);
        }
        *seen += sum;
        let ((even, odd), (even_place, odd_place)) = (best.bitcast::<i32x8<S>>().split(), best_place.split());
        let odd_leads = odd.simd_gt(even) | (odd.simd_eq(even) & odd_place.simd_lt(even_place));
        let (best, best_place) = (even.max(odd), odd_leads.select(odd_place, even_place));
        let top = best.reduce_max();
        let step = best.simd_eq(top).to_bitmask().trailing_zeros() as usize % ABREAST;
        Best { score: f32::from_bits(top as u32), rank: self.ranks[step], place: best_place.to_array()[step] as u32 }
    }
}

#[inline(always)]
fn find_each(
    contenders: &[Contender],
    standings: &Standings,
    out: &mut [Best; TILE],
    mut best: impl FnMut(Contender) -> Best,
) -> u64 {
    let mut leaders = 0;
    for (index, (&contender, out)) in contenders.iter().zip(out).enumerate() {
        let best = best(contender);
        leaders |= u64::from(standings.yields_to(contender.row as usize, best.score, best.rank)) << index;
        *out = best;
    }
    leaders
}
