//! Fetches the contexts of a fetch group, and passes them on in windows of bounded size.

use std::ops::Range;

use warband_core::Entity;
use warband_expr::{Contexts, Fetch, Reader, Rows, Scope};

use super::best::{Aligned, BLOCK, RowSet, TILE};
use crate::set::FetchGroup;

/// Fetching pauses at this many contexts, so that the lists seldom take a second window.
const WINDOW_FILL: usize = WINDOW - 256;
/// The most contexts in a window. An agent's list is split only if it is longer.
pub(super) const WINDOW: usize = 2048;
/// The most contexts that are cached. Lists beyond this are fetched again for each group.
const MAX_CACHED_CONTEXTS: usize = 1 << 18;

/// A number for each row of a window, padded so that a vector or a tile can be loaded from any row.
pub(super) type WindowColumn = Aligned<f32, { WINDOW + TILE }>;

/// The contexts of some agents, one list after the other.
#[derive(Clone, Copy)]
pub(super) struct ContextWindow<'a> {
    /// Each agent's row in the block, in order.
    pub(super) rows: &'a [u32],
    pub(super) agents: &'a [Entity],
    /// Where each agent's contexts end, counted from `first`.
    pub(super) ends: &'a [u32],
    pub(super) contexts: &'a Contexts,
    pub(super) first: usize,
}

impl<'a> ContextWindow<'a> {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize)
    }

    /// Where the contexts of the agent at `index` are.
    #[inline(always)]
    pub(super) fn span(&self, index: usize) -> Range<usize> {
        self.start_of(index)..self.ends[index] as usize
    }

    /// Each agent's row in the block, and where its contexts are.
    #[inline(always)]
    pub(super) fn lists(&self) -> impl Iterator<Item = (usize, Range<usize>)> + use<'a> {
        self.lists_from(0)
    }

    /// Like [`lists`](Self::lists), starting with the agent at `index`.
    #[inline(always)]
    pub(super) fn lists_from(&self, index: usize) -> impl Iterator<Item = (usize, Range<usize>)> + use<'a> {
        let mut start = self.start_of(index);
        let lists = self.rows[index..].iter().zip(&self.ends[index..]);
        lists.map(move |(&row, &end)| (row as usize % BLOCK, std::mem::replace(&mut start, end as usize)..end as usize))
    }

    #[inline(always)]
    fn start_of(&self, index: usize) -> usize {
        self.ends.get(index.wrapping_sub(1)).map_or(0, |&end| end as usize)
    }

    #[inline]
    pub(super) fn targets(&self) -> &'a [Entity] {
        &self.contexts.targets()[self.first..][..self.len()]
    }

    #[inline]
    pub(super) fn batch_rows(&self) -> Rows<'a> {
        Rows::pairs(self.agents, self.ends, self.contexts, self.first)
    }
}

/// The agents to fetch for, and their rows in the block.
#[derive(Debug, Default)]
struct AgentsToFetch {
    rows: Aligned<u32, BLOCK>,
    agents: Aligned<Entity, BLOCK>,
}

#[derive(Debug, Default)]
pub(super) struct FetchBuffers {
    wanted: Box<AgentsToFetch>,
    ends: Vec<u32>,
    contexts: Contexts,
    cache: FetchCache,
}

impl FetchBuffers {
    /// Starts on a block of this many agents.
    #[inline]
    pub(super) fn start(&mut self, cache_slots: usize, rows: usize) {
        self.cache.contexts.clear();
        self.cache.spans.clear();
        self.cache.spans.resize(cache_slots * rows, None);
        self.cache.rows = rows;
        self.cache.is_full = false;
    }

