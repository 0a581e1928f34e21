//! A plan, prepared so that finding its next step takes a few comparisons.

use std::sync::Arc;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use warband_goap::{FactBound, FactId};
use warband_utility::TemplateId;

use crate::goals::definitions::{CompiledStep, FactValues, GoalDefs, GoalId, StepEffect};

/// A plan for a goal, with what must hold before each step for the rest to reach it. Only the steps are saved.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct PreparedPlan {
    pub steps: Vec<TemplateId>,
    /// Every fact that the goal and the steps mention.
    #[serde(skip)]
    pub facts: Vec<FactId>,
    /// The widened conditions before each step, from the plan's end back to the earliest step whose conditions can be met.
    #[serde(skip)]
    needs: Vec<FactBound>,
    /// Where each step's conditions end in `needs`.
    #[serde(skip)]
    ends: Vec<u32>,
}

/// The plans in use, so that agents with the same one share it.
#[derive(Default)]
pub(crate) struct SharedPlans {
    known: HashMap<(GoalId, Vec<TemplateId>), Arc<PreparedPlan>>,
    /// How many plans there may be before those that nobody follows are dropped.
    room: usize,
    key: Vec<TemplateId>,
}

impl PreparedPlan {
    fn new(defs: &GoalDefs, goal: GoalId, steps: Vec<TemplateId>) -> Self {
        let mut wanted = defs.goal(goal).wants.conditions().to_vec();
        let mut plan = Self::default();
        plan.facts.extend(wanted.iter().map(|bound| bound.fact));
        plan.facts.extend(steps.iter().flat_map(|&step| defs.step(step).facts()));
        plan.facts.sort();
        plan.facts.dedup();
        let mut earlier = steps.iter().rev();
        loop {
            plan.needs.extend(wanted.iter().map(|&bound| defs.fact(bound.fact).widened(bound)));
            plan.ends.push(plan.needs.len() as u32);
            if !earlier.next().is_some_and(|&step| regress(defs, defs.step(step), &mut wanted)) {
                return Self { steps, ..plan };
            }
        }
    }

    /// The latest step from which the rest reaches the goal: the number of steps if the goal holds.
    #[inline]
    pub(crate) fn next_step(&self, values: &FactValues) -> Option<usize> {
        let mut start = 0;
        let met = |&end: &u32| values.meet(&self.needs[std::mem::replace(&mut start, end as usize)..end as usize]);
        self.ends.iter().position(met).map(|from_end| self.steps.len() - from_end)
    }
}

/// Turns what must hold after a step into what must hold before it. Gives whether any state meets that.
fn regress(defs: &GoalDefs, step: &CompiledStep, wanted: &mut Vec<FactBound>) -> bool {
    for &(id, effect) in &step.effects {
        let Some(place) = wanted.iter().position(|bound| bound.fact == id) else { continue };
        let fact = defs.fact(id);
        let bound = &mut wanted[place];
        match effect {
            StepEffect::Set(value) if (bound.min..=bound.max).contains(&value) => drop(wanted.remove(place)),
            StepEffect::Set(_) => return false,
            StepEffect::Add(amount) => {
                // A sum stops at a limit, so a condition that touches the limit admits any overshoot.
                bound.min = if bound.min > fact.min { fact.min.max(bound.min - amount) } else { fact.min };
                bound.max = if bound.max < fact.max { fact.max.min(bound.max - amount) } else { fact.max };
            }
        }
    }
    for needed in &step.preconditions {
        match wanted.iter_mut().find(|bound| bound.fact == needed.fact) {
            Some(bound) => (bound.min, bound.max) = (bound.min.max(needed.min), bound.max.min(needed.max)),
            None => wanted.push(*needed),
        }
    }
    wanted.iter().all(|bound| bound.min <= bound.max)
}

impl SharedPlans {
    pub(crate) fn get(
        &mut self,
        defs: &GoalDefs,
        goal: GoalId,
        steps: impl Iterator<Item = TemplateId>,
    ) -> Arc<PreparedPlan> {
        let mut key = (goal, std::mem::take(&mut self.key));
        key.1.clear();
        key.1.extend(steps);
        if let Some(plan) = self.known.get(&key) {
            self.key = key.1;
            return plan.clone();
        }
        if self.known.len() >= self.room {
            self.known.retain(|_, plan| Arc::strong_count(plan) > 1);
            self.room = 2 * self.known.len() + 1024;
        }
        let plan = Arc::new(PreparedPlan::new(defs, goal, key.1.clone()));
        self.known.insert(key, plan.clone());
        plan
    }
}
