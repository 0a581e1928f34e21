//! A surface as a graph: eight directions, and no step cuts a corner.

use super::{Graph, jumps};
use crate::cell::SIDES;
use crate::{Cell, Surface};

/// √2 to 30 binary places, so that sums are exact and routes of equal length tie.
pub(super) const DIAGONAL: f64 = 1_518_500_250.0 / (1 << 30) as f64;

/// The length of the shortest walk between two cells on open ground.
#[inline]
pub(super) fn octile(a: Cell, b: Cell) -> f64 {
    let (dx, dy) = ((a.x - b.x).abs(), (a.y - b.y).abs());
    f64::from(dx.max(dy)) + f64::from(dx.min(dy)) * (DIAGONAL - 1.0)
}

/// A step costs its length times the mean cost of its two cells.
impl Graph for Surface {
    type Place = Cell;

    fn places(&self) -> u32 {
        (self.area().end.x * self.area().end.y) as u32
    }

    #[inline]
    fn number(&self, cell: Cell) -> Option<u32> {
        self.is_open(cell).then(|| self.index(cell) as u32)
    }

    #[inline]
    fn place(&self, number: u32) -> Cell {
        let width = self.area().end.x as u32;
        Cell::new((number % width) as i32, (number / width) as i32)
    }

    #[inline]
    fn links(&self, number: u32, mut visit: impl FnMut(u32, f64)) {
        let cell = self.place(number);
        let here = self.cost(cell);
        let mut link = |to: Cell, length: f64| {
            let cost = if here == 0 { 0 } else { self.cost(to) };
            if cost > 0 {
                visit(self.index(to) as u32, length * 0.5 * (f64::from(here) + f64::from(cost)));
            }
            cost > 0
        };
        let open = SIDES.map(|side| link(cell.offset(side), 1.0));
        for (side, next) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
            if open[side] && open[next] {
                link(cell.offset(SIDES[side]).offset(SIDES[next]), DIAGONAL);
            }
        }
    }

    #[inline]
    fn estimate(&self, from: u32, to: u32) -> f64 {
        octile(self.place(from), self.place(to)) * f64::from(self.least_cost())
    }

    fn may_connect(&self, from: u32, to: u32) -> bool {
        self.connected(self.place(from).centre(), self.place(to).centre())
    }

    #[inline]
    fn leaps(&self, number: u32, parent: u32, goal: u32, mut visit: impl FnMut(u32, f64)) -> u32 {
        let cell = self.place(number);
        let parent = self.place(parent);
        let goal = self.place(goal);
        let here = f64::from(self.cost(cell));
        if self.is_uniform() {
            let visit = |to| visit(self.index(to) as u32, octile(cell, to) * here);
            return jumps::successors::<false>(self, cell, parent, goal, visit);
        }
        // A jump of more than one step crosses only cells of the same cost.
        let visit = |to| visit(self.index(to) as u32, octile(cell, to) * 0.5 * (here + f64::from(self.cost(to))));
        jumps::successors::<true>(self, cell, parent, goal, visit)
    }

    #[inline]
    fn step_towards(&self, from: Cell, to: Cell) -> Cell {
        from.offset(((to.x - from.x).signum(), (to.y - from.y).signum()))
    }
}
