//! A portfolio of stronger heuristics, for requests that a short search with the goal count does not solve.
//!
//! Two A* searches take turns: one with pattern databases, and one with LM-cut. If the request accepts a suboptimal
//! plan, a greedier third search looks for one.

use super::astar::AStar;
use super::schedule::{PortfolioSchedule, SearchStrategy};
use super::slice::{SearchEnd, SearchSlice};
use crate::domain::CompiledDomain;
use crate::heuristic::{GoalCount, Heuristic, LmCut, PdbSums, Potentials};
use crate::task::{SearchTask, TaskStructure};

/// The forward search that every request starts with. The portfolio continues it with pattern databases.
#[derive(Clone, Debug, Default)]
pub(super) struct ForwardSearch {
    pub task: SearchTask,
    pub goal_count: GoalCount,
    pub search: AStar,
}

/// The two heuristics, the LM-cut search, and the schedule that shares work between the searches.
#[derive(Clone, Debug, Default)]
pub(super) struct Portfolio {
    /// The search that uses LM-cut.
    search: AStar,
    /// A greedier search for any plan. That plan is accepted once another search proves that its cost is within the
    /// factor.
    greedy: AStar,
    /// The best plan that the greedy search has found: its cost, and its operators, last first.
    incumbent: Option<(f64, Vec<u32>)>,
    /// The only search left, once memory has run short.
    survivor: Option<SearchStrategy>,
    /// The work of both searches.
    searched: u64,
    phase: PortfolioPhase,
    structure: TaskStructure,
    tables: PdbSums,
    landmarks: LmCut,
    /// Whether the LM-cut search has been set up.
    has_lm_cut: bool,
    schedule: PortfolioSchedule,
    /// The work that the latest round of tables took, or 0.
    building: u64,
    factor: f64,
}

#[derive(Clone, Copy, Debug, Default)]
enum PortfolioPhase {
    #[default]
    ComputePotentials,
    GoalTable,
    /// A round of tables is being built.
    Build,
    /// The greedy search runs until the work reaches this.
    Greedy(u64),
    /// One search's turn, from one amount of work to another.
    Turn {
        strategy: SearchStrategy,
        since: u64,
        until: u64,
    },
}

impl Portfolio {
    /// The work of one turn, in units.
    const TURN: u64 = 500;
    /// The weight of the greedy search's estimates, relative to that of the other searches; 1 or more.
    const GREEDY_WEIGHT: f64 = 1.5;

    pub(super) fn clear_count(&mut self) {
        (self.search.expanded, self.greedy.expanded) = (0, 0);
    }

    pub(super) fn expanded(&self) -> u64 {
        self.search.expanded + self.greedy.expanded
    }

    /// Takes over a task from the plain search.
    pub(super) fn begin(&mut self, model: &CompiledDomain, forward: &mut ForwardSearch, factor: f64, work: &mut u64) {
        if forward.task.analyse(model, &mut self.structure) {
            forward.search.start(&forward.task, factor);
        }
        *work += 10 + 2 * self.structure.size();
        (self.phase, self.has_lm_cut, self.building, self.factor) =
            (PortfolioPhase::ComputePotentials, false, 0, factor);
        (self.incumbent, self.survivor, self.searched) = (None, None, 0);
        self.schedule.reset();
    }

    /// Does some work, within `slice`. If the search ends with a plan, `plan` gets its operators, last first.
    pub(super) fn advance(
        &mut self,
        forward: &mut ForwardSearch,
        slice: SearchSlice,
        plan: &mut Vec<u32>,
        work: &mut u64,
    ) -> Option<SearchEnd> {
        match self.phase {
            PortfolioPhase::ComputePotentials => {
                *work += 10;
                self.tables.prepare(&forward.task, Potentials::new(&forward.task, &self.structure, work));
                self.tables.begin_goal_table(&forward.task);
                self.phase = PortfolioPhase::GoalTable;
            }
            PortfolioPhase::GoalTable if self.tables.is_building() => self.build(&forward.task, slice, work),
            PortfolioPhase::GoalTable => {
                *work += 1;
                // The search with pattern databases gets a head start: about the cost of setting up LM-cut and
                // evaluating a few nodes with it.
                let each = if self.tables.has_tables() { 32 } else { 4 };
                self.phase = PortfolioPhase::Turn {
                    strategy: SearchStrategy::PdbSums,
                    since: *work,
                    until: *work + 1 + each * self.structure.size(),
                };
            }
            PortfolioPhase::Build => {
                let before = *work;
                self.build(&forward.task, slice, work);
                if !self.tables.is_building() {
                    self.schedule.level();
                    self.phase = self.start_greedy(&forward.task, SearchStrategy::PdbSums, *work);
                }
                self.building += *work - before;
            }
            PortfolioPhase::Greedy(until) => self.run_greedy(forward, slice, until, work),
            PortfolioPhase::Turn { strategy, since, until } if *work >= until => {
                self.end_turn(forward, strategy, since, work);
                *plan = self.incumbent.take_if(|(cost, _)| *cost <= self.schedule.bound())?.1;
                return Some(SearchEnd::Done);
            }
            PortfolioPhase::Turn { strategy, until, .. } => {
                let end = self.run(forward, strategy, slice.until(until), work)?;
                return self.end_search(forward, strategy, end, plan, *work);
            }
        }
        None
    }

    fn turn(strategy: SearchStrategy, since: u64) -> PortfolioPhase {
        PortfolioPhase::Turn { strategy, since, until: since + Self::TURN }
    }

