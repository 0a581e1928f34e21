//! One agent's memories: records of one length, in order of entity.

use std::cmp::Reverse;

use warband_core::Entity;

use super::record::{Record, SenseMask, clear_senses, combine};

/// An agent's memories, to read.
#[derive(Clone, Copy)]
pub(crate) struct MemoryStore<'a> {
    pub(super) words: &'a [u32],
    pub(super) stride: usize,
}

impl<'a> MemoryStore<'a> {
    #[inline]
    pub(crate) fn iter(self) -> impl Iterator<Item = Record<'a>> + Clone {
        self.words.chunks_exact(self.stride).map(Record)
    }

    #[inline]
    pub(crate) fn get(self, entity: Entity) -> Option<Record<'a>> {
        self.find(entity).map(|index| self.at(index))
    }

    #[inline]
    fn len(self) -> usize {
        // A 32-bit division is several times quicker.
        (self.words.len() as u32 / self.stride as u32) as usize
    }

    #[inline]
    fn at(self, index: usize) -> Record<'a> {
        Record(&self.words[index * self.stride..][..self.stride])
    }

    #[inline]
    fn find(self, entity: Entity) -> Option<usize> {
        let mut first = 0;
        let mut size = self.len();
        while size > 1 {
            let half = size / 2;
            first = std::hint::select_unpredictable(self.at(first + half).entity() <= entity, first + half, first);
            size -= half;
        }
        (size == 1 && self.at(first).entity() == entity).then_some(first)
    }
}

/// How many memories there was no room for.
#[derive(Clone, Copy, Default)]
pub(super) struct Evicted {
    pub(super) all: usize,
    /// Those of them that are being perceived.
    pub(super) sensed: usize,
}

/// Changes one agent's memories at a time. Its buffers are reused.
#[derive(Default)]
pub(crate) struct MemoryEditor {
    /// The records of entities that the store lacks, as they came.
    fresh: Vec<u32>,
    order: Vec<(Entity, usize)>,
    merged: Vec<u32>,
    ranks: Vec<Reverse<(u64, Reverse<usize>)>>,
}

impl MemoryEditor {
    /// Takes in a record, with only those of its senses that are in `senses`. [`finish`](Self::finish) must follow.
    #[inline]
    pub(super) fn absorb(&mut self, words: &mut [u32], record: Record<'_>, senses: SenseMask) {
        let stride = record.0.len();
        if let Some(index) = (MemoryStore { words, stride }).find(record.entity()) {
            return combine(&mut words[index * stride..][..stride], record, senses);
        }
        let start = self.fresh.len();
        self.order.push((record.entity(), start));
        self.fresh.extend_from_slice(record.0);
        clear_senses(&mut self.fresh[start..], !senses);
    }

    /// Puts the new records in their places, and drops the least worth keeping until `capacity` are left.
    pub(super) fn finish(&mut self, words: &mut Vec<u32>, stride: usize, capacity: usize) -> Evicted {
        if self.order.is_empty() && words.len() <= capacity * stride {
            return Evicted::default();
        }
        self.merge(words, stride);
        let is_over = self.merged.len() > capacity * stride;
        let evicted = if is_over { self.evict(stride, capacity) } else { Evicted::default() };
        replace(words, &self.merged);
        evicted
    }

    fn merge(&mut self, mut known: &[u32], stride: usize) {
        self.order.sort_unstable();
        self.merged.clear();
        for same in self.order.chunk_by(|a, b| a.0 == b.0) {
            let before = known.chunks_exact(stride).take_while(|&record| Record(record).entity() < same[0].0).count();
            let (earlier, later) = known.split_at(before * stride);
            self.merged.extend_from_slice(earlier);
            known = later;
            let start = self.merged.len();
            let record = |entry: &(Entity, usize)| &self.fresh[entry.1..][..stride];
            self.merged.extend_from_slice(record(&same[0]));
            same[1..]
                .iter()
                .for_each(|entry| combine(&mut self.merged[start..], Record(record(entry)), SenseMask::MAX));
        }
        self.merged.extend_from_slice(known);
        self.order.clear();
        self.fresh.clear();
    }

    fn evict(&mut self, stride: usize, capacity: usize) -> Evicted {
        let rank = |index, record: Record<'_>| Reverse((record.rank(), Reverse(index)));
        self.ranks.clear();
        self.ranks
            .extend(MemoryStore { words: &self.merged, stride }.iter().zip(0..).map(|(it, index)| rank(index, it)));
        let first_dropped = *self.ranks.select_nth_unstable(capacity).1;
        let mut index = 0;
        let mut sensed = 0;
        retain(&mut self.merged, stride, |record| {
            index += 1;
            let is_kept = rank(index - 1, record) < first_dropped;
            sensed += usize::from(!is_kept && record.senses() != 0);
            is_kept
        });
        Evicted { all: index - capacity, sensed }
    }
}

/// Whether a store has far more room than this many words. One that has lost a record or two is likely to gain them again.
#[inline]
pub(super) fn is_too_roomy(words: &Vec<u32>, len: usize) -> bool {
    words.capacity() > len + len / 2
}

/// Overwrites a store, which is given little more room than it needs, since most agents have one.
#[inline]
pub(super) fn replace(words: &mut Vec<u32>, with: &[u32]) {
    words.clear();
    if is_too_roomy(words, with.len()) {
        *words = Vec::new();
    }
    words.reserve_exact(with.len());
    words.extend_from_slice(with);
}

#[inline]
pub(super) fn retain(words: &mut Vec<u32>, stride: usize, mut keep: impl FnMut(Record<'_>) -> bool) {
    let mut read = 0;
    let mut written = 0;
    while read < words.len() {
        if keep(Record(&words[read..read + stride])) {
            if read != written {
                words.copy_within(read..read + stride, written);
            }
            written += stride;
        }
        read += stride;
    }
    words.truncate(written);
}
