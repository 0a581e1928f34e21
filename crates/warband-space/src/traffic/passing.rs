//! Plans how a blocked unit gets past the units in its way, by pushing and swapping.
//!
//! To push is to send those in the way to the nearest free cells off the route. Where there are none, as in a dead end,
//! the unit and the one before it go to the nearest junction and swap places there.

use hashbrown::{HashMap, HashSet};
use pathfinding::directed::bfs::bfs;

use super::board::Board;
use super::manoeuvre::Manoeuvre;
use crate::Cell;
use crate::cell::SIDES;

/// The most cells that one search visits, and about the most steps of one manoeuvre.
const MAX_CELLS: usize = 4096;
/// How many junctions are tried in each direction.
const JUNCTIONS: usize = 4;

/// A manoeuvre that lets `leader` into the next cell of its route, if there is one.
pub(super) fn plan(board: &Board<'_>, leader: usize) -> Option<Manoeuvre> {
    let here = board.cell(leader);
    let route: Vec<Cell> = board.walkers[leader].cells_ahead().collect();
    let start = Rehearsal { board, leader, changes: HashMap::new(), steps: Vec::new() };
    let next = route.first().copied().filter(|&next| start.is_passable(next) && start.occupant(next).is_some())?;
    let swaps = || [(next, here), (here, next)].into_iter().filter_map(|(front, rear)| start.swap(front, rear));
    let best = start.clone().push(&route).or_else(|| swaps().min_by_key(|swap| swap.steps.len()))?;
    let steps = best.steps.iter().map(|&(unit, to)| (board.units[unit].id, to)).collect();
    Some(Manoeuvre::new(board.units[leader].id, steps))
}

/// The board as it would be after some steps.
#[derive(Clone)]
struct Rehearsal<'a> {
    board: &'a Board<'a>,
    leader: usize,
    /// Who is in each cell that the steps have entered or left.
    changes: HashMap<Cell, Option<usize>>,
    steps: Vec<(usize, Cell)>,
}

