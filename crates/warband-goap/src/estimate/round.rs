//! Builds one set of pattern tables that add up, a step at a time.

use super::patterns::{self, Patterns};
use super::prices::{Price, Prices};
use super::projection::Projection;
use super::table::Table;
use crate::task::{Outline, Task};

/// Tables claim the operators' costs in turn. Small ones go first, since they need little and lose most if that is
/// gone. The others are first tried at the costs that remain, and go in order of what they know of the start.
#[derive(Clone, Debug, Default)]
pub(super) struct Round {
    /// Entries in one table.
    room: u64,
    is_tight: bool,
    /// The seeds that have not been grown yet.
    seeds: Vec<u32>,
    /// The patterns that have not been taken up yet, the smallest last.
    patterns: Vec<(u64, Vec<u32>)>,
    trying: Option<Projection>,
    /// Each with its cost of the start, the highest last.
    tried: Vec<(f64, Projection)>,
    claiming: Option<Projection>,
    built: Vec<Table>,
    /// How many tables had been built when the others were tried.
    untouched: usize,
    /// By operator: the cost that the built tables have left.
    costs: Vec<f64>,
    /// The prices whose leftovers no table charges for yet.
    leftovers: Vec<Price>,
    /// The memory of `tried` and `built`.
    bytes: u64,
}

impl Round {
    /// A round whose tables have about `room` entries in all.
    pub(super) fn new(task: &Task, patterns: &Patterns, prices: &Prices, room: u64, is_tight: bool) -> Self {
        let (seeds, costs) = (patterns.seeds.clone(), prices.reduced.clone());
        let leftovers = prices.list.iter().copied().filter(|price| price.is_charged(task)).collect();
        Self { room: room * 2 / (seeds.len() as u64 + 1), is_tight, seeds, costs, leftovers, ..Self::default() }
    }

    /// A round of one table.
    pub(super) fn of_one(task: &Task, prices: &Prices, pattern: Vec<u32>) -> Self {
        let mut round = Self { costs: prices.reduced.clone(), ..Self::default() };
        round.add(task, pattern);
        round
    }

    /// Does one step, and gives the tables if that was the last.
    pub(super) fn step(
        &mut self,
        task: &Task,
        outline: &Outline,
        patterns: &Patterns,
        work: &mut u64,
    ) -> Option<Vec<Table>> {
        if let Some(seed) = self.seeds.pop() {
            self.add(task, patterns.grow(task, outline, seed, self.room, self.is_tight, work));
        } else if self.claiming.is_none() && (self.trying.is_some() || !self.patterns.is_empty()) {
            self.try_pattern(task, outline, work);
        } else if self.claiming.is_some() || !self.tried.is_empty() {
            self.claim(task, work);
        } else {
            return Some(std::mem::take(&mut self.built));
        }
        None
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes + self.trying.iter().chain(&self.claiming).map(Projection::bytes).sum::<u64>()
    }

    fn add(&mut self, task: &Task, pattern: Vec<u32>) {
        let size = pattern.iter().map(|&variable| patterns::size(task, variable)).product();
        let entry = (size, pattern);
        if let (Err(place), 2..) = (self.patterns.binary_search_by(|other| entry.cmp(other)), size) {
            self.patterns.insert(place, entry);
        }
    }

    fn try_pattern(&mut self, task: &Task, outline: &Outline, work: &mut u64) {
        if let Some(mut projection) = self.trying.take() {
            projection.step(task, work);
            let Some(cost) = projection.solved(&task.start) else { return self.trying = Some(projection) };
            self.bytes += projection.bytes();
            self.tried.insert(self.tried.partition_point(|&(other, _)| other <= cost), (cost, projection));
        } else if let Some((size, pattern)) = self.patterns.pop() {
            let leftovers = self.leftovers.extract_if(.., |price| pattern.contains(&price.variable)).collect();
            *work += 100 + 6 * pattern.iter().map(|&variable| outline.changers[variable].len() as u64).sum::<u64>();
            let is_alone = self.patterns.is_empty() && self.tried.is_empty();
            let next = if is_alone || size * 4 <= self.room { &mut self.claiming } else { &mut self.trying };
            *next = Some(Projection::new(task, outline, &pattern, &self.costs, leftovers));
            self.untouched = self.built.len();
        }
    }

    fn claim(&mut self, task: &Task, work: &mut u64) {
        if let Some(projection) = &mut self.claiming {
            if projection.step(task, work) {
                let table = projection.finish(&mut self.costs);
                self.bytes += table.bytes();
                self.built.push(table);
                self.claiming = None;
            }
        } else if let Some((_, mut projection)) = self.tried.pop() {
            self.bytes -= projection.bytes();
            if self.built.len() > self.untouched {
                projection.solve_again(&self.costs);
            }
            self.claiming = Some(projection);
        }
    }
}
