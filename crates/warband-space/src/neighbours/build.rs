//! Fills the index by counting sorts. Each thread takes a band of the grid's rows, so no two write near each other.

use std::ops::Range;

use warband_core::{Entity, Vec2, lengthen, parallel};

use super::bounds::Bounds;
use super::{Bucket, GridNode, Neighbour, Neighbours, SPAN};

/// A bucket with more entries than this is divided. Queries mark a bucket's entries in the bits of a `u64`.
const MAX_BUCKET_LEN: u32 = 48;
/// The fewest entries for which another thread pays off.
const MIN_ENTRIES_PER_THREAD: usize = 8192;
/// Every band reads every key, so more bands would gain nothing.
const MAX_BANDS: usize = 8;

/// The buffers that are reused from one build to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct BuildBuffers {
    bounds: Vec<Bounds>,
    /// Each row's bucket, or `u32::MAX` if it is left out.
    keys: Vec<u32>,
    /// For each run of rows, how many of them lie before the end of each band.
    band_counts: Vec<[usize; MAX_BANDS]>,
    bands: [Band; MAX_BANDS],
    given: Unsorted,
    /// The entries of a bucket that is being divided.
    overfull: Unsorted,
}

#[derive(Clone, Debug, Default)]
struct Band {
    /// The rows that lie in it, in order.
    rows: Vec<u32>,
    /// Its buckets that are yet to be divided.
    crowded: Vec<usize>,
}

/// Entries in the order that they were given.
#[derive(Clone, Debug, Default)]
struct Unsorted {
    positions: Vec<Vec2>,
    labels: Vec<(Entity, u64)>,
}

/// The part of a node that one thread fills: the buckets and entries of one band.
struct BandJob<'a> {
    band: &'a mut Band,
    keys: Range<u32>,
    first_entry: usize,
    entries: &'a mut [Neighbour],
    buckets: &'a mut [Bucket],
    spans: &'a mut [u64],
}

impl Neighbours {
    /// Replaces the entries with these: id, position and mask. Positions that are NaN or infinite are left out.
    pub fn rebuild(&mut self, entries: impl IntoIterator<Item = (Entity, Vec2, u64)>) {
        let mut given = std::mem::take(&mut self.buffers.given);
        given.replace(entries);
        self.fill(&given.positions, |row| given.labels[row], parallel::ALONE);
        self.buffers.given = given;
    }

    /// The same as [`rebuild`](Self::rebuild) from a column of positions, on the caller's rayon pool if the feature
    /// `parallel` is on. `label` gives a row's id and mask.
    pub fn rebuild_in_parallel(&mut self, positions: &[Vec2], label: impl Fn(usize) -> (Entity, u64) + Sync) {
        self.fill(positions, label, MIN_ENTRIES_PER_THREAD);
    }

    fn fill(&mut self, positions: &[Vec2], label: impl Fn(usize) -> (Entity, u64) + Sync, least: usize) {
        self.nodes.clear();
        let count = self.add_node(0, positions, label, least);
        self.entries.truncate(count);
        let mut overfull = std::mem::take(&mut self.buffers.overfull);
        while let Some(bucket) = self.buffers.bands.iter_mut().find_map(|band| band.crowded.pop()) {
            let range = self.buckets[bucket].start as usize..self.buckets[bucket + 1].start as usize;
            self.buckets[bucket].child = self.nodes.len() as u32;
            overfull.replace(self.entries[range.clone()].iter().map(|it| (it.id, it.position, it.mask)));
            self.add_node(range.start, &overfull.positions, |row| overfull.labels[row], parallel::ALONE);
        }
        self.buffers.overfull = overfull;
    }

    /// Adds a node over these positions, whose entries start at `first`. Returns how many entries it has.
    fn add_node(
        &mut self,
        first: usize,
        positions: &[Vec2],
        label: impl Fn(usize) -> (Entity, u64) + Sync,
        least: usize,
    ) -> usize {
        let shares = parallel::map(positions, least, &mut self.buffers.bounds, |run, it| *it = Bounds::of(run));
        let bands = if shares.len() > 1 { parallel::threads().min(MAX_BANDS) } else { 1 };
        let Some((x, y)) = shares.iter().copied().fold(Bounds::default(), Bounds::union).axes() else { return 0 };
        let (first_bucket, first_span) = self.nodes.last().map_or((0, 0), GridNode::ends);
        let mut node = GridNode { x, y, first_bucket, first_span, entries: 0..0 };
        let first_key = |band: usize| (y.slices as usize * band / bands) as u32 * x.slices;
        let ends = self.buffers.find_keys(&node, positions, bands, first_key, least);
        node.entries = first..first + ends[bands - 1];
        if node.entries.is_empty() {
            return 0;
        }

        let spans_across = x.slices.div_ceil(SPAN) as usize;
        let (bucket_end, span_end) = node.ends();
        lengthen(&mut self.entries, node.entries.end, Neighbour::default());
        lengthen(&mut self.buckets, bucket_end, Bucket::default());
        lengthen(&mut self.spans, span_end, 0);
        self.buckets[bucket_end - 1].start = node.entries.end as u32;
        let mut entries = &mut self.entries[first..];
        let mut buckets = &mut self.buckets[node.first_bucket..];
        let (mut spans, BuildBuffers { keys, bands: all, .. }) =
            (&mut self.spans[node.first_span..], &mut self.buffers);
        let jobs = all[..bands].iter_mut().enumerate().map(|(index, band)| {
            let keys = first_key(index)..first_key(index + 1);
            let before = index.checked_sub(1).map_or(0, |it| ends[it]);
            BandJob {
                band,
                first_entry: first + before,
                entries: take(&mut entries, ends[index] - before),
                buckets: take(&mut buckets, keys.len()),
                spans: take(&mut spans, keys.len() / x.slices as usize * spans_across),
                keys,
            }
        });
        parallel::each(jobs, |job| job.distribute(&node, &keys[..positions.len()], positions, &label));

        if node.is_single_point() {
            let rank = |it: &Neighbour| (it.mask, it.id, it.position.x.to_bits(), it.position.y.to_bits());
            self.entries[node.entries.clone()].sort_unstable_by_key(rank);
        }
        self.nodes.push(node);
        ends[bands - 1]
    }
}

