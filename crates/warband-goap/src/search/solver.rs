//! Takes a request through ever more expensive methods, and sets each up only after the cheaper ones have failed.

use super::portfolio::{ForwardSearch, Portfolio};
use super::slice::{SearchEnd, SearchSlice};
use crate::task::{DomainBitSets, Regression, RegressionHeuristic, RegressionSpace, Suitability};
use crate::{ActionId, Domain, Limit, Outcome, Plan, Request};

/// All that a search holds. What happens next depends only on the work done, never on where it paused.
#[derive(Clone, Debug, Default)]
pub(super) struct PlanSolver {
    pub outcome: Option<Outcome>,
    pub work: u64,
    stage: SolverStage,
    regression: Regression,
    forward: ForwardSearch,
    portfolio: Option<Box<Portfolio>>,
    /// The plan of a search forwards, last first.
    operators: Vec<u32>,
    steps: Vec<ActionId>,
}

#[derive(Clone, Copy, Debug, Default)]
enum SolverStage {
    #[default]
    Begin,
    /// A regression search, until the work reaches this.
    Regress(u64),
    BuildTask,
    /// A plain search forwards, until the work reaches this.
    Forward(u64),
    Portfolio,
}

impl PlanSolver {
    /// The most memory that 32-bit numbers can address, in bytes.
    const MAX_MEMORY: u64 = 1 << 33;

    pub(super) fn reset(&mut self) {
        (self.outcome, self.work, self.stage, self.forward.search.expanded) = (None, 0, SolverStage::Begin, 0);
        self.portfolio.iter_mut().for_each(|portfolio| portfolio.clear_count());
    }

    pub(super) fn expanded(&self) -> u64 {
        self.forward.search.expanded + self.portfolio.as_ref().map_or(0, |portfolio| portfolio.expanded())
    }

    /// Takes steps until there is an outcome, or the work reaches `pause`. Every step costs some work.
    pub(super) fn run(&mut self, domain: &Domain, request: &Request, pause: u64) {
        let budget = request.budget;
        let slice = SearchSlice { stop: pause.min(budget.work), memory: budget.memory.min(Self::MAX_MEMORY) };
        while self.outcome.is_none() && self.work < pause {
            let outcome = match (self.stage, &domain.0.sets) {
                (SolverStage::Begin, _) => self.begin(domain, request),
                (SolverStage::Regress(until), Some(sets)) if self.work < until => {
                    self.regress(domain, request, sets, slice.until(until))
                }
                (SolverStage::Regress(_) | SolverStage::BuildTask, _) => self.build_task(domain, request),
                (SolverStage::Forward(until), _) if self.work < until => {
                    self.search_forward(domain, request, slice.until(until))
                }
                (SolverStage::Forward(_), _) => {
                    self.portfolio.get_or_insert_default().begin(
                        &domain.0,
                        &mut self.forward,
                        request.factor(),
                        &mut self.work,
                    );
                    self.stage = SolverStage::Portfolio;
                    None
                }
                (SolverStage::Portfolio, _) => {
                    let end = self.portfolio.get_or_insert_default().advance(
                        &mut self.forward,
                        slice,
                        &mut self.operators,
                        &mut self.work,
                    );
                    end.map(|end| self.conclude(domain, request, end))
                }
            };
            self.outcome = outcome.or((self.work >= budget.work).then_some(Outcome::OutOfBudget(Limit::Work)));
        }
    }

    fn begin(&mut self, domain: &Domain, request: &Request) -> Option<Outcome> {
        self.work += 1;
        self.stage = SolverStage::BuildTask;
        if domain.holds(&request.goal, &request.start) {
            return Some(Outcome::Found(Plan::new(domain, request, Default::default())));
        }
        let sets = domain.0.sets.as_ref()?;
        match self.regression.prepare(domain, sets, request, &mut self.work) {
            Suitability::Unsuited => None,
            Suitability::Unreachable => Some(Outcome::Unreachable),
            Suitability::Open => {
                self.forward.search.start(&RegressionSpace(sets, &self.regression), request.factor());
                // This is about what the portfolio takes on a hard request of this size.
                self.stage = SolverStage::Regress(self.work + 2000 + 300 * self.regression.operators());
                None
            }
        }
    }

    fn regress(
        &mut self,
        domain: &Domain,
        request: &Request,
        sets: &DomainBitSets,
        slice: SearchSlice,
    ) -> Option<Outcome> {
        let search = &mut self.forward.search;
        let end =
            slice.run(&RegressionSpace(sets, &self.regression), search, &mut RegressionHeuristic, &mut self.work)?;
        // The search ran backwards, so its last step is the plan's first.
        self.steps.clear();
        self.steps.extend(search.plan_backwards().map(ActionId));
        Some(self.outcome_of(domain, request, end))
    }

    fn build_task(&mut self, domain: &Domain, request: &Request) -> Option<Outcome> {
        let ForwardSearch { task, goal_count, search } = &mut self.forward;
        if !task.prepare(domain, request, &mut self.work) {
            return Some(Outcome::Unreachable);
        }
        goal_count.prepare(&domain.0, task);
        search.start(task, request.factor());
        // Enough for a plan of a few steps, and a small share of what analysing the task costs.
        self.stage = SolverStage::Forward(self.work + 60 + task.operators.len() as u64);
        None
    }

    fn search_forward(&mut self, domain: &Domain, request: &Request, slice: SearchSlice) -> Option<Outcome> {
        let ForwardSearch { task, goal_count, search } = &mut self.forward;
        let end = slice.run(task, search, goal_count, &mut self.work)?;
        self.operators.extend(search.plan_backwards());
        Some(self.conclude(domain, request, end))
    }

    /// The outcome of a search forwards.
    fn conclude(&mut self, domain: &Domain, request: &Request, end: SearchEnd) -> Outcome {
        self.steps.clear();
        self.steps.extend(self.operators.drain(..).flat_map(|operator| self.forward.task.actions_backwards(operator)));
        self.steps.reverse();
        self.outcome_of(domain, request, end)
    }

    /// The outcome of a search whose plan is in `steps`. The goal did not hold at the start, so an empty list means
    /// that there is no plan.
    fn outcome_of(&self, domain: &Domain, request: &Request, end: SearchEnd) -> Outcome {
        match end {
            SearchEnd::OutOfMemory => Outcome::OutOfBudget(Limit::Memory),
            SearchEnd::Done if self.steps.is_empty() => Outcome::Unreachable,
            SearchEnd::Done => Outcome::Found(Plan::new(domain, request, self.steps.as_slice().into())),
        }
    }
}
