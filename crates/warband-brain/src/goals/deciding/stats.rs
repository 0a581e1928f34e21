//! Counts of the requests for plans, and of the work that they took.

use serde::Serialize;
use warband_core::Tick;

/// Waits of this many ticks and more are counted together.
const LONGEST_WAIT: usize = 1024;

/// What planning has cost since the engine was made or last restored. It is no part of a snapshot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PlanningStats {
    /// Times that an agent asked for a plan.
    pub requests: u64,
    /// Requests that the cache answered.
    pub from_cache: u64,
    /// Requests that joined a search for the same thing.
    pub shared: u64,
    /// Requests that started a search.
    pub searches: u64,
    /// Requests that were answered with a plan.
    pub found: u64,
    /// Requests that were proved to have none.
    pub unreachable: u64,
    /// Requests whose search reached its limit.
    pub out_of_budget: u64,
    /// Units of work spent.
    pub work: u64,
    /// Searches that have not ended yet.
    pub unfinished: u64,
    /// How many requests were answered after each number of ticks, from 0. Waits of over 1,024 count as that.
    pub waits: Vec<u64>,
    /// The most ticks after which a request was answered.
    pub longest_wait: Tick,
}

impl PlanningStats {
    /// The ticks from asking to being answered that this share of requests stayed within, such as 0.99.
    pub fn wait(&self, share: f64) -> Tick {
        let wanted = share * self.waits.iter().sum::<u64>() as f64;
        let mut seen = 0;
        let suffices = |count: &u64| {
            seen += count;
            seen as f64 >= wanted
        };
        match self.waits.iter().position(suffices).unwrap_or(0) {
            LONGEST_WAIT => self.longest_wait,
            ticks => ticks as Tick,
        }
    }

    pub(crate) fn note_wait(&mut self, ticks: Tick) {
        self.longest_wait = self.longest_wait.max(ticks);
        let ticks = (ticks as usize).min(LONGEST_WAIT);
        self.waits.resize(self.waits.len().max(ticks + 1), 0);
        self.waits[ticks] += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_very_long_wait_is_not_understated() {
        let mut stats = PlanningStats::default();
        [3, 5000].into_iter().for_each(|ticks| stats.note_wait(ticks));
        assert_eq!([stats.wait(0.5), stats.wait(1.0)], [3, 5000]);
    }
}
