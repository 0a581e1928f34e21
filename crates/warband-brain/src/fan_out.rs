//! Spreading broadcasts and noises to those in range, in memory that is bounded for each recipient.
//!
//! When a crowd all tell each other, the pairs grow as the square of its size, and most could not be kept anyway. So
//! the items are spread from the latest back, and what reaches a recipient past its limit is only counted.

use warband_core::{Slot, lengthen, parallel};

/// The fewest items that are worth a thread.
const LEAST_SHARE: usize = 64;

/// What has reached each recipient, the latest first.
pub(crate) struct Arrivals<T> {
    kept: Vec<(Slot, T)>,
    /// By slot, how many have reached it, kept or not.
    counts: Vec<u32>,
    recipients: Vec<Slot>,
}

impl<T> Default for Arrivals<T> {
    fn default() -> Self {
        Self { kept: Vec::new(), counts: Vec::new(), recipients: Vec::new() }
    }
}

impl<T> Arrivals<T> {
    /// Adds a value, unless the recipient has its `limit`.
    #[inline]
    pub(crate) fn push(&mut self, to: Slot, value: T, limit: u32) {
        if self.count(to, 1) <= limit {
            self.kept.push((to, value));
        }
    }

    #[inline]
    fn count(&mut self, to: Slot, more: u32) -> u32 {
        if self.counts.len() <= to.index() {
            lengthen(&mut self.counts, to.index() + 1, 0);
        }
        let count = &mut self.counts[to.index()];
        if *count == 0 {
            self.recipients.push(to);
        }
        *count += more;
        *count
    }

    /// Resets the counts, and gives each recipient that was reached more often than its limit, with how much more.
    fn drain_excess(&mut self, limit: impl Fn(Slot) -> u32) -> impl Iterator<Item = (Slot, u32)> {
        let Self { counts, recipients, .. } = self;
        let excess = move |to: Slot| (to, std::mem::take(&mut counts[to.index()]).saturating_sub(limit(to)));
        recipients.drain(..).map(excess).filter(|&(_, excess)| excess > 0)
    }
}

/// The buffers and the result of spreading a tick's items. The result does not depend on the number of threads.
pub(crate) struct FanOut<T> {
    shares: Vec<Arrivals<T>>,
    all: Arrivals<T>,
    /// The recipients that were reached by more than their limit, in order, each with how many it lost.
    pub(crate) lost: Vec<(Slot, u32)>,
}

impl<T> Default for FanOut<T> {
    fn default() -> Self {
        Self { shares: Vec::new(), all: Arrivals::default(), lost: Vec::new() }
    }
}

impl<T: Send> FanOut<T> {
    /// Spreads each item with `reach`, which must push with each recipient's `limit`.
    pub(crate) fn spread<I: Sync>(
        &mut self,
        items: &[I],
        limit: impl Fn(Slot) -> u32,
        reach: impl Fn(&I, &mut Arrivals<T>) + Sync,
    ) {
        let shares = parallel::map(items, LEAST_SHARE, &mut self.shares, |items, arrivals| {
            items.iter().rev().for_each(|item| reach(item, arrivals));
        });
        for share in shares.iter_mut().rev() {
            share.kept.drain(..).for_each(|(to, value)| self.all.push(to, value, limit(to)));
            share.drain_excess(&limit).for_each(|(to, excess)| _ = self.all.count(to, excess));
        }
        self.lost.extend(self.all.drain_excess(&limit));
        self.lost.sort_unstable();
    }

    /// Takes what was kept, in the order of the items.
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = (Slot, T)> {
        self.all.kept.drain(..).rev()
    }
}
