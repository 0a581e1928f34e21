//! Brings the index up to date without sorting it again, when few entries have left their buckets.
//!
//! The result is the same as that of a sort, so no answer depends on where things were before.

use warband_core::{Vec2, find_between};

use super::{Bucket, Entry, GridNode, MAX_BUCKET_LEN, Neighbours, SPAN, row_of};

/// A sort is faster once more than one entry in this many has left its bucket.
const ENTRIES_PER_MOVER: usize = 16;
/// It is also faster once the movers pass this many buckets for each entry, since those must all be shifted.
const BUCKETS_PASSED_PER_ENTRY: usize = 2;

/// The buffers that are reused from one update to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct UpdateBuffers {
    /// Each row's bucket, if the entries are sorted into one grid by these, and otherwise nothing.
    keys: Vec<u32>,
    movers: Vec<u32>,
}

impl UpdateBuffers {
    /// Notes the keys that the entries have just been sorted by.
    pub(super) fn remember(&mut self, keys: &[u32]) {
        keys.clone_into(&mut self.keys);
    }

    /// Notes that the next update must be a sort.
    pub(super) fn forget(&mut self) {
        self.keys.clear();
    }
}

impl Neighbours {
    /// Moves each entry to its position, and to the bucket of `keys`. The grid must be the one that they are sorted
    /// into, and must have them all. Gives false if they are to be sorted instead.
    pub(super) fn update(&mut self, root: &GridNode, keys: &[u32], positions: &[Vec2]) -> bool {
        let mut buffers = std::mem::take(&mut self.updating);
        let is_done = buffers.keys.len() == keys.len() && self.move_entries(root, keys, &mut buffers);
        self.updating = buffers;
        if is_done {
            let refresh = |entry: &mut Entry| {
                let at = positions[row_of(entry)];
                entry[..2].copy_from_slice(&[at.x.to_bits(), at.y.to_bits()]);
            };
            let (fours, rest) = self.entries[..keys.len()].as_chunks_mut::<4>();
            fours.iter_mut().for_each(|four| four.iter_mut().for_each(refresh));
            rest.iter_mut().for_each(refresh);
        }
        is_done
    }

    /// Leaves the old keys in `buffers` of no use.
    fn move_entries(&mut self, root: &GridNode, keys: &[u32], buffers: &mut UpdateBuffers) -> bool {
        let UpdateBuffers { keys: changes, movers } = buffers;
        changes.iter_mut().zip(keys).for_each(|(change, key)| *change ^= key);
        find_between(changes, 1..=u32::MAX, |row| row, movers);
        let moves = movers.iter().map(|&row| {
            let to = keys[row as usize];
            (row, (to ^ changes[row as usize]) as usize, to as usize)
        });
        movers.len() <= keys.len() / ENTRIES_PER_MOVER
            && moves.clone().map(|(_, from, to)| from.abs_diff(to)).sum::<usize>() / BUCKETS_PASSED_PER_ENTRY
                <= keys.len()
            && moves.into_iter().all(|(row, from, to)| self.move_entry(root, row as usize, from, to))
    }

    /// Gives false, and does nothing, if the bucket that it is to join is full.
    fn move_entry(&mut self, root: &GridNode, row: usize, from: usize, to: usize) -> bool {
        let (buckets, entries) = (self.buckets.as_mut_slice(), self.entries.as_mut_slice());
        let span = |bucket: usize| buckets[bucket].start as usize..buckets[bucket + 1].start as usize;
        // The entries of a bucket are in order of row.
        let place_in = |bucket| span(bucket).start + entries[span(bucket)].iter().filter(|it| row_of(it) < row).count();
        if span(to).len() >= MAX_BUCKET_LEN as usize {
            return false;
        }
        let (old, new) = (place_in(from), place_in(to));
        let entry = entries[old];
        if from < to {
            entries.copy_within(old + 1..new, old);
            entries[new - 1] = entry;
            buckets[from + 1..=to].iter_mut().for_each(|bucket| bucket.start -= 1);
        } else {
            entries.copy_within(new..old, new + 1);
            entries[new] = entry;
            buckets[to + 1..=from].iter_mut().for_each(|bucket| bucket.start += 1);
        }
        [from, to].into_iter().for_each(|bucket| self.unite_masks(root, bucket));
        true
    }

    /// Has a bucket and its span hold the union of their entries' masks again.
    fn unite_masks(&mut self, root: &GridNode, number: usize) {
        let Bucket { start, bits: before } = self.buckets[number];
        let entries = &self.entries[start as usize..self.buckets[number + 1].start as usize];
        let bits = entries.iter().fold(0, |all, entry| all | entry[3]);
        if bits != before {
            self.buckets[number].bits = bits;
            let (across, width) = (root.x.slices as usize, SPAN as usize);
            let (row, span) = (number / across, number % across / width);
            let buckets = &self.buckets[row * across..][span * width..across.min((span + 1) * width)];
            self.spans[row * across.div_ceil(width) + span] = buckets.iter().fold(0, |all, it| all | it.bits);
        }
    }
}
