//! What is asked of the planner, and what it answers.

use std::sync::Arc;

use smallvec::SmallVec;
use warband_core::Problem;

use crate::domain::FactKind;
use crate::{ActionId, Domain, FactBound, Goal, State};

/// What a search may spend before it gives up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Budget {
    /// Units of work, from 0 up. A unit is counted, not timed, and is of the order of 10 ns. 4 billion by default.
    pub work: u64,
    /// Bytes of states and tables, from 0 up, counted alike on every target. 1 GiB by default.
    pub memory: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { work: 4_000_000_000, memory: 1 << 30 }
    }
}

/// One planning problem. Its outcome and its work depend only on it and on the domain.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Request {
    /// Where the plan starts.
    pub start: State,
    /// What must hold at its end.
    pub goal: Goal,
    /// What the search may spend.
    pub budget: Budget,
    /// A bit for each action that is switched off.
    pub(crate) off: SmallVec<[u64; 2]>,
    /// The costs that the request overrides, sorted by action. They are stored as bits, so that a request can be
    /// hashed.
    pub(crate) costs: Vec<(ActionId, u64)>,
    /// The suboptimality factor, as the bits of an `f64`.
    pub(crate) factor: u64,
}

impl Request {
    /// The greatest factor that has an effect.
    const MAX_FACTOR: f64 = 1000.0;

    /// Asks for a cheapest plan, with every action on offer at its declared cost, within the default budget.
    pub fn new(start: State, goal: Goal) -> Self {
        Self { start, goal, budget: Budget::default(), off: SmallVec::new(), costs: Vec::new(), factor: 1f64.to_bits() }
    }

    /// Accepts any plan that costs at most `factor` times the cheapest, from 1 to 1,000; others count as the nearest.
    #[must_use]
    pub fn with_factor(self, factor: f64) -> Self {
        Self { factor: if factor > 1.0 { factor.min(Self::MAX_FACTOR) } else { 1.0 }.to_bits(), ..self }
    }

    /// With this budget.
    #[must_use]
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Keeps an action out of the plan.
    pub fn switch_off(&mut self, action: ActionId) {
        let word = action.0 as usize / 64;
        self.off.resize(self.off.len().max(word + 1), 0);
        self.off[word] |= 1 << (action.0 % 64);
    }

    /// Gives an action the cost that it has in the world just now.
    ///
    /// The declared cost stands if `cost` is below it or NaN. An infinite cost switches the action off.
    pub fn set_cost(&mut self, action: ActionId, cost: f64) {
        if cost == f64::INFINITY {
            return self.switch_off(action);
        }
        let entry = (action, if cost > 0.0 { cost } else { 0.0 }.to_bits());
        match self.costs.binary_search_by_key(&action, |&(action, _)| action) {
            Ok(place) => self.costs[place] = entry,
            Err(place) => self.costs.insert(place, entry),
        }
    }

    /// Whether the plan may use this action.
    pub fn offers(&self, action: ActionId) -> bool {
        self.is_on(action.0)
    }

    /// How many times the cheapest cost a plan may have.
    pub fn factor(&self) -> f64 {
        f64::from_bits(self.factor)
    }

    /// What an action costs in this request.
    #[inline]
    pub fn cost(&self, domain: &Domain, action: ActionId) -> f64 {
        let place = self.costs.binary_search_by_key(&action, |&(action, _)| action);
        place.map_or(domain.cost(action), |place| f64::from_bits(self.costs[place].1).max(domain.cost(action)))
    }

    #[inline]
    pub(crate) fn is_on(&self, action: u32) -> bool {
        self.off.get(action as usize / 64).is_none_or(|word| word >> (action % 64) & 1 == 0)
    }
}

/// Steps that reach a goal. A clone shares the original's memory.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Plan {
    steps: Arc<[ActionId]>,
    cost: f64,
}

impl Plan {
    pub(crate) fn new(domain: &Domain, request: &Request, steps: Arc<[ActionId]>) -> Self {
        let cost = steps.iter().fold(0.0, |sum, &step| sum + request.cost(domain, step));
        Self { steps, cost: cost.min(f64::MAX) }
    }

    /// The actions to take, in order. There are none if the goal held at the start.
    pub fn steps(&self) -> &[ActionId] {
        &self.steps
    }

    /// The sum of the steps' costs, as the request gave them.
    pub fn cost(&self) -> f64 {
        self.cost
    }
}

/// The part of a budget that ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Limit {
    /// [`Budget::work`].
    Work,
    /// [`Budget::memory`].
    Memory,
}

/// How a search ended.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Outcome {
    /// A cheapest plan, or one within the request's factor of it.
    Found(Plan),
    /// It is proved that there is no plan. [`Domain::explain`] says why.
    Unreachable,
    /// There may or may not be a plan.
    OutOfBudget(Limit),
}

impl Outcome {
    /// The plan, if one was found.
    pub fn plan(&self) -> Option<&Plan> {
        if let Self::Found(plan) = self { Some(plan) } else { None }
    }
}

fn require(holds: bool, what: &str) -> Result<(), Problem> {
    if holds { Ok(()) } else { Err(Problem::new(format!("{what} does not fit this planning domain"))) }
}

impl Domain {
    /// Checks that a request, such as one read from a file, is safe to use with this domain.
    pub fn check(&self, request: &Request) -> Result<(), Problem> {
        self.check_state(&request.start)?;
        self.check_goal(&request.goal)?;
        let sound = |&(action, cost): &(ActionId, u64)| self.has(action) && cost <= f64::MAX.to_bits();
        require(request.costs.is_sorted_by(|a, b| a.0 < b.0) && request.costs.iter().all(sound), "a cost")?;
        require((1.0..=Request::MAX_FACTOR).contains(&request.factor()), "the factor")
    }

    /// Checks that an outcome, such as one read from a file, is safe to use for a checked request: a plan must reach
    /// the goal, at the cost that it states.
    pub fn check_outcome(&self, request: &Request, outcome: &Outcome) -> Result<(), Problem> {
        let is_sound = |plan: &Plan| {
            plan.steps.iter().all(|&step| self.has(step) && request.offers(step))
                && self.reaches(&plan.steps, &request.goal, &request.start)
                && *plan == Plan::new(self, request, plan.steps.clone())
        };
        require(outcome.plan().is_none_or(is_sound), "a plan")
    }

    /// Checks that a state is one of this domain's.
    fn check_state(&self, state: &State) -> Result<(), Problem> {
        let fits = state.0.len() == self.0.default_state.0.len();
        require(fits && self.0.facts.iter().all(|fact| fact.get(state) <= fact.max), "a state")
    }

    /// Checks that a goal is one of this domain's.
    fn check_goal(&self, goal: &Goal) -> Result<(), Problem> {
        let sound = |&FactBound { fact, min, max }: &FactBound| {
            self.0.facts.get(fact.0 as usize).is_some_and(|fact| {
                [fact.min, min, max, fact.max].is_sorted()
                    && (min == max || matches!(fact.kind, FactKind::Counter { .. }))
            })
        };
        require(goal.0.is_sorted_by(|a, b| a.fact < b.fact) && goal.0.iter().all(sound), "a goal")
    }

    fn has(&self, action: ActionId) -> bool {
        (action.0 as usize) < self.0.costs.len()
    }
}
