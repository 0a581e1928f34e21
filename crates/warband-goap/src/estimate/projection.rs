//! Builds one pattern table: the exact cost to the goal if only a few variables counted.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::STEP;
use super::prices::Price;
use super::table::Table;
use crate::domain::Change;
use crate::lists::{FIRST_ROOM, Lists};
use crate::task::{Need, Operators, Outline, Task};

/// A table being built. It covers only the combinations that can be reached from the start.
#[derive(Clone, Debug, Default)]
pub(super) struct Projection {
    table: Table,
    size: usize,
    phase: Phase,
    /// One for each group of the task's operators that look alike here.
    operators: Operators,
    groups: Lists<u32>,
    /// By group: the least cost of its operators, and how much of that the table turns out to need.
    costs: Vec<f64>,
    needed: Vec<f64>,
    goal: Vec<Need>,
    /// The prices whose leftovers this table charges for.
    leftovers: Vec<Price>,
    /// The states reached, one after another, with other variables at 0.
    reached: Vec<u64>,
    /// The places where the goal holds, each with its charge for leftovers.
    goals: Vec<(u32, f64)>,
    /// By place: the latest edge into it.
    last_edge: Vec<u32>,
    edges: Vec<Edge>,
    nearest: BinaryHeap<Reverse<(u64, u32)>>,
}

#[derive(Clone, Copy, Debug, Default)]
enum Phase {
    #[default]
    Allocate,
    /// From this word of `reached`.
    Explore(usize),
    /// From this entry of `goals`.
    Seed(usize),
    Solve,
    /// From this place.
    Saturate(usize),
}

#[derive(Clone, Copy, Debug)]
struct Edge {
    from: u32,
    group: u32,
    /// The edge before it into the same place.
    earlier: u32,
}

const UNREACHED: u32 = u32::MAX;
const NO_EDGE: u32 = u32::MAX - 1;

impl Projection {
    /// `costs` is by operator.
    pub(super) fn new(task: &Task, outline: &Outline, pattern: &[u32], costs: &[f64], leftovers: Vec<Price>) -> Self {
        let table = Table::new(task, pattern);
        let mut new = Self {
            size: table.outside + 1,
            goals: vec![(table.outside as u32, 0.0)],
            table,
            leftovers,
            reached: Vec::with_capacity(FIRST_ROOM),
            edges: Vec::with_capacity(FIRST_ROOM),
            nearest: BinaryHeap::with_capacity(FIRST_ROOM),
            ..Self::default()
        };
        new.reached.resize(task.start.len(), 0);
        for variable in pattern.iter().map(|&variable| &task.variables[variable as usize]) {
            variable.field.set(&mut new.reached, variable.field.get(&task.start));
        }
        new.goal = task.goal.iter().copied().filter(|need| pattern.contains(&need.variable)).collect();
        new.group_operators(task, outline, pattern);
        new.take_costs(costs);
        new
    }

    /// Starts again from the states already explored, with what earlier tables left of each operator's cost.
    pub(super) fn solve_again(&mut self, costs: &[f64]) {
        self.take_costs(costs);
        self.table.costs.clear();
        self.phase = Phase::Allocate;
    }

    fn take_costs(&mut self, costs: &[f64]) {
        let cheapest = |group| self.groups[group].iter().map(|&at| costs[at as usize]).fold(f64::INFINITY, f64::min);
        self.costs = (0..self.groups.len() as u32).map(cheapest).collect();
        // Outside a window every operator leads from a cost of 0 to 0, so none can need less than nothing.
        self.needed = vec![if self.table.has_windows() { 0.0 } else { f64::NEG_INFINITY }; self.costs.len()];
    }

    /// The cost of a state, once the table is solved.
    pub(super) fn solved(&self, state: &[u64]) -> Option<f64> {
        matches!(self.phase, Phase::Saturate(_)).then(|| self.table.get(state))
    }

