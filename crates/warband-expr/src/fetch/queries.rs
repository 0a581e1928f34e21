//! One fetcher's queries for many agents at once.

use std::cell::Cell;
use std::ops::Range;

use warband_core::{Entity, Spare};

use crate::{Batch, Contexts, Expr, Fetch, Filtered, Query, Reader, Reads, Rows, Scope};

/// About this many contexts are fetched at a time, unless one list has more.
const AT_A_TIME: usize = 2048;
/// This many lists are fetched together while nothing is known of their length.
const FIRST_LISTS: usize = 8;

/// One [`Query`] for each of many agents, and the list that their contexts go to.
pub struct Queries<'a> {
    pub(super) first: QueryPattern<'a>,
    pub(super) agents: &'a [Entity],
    pub(super) enough: usize,
    pub(super) out: &'a mut Contexts,
    pub(super) ends: &'a mut Vec<u32>,
}

/// The first agent's query, from which the others' are made.
#[derive(Clone, Copy)]
pub struct QueryPattern<'a> {
    pub(super) query: &'a Query<'a>,
    /// Whether the arguments and `within` are the same for every agent.
    pub(super) is_shared: bool,
}

impl<'a> QueryPattern<'a> {
    /// The first agent's query.
    #[inline]
    pub fn query(&self) -> &'a Query<'a> {
        self.query
    }

    /// Whether the queries differ in nothing but their agent.
    #[inline]
    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    /// Whether the argument at this index is the same for every agent.
    pub fn shares_arg(&self, index: usize) -> bool {
        let Query { fetch, reader, .. } = self.query;
        self.is_shared || fetch.args.exprs().get(index).is_none_or(|&arg| reader.program.reads(arg) == Reads::NOTHING)
    }

    /// Whether there is a `where` that is best read only for the contexts that are needed.
    pub fn has_expensive_filter(&self) -> bool {
        self.query.fetch.filter.is_some_and(|filter| self.query.reader.program.is_expensive(filter))
    }

    /// Runs `work` on one agent's query.
    #[inline(always)]
    pub fn with_query<T>(&self, agent: Entity, mut work: impl FnMut(&Query<'_>) -> T) -> T {
        let scope = &Scope::of(agent);
        if self.is_shared {
            work(&Query { agent, scope, rejected: Cell::new(0), ..*self.query })
        } else {
            self.with_own_arguments(scope, &mut work)
        }
    }

    #[inline(never)]
    fn with_own_arguments<T>(&self, scope: &Scope<'_>, work: &mut dyn FnMut(&Query<'_>) -> T) -> T {
        self.query.fetch.with_query(self.query.reader, scope, work)
    }
}

