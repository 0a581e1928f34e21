//! The open list: the nodes that wait to be expanded.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Pops the lowest priority first, and among equals the latest, which tends to be nearest the goal.
///
/// Small whole priorities go in buckets, and all others in a heap.
#[derive(Clone, Debug, Default)]
pub(super) struct OpenList {
    /// Priorities below this go in buckets.
    bucketed: f64,
    /// By priority: the latest entry.
    heads: Vec<u32>,
    /// No bucket below this one has an entry.
    lowest: usize,
    /// A node, and the entry before it in its bucket.
    entries: Vec<(u32, u32)>,
    /// The bits of the priority, which sort as it does, and the node.
    heap: BinaryHeap<(Reverse<u64>, u32)>,
}

const NONE: u32 = u32::MAX;

impl OpenList {
    const BUCKETS: f64 = 16384.0;

    pub(super) fn reset(&mut self, priorities_are_whole: bool) {
        self.bucketed = if priorities_are_whole { Self::BUCKETS } else { 0.0 };
        self.heads.clear();
        self.entries.clear();
        self.heap.clear();
        self.lowest = usize::MAX;
    }

    #[inline(always)]
    pub(super) fn push(&mut self, priority: f64, node: u32) {
        if priority >= self.bucketed {
            return self.heap.push((Reverse(priority.to_bits()), node));
        }
        let bucket = priority as u32 as usize;
        if bucket >= self.heads.len() {
            self.heads.resize(bucket + 32, NONE);
        }
        self.entries.push((node, self.heads[bucket]));
        self.heads[bucket] = self.entries.len() as u32 - 1;
        self.lowest = self.lowest.min(bucket);
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<(f64, u32)> {
        while let Some(head) = self.heads.get_mut(self.lowest) {
            if let Some(&(node, before)) = self.entries.get(*head as usize) {
                *head = before;
                return Some((f64::from(self.lowest as u32), node));
            }
            self.lowest += 1;
        }
        self.heap.pop().map(|(Reverse(bits), node)| (f64::from_bits(bits), node))
    }

    pub(super) fn bytes(&self) -> u64 {
        self.entries.len() as u64 * 8 + self.heap.len() as u64 * 16
    }
}
