//! Finds, at load, the conditions of goals that no action of a brain works towards.

use hashbrown::HashMap;
use warband_core::Problem;
use warband_goap::{ActionId, Domain, FactBound, FactId};
use warband_world::Rules;

use super::compiled::{GoalDefs, StepDomain};

/// Some actions, by each fact that they change.
type ActionsByFact = HashMap<FactId, Vec<ActionId>>;

impl GoalDefs {
    /// A problem for each condition of a brain's goals that none of the actions it could be offered works towards.
    pub(crate) fn beyond_reach(&self, rules: &Rules) -> Vec<Problem> {
        let mut problems = Vec::new();
        for (kind, kind_goals) in rules.kinds.iter().zip(&self.kinds).filter(|(_, kind)| !kind.goals.is_empty()) {
            let domain = &self.step_domain(GoalDefs::FULL_DOMAIN).domain;
            let changers = self.usable_actions(kind_goals.domain_index);
            for &id in &kind_goals.goals {
                let name = self.templates.name(id.template());
                for bound in
                    self.goal(id).wants.conditions().iter().filter(|b| !self.is_within_reach(domain, &changers, b))
                {
                    let message = format!("no action of `{}` brings about `{}`", kind.name, domain.describe(bound));
                    let path = ["goals", name, "wants", domain.fact_name(bound.fact)].map(Into::into).into();
                    problems.push(Problem { path, ..Problem::new(message).help("give an action that effect") });
                }
            }
        }
        problems
    }

    /// The actions whose preconditions can come to hold. The world may give a fact with an expression any value.
    fn usable_actions(&self, domain_index: u32) -> ActionsByFact {
        let StepDomain { domain, steps, .. } = self.step_domain(Self::FULL_DOMAIN);
        let offered =
            self.step_domain(domain_index).steps.iter().chain(&self.granted).flat_map(|step| steps.binary_search(step));
        let mut usable = ActionsByFact::new();
        let mut rest = offered.map(|at| ActionId(at as u32)).collect::<Vec<_>>();
        loop {
            let left = rest.len();
            rest.retain(|&action| {
                let can_hold =
                    |it: &FactBound| self.fact(it.fact).is_sensed || self.is_within_reach(domain, &usable, it);
                let is_usable = domain.preconditions(action).iter().all(can_hold);
                if is_usable {
                    domain.changed_by(action).for_each(|fact| usable.entry(fact).or_default().push(action));
                }
                !is_usable
            });
            if rest.len() == left {
                return usable;
            }
        }
    }

    fn is_within_reach(&self, domain: &Domain, changers: &ActionsByFact, bound: &FactBound) -> bool {
        let fact = self.fact(bound.fact);
        let admitted = bound.min..=bound.max;
        // An action helps if it moves the fact towards the condition from just outside it, or sets it inside.
        let helps_from = |action, outside: i64| {
            let mut state = domain.default_state();
            domain.set(&mut state, bound.fact, outside);
            domain.apply(action, &mut state);
            let after = domain.get(&state, bound.fact);
            admitted.contains(&after)
                || fact.symbols.is_empty() && (after - outside).signum() == (bound.min - outside).signum()
        };
        let outside =
            || [bound.min - 1, bound.max + 1].into_iter().filter(|value| (fact.min..=fact.max).contains(value));
        let mut changing = changers.get(&bound.fact).into_iter().flatten();
        (!fact.is_sensed && admitted.contains(&fact.default))
            || outside().next().is_none()
            || changing.any(|&action| outside().any(|value| helps_from(action, value)))
    }
}
