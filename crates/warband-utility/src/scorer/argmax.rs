//! The SIMD kernel that finds each agent's best variant and context.
//!
//! Whether a candidate beats the best so far is unpredictable, so no branch in the loops depends on it. The work is
//! split into three short passes, so that the processor overlaps several agents: find each variant's best score, find
//! the agents whose best improves, and find the context that gave the score.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x4, i32x8};

use super::best::{BLOCK, BestCandidates, Products, TILE, bits};
use super::fetch::{ContextWindow, WINDOW, WindowColumn};
use super::simd::WIDTH;
use super::target_table::TABLE_WIDTH;
use crate::set::Rank;
use warband_core::transpose;

/// The factor products of some variants over a window, in order of rank. None is NaN, and only the target's may be
/// negative.
///
/// Scores are compared as integers, which is faster. Positive floats have the same order as their bits.
#[derive(Clone, Copy)]
pub(super) struct WindowFactors<'a, const VARIANTS: usize> {
    /// The priority is 0 for a variant that is not scored here.
    pub(super) priorities: [f32; VARIANTS],
    pub(super) ranks: [Rank; VARIANTS],
    pub(super) agents: &'a [Products; VARIANTS],
    pub(super) targets: &'a [WindowColumn; VARIANTS],
    pub(super) pairs: [&'a WindowColumn; VARIANTS],
}

/// The best score of each variant, as bits.
type TopScores = [i32; TABLE_WIDTH];

/// An agent's row in the block, the range of its contexts in the window, and the index of the best of them.
#[derive(Clone, Copy, Default)]
struct AgentSpan {
    row: u16,
    start: u16,
    end: u16,
    place: u16,
}

const _: () = assert!((BLOCK | WINDOW) <= u16::MAX as usize);

