//! The methods for requests that a short plain search does not settle.

use super::astar::AStar;
use super::leg::{End, Leg};
use super::race::{Lane, Race};
use crate::domain::Model;
use crate::estimate::{GoalCount, Guide, Landmarks, Prices, Tables};
use crate::task::{Outline, Task};

/// The forward search that every request starts with, and that later runs in the table lane.
#[derive(Clone, Debug, Default)]
pub(super) struct Light {
    pub task: Task,
    pub goal_count: GoalCount,
    pub search: AStar,
}

/// The table lane's guide, the landmark lane, and the race between them.
#[derive(Clone, Debug, Default)]
pub(super) struct Heavy {
    /// The landmark lane's.
    search: AStar,
    /// Rushes for any plan, which will do if a lane proves that its cost is within the factor.
    scout: AStar,
    /// The plan that a scout found last, if one did: its cost, and its operators, last first.
    scouted: Option<(f64, Vec<u32>)>,
    /// The only lane left, once memory has run short.
    survivor: Option<Lane>,
    /// The work of both lanes.
    searched: u64,
    phase: Phase,
    outline: Outline,
    tables: Tables,
    landmarks: Landmarks,
    /// Whether the landmark lane has been set up.
    is_racing: bool,
    race: Race,
    /// The work that the latest round of tables took, or 0.
    building: u64,
    factor: f64,
}

#[derive(Clone, Copy, Debug, Default)]
enum Phase {
    #[default]
    Price,
    Sketch,
    /// A round of tables is being built.
    Build,
    /// The scout runs until the work reaches this.
    Scout(u64),
    /// One lane's turn, from one amount of work to another.
    Turn {
        lane: Lane,
        since: u64,
        until: u64,
    },
}

impl Heavy {
    /// The work of one turn, in units.
    const TURN: u64 = 500;
    /// How many times more than the lanes a scout weighs its estimates, from 1 up.
    const SCOUT_HASTE: f64 = 1.5;

    pub(super) fn clear_count(&mut self) {
        (self.search.expanded, self.scout.expanded) = (0, 0);
    }

    pub(super) fn expanded(&self) -> u64 {
        self.search.expanded + self.scout.expanded
    }

    /// Takes over a task from the plain search.
    pub(super) fn begin(&mut self, model: &Model, light: &mut Light, factor: f64, work: &mut u64) {
        if light.task.analyse(model, &mut self.outline) {
            light.search.start(&light.task, factor);
        }
        *work += 10 + 2 * self.outline.size();
        (self.phase, self.is_racing, self.building, self.factor) = (Phase::Price, false, 0, factor);
        (self.scouted, self.survivor, self.searched) = (None, None, 0);
        self.race.reset();
    }

    /// Does some work, up to the end of `leg`. If that ends it, `plan` has any plan's operators, last first.
    pub(super) fn advance(&mut self, light: &mut Light, leg: Leg, plan: &mut Vec<u32>, work: &mut u64) -> Option<End> {
        match self.phase {
            Phase::Price => {
                *work += 10;
                self.tables.prepare(&light.task, Prices::new(&light.task, &self.outline, work));
                self.tables.begin_sketch(&light.task);
                self.phase = Phase::Sketch;
            }
            Phase::Sketch if self.tables.is_building() => self.build(&light.task, leg, work),
            Phase::Sketch => {
                *work += 1;
                // The table lane has a head start, of about what setting up the other and a few of its nodes cost.
                let each = if self.tables.has_tables() { 32 } else { 4 };
                self.phase =
                    Phase::Turn { lane: Lane::Tables, since: *work, until: *work + 1 + each * self.outline.size() };
            }
            Phase::Build => {
                let before = *work;
                self.build(&light.task, leg, work);
                if !self.tables.is_building() {
                    self.race.level();
                    self.phase = self.send_scout(&light.task, Lane::Tables, *work);
                }
                self.building += *work - before;
            }
            Phase::Scout(until) => self.run_scout(light, leg, until, work),
            Phase::Turn { lane, since, until } if *work >= until => {
                self.end_turn(light, lane, since, work);
                *plan = self.scouted.take_if(|(cost, _)| *cost <= self.race.bound())?.1;
                return Some(End::Done);
            }
            Phase::Turn { lane, until, .. } => {
                let end = self.run(light, lane, leg.until(until), work)?;
                return self.end_lane(light, lane, end, plan, *work);
            }
        }
        None
    }

    fn turn(lane: Lane, since: u64) -> Phase {
        Phase::Turn { lane, since, until: since + Self::TURN }
    }