impl Rehearsal<'_> {
    /// Who is in a cell once the steps under way have ended.
    fn occupant(&self, cell: Cell) -> Option<usize> {
        let stays = |&unit: &usize| {
            self.board.walkers[unit].step.is_none_or(|step| step.to == cell || step.age > self.board.patience(unit))
        };
        self.changes.get(&cell).copied().unwrap_or_else(|| self.board.holder(cell).filter(stays))
    }

    /// Whether a cell is free, or could be cleared.
    fn is_passable(&self, cell: Cell) -> bool {
        let Self { board, leader, .. } = *self;
        let can_move = |unit: usize| {
            let is_available = match board.walkers[unit].step {
                Some(step) => step.age <= board.patience(unit),
                None => board.units[unit].entering.is_none_or(|entering| entering == board.cell(unit)),
            };
            let is_junior = board.rank(unit) >= board.rank(leader);
            is_available && is_junior && board.gives_way(unit, leader) && !board.is_manoeuvring[unit]
        };
        board.surface(leader).is_open(cell) && !board.locked.contains(&cell) && self.occupant(cell).is_none_or(can_move)
    }

    fn passable_sides(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        SIDES.into_iter().map(move |side| cell.offset(side)).filter(|&side| self.is_passable(side))
    }

    /// The shortest walk from `start` to a cell that `is_goal`, through cells that `may_enter`.
    fn search(
        &self,
        start: Cell,
        may_enter: impl Fn(Cell) -> bool,
        is_goal: impl Fn(Cell) -> bool,
    ) -> Option<Vec<Cell>> {
        let mut visited = 0;
        let may_enter = &may_enter;
        let successors = |&cell: &Cell| {
            self.board.spend();
            visited += 1;
            let sides = if visited <= MAX_CELLS { SIDES.as_slice() } else { &[] };
            sides.iter().map(move |&side| cell.offset(side)).filter(move |&side| may_enter(side))
        };
        bfs(&start, successors, |&cell| is_goal(cell))
    }

    /// Moves the unit in the first of these cells through the rest, which must be free.
    fn walk(&mut self, cells: &[Cell]) -> Option<()> {
        let unit = self.occupant(cells[0])?;
        for pair in cells.windows(2) {
            (self.board.surface(unit).is_open(pair[1]) && self.occupant(pair[1]).is_none()).then_some(())?;
            self.changes.extend([(pair[0], None), (pair[1], Some(unit))]);
            self.steps.push((unit, pair[1]));
        }
        Some(())
    }

    /// Empties a cell, by moving up all who stand between it and the nearest free cell that `is_spare`. Nobody passes
    /// through `pinned`.
    fn clear(&mut self, cell: Cell, pinned: &[Cell], is_spare: impl Fn(Cell) -> bool) -> Option<()> {
        if self.occupant(cell).is_none() {
            return Some(());
        }
        let may_enter = |cell| !pinned.contains(&cell) && self.is_passable(cell);
        let cells = self.search(cell, may_enter, |cell| self.occupant(cell).is_none() && is_spare(cell))?;
        let mut free = cells.len() - 1;
        for index in (0..free).rev() {
            if self.occupant(cells[index]).is_some() {
                self.walk(&cells[index..=free])?;
                free = index;
            }
        }
        Some(())
    }

    /// Takes the leader along its route until it is past all that had to be moved.
    fn push(mut self, route: &[Cell]) -> Option<Self> {
        let on_route: HashSet<Cell> = route.iter().copied().collect();
        let start = self.board.cell(self.leader);
        let mut here = start;
        for &next in route {
            let is_straight = here.x == next.x || here.y == next.y;
            let is_involved = here == start || self.changes.contains_key(&next);
            if !(is_straight && is_involved && self.is_passable(next) && self.steps.len() < MAX_CELLS) {
                break;
            }
            self.clear(next, &[here], |cell| !on_route.contains(&cell))?;
            self.walk(&[here, next])?;
            here = next;
        }
        (here != start && !self.strands_anyone(start, *route.last()?)).then_some(self)
    }

    /// Whether a unit that was heading for the leader's `start` would find the leader in its way again at `end`.
    fn strands_anyone(&self, start: Cell, end: Cell) -> bool {
        let may_enter = |cell| cell != end && self.board.surface(self.leader).is_open(cell);
        let mut seen = HashSet::new();
        let mut last_steps = self.steps.iter().rev().filter(|&&(unit, _)| unit != self.leader && seen.insert(unit));
        last_steps.any(|&(unit, cell)| {
            self.board.walkers[unit].route.contains(&start)
                && self.search(cell, may_enter, |cell| cell == start).is_none()
        })
    }

    /// Swaps the units in two neighbouring cells, at a junction beyond `front`.
    fn swap(&self, front: Cell, rear: Cell) -> Option<Self> {
        let mut tried = Vec::new();
        while tried.len() < JUNCTIONS {
            let is_junction = |cell| self.passable_sides(cell).count() >= 3 && !tried.contains(&cell);
            let cells = self.search(front, |cell| cell != rear && self.is_passable(cell), is_junction)?;
            if let Some(swapped) = self.clone().swap_at_end_of(&cells, rear) {
                return Some(swapped);
            }
            tried.extend(cells.last());
        }
        None
    }

    fn swap_at_end_of(mut self, cells: &[Cell], mut rear: Cell) -> Option<Self> {
        for pair in cells.windows(2) {
            self.clear(pair[1], &[pair[0], rear], |_| true)?;
            self.walk(pair)?;
            self.walk(&[rear, pair[0]])?;
            rear = pair[0];
        }
        let junction = *cells.last()?;
        let mut pinned = vec![junction, rear];
        for side in self.passable_sides(junction).filter(|&side| side != rear).collect::<Vec<_>>() {
            if pinned.len() < 4 && self.clear(side, &pinned, |_| true).is_some() {
                pinned.push(side);
            }
        }
        let [_, _, first_bay, second_bay] = pinned[..] else { return None };
        self.walk(&[junction, first_bay])?;
        self.walk(&[rear, junction, second_bay])?;
        self.walk(&[first_bay, junction, rear])?;
        if self.occupant(second_bay) == Some(self.leader) {
            self.walk(&[second_bay, junction])?;
        }
        Some(self)
    }
}
