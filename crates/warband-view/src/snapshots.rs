//! Saved ticks of a run, evenly spaced, in bounded memory.

use std::collections::BTreeMap;

use warband::Tick;

/// Ticks between snapshots until memory runs short.
const FIRST_SPACING: Tick = 64;
/// Bytes that a snapshot is counted as at least, which bounds their number too.
const LEAST_COST: usize = 64 << 10;

pub(crate) struct Snapshots {
    saved: BTreeMap<Tick, Vec<u8>>,
    spacing: Tick,
    /// Bytes that they may take together.
    budget: usize,
    used: usize,
}

impl Snapshots {
    pub(crate) fn new(budget: usize) -> Self {
        Self { saved: BTreeMap::new(), spacing: FIRST_SPACING, budget, used: 0 }
    }

    /// Keeps a tick if one is due. Past the budget every other one is dropped, and the spacing doubles.
    pub(crate) fn offer(&mut self, tick: Tick, save: impl FnOnce() -> Vec<u8>) {
        if tick == 0 || !tick.is_multiple_of(self.spacing) || self.saved.contains_key(&tick) {
            return;
        }
        let mut bytes = save();
        bytes.shrink_to_fit();
        self.used += cost(&bytes);
        self.saved.insert(tick, bytes);
        while self.used > self.budget {
            self.spacing = self.spacing.saturating_mul(2);
            self.saved.retain(|tick, _| tick.is_multiple_of(self.spacing));
            self.used = self.saved.values().map(|bytes| cost(bytes)).sum();
        }
    }

    /// The latest that is no later than `tick`.
    pub(crate) fn before(&self, tick: Tick) -> Option<(Tick, &[u8])> {
        self.saved.range(..=tick).next_back().map(|(&tick, bytes)| (tick, bytes.as_slice()))
    }
}

fn cost(bytes: &[u8]) -> usize {
    bytes.len().max(LEAST_COST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_stays_within_the_budget_and_evenly_covered() {
        let size = 100_000;
        let budget = 1_000_000;
        let mut snapshots = Snapshots::new(budget);
        for tick in 0..100_000 {
            snapshots.offer(tick, || vec![0; size]);
            assert!(snapshots.saved.len() * size <= budget);
        }
        let distance = |tick| tick - snapshots.before(tick).map_or(0, |(saved, _)| saved);
        assert!((0..100_000).map(distance).max() < Some(20_000));
    }

    #[test]
    fn a_snapshot_larger_than_the_budget_is_not_kept() {
        let mut snapshots = Snapshots::new(100_000);
        (0..1000).for_each(|tick| snapshots.offer(tick, || vec![0; 100_001]));
        assert_eq!(snapshots.before(1000), None);
    }
}
