//! Jump point search (Harabor and Grastien) over the surface's bits, 63 cells a read, with nothing prepared.
//!
//! Of all equally short routes it follows only the one that takes its diagonal steps first. Such a route turns
//! only just past the corner of a wall, so only those cells enter the search.

use crate::cell::SIDES;
use crate::surface::Bits;
use crate::{Cell, Graph, Surface};

/// A diagonal pauses after this many steps, so that a short trip does not scan all of a large open map.
const DIAGONAL_STEPS: u32 = 16;
/// The straight scans that count as one unit of work.
const SCANS_PER_WORK: u32 = 8;

/// Visits the jump points that follow `cell`, each reached diagonally and then straight. Gives the work done.
#[inline]
pub(super) fn successors(surface: &Surface, cell: Cell, parent: Cell, goal: Cell, visit: impl FnMut(Cell)) -> u32 {
    let mut jumper = Jumper { surface, goal, visit, scans: 0 };
    let (dx, dy) = (cell.x - parent.x, cell.y - parent.y);
    if cell == parent && jumper.is_direct(cell) {
        (jumper.visit)(goal);
    } else if cell == parent {
        SIDES.into_iter().for_each(|step| jumper.straight(cell, step));
        [(1, 1), (-1, 1), (-1, -1), (1, -1)].into_iter().for_each(|step| jumper.diagonal(cell, step));
    } else if dx.abs() == dy.abs() {
        jumper.diagonal(cell, (dx.signum(), dy.signum()));
    } else {
        let (dx, dy) = if dx.abs() > dy.abs() { (dx.signum(), 0) } else { (0, dy.signum()) };
        jumper.straight(cell, (dx, dy));
        for side in [(dy, dx), (-dy, -dx)] {
            if jumper.is_open(cell.offset(side)) && !jumper.is_open(cell.offset(side).offset((-dx, -dy))) {
                jumper.straight(cell, side);
                jumper.diagonal(cell, (dx + side.0, dy + side.1));
            }
        }
    }
    1 + jumper.scans / SCANS_PER_WORK
}

struct Jumper<'a, F> {
    surface: &'a Surface,
    goal: Cell,
    visit: F,
    scans: u32,
}

impl<F: FnMut(Cell)> Jumper<'_, F> {
    #[inline(always)]
    fn is_open(&self, cell: Cell) -> bool {
        self.surface.rows.get(cell.y, cell.x)
    }

    /// Whether the goal can be reached diagonally and then straight, which no route beats.
    fn is_direct(&mut self, mut cell: Cell) -> bool {
        while cell != self.goal {
            let next = self.surface.step_towards(cell, self.goal);
            self.scans += 1;
            if !self.can_step(cell, next) {
                return false;
            }
            cell = next;
        }
        true
    }

    #[inline(always)]
    fn can_step(&self, from: Cell, to: Cell) -> bool {
        self.is_open(to) && self.is_open(Cell::new(from.x, to.y)) && self.is_open(Cell::new(to.x, from.y))
    }

    #[inline(always)]
    fn straight(&mut self, from: Cell, (dx, dy): (i32, i32)) {
        self.scans += 1;
        let Self { surface, goal, .. } = *self;
        let stop = if dy == 0 {
            scan(&surface.rows, from.y, from.x, dx, (goal.y == from.y).then_some(goal.x)).map(|x| Cell::new(x, from.y))
        } else {
            scan(&surface.columns, from.x, from.y, dy, (goal.x == from.x).then_some(goal.y))
                .map(|y| Cell::new(from.x, y))
        };
        if let Some(stop) = stop {
            (self.visit)(stop);
        }
    }

    fn diagonal(&mut self, mut cell: Cell, (dx, dy): (i32, i32)) {
        for _ in 0..DIAGONAL_STEPS {
            if !self.can_step(cell, cell.offset((dx, dy))) {
                return;
            }
            cell = cell.offset((dx, dy));
            if cell == self.goal {
                break;
            }
            self.straight(cell, (dx, 0));
            self.straight(cell, (0, dy));
        }
        (self.visit)(cell);
    }
}

/// The first place along a line, after `start`, that is the goal or lies just past a wall at the side.
#[inline(always)]
fn scan(bits: &Bits, line: i32, start: i32, step: i32, goal: Option<i32>) -> Option<i32> {
    let mut at = start;
    loop {
        let read = |line| bits.window(line, if step > 0 { at } else { at - 63 });
        let (open, left, right) = (read(line), read(line - 1), read(line + 1));
        let corners = |side: u64| side & !if step > 0 { side << 1 | 1 } else { side >> 1 | 1 << 63 };
        let stops = !open | corners(left) | corners(right);
        if stops == 0 {
            at += 63 * step;
            continue;
        }
        let stop = at + if step > 0 { stops.trailing_zeros() as i32 } else { -(stops.leading_zeros() as i32) };
        let passed = goal.filter(|goal| (goal - start) * step > 0 && (stop - goal) * step >= 0);
        return passed.or((open >> if step > 0 { stop - at } else { 63 + stop - at } & 1 == 1).then_some(stop));
    }
}
