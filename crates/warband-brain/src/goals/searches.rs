//! Shares each tick's planning work among the agents that wait for a plan.
//!
//! Every new search gets one short slice, in the order asked, which is all that most need. The rest take equal shares.

use std::collections::VecDeque;
use std::sync::Arc;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};
use warband_core::{Entity, Scratch, Tick, parallel};
use warband_goap::{Outcome, PlanCache, Request, Search};

use super::PlanningStats;
use super::book::Book;
use super::shelf::Prints;

/// Units of work in a search's first slice, and the least in any other.
const SLICE: u64 = 2_000;
/// How many long searches run side by side, each holding its memory. Later ones wait, and then start afresh.
const MOST_LONG: usize = 64;
/// The fewest first slices that are worth a thread.
const LEAST_SHARE: usize = 8;

pub(super) struct Ask {
    pub field: u32,
    /// Narrowed.
    pub request: Request,
    pub waiter: Waiter,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Waiter {
    pub agent: Entity,
    /// Of its task.
    pub key: u64,
    /// When it came to want the plan, which is before it `asked` if it had to queue.
    pub wanted: Tick,
    pub asked: Tick,
    pub prints: Prints,
    pub is_hopeful: bool,
}

/// The end of a search, for one who waited for it.
pub(super) struct Answer {
    pub waiter: Waiter,
    pub field: u32,
    pub outcome: Outcome,
}

type Key = (u32, Arc<Request>);
type Waiters = SmallVec<[Waiter; 1]>;

#[derive(Clone)]
struct Job {
    key: Key,
    /// What it is doing, if it is a long one that has its turn.
    search: Option<Search>,
    /// What its last slice came to.
    spent: u64,
    outcome: Option<Outcome>,
}

#[derive(Clone, Default)]
pub(super) struct Searches {
    /// By field.
    caches: Vec<PlanCache>,
    fresh: VecDeque<Job>,
    long: VecDeque<Job>,
    waiters: HashMap<Key, Waiters>,
    /// One for each share of a round.
    spares: Scratch<Vec<Option<Search>>>,
}

/// What a snapshot keeps: requests, and the work spent on them.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedSearches {
    caches: Vec<Vec<Request>>,
    queues: [Vec<SavedJob>; 2],
}

#[derive(Serialize, Deserialize)]
struct SavedJob {
    field: u32,
    request: Request,
    work: Option<u64>,
    waiters: Waiters,
}

impl Searches {
    pub(super) fn new(book: &Book, cache: u32) -> Self {
        let caches = book.fields.iter().map(|field| PlanCache::new(&field.domain, cache as usize)).collect();
        Self { caches, ..Self::default() }
    }

    /// Answers at once if the outcome is kept, and otherwise joins or starts a search.
    pub(super) fn ask(&mut self, Ask { field, request, waiter }: Ask, stats: &mut PlanningStats) -> Option<Answer> {
        stats.requests += 1;
        if let Some(outcome) = self.caches[field as usize].get_narrowed(&request) {
            stats.from_cache += 1;
            return Some(Answer { waiter, field, outcome: outcome.clone() });
        }
        let key = (field, Arc::new(request));
        if let Some(waiters) = self.waiters.get_mut(&key) {
            stats.shared += 1;
            waiters.push(waiter);
        } else {
            stats.searches += 1;
            self.waiters.insert(key.clone(), smallvec![waiter]);
            self.fresh.push_back(Job { key, search: None, spent: 0, outcome: None });
        }
        None
    }

    /// Gives back the memory that a rush of requests took.
    pub(super) fn shed(&mut self) {
        self.fresh.shrink_to_fit();
        self.waiters.shrink_to_fit();
    }

    /// How many searches are under way or waiting for their turn.
    pub(super) fn len(&self) -> usize {
        self.fresh.len() + self.long.len()
    }

    /// Spends about `budget`, in rounds whose slices are fixed before any runs. Gives what it spent.
    pub(super) fn run(&mut self, book: &Book, budget: u64, answers: &mut Vec<Answer>) -> u64 {
        let kept_for_long = if self.long.is_empty() { 0 } else { budget / 4 };
        let mut spent = 0;
        while spent < budget - kept_for_long && !self.fresh.is_empty() {
            let count = (budget - kept_for_long - spent).div_ceil(SLICE).min(self.fresh.len() as u64);
            let mut jobs: Vec<Job> = self.fresh.drain(..count as usize).collect();
            spent += self.round(book, &mut jobs, SLICE, LEAST_SHARE, answers);
            self.long.extend(jobs);
            self.long.iter_mut().skip(MOST_LONG).rev().take(count as usize).for_each(|job| job.search = None);
        }
        let mut left = budget.saturating_sub(spent).max(kept_for_long);
        while left > 0 && !self.long.is_empty() {
            let running = self.long.len().min(MOST_LONG);
            let count = left.div_ceil(SLICE).min(running as u64);
            let mut jobs: Vec<Job> = self.long.drain(..count as usize).collect();
            let used = self.round(book, &mut jobs, left.div_ceil(count).max(SLICE), 1, answers);
            // Behind the others that are running, and before those that wait.
            jobs.into_iter().rev().for_each(|job| self.long.insert(running - count as usize, job));
            (spent, left) = (spent + used, left.saturating_sub(used));
        }
        spent
    }

