//! The search for one request, which shares its work between annealing and exhaustive search.

use super::annealing::Annealer;
use super::completion::OrderCompleter;
use super::draft::draft;
use super::exhaustive::ExhaustiveSearch;
use super::relaxation::EarliestTimes;
use super::rules::{NEVER, ProductIndex};
use super::task::BuildTask;
use super::{BuildRequest, BuildRules, BuildStart};
use crate::DefinitionError;

/// Annealing does this many times the work of exhaustive search, which only ends on small problems.
const ANNEALING_SHARE: u64 = 15;

/// Steps in the order in which they start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildOrder {
    /// The steps. Each starts as soon as it can, but no sooner than the one before.
    pub steps: Vec<BuildStep>,
    /// When every step is finished and the goal holds.
    pub finish: u32,
}

/// One product in an order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildStep {
    /// What is made.
    pub product: String,
    /// Which of its makers is busy with it.
    pub maker: Option<String>,
    /// When it starts.
    pub start: u32,
    /// When it is finished.
    pub finish: u32,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildStatus {
    /// There is no order yet, and no proof that there is none.
    Searching,
    /// There is an order, and more work may find a sooner one.
    Found,
    /// There is an order, and none finishes sooner, or as soon with fewer steps.
    Soonest,
    /// No order reaches the goal.
    Unreachable,
}

/// The best order so far.
#[derive(Clone, Debug)]
pub(super) struct Incumbent {
    /// `NEVER` if there is none.
    pub(super) finish: i64,
    pub(super) order: Vec<ProductIndex>,
}

impl Incumbent {
    /// The latest finish with which an order of so many steps would be better.
    pub(super) fn latest_better(&self, steps: usize) -> i64 {
        self.finish - i64::from(steps >= self.order.len())
    }

    /// Keeps an order that finishes sooner, or as soon with fewer steps.
    pub(super) fn offer(&mut self, finish: i64, order: &[ProductIndex]) {
        if finish <= self.latest_better(order.len()) {
            self.finish = finish;
            order.clone_into(&mut self.order);
        }
    }
}

/// A search for the order that reaches a goal soonest. It can be paused, and has its best order ready at any time.
///
/// What it finds depends only on the rules, the request and the sum of the work that it was given.
#[derive(Clone, Debug)]
pub struct BuildSearch {
    request: BuildRequest,
    task: BuildTask,
    times: EarliestTimes,
    /// False if the goal cannot be reached even when nothing is ever spent.
    may_be_reachable: bool,
    best: Incumbent,
    annealer: Annealer,
    exhaustive: ExhaustiveSearch,
    annealing_work: u64,
    exhaustive_work: u64,
    granted: u64,
}

impl BuildSearch {
    /// Checks a request and drafts a first order. A problem's path is such as `start.has.knight`.
    pub fn new(rules: &BuildRules, request: BuildRequest) -> Result<Self, DefinitionError> {
        let task = BuildTask::new(rules, &request)?;
        let mut times = EarliestTimes::default();
        times.update(task.rules(), &task.start);
        let may_be_reachable = times.ready_at(task.rules(), &task.goal) < NEVER;
        let mut completer = OrderCompleter::new(task.rules(), &times);
        let mut best = Incumbent { finish: NEVER, order: Vec::new() };
        let annealing_work = if may_be_reachable { draft(&task, &times, &mut completer, &mut best) } else { 0 };
        Ok(Self {
            request,
            task,
            times,
            may_be_reachable,
            best,
            annealer: Annealer::new(completer),
            exhaustive: ExhaustiveSearch::default(),
            annealing_work,
            exhaustive_work: 0,
            granted: 0,
        })
    }

    /// Searches on for so many units of work, each of the order of 10 ns.
    ///
    /// It finishes the order that it is trying. That overrun, like the work of the draft, comes off the next call.
    pub fn advance(&mut self, work: u64) -> BuildStatus {
        self.granted = self.granted.saturating_add(work);
        while self.work() < self.granted && !self.is_over() {
            if self.best.finish < NEVER && self.annealing_work <= self.exhaustive_work * ANNEALING_SHARE {
                self.annealing_work += self.annealer.step(&self.task, &self.times, &mut self.best);
            } else {
                self.exhaustive_work += self.exhaustive.step(&self.task, &mut self.best);
            }
        }
        self.status()
    }

    fn is_over(&self) -> bool {
        self.exhaustive.is_done || !self.may_be_reachable
    }

    /// How far it has come.
    pub fn status(&self) -> BuildStatus {
        match (self.best.finish < NEVER, self.is_over()) {
            (false, false) => BuildStatus::Searching,
            (true, false) => BuildStatus::Found,
            (true, true) => BuildStatus::Soonest,
            (false, true) => BuildStatus::Unreachable,
        }
    }

    /// When the best order so far finishes.
    pub fn finish(&self) -> Option<u32> {
        (self.best.finish < NEVER).then_some(self.best.finish as u32)
    }

    /// The best order so far.
    pub fn order(&self) -> Option<BuildOrder> {
        let finish = self.finish()?;
        let rules = self.task.rules();
        let mut state = self.task.start.clone();
        let step = |&product: &ProductIndex| {
            let recipe = &rules.recipes[product];
            state.wait_for(rules, &recipe.needs);
            let maker = recipe.needs.free_maker(&state.counters).map(|maker| rules.counter_name(maker).to_owned());
            state.start(rules, product);
            let [start, finish] = [state.now, state.now + recipe.duration()].map(|time| time as u32);
            BuildStep { product: rules.product_name(product).to_owned(), maker, start, finish }
        };
        Some(BuildOrder { steps: self.best.order.iter().map(step).collect(), finish })
    }

    /// Why the goal is unreachable, from a part of it down to the cause. It is empty for any other status.
    pub fn explain(&self) -> Vec<String> {
        match self.status() {
            BuildStatus::Unreachable if !self.may_be_reachable => {
                self.times.explain(self.task.rules(), &self.task.goal)
            }
            BuildStatus::Unreachable => vec!["every order runs out of something that cannot be replaced".to_owned()],
            _ => Vec::new(),
        }
    }

    /// A search for the same goal from the world as it now is, once the first `started` steps have been started.
    ///
    /// It begins with the rest of this order, to which it adds whatever has been lost. Its times count from `start`.
    pub fn repair(&self, start: BuildStart, started: usize) -> Result<Self, DefinitionError> {
        let rest = self.best.order.iter().skip(started);
        let order = rest.map(|&product| self.task.rules().product_name(product).to_owned()).collect();
        Self::new(&self.task.rules, BuildRequest { start, goal: self.request.goal.clone(), order })
    }

    /// What was asked.
    pub fn request(&self) -> &BuildRequest {
        &self.request
    }

    /// The work done, which is the same on every machine.
    pub fn work(&self) -> u64 {
        self.annealing_work + self.exhaustive_work
    }

    /// The sum of the work given to [`advance`](Self::advance). To save a search, keep this and its request: a new
    /// search that is advanced by this much is the same search.
    pub fn work_granted(&self) -> u64 {
        self.granted
    }
}
