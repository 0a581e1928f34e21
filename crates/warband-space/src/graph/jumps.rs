//! Jump point search (Harabor and Grastien) with no preprocessing. It scans the surface's bit grid, 63 cells at a time.
//!
//! Of all equally short routes it follows only the one that takes its diagonal steps first. Such a route turns
//! only just past the corner of a wall, so only those cells enter the search. On `WEIGHTED` ground it may also turn on a
//! border between two costs.

use super::border;
use crate::cell::SIDES;
use crate::surface::BitGrid;
use crate::{Cell, Graph, Surface};

/// A diagonal scan stops after this many steps, so that a short route does not scan all of a large open map.
const DIAGONAL_STEPS: u32 = 16;
/// The straight scans that count as one unit of work.
const SCANS_PER_WORK: u32 = 8;

/// Visits the jump points that follow `cell`, each reached diagonally and then straight. Returns the work done.
#[inline]
pub(super) fn successors<const WEIGHTED: bool>(
    surface: &Surface,
    cell: Cell,
    parent: Cell,
    goal: Cell,
    visit: impl FnMut(Cell),
) -> u32 {
    let mut scanner = JumpScanner::<_, WEIGHTED> { surface, goal, visit, scans: 0 };
    let (dx, dy) = (cell.x - parent.x, cell.y - parent.y);
    let last = |along: i32, across: i32| if along.abs() >= across.abs() { along.signum() } else { 0 };
    let (dx, dy) = (last(dx, dy), last(dy, dx));
    if scanner.is_on_border(cell) {
        for step in border::unpruned_steps(&surface.costs_around(cell), (-dx, -dy)) {
            if step.0 * step.1 == 0 { scanner.straight(cell, step) } else { scanner.diagonal(cell, step) }
        }
    } else if cell == parent && !WEIGHTED && scanner.is_direct(cell) {
        (scanner.visit)(goal);
    } else if cell == parent {
        SIDES.into_iter().for_each(|step| scanner.straight(cell, step));
        [(1, 1), (-1, 1), (-1, -1), (1, -1)].into_iter().for_each(|step| scanner.diagonal(cell, step));
    } else if dx * dy != 0 {
        scanner.diagonal(cell, (dx, dy));
    } else {
        scanner.straight(cell, (dx, dy));
        for side in [(dy, dx), (-dy, -dx)] {
            if scanner.is_open(cell.offset(side)) && !scanner.is_open(cell.offset(side).offset((-dx, -dy))) {
                scanner.straight(cell, side);
                scanner.diagonal(cell, (dx + side.0, dy + side.1));
            }
        }
    }
    1 + scanner.scans / SCANS_PER_WORK
}

struct JumpScanner<'a, F, const WEIGHTED: bool> {
    surface: &'a Surface,
    goal: Cell,
    visit: F,
    scans: u32,
}

impl<F: FnMut(Cell), const WEIGHTED: bool> JumpScanner<'_, F, WEIGHTED> {
    #[inline(always)]
    fn is_on_border(&self, cell: Cell) -> bool {
        WEIGHTED && self.surface.border_rows.get(cell.y, cell.x)
    }

    #[inline(always)]
    fn is_open(&self, cell: Cell) -> bool {
        self.surface.rows.get(cell.y, cell.x)
    }

    /// Whether the goal can be reached diagonally and then straight, which is a shortest route.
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
            let borders = WEIGHTED.then_some(&surface.border_rows);
            let goal = (goal.y == from.y).then_some(goal.x);
            scan(&surface.rows, borders, from.y, from.x, dx, goal).map(|x| Cell::new(x, from.y))
        } else {
            let borders = WEIGHTED.then_some(&surface.border_columns);
            let goal = (goal.x == from.x).then_some(goal.y);
            scan(&surface.columns, borders, from.x, from.y, dy, goal).map(|y| Cell::new(from.x, y))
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
            if cell == self.goal || self.is_on_border(cell) {
                break;
            }
            self.straight(cell, (dx, 0));
            self.straight(cell, (0, dy));
        }
        (self.visit)(cell);
    }
}

/// The first place along a line, after `start`, that is the goal, is on a border, or lies just past a wall at the side.
#[inline(always)]
fn scan(bits: &BitGrid, borders: Option<&BitGrid>, line: i32, start: i32, step: i32, goal: Option<i32>) -> Option<i32> {
    let mut at = start;
    loop {
        let (first, start_bit) = if step > 0 { (at, 1) } else { (at - 63, 1 << 63) };
        let read = |line| bits.window(line, first);
        let open = read(line);
        let left = read(line - 1);
        let right = read(line + 1);
        let corners = |side: u64| side & !if step > 0 { side << 1 } else { side >> 1 };
        let borders = borders.map_or(0, |borders| borders.window(line, first));
        let stops = !open | (corners(left) | corners(right) | borders) & !start_bit;
        if stops == 0 {
            at += 63 * step;
            continue;
        }
        let stop = at + if step > 0 { stops.trailing_zeros() as i32 } else { -(stops.leading_zeros() as i32) };
        let passed = goal.filter(|goal| (goal - start) * step > 0 && (stop - goal) * step >= 0);
        return passed.or((open >> if step > 0 { stop - at } else { 63 + stop - at } & 1 == 1).then_some(stop));
    }
}