    /// Fetches for the `wanted` rows of the block's `agents`.
    pub(super) fn for_each_window(
        &mut self,
        group: &FetchGroup,
        reader: &Reader<'_>,
        agents: &[Entity],
        wanted: &RowSet,
        mut score: impl FnMut(ContextWindow<'_>),
    ) {
        let Some(fetch) = &group.fetch else { return };
        let AgentsToFetch { rows, agents: ids } = &mut *self.wanted;
        let mut count = 0;
        wanted.iter().for_each(|row| {
            (rows.0[count % BLOCK], ids.0[count % BLOCK]) = (row as u32, agents[row]);
            count += 1;
        });
        if let Some(cache_slot) = group.cache_slot {
            self.cache.fill(cache_slot, fetch, reader, (&rows.0[..count], &ids.0[..count]), &mut self.contexts);
        }
        let mut done = 0;
        while done < count {
            self.fetch(group, fetch, reader, done..count);
            let served = done..done + self.ends.len();
            done = served.end;
            let AgentsToFetch { rows, agents } = &*self.wanted;
            cut_into_windows((&rows.0[served.clone()], &agents.0[served]), &mut self.ends, &self.contexts, &mut score);
        }
    }

    /// Fetches for the wanted agents in the range `which`, and stops early once the window is nearly full.
    fn fetch(&mut self, group: &FetchGroup, fetch: &Fetch, reader: &Reader<'_>, which: Range<usize>) {
        let agents = &self.wanted.agents.0[which.clone()];
        self.contexts.clear();
        self.ends.clear();
        let Some(cache_slot) = group.cache_slot else {
            return fetch.run_each(reader, agents, WINDOW_FILL, &mut self.contexts, &mut self.ends);
        };
        for (&row, &agent) in self.wanted.rows.0[which].iter().zip(agents) {
            match self.cache.spans[cache_slot * self.cache.rows + row as usize] {
                Some([from, to]) => self.contexts.extend_from(&self.cache.contexts, from as usize..to as usize),
                None => fetch.run(reader, &Scope::of(agent), &mut self.contexts),
            }
            self.ends.push(self.contexts.len() as u32);
            if self.contexts.len() >= WINDOW_FILL {
                break;
            }
        }
    }
}

/// Passes on the lists of some rows and their agents, as many as fit in a window at a time.
#[inline(always)]
fn cut_into_windows(
    (rows, agents): (&[u32], &[Entity]),
    ends: &mut [u32],
    contexts: &Contexts,
    mut score: impl FnMut(ContextWindow<'_>),
) {
    let (mut next, mut first) = (0, 0);
    while first < contexts.len() {
        let whole = next..next + ends[next..].partition_point(|&end| end as usize - first <= WINDOW);
        ends[whole.clone()].iter_mut().for_each(|end| *end -= first as u32);
        let (lists, ends) = if whole.is_empty() {
            (next..next + 1, &[WINDOW as u32][..])
        } else {
            (whole.clone(), &ends[whole.clone()])
        };
        let window = ContextWindow { rows: &rows[lists.clone()], agents: &agents[lists], ends, contexts, first };
        if window.len() > 0 {
            score(window);
        }
        (next, first) = (whole.end, first + window.len());
    }
}

/// The contexts of the fetchers that several groups have.
#[derive(Debug, Default)]
struct FetchCache {
    /// For each cache slot and row: where its list is in `contexts`, if it has been cached.
    spans: Vec<Option<[u32; 2]>>,
    contexts: Contexts,
    rows: usize,
    /// Whether a list has been fetched for which there was no room.
    is_full: bool,
    /// The agents that are being fetched for, and where the list of each ends.
    lacking: Vec<Entity>,
    ends: Vec<u32>,
}

impl FetchCache {
    /// Fetches together for those of some rows and their agents that have no list yet, as far as there is room.
    fn fill(
        &mut self,
        cache_slot: usize,
        fetch: &Fetch,
        reader: &Reader<'_>,
        (rows, agents): (&[u32], &[Entity]),
        spare: &mut Contexts,
    ) {
        if self.is_full {
            return;
        }
        let first = self.contexts.len() as u32;
        let room = MAX_CACHED_CONTEXTS - self.contexts.len();
        let spans = &mut self.spans[cache_slot * self.rows..];
        self.lacking.clear();
        self.lacking.extend(rows.iter().zip(agents).filter(|&(&row, _)| spans[row as usize].is_none()).map(|it| it.1));
        self.ends.clear();
        spare.clear();
        fetch.run_each(reader, &self.lacking, room, spare, &mut self.ends);
        self.is_full = spare.len() > room;
        self.ends.truncate(self.ends.partition_point(|&end| end as usize <= room));
        self.contexts.extend_from(spare, 0..self.ends.last().map_or(0, |&end| end as usize));
        let mut start = first;
        let mut listed = self.ends.iter().map(|&end| [std::mem::replace(&mut start, first + end), first + end]);
        for &row in rows {
            spans[row as usize] = spans[row as usize].or_else(|| listed.next());
        }
    }
}
