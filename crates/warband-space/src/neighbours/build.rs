//! Fills the index by counting sorts.

use std::ops::Range;

use warband_core::{Entity, Vec2, math};

use super::{Axis, Bucket, Neighbour, Neighbours, Node, SPAN};

/// The entries that a bucket holds on average.
const LOAD: f64 = 4.0;
/// A bucket with more entries than this is divided. Queries mark a bucket's entries in the bits of a `u64`.
const CROWDED: usize = 32;

impl Neighbours {
    /// Replaces the entries with these: id, position and mask. Positions that are NaN or infinite are left out.
    pub fn rebuild(&mut self, entries: impl IntoIterator<Item = (Entity, Vec2, u64)>) {
        let entries = entries.into_iter().filter(|(_, at, _)| at.x.is_finite() & at.y.is_finite());
        self.unsorted.clear();
        entries.for_each(|(id, position, mask)| self.unsorted.push(Neighbour { id, position, mask }));
        self.entries.resize(self.unsorted.len(), Neighbour::default());
        self.nodes.clear();
        self.buckets.clear();
        self.spans.clear();
        if !self.entries.is_empty() {
            self.add_node(0..self.entries.len());
        }
    }

    /// Sorts `unsorted` into this range of the entries.
    fn add_node(&mut self, entries: Range<usize>) {
        let (x, y) = fit_axes(&self.unsorted);
        let node = Node { x, y, first_bucket: self.buckets.len(), first_span: self.spans.len(), entries };
        self.nodes.push(node.clone());
        if node.is_heap() {
            self.unsorted.sort_unstable_by_key(|it| (it.mask, it.id, it.position.x.to_bits(), it.position.y.to_bits()));
            return self.entries[node.entries].copy_from_slice(&self.unsorted);
        }
        self.distribute(&node);
        for bucket in node.first_bucket..self.buckets.len() - 1 {
            let held = self.buckets[bucket].start as usize..self.buckets[bucket + 1].start as usize;
            if held.len() > CROWDED {
                self.buckets[bucket].child = self.nodes.len() as u32;
                self.unsorted.clear();
                self.unsorted.extend_from_slice(&self.entries[held.clone()]);
                self.add_node(held);
            }
        }
    }

    fn distribute(&mut self, node: &Node) {
        let Node { x, y, first_bucket, .. } = *node;
        self.buckets.resize(first_bucket + (x.slices * y.slices) as usize + 1, Bucket::default());
        let buckets = &mut self.buckets[first_bucket..];
        self.keys.clear();
        self.keys.extend(self.unsorted.iter().map(|entry| {
            let key = y.slice(entry.position.y) * x.slices + x.slice(entry.position.x);
            buckets[key as usize].start += 1;
            buckets[key as usize].mask |= entry.mask;
            key
        }));
        for row in buckets.chunks_exact(x.slices as usize).take(y.slices as usize) {
            self.spans
                .extend(row.chunks(SPAN as usize).map(|span| span.iter().fold(0, |mask, bucket| mask | bucket.mask)));
        }
        let mut end = node.entries.start as u32;
        for bucket in buckets.iter_mut() {
            end += bucket.start;
            bucket.start = end;
        }
        for (entry, &key) in self.unsorted.iter().zip(&self.keys).rev() {
            let start = &mut buckets[key as usize].start;
            *start -= 1;
            self.entries[*start as usize] = *entry;
        }
    }
}

/// Axes over the entries' bounds whose buckets are about square.
fn fit_axes(entries: &[Neighbour]) -> (Axis, Axis) {
    let (mut min, mut max) = (entries[0].position, entries[0].position);
    for Neighbour { position, .. } in entries {
        min = Vec2::new(math::min(min.x, position.x), math::min(min.y, position.y));
        max = Vec2::new(math::max(max.x, position.x), math::max(max.y, position.y));
    }
    let span = |min: f32, max: f32| f64::from(max) - f64::from(min);
    let buckets = entries.len() as f64 / LOAD;
    let axis = |min, max, other_span: f64| {
        let span = span(min, max);
        let slices = ((buckets * span / other_span).sqrt() as u32).min(buckets as u32).max(1);
        let per_unit = if span > 0.0 { f64::from(slices) / span } else { 0.0 };
        Axis { min, max, slices, per_unit, width: span / f64::from(slices) }
    };
    (axis(min.x, max.x, span(min.y, max.y)), axis(min.y, max.y, span(min.x, max.x)))
}
