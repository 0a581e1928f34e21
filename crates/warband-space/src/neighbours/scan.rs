//! Answers queries that cover few entries by testing them all, a vector at a time. The buckets of a row of the grid lie
//! one after the other, so each row is one run of entries. No branch depends on whether an entry is a hit.
//!
//! Each step is taken for all the queries before the next, so that the processor overlaps them.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8, u32x8};
use warband_core::{Entity, Vec2, math, transpose};

use super::{Entry, GridNode, Neighbours, fold, position_of, row_of};

/// How many entries are tested between two branches. The list of entries has this much padding.
pub(super) const STEP: usize = 16;
/// A query with more hits, rows of the grid or entries in a row than these is left to a slower search.
pub(super) const MAX_HITS: usize = 32;
const MAX_ROWS: usize = 8;
pub(super) const MAX_RUN: usize = 128;
/// The number of hits of such a query.
const TOO_MANY: usize = MAX_HITS + 1;
/// The most queries that are scanned together.
pub(super) const TOGETHER: usize = 16;
/// A scan that sorts has at least this many keys that lead to an entry, though they may be no hits.
const SURE_KEYS: usize = 8;

/// A hit. Its low bits are its row and its place in that, and the others are the high bits of its squared distance. So
/// keys have the order of the distances, unless those are nearly equal.
type Key = i32;
const PLACE_BITS: Key = (MAX_ROWS * MAX_RUN - 1) as Key;
/// The keys from this one on are greater than that of every hit, since they have the bits of a NaN.
const NO_HIT: Key = 0x7FC0_0000;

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

    /// How many there are, unless the query was too large to scan.
    #[inline]
    pub(super) fn len(&self) -> Option<usize> {
        (self.len <= MAX_HITS).then_some(self.len)
    }
}

/// What a scan looks for: the entries that share a bit with a mask, within a radius of its centre.
#[derive(Clone, Copy)]
pub(super) struct Scan<'a> {
    pub(super) centres: &'a [Vec2],
    pub(super) masks: &'a [u64],
    /// Further masks that the hits must share a bit with, if there are any.
    pub(super) also: &'a [u64],
    pub(super) radii: &'a [f32],
    pub(super) sorts: bool,
}

/// The buckets that each of `N` queries covers, which are as many in each of its rows.
struct Covers<const N: usize> {
    first: [u32; N],
    across: [u32; N],
    /// It is 0 if the query is not to be scanned.
    rows: [u32; N],
}

impl Neighbours {
    /// Replaces the hits of each query, of which there are at most `N`.
    #[inline(always)]
    pub(super) fn scan<const N: usize>(&self, root: &GridNode, scan: Scan<'_>, hits: &mut [Hits; N]) {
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
        if hits.keys[index] ^ hits.keys[index + 1] <= PLACE_BITS && index >= hits.settled {
            self.settle_ties(hits, index, centre);
        }
        self.hit(hits, index)
    }

    /// Writes the rows of the nearest `count` hits of a scan that sorts, but for `except`, and gives their number. That
    /// cannot be predicted, so it goes on past the last hit instead of testing for it.
    #[inline(always)]
    pub(super) fn nearest_rows(
        &self,
        hits: &mut Hits,
        (centre, count, except): (Vec2, usize, Option<Entity>),
        rows: &mut [u32; MAX_HITS],
    ) -> usize {
        let len = hits.len;
        let steps = count.saturating_add(except.is_some().into()).min(len.max(SURE_KEYS));
        for (index, row) in rows.iter_mut().enumerate().take(steps) {
            *row = row_of(self.next_nearest(hits, index, centre)) as u32;
        }
        let Some(except) = except else { return len.min(count) };
        let mut kept = 0;
        for index in 0..steps {
            rows[kept] = rows[index];
            kept += usize::from((index < len) & (self.ids.get(rows[index] as usize) != Some(&except)));
        }
        kept.min(count)
    }

