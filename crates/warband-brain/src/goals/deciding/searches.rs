//! Shares each tick's planning work among the agents that wait for a plan.
//!
//! Every new search gets one short slice, in the order asked, which is all that most need. The rest take equal shares.

use std::collections::VecDeque;
use std::sync::Arc;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};
use warband_core::{Entity, Scratch, Tick, parallel};
use warband_goap::{Domain, Outcome, PlanCache, Request, Search};

use super::stats::PlanningStats;
use crate::goals::definitions::GoalDefs;
use crate::goals::state::RequestHashes;

/// Units of work in a search's first slice, and the least in any other.
const SLICE: u64 = 2_000;
/// How many long searches run side by side, each holding its memory. Later ones wait, and then start from the beginning.
const MAX_LONG: usize = 64;
/// The fewest first slices that are worth a thread.
const MIN_PER_THREAD: usize = 8;
/// The work that a restore may spend on searching again for cached outcomes that the snapshot does not hold.
const RESTORE_WORK: u64 = 100_000_000;

pub(crate) struct SearchRequest {
    pub domain_index: u32,
    /// Already narrowed to the facts and actions that are relevant to its goal.
    pub request: Request,
    pub waiter: PlanWaiter,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct PlanWaiter {
    pub agent: Entity,
    /// The key of its task.
    pub key: u64,
    /// When it came to want the plan, which is before it `asked` if it had to queue.
    pub wanted: Tick,
    pub asked: Tick,
    pub hashes: RequestHashes,
    pub awaits_retry: bool,
}

/// The outcome of a search, for one agent that waited for it.
pub(crate) struct SearchAnswer {
    pub waiter: PlanWaiter,
    pub domain_index: u32,
    pub request: Arc<Request>,
    pub outcome: Outcome,
}

type SearchKey = (u32, Arc<Request>);
type PlanWaiters = SmallVec<[PlanWaiter; 1]>;

#[derive(Clone)]
struct PlanSearch {
    key: SearchKey,
    /// The search's state, if it is a long one that is running.
    search: Option<Search>,
    /// The work that its last slice took, and the outcome if it ended.
    spent: u64,
    outcome: Option<Outcome>,
}

#[derive(Clone, Default)]
pub(crate) struct PlanSearches {
    /// By domain.
    caches: Vec<PlanCache>,
    fresh: VecDeque<PlanSearch>,
    long: VecDeque<PlanSearch>,
    waiters: HashMap<SearchKey, PlanWaiters>,
    /// Finished searches whose memory is reused, one for each thread's share of a round.
    spares: Scratch<Vec<Option<Search>>>,
}

/// What a snapshot keeps: requests, and the work spent on them.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedSearches {
    caches: Vec<Vec<Request>>,
    queues: [Vec<SavedPlanSearch>; 2],
}

#[derive(Serialize, Deserialize)]
struct SavedPlanSearch {
    domain_index: u32,
    request: Request,
    work: Option<u64>,
    waiters: PlanWaiters,
}

impl PlanSearches {
    pub(crate) fn new(defs: &GoalDefs, cache: u32) -> Self {
        let caches =
            defs.domains.iter().map(|step_domain| PlanCache::new(&step_domain.domain, cache as usize)).collect();
        Self { caches, ..Self::default() }
    }

    /// Answers at once if the outcome is in the cache, and otherwise joins or starts a search.
    pub(crate) fn ask(
        &mut self,
        SearchRequest { domain_index, request, waiter }: SearchRequest,
        stats: &mut PlanningStats,
    ) -> Option<SearchAnswer> {
        stats.requests += 1;
        if let Some(outcome) = self.caches[domain_index as usize].get_narrowed(&request) {
            stats.from_cache += 1;
            return Some(SearchAnswer { waiter, domain_index, request: Arc::new(request), outcome: outcome.clone() });
        }
        let key = (domain_index, Arc::new(request));
        if let Some(waiters) = self.waiters.get_mut(&key) {
            stats.shared += 1;
            waiters.push(waiter);
        } else {
            stats.searches += 1;
            self.waiters.insert(key.clone(), smallvec![waiter]);
            self.fresh.push_back(PlanSearch { key, search: None, spent: 0, outcome: None });
        }
        None
    }