    fn group_operators(&mut self, task: &Task, outline: &Outline, pattern: &[u32]) {
        let mut all = Vec::with_capacity(FIRST_ROOM);
        pattern.iter().for_each(|&variable| all.extend_from_slice(&outline.changers[variable]));
        all.sort();
        all.dedup();
        let (mut needs, mut changes, mut group_needs) = (Lists::default(), Lists::default(), Lists::default());
        for &operator in &all {
            needs.push(outline.needs[operator].iter().copied().filter(|need| pattern.contains(&need.variable)));
            changes.push(outline.changes[operator].iter().copied().filter(|(variable, _)| pattern.contains(variable)));
        }
        let look = |&(_, place): &(u32, u32)| (&changes[place], &needs[place]);
        // Sorting by hash is far quicker than by looks. A collision can only split a group, which does no harm.
        let mut places: Vec<_> =
            (0..all.len() as u32).map(|place| (hash(&changes[place], &needs[place]), place)).collect();
        places.sort_unstable_by_key(|&(hash, place)| u64::from(hash) << 32 | u64::from(place));
        for group in places.chunk_by(|a, b| a.0 == b.0 && look(a) == look(b)) {
            let (changes, needs) = look(&group[0]);
            self.operators.push(&task.variables, needs.iter().copied(), changes.iter().copied());
            self.groups.push(group.iter().map(|&(_, place)| all[place as usize]));
            group_needs.push(needs.iter().copied());
        }
        self.operators.index(&task.variables, &group_needs);
    }

    /// Does a step's worth of work. Returns whether the table is ready for [`finish`](Self::finish).
    pub(super) fn step(&mut self, task: &Task, work: &mut u64) -> bool {
        let until = *work + STEP;
        self.phase = match self.phase {
            Phase::Allocate => self.allocate(work),
            Phase::Explore(next) => self.explore(task, next, work, until),
            Phase::Seed(next) => self.seed(next, work),
            Phase::Solve => self.solve(work, until),
            Phase::Saturate(next) => self.saturate(next, work, until),
        };
        matches!(self.phase, Phase::Saturate(next) if next == self.size)
    }

    /// The table. What it needs of each operator's cost is taken from `costs`, so that later tables can be added to
    /// it (saturated cost partitioning).
    pub(super) fn finish(&mut self, costs: &mut [f64]) -> Table {
        for (group, &needed) in (0..).zip(&self.needed).filter(|(_, needed)| needed.is_finite()) {
            for &operator in &self.groups[group] {
                let left = costs[operator as usize] - needed;
                costs[operator as usize] = if left > 0.0 { left } else { 0.0 };
            }
        }
        std::mem::take(&mut self.table)
    }

    pub(super) fn bytes(&self) -> u64 {
        (self.last_edge.len() + self.edges.len()) as u64 * 12 + self.reached.len() as u64 * 8
    }

    fn allocate(&mut self, work: &mut u64) -> Phase {
        let filled = self.table.costs.len();
        let len = self.size.min(filled + STEP as usize * 4);
        *work += (len - filled) as u64 / 4;
        self.table.costs.reserve_exact(self.size - filled);
        self.table.costs.resize(len, f64::INFINITY);
        if self.last_edge.len() == self.size {
            return if len < self.size { Phase::Allocate } else { Phase::Seed(0) };
        }
        self.last_edge.reserve_exact(self.size - filled);
        self.last_edge.resize(len, UNREACHED);
        if len < self.size {
            return Phase::Allocate;
        }
        self.last_edge[self.table.place(&self.reached)] = NO_EDGE;
        self.last_edge[self.table.outside] = NO_EDGE;
        Phase::Explore(0)
    }

