//! The heuristic of potentials plus pattern databases. It is expensive to build, and then takes a few look-ups a state.

use super::partitioning::CostPartitioning;
use super::patterns::Patterns;
use super::pdb::PatternDatabase;
use super::potentials::Potentials;
use super::{Heuristic, NodeVisit};
use crate::task::{SearchTask, TaskStructure};

/// Tables are built in rounds, each larger than the last. A node's tag is the version of the tables that last evaluated
/// it.
#[derive(Clone, Debug, Default)]
pub(crate) struct PdbSums {
    potentials: Potentials,
    patterns: Patterns,
    /// Sets of additive tables. The estimate is the highest of their sums.
    sums: Vec<Vec<PatternDatabase>>,
    /// The memory of `sums`.
    bytes: u64,
    version: u32,
    /// Whether the latest round was dropped.
    was_discarded: bool,
    /// The size of the next round, in entries.
    room: u64,
    round: Option<Box<CostPartitioning>>,
}

impl PdbSums {
    /// Entries in all tables of the first round.
    const FIRST_ROOM: u64 = 1 << 10;
    /// The size of the first round when there are potentials. It is larger because counters have many values.
    const FIRST_ROOM_WITH_POTENTIALS: u64 = 1 << 14;
    const MAX_ROOM: u64 = 1 << 23;
    /// How many times more room each round has than the last.
    pub(crate) const GROWTH: u64 = 8;
    /// The most entries in the table over the goal's variables, which is built before any round.
    const GOAL_TABLE_SIZE: u64 = 512;
    const MAX_SUMS: usize = 2;

    /// Starts on a task, with potentials but no tables.
    pub(crate) fn prepare(&mut self, task: &SearchTask, potentials: Potentials) {
        let room = if potentials.list.is_empty() { Self::FIRST_ROOM } else { Self::FIRST_ROOM_WITH_POTENTIALS };
        *self = Self { patterns: Patterns::new(task, &potentials), potentials, version: 1, room, ..Self::default() };
    }

    pub(crate) fn potentials(&self) -> &Potentials {
        &self.potentials
    }

    pub(crate) fn has_potentials(&self) -> bool {
        !self.potentials.list.is_empty()
    }

    pub(crate) fn has_tables(&self) -> bool {
        !self.sums.is_empty()
    }

    /// Whether there are any potentials or tables, without which every estimate is 0.
    pub(crate) fn is_informed(&self) -> bool {
        self.has_potentials() || self.has_tables()
    }

    pub(crate) fn last_round_helped(&self) -> bool {
        !self.was_discarded
    }

    pub(crate) fn is_building(&self) -> bool {
        self.round.is_some()
    }

    /// The most entries that the next round may have, if there is one.
    pub(crate) fn next_room(&self) -> Option<u64> {
        (self.room <= Self::MAX_ROOM).then_some(self.room)
    }

    /// Starts on one table over the goal's variables, if that is tiny and more informed than the goal count.
    pub(crate) fn begin_goal_table(&mut self, task: &SearchTask) {
        let pattern: Vec<u32> = task.goal.iter().map(|need| need.variable).collect();
        let values = pattern.iter().map(|&variable| task.variables[variable as usize].max as u64 + 1);
        let size = values.clone().fold(1, u64::saturating_mul);
        if !self.has_potentials() && size <= Self::GOAL_TABLE_SIZE && values.max() > Some(2) {
            self.round = Some(Box::new(CostPartitioning::of_one(task, &self.potentials, pattern)));
        }
    }

    pub(crate) fn begin_round(&mut self, task: &SearchTask) {
        self.round = Some(Box::new(CostPartitioning::new(
            task,
            &self.patterns,
            &self.potentials,
            self.room,
            self.sums.is_empty(),
        )));
        self.room *= Self::GROWTH;
    }

    /// Drops the round under way, and builds no more.
    pub(crate) fn stop_building(&mut self) {
        (self.round, self.room) = (None, u64::MAX);
    }

    /// Does one step of the round under way.
    pub(crate) fn build(&mut self, task: &SearchTask, structure: &TaskStructure, work: &mut u64) {
        *work += 1;
        if let Some(tables) = self.round.as_mut().and_then(|round| round.step(task, structure, &self.patterns, work)) {
            self.adopt(task, tables);
        }
    }

    /// Adopts a finished set, unless its estimate for the start state is no better than that of the previous set.
    fn adopt(&mut self, task: &SearchTask, tables: Vec<PatternDatabase>) {
        self.round = None;
        self.was_discarded = self.sums.last().is_some_and(|last| sum(&tables, &task.start) <= sum(last, &task.start));
        if !self.was_discarded {
            self.sums.drain(..(self.sums.len() + 1).saturating_sub(Self::MAX_SUMS));
            self.sums.push(tables);
            self.bytes = self.sums.iter().flatten().map(PatternDatabase::bytes).sum();
            self.version += 1;
        }
    }

    /// The memory of the round under way.
    pub(crate) fn building_bytes(&self) -> u64 {
        self.round.as_ref().map_or(0, |round| round.bytes())
    }

    #[inline(always)]
    fn estimate(&self, task: &SearchTask, state: &[u64], work: &mut u64) -> f64 {
        let mut best = 0.0;
        for tables in &self.sums {
            let total = sum(tables, state);
            best = if total > best { total } else { best };
            *work += tables.len() as u64 / 2;
        }
        *work += 1;
        if self.has_potentials() { self.potentials.bound(task, state, best, work) } else { best }
    }
}

#[inline]
fn sum(tables: &[PatternDatabase], state: &[u64]) -> f64 {
    tables.iter().fold(0.0, |sum, table| sum + table.get(state))
}

impl Heuristic for PdbSums {
    #[inline]
    fn estimate_successor(&mut self, task: &SearchTask, _: u32, state: &[u64], work: &mut u64) -> f64 {
        self.estimate(task, state, work)
    }

    fn bytes(&self) -> u64 {
        self.bytes
    }

    fn initial_tag(&self) -> u32 {
        self.version
    }

    #[inline]
    fn refine(&mut self, task: &SearchTask, visit: NodeVisit<'_>, work: &mut u64) -> Option<f64> {
        let is_stale = std::mem::replace(visit.tag, self.version) != self.version;
        Some(if is_stale { self.estimate(task, visit.state, work) } else { 0.0 })
    }
}