impl<'a> Queries<'a> {
    /// What the queries are made from.
    #[inline]
    pub fn pattern(&self) -> QueryPattern<'a> {
        self.first
    }

    /// Whose contexts are wanted.
    #[inline]
    pub fn agents(&self) -> &'a [Entity] {
        self.agents
    }

    /// Calls `fetch` for each agent in turn, until there are enough contexts.
    #[inline(always)]
    pub fn answer(self, mut fetch: impl FnMut(&Query<'_>, &mut Contexts)) {
        self.answer_each(|_, query, out| {
            fetch(query, out);
            Filtered::No
        });
    }

    /// The same for a fetcher that may filter. It is also given the agent's place among the [agents](Self::agents).
    #[inline(always)]
    pub fn answer_each(self, mut fetch: impl FnMut(usize, &Query<'_>, &mut Contexts) -> Filtered) {
        let filters = self.first.query.fetch.filters();
        for (index, &agent) in self.agents.iter().enumerate() {
            self.first.with_query(
                agent,
                #[inline(always)]
                |query| {
                    let start = self.out.len();
                    if fetch(index, query, self.out) == Filtered::No && filters {
                        query.filter(start, self.out);
                    }
                },
            );
            self.ends.push(self.out.len() as u32);
            if self.out.len() >= self.enough {
                break;
            }
        }
    }

    /// For a fetcher that lists only targets. `fetch` is given up to `most` agents at a time. It adds the targets of
    /// each to the first list, and then the length of that to the second.
    ///
    /// It must apply `within`, and sort for `nearest`. If there is a `where`, it need not apply that, and then must not
    /// cut a list short.
    #[inline(always)]
    pub fn answer_together(self, most: usize, mut fetch: impl FnMut(&[Entity], (&mut Vec<Entity>, &mut Vec<u32>))) {
        let mut length = self.first.query.nearest().unwrap_or(AT_A_TIME / FIRST_LISTS);
        let mut rest = self.agents;
        while !rest.is_empty() {
            let (start, earlier) = (self.out.len(), self.ends.len());
            // Taking fewer agents where lists are long bounds the memory.
            let agents;
            (agents, rest) = rest.split_at((AT_A_TIME / length.max(1)).clamp(1, most).min(rest.len()));
            fetch(agents, (self.out.all_targets_mut(), self.ends));
            length = (self.out.len() - start) / agents.len();
            if let Some(filter) = self.first.query.fetch.filter {
                thread_local!(static SPARE: Spare<FilterBuffers> = const { Spare::new() });
                let ends = &mut self.ends[earlier..];
                let apply = |buffers: &mut _| {
                    self.first.query.filter_together(filter, agents, (self.out, start), ends, buffers)
                };
                SPARE.with(|spare| spare.lend(apply));
            }
            if self.out.len() >= self.enough {
                break;
            }
        }
    }
}

#[derive(Default)]
struct FilterBuffers {
    batch: Batch,
    answers: Vec<f32>,
}

impl Query<'_> {
    /// Applies `where`, and then `nearest`, to the sorted lists of some agents, which begin at `start`.
    #[inline(never)]
    fn filter_together(
        &self,
        filter: Expr,
        agents: &[Entity],
        (out, start): (&mut Contexts, usize),
        ends: &mut [u32],
        FilterBuffers { batch, answers }: &mut FilterBuffers,
    ) {
        ends.iter_mut().for_each(|end| *end -= start as u32);
        batch.over(self.reader, Rows::pairs(agents, ends, out, start)).numbers(filter).clone_into(answers);
        let targets = &mut out.all_targets_mut()[start..];
        let (mut next, mut kept) = (0, 0_usize);
        for end in ends {
            let full = kept.saturating_add(self.nearest().unwrap_or(usize::MAX));
            // Which of them pass cannot be predicted, so this does not branch on it.
            for index in std::mem::replace(&mut next, *end as usize)..*end as usize {
                targets[kept] = targets[index];
                kept += usize::from(answers[index] == 1.0);
            }
            kept = kept.min(full);
            *end = (start + kept) as u32;
        }
        out.truncate(start + kept);
    }
}

/// The lists that one fetcher gives some agents, which are fetched many at a time and taken one by one.
#[derive(Debug, Default)]
pub struct ContextLists {
    contexts: Contexts,
    ends: Vec<u32>,
    taken: usize,
}

impl ContextLists {
    /// The list of the agent at `index`. The agents must be asked for in turn.
    #[inline]
    pub fn of(
        &mut self,
        index: usize,
        agents: &[Entity],
        fetch: &Fetch,
        reader: &Reader<'_>,
    ) -> (&Contexts, Range<usize>) {
        if index == 0 || self.taken == self.ends.len() {
            self.contexts.clear();
            self.ends.clear();
            self.taken = 0;
            fetch.run_each(reader, &agents[index..], AT_A_TIME, &mut self.contexts, &mut self.ends);
        }
        let start = self.ends.get(self.taken.wrapping_sub(1)).map_or(0, |&end| end as usize);
        self.taken += 1;
        (&self.contexts, start..self.ends[self.taken - 1] as usize)
    }
}