    /// Writes the rows of all hits but `except`, as they were found, and gives their number.
    #[inline(always)]
    pub(super) fn all_rows(&self, hits: &Hits, except: Option<Entity>, rows: &mut [u32; MAX_HITS]) -> usize {
        let mut kept = 0;
        for row in (0..hits.len).map(|index| row_of(self.hit(hits, index))) {
            rows[kept] = row as u32;
            kept += usize::from(except.is_none_or(|except| self.ids[row] != except));
        }
        kept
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
    fn scan_with<S: Simd, const N: usize>(&self, simd: S, root: &GridNode, scan: Scan<'_>, all: &mut [Hits; N]) {
        let Scan { centres, masks, also, radii, sorts } = scan;
        let covers = root.covers::<N>(centres, radii);
        let mut wanted = [(Vec2::ZERO, 0.0, 0); N];
        // Each is a query's index times `MAX_ROWS`, plus a row.
        let mut runs = [[0_u8; MAX_ROWS]; N];
        let runs = runs.as_flattened_mut();
        let mut own_runs = u64::from_le_bytes([0, 1, 2, 3, 4, 5, 6, 7]);
        let mut count = 0;
        for (query, ((&centre, &mask), radius)) in centres.iter().zip(masks).zip(radii).enumerate().take(N) {
            wanted[query] = (centre, radius * radius, fold(mask & self.all_masks));
            (all[query].len, all[query].settled) = (if covers.rows[query] > 0 { 0 } else { TOO_MANY }, 0);
            runs[count..count + MAX_ROWS].copy_from_slice(&own_runs.to_le_bytes());
            own_runs += u64::from_le_bytes([MAX_ROWS as u8; MAX_ROWS]);
            count += covers.rows[query] as usize;
        }
        let (buckets, entries, slices) = (self.buckets.as_slice(), self.entries.as_slice(), root.x.slices);
        for &run in &runs[..count] {
            let (query, row) = (usize::from(run) / MAX_ROWS % N, usize::from(run) % MAX_ROWS);
            let first = covers.first[query] + row as u32 * slices;
            let run = buckets[first as usize].start..buckets[(first + covers.across[query]) as usize].start;
            scan_run(simd, entries, (row, run), &wanted[query], &mut all[query]);
        }
        for (hits, &mask) in all.iter_mut().zip(also).filter(|(hits, _)| hits.len <= MAX_HITS) {
            self.keep_hits(mask, hits);
        }
        for (hits, mask) in all.iter_mut().zip(masks).filter(|(hits, _)| hits.len <= MAX_HITS) {
            let mask = mask & self.all_masks;
            if mask.rotate_left(32) & self.all_masks & !mask != 0 {
                self.keep_hits(mask, hits);
            }
            match hits.len {
                _ if !sorts => {}
                0..=8 => sort::<S, 1>(simd, hits),
                9..=16 => sort::<S, 2>(simd, hits),
                _ => sort::<S, { MAX_HITS / 8 }>(simd, hits),
            }
        }
    }

    /// A bit for each of up to [`MAX_RUN`] entries that is a hit, given a centre, a squared radius and a folded mask.
    pub(super) fn hits_among(&self, run: Range<usize>, wanted: (Vec2, f32, u32)) -> u128 {
        let eights = self.entries[run.start..][..run.len().next_multiple_of(8)].as_chunks::<8>().0;
        let hits = dispatch!(Level::new(), simd => {
            let mut hits = 0;
            for [a, b, c, d, e, f, g, h] in eights.iter().rev() {
                // Transposing then leaves them in order.
                let (_, is_hit) = test_eight(simd, &[*a, *e, *b, *f, *c, *g, *d, *h], wanted);
                hits = hits << 8 | u128::from(is_hit.to_bitmask() as u8);
            }
            hits
        });
        hits & !u128::MAX.unbounded_shl(run.len() as u32)
    }

    /// Keeps the hits that share a bit with a whole mask, which is not folded.
    #[inline(never)]
    fn keep_hits(&self, mask: u64, hits: &mut Hits) {
        let mut kept = 0;
        for index in 0..hits.len {
            hits.keys[kept] = hits.keys[index];
            kept += usize::from(self.masks[row_of(self.hit(hits, index))] & mask != 0);
        }
        hits.len = kept;
    }
}

impl GridNode {
    /// The first and the last column, and the same of the rows, that lie within a radius of a centre.
    #[inline(always)]
    pub(super) fn cover(&self, centre: Vec2, radius: f32) -> ([u32; 2], [u32; 2]) {
        // The margins exceed all that rounding and underflow can take off a squared distance.
        let least = if (radius * radius).is_finite() { 1e-18 } else { f32::INFINITY };
        let reach = f64::from(math::max(radius, least)) * (1.0 + 1e-5);
        let (x, y) = (f64::from(centre.x), f64::from(centre.y));
        ([self.x.slice(x - reach), self.x.slice(x + reach)], [self.y.slice(y - reach), self.y.slice(y + reach)])
    }