    /// Frees the memory that a burst of requests took.
    pub(crate) fn shed(&mut self) {
        self.fresh.shrink_to_fit();
        self.waiters.shrink_to_fit();
    }

    /// How many searches are under way or waiting for their turn.
    pub(crate) fn len(&self) -> usize {
        self.fresh.len() + self.long.len()
    }

    /// Whether any search has yet to get its first slice.
    pub(crate) fn has_backlog(&self) -> bool {
        !self.fresh.is_empty()
    }

    /// Spends about `budget`, in rounds whose slices are fixed before any runs. Gives what it spent.
    pub(crate) fn run(&mut self, defs: &GoalDefs, budget: u64, answers: &mut Vec<SearchAnswer>) -> u64 {
        let kept_for_long = if self.long.is_empty() { 0 } else { budget / 4 };
        let mut spent = 0;
        while spent < budget - kept_for_long && !self.fresh.is_empty() {
            let count = (budget - kept_for_long - spent).div_ceil(SLICE).min(self.fresh.len() as u64);
            let mut jobs: Vec<PlanSearch> = self.fresh.drain(..count as usize).collect();
            spent += self.round(defs, &mut jobs, SLICE, MIN_PER_THREAD, answers);
            self.long.extend(jobs);
            self.long.iter_mut().skip(MAX_LONG).rev().take(count as usize).for_each(|job| job.search = None);
        }
        let mut left = budget.saturating_sub(spent).max(kept_for_long);
        while left > 0 && !self.long.is_empty() {
            let running = self.long.len().min(MAX_LONG);
            let count = left.div_ceil(SLICE).min(running as u64);
            let mut jobs: Vec<PlanSearch> = self.long.drain(..count as usize).collect();
            let used = self.round(defs, &mut jobs, left.div_ceil(count).max(SLICE), 1, answers);
            // They go behind the other running searches, and before those that wait.
            jobs.into_iter().rev().for_each(|job| self.long.insert(running - count as usize, job));
            spent += used;
            left = left.saturating_sub(used);
        }
        spent
    }

    /// Runs the searches that chosen agents wait for to their ends. Gives what it spent.
    pub(crate) fn finish(
        &mut self,
        defs: &GoalDefs,
        is_chosen: impl Fn(Entity) -> bool,
        answers: &mut Vec<SearchAnswer>,
    ) -> u64 {
        let is_wanted =
            |job: &PlanSearch| self.waiters.get(&job.key).is_some_and(|all| all.iter().any(|it| is_chosen(it.agent)));
        let mut jobs = Vec::new();
        for queue in [&mut self.long, &mut self.fresh] {
            let wanted: VecDeque<_>;
            (wanted, *queue) = queue.drain(..).partition(is_wanted);
            jobs.extend(wanted);
        }
        let mut spent = 0;
        for mut batch in jobs.chunks(MAX_LONG).map(<[PlanSearch]>::to_vec) {
            // Others who share a search go on waiting, so that nothing happens to them out of their turn.
            let mut others = Vec::new();
            for job in &batch {
                let Some(all) = self.waiters.get_mut(&job.key) else { continue };
                let rest: PlanWaiters;
                (*all, rest) = all.drain(..).partition(|it| is_chosen(it.agent));
                others.extend((!rest.is_empty()).then(|| (job.key.clone(), rest)));
            }
            while !batch.is_empty() {
                spent += self.round(defs, &mut batch, u32::MAX.into(), 1, answers);
            }
            for (key, rest) in others {
                self.waiters.insert(key.clone(), rest);
                self.fresh.push_back(PlanSearch { key, search: None, spent: 0, outcome: None });
            }
        }
        spent
    }

    /// Gives each job a slice, and leaves in `jobs` those that have not ended.
    fn round(
        &mut self,
        defs: &GoalDefs,
        jobs: &mut Vec<PlanSearch>,
        slice: u64,
        least: usize,
        answers: &mut Vec<SearchAnswer>,
    ) -> u64 {
        let shares = parallel::shares(jobs.len(), least);
        let len = self.spares.len().max(shares);
        self.spares.resize(len, None);
        parallel::zip(jobs, &mut self.spares[..shares], &|_, jobs, spare| {
            jobs.iter_mut().for_each(|job| job.advance(defs, slice, spare));
        });
        let spent = jobs.iter().map(|job| job.spent).sum();
        jobs.retain_mut(|job| {
            let Some(outcome) = job.outcome.take() else { return true };
            let domain_index = job.key.0;
            let waiters = self.waiters.remove(&job.key).into_iter().flatten();
            answers.extend(waiters.map(|waiter| SearchAnswer {
                waiter,
                domain_index,
                request: job.key.1.clone(),
                outcome: outcome.clone(),
            }));
            self.caches[domain_index as usize].insert_narrowed(job.key.1.clone(), outcome);
            false
        });
        spent
    }

