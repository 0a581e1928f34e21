//! Takes a request through ever heavier methods, each paid for only after lighter ones have failed.

use super::heavy::{Heavy, Light};
use super::leg::{End, Leg};
use crate::task::{Backwards, FromStart, Prospect, Regression, Sets};
use crate::{ActionId, Domain, Limit, Outcome, Plan, Request};

/// All that a search holds. What happens next depends only on the work done, never on where it paused.
#[derive(Clone, Debug, Default)]
pub(super) struct Solver {
    pub outcome: Option<Outcome>,
    pub work: u64,
    stage: Stage,
    regression: Regression,
    light: Light,
    heavy: Option<Box<Heavy>>,
    /// The plan of a search forwards, last first.
    operators: Vec<u32>,
    steps: Vec<ActionId>,
}

#[derive(Clone, Copy, Debug, Default)]
enum Stage {
    #[default]
    Begin,
    /// A search backwards, until the work reaches this.
    Regress(u64),
    Reduce,
    /// A plain search forwards, until the work reaches this.
    Sprint(u64),
    Heavy,
}

impl Solver {
    /// The most memory that 32-bit numbers can address, in bytes.
    const MOST_MEMORY: u64 = 1 << 33;

    pub(super) fn reset(&mut self) {
        (self.outcome, self.work, self.stage, self.light.search.expanded) = (None, 0, Stage::Begin, 0);
        self.heavy.iter_mut().for_each(|heavy| heavy.clear_count());
    }

    pub(super) fn expanded(&self) -> u64 {
        self.light.search.expanded + self.heavy.as_ref().map_or(0, |heavy| heavy.expanded())
    }

    /// Takes steps until there is an outcome, or the work reaches `pause`. Every step costs some work.
    pub(super) fn run(&mut self, domain: &Domain, request: &Request, pause: u64) {
        let budget = request.budget;
        let leg = Leg { stop: pause.min(budget.work), memory: budget.memory.min(Self::MOST_MEMORY) };
        while self.outcome.is_none() && self.work < pause {
            let outcome = match (self.stage, &domain.0.sets) {
                (Stage::Begin, _) => self.begin(domain, request),
                (Stage::Regress(until), Some(sets)) if self.work < until => {
                    self.regress(domain, request, sets, leg.until(until))
                }
                (Stage::Regress(_) | Stage::Reduce, _) => self.reduce(domain, request),
                (Stage::Sprint(until), _) if self.work < until => self.sprint(domain, request, leg.until(until)),
                (Stage::Sprint(_), _) => {
                    self.heavy.get_or_insert_default().begin(
                        &domain.0,
                        &mut self.light,
                        request.factor(),
                        &mut self.work,
                    );
                    self.stage = Stage::Heavy;
                    None
                }
                (Stage::Heavy, _) => {
                    let end = self.heavy.get_or_insert_default().advance(
                        &mut self.light,
                        leg,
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
        self.stage = Stage::Reduce;
        if domain.holds(&request.goal, &request.start) {
            return Some(Outcome::Found(Plan::new(domain, request, Default::default())));
        }
        let sets = domain.0.sets.as_ref()?;
        match self.regression.prepare(domain, sets, request, &mut self.work) {
            Prospect::Unsuited => None,
            Prospect::Unreachable => Some(Outcome::Unreachable),
            Prospect::Open => {
                self.light.search.start(&Backwards(sets, &self.regression), request.factor());
                // About what the heavy methods take on a hard request of this size.
                self.stage = Stage::Regress(self.work + 2000 + 300 * self.regression.operators());
                None
            }
        }
    }

    fn regress(&mut self, domain: &Domain, request: &Request, sets: &Sets, leg: Leg) -> Option<Outcome> {
        let search = &mut self.light.search;
        let end = leg.run(&Backwards(sets, &self.regression), search, &mut FromStart, &mut self.work)?;
        // The search ran backwards, so its last step is the plan's first.
        self.steps.clear();
        self.steps.extend(search.plan_backwards().map(ActionId));
        Some(self.outcome_of(domain, request, end))
    }

    fn reduce(&mut self, domain: &Domain, request: &Request) -> Option<Outcome> {
        let Light { task, goal_count, search } = &mut self.light;
        if !task.prepare(domain, request, &mut self.work) {
            return Some(Outcome::Unreachable);
        }
        goal_count.prepare(&domain.0, task);
        search.start(task, request.factor());
        // Enough for a plan of a few steps, and a small share of what analysing the task costs.
        self.stage = Stage::Sprint(self.work + 60 + task.operators.len() as u64);
        None
    }

    fn sprint(&mut self, domain: &Domain, request: &Request, leg: Leg) -> Option<Outcome> {
        let Light { task, goal_count, search } = &mut self.light;
        let end = leg.run(task, search, goal_count, &mut self.work)?;
        self.operators.extend(search.plan_backwards());
        Some(self.conclude(domain, request, end))
    }

    /// The outcome of a search forwards.
    fn conclude(&mut self, domain: &Domain, request: &Request, end: End) -> Outcome {
        self.steps.clear();
        self.steps.extend(self.operators.drain(..).flat_map(|operator| self.light.task.actions_backwards(operator)));
        self.steps.reverse();
        self.outcome_of(domain, request, end)
    }

    /// The outcome of a search whose plan is in `steps`. The goal did not hold at the start, so no steps is no plan.
    fn outcome_of(&self, domain: &Domain, request: &Request, end: End) -> Outcome {
        match end {
            End::OutOfMemory => Outcome::OutOfBudget(Limit::Memory),
            End::Done if self.steps.is_empty() => Outcome::Unreachable,
            End::Done => Outcome::Found(Plan::new(domain, request, self.steps.as_slice().into())),
        }
    }
}
