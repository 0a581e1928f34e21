//! The queries. Those that are too large to scan search outwards from their centre, until no further bucket can hold a
//! result, or go through all the buckets that they cover if they want every result.

use std::ops::Range;

use warband_core::{Vec2, math};

use super::scan::{Hits, MAX_RUN, Scan};
use super::{Entry, Found, GridAxis, GridNode, MAX_BUCKET_LEN, Neighbour, Neighbours, SPAN, fold, position_of, row_of};

impl GridNode {
    /// A query for the nearest that reaches far first scans about a bucket's width around its centre, which is often enough.
    #[inline(always)]
    pub(super) fn first_reach(&self, radius: f32) -> f32 {
        const BUCKETS: f64 = 1.25;
        let near = (self.x.width.max(self.y.width) * BUCKETS) as f32;
        if radius > near * 1.5 { near } else { radius }
    }
}

impl Neighbours {
    /// Visits every entry within `radius`, the edge included, that shares a bit with `mask`.
    ///
    /// The order depends only on the query and on the list that the index was built from.
    #[inline]
    pub fn within(&self, centre: Vec2, radius: f32, mask: u64, mut visit: impl FnMut(&Neighbour)) {
        let Some(root) = self.root_for(centre, radius) else { return };
        if !self.visit_few(root, (centre, radius), usize::MAX, mask, &mut visit) {
            self.visit_many(root, (centre, radius), mask, visit);
        }
    }

    /// Visits all that a query finds, once a scan has found them too many.
    #[inline(always)]
    pub(super) fn visit_many(
        &self,
        root: &GridNode,
        (centre, radius): (Vec2, f32),
        mask: u64,
        mut visit: impl FnMut(&Neighbour),
    ) {
        let offer = |entry: &Neighbour, _, _: &mut f32| {
            visit(entry);
            true
        };
        self.query(centre, radius, mask, offer).sweep(root, radius);
    }

    /// Visits at most `most` of the entries that [`Neighbours::within`] would. They tend to be near, and it is quicker
    /// than finding the nearest.
    #[inline]
    pub fn some_within(&self, centre: Vec2, radius: f32, mut most: u32, mask: u64, mut visit: impl FnMut(&Neighbour)) {
        let Some(root) = self.root_for(centre, radius).filter(|_| most > 0) else { return };
        if self.visit_few(root, (centre, radius), most as usize, mask, &mut visit) {
            return;
        }
        self.search(root, centre, radius, mask, |entry, _, limit| {
            visit(entry);
            most -= 1;
            if most == 0 {
                *limit = -1.0;
            }
            most > 0
        });
    }

    /// Visits all that a query finds, if a scan can find them and they are at most `most`. Gives whether it has.
    #[inline(always)]
    fn visit_few(
        &self,
        root: &GridNode,
        (centre, radius): (Vec2, f32),
        most: usize,
        mask: u64,
        visit: &mut impl FnMut(&Neighbour),
    ) -> bool {
        let mut hits = [Hits::new()];
        self.scan(
            root,
            Scan { centres: &[centre], masks: &[mask], also: &[], radii: &[radius], sorts: false },
            &mut hits,
        );
        let Some(len) = hits[0].len().filter(|&len| len <= most) else { return false };
        (0..len).for_each(|index| visit(&self.neighbour(self.hit(&hits[0], index))));
        true
    }

    /// Replaces `out` with the nearest `count` entries within `radius` that share a bit with `mask` and pass `filter`.
    ///
    /// The nearest comes first, and of two equally near the lower id.
    #[inline]
    pub fn nearest(
        &self,
        centre: Vec2,
        radius: f32,
        count: usize,
        mask: u64,
        filter: impl FnMut(&Neighbour) -> bool,
        out: &mut Vec<Found>,
    ) {
        out.clear();
        self.add_nearest(centre, radius, count, mask, filter, out);
    }

    /// The same as [`nearest`](Self::nearest), but it adds to what `out` has.
    #[inline(always)]
    pub fn add_nearest(
        &self,
        centre: Vec2,
        radius: f32,
        mut count: usize,
        mask: u64,
        mut filter: impl FnMut(&Neighbour) -> bool,
        out: &mut Vec<Found>,
    ) {
        let Some(root) = self.root_for(centre, radius).filter(|_| count > 0) else { return };
        let scanned = root.first_reach(radius);
        let mut hits = [Hits::new()];
        self.scan(
            root,
            Scan { centres: &[centre], masks: &[mask], also: &[], radii: &[scanned], sorts: true },
            &mut hits,
        );
        let mut taken = -1.0;
        if let Some(len) = hits[0].len() {
            for index in 0..len {
                let entry = self.neighbour(self.next_nearest(&mut hits[0], index, centre));
                if filter(&entry) {
                    let distance_squared = entry.position.distance_squared(centre);
                    out.push(Found { id: entry.id, position: entry.position, distance_squared });
                    count -= 1;
                    if count == 0 {
                        return;
                    }
                }
            }
            if scanned == radius {
                return;
            }
            taken = scanned * scanned;
        }
        let filter = |entry: &Neighbour, distance_squared| distance_squared > taken && filter(entry);
        self.search_nearest(root, (centre, radius), count, mask, filter, out);
    }

