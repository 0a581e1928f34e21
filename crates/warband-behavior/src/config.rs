use serde::{Deserialize, Serialize};
use warband_core::TickRate;

/// How an engine runs. All of it affects results, so peers in lockstep must agree on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Config {
    /// The root of every random number.
    pub seed: u64,
    /// Ticks a second, from 1 to 1,000. 30 by default.
    pub rate: TickRate,
}

impl Default for Config {
    fn default() -> Self {
        Self { seed: 1, rate: TickRate::default() }
    }
}
