//! Builds one pattern database: the exact cost to the goal in the task's projection onto a few variables.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::SLICE_WORK;
use super::pdb::PatternDatabase;
use super::potentials::Potential;
use crate::domain::FactChange;
use crate::lists::{FIRST_ROOM, FlatLists};
use crate::task::{Operators, SearchTask, TaskStructure, VariableBound};

/// A table being built. It covers only the combinations that can be reached from the start.
#[derive(Clone, Debug, Default)]
pub(super) struct Projection {
    table: PatternDatabase,
    size: usize,
    phase: ProjectionPhase,
    /// One abstract operator for each group of the task's operators that are identical in the projection.
    operators: Operators,
    groups: FlatLists<u32>,
    /// By group: the least cost of its operators, and its saturated cost, which is the part that the table needs.
    costs: Vec<f64>,
    saturated: Vec<f64>,
    goal: Vec<VariableBound>,
    /// The potentials whose leftovers this table charges for.
    leftovers: Vec<Potential>,
    /// The states reached, one after another, with other variables at 0.
    reached: Vec<u64>,
    /// The indices of the abstract goal states, each with its charge for leftovers.
    goals: Vec<(u32, f64)>,
    /// By state index: the head of the linked list of edges into it.
    last_edge: Vec<u32>,
    edges: Vec<AbstractEdge>,
    nearest: BinaryHeap<Reverse<(u64, u32)>>,
}

#[derive(Clone, Copy, Debug, Default)]
enum ProjectionPhase {
    #[default]
    Allocate,
    /// Generates the abstract states, continuing from this word of `reached`.
    Explore(usize),
    /// Queues the goal states, continuing from this entry of `goals`.
    Seed(usize),
    Solve,
    /// Computes the saturated costs, continuing from this state index.
    Saturate(usize),
}

#[derive(Clone, Copy, Debug)]
struct AbstractEdge {
    from: u32,
    group: u32,
    /// The previous edge into the same state.
    earlier: u32,
}

const UNREACHED: u32 = u32::MAX;
const NO_EDGE: u32 = u32::MAX - 1;

impl Projection {
    /// `costs` is by operator.
    pub(super) fn new(
        task: &SearchTask,
        structure: &TaskStructure,
        pattern: &[u32],
        costs: &[f64],
        leftovers: Vec<Potential>,
    ) -> Self {
        let table = PatternDatabase::new(task, pattern);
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
        new.group_operators(task, structure, pattern);
        new.take_costs(costs);
        new
    }

    /// Starts again from the states already explored, with what earlier tables left of each operator's cost.
    pub(super) fn solve_again(&mut self, costs: &[f64]) {
        self.take_costs(costs);
        self.table.costs.clear();
        self.phase = ProjectionPhase::Allocate;
    }

    fn take_costs(&mut self, costs: &[f64]) {
        let cheapest = |group| self.groups[group].iter().map(|&at| costs[at as usize]).fold(f64::INFINITY, f64::min);
        self.costs = (0..self.groups.len() as u32).map(cheapest).collect();
        // Outside a window every operator leads from an estimate of 0 to 0, so no saturated cost can be negative.
        self.saturated = vec![if self.table.has_windows() { 0.0 } else { f64::NEG_INFINITY }; self.costs.len()];
    }

    /// The cost of a state, once the table is solved.
    pub(super) fn solved(&self, state: &[u64]) -> Option<f64> {
        matches!(self.phase, ProjectionPhase::Saturate(_)).then(|| self.table.get(state))
    }

    fn group_operators(&mut self, task: &SearchTask, structure: &TaskStructure, pattern: &[u32]) {
        let mut all = Vec::with_capacity(FIRST_ROOM);
        pattern.iter().for_each(|&variable| all.extend_from_slice(&structure.changers[variable]));
        all.sort();
        all.dedup();
        let mut needs = FlatLists::default();
        let mut changes = FlatLists::default();
        let mut group_needs = FlatLists::default();
        for &operator in &all {
            needs.push(structure.needs[operator].iter().copied().filter(|need| pattern.contains(&need.variable)));
            changes
                .push(structure.changes[operator].iter().copied().filter(|(variable, _)| pattern.contains(variable)));
        }
        let signature = |&(_, place): &(u32, u32)| (&changes[place], &needs[place]);
        // Sorting by a hash is much faster than comparing preconditions and effects. A collision can only split a group
        // in two, which does not change the result.
        let mut places: Vec<_> =
            (0..all.len() as u32).map(|place| (hash(&changes[place], &needs[place]), place)).collect();
        places.sort_unstable_by_key(|&(hash, place)| u64::from(hash) << 32 | u64::from(place));
        for group in places.chunk_by(|a, b| a.0 == b.0 && signature(a) == signature(b)) {
            let (changes, needs) = signature(&group[0]);
            self.operators.push(&task.variables, needs.iter().copied(), changes.iter().copied());
            self.groups.push(group.iter().map(|&(_, place)| all[place as usize]));
            group_needs.push(needs.iter().copied());
        }
        self.operators.index(&task.variables, &group_needs);
    }

    /// Does one slice of work. Returns whether the table is ready for [`finish`](Self::finish).
    pub(super) fn step(&mut self, task: &SearchTask, work: &mut u64) -> bool {
        let until = *work + SLICE_WORK;
        self.phase = match self.phase {
            ProjectionPhase::Allocate => self.allocate(work),
            ProjectionPhase::Explore(next) => self.explore(task, next, work, until),
            ProjectionPhase::Seed(next) => self.seed(next, work),
            ProjectionPhase::Solve => self.solve(work, until),
            ProjectionPhase::Saturate(next) => self.saturate(next, work, until),
        };
        matches!(self.phase, ProjectionPhase::Saturate(next) if next == self.size)
    }