    #[inline(never)]
    fn search_nearest(
        &self,
        root: &GridNode,
        (centre, radius): (Vec2, f32),
        count: usize,
        mask: u64,
        mut filter: impl FnMut(&Neighbour, f32) -> bool,
        out: &mut Vec<Found>,
    ) {
        /// Up to this many answers are kept in order as they come. More are sorted in batches.
        const FEW: usize = 32;
        // Positive floats have the same order as their bits.
        let rank = |found: &Found| (found.distance_squared.to_bits(), found.id);
        let mut worst = None;
        let first = out.len();
        let end = first.saturating_add(count);
        self.search(root, centre, radius, mask, |entry, distance_squared, limit| {
            let found = Found { id: entry.id, position: entry.position, distance_squared };
            if worst.is_some_and(|worst| rank(&found) >= worst) {
                return false;
            }
            if !filter(entry, distance_squared) {
                return true;
            }
            out.push(found);
            if count <= FEW {
                let mut place = out.len() - 1;
                while place > first && rank(&out[place - 1]) > rank(&found) {
                    out[place] = out[place - 1];
                    place -= 1;
                }
                out[place] = found;
            } else if (out.len() - first) / 2 >= count {
                out[first..].sort_by_key(rank);
            } else {
                return true;
            }
            out.truncate(end);
            if let Some(last) = out.get(end - 1) {
                (worst, *limit) = (Some(rank(last)), last.distance_squared);
            }
            true
        });
        if count > FEW {
            out[first..].sort_by_key(rank);
            out.truncate(end);
        }
    }

    /// The grid that covers all entries, unless a query can find nothing.
    #[inline]
    pub(super) fn root_for(&self, centre: Vec2, radius: f32) -> Option<&GridNode> {
        self.nodes.first().filter(|_| radius >= 0.0 && centre.x.is_finite() && centre.y.is_finite())
    }

    #[inline(never)]
    fn search(
        &self,
        root: &GridNode,
        centre: Vec2,
        radius: f32,
        mask: u64,
        offer: impl FnMut(&Neighbour, f32, &mut f32) -> bool,
    ) {
        self.query(centre, radius, mask, offer).node(root);
    }

    fn query<F>(&self, centre: Vec2, radius: f32, mask: u64, offer: F) -> NeighbourQuery<'_, F> {
        NeighbourQuery { index: self, centre, limit: radius * radius, mask: mask & self.all_masks, offer }
    }
}

struct NeighbourQuery<'a, F> {
    index: &'a Neighbours,
    centre: Vec2,
    /// The greatest squared distance that is still of interest.
    limit: f32,
    mask: u64,
    /// Takes an entry and its squared distance, and may lower the limit. It returns false if entries with higher ids on
    /// the same point can be skipped.
    offer: F,
}

