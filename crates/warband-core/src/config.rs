use serde::{Deserialize, Serialize};

use crate::TickRate;

/// How an engine runs. All of it affects results, so peers in lockstep must agree on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Config {
    /// The root of every random number.
    pub seed: u64,
    /// Ticks a second, from 1 to 1,000. 30 by default.
    pub rate: TickRate,
    /// The work that finding routes may do in one tick, in patches of the map visited, from 1. 8,000 by default.
    /// With many on the move, it may do this much for each 16,384 of them.
    pub route_work: u32,
    /// What searching for plans may spend.
    pub planning: PlanningConfig,
}

impl Config {
    /// Checks the budgets of a snapshot, which may be a stranger's. Each may be up to a fixed limit, or up to what the
    /// game has chosen in `trusted` if that is more.
    pub fn check_budgets(&self, trusted: &Self) -> Result<(), String> {
        let budgets = [
            ("route_work", self.route_work, trusted.route_work, 800_000),
            ("planning.work", self.planning.work, trusted.planning.work, 4_000_000),
            ("planning.work_per_entity", self.planning.work_per_entity, trusted.planning.work_per_entity, 1_200),
            ("planning.search_limit", self.planning.search_limit, trusted.planning.search_limit, 10_000_000),
            ("planning.cache", self.planning.cache, trusted.planning.cache, 65_536),
        ];
        budgets.into_iter().try_for_each(|(name, saved, trusted, limit)| match trusted.max(limit) {
            limit if saved > limit => Err(format!(
                "its `{name}` is {saved}, and the limit is {limit}; if you trust it, restore it in an engine whose `Config` allows as much"
            )),
            _ => Ok(()),
        })
    }
}

impl Default for Config {
    fn default() -> Self {
        Self { seed: 1, rate: TickRate::default(), route_work: 8000, planning: PlanningConfig::default() }
    }
}

/// What searching for plans may spend, in units of work. A unit is counted, not timed, and is of the order of 10 ns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlanningConfig {
    /// The work that all searches share in one tick, from 1. 40,000 by default.
    pub work: u32,
    /// What each entity in the engine adds to that, from 0. 12 by default.
    pub work_per_entity: u32,
    /// The work after which one search gives up, from 1. 2,000,000 by default.
    pub search_limit: u32,
    /// How many outcomes are kept for each planning domain, from 0. 4,096 by default.
    pub cache: u32,
}

impl PlanningConfig {
    /// The work that all searches share in one tick, among this many entities.
    pub fn budget(&self, entities: usize) -> u64 {
        u64::from(self.work.max(1)) + u64::from(self.work_per_entity) * entities as u64
    }
}

impl Default for PlanningConfig {
    fn default() -> Self {
        Self { work: 40_000, work_per_entity: 12, search_limit: 2_000_000, cache: 4096 }
    }
}