    /// Starts the greedy search on the latest tables, if the request accepts a suboptimal plan. Otherwise it is
    /// `strategy`'s turn.
    fn start_greedy(&mut self, task: &SearchTask, strategy: SearchStrategy, now: u64) -> PortfolioPhase {
        if self.factor == 1.0 || !self.tables.is_informed() {
            return Self::turn(strategy, now);
        }
        self.greedy.start(task, self.factor * Self::GREEDY_WEIGHT);
        PortfolioPhase::Greedy(now + (self.building / 4).max(100 * self.structure.size()))
    }

    fn run_greedy(&mut self, forward: &ForwardSearch, slice: SearchSlice, until: u64, work: &mut u64) {
        let slice = slice.until(until).beside(forward.search.bytes() + self.search.bytes() + self.landmarks.bytes());
        if slice.run(&forward.task, &mut self.greedy, &mut self.tables, work).is_some() || *work >= until {
            if self.greedy.best_cost() < self.incumbent.as_ref().map_or(f64::INFINITY, |&(cost, _)| cost) {
                self.incumbent = Some((self.greedy.best_cost(), self.greedy.plan_backwards().collect()));
            }
            self.phase = Self::turn(
                if self.tables.has_tables() { SearchStrategy::PdbSums } else { SearchStrategy::LmCut },
                *work,
            );
        }
    }

    /// Handles the end of one search. If it ran out of memory, the search that is behind is dropped, and the other goes
    /// on.
    fn end_search(
        &mut self,
        forward: &mut ForwardSearch,
        strategy: SearchStrategy,
        end: SearchEnd,
        plan: &mut Vec<u32>,
        now: u64,
    ) -> Option<SearchEnd> {
        if end == SearchEnd::OutOfMemory && self.has_lm_cut && self.survivor.is_none() {
            let survivor = if self.schedule.tables_lead() { SearchStrategy::PdbSums } else { SearchStrategy::LmCut };
            match survivor {
                SearchStrategy::PdbSums => (self.search.release(), self.landmarks = LmCut::default()),
                SearchStrategy::LmCut => (forward.search.release(), self.tables = PdbSums::default()),
            };
            (self.survivor, self.phase) = (Some(survivor), Self::turn(survivor, now));
            return None;
        }
        plan.extend(if strategy == SearchStrategy::PdbSums { &forward.search } else { &self.search }.plan_backwards());
        Some(end)
    }

    /// Does one step of building tables. They may take half the memory, or are given up.
    fn build(&mut self, task: &SearchTask, slice: SearchSlice, work: &mut u64) {
        self.tables.build(task, &self.structure, work);
        if self.tables.building_bytes() > slice.memory / 2 {
            self.tables.stop_building();
        }
    }

    fn run(
        &mut self,
        forward: &mut ForwardSearch,
        strategy: SearchStrategy,
        slice: SearchSlice,
        work: &mut u64,
    ) -> Option<SearchEnd> {
        let ForwardSearch { task, goal_count, search } = forward;
        if strategy == SearchStrategy::LmCut {
            return slice.beside(search.bytes() + self.tables.bytes()).run(
                task,
                &mut self.search,
                &mut self.landmarks,
                work,
            );
        }
        let slice = slice.beside(if self.has_lm_cut { self.search.bytes() + self.landmarks.bytes() } else { 0 });
        if self.tables.is_informed() {
            slice.run(task, search, &mut self.tables, work)
        } else {
            slice.run(task, search, goal_count, work)
        }
    }

    /// Records how a turn went, and decides what comes next.
    fn end_turn(&mut self, forward: &ForwardSearch, strategy: SearchStrategy, since: u64, work: &mut u64) {
        let search = if strategy == SearchStrategy::PdbSums { &forward.search } else { &self.search };
        self.schedule.record(strategy, *work - since, search.bound);
        self.searched += *work - since;
        *work += 1;
        self.phase = if !self.has_lm_cut {
            self.landmarks.prepare(&forward.task, &self.structure, self.tables.potentials().clone());
            self.search.start(&forward.task, self.factor);
            self.has_lm_cut = true;
            *work += 10 + 2 * self.structure.size();
            self.start_greedy(&forward.task, SearchStrategy::LmCut, *work)
        } else if let Some(strategy) = self.survivor {
            Self::turn(strategy, *work)
        } else if self.tables_are_due() {
            self.tables.begin_round(&forward.task);
            self.building = 0;
            PortfolioPhase::Build
        } else {
            Self::turn(self.schedule.next(forward.search.is_narrow()), *work)
        };
    }

    /// Whether to build the next round of tables: the work spent on searching must first reach a multiple of what that
    /// round is expected to cost.
    fn tables_are_due(&self) -> bool {
        const WORK_PER_ENTRY: u64 = 64;
        let Some(room) = self.tables.next_room() else { return false };
        let expected = (self.building * PdbSums::GROWTH).max(room * WORK_PER_ENTRY);
        let share = match (self.tables.last_round_helped(), self.schedule.tables_lead()) {
            // LM-cut is weak on counters and even the first tables are strong, so build those early.
            _ if self.building == 0 && self.tables.has_potentials() => 0.025,
            (true, true) => 2.0,
            (true, false) => 3.0,
            (false, _) => 8.0,
        };
        self.searched as f64 >= expected as f64 * share
    }
}

#[cfg(test)]
mod tests;