    /// Runs the searches that chosen agents wait for to their ends. Gives what it spent.
    pub(super) fn finish(&mut self, book: &Book, is_chosen: impl Fn(Entity) -> bool, answers: &mut Vec<Answer>) -> u64 {
        let is_wanted =
            |job: &Job| self.waiters.get(&job.key).is_some_and(|all| all.iter().any(|it| is_chosen(it.agent)));
        let mut jobs = Vec::new();
        for queue in [&mut self.long, &mut self.fresh] {
            let wanted: VecDeque<_>;
            (wanted, *queue) = queue.drain(..).partition(is_wanted);
            jobs.extend(wanted);
        }
        let mut spent = 0;
        for mut batch in jobs.chunks(MOST_LONG).map(<[Job]>::to_vec) {
            // Others who share a search go on waiting, so that nothing happens to them out of their turn.
            let mut others = Vec::new();
            for job in &batch {
                let Some(all) = self.waiters.get_mut(&job.key) else { continue };
                let rest: Waiters;
                (*all, rest) = all.drain(..).partition(|it| is_chosen(it.agent));
                others.extend((!rest.is_empty()).then(|| (job.key.clone(), rest)));
            }
            while !batch.is_empty() {
                spent += self.round(book, &mut batch, u32::MAX.into(), 1, answers);
            }
            for (key, rest) in others {
                self.waiters.insert(key.clone(), rest);
                self.fresh.push_back(Job { key, search: None, spent: 0, outcome: None });
            }
        }
        spent
    }

    /// Gives each job a slice, and leaves in `jobs` those that have not ended.
    fn round(&mut self, book: &Book, jobs: &mut Vec<Job>, slice: u64, least: usize, answers: &mut Vec<Answer>) -> u64 {
        let shares = parallel::shares(jobs.len(), least);
        let len = self.spares.len().max(shares);
        self.spares.resize(len, None);
        parallel::zip(jobs, &mut self.spares[..shares], &|_, jobs, spare| {
            jobs.iter_mut().for_each(|job| job.advance(book, slice, spare));
        });
        let spent = jobs.iter().map(|job| job.spent).sum();
        jobs.retain_mut(|job| {
            let (field, Some(outcome)) = (job.key.0, job.outcome.take()) else { return true };
            let waiters = self.waiters.remove(&job.key).into_iter().flatten();
            answers.extend(waiters.map(|waiter| Answer { waiter, field, outcome: outcome.clone() }));
            self.caches[field as usize].insert_narrowed(job.key.1.clone(), outcome);
            false
        });
        spent
    }

    pub(super) fn save(&self) -> SavedSearches {
        let job = |job: &Job| {
            let waiters = self.waiters.get(&job.key).cloned().unwrap_or_default();
            let work = job.search.as_ref().map(Search::work);
            SavedJob { field: job.key.0, request: Request::clone(&job.key.1), work, waiters }
        };
        SavedSearches {
            caches: self.caches.iter().map(|cache| cache.keys().cloned().collect()).collect(),
            queues: [&self.fresh, &self.long].map(|queue| queue.iter().map(job).collect()),
        }
    }

    /// Takes on what was saved under the same domains, by searching again.
    pub(super) fn restore(&mut self, book: &Book, cache: u32, saved: SavedSearches) -> Result<(), String> {
        let check = |field: u32, request: &Request| {
            let field = book.fields.get(field as usize).filter(|_| request.budget == book.budget);
            let domain = &field.ok_or("a request for a plan does not fit the specs")?.domain;
            domain.check(request).map(|()| domain).map_err(|problem| problem.message)
        };
        for (field, keys) in (0..).zip(&saved.caches).filter(|(_, keys)| !keys.is_empty()) {
            let domain = keys.iter().map(|key| check(field, key)).collect::<Result<Vec<_>, _>>()?[0];
            self.caches[field as usize] = PlanCache::restore(domain, cache as usize, keys).map_err(|p| p.message)?;
        }
        for (queue, jobs) in [&mut self.fresh, &mut self.long].into_iter().zip(saved.queues) {
            for SavedJob { field, request, work, waiters } in jobs {
                let (domain, work) = (check(field, &request)?, work.filter(|_| queue.len() < MOST_LONG));
                let search = work.map(|work| Search::resume(domain, request.clone(), work));
                let key = (field, Arc::new(request));
                self.waiters.insert(key.clone(), waiters);
                queue.push_back(Job { key, search, spent: 0, outcome: None });
            }
        }
        Ok(())
    }
}

impl Job {
    fn advance(&mut self, book: &Book, slice: u64, spare: &mut Option<Search>) {
        /// What taking up a search costs, so that a round of trivial ones is not free.
        const OVERHEAD: u64 = 20;
        let (domain, request) = (&book.field(self.key.0).domain, || Request::clone(&self.key.1));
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
