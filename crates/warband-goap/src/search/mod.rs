//! A search that can pause, and a planner that runs searches to their end.

mod astar;
mod nodes;
mod open_list;
mod portfolio;
mod schedule;
mod slice;
mod solver;

use solver::PlanSolver;

use crate::{Domain, Outcome, Request};

/// One request being solved, a slice at a time.
///
/// Its outcome and its work depend only on the domain and the request, never on the slices. To save one, keep its
/// [`request`](Self::request) and [`work`](Self::work); [`Search::resume`] takes it back to that point.
#[derive(Clone, Debug)]
pub struct Search {
    domain: Domain,
    request: Request,
    solver: Box<PlanSolver>,
}

impl Search {
    /// A search that has done nothing yet.
    pub fn new(domain: &Domain, request: Request) -> Self {
        Self { domain: domain.clone(), request, solver: Box::default() }
    }

    /// The search for `request` as it stood when it had spent `work`.
    pub fn resume(domain: &Domain, request: Request, work: u64) -> Self {
        let mut search = Self::new(domain, request);
        search.advance(work);
        search
    }

    /// Starts on another request, of any domain, in the memory that this search has grown.
    pub fn restart(&mut self, domain: &Domain, request: Request) {
        (self.domain, self.request) = (domain.clone(), request);
        self.solver.reset();
    }

    /// Goes on until it ends or has spent `work` more, and returns what it spent.
    ///
    /// It finishes the step that it is in, such as one state's expansion, so it may spend a little more.
    pub fn advance(&mut self, work: u64) -> u64 {
        let before = self.work();
        self.solver.run(&self.domain, &self.request, before.saturating_add(work));
        self.work() - before
    }

    /// How it ended, or `None` while it is under way.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.solver.outcome.as_ref()
    }

    /// What it was asked.
    pub fn request(&self) -> &Request {
        &self.request
    }

    /// The units of work spent so far, preparation included.
    pub fn work(&self) -> u64 {
        self.solver.work
    }

    /// The states expanded so far.
    pub fn expanded(&self) -> u64 {
        self.solver.expanded()
    }
}

/// Solves requests one after another, reusing its memory. Keep one for each thread.
#[derive(Clone, Debug)]
pub struct Planner {
    domain: Domain,
    solver: Box<PlanSolver>,
}

impl Planner {
    /// A planner for this domain.
    pub fn new(domain: &Domain) -> Self {
        Self { domain: domain.clone(), solver: Box::default() }
    }

    /// Searches until there is an outcome, which the request's budget guarantees.
    pub fn plan(&mut self, request: &Request) -> Outcome {
        self.solver.reset();
        self.solver.run(&self.domain, request, u64::MAX);
        self.solver.outcome.take().unwrap_or(Outcome::OutOfBudget(crate::Limit::Work))
    }

    /// The units of work spent on the last request.
    pub fn work(&self) -> u64 {
        self.solver.work
    }

    /// The states expanded for the last request.
    pub fn expanded(&self) -> u64 {
        self.solver.expanded()
    }
}
