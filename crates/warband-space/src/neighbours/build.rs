//! Fills the index by counting sorts.

use warband_core::{Entity, Vec2, lengthen, math, parallel};

use super::{Axis, Bucket, Neighbour, Neighbours, Node, SPAN};

/// The entries that a bucket holds on average.
const LOAD: f64 = 4.0;
/// A bucket with more entries than this is divided. Queries mark a bucket's entries in the bits of a `u64`.
const CROWDED: usize = 48;
/// The fewest entries that are worth a thread.
const LEAST_SHARE: usize = 8192;

/// Entries in the order that they were given.
#[derive(Clone, Debug, Default)]
pub(super) struct Unsorted {
    positions: Vec<Vec2>,
    labels: Vec<(Entity, u64)>,
}

/// The box around some finite positions, and how many they are.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    min: Vec2,
    max: Vec2,
    count: usize,
}

impl Neighbours {
    /// Replaces the entries with these: id, position and mask. Positions that are NaN or infinite are left out.
    pub fn rebuild(&mut self, entries: impl IntoIterator<Item = (Entity, Vec2, u64)>) {
        let mut given = std::mem::take(&mut self.given);
        given.replace(entries);
        self.fill(&given.positions, |row| given.labels[row], parallel::ALONE);
        self.given = given;
    }

    /// The same as [`rebuild`](Self::rebuild) from a column of positions, on the caller's rayon pool if the feature
    /// `parallel` is on. `label` gives a row's id and mask.
    pub fn rebuild_in_parallel(&mut self, positions: &[Vec2], label: impl Fn(usize) -> (Entity, u64) + Sync) {
        self.fill(positions, label, LEAST_SHARE);
    }

    fn fill(&mut self, positions: &[Vec2], label: impl Fn(usize) -> (Entity, u64) + Sync, least: usize) {
        let shares = parallel::map(positions, least, &mut self.bounds, |run, bounds| *bounds = Bounds::of(run));
        let bounds = shares.iter().copied().fold(Bounds::default(), Bounds::union);
        self.entries.truncate(bounds.count);
        lengthen(&mut self.entries, bounds.count, Neighbour::default());
        self.nodes.clear();
        self.buckets.clear();
        self.spans.clear();
        if bounds.count > 0 {
            self.add_node(0, bounds, positions, label, least);
        }
        let mut crowd = std::mem::take(&mut self.crowd);
        while let Some(bucket) = self.crowded.pop() {
            let held = self.buckets[bucket].start as usize..self.buckets[bucket + 1].start as usize;
            self.buckets[bucket].child = self.nodes.len() as u32;
            crowd.replace(self.entries[held.clone()].iter().map(|it| (it.id, it.position, it.mask)));
            self.add_node(held.start, Bounds::of(&crowd.positions), &crowd.positions, |row| crowd.labels[row], least);
        }
        self.crowd = crowd;
    }

    /// Sorts rows into the entries from `first` on.
    fn add_node(
        &mut self,
        first: usize,
        bounds: Bounds,
        positions: &[Vec2],
        label: impl Fn(usize) -> (Entity, u64) + Sync,
        least: usize,
    ) {
        let ((x, y), range) = (bounds.axes(), first..first + bounds.count);
        let node =
            Node { x, y, first_bucket: self.buckets.len(), first_span: self.spans.len(), entries: range.clone() };
        let beyond = x.slices * y.slices;
        let bucket_of = |at: Vec2| if is_finite(at) { y.slice(at.y) * x.slices + x.slice(at.x) } else { beyond };
        self.sorter.sort(positions, beyond as usize + 1, bucket_of, least);
        let sorter = &self.sorter;
        parallel::runs(&mut self.entries[range.clone()], least, |range, entries| {
            for (entry, row) in entries.iter_mut().zip(sorter.rows(range)) {
                let (id, mask) = label(row);
                *entry = Neighbour { id, position: positions[row], mask };
            }
        });
        if node.is_heap() {
            let rank = |it: &Neighbour| (it.mask, it.id, it.position.x.to_bits(), it.position.y.to_bits());
            self.entries[range].sort_unstable_by_key(rank);
        } else {
            self.add_buckets(&node, least);
        }
        self.nodes.push(node);
    }

    fn add_buckets(&mut self, node: &Node, least: usize) {
        let (first, count) = (node.entries.start as u32, (node.x.slices * node.y.slices) as usize);
        let (starts, entries) = (self.sorter.starts(), &self.entries[node.entries.clone()]);
        let end = Bucket { mask: 0, start: node.entries.end as u32, child: 0 };
        lengthen(&mut self.buckets, node.first_bucket + count + 1, end);
        let buckets = &mut self.buckets[node.first_bucket..][..count];
        parallel::runs(buckets, least / LOAD as usize, |range, buckets| {
            for (bucket, held) in buckets.iter_mut().zip(starts[range.start..].windows(2)) {
                let mask = entries[held[0] as usize..held[1] as usize].iter().fold(0, |mask, it| mask | it.mask);
                *bucket = Bucket { mask, start: first + held[0], child: 0 };
            }
        });
        let (width, across) = (node.x.slices as usize, node.x.slices.div_ceil(SPAN) as usize);
        lengthen(&mut self.spans, node.first_span + across * node.y.slices as usize, 0);
        parallel::runs(&mut self.spans[node.first_span..], least / LOAD as usize / SPAN as usize, |range, spans| {
            let all = buckets[range.start / across * width..].chunks(width).flat_map(|row| row.chunks(SPAN as usize));
            for (union, span) in spans.iter_mut().zip(all.skip(range.start % across)) {
                *union = span.iter().fold(0, |mask, bucket| mask | bucket.mask);
            }
        });
        let sizes = (node.first_bucket..).zip(starts.windows(2).map(|held| held[1] - held[0]));
        self.crowded.extend(sizes.filter(|&(_, size)| size as usize > CROWDED).map(|(bucket, _)| bucket));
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

impl Default for Bounds {
    fn default() -> Self {
        let far = Vec2::new(f32::INFINITY, f32::INFINITY);
        Self { min: far, max: -far, count: 0 }
    }
}

impl Bounds {
    fn of(positions: &[Vec2]) -> Self {
        let finite = positions.iter().filter(|&&at| is_finite(at));
        finite.map(|&at| Self { min: at, max: at, count: 1 }).fold(Self::default(), Self::union)
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self {
            min: Vec2::new(math::min(self.min.x, other.min.x), math::min(self.min.y, other.min.y)),
            max: Vec2::new(math::max(self.max.x, other.max.x), math::max(self.max.y, other.max.y)),
            count: self.count + other.count,
        }
    }

    /// Axes whose buckets are about square.
    fn axes(self) -> (Axis, Axis) {
        let Self { min, max, count } = self;
        let span = |min: f32, max: f32| f64::from(max) - f64::from(min);
        let buckets = count as f64 / LOAD;
        let axis = |min, max, other_span: f64| {
            let span = span(min, max);
            let slices = ((buckets * span / other_span).sqrt() as u32).min(buckets as u32).max(1);
            let per_unit = if span > 0.0 { f64::from(slices) / span } else { 0.0 };
            Axis { min, max, slices, per_unit, width: span / f64::from(slices) }
        };
        (axis(min.x, max.x, span(min.y, max.y)), axis(min.y, max.y, span(min.x, max.x)))
    }
}

#[inline]
fn is_finite(at: Vec2) -> bool {
    at.x.is_finite() & at.y.is_finite()
}
