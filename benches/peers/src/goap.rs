//! The `goap` crate. It has no upper limits on numbers, so it cannot express counters.

use ::goap::prelude::{Action, Goal, Planner, State, StateOperation, StateVar};
use warband_benches::planning::PlanningCase;
use warband_goap::{ActionDef, ByName, Condition, Effect, FactValue};

use crate::planner::{Solver, whole_start};

pub fn translate(case: &PlanningCase) -> Option<Solver> {
    let definition = &case.file.definition;
    let actions: Vec<Action> = definition.actions.iter().map(action).collect::<Option<_>>()?;
    let mut queries = Vec::new();
    for query in &case.file.queries {
        let start = whole_start(&definition.facts, &query.start).map(|(name, is)| Some((name.to_owned(), value(&is)?)));
        queries.push((State { vars: start.collect::<Option<_>>()? }, Goal::from_state("goal", state(&query.goal)?, 1)));
    }
    let solve = move |(start, goal): &(State, Goal)| {
        Planner::new().plan(start.clone(), goal, &actions).ok().map(|plan| plan.cost)
    };
    Some(Box::new(move || queries.iter().map(&solve).collect()))
}

fn action(action: &ActionDef) -> Option<Action> {
    let effects = action.effects.iter().map(|(name, effect)| match effect {
        Effect::Set(to) => Some((name.clone(), StateOperation::Set(value(to)?))),
        Effect::Add(_) => None,
    });
    Some(Action::from_parts(&action.name, action.cost, state(&action.preconditions)?, effects.collect::<Option<_>>()?))
}

fn state(conditions: &ByName<Condition>) -> Option<State> {
    let vars = conditions.iter().map(|(name, condition)| match condition {
        Condition::Is(is) => Some((name.clone(), value(is)?)),
        Condition::Range { .. } => None,
    });
    Some(State { vars: vars.collect::<Option<_>>()? })
}

fn value(value: &FactValue) -> Option<StateVar> {
    match value {
        FactValue::Flag(flag) => Some(StateVar::Bool(*flag)),
        FactValue::Symbol(name) => Some(StateVar::String(name.clone())),
        FactValue::Number(_) => None,
    }
}