    #[inline(always)]
    fn covers<const N: usize>(&self, centres: &[Vec2], radii: &[f32]) -> Covers<N> {
        let node = self.clone();
        let mut covers = Covers { first: [0; N], across: [0; N], rows: [0; N] };
        for (query, (&centre, &radius)) in centres[..centres.len().min(N)].iter().zip(radii).enumerate() {
            let ([left, right], [top, bottom]) = node.cover(centre, radius);
            let down = bottom.wrapping_sub(top).wrapping_add(1);
            let fits = (down as usize <= MAX_ROWS) & centre.x.is_finite() & centre.y.is_finite() & (radius >= 0.0);
            covers.first[query] = top * node.x.slices + left;
            covers.across[query] = right.wrapping_sub(left).wrapping_add(1);
            covers.rows[query] = if fits { down } else { 0 };
        }
        covers
    }
}

/// Adds the hits among the entries of one of a query's rows. It has a centre, a squared radius and a folded mask.
#[inline(always)]
fn scan_run<S: Simd>(
    simd: S,
    entries: &[Entry],
    (row, run): (usize, Range<u32>),
    &wanted: &(Vec2, f32, u32),
    hits: &mut Hits,
) {
    let mut left = (run.end - run.start) as usize;
    let mut len = if left > MAX_RUN { TOO_MANY } else { hits.len };
    let mut next = run.start as usize;
    hits.starts[row] = run.start;
    // Transposing leaves the entries in this order.
    let mut places = i32x8::load_array(simd, [0, 2, 4, 6, 1, 3, 5, 7]) + (row * MAX_RUN) as Key;
    let end = i32x8::splat(simd, (row * MAX_RUN + left) as Key);
    while len <= MAX_HITS {
        for eight in entries[next..next + STEP].as_chunks().0 {
            let (distances, is_hit) = test_eight(simd, eight, wanted);
            let is_hit = is_hit & places.simd_lt(end);
            let keys = distances.bitcast::<i32x8<S>>() & !PLACE_BITS | places;
            keys.compress(is_hit).store_slice(&mut hits.keys[len..len + 8]);
            len += (is_hit.to_bitmask() as u8).count_ones() as usize;
            places += 8;
        }
        if left <= STEP {
            break;
        }
        (next, left) = (next + STEP, left - STEP);
    }
    hits.len = len;
}

/// The squared distances of eight entries, and which are hits.
#[inline(always)]
fn test_eight<S: Simd>(
    simd: S,
    entries: &[Entry; 8],
    (centre, limit, bits): (Vec2, f32, u32),
) -> (f32x8<S>, mask32x8<S>) {
    let words = entries.as_flattened();
    let [xs, ys, _, masks] = transpose([
        u32x8::from_slice(simd, &words[..8]).bitcast::<f32x8<S>>(),
        u32x8::from_slice(simd, &words[8..16]).bitcast(),
        u32x8::from_slice(simd, &words[16..24]).bitcast(),
        u32x8::from_slice(simd, &words[24..]).bitcast(),
    ]);
    let across = xs - centre.x;
    let down = ys - centre.y;
    let distances = across * across + down * down;
    (distances, distances.simd_le(limit) & !(masks.bitcast::<u32x8<S>>() & bits).simd_eq(0))
}

/// Sorts the keys, of which no two are equal, by counting how many are less than each. A far greater one follows them.
#[inline(always)]
fn sort<S: Simd, const VECTORS: usize>(simd: S, hits: &mut Hits) {
    let mut keys = [[0; 8]; VECTORS];
    let mut ranks = [i32x8::splat(simd, 0); VECTORS];
    for (vector, keys) in keys.iter_mut().enumerate() {
        let lanes = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + vector as i32 * 8;
        let found = i32x8::from_slice(simd, &hits.keys[vector * 8..vector * 8 + 8]);
        lanes.simd_lt(hits.len as i32).select(found, (lanes << PLACE_BITS.count_ones()) + NO_HIT).store_array(keys);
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
