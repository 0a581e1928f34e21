//! Fills the index by counting sorts. Each thread takes a band of the grid's rows, so no two write near each other.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use warband_core::{Entity, Vec2, lengthen, parallel};

use super::bounds::Bounds;
use super::scan::STEP;
use super::{Bucket, Entry, GridNode, MAX_BUCKET_LEN, Neighbours, SPAN, fold, position_of, row_of};

/// The fewest entries for which another thread pays off.
const MIN_ENTRIES_PER_THREAD: usize = 8192;
/// Every band reads every key, so more bands would gain nothing.
const MAX_BANDS: usize = 8;

/// The buffers that are reused from one build to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct BuildBuffers {
    bounds: Vec<Bounds>,
    /// Each row's [key](GridNode::key) in the last node.
    pub(super) keys: Vec<u32>,
    /// The rows that may have left their buckets.
    pub(super) strays: Vec<u32>,
    /// For each run of rows, how many of them lie before the end of each band.
    band_counts: Vec<[usize; MAX_BANDS]>,
    bands: [Band; MAX_BANDS],
    /// The positions that were given to `rebuild`.
    positions: Vec<Vec2>,
    /// The entries of a bucket that is being divided.
    overfull: Vec<Entry>,
    overfull_positions: Vec<Vec2>,
    /// The buckets that are divided, in order.
    crowded: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
struct Band {
    /// The rows that lie in it, in order.
    rows: Vec<u32>,
    /// Its buckets that are to be divided.
    crowded: Vec<usize>,
}

/// The part of a node that one thread fills: the buckets and entries of one band.
struct BandJob<'a> {
    band: &'a mut Band,
    keys: Range<u32>,
    first_entry: usize,
    entries: &'a mut [Entry],
    buckets: &'a mut [Bucket],
    spans: &'a mut [u32],
}

/// How a node is shared among threads.
#[derive(Clone, Copy)]
struct Bands {
    count: usize,
    /// How many of its entries lie before the end of each.
    ends: [usize; MAX_BANDS],
}

/// What a node is built from.
#[derive(Clone, Copy)]
struct Unsorted<'a> {
    positions: &'a [Vec2],
    /// The folded mask of each.
    bits: &'a [u32],
    /// The entries, if they are those of a bucket that is being divided.
    entries: Option<&'a [Entry]>,
}

impl Neighbours {
    /// Replaces the entries with these: id, position and mask. Positions that are NaN or infinite are left out.
    pub fn rebuild(&mut self, entries: impl IntoIterator<Item = (Entity, Vec2, u64)>) {
        let mut positions = std::mem::take(&mut self.buffers.positions);
        positions.clear();
        self.ids.clear();
        self.masks.clear();
        for (id, position, mask) in entries {
            self.ids.push(id);
            self.masks.push(mask);
            positions.push(position);
        }
        self.label(positions.len(), |_, _| {});
        self.place(&positions, false);
        self.buffers.positions = positions;
    }

    /// The same as [`rebuild`](Self::rebuild) from a column of positions, on the caller's rayon pool if the feature
    /// `parallel` is on. `label` gives a row's id and mask.
    pub fn rebuild_in_parallel(&mut self, positions: &[Vec2], label: impl Fn(usize) -> (Entity, u64) + Sync) {
        self.label(positions.len(), |ids, masks| {
            ids.iter_mut().zip(masks).enumerate().for_each(|(row, (id, mask))| (*id, *mask) = label(row));
        });
        self.place(positions, true);
    }

    /// Empties the index, gives it this many rows, and lets `change` write their ids and masks. Those of the rows that
    /// it had are as they were. [`place`](Self::place) fills it again.
    pub fn label(&mut self, rows: usize, change: impl FnOnce(&mut [Entity], &mut [u64])) {
        self.clear();
        self.ids.truncate(rows);
        self.masks.truncate(rows);
        lengthen(&mut self.ids, rows, Entity::NONE);
        lengthen(&mut self.masks, rows, 0);
        change(&mut self.ids, &mut self.masks);
        self.bits.clear();
        self.bits.extend(self.masks.iter().map(|&mask| fold(mask)));
        self.has_stale_masks = true;
    }

    /// Gives each row a new position. It keeps its id and mask, which makes this faster than a whole rebuild, and far
    /// faster if few have moved far.
    ///
    /// # Panics
    /// If there is not one position for each row.
    pub fn place(&mut self, positions: &[Vec2], in_parallel: bool) {
        assert!(positions.len() == self.ids.len(), "each row needs a position");
        self.listed.take();
        if std::mem::take(&mut self.has_stale_masks) {
            self.all_masks = self.masks.iter().fold(0, |all, mask| all | mask);
        }
        if self.update(positions) {
            return;
        }
        self.nodes.clear();
        let least = if in_parallel { MIN_ENTRIES_PER_THREAD } else { parallel::ALONE };
        let Some((root, bands)) = self.lay_out(0, positions, least) else { return self.clear() };
        self.len = root.entries.len();
        self.buffers.crowded.clear();
        let bits = std::mem::take(&mut self.bits);
        self.distribute(&root, Unsorted { positions, bits: &bits, entries: None }, bands);
        self.bits = bits;
        self.nodes.push(root);
        self.divide_crowded_buckets();
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
        self.nodes.clear();
        self.listed.take();
    }