    /// In the bounded mode, starts a scout on the latest tables. Otherwise it is `lane`'s turn.
    fn send_scout(&mut self, task: &Task, lane: Lane, now: u64) -> Phase {
        if self.factor == 1.0 || !self.tables.is_informed() {
            return Self::turn(lane, now);
        }
        self.scout.start(task, self.factor * Self::SCOUT_HASTE);
        Phase::Scout(now + (self.building / 4).max(100 * self.outline.size()))
    }

    fn run_scout(&mut self, light: &Light, leg: Leg, until: u64, work: &mut u64) {
        let leg = leg.until(until).beside(light.search.bytes() + self.search.bytes() + self.landmarks.bytes());
        if leg.run(&light.task, &mut self.scout, &mut self.tables, work).is_some() || *work >= until {
            if self.scout.best_cost() < self.scouted.as_ref().map_or(f64::INFINITY, |&(cost, _)| cost) {
                self.scouted = Some((self.scout.best_cost(), self.scout.plan_backwards().collect()));
            }
            self.phase = Self::turn(if self.tables.has_tables() { Lane::Tables } else { Lane::Landmarks }, *work);
        }
    }

    /// Deals with the end of a lane's search. If memory is what ended it, the trailing lane makes way.
    fn end_lane(&mut self, light: &mut Light, lane: Lane, end: End, plan: &mut Vec<u32>, now: u64) -> Option<End> {
        if end == End::OutOfMemory && self.is_racing && self.survivor.is_none() {
            let survivor = if self.race.tables_lead() { Lane::Tables } else { Lane::Landmarks };
            match survivor {
                Lane::Tables => (self.search.release(), self.landmarks = Landmarks::default()),
                Lane::Landmarks => (light.search.release(), self.tables = Tables::default()),
            };
            (self.survivor, self.phase) = (Some(survivor), Self::turn(survivor, now));
            return None;
        }
        plan.extend(if lane == Lane::Tables { &light.search } else { &self.search }.plan_backwards());
        Some(end)
    }

    /// Does one step of building tables. They may take half the memory, or are given up.
    fn build(&mut self, task: &Task, leg: Leg, work: &mut u64) {
        self.tables.build(task, &self.outline, work);
        if self.tables.building_bytes() > leg.memory / 2 {
            self.tables.stop_building();
        }
    }

    fn run(&mut self, light: &mut Light, lane: Lane, leg: Leg, work: &mut u64) -> Option<End> {
        let Light { task, goal_count, search } = light;
        if lane == Lane::Landmarks {
            return leg.beside(search.bytes() + self.tables.bytes()).run(
                task,
                &mut self.search,
                &mut self.landmarks,
                work,
            );
        }
        let leg = leg.beside(if self.is_racing { self.search.bytes() + self.landmarks.bytes() } else { 0 });
        if self.tables.is_informed() {
            leg.run(task, search, &mut self.tables, work)
        } else {
            leg.run(task, search, goal_count, work)
        }
    }

    /// Notes how a turn went, and decides what comes next.
    fn end_turn(&mut self, light: &Light, lane: Lane, since: u64, work: &mut u64) {
        let search = if lane == Lane::Tables { &light.search } else { &self.search };
        self.race.record(lane, *work - since, search.bound);
        self.searched += *work - since;
        *work += 1;
        self.phase = if !self.is_racing {
            self.landmarks.prepare(&light.task, &self.outline, self.tables.prices().clone());
            self.search.start(&light.task, self.factor);
            self.is_racing = true;
            *work += 10 + 2 * self.outline.size();
            self.send_scout(&light.task, Lane::Landmarks, *work)
        } else if let Some(lane) = self.survivor {
            Self::turn(lane, *work)
        } else if self.tables_are_due() {
            self.tables.begin_round(&light.task);
            self.building = 0;
            Phase::Build
        } else {
            Self::turn(self.race.next(light.search.is_narrow()), *work)
        };
    }

    /// Whether searching has cost enough, against what the next round of tables will, to make that worth trying.
    fn tables_are_due(&self) -> bool {
        const WORK_AN_ENTRY: u64 = 64;
        let Some(room) = self.tables.next_room() else { return false };
        let expected = (self.building * Tables::GROWTH).max(room * WORK_AN_ENTRY);
        let share = match (self.tables.last_round_helped(), self.race.tables_lead()) {
            // Landmarks know little of counters, and the first tables much.
            _ if self.building == 0 && self.tables.has_prices() => 0.025,
            (true, true) => 2.0,
            (true, false) => 3.0,
            (false, _) => 8.0,
        };
        self.searched as f64 >= expected as f64 * share
    }
}

#[cfg(test)]
mod tests;
