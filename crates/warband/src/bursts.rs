//! Tells when buffers are far larger than the work now needs, as after a tick in which a whole army is spawned.

use crate::report::TickOutput;

/// Fewer decisions and events in a tick than this leave no buffers that are worth freeing.
const BURST: usize = 2048;
/// A burst has passed once no tick has had as much as one in this many of the burst's decisions and events.
const CALM: usize = 3;
/// For how many ticks that must hold, the first time.
const PATIENCE: u32 = 32;

/// How busy the ticks have been. It is no part of the state, and changes no result.
#[derive(Default)]
pub(crate) struct Bursts {
    /// The most decisions and events in a tick since buffers were last freed.
    peak: usize,
    calm_ticks: u32,
    /// Each time doubles the wait before the next, so that a game with regular bursts keeps its buffers.
    times_freed: u32,
}

impl Bursts {
    /// Notes a tick.
    pub(crate) fn note(&mut self, tick: &TickOutput) {
        let load = tick.decisions + tick.early_events.len() + tick.late_events.len();
        self.peak = self.peak.max(load);
        self.calm_ticks = if load * CALM < self.peak { self.calm_ticks.saturating_add(1) } else { 0 };
    }

    /// What to go on with, if buffers are to be freed now.
    pub(crate) fn after_shedding(&self) -> Option<Self> {
        let has_passed = self.peak >= BURST && self.calm_ticks >= PATIENCE << self.times_freed.min(16);
        has_passed.then(|| Self { times_freed: self.times_freed + 1, ..Self::default() })
    }
}