    pub(crate) fn save(&self) -> SavedSearches {
        let job = |job: &PlanSearch| {
            let waiters = self.waiters.get(&job.key).cloned().unwrap_or_default();
            let work = job.search.as_ref().map(Search::work);
            SavedPlanSearch { domain_index: job.key.0, request: Request::clone(&job.key.1), work, waiters }
        };
        SavedSearches {
            caches: self.caches.iter().map(|cache| cache.keys().cloned().collect()).collect(),
            queues: [&self.fresh, &self.long].map(|queue| queue.iter().map(job).collect()),
        }
    }

    /// The outcome of each cached request, in the order that [`save`](Self::save) lists them.
    pub(crate) fn cached_outcomes(&self) -> Vec<Outcome> {
        self.caches.iter().flat_map(PlanCache::entries).map(|(_, outcome)| outcome.clone()).collect()
    }

    /// Restores what was saved under the same domains, and runs the long searches again as far as they had got.
    pub(crate) fn restore(
        &mut self,
        defs: &GoalDefs,
        saved: SavedSearches,
        outcomes: Vec<Outcome>,
    ) -> Result<(), String> {
        let check = |domain_index: u32, request: &Request| {
            let step_domain = defs.domains.get(domain_index as usize).filter(|_| request.budget == defs.budget);
            let domain = &step_domain.ok_or("a request for a plan does not fit the specs")?.domain;
            domain.check(request).map(|()| domain).map_err(|problem| problem.message)
        };
        let mut outcomes = outcomes.into_iter();
        let mut work_left = RESTORE_WORK;
        for (domain_index, keys) in (0..).zip(saved.caches) {
            for key in keys {
                let domain = check(domain_index, &key)?;
                // An entry that is left out is searched for again, within a tick's budget, when an agent next needs it.
                let Some(outcome) = outcomes.next().or_else(|| search_within(domain, &key, &mut work_left)) else {
                    continue;
                };
                domain.check_outcome(&key, &outcome).map_err(|problem| problem.message)?;
                self.caches[domain_index as usize].insert_narrowed(Arc::new(key), outcome);
            }
        }
        for ((queue, running), jobs) in [(&mut self.fresh, 0), (&mut self.long, MAX_LONG)].into_iter().zip(saved.queues)
        {
            for SavedPlanSearch { domain_index, request, work, waiters } in jobs {
                let domain = check(domain_index, &request)?;
                let work = work.filter(|_| queue.len() < running);
                let search = work.map(|work| Search::resume(domain, request.clone(), work));
                let key = (domain_index, Arc::new(request));
                self.waiters.insert(key.clone(), waiters);
                queue.push_back(PlanSearch { key, search, spent: 0, outcome: None });
            }
        }
        Ok(())
    }
}

/// The outcome of a search, if it ends within the work that is left.
fn search_within(domain: &Domain, request: &Request, work_left: &mut u64) -> Option<Outcome> {
    let search = (*work_left > 0).then(|| Search::resume(domain, request.clone(), *work_left))?;
    *work_left = work_left.saturating_sub(search.work());
    search.outcome().cloned()
}

impl PlanSearch {
    fn advance(&mut self, defs: &GoalDefs, slice: u64, spare: &mut Option<Search>) {
        /// What taking up a search costs, so that a round of trivial ones is not free.
        const OVERHEAD: u64 = 20;
        let domain = &defs.step_domain(self.key.0).domain;
        let request = || Request::clone(&self.key.1);
        let mut search = self.search.take().unwrap_or_else(|| match spare.take() {
            Some(mut search) => {
                search.restart(domain, request());
                search
            }
            None => Search::new(domain, request()),
        });
        self.spent = search.advance(slice) + OVERHEAD;
        self.outcome = search.outcome().cloned();
        *(if self.outcome.is_some() { spare } else { &mut self.search }) = Some(search);
    }
}