    fn explore(&mut self, task: &Task, mut at: usize, work: &mut u64, until: u64) -> Phase {
        let width = task.start.len();
        let (mut state, mut next, mut found) = (vec![0; width], vec![0; width], vec![0; self.operators.len()]);
        while at < self.reached.len() && *work < until {
            state.copy_from_slice(&self.reached[at..at + width]);
            at += width;
            let from = self.table.place(&state) as u32;
            self.note_if_goal(task, &state, from);
            let (count, finding) = self.operators.applicable(&state, &mut found);
            *work += 3 + finding + count as u64;
            for &group in &found[..count] {
                self.operators.apply(group, &state, &mut next);
                let last = &mut self.last_edge[self.table.place(&next)];
                if *last == UNREACHED {
                    self.reached.extend_from_slice(&next);
                }
                self.edges.push(Edge { from, group, earlier: *last });
                *last = self.edges.len() as u32 - 1;
            }
        }
        if at < self.reached.len() { Phase::Explore(at) } else { Phase::Seed(0) }
    }

    fn note_if_goal(&mut self, task: &Task, state: &[u64], place: u32) {
        if self.goal.iter().all(|need| need.admits(task.variables[need.variable as usize].get(state))) {
            let cost = self.leftovers.iter().fold(0.0, |sum, price| sum + price.left_over(task, state));
            self.goals.push((place, cost));
        }
    }

    fn seed(&mut self, first: usize, work: &mut u64) -> Phase {
        let end = self.goals.len().min(first + STEP as usize);
        for &(place, cost) in &self.goals[first..end] {
            self.table.costs[place as usize] = cost;
            self.nearest.push(Reverse((cost.to_bits(), place)));
        }
        *work += (end - first) as u64;
        if end < self.goals.len() { Phase::Seed(end) } else { Phase::Solve }
    }

    /// Dijkstra's algorithm, backwards from the goal.
    fn solve(&mut self, work: &mut u64, until: u64) -> Phase {
        while *work < until {
            let Some(Reverse((bits, place))) = self.nearest.pop() else { return Phase::Saturate(0) };
            *work += 5;
            if self.table.costs[place as usize].to_bits() != bits {
                continue;
            }
            for edge in edges_from(&self.edges, self.last_edge[place as usize]) {
                let cost = f64::from_bits(bits) + self.costs[edge.group as usize];
                *work += 1;
                if cost < self.table.costs[edge.from as usize] {
                    self.table.costs[edge.from as usize] = cost;
                    self.nearest.push(Reverse((cost.to_bits(), edge.from)));
                }
            }
        }
        Phase::Solve
    }

    fn saturate(&mut self, mut place: usize, work: &mut u64, until: u64) -> Phase {
        while place < self.size && *work < until {
            if self.last_edge[place] == UNREACHED {
                // Only a way from outside a window leads here, and nothing is known of it.
                self.table.costs[place] = 0.0;
            }
            let after = self.table.costs[place];
            *work += 1;
            for edge in edges_from(&self.edges, if after.is_finite() { self.last_edge[place] } else { NO_EDGE }) {
                let (needed, fall) =
                    (&mut self.needed[edge.group as usize], self.table.costs[edge.from as usize] - after);
                *needed = if fall > *needed { fall } else { *needed };
            }
            place += 1;
        }
        Phase::Saturate(place)
    }
}

fn hash(changes: &[(u32, Change)], needs: &[Need]) -> u32 {
    let mix = |hash: u64, variable: u32, value: i64| {
        (hash.rotate_left(23) ^ u64::from(variable) << 40 ^ value as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    };
    let changed = changes.iter().fold(1, |hash, &(variable, change)| match change {
        Change::Set(value) => mix(hash, variable, value),
        Change::Add(amount) => mix(!hash, variable, amount),
    });
    (needs.iter().fold(changed, |hash, need| mix(hash, need.variable, need.min ^ need.max << 20)) >> 32) as u32
}

fn edges_from(edges: &[Edge], last: u32) -> impl Iterator<Item = &Edge> {
    std::iter::successors(edges.get(last as usize), |edge| edges.get(edge.earlier as usize))
}
