//! Brings the index up to date without sorting it again, when few entries have left their buckets.
//!
//! The result is the same as that of a sort, so no answer depends on where things were before.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8};
use warband_core::{Entity, Vec2, lengthen};

use super::bounds::Bounds;
use super::scan::STEP;
use super::{Bucket, Entry, GridAxis, GridNode, MAX_BUCKET_LEN, Neighbours, SPAN, fold, row_of};

/// A sort is faster once more than one entry in this many has left its bucket.
const ENTRIES_PER_MOVER: usize = 16;
/// Or once more than one in this many may have, since each of those takes a closer look.
const ENTRIES_PER_STRAY: usize = 4;
/// It is also faster once the movers pass this many buckets for each entry, since those must all be shifted.
const BUCKETS_PASSED_PER_ENTRY: u64 = 2;

impl Neighbours {
    /// Gives one row another id and mask, or adds a row after the last. [`place`](Self::place) must follow, and is then
    /// far faster than after [`label`](Self::label).
    ///
    /// # Panics
    /// If `row` is above the number of rows.
    pub fn relabel(&mut self, row: usize, id: Entity, mask: u64) {
        if row == self.ids.len() {
            lengthen(&mut self.ids, row + 1, id);
            lengthen(&mut self.masks, row + 1, mask);
            lengthen(&mut self.bits, row + 1, 0);
            lengthen(&mut self.buffers.keys, row + 1, 0);
            self.buffers.keys[row] = GridNode::NO_KEY;
        }
        (self.ids[row], self.masks[row], self.bits[row]) = (id, mask, fold(mask));
        self.has_stale_masks = true;
        let Some(root) = self.only_node() else { return self.clear() };
        if let Some(bucket) = Some(self.buffers.keys[row]).filter(|&key| key != GridNode::NO_KEY) {
            let place = self.place_in(bucket as usize, row);
            self.entries[place][3] = fold(mask);
            self.unite_masks(&root, bucket as usize);
        }
    }

    /// The root, if no bucket is divided and each has its entries in order of row.
    fn only_node(&self) -> Option<GridNode> {
        let [root] = &self.nodes[..] else { return None };
        (!root.is_single_point()).then(|| root.clone())
    }

    /// Moves each entry to its position. Gives false if they are to be sorted instead.
    pub(super) fn update(&mut self, positions: &[Vec2]) -> bool {
        let Some(root) = self.only_node() else { return false };
        let is_same_grid = || Bounds::of(positions).rounded().axes() == Some((root.x, root.y));
        // A row that has no position is always a stray.
        if positions.len() - self.len > positions.len() / ENTRIES_PER_STRAY || !is_same_grid() {
            return false;
        }
        let mut strays = std::mem::take(&mut self.buffers.strays);
        root.find_strays(positions, &self.buffers.keys[..positions.len()], &mut strays);
        let has_moved =
            strays.len() <= positions.len() / ENTRIES_PER_STRAY && self.move_entries(&root, positions, &mut strays);
        self.buffers.strays = strays;
        if has_moved {
            let refresh = |entry: &mut Entry| {
                let at = positions[row_of(entry)];
                entry[..2].copy_from_slice(&[at.x.to_bits(), at.y.to_bits()]);
            };
            let (fours, rest) = self.entries[..self.len].as_chunks_mut::<4>();
            fours.iter_mut().for_each(|four| four.iter_mut().for_each(refresh));
            rest.iter_mut().for_each(refresh);
        }
        has_moved
    }

    /// Moves those of the `strays` that have left their buckets. Gives false if a sort is needed, or is faster.
    fn move_entries(&mut self, root: &GridNode, positions: &[Vec2], strays: &mut Vec<u32>) -> bool {
        let keys = &self.buffers.keys;
        // A row with no position counts as lying in the bucket that marks the end of the entries.
        let end = root.ends().0 - 1;
        let bucket = |key: u32| end.min(key as usize);
        let mut passed = 0;
        strays.retain(|&row| {
            let buckets = bucket(root.key(positions[row as usize])).abs_diff(bucket(keys[row as usize]));
            passed += buckets as u64;
            buckets > 0
        });
        strays.len() <= positions.len() / ENTRIES_PER_MOVER
            && passed / BUCKETS_PASSED_PER_ENTRY <= positions.len() as u64
            && strays.iter().all(|&row| {
                let to = root.key(positions[row as usize]);
                let from = std::mem::replace(&mut self.buffers.keys[row as usize], to);
                self.move_entry(root, row as usize, bucket(from), bucket(to))
            })
    }

