//! What definitions mean, written plainly and with none of the planner's code.

use warband_goap::{ActionDef, ByName, Condition, Domain, DomainDef, Effect, FactDef, FactValue, Outcome, Request};

/// A domain and one query, by name.
#[derive(Clone, Debug)]
pub(crate) struct PlanningCase {
    pub definition: DomainDef,
    /// A value for every fact, in order.
    pub start: ByName<FactValue>,
    pub goal: ByName<Condition>,
}

impl PlanningCase {
    /// The case in which facts that `start` omits have their defaults.
    pub(crate) fn new(definition: DomainDef, start: &[(String, FactValue)], goal: ByName<Condition>) -> Self {
        let value = |(name, fact): &(String, FactDef)| {
            let default = match fact {
                FactDef::Flag => false.into(),
                FactDef::Symbol(names) => names[0].as_str().into(),
                &FactDef::Counter { min, max, .. } => FactValue::Number(0.clamp(min, max)),
            };
            (name.clone(), start.iter().find(|(given, _)| given == name).map_or(default, |(_, value)| value.clone()))
        };
        Self { start: definition.facts.iter().map(value).collect(), definition, goal }
    }

    pub(crate) fn prepare(&self) -> (Domain, Request) {
        let domain = Domain::new(&self.definition).unwrap();
        let request =
            Request::new(domain.state(self.start.0.clone()).unwrap(), domain.goal(self.goal.0.clone()).unwrap());
        (domain, request)
    }

    /// The cheapest cost, by Dijkstra's algorithm, with costs in millionths.
    pub(crate) fn cheapest(&self) -> Option<f64> {
        let step = |state: &Vec<i64>, action: &ActionDef| {
            Some((self.take(state, action)?, (action.cost * 1e6).round() as u64))
        };
        let successors =
            |state: &Vec<i64>| self.definition.actions.iter().filter_map(|a| step(state, a)).collect::<Vec<_>>();
        let found =
            pathfinding::prelude::dijkstra(&self.first_state(), successors, |state| self.meets(state, &self.goal));
        found.map(|(_, cost)| cost as f64 / 1e6)
    }

    /// Panics unless the outcome is a valid plan within `factor` of `cheapest`, or rightly says that there is none.
    pub(crate) fn assert_outcome(
        &self,
        domain: &Domain,
        outcome: &Outcome,
        cheapest: Option<f64>,
        factor: f64,
        label: &str,
    ) {
        let Some(cheapest) = cheapest else { return assert_eq!(*outcome, Outcome::Unreachable, "{label}") };
        let plan = outcome.plan().unwrap_or_else(|| panic!("{label}: {outcome:?}, but a plan costs {cheapest}"));
        let mut state = self.first_state();
        let mut cost = 0.0;
        for &step in plan.steps() {
            let action = self.definition.actions.iter().find(|action| action.name == domain.action_name(step)).unwrap();
            state = self.take(&state, action).unwrap_or_else(|| panic!("{label}: cannot take {}", action.name));
            cost += action.cost;
        }
        assert!(self.meets(&state, &self.goal), "{label}: the plan misses the goal");
        assert_eq!(cost, plan.cost(), "{label}");
        assert!(cost <= cheapest * factor + 1e-7, "{label}: costs {cost}, and the cheapest {cheapest}");
    }

    fn first_state(&self) -> Vec<i64> {
        self.start.iter().enumerate().map(|(fact, (_, value))| self.number(fact, value)).collect()
    }

    fn place(&self, fact: &str) -> usize {
        self.definition.facts.iter().position(|(name, _)| name == fact).unwrap()
    }

    fn number(&self, fact: usize, value: &FactValue) -> i64 {
        match (value, &self.definition.facts[fact].1) {
            (&FactValue::Flag(flag), _) => flag.into(),
            (&FactValue::Number(number), _) => number,
            (FactValue::Symbol(name), FactDef::Symbol(names)) => names.iter().position(|n| n == name).unwrap() as i64,
            _ => unreachable!("the planner accepted the case"),
        }
    }

    fn meets(&self, state: &[i64], conditions: &ByName<Condition>) -> bool {
        conditions.iter().map(|(name, condition)| (self.place(name), condition)).all(
            |(fact, condition)| match condition {
                Condition::Is(value) => state[fact] == self.number(fact, value),
                Condition::Range { min, max } => {
                    (min.unwrap_or(i64::MIN)..=max.unwrap_or(i64::MAX)).contains(&state[fact])
                }
            },
        )
    }

    fn take(&self, state: &[i64], action: &ActionDef) -> Option<Vec<i64>> {
        let mut next = self.meets(state, &action.preconditions).then(|| state.to_vec())?;
        for (fact, effect) in action.effects.iter().map(|(name, effect)| (self.place(name), effect)) {
            next[fact] = match (effect, &self.definition.facts[fact].1) {
                (Effect::Set(value), _) => self.number(fact, value),
                (Effect::Add(amount), &FactDef::Counter { min, max, clamp }) => {
                    let sum = state[fact] + amount;
                    (clamp || (min..=max).contains(&sum)).then_some(sum.clamp(min, max))?
                }
                _ => unreachable!("the planner accepted the case"),
            };
        }
        Some(next)
    }
}
