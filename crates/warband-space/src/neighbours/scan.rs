//! Answers a query that covers few entries by testing them all, a vector at a time. The buckets of a row of the grid lie
//! one after the other, so each row is one run of entries. No branch depends on whether an entry is a hit.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, u32x8};
use warband_core::{Vec2, math, transpose};

use super::{Entry, GridNode, Neighbours, fold, position_of, row_of};

/// How many entries are tested between two branches. The list of entries has this much padding.
pub(super) const STEP: usize = 16;
/// A query with more hits, rows of the grid or entries in a row than these is left to the search that goes outwards.
const MAX_HITS: usize = 32;
const MAX_ROWS: usize = 8;
const MAX_RUN: usize = 128;

/// A hit. Its low bits are its row and its place in that, and the others are the high bits of its squared distance. So
/// keys have the order of the distances, unless those are nearly equal.
type Key = i32;
const PLACE_BITS: Key = (MAX_ROWS * MAX_RUN - 1) as Key;

/// What a scan found.
pub(super) struct Hits {
    len: usize,
    keys: [Key; MAX_HITS + STEP],
    /// Where the run of each row begins among the entries.
    starts: [u32; MAX_ROWS],
    /// The keys before this one are in exact order.
    settled: usize,
}

impl Hits {
    #[inline]
    pub(super) fn new() -> Self {
        Self { len: 0, keys: [0; _], starts: [0; _], settled: 0 }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }
}

/// What a scan looks for.
#[derive(Clone, Copy)]
pub(super) struct Scan {
    pub(super) centre: Vec2,
    pub(super) radius: f32,
    pub(super) mask: u64,
    pub(super) sorts: bool,
}

impl Neighbours {
    /// Finds all that a query finds, unless that is too much to scan. Its centre must be finite.
    #[inline(always)]
    pub(super) fn scan(&self, root: &GridNode, scan: Scan, hits: &mut Hits) -> bool {
        dispatch!(Level::new(), simd => {
            let (index, root, scan, hits) = (self, root, scan, hits);
            index.scan_with(simd, root, scan, hits)
        })
    }

    #[inline(always)]
    pub(super) fn hit(&self, hits: &Hits, index: usize) -> &Entry {
        self.entry_of(hits.keys[index], &hits.starts)
    }

    /// The hits of a scan that sorts, nearest first and then by id. They must be asked for in turn.
    #[inline(always)]
    pub(super) fn next_nearest(&self, hits: &mut Hits, index: usize, centre: Vec2) -> &Entry {
        if (hits.keys[index] ^ hits.keys[index + 1] <= PLACE_BITS) & (index >= hits.settled) {
            self.settle_ties(hits, index, centre);
        }
        self.hit(hits, index)
    }

    #[inline(always)]
    fn entry_of(&self, key: Key, starts: &[u32; MAX_ROWS]) -> &Entry {
        let place = (key & PLACE_BITS) as usize;
        &self.entries[starts[place / MAX_RUN] as usize + place % MAX_RUN]
    }

    /// Sorts the hits from `first` on that their keys do not tell apart.
    #[inline(never)]
    fn settle_ties(&self, Hits { len, keys, starts, settled }: &mut Hits, first: usize, centre: Vec2) {
        *settled = first + keys[first..*len].iter().take_while(|&&key| key ^ keys[first] <= PLACE_BITS).count();
        keys[first..*settled].sort_unstable_by_key(|&key| {
            let entry = self.entry_of(key, starts);
            (position_of(entry).distance_squared(centre).to_bits(), self.ids[row_of(entry)])
        });
    }

