//! Many queries for the nearest entries, answered together.

use std::cell::Cell;

use warband_core::{Entity, Vec2};

use super::scan::{Hits, MAX_HITS, Scan, TOGETHER};
use super::{Found, Neighbours};

/// Many queries for the nearest entries. The lists have an item for each query.
#[derive(Clone, Copy, Debug)]
pub struct NearestQueries<'a> {
    /// Where each is.
    pub centres: &'a [Vec2],
    /// Each finds the entries that share a bit with its mask.
    pub masks: &'a [u64],
    /// An id that each leaves out, such as that of whoever asks. No two entries may have it.
    pub except: Option<&'a [Entity]>,
    /// How far they reach, the edge included.
    pub radius: f32,
    /// The most entries that each finds.
    pub count: usize,
}

struct QueryBuffers {
    hits: [Hits; TOGETHER],
    /// The rows that were found. Their ids are looked up in a loop of its own, so that many cache misses overlap.
    rows: [u32; TOGETHER * MAX_HITS],
    found: Vec<Found>,
}

impl QueryBuffers {
    #[cold]
    fn new() -> Box<Self> {
        Box::new(Self { hits: std::array::from_fn(|_| Hits::new()), rows: [0; _], found: Vec::new() })
    }
}

impl Neighbours {
    /// Answers many queries, faster than [`nearest`](Self::nearest) does one after the other. Adds the ids that each
    /// finds to `ids`, and then the length of that list to `ends`.
    ///
    /// # Panics
    /// If the lists of `queries` differ in length.
    pub fn nearest_each(&self, queries: NearestQueries<'_>, ids: &mut Vec<Entity>, ends: &mut Vec<u32>) {
        thread_local!(static SPARE: Cell<Option<Box<QueryBuffers>>> = const { Cell::new(None) });
        let NearestQueries { centres, masks, except, radius, count } = queries;
        assert!(masks.len() == centres.len() && except.is_none_or(|it| it.len() == centres.len()), "unequal lists");
        let Some(root) = self.root_for(Vec2::ZERO, radius) else {
            return ends.resize(ends.len() + centres.len(), ids.len() as u32);
        };
        let scanned = root.first_reach(radius);
        // A scan that stops short of the radius settles a query only if it finds enough.
        let enough = if scanned == radius { 0 } else { count };
        let mut buffers = SPARE.take().unwrap_or_else(QueryBuffers::new);
        let QueryBuffers { hits, rows, found } = &mut *buffers;
        for (number, (centres, masks)) in centres.chunks(TOGETHER).zip(masks.chunks(TOGETHER)).enumerate() {
            self.scan(root, Scan { centres, masks, radius: scanned, sorts: true }, hits);
            let mut pending = 0;
            for (query, (&centre, hits)) in centres.iter().zip(&mut *hits).enumerate() {
                let except = except.map(|except| except[number * TOGETHER + query]);
                let room = hits.len().and(rows[pending..].first_chunk_mut());
                match room.map(|room| self.nearest_rows(hits, (centre, count, except), room)) {
                    Some(len) if len >= enough => pending += len,
                    _ => {
                        self.add_ids(&rows[..std::mem::take(&mut pending)], ids);
                        self.nearest_but(except, (centre, radius), count, masks[query], found);
                        ids.extend(found.iter().map(|found| found.id));
                    }
                }
                ends.push((ids.len() + pending) as u32);
            }
            self.add_ids(&rows[..pending], ids);
        }
        SPARE.set(Some(buffers));
    }

    #[inline]
    fn add_ids(&self, rows: &[u32], ids: &mut Vec<Entity>) {
        let all = self.ids.as_slice();
        ids.extend(rows.iter().map(|&row| all[row as usize]));
    }

    #[inline(never)]
    fn nearest_but(
        &self,
        except: Option<Entity>,
        (centre, radius): (Vec2, f32),
        count: usize,
        mask: u64,
        out: &mut Vec<Found>,
    ) {
        self.nearest(centre, radius, count, mask, |it| Some(it.id) != except, out);
    }
}
