//! The bound from prices and pattern tables: dear to build, and then a few look-ups a state.

use super::patterns::Patterns;
use super::prices::Prices;
use super::round::Round;
use super::table::Table;
use super::{Guide, Visit};
use crate::task::{Outline, Task};

/// Tables are built in rounds, each with more room than the last. A node's note is the edition that last judged it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tables {
    prices: Prices,
    patterns: Patterns,
    /// Sets of tables that add up. The highest sum counts.
    sums: Vec<Vec<Table>>,
    /// The memory of `sums`.
    bytes: u64,
    edition: u32,
    /// Whether the latest round was dropped.
    was_in_vain: bool,
    /// Of the next round, in entries.
    room: u64,
    round: Option<Box<Round>>,
}

impl Tables {
    /// Entries in all tables of the first round.
    const FIRST_ROOM: u64 = 1 << 10;
    /// The same where counters matter, which have many values each.
    const FIRST_ROOM_WITH_PRICES: u64 = 1 << 14;
    const GREATEST_ROOM: u64 = 1 << 23;
    /// How many times more room each round has than the last.
    pub(crate) const GROWTH: u64 = 8;
    /// Entries in the table that comes before any round.
    const SKETCH_ROOM: u64 = 512;
    const MOST_SUMS: usize = 2;

    /// Starts on a task, with prices but no tables.
    pub(crate) fn prepare(&mut self, task: &Task, prices: Prices) {
        let room = if prices.list.is_empty() { Self::FIRST_ROOM } else { Self::FIRST_ROOM_WITH_PRICES };
        *self = Self { patterns: Patterns::new(task, &prices), prices, edition: 1, room, ..Self::default() };
    }

    pub(crate) fn prices(&self) -> &Prices {
        &self.prices
    }

    pub(crate) fn has_prices(&self) -> bool {
        !self.prices.list.is_empty()
    }

    pub(crate) fn has_tables(&self) -> bool {
        !self.sums.is_empty()
    }

    /// Whether there is anything to go by.
    pub(crate) fn is_informed(&self) -> bool {
        self.has_prices() || self.has_tables()
    }

    pub(crate) fn last_round_helped(&self) -> bool {
        !self.was_in_vain
    }

    pub(crate) fn is_building(&self) -> bool {
        self.round.is_some()
    }

    /// The most entries that the next round may have, if there is one.
    pub(crate) fn next_room(&self) -> Option<u64> {
        (self.room <= Self::GREATEST_ROOM).then_some(self.room)
    }

    /// Starts on one table over the goal's variables, if that is tiny and knows more than counting them does.
    pub(crate) fn begin_sketch(&mut self, task: &Task) {
        let pattern: Vec<u32> = task.goal.iter().map(|need| need.variable).collect();
        let values = pattern.iter().map(|&variable| task.variables[variable as usize].max as u64 + 1);
        let size = values.clone().fold(1, u64::saturating_mul);
        if !self.has_prices() && size <= Self::SKETCH_ROOM && values.max() > Some(2) {
            self.round = Some(Box::new(Round::of_one(task, &self.prices, pattern)));
        }
    }

    pub(crate) fn begin_round(&mut self, task: &Task) {
        self.round = Some(Box::new(Round::new(task, &self.patterns, &self.prices, self.room, self.sums.is_empty())));
        self.room *= Self::GROWTH;
    }

    /// Drops the round under way, and builds no more.
    pub(crate) fn stop_building(&mut self) {
        (self.round, self.room) = (None, u64::MAX);
    }

    /// Does one step of the round under way.
    pub(crate) fn build(&mut self, task: &Task, outline: &Outline, work: &mut u64) {
        *work += 1;
        if let Some(tables) = self.round.as_mut().and_then(|round| round.step(task, outline, &self.patterns, work)) {
            self.adopt(task, tables);
        }
    }

    /// Takes up a finished set, unless it knows no more of the start than a smaller one.
    fn adopt(&mut self, task: &Task, tables: Vec<Table>) {
        self.round = None;
        self.was_in_vain = self.sums.last().is_some_and(|last| sum(&tables, &task.start) <= sum(last, &task.start));
        if !self.was_in_vain {
            self.sums.drain(..(self.sums.len() + 1).saturating_sub(Self::MOST_SUMS));
            self.sums.push(tables);
            self.bytes = self.sums.iter().flatten().map(Table::bytes).sum();
            self.edition += 1;
        }
    }

    /// The memory of the round under way.
    pub(crate) fn building_bytes(&self) -> u64 {
        self.round.as_ref().map_or(0, |round| round.bytes())
    }

    #[inline(always)]
    fn estimate(&self, task: &Task, state: &[u64], work: &mut u64) -> f64 {
        let mut best = 0.0;
        for tables in &self.sums {
            let total = sum(tables, state);
            best = if total > best { total } else { best };
            *work += tables.len() as u64 / 2;
        }
        *work += 1;
        if self.has_prices() { self.prices.bound(task, state, best, work) } else { best }
    }
}

#[inline]
fn sum(tables: &[Table], state: &[u64]) -> f64 {
    tables.iter().fold(0.0, |sum, table| sum + table.get(state))
}

impl Guide for Tables {
    #[inline]
    fn glance(&mut self, task: &Task, _: u32, state: &[u64], work: &mut u64) -> f64 {
        self.estimate(task, state, work)
    }

    fn bytes(&self) -> u64 {
        self.bytes
    }

    fn first_note(&self) -> u32 {
        self.edition
    }

    #[inline]
    fn sharpen(&mut self, task: &Task, visit: Visit<'_>, work: &mut u64) -> Option<f64> {
        let is_stale = std::mem::replace(visit.note, self.edition) != self.edition;
        Some(if is_stale { self.estimate(task, visit.state, work) } else { 0.0 })
    }
}