    fn divide_crowded_buckets(&mut self) {
        let mut overfull = std::mem::take(&mut self.buffers.overfull);
        let mut positions = std::mem::take(&mut self.buffers.overfull_positions);
        while let Some(&bucket) = self.buffers.crowded.get(self.nodes.len() - 1) {
            let range = self.buckets[bucket].start as usize..self.buckets[bucket + 1].start as usize;
            self.entries[range.clone()].clone_into(&mut overfull);
            positions.clear();
            positions.extend(overfull.iter().map(position_of));
            let unsorted = Unsorted { positions: &positions, bits: &[], entries: Some(&overfull) };
            let (node, bands) = self.lay_out(range.start, &positions, parallel::ALONE).expect("it has entries");
            self.distribute(&node, unsorted, bands);
            self.nodes.push(node);
        }
        self.buffers.overfull = overfull;
        self.buffers.overfull_positions = positions;
    }

    /// The node that divides a bucket with more than [`MAX_BUCKET_LEN`] entries.
    pub(super) fn child_of(&self, bucket: usize) -> &GridNode {
        &self.nodes[1 + self.buffers.crowded.partition_point(|&earlier| earlier < bucket)]
    }

    /// The next node, whose entries start at `first`, unless no position is finite. Gives each row its key.
    fn lay_out(&mut self, first: usize, positions: &[Vec2], least: usize) -> Option<(GridNode, Bands)> {
        let is_alone = parallel::shares(positions.len(), least) == 1;
        let count = if is_alone { 1 } else { parallel::threads().min(MAX_BANDS) };
        let bounds = if is_alone { Bounds::of(positions) } else { self.buffers.bounds_in_parallel(positions, least) };
        let (x, y) = if self.nodes.is_empty() { bounds.rounded() } else { bounds }.axes()?;
        let (first_bucket, first_span) = self.nodes.last().map_or((0, 0), GridNode::ends);
        let mut node = GridNode { x, y, first_bucket, first_span, entries: 0..0 };
        let ends = self.buffers.find_keys(&node, positions, count, least);
        node.entries = first..first + ends[count - 1];
        (!node.entries.is_empty()).then_some((node, Bands { count, ends }))
    }

    /// Fills a node's buckets.
    fn distribute(&mut self, node: &GridNode, unsorted: Unsorted<'_>, bands: Bands) {
        let ends = &bands.ends[..bands.count];
        let spans_across = node.x.slices.div_ceil(SPAN) as usize;
        let (bucket_end, span_end) = node.ends();
        lengthen(&mut self.entries, node.entries.end + STEP, Entry::default());
        lengthen(&mut self.buckets, bucket_end, Bucket::default());
        lengthen(&mut self.spans, span_end, 0);
        self.buckets[bucket_end - 1].start = node.entries.end as u32;
        let mut entries = &mut self.entries[node.entries.start..];
        let mut buckets = &mut self.buckets[node.first_bucket..];
        let mut spans = &mut self.spans[node.first_span..];
        let BuildBuffers { keys, bands, crowded, .. } = &mut self.buffers;
        let keys = &keys[..unsorted.positions.len()];
        let jobs = bands[..ends.len()].iter_mut().enumerate().map(|(index, band)| {
            let keys = node.first_key(index, ends.len())..node.first_key(index + 1, ends.len());
            let before = index.checked_sub(1).map_or(0, |it| ends[it]);
            BandJob {
                band,
                first_entry: node.entries.start + before,
                entries: take(&mut entries, ends[index] - before),
                buckets: take(&mut buckets, keys.len()),
                spans: take(&mut spans, keys.len() / node.x.slices as usize * spans_across),
                keys,
            }
        });
        parallel::each(jobs, |job| job.run(node, keys, unsorted));
        bands[..ends.len()].iter_mut().for_each(|band| crowded.append(&mut band.crowded));
        if node.is_single_point() {
            let rank = |it: &Entry| (self.masks[row_of(it)], self.ids[row_of(it)], *it);
            self.entries[node.entries.clone()].sort_unstable_by_key(rank);
        }
    }
}

impl GridNode {
    /// The first bucket of one of so many bands.
    fn first_key(&self, band: usize, bands: usize) -> u32 {
        (self.y.slices as usize * band / bands) as u32 * self.x.slices
    }
}

impl BuildBuffers {
    fn bounds_in_parallel(&mut self, positions: &[Vec2], least: usize) -> Bounds {
        let shares = parallel::map(positions, least, &mut self.bounds, |run, it| *it = Bounds::of(run));
        shares.iter().copied().fold(Bounds::default(), Bounds::union)
    }

