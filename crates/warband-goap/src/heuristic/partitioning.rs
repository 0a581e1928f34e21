//! Builds one set of additive pattern databases by saturated cost partitioning, a slice of work at a time.

use super::patterns::{self, Patterns};
use super::pdb::PatternDatabase;
use super::potentials::{Potential, Potentials};
use super::projection::Projection;
use crate::task::{SearchTask, TaskStructure};

/// Tables take their share of the operators' costs in turn. Small ones go first, since they need little and lose most
/// without it. The others are first solved with the remaining costs, and then go in order of their estimate for the
/// start state.
#[derive(Clone, Debug, Default)]
pub(super) struct CostPartitioning {
    /// Entries in one table.
    room: u64,
    is_tight: bool,
    /// The seeds that have not been grown yet.
    seeds: Vec<u32>,
    /// The patterns that have not been started yet, the smallest last.
    patterns: Vec<(u64, Vec<u32>)>,
    trying: Option<Projection>,
    /// The solved projections that wait for their share, each with its estimate for the start state, the highest last.
    tried: Vec<(f64, Projection)>,
    saturating: Option<Projection>,
    built: Vec<PatternDatabase>,
    /// How many tables had been built when the others were tried.
    built_when_tried: usize,
    /// By operator: the cost that the built tables have left.
    costs: Vec<f64>,
    /// The potentials whose leftovers no table charges for yet.
    leftovers: Vec<Potential>,
    /// The memory of `tried` and `built`.
    bytes: u64,
}

impl CostPartitioning {
    /// A round whose tables have about `room` entries in all.
    pub(super) fn new(
        task: &SearchTask,
        patterns: &Patterns,
        potentials: &Potentials,
        room: u64,
        is_tight: bool,
    ) -> Self {
        let seeds = patterns.seeds.clone();
        let costs = potentials.reduced.clone();
        let leftovers = potentials.list.iter().copied().filter(|potential| potential.is_charged(task)).collect();
        Self { room: room * 2 / (seeds.len() as u64 + 1), is_tight, seeds, costs, leftovers, ..Self::default() }
    }

    /// A round of one table.
    pub(super) fn of_one(task: &SearchTask, potentials: &Potentials, pattern: Vec<u32>) -> Self {
        let mut round = Self { costs: potentials.reduced.clone(), ..Self::default() };
        round.add(task, pattern);
        round
    }

    /// Does one slice of work, and returns the tables if that was the last.
    pub(super) fn step(
        &mut self,
        task: &SearchTask,
        structure: &TaskStructure,
        patterns: &Patterns,
        work: &mut u64,
    ) -> Option<Vec<PatternDatabase>> {
        if let Some(seed) = self.seeds.pop() {
            self.add(task, patterns.grow(task, structure, seed, self.room, self.is_tight, work));
        } else if self.saturating.is_none() && (self.trying.is_some() || !self.patterns.is_empty()) {
            self.try_pattern(task, structure, work);
        } else if self.saturating.is_some() || !self.tried.is_empty() {
            self.saturate(task, work);
        } else {
            return Some(std::mem::take(&mut self.built));
        }
        None
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes + self.trying.iter().chain(&self.saturating).map(Projection::bytes).sum::<u64>()
    }

    fn add(&mut self, task: &SearchTask, pattern: Vec<u32>) {
        let size = pattern.iter().map(|&variable| patterns::size(task, variable)).product();
        let entry = (size, pattern);
        if let (Err(place), 2..) = (self.patterns.binary_search_by(|other| entry.cmp(other)), size) {
            self.patterns.insert(place, entry);
        }
    }

    fn try_pattern(&mut self, task: &SearchTask, structure: &TaskStructure, work: &mut u64) {
        if let Some(mut projection) = self.trying.take() {
            projection.step(task, work);
            let Some(cost) = projection.solved(&task.start) else { return self.trying = Some(projection) };
            self.bytes += projection.bytes();
            self.tried.insert(self.tried.partition_point(|&(other, _)| other <= cost), (cost, projection));
        } else if let Some((size, pattern)) = self.patterns.pop() {
            let leftovers = self.leftovers.extract_if(.., |potential| pattern.contains(&potential.variable)).collect();
            *work += 100 + 6 * pattern.iter().map(|&variable| structure.changers[variable].len() as u64).sum::<u64>();
            let is_alone = self.patterns.is_empty() && self.tried.is_empty();
            let next = if is_alone || size * 4 <= self.room { &mut self.saturating } else { &mut self.trying };
            *next = Some(Projection::new(task, structure, &pattern, &self.costs, leftovers));
            self.built_when_tried = self.built.len();
        }
    }

    fn saturate(&mut self, task: &SearchTask, work: &mut u64) {
        if let Some(projection) = &mut self.saturating {
            if projection.step(task, work) {
                let table = projection.finish(&mut self.costs);
                self.bytes += table.bytes();
                self.built.push(table);
                self.saturating = None;
            }
        } else if let Some((_, mut projection)) = self.tried.pop() {
            self.bytes -= projection.bytes();
            if self.built.len() > self.built_when_tried {
                projection.solve_again(&self.costs);
            }
            self.saturating = Some(projection);
        }
    }
}
