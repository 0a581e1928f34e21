//! The kernel that finds each agent's best step and context.
//!
//! Who takes the lead is close to a coin toss, so no branch in its loops depends on that. Its passes are short, so that
//! the processor works on several agents at once: each step's best score, who leads, and then with which context.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x4, i32x8};

use super::lists::{Lane, WINDOW, Window};
use super::standings::{BLOCK, Products, Standings, TILE, bits};
use super::table::ABREAST;
use super::transpose::transpose;
use super::vectors::WIDTH;
use crate::set::Rank;

/// The factors of some steps over a window, in order of rank. None is NaN, and only the target's may be negative.
///
/// Scores are handled as their bits: those that can win are in the same order, and whole numbers are compared sooner.
#[derive(Clone, Copy)]
pub(super) struct Heat<'a, const STEPS: usize> {
    /// 0 for a step that takes no part.
    pub(super) priorities: [f32; STEPS],
    pub(super) ranks: [Rank; STEPS],
    pub(super) agents: &'a [Products; STEPS],
    pub(super) targets: &'a [Lane; STEPS],
    pub(super) pairs: [&'a Lane; STEPS],
}

/// The best score of each step.
type Tops = [i32; ABREAST];

/// An agent's row in the block, and where its contexts and the best of them are in the window.
#[derive(Clone, Copy, Default)]
struct Seat {
    row: u16,
    start: u16,
    end: u16,
    place: u16,
}

const _: () = assert!((BLOCK | WINDOW) <= u16::MAX as usize);

impl<const STEPS: usize> Heat<'_, STEPS> {
    /// Gives the lead to each agent's best candidate, if it takes it.
    pub(super) fn promote(&self, window: Window<'_>, standings: &mut Standings) {
        dispatch!(Level::new(), simd => {
            let (heat, window, standings) = (*self, window, standings);
            for first in (0..window.rows.len()).step_by(TILE) {
                heat.promote_tile(simd, window, first, standings);
            }
        });
    }

    /// Does so for a tile of the window's agents, from the one at `first` on.
    #[inline(always)]
    fn promote_tile<S: Simd>(&self, simd: S, window: Window<'_>, first: usize, standings: &mut Standings) {
        let (mut tops, mut seats, mut leads) = ([[0; ABREAST]; TILE], [Seat::default(); TILE], [i32::MAX; TILE]);
        for (index, (row, span)) in (0..TILE).zip(window.lists_from(first)) {
            seats[index] = Seat { row: row as u16, start: span.start as u16, end: span.end as u16, place: 0 };
            leads[index] = standings.lead.0[row].to_bits() as i32;
            tops[index] = self.tops(simd, row, span);
        }
        let (mut scores, mut steps, mut leaders) = ([0; TILE], [0; TILE], 0);
        for eight in 0..(window.rows.len() - first).min(TILE).div_ceil(WIDTH) {
            let (score, step) = best_steps::<S, STEPS>(simd, &tops.as_chunks().0[eight]);
            score.store_array(&mut scores.as_chunks_mut().0[eight]);
            step.store_array(&mut steps.as_chunks_mut().0[eight]);
            let lead = i32x8::load_array(simd, leads.as_chunks().0[eight]);
            leaders |= score.simd_ge(lead.max(1)).to_bitmask() << (eight * WIDTH);
        }
        for index in bits(leaders) {
            let (seat, step) = (&mut seats[index], steps[index] as usize % STEPS);
            seat.place = self.first_with(simd, scores[index], step, *seat) as u16;
        }
        for index in bits(leaders) {
            let (Seat { row, place, .. }, rank) = (seats[index], self.ranks[steps[index] as usize % STEPS]);
            if scores[index] > leads[index] || rank < standings.holder.0[usize::from(row) % BLOCK] {
                standings.set(row.into(), f32::from_bits(scores[index] as u32), rank);
                standings.copy_context(row.into(), window.contexts, window.first + usize::from(place));
            }
        }
    }

    #[inline(always)]
    fn tops<S: Simd>(&self, simd: S, row: usize, span: Range<usize>) -> Tops {
        let (mut agents, mut bests) = ([f32x8::splat(simd, 0.0); STEPS], [i32x8::splat(simd, 0); ABREAST]);
        for (step, agent) in agents.iter_mut().enumerate() {
            *agent = self.agent(simd, step, row);
        }
        let mut at = span.start;
        while at + WIDTH <= span.end {
            for step in 0..STEPS {
                bests[step] = bests[step].max(self.scores(step, agents[step], at));
            }
            at += WIDTH;
        }
        if at < span.end {
            let inside = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]).simd_lt((span.end - at) as i32).to_vector();
            for step in 0..STEPS {
                bests[step] = bests[step].max(self.scores(step, agents[step], at) & inside);
            }
        }
        if STEPS == 1 {
            return [bests[0].reduce_max(), 0, 0, 0];
        }
        let [a, b, c, d] = transpose_bits(bests);
        let (low, high) = a.max(b).max(c.max(d)).split();
        low.max(high).to_array()
    }

    /// The first of an agent's contexts for which a step has this score, as it has for one of them.
    #[inline(always)]
    fn first_with<S: Simd>(&self, simd: S, score: i32, step: usize, seat: Seat) -> usize {
        let (agent, mut place) = (self.agent(simd, step, seat.row.into()), 0);
        let (start, end) = (usize::from(seat.start), usize::from(seat.end));
        let mut at = start + (end - start - 1) / WIDTH * WIDTH;
        loop {
            let equal = self.scores(step, agent, at).simd_eq(score).to_bitmask();
            place = std::hint::select_unpredictable(equal == 0, place, at + equal.trailing_zeros() as usize);
            if at == start {
                return place;
            }
            at -= WIDTH;
        }
    }

    #[inline(always)]
    fn agent<S: Simd>(&self, simd: S, step: usize, row: usize) -> f32x8<S> {
        f32x8::splat(simd, self.agents[step].0[row % BLOCK] * self.priorities[step])
    }

    /// A step's scores from a row of the window on.
    #[inline(always)]
    fn scores<S: Simd>(&self, step: usize, agent: f32x8<S>, at: usize) -> i32x8<S> {
        let rows = at % WINDOW..at % WINDOW + WIDTH;
        let (target, pair) = (&self.targets[step].0[rows.clone()], &self.pairs[step].0[rows]);
        ((agent * f32x8::from_slice(agent.simd, target)) * f32x8::from_slice(agent.simd, pair)).bitcast()
    }
}

/// The best score of each of eight agents, and the first step that has it.
#[inline(always)]
fn best_steps<S: Simd, const STEPS: usize>(simd: S, tops: &[Tops; WIDTH]) -> (i32x8<S>, i32x8<S>) {
    let mut halves = [i32x8::splat(simd, 0); 4];
    for (at, both) in halves.iter_mut().enumerate() {
        *both = i32x4::load_array(simd, tops[at]).combine(i32x4::load_array(simd, tops[at + 4]));
    }
    let tops = transpose_bits(halves);
    let (mut best, mut holder) = (tops[0], i32x8::splat(simd, 0));
    for (step, &top) in (1..).zip(&tops[1..STEPS]) {
        (best, holder) = (best.max(top), top.simd_gt(best).select(i32x8::splat(simd, step), holder));
    }
    (best, holder)
}

#[inline(always)]
fn transpose_bits<S: Simd>([a, b, c, d]: [i32x8<S>; 4]) -> [i32x8<S>; 4] {
    let [a, b, c, d] = transpose([a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()]);
    [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()]
}
