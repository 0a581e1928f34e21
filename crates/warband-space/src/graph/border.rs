//! Neighbour pruning for jump point search, at a cell whose neighbours differ in cost.

use super::squares::DIAGONAL;

/// A cell of a 3 by 3 square, relative to its middle.
type Offset = (i32, i32);

const MIDDLE: Offset = (0, 0);
const AROUND: [Offset; 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// The steps from the middle of a 3 by 3 square of `costs` that survive pruning, for a route that came from `back`. A
/// step is pruned if a path that avoids the middle reaches its cell more cheaply.
///
/// Of two equally cheap paths to a cell, the one whose last step is cheaper is kept. That rule has no cycles, so some
/// cheapest route always remains. On uniform ground it is the usual rule of diagonal steps first.
#[inline]
pub(super) fn unpruned_steps(costs: &[u8; 9], back: Offset) -> impl Iterator<Item = Offset> {
    let arrival = if back == MIDDLE { 0.0 } else { step(costs, back, MIDDLE) };
    let firsts = AROUND.map(|via| if via == back { 0.0 } else { step(costs, back, via) });
    AROUND.into_iter().filter(move |&to| {
        let through = arrival + step(costs, MIDDLE, to);
        let is_better = |(via, first): (Offset, f64)| {
            let around = first + step(costs, via, to);
            around < through || around == through && first > arrival
        };
        let mut detours = AROUND.into_iter().zip(firsts).filter(|&(_, first)| first < through);
        through < f64::INFINITY && to != back && (back == MIDDLE || !detours.any(is_better))
    })
}

/// Twice the cost of one step, or infinity if no step leads there.
#[inline(always)]
fn step(costs: &[u8; 9], from: Offset, to: Offset) -> f64 {
    let cost = |(x, y): Offset| costs[(3 * y + x + 4) as usize];
    let (dx, dy) = (from.0.abs_diff(to.0), from.1.abs_diff(to.1));
    if dx.max(dy) != 1 || [to, (from.0, to.1), (to.0, from.1)].into_iter().any(|it| cost(it) == 0) {
        return f64::INFINITY;
    }
    (f64::from(cost(from)) + f64::from(cost(to))) * if dx == dy { DIAGONAL } else { 1.0 }
}