impl<const VARIANTS: usize> WindowFactors<'_, VARIANTS> {
    /// Records each agent's best candidate in `best`, if it beats the best so far.
    pub(super) fn update_best(&self, window: ContextWindow<'_>, best: &mut BestCandidates) {
        dispatch!(Level::new(), simd => {
            let (factors, window, best) = (*self, window, best);
            for first in (0..window.rows.len()).step_by(TILE) {
                factors.update_tile(simd, window, first, best);
            }
        });
    }

    /// Updates one tile of the window's agents, starting at index `first`.
    #[inline(always)]
    fn update_tile<S: Simd>(&self, simd: S, window: ContextWindow<'_>, first: usize, best: &mut BestCandidates) {
        let mut tops = [[0; TABLE_WIDTH]; TILE];
        let mut agent_spans = [AgentSpan::default(); TILE];
        let mut best_scores = [i32::MAX; TILE];
        for (index, (row, span)) in (0..TILE).zip(window.lists_from(first)) {
            agent_spans[index] =
                AgentSpan { row: row as u16, start: span.start as u16, end: span.end as u16, place: 0 };
            best_scores[index] = best.scores.0[row].to_bits() as i32;
            tops[index] = self.tops(simd, row, span);
        }
        let mut scores = [0; TILE];
        let mut variants = [0; TILE];
        let mut improved = 0;
        for eight in 0..(window.rows.len() - first).min(TILE).div_ceil(WIDTH) {
            let (score, variant) = best_variants::<S, VARIANTS>(simd, &tops.as_chunks().0[eight]);
            score.store_array(&mut scores.as_chunks_mut().0[eight]);
            variant.store_array(&mut variants.as_chunks_mut().0[eight]);
            let best_score = i32x8::load_array(simd, best_scores.as_chunks().0[eight]);
            improved |= score.simd_ge(best_score.max(1)).to_bitmask() << (eight * WIDTH);
        }
        for index in bits(improved) {
            let agent_span = &mut agent_spans[index];
            let variant = variants[index] as usize % VARIANTS;
            agent_span.place = self.first_context_with(simd, scores[index], variant, *agent_span) as u16;
        }
        for index in bits(improved) {
            let AgentSpan { row, place, .. } = agent_spans[index];
            let rank = self.ranks[variants[index] as usize % VARIANTS];
            if scores[index] > best_scores[index] || rank < best.ranks.0[usize::from(row) % BLOCK] {
                best.set(row.into(), f32::from_bits(scores[index] as u32), rank);
                best.copy_context(row.into(), window.contexts, window.first + usize::from(place));
            }
        }
    }

    #[inline(always)]
    fn tops<S: Simd>(&self, simd: S, row: usize, span: Range<usize>) -> TopScores {
        let mut agents = [f32x8::splat(simd, 0.0); VARIANTS];
        let mut bests = [i32x8::splat(simd, 0); TABLE_WIDTH];
        for (variant, agent) in agents.iter_mut().enumerate() {
            *agent = self.agent(simd, variant, row);
        }
        let mut at = span.start;
        while at + WIDTH <= span.end {
            for variant in 0..VARIANTS {
                bests[variant] = bests[variant].max(self.scores(variant, agents[variant], at));
            }
            at += WIDTH;
        }
        if at < span.end {
            let inside = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]).simd_lt((span.end - at) as i32).to_vector();
            for variant in 0..VARIANTS {
                bests[variant] = bests[variant].max(self.scores(variant, agents[variant], at) & inside);
            }
        }
        if VARIANTS == 1 {
            return [bests[0].reduce_max(), 0, 0, 0];
        }
        let [a, b, c, d] = transpose_bits(bests);
        let (low, high) = a.max(b).max(c.max(d)).split();
        low.max(high).to_array()
    }

    /// The index of the agent's first context for which `variant` has this score. There is always one.
    #[inline(always)]
    fn first_context_with<S: Simd>(&self, simd: S, score: i32, variant: usize, agent_span: AgentSpan) -> usize {
        let agent = self.agent(simd, variant, agent_span.row.into());
        let mut place = 0;
        let (start, end) = (usize::from(agent_span.start), usize::from(agent_span.end));
        let mut at = start + (end - start - 1) / WIDTH * WIDTH;
        loop {
            let equal = self.scores(variant, agent, at).simd_eq(score).to_bitmask();
            place = std::hint::select_unpredictable(equal == 0, place, at + equal.trailing_zeros() as usize);
            if at == start {
                return place;
            }
            at -= WIDTH;
        }
    }

    #[inline(always)]
    fn agent<S: Simd>(&self, simd: S, variant: usize, row: usize) -> f32x8<S> {
        f32x8::splat(simd, self.agents[variant].0[row % BLOCK] * self.priorities[variant])
    }

    /// A variant's scores for the eight rows of the window that start at `at`.
    #[inline(always)]
    fn scores<S: Simd>(&self, variant: usize, agent: f32x8<S>, at: usize) -> i32x8<S> {
        let rows = at % WINDOW..at % WINDOW + WIDTH;
        let target = &self.targets[variant].0[rows.clone()];
        let pair = &self.pairs[variant].0[rows];
        ((agent * f32x8::from_slice(agent.simd, target)) * f32x8::from_slice(agent.simd, pair)).bitcast()
    }
}

/// The best score of each of eight agents, and the first variant that has it.
#[inline(always)]
fn best_variants<S: Simd, const VARIANTS: usize>(simd: S, tops: &[TopScores; WIDTH]) -> (i32x8<S>, i32x8<S>) {
    let mut halves = [i32x8::splat(simd, 0); 4];
    for (at, both) in halves.iter_mut().enumerate() {
        *both = i32x4::load_array(simd, tops[at]).combine(i32x4::load_array(simd, tops[at + 4]));
    }
    let tops = transpose_bits(halves);
    let mut highest = tops[0];
    let mut winner = i32x8::splat(simd, 0);
    for (variant, &top) in (1..).zip(&tops[1..VARIANTS]) {
        (highest, winner) = (highest.max(top), top.simd_gt(highest).select(i32x8::splat(simd, variant), winner));
    }
    (highest, winner)
}

#[inline(always)]
fn transpose_bits<S: Simd>([a, b, c, d]: [i32x8<S>; 4]) -> [i32x8<S>; 4] {
    let [a, b, c, d] = transpose([a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()]);
    [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()]
}
