//! An engine's configuration.

use warband::{Config, PlanningConfig, TickRate};

use crate::instance::InstanceState;
use crate::result::{CallError, CallResult};
use crate::threads::EngineThreads;

const MAX_THREADS: u32 = 256;

/// How an engine runs. All of it but `threads` affects results, so peers in lockstep must agree on it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WbConfig {
    /// The seed of every random number.
    pub seed: u64,
    /// Ticks a second, 1 to 1,000.
    pub rate: u32,
    /// 1 keeps all work and callbacks on the caller's thread. Up to 256 gives the engine that many threads of its own,
    /// and 0 one for each core.
    pub threads: u32,
    /// The work that finding routes may do in one tick, in patches of the map visited, from 1.
    pub route_work: u32,
    /// The work that all plan searches share in one tick, from 1.
    pub plan_work: u32,
    /// What each entity adds to `plan_work`, from 0.
    pub plan_work_per_entity: u32,
    /// The work after which one plan search gives up, from 1.
    pub plan_search_limit: u32,
    /// How many outcomes of searches are kept for each planning domain, from 0.
    pub plan_cache: u32,
}

impl WbConfig {
    /// Checks the ranges, and makes the state of an engine with no specs.
    pub(crate) fn new_state(self) -> CallResult<InstanceState> {
        let ranges = [
            ("rate", self.rate, 1..=1000),
            ("threads", self.threads, 0..=MAX_THREADS),
            ("route_work", self.route_work, 1..=u32::MAX),
            ("plan_work", self.plan_work, 1..=u32::MAX),
            ("plan_search_limit", self.plan_search_limit, 1..=u32::MAX),
        ];
        if let Some((name, value, range)) = ranges.iter().find(|(_, value, range)| !range.contains(value)) {
            let (least, most) = range.clone().into_inner();
            let hint = "start from wb_default_config()";
            return Err(CallError::invalid(format!("`{name}` must be {least} to {most}, not {value}: {hint}")));
        }
        let planning = PlanningConfig {
            work: self.plan_work,
            work_per_entity: self.plan_work_per_entity,
            search_limit: self.plan_search_limit,
            cache: self.plan_cache,
        };
        let config = Config { seed: self.seed, rate: TickRate(self.rate), route_work: self.route_work, planning };
        Ok(InstanceState { config, threads: EngineThreads::new(self.threads)?, ..InstanceState::default() })
    }
}

/// The default configuration: seed 1, 30 ticks a second, the caller's thread.
#[unsafe(no_mangle)]
pub extern "C" fn wb_default_config() -> WbConfig {
    let Config { seed, rate, route_work, planning } = Config::default();
    WbConfig {
        seed,
        rate: rate.0,
        threads: 1,
        route_work,
        plan_work: planning.work,
        plan_work_per_entity: planning.work_per_entity,
        plan_search_limit: planning.search_limit,
        plan_cache: planning.cache,
    }
}