    /// Gives false, and does nothing, if the bucket that it is to join is full.
    fn move_entry(&mut self, root: &GridNode, row: usize, from: usize, to: usize) -> bool {
        let end = root.ends().0 - 1;
        if to != end && self.buckets[to + 1].start - self.buckets[to].start >= MAX_BUCKET_LEN {
            return false;
        }
        let [old, new] = [from, to].map(|bucket| if bucket == end { self.len } else { self.place_in(bucket, row) });
        lengthen(&mut self.entries, self.len + 1 + STEP, Entry::default());
        let (buckets, entries) = (self.buckets.as_mut_slice(), self.entries.as_mut_slice());
        // Its position is written afterwards, with all the others.
        let entry = [0, 0, row as u32, self.bits[row]];
        if from < to {
            entries.copy_within(old + 1..new, old);
            entries[new - 1] = entry;
            buckets[from + 1..=to].iter_mut().for_each(|bucket| bucket.start -= 1);
        } else {
            entries.copy_within(new..old, new + 1);
            entries[new] = entry;
            buckets[to + 1..=from].iter_mut().for_each(|bucket| bucket.start += 1);
        }
        self.len = buckets[end].start as usize;
        self.nodes[0].entries.end = self.len;
        [from, to].into_iter().filter(|&bucket| bucket != end).for_each(|bucket| self.unite_masks(root, bucket));
        true
    }

    /// Where a row's entry belongs in a bucket, whose entries are in order of row.
    #[inline]
    fn place_in(&self, bucket: usize, row: usize) -> usize {
        let span = self.buckets[bucket].start as usize..self.buckets[bucket + 1].start as usize;
        span.start + self.entries[span].iter().filter(|entry| row_of(entry) < row).count()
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

impl GridNode {
    /// Replaces `strays` with the rows that may have left the buckets of their `keys`. It computes in `f32`, which is
    /// twice as fast, and so also lists those that lie too near to the edge of a bucket to tell.
    fn find_strays(&self, positions: &[Vec2], keys: &[u32], strays: &mut Vec<u32>) {
        strays.clear();
        let (eights, rest) = positions.as_chunks::<8>();
        dispatch!(Level::new(), simd => {
            let (across, down, slices) = (RoughAxis::of(self.x), RoughAxis::of(self.y), self.x.slices as i32);
            for (first, (eights, keys)) in (0..).step_by(64).zip(eights.chunks(8).zip(keys.as_chunks::<8>().0.chunks(8))) {
                let mut flags = 0;
                for (shift, (eight, keys)) in (0..).step_by(8).zip(eights.iter().zip(keys)) {
                    let mut lanes = [[0.0; 8]; 2];
                    for (lanes, at) in lanes.as_flattened_mut().as_chunks_mut().0.iter_mut().zip(eight) {
                        *lanes = [at.x, at.y];
                    }
                    let (xs, ys) = f32x8::load_array(simd, lanes[0]).deinterleave(f32x8::load_array(simd, lanes[1]));
                    let ((column, is_column_sure), (row, is_row_sure)) = (across.slices(xs), down.slices(ys));
                    let keys = i32x8::load_array(simd, keys.map(u32::cast_signed));
                    let stays = (row * slices + column).simd_eq(keys) & is_column_sure & is_row_sure;
                    flags |= u64::from(!(stays.to_bitmask() as u8)) << shift;
                }
                while flags != 0 {
                    strays.push(first + flags.trailing_zeros());
                    flags &= flags - 1;
                }
            }
        });
        strays.extend((positions.len() - rest.len()) as u32..positions.len() as u32);
    }
}

/// A [`GridAxis`] in `f32`.
#[derive(Clone, Copy)]
struct RoughAxis {
    min: f32,
    per_unit: f32,
    /// What is taken off a place, so that the middle of a slice is a whole number.
    offset: f32,
    /// How far from that a place may be, and surely lie in the slice.
    sure: f32,
}

impl RoughAxis {
    #[inline(always)]
    fn of(GridAxis { min, slices, per_unit, .. }: GridAxis) -> Self {
        /// Rounding moves a place by less than this share of the axis.
        const ERROR: f32 = 8.0 * f32::EPSILON;
        let (per_unit, offset) = if slices == 1 { (0.0, 0.0) } else { (per_unit as f32, 0.5) };
        let is_precise = slices == 1 || per_unit.is_normal();
        Self { min, per_unit, offset, sure: if is_precise { 0.5 - slices as f32 * ERROR } else { 0.0 } }
    }

    /// The slice of each coordinate, which must not lie outside the axis, and whether that is sure.
    #[inline(always)]
    fn slices<S: Simd>(self, at: f32x8<S>) -> (i32x8<S>, mask32x8<S>) {
        // Adding this constant leaves the nearest whole number in the low bits.
        const SHIFT: f32 = (3 << 22) as f32;
        let place = (at - self.min) * self.per_unit - self.offset;
        let shifted = place + SHIFT;
        let is_sure = (place - (shifted - SHIFT)).abs().simd_lt(self.sure);
        (shifted.bitcast::<i32x8<S>>() - SHIFT.to_bits().cast_signed(), is_sure)
    }
}
