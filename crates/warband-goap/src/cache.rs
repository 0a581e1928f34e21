//! A least-recently-used cache of outcomes, for agents that make the same request.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;
use warband_core::Problem;

use crate::{Domain, Outcome, Planner, Request};

/// The outcomes of the most recently used requests, keyed on the relevant part of each (see [`Domain::narrow`]).
#[derive(Clone, Debug)]
pub struct PlanCache {
    domain: Domain,
    capacity: usize,
    entries: HashMap<Arc<Request>, (u64, Outcome)>,
    by_last_use: BTreeMap<u64, Arc<Request>>,
    uses: u64,
}

impl PlanCache {
    /// An empty cache for up to `capacity` outcomes. One of capacity 0 keeps nothing.
    pub fn new(domain: &Domain, capacity: usize) -> Self {
        Self { domain: domain.clone(), capacity, entries: HashMap::new(), by_last_use: BTreeMap::new(), uses: 0 }
    }

    /// Rebuilds a cache from its saved [`keys`](Self::keys). It checks them, and searches for their outcomes again.
    pub fn restore(domain: &Domain, capacity: usize, keys: &[Request]) -> Result<Self, Problem> {
        keys.iter().try_for_each(|key| domain.check(key))?;
        let mut cache = Self::new(domain, capacity);
        keys.iter().zip(domain.plan_batch(keys)).for_each(|(key, outcome)| cache.insert(key, outcome));
        Ok(cache)
    }

    /// The kept requests, the next to be evicted first. They are all that a saved game needs.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &Request> {
        self.by_last_use.values().map(Arc::as_ref)
    }

    /// The kept requests with their outcomes, in the order of [`keys`](Self::keys). A saved game that holds them can
    /// [`insert`](Self::insert) them again without searching, once [`Domain::check_outcome`] has passed them.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&Request, &Outcome)> {
        self.keys().map(|key| (key, &self.entries[key].1))
    }

    /// The cached outcome, if there is one. It then counts as the most recently used.
    pub fn get(&mut self, request: &Request) -> Option<&Outcome> {
        self.get_narrowed(&self.domain.narrow(request))
    }

    /// Like [`get`](Self::get), for a request that is already [narrowed](Domain::narrow). This lets a caller narrow
    /// requests on other threads.
    pub fn get_narrowed(&mut self, request: &Request) -> Option<&Outcome> {
        let (last_use, outcome) = self.entries.get_mut(request)?;
        let key = self.by_last_use.remove(last_use)?;
        self.uses += 1;
        *last_use = self.uses;
        self.by_last_use.insert(self.uses, key);
        Some(outcome)
    }

    /// Stores the outcome of a search for `request`. If the cache is full, the least recently used one is evicted.
    pub fn insert(&mut self, request: &Request, outcome: Outcome) {
        self.insert_narrowed(Arc::new(self.domain.narrow(request)), outcome);
    }

    /// Like [`insert`](Self::insert), for a request that is already [narrowed](Domain::narrow).
    pub fn insert_narrowed(&mut self, key: Arc<Request>, outcome: Outcome) {
        self.uses += 1;
        if let Some((last_use, _)) = self.entries.insert(key.clone(), (self.uses, outcome)) {
            self.by_last_use.remove(&last_use);
        }
        self.by_last_use.insert(self.uses, key);
        if self.entries.len() > self.capacity
            && let Some((_, oldest)) = self.by_last_use.pop_first()
        {
            self.entries.remove(&oldest);
        }
    }

    /// The cached outcome if there is one. Otherwise it runs the planner and caches the result.
    pub fn plan(&mut self, planner: &mut Planner, request: &Request) -> Outcome {
        self.get(request).cloned().unwrap_or_else(|| {
            let outcome = planner.plan(request);
            self.insert(request, outcome.clone());
            outcome
        })
    }
}
