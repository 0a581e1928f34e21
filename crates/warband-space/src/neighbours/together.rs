//! Many queries, answered together.

use warband_core::{Entity, Spare, Vec2};

use super::Neighbours;
use super::scan::{Hits, MAX_HITS, Scan, TOGETHER};

/// Many queries. The lists have an item for each.
#[derive(Clone, Copy, Debug)]
pub struct NeighbourQueries<'a> {
    /// Where each is.
    pub centres: &'a [Vec2],
    /// How far each reaches, the edge included.
    pub radii: &'a [f32],
    /// Each finds the entries that share a bit with its mask.
    pub masks: &'a [u64],
    /// A second mask for each, with which those entries must also share a bit.
    pub also: Option<&'a [u64]>,
    /// An id that each leaves out, such as that of whoever asks. No two entries may have it.
    pub except: Option<&'a [Entity]>,
    /// How many each finds, in the order of [`Neighbours::nearest`]. With `None`, it finds all that
    /// [`Neighbours::within`] does, in that order.
    pub nearest: Option<usize>,
}

struct QueryBuffers {
    hits: [Hits; TOGETHER],
    /// The rows that were found. Their ids are looked up in a loop of its own, so that many cache misses overlap.
    rows: [u32; TOGETHER * MAX_HITS],
}

impl Default for QueryBuffers {
    fn default() -> Self {
        Self { hits: std::array::from_fn(|_| Hits::new()), rows: [0; _] }
    }
}

impl Neighbours {
    /// Answers many queries, faster than one after the other. Adds the ids that each finds to `ids`, and then the
    /// length of that list to `ends`.
    ///
    /// A query for the nearest among many entries gains nothing from the others. `alone` is given its index, to add its
    /// ids, and so is that of a query whose radius is negative or NaN.
    ///
    /// # Panics
    /// If the lists of `queries` differ in length.
    pub fn find_each(
        &self,
        queries: NeighbourQueries<'_>,
        out: (&mut Vec<Entity>, &mut Vec<u32>),
        alone: &mut dyn FnMut(usize, &mut Vec<Entity>),
    ) {
        thread_local!(static SPARE: Spare<QueryBuffers> = const { Spare::new() });
        SPARE.with(|spare| spare.lend(|buffers| self.find_each_with(queries, out, alone, buffers)));
    }

    /// How far a query for the nearest within `radius` is best looked for first. That is at most two buckets' widths.
    #[inline]
    pub fn first_reach(&self, radius: f32) -> f32 {
        self.nodes.first().map_or(radius, |root| root.first_reach(radius))
    }

    fn find_each_with(
        &self,
        queries: NeighbourQueries<'_>,
        (ids, ends): (&mut Vec<Entity>, &mut Vec<u32>),
        alone: &mut dyn FnMut(usize, &mut Vec<Entity>),
        QueryBuffers { hits, rows }: &mut QueryBuffers,
    ) {
        let NeighbourQueries { centres, radii, masks, also, except, nearest } = queries;
        let lengths = [Some(radii.len()), Some(masks.len()), also.map(<[_]>::len), except.map(<[_]>::len)];
        assert!(lengths.into_iter().flatten().all(|len| len == centres.len()), "unequal lists");
        let Some(root) = self.nodes.first() else { return ends.resize(ends.len() + centres.len(), ids.len() as u32) };
        // A scan that stops short of the radius can settle a query only if it finds enough.
        let enough = nearest.filter(|&count| count <= MAX_HITS);
        for first in (0..centres.len()).step_by(TOGETHER) {
            let some = first..centres.len().min(first + TOGETHER);
            let mut scanned = [0.0; TOGETHER];
            for (scanned, &radius) in scanned.iter_mut().zip(&radii[some.clone()]) {
                *scanned = if enough.is_some() { root.first_reach(radius) } else { radius };
            }
            let scan = Scan {
                centres: &centres[some.clone()],
                masks: &masks[some.clone()],
                also: also.map_or(&[], |also| &also[some.clone()]),
                radii: &scanned,
                sorts: nearest.is_some(),
            };
            self.scan(root, scan, hits);
            let mut pending = 0;
            for ((query, hits), scanned) in some.zip(&mut *hits).zip(scanned) {
                let except = except.map(|except| except[query]);
                let len = hits.len().and(rows[pending..].first_chunk_mut()).map(|room| match nearest {
                    Some(count) => self.nearest_rows(hits, (centres[query], count, except), room),
                    None => self.all_rows(hits, except, room),
                });
                match len {
                    Some(len) if scanned == radii[query] || Some(len) == enough => pending += len,
                    _ => {
                        self.add_ids(&rows[..std::mem::take(&mut pending)], ids);
                        if nearest.is_some() || !self.add_many(&queries, query, ids) {
                            alone(query, ids);
                        }
                    }
                }
                ends.push((ids.len() + pending) as u32);
            }
            self.add_ids(&rows[..pending], ids);
        }
    }

    /// Adds all that a query finds, unless it cannot find anything. Gives whether it has.
    #[inline(never)]
    fn add_many(&self, queries: &NeighbourQueries<'_>, query: usize, ids: &mut Vec<Entity>) -> bool {
        let (centre, radius) = (queries.centres[query], queries.radii[query]);
        let Some(root) = self.root_for(centre, radius) else { return false };
        let except = queries.except.map(|except| except[query]);
        let also = queries.also.map_or(u64::MAX, |also| also[query]);
        self.visit_many(root, (centre, radius), queries.masks[query], |it| {
            if Some(it.id) != except && it.mask & also != 0 {
                ids.push(it.id);
            }
        });
        true
    }

    #[inline]
    fn add_ids(&self, rows: &[u32], ids: &mut Vec<Entity>) {
        let all = self.ids.as_slice();
        ids.extend(rows.iter().map(|&row| all[row as usize]));
    }
}
