use serde::{Deserialize, Serialize};
use warband_core::TickRate;

/// How an engine runs. All of it affects results, so peers in lockstep must agree on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Config {
    /// The root of every random number.
    pub seed: u64,
    /// Ticks a second, from 1 to 1,000. 30 by default.
    pub rate: TickRate,
    /// The work that finding routes may do in one tick, in patches of the map visited, from 1. 8,000 by default.
    pub route_work: u32,
}

impl Default for Config {
    fn default() -> Self {
        Self { seed: 1, rate: TickRate::default(), route_work: 8000 }
    }
}