impl BuildBuffers {
    /// Gives each row its key, and says how many rows lie before the end of each band.
    fn find_keys(
        &mut self,
        &GridNode { x, y, .. }: &GridNode,
        positions: &[Vec2],
        bands: usize,
        first_key: impl Fn(usize) -> u32 + Sync,
        least: usize,
    ) -> [usize; MAX_BANDS] {
        lengthen(&mut self.keys, positions.len(), 0);
        self.band_counts.resize(parallel::shares(positions.len(), least), [0; MAX_BANDS]);
        parallel::zip(&mut self.keys[..positions.len()], &mut self.band_counts, &|rows, keys, counts| {
            for (key, at) in keys.iter_mut().zip(&positions[rows]) {
                let bucket = y.slice(at.y).wrapping_mul(x.slices).wrapping_add(x.slice(at.x));
                *key = if at.x.is_finite() & at.y.is_finite() { bucket } else { u32::MAX };
            }
            for (band, count) in counts[..bands].iter_mut().enumerate() {
                let end = first_key(band + 1);
                *count = keys.iter().map(|&key| u32::from(key < end)).sum::<u32>() as usize;
            }
        });
        std::array::from_fn(|band| self.band_counts.iter().map(|counts| counts[band]).sum())
    }
}

impl BandJob<'_> {
    /// Fills its buckets. The entries of one keep the order of their rows.
    fn distribute(
        &mut self,
        node: &GridNode,
        keys: &[u32],
        positions: &[Vec2],
        label: &impl Fn(usize) -> (Entity, u64),
    ) {
        let Self { band: Band { rows, crowded }, keys: own, first_entry, entries, buckets, spans } = self;
        let entries = &mut **entries;
        let buckets = &mut **buckets;
        let first_key = own.start;
        let first_entry = *first_entry;
        // Clearing the entries in order fetches their cache lines from other cores much faster than the scattered
        // writes below would.
        entries.fill(Neighbour::default());
        buckets.fill(Bucket::default());
        lengthen(rows, entries.len() + 1, 0);
        let rows = rows.as_mut_slice();
        let mut count = 0;
        for (row, key) in (0..).zip(keys) {
            rows[count] = row;
            count += usize::from((key.wrapping_sub(first_key) as usize) < buckets.len());
        }
        let rows = rows[..count].iter().map(|&row| (row as usize, (keys[row as usize] - first_key) as usize));
        rows.clone().for_each(|(_, bucket)| buckets[bucket].start += 1);
        let mut end = first_entry as u32;
        for (number, bucket) in (node.first_bucket + first_key as usize..).zip(&mut *buckets) {
            if bucket.start > MAX_BUCKET_LEN && !node.is_single_point() {
                crowded.push(number);
            }
            end += bucket.start;
            bucket.start = end;
        }
        for (row, bucket) in rows.rev() {
            let (id, mask) = (*label)(row);
            let bucket = &mut buckets[bucket];
            (bucket.start, bucket.mask) = (bucket.start - 1, bucket.mask | mask);
            entries[bucket.start as usize - first_entry] = Neighbour { id, position: positions[row], mask };
        }
        let all = buckets.chunks(node.x.slices as usize).flat_map(|row| row.chunks(SPAN as usize));
        spans.iter_mut().zip(all).for_each(|(union, span)| *union = span.iter().fold(0, |mask, it| mask | it.mask));
    }
}

impl Unsorted {
    fn replace(&mut self, entries: impl IntoIterator<Item = (Entity, Vec2, u64)>) {
        self.positions.clear();
        self.labels.clear();
        for (id, position, mask) in entries {
            self.positions.push(position);
            self.labels.push((id, mask));
        }
    }
}

fn take<'a, T>(from: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    from.split_off_mut(..count).expect("room was made for every band")
}