    /// Returns the table, and subtracts its saturated costs from `costs`, so that the sum with later tables is
    /// admissible (saturated cost partitioning).
    pub(super) fn finish(&mut self, costs: &mut [f64]) -> PatternDatabase {
        for (group, &saturated) in (0..).zip(&self.saturated).filter(|(_, saturated)| saturated.is_finite()) {
            for &operator in &self.groups[group] {
                let left = costs[operator as usize] - saturated;
                costs[operator as usize] = if left > 0.0 { left } else { 0.0 };
            }
        }
        std::mem::take(&mut self.table)
    }

    pub(super) fn bytes(&self) -> u64 {
        (self.last_edge.len() + self.edges.len()) as u64 * 12 + self.reached.len() as u64 * 8
    }

    fn allocate(&mut self, work: &mut u64) -> ProjectionPhase {
        let filled = self.table.costs.len();
        let len = self.size.min(filled + SLICE_WORK as usize * 4);
        *work += (len - filled) as u64 / 4;
        self.table.costs.reserve_exact(self.size - filled);
        self.table.costs.resize(len, f64::INFINITY);
        if self.last_edge.len() == self.size {
            return if len < self.size { ProjectionPhase::Allocate } else { ProjectionPhase::Seed(0) };
        }
        self.last_edge.reserve_exact(self.size - filled);
        self.last_edge.resize(len, UNREACHED);
        if len < self.size {
            return ProjectionPhase::Allocate;
        }
        self.last_edge[self.table.index_of(&self.reached)] = NO_EDGE;
        self.last_edge[self.table.outside] = NO_EDGE;
        ProjectionPhase::Explore(0)
    }

    fn explore(&mut self, task: &SearchTask, mut at: usize, work: &mut u64, until: u64) -> ProjectionPhase {
        let width = task.start.len();
        let mut state = vec![0; width];
        let mut next = vec![0; width];
        let mut found = vec![0; self.operators.len()];
        while at < self.reached.len() && *work < until {
            state.copy_from_slice(&self.reached[at..at + width]);
            at += width;
            let from = self.table.index_of(&state) as u32;
            self.note_if_goal(task, &state, from);
            let (count, finding) = self.operators.applicable(&state, &mut found);
            *work += 3 + finding + count as u64;
            for &group in &found[..count] {
                self.operators.apply(group, &state, &mut next);
                let last = &mut self.last_edge[self.table.index_of(&next)];
                if *last == UNREACHED {
                    self.reached.extend_from_slice(&next);
                }
                self.edges.push(AbstractEdge { from, group, earlier: *last });
                *last = self.edges.len() as u32 - 1;
            }
        }
        if at < self.reached.len() { ProjectionPhase::Explore(at) } else { ProjectionPhase::Seed(0) }
    }

    fn note_if_goal(&mut self, task: &SearchTask, state: &[u64], place: u32) {
        if self.goal.iter().all(|need| need.admits(task.variables[need.variable as usize].get(state))) {
            let cost = self.leftovers.iter().fold(0.0, |sum, potential| sum + potential.left_over(task, state));
            self.goals.push((place, cost));
        }
    }

    fn seed(&mut self, first: usize, work: &mut u64) -> ProjectionPhase {
        let end = self.goals.len().min(first + SLICE_WORK as usize);
        for &(place, cost) in &self.goals[first..end] {
            self.table.costs[place as usize] = cost;
            self.nearest.push(Reverse((cost.to_bits(), place)));
        }
        *work += (end - first) as u64;
        if end < self.goals.len() { ProjectionPhase::Seed(end) } else { ProjectionPhase::Solve }
    }

    /// Dijkstra's algorithm, backwards from the goal.
    fn solve(&mut self, work: &mut u64, until: u64) -> ProjectionPhase {
        while *work < until {
            let Some(Reverse((bits, place))) = self.nearest.pop() else { return ProjectionPhase::Saturate(0) };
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
        ProjectionPhase::Solve
    }

    fn saturate(&mut self, mut place: usize, work: &mut u64, until: u64) -> ProjectionPhase {
        while place < self.size && *work < until {
            if self.last_edge[place] == UNREACHED {
                // This state is reachable only through states outside a window, so the only safe estimate is 0.
                self.table.costs[place] = 0.0;
            }
            let after = self.table.costs[place];
            *work += 1;
            for edge in edges_from(&self.edges, if after.is_finite() { self.last_edge[place] } else { NO_EDGE }) {
                let saturated = &mut self.saturated[edge.group as usize];
                let fall = self.table.costs[edge.from as usize] - after;
                *saturated = if fall > *saturated { fall } else { *saturated };
            }
            place += 1;
        }
        ProjectionPhase::Saturate(place)
    }
}

fn hash(changes: &[(u32, FactChange)], needs: &[VariableBound]) -> u32 {
    let mix = |hash: u64, variable: u32, value: i64| {
        (hash.rotate_left(23) ^ u64::from(variable) << 40 ^ value as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    };
    let changed = changes.iter().fold(1, |hash, &(variable, change)| match change {
        FactChange::Set(value) => mix(hash, variable, value),
        FactChange::Add(amount) => mix(!hash, variable, amount),
    });
    (needs.iter().fold(changed, |hash, need| mix(hash, need.variable, need.min ^ need.max << 20)) >> 32) as u32
}

fn edges_from(edges: &[AbstractEdge], last: u32) -> impl Iterator<Item = &AbstractEdge> {
    std::iter::successors(edges.get(last as usize), |edge| edges.get(edge.earlier as usize))
}
