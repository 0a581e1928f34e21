//! What the subcommands that make many runs share: workers, journals, statistics and the parts of their reports.

pub(crate) mod axis;
pub(crate) mod chart;
pub(crate) mod estimate;
pub(crate) mod figures;
pub(crate) mod fingerprint;
pub(crate) mod json_lines;
pub(crate) mod lock;
pub(crate) mod page;
pub(crate) mod workers;

/// The most combinations of varied parameters. A sweep keeps the scenario of each in memory.
pub(crate) const MAX_SETTINGS: usize = 2000;
pub(crate) const MAX_RUNS: u64 = 1_000_000;