    #[inline(always)]
    fn scan_with<S: Simd>(&self, simd: S, root: &GridNode, scan: Scan, hits: &mut Hits) -> bool {
        let Scan { centre, radius, mask, sorts } = scan;
        let limit = radius * radius;
        // The margins exceed all that rounding and underflow can take off a squared distance.
        let reach = f64::from(math::max(radius, if limit.is_finite() { 1e-18 } else { limit })) * (1.0 + 1e-5);
        let (x, y) = (f64::from(centre.x), f64::from(centre.y));
        let (left, right) = (root.x.slice(x - reach) as usize, root.x.slice(x + reach) as usize);
        let (top, bottom) = (root.y.slice(y - reach) as usize, root.y.slice(y + reach) as usize);
        if bottom - top >= MAX_ROWS {
            return false;
        }
        let mask = mask & self.all_masks;
        let (buckets, entries) = (self.buckets.as_slice(), self.entries.as_slice());
        let mut len = 0;
        for row in 0..bottom - top + 1 {
            let first = (top + row) * root.x.slices as usize;
            let start = buckets[first + left].start;
            let count = (buckets[first + right + 1].start - start) as usize;
            if count > MAX_RUN {
                return false;
            }
            hits.starts[row] = start;
            let mut done = 0;
            loop {
                let step = &entries[start as usize + done..][..STEP];
                for (at, eight) in [0, 8].into_iter().zip(step.as_chunks().0) {
                    let places = (row * MAX_RUN + done + at) as Key..(row * MAX_RUN + count) as Key;
                    let (keys, found) = test_eight(simd, eight, places, (centre, limit, fold(mask)));
                    keys.store_slice(&mut hits.keys[len..len + 8]);
                    len += found;
                }
                done += STEP;
                if len > MAX_HITS {
                    return false;
                }
                if done >= count {
                    break;
                }
            }
        }
        hits.len = len;
        if mask.rotate_left(32) & self.all_masks & !mask != 0 {
            self.drop_folded_hits(mask, hits);
        }
        match hits.len {
            _ if !sorts => {}
            0..=8 => sort::<S, 1>(simd, hits),
            9..=16 => sort::<S, 2>(simd, hits),
            _ => sort::<S, { MAX_HITS / 8 }>(simd, hits),
        }
        true
    }

    /// Drops the hits that share a bit with the mask only when both are folded.
    #[cold]
    fn drop_folded_hits(&self, mask: u64, hits: &mut Hits) {
        for index in 0..std::mem::take(&mut hits.len) {
            hits.keys[hits.len] = hits.keys[index];
            hits.len += usize::from(self.masks[row_of(self.hit(hits, index))] & mask != 0);
        }
    }
}

/// The keys of the hits among eight entries, and their number. `places` is from the first entry's to the end of the run.
#[inline(always)]
fn test_eight<S: Simd>(
    simd: S,
    entries: &[Entry; 8],
    places: std::ops::Range<Key>,
    (centre, limit, bits): (Vec2, f32, u32),
) -> (i32x8<S>, usize) {
    let words = entries.as_flattened();
    let [xs, ys, _, masks] = transpose([
        u32x8::from_slice(simd, &words[..8]).bitcast::<f32x8<S>>(),
        u32x8::from_slice(simd, &words[8..16]).bitcast(),
        u32x8::from_slice(simd, &words[16..24]).bitcast(),
        u32x8::from_slice(simd, &words[24..]).bitcast(),
    ]);
    let own_places = i32x8::load_array(simd, [0, 2, 4, 6, 1, 3, 5, 7]) + places.start;
    let across = xs - centre.x;
    let down = ys - centre.y;
    let distances = across * across + down * down;
    let is_masked = (masks.bitcast::<u32x8<S>>() & bits).simd_eq(0);
    let is_hit = distances.simd_le(limit) & own_places.simd_lt(places.end) & !is_masked;
    let keys = distances.bitcast::<i32x8<S>>() & !PLACE_BITS | own_places;
    (keys.compress(is_hit), is_hit.to_bitmask().count_ones() as usize)
}

/// Sorts the keys, of which no two are equal, by counting how many are less than each. A far greater one follows them.
#[inline(always)]
fn sort<S: Simd, const VECTORS: usize>(simd: S, hits: &mut Hits) {
    let mut keys = [[0; 8]; VECTORS];
    let mut ranks = [i32x8::splat(simd, 0); VECTORS];
    for (vector, keys) in keys.iter_mut().enumerate() {
        let is_hit = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]).simd_lt(hits.len as i32 - vector as i32 * 8);
        let found = i32x8::from_slice(simd, &hits.keys[vector * 8..vector * 8 + 8]);
        is_hit.select(found, i32x8::splat(simd, Key::MAX)).store_array(keys);
    }
    for &other in keys.as_flattened() {
        for vector in 0..VECTORS {
            ranks[vector] -= i32x8::load_array(simd, keys[vector]).simd_gt(other).to_vector();
        }
    }
    for index in 0..VECTORS * 8 {
        hits.keys[ranks[index / 8][index % 8] as usize % MAX_HITS] = keys[index / 8][index % 8];
    }
    hits.keys[VECTORS * 8] = Key::MAX;
}
