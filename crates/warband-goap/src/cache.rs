//! Outcomes kept for agents that ask the same thing.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;
use warband_core::Problem;

use crate::{Domain, Outcome, Planner, Request};

/// The outcomes of the requests used most lately, keyed on what matters in each (see [`Domain::narrow`]).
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

    /// The cache whose [`keys`](Self::keys) these were. It checks them, and searches for their outcomes again.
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

    /// The outcome, if it is kept. It then counts as the one used most lately.
    pub fn get(&mut self, request: &Request) -> Option<&Outcome> {
        self.get_narrowed(&self.domain.narrow(request))
    }

    /// The same for a request that is [narrowed](Domain::narrow) already, as a caller's threads can do.
    pub fn get_narrowed(&mut self, request: &Request) -> Option<&Outcome> {
        let (last_use, outcome) = self.entries.get_mut(request)?;
        let key = self.by_last_use.remove(last_use)?;
        self.uses += 1;
        *last_use = self.uses;
        self.by_last_use.insert(self.uses, key);
        Some(outcome)
    }

    /// Keeps the outcome of a search for `request`. If the cache is full, the one used least lately goes.
    pub fn insert(&mut self, request: &Request, outcome: Outcome) {
        self.insert_narrowed(Arc::new(self.domain.narrow(request)), outcome);
    }

    /// The same for a request that is [narrowed](Domain::narrow) already.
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

    /// The kept outcome, or else the planner's, which is then kept.
    pub fn plan(&mut self, planner: &mut Planner, request: &Request) -> Outcome {
        self.get(request).cloned().unwrap_or_else(|| {
            let outcome = planner.plan(request);
            self.insert(request, outcome.clone());
            outcome
        })
    }
}
