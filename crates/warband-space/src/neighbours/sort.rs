//! A counting sort that several threads can share.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use warband_core::{Scratch, Vec2, lengthen, parallel};

/// Each thread counts into a table of its own, and one thread sums them all, so more would gain nothing.
const MOST_THREADS: usize = 4;

/// Orders rows by bucket, and those of one bucket as they came.
#[derive(Clone, Debug, Default)]
pub(super) struct Sorter {
    /// Each row's bucket.
    keys: Vec<u32>,
    /// For each run of rows and each bucket: how many it has there, and then where they begin in `order`.
    places: Vec<Vec<u32>>,
    /// No two threads write to one place.
    order: Scratch<Vec<AtomicU32>>,
}

impl Sorter {
    pub(super) fn sort(&mut self, rows: &[Vec2], buckets: usize, bucket_of: impl Fn(Vec2) -> u32 + Sync, least: usize) {
        let shares = parallel::shares(rows.len(), least);
        let shares = if shares > 1 { shares.min(parallel::threads()).min(MOST_THREADS) } else { 1 };
        self.places.resize_with(shares.max(self.places.len()), Vec::new);
        lengthen(&mut self.keys, rows.len(), 0);
        if self.order.len() < rows.len() {
            self.order.resize_with(self.keys.capacity(), AtomicU32::default);
        }
        let (keys, places, order) = (&mut self.keys[..rows.len()], &mut self.places[..shares], self.order.as_slice());
        parallel::zip(keys, places, &|range, keys, counts| {
            keys.iter_mut().zip(&rows[range]).for_each(|(key, &at)| *key = bucket_of(at));
            counts.clear();
            lengthen(counts, buckets, 0);
            let counts = counts.as_mut_slice();
            keys.iter().for_each(|&key| counts[key as usize] += 1);
        });
        let mut end = 0;
        for bucket in 0..buckets {
            for counts in places.iter_mut() {
                end += counts[bucket];
                counts[bucket] = end;
            }
        }
        parallel::zip(keys, places, &|range, keys, ends| {
            let ends = ends.as_mut_slice();
            for (row, &key) in range.zip(&*keys).rev() {
                ends[key as usize] -= 1;
                order[ends[key as usize] as usize].store(row as u32, Relaxed);
            }
        });
    }

    /// The place at which each bucket begins.
    pub(super) fn starts(&self) -> &[u32] {
        &self.places[0]
    }

    /// The rows at some places.
    #[inline]
    pub(super) fn rows(&self, places: Range<usize>) -> impl Iterator<Item = usize> {
        self.order[places].iter().map(|row| row.load(Relaxed) as usize)
    }
}