impl<F: FnMut(&Neighbour, f32, &mut f32) -> bool> NeighbourQuery<'_, F> {
    /// Offers all entries within the radius, a span of buckets at a time. The limit must not be lowered.
    #[inline(never)]
    fn sweep(&mut self, root: &GridNode, radius: f32) {
        if root.is_single_point() {
            return self.node(root);
        }
        let Neighbours { buckets, spans, .. } = self.index;
        let ([left, right], [top, bottom]) = root.cover(self.centre, radius);
        for (row, span) in (top..=bottom).flat_map(|row| (left / SPAN..=right / SPAN).map(move |span| (row, span))) {
            if spans[(row * root.x.slices.div_ceil(SPAN) + span) as usize] & fold(self.mask) != 0 {
                let number = |column: u32| (row * root.x.slices + column) as usize;
                let numbers = number(left.max(span * SPAN))..number((right + 1).min((span + 1) * SPAN));
                match buckets[numbers.start].start as usize..buckets[numbers.end].start as usize {
                    run if run.len() <= MAX_RUN => self.run(run),
                    _ => numbers.for_each(|number| self.bucket(number)),
                }
            }
        }
    }

    #[inline(always)]
    fn run(&mut self, run: Range<usize>) {
        let (first, mut hits) = (run.start, self.index.hits_among(run, (self.centre, self.limit, fold(self.mask))));
        while hits != 0 {
            self.offer_entry(&self.index.entries[first + hits.trailing_zeros() as usize]);
            hits &= hits - 1;
        }
    }

    #[inline(always)]
    fn offer_entry(&mut self, entry: &Entry) {
        let entry = self.index.neighbour(entry);
        if entry.mask & self.mask != 0 {
            (self.offer)(&entry, entry.position.distance_squared(self.centre), &mut self.limit);
        }
    }

    fn node(&mut self, node: &GridNode) {
        if node.is_single_point() {
            return self.single_point(&self.index.entries[node.entries.clone()]);
        }
        let (across, down) = (Outwards::new(&node.x, self.centre.x), Outwards::new(&node.y, self.centre.y));
        let spans = &self.index.spans;
        let mask = fold(self.mask);
        let scan_row = |row: u32, dy: f32| {
            let first = node.first_bucket + (row * node.x.slices) as usize;
            let first_span = node.first_span + (row * node.x.slices.div_ceil(SPAN)) as usize;
            let scan_bucket = |column: u32, dx: f32| {
                let near = dx * dx + dy * dy <= self.limit;
                if near {
                    self.bucket(first + column as usize);
                }
                near
            };
            across.each(scan_bucket, |column| spans[first_span + (column / SPAN) as usize] & mask == 0)
        };
        down.each(scan_row, |_| false);
    }

    #[inline(always)]
    fn bucket(&mut self, number: usize) {
        let Neighbours { buckets, entries, .. } = self.index;
        let bucket = buckets[number];
        let bits = fold(self.mask);
        if bucket.bits & bits == 0 {
            return;
        }
        if buckets[number + 1].start - bucket.start > MAX_BUCKET_LEN {
            return self.node(self.index.child_of(number));
        }
        // Collecting the hits in a bit mask first avoids an unpredictable branch.
        let in_bucket = &entries[bucket.start as usize..buckets[number + 1].start as usize];
        let centre = self.centre;
        let limit = self.limit;
        let is_hit = |entry: &Entry| (position_of(entry).distance_squared(centre) <= limit) & (entry[3] & bits != 0);
        let mut hits = 0_u64;
        for entry in in_bucket.iter().rev() {
            hits = hits * 2 + u64::from(is_hit(entry));
        }
        while hits != 0 && self.limit >= 0.0 {
            self.offer_entry(&in_bucket[hits.trailing_zeros() as usize]);
            hits &= hits - 1;
        }
    }

    fn single_point(&mut self, mut entries: &[Entry]) {
        let index = self.index;
        let distance_squared = position_of(&entries[0]).distance_squared(self.centre);
        while let Some(first) = entries.first().filter(|_| distance_squared <= self.limit) {
            let mask = index.masks[row_of(first)];
            let (alike, rest) = entries.split_at(entries.partition_point(|entry| index.masks[row_of(entry)] == mask));
            if mask & self.mask != 0 {
                let _ = alike.iter().all(|it| (self.offer)(&index.neighbour(it), distance_squared, &mut self.limit));
            }
            entries = rest;
        }
    }
}

/// The slices of an axis, from the one nearest to a coordinate.
struct Outwards<'a> {
    axis: &'a GridAxis,
    place: f64,
    home: u32,
    outside: f32,
}

impl<'a> Outwards<'a> {
    #[inline(always)]
    fn new(axis: &'a GridAxis, at: f32) -> Self {
        let outside = math::max(math::max(axis.min - at, at - axis.max), 0.0);
        Self { axis, place: axis.place(at.into()), home: axis.slice(at.into()), outside }
    }

    /// Calls `near` with each slice and a lower bound on its distance, going outwards in each direction until `near`
    /// returns false. It skips the rest of a span for which `is_empty` holds. Returns what `near` returned for the
    /// nearest slice.
    #[inline(always)]
    fn each(&self, mut near: impl FnMut(u32, f32) -> bool, is_empty: impl Fn(u32) -> bool) -> bool {
        /// A margin, in slices, that exceeds any rounding error in placing an entry.
        const SLACK: f64 = 1e-6;
        if !near(self.home, self.outside) {
            return false;
        }
        let gap = |slices: f64| ((slices - SLACK) * self.axis.width * (1.0 - SLACK)) as f32;
        let mut go = |slice: u32, slices: f64| near(slice, math::max(gap(slices), self.outside));
        let mut below = self.home;
        let mut above = self.home + 1;
        while below > 0 || above < self.axis.slices {
            if below > 0 {
                below = if go(below - 1, self.place - f64::from(below)) { below - 1 } else { 0 };
                if below > 0 && is_empty(below) {
                    below -= below % SPAN;
                }
            }
            if above < self.axis.slices {
                above = if go(above, f64::from(above) - self.place) { above + 1 } else { self.axis.slices };
                if above < self.axis.slices && is_empty(above - 1) {
                    above = above.next_multiple_of(SPAN);
                }
            }
        }
        true
    }
}
