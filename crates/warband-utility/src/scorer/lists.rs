//! Fetches the contexts of a run, and hands them on in windows of bounded size.

use std::ops::Range;

use warband_core::Entity;
use warband_expr::{Contexts, Fetch, Reader, Rows, Scope};

use super::standings::{Aligned, BLOCK, RowSet, TILE};
use crate::set::Run;

/// How many contexts are worth scoring together.
const ENOUGH: usize = WINDOW - 256;
/// The most rows of a window. Only a list that would overflow it is cut.
pub(super) const WINDOW: usize = 2048;
/// The most contexts that are kept for later runs. Lists past this are fetched again.
const SHELVED: usize = 1 << 18;

/// A number for each row of a window, with room for a vector or a tile to begin at any of them.
pub(super) type Lane = Aligned<f32, { WINDOW + TILE }>;

/// The contexts of some agents, one list after the other.
#[derive(Clone, Copy)]
pub(super) struct Window<'a> {
    /// Each agent's row in the block, in order.
    pub(super) rows: &'a [u32],
    pub(super) agents: &'a [Entity],
    /// Where each agent's contexts end, counted from `first`.
    pub(super) ends: &'a [u32],
    pub(super) contexts: &'a Contexts,
    pub(super) first: usize,
}

impl<'a> Window<'a> {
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

    /// The same from the agent at `index` on.
    #[inline(always)]
    pub(super) fn lists_from(&self, index: usize) -> impl Iterator<Item = (usize, Range<usize>)> + use<'a> {
        let (mut start, lists) = (self.start_of(index), self.rows[index..].iter().zip(&self.ends[index..]));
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
struct Wanted {
    rows: Aligned<u32, BLOCK>,
    agents: Aligned<Entity, BLOCK>,
}

#[derive(Debug, Default)]
pub(super) struct Lists {
    wanted: Box<Wanted>,
    ends: Vec<u32>,
    contexts: Contexts,
    shelves: Shelves,
}

impl Lists {
    /// Starts on a block of this many agents.
    #[inline]
    pub(super) fn start(&mut self, shelves: usize, rows: usize) {
        self.shelves.contexts.clear();
        self.shelves.spans.clear();
        self.shelves.spans.resize(shelves * rows, None);
        self.shelves.rows = rows;
    }

    /// Fetches for the `wanted` rows of the block's `agents`.
    pub(super) fn for_each_window(
        &mut self,
        run: &Run,
        reader: &Reader<'_>,
        agents: &[Entity],
        wanted: &RowSet,
        mut score: impl FnMut(Window<'_>),
    ) {
        let Some(fetch) = &run.fetch else { return };
        let (mut count, Wanted { rows, agents: ids }) = (0, &mut *self.wanted);
        wanted.for_each(|row| {
            (rows.0[count % BLOCK], ids.0[count % BLOCK]) = (row as u32, agents[row]);
            count += 1;
        });
        let mut done = 0;
        while done < count {
            self.fetch(run, fetch, reader, done..count);
            let served = done..done + self.ends.len();
            done = served.end;
            let (rows, agents, contexts) =
                (&self.wanted.rows.0[served.clone()], &self.wanted.agents.0[served], &self.contexts);
            let last = rows.len() - 1;
            self.ends[last] = contexts.len().min(WINDOW) as u32;
            if !contexts.is_empty() {
                score(Window { rows, agents, ends: &self.ends, contexts, first: 0 });
            }
            for first in (WINDOW..contexts.len()).step_by(WINDOW) {
                let ends = &[(contexts.len() - first).min(WINDOW) as u32];
                score(Window { rows: &rows[last..], agents: &agents[last..], ends, contexts, first });
            }
        }
    }

    /// Fetches for these of the wanted agents, until there are enough contexts.
    fn fetch(&mut self, run: &Run, fetch: &Fetch, reader: &Reader<'_>, which: Range<usize>) {
        let agents = &self.wanted.agents.0[which.clone()];
        self.contexts.clear();
        self.ends.clear();
        let Some(shelf) = run.shelf else {
            return fetch.run_each(reader, agents, ENOUGH, &mut self.contexts, &mut self.ends);
        };
        let Shelves { spans, contexts: shelved, rows } = &mut self.shelves;
        for (&row, &agent) in self.wanted.rows.0[which].iter().zip(agents) {
            let (span, start) = (&mut spans[shelf * *rows + row as usize], self.contexts.len());
            if let Some([from, to]) = *span {
                self.contexts.extend_from(shelved, from as usize..to as usize);
            } else {
                fetch.run(reader, &Scope::of(agent), &mut self.contexts);
                let (from, to) = (shelved.len(), shelved.len() + self.contexts.len() - start);
                if run.keeps && to <= SHELVED {
                    shelved.extend_from(&self.contexts, start..self.contexts.len());
                    *span = Some([from as u32, to as u32]);
                }
            }
            self.ends.push(self.contexts.len() as u32);
            if self.contexts.len() >= ENOUGH {
                break;
            }
        }
    }
}

/// Lists that a later run will want again.
#[derive(Debug, Default)]
struct Shelves {
    /// For each shelf and row: where its list is in `contexts`, if it has been kept.
    spans: Vec<Option<[u32; 2]>>,
    contexts: Contexts,
    rows: usize,
}