    /// Gives each row its key, and says how many rows lie before the end of each band.
    fn find_keys(&mut self, node: &GridNode, positions: &[Vec2], bands: usize, least: usize) -> [usize; MAX_BANDS] {
        lengthen(&mut self.keys, positions.len(), 0);
        self.band_counts.resize(parallel::shares(positions.len(), least), [0; MAX_BANDS]);
        parallel::zip(&mut self.keys[..positions.len()], &mut self.band_counts, &|rows, keys, counts| {
            dispatch!(Level::new(), _ => {
                let node = node.clone();
                for (key, &at) in keys.iter_mut().zip(&positions[rows]) {
                    *key = node.key(at);
                }
                for (band, count) in counts[..bands].iter_mut().enumerate() {
                    let end = node.first_key(band + 1, bands);
                    *count = keys.iter().map(|&key| u32::from(key < end)).sum::<u32>() as usize;
                }
            })
        });
        std::array::from_fn(|band| self.band_counts.iter().map(|counts| counts[band]).sum())
    }
}

impl BandJob<'_> {
    /// Fills its buckets. The entries of one keep the order of their rows.
    fn run(&mut self, node: &GridNode, keys: &[u32], Unsorted { positions, bits, entries }: Unsorted<'_>) {
        let entry = |row: usize, at: Vec2, bits: u32| [at.x.to_bits(), at.y.to_bits(), row as u32, bits];
        if let Some(entries) = entries {
            self.sort(node, keys.iter().copied(), keys.iter().copied().zip(entries.iter().copied()));
        } else if self.entries.len() == keys.len() {
            let entries = positions.iter().zip(bits).enumerate().map(|(row, (&at, &bits))| entry(row, at, bits));
            self.sort(node, keys.iter().copied(), keys.iter().copied().zip(entries));
        } else {
            // Clearing the entries in order fetches their cache lines from other cores much faster than scattered
            // writes would.
            self.entries.fill(Entry::default());
            let mut all_rows = std::mem::take(&mut self.band.rows);
            let rows = self.own_rows(keys, &mut all_rows).iter().map(|&row| row as usize);
            let entries = rows.clone().map(|row| (keys[row], entry(row, positions[row], bits[row])));
            self.sort(node, rows.map(|row| keys[row]), entries);
            self.band.rows = all_rows;
        }
        let all = self.buckets.chunks(node.x.slices as usize).flat_map(|row| row.chunks(SPAN as usize));
        self.spans.iter_mut().zip(all).for_each(|(union, span)| *union = span.iter().fold(0, |all, it| all | it.bits));
    }

    fn own_rows<'r>(&self, keys: &[u32], rows: &'r mut Vec<u32>) -> &'r [u32] {
        lengthen(rows, self.entries.len() + 1, 0);
        let rows = rows.as_mut_slice();
        let mut count = 0;
        for (row, key) in (0..).zip(keys) {
            rows[count] = row;
            count += usize::from((key.wrapping_sub(self.keys.start) as usize) < self.buckets.len());
        }
        &rows[..count]
    }

    #[inline(never)]
    fn sort(
        &mut self,
        node: &GridNode,
        keys: impl Iterator<Item = u32>,
        keyed: impl DoubleEndedIterator<Item = (u32, Entry)>,
    ) {
        // With the offsets known to be 0, as for the root on one thread, the loops keep all that they need in registers.
        match (self.keys.start, self.first_entry as u32) {
            (0, 0) => self.sort_from((0, 0), node, keys, keyed),
            firsts => self.sort_from(firsts, node, keys, keyed),
        }
    }

    #[inline(always)]
    fn sort_from(
        &mut self,
        (first_key, first_entry): (u32, u32),
        node: &GridNode,
        keys: impl Iterator<Item = u32>,
        keyed: impl DoubleEndedIterator<Item = (u32, Entry)>,
    ) {
        let entries = &mut *self.entries;
        let buckets = &mut *self.buckets;
        buckets.fill(Bucket::default());
        keys.for_each(|key| buckets[(key - first_key) as usize].start += 1);
        let mut end = first_entry;
        for (number, bucket) in (node.first_bucket + first_key as usize..).zip(&mut *buckets) {
            if bucket.start > MAX_BUCKET_LEN && !node.is_single_point() {
                self.band.crowded.push(number);
            }
            end += bucket.start;
            bucket.start = end;
        }
        for (key, entry) in keyed.rev() {
            let bucket = &mut buckets[(key - first_key) as usize];
            let start = bucket.start - 1;
            *bucket = Bucket { start, bits: bucket.bits | entry[3] };
            entries[(start - first_entry) as usize] = entry;
        }
    }
}

fn take<'a, T>(from: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    from.split_off_mut(..count).expect("room was made for every band")
}
