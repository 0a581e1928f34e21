//! The `dogoap` crate. A counter's limits become preconditions.

use ::dogoap::prelude::{Action, Compare, Datum, Effect as Outcome, Goal, LocalState, Mutator, make_plan};
use warband_benches::planning::PlanningCase;
use warband_goap::{ActionId, Domain, Effect, FactBound, FactValue};

use crate::planner::{Solver, whole_start};

pub fn translate(case: &PlanningCase) -> Option<Solver> {
    let words = Words { case, domain: case.file.prepare().ok()? };
    let actions: Vec<Action> = words.domain.actions().map(|action| words.action(action)).collect();
    let mut queries = Vec::new();
    for (query, request) in case.file.queries.iter().zip(case.file.requests(&words.domain).ok()?) {
        let start = whole_start(&case.file.definition.facts, &query.start);
        let start =
            start.fold(LocalState::new(), |state, (name, value)| state.with_datum(name, words.datum(name, &value)));
        let goal: Vec<_> = request.goal.conditions().iter().flat_map(|bound| words.comparisons(bound)).collect();
        queries.push((start, Goal::from_reqs(&goal)));
    }
    let solve = move |(start, goal): &(LocalState, Goal)| make_plan(start, &actions, goal).map(|(_, cost)| cost as f64);
    Some(Box::new(move || queries.iter().map(&solve).collect()))
}

/// Restates a case in dogoap's types.
struct Words<'a> {
    case: &'a PlanningCase,
    domain: Domain,
}

impl Words<'_> {
    fn action(&self, id: ActionId) -> Action {
        let definition = &self.case.file.definition.actions[self.domain.source(id)];
        let mutators = definition.effects.iter().map(|(name, effect)| match effect {
            Effect::Set(value) => Mutator::Set(name.clone(), self.datum(name, value)),
            &Effect::Add(amount) => Mutator::Increment(name.clone(), Datum::I64(amount)),
        });
        let outcome =
            Outcome { mutators: mutators.collect(), cost: definition.cost as usize, ..Outcome::new(&definition.name) };
        let preconditions = self.domain.preconditions(id).iter().flat_map(|bound| self.comparisons(bound)).collect();
        Action { key: definition.name.clone(), preconditions, effects: vec![outcome] }
    }

    fn comparisons(&self, &FactBound { fact, min, max }: &FactBound) -> Vec<(String, Compare)> {
        use warband_goap::FactDef::{Counter, Flag, Symbol};
        let (name, definition) = &self.case.file.definition.facts[fact.0 as usize];
        let comparisons = match *definition {
            Flag => [Some(Compare::Equals(Datum::Bool(min == 1))), None],
            Symbol(_) => [Some(Compare::Equals(Datum::Enum(min as usize))), None],
            Counter { min: least, max: greatest, .. } => [
                (min > least).then_some(Compare::GreaterThanEquals(Datum::I64(min))),
                (max < greatest).then_some(Compare::LessThanEquals(Datum::I64(max))),
            ],
        };
        comparisons.into_iter().flatten().map(|comparison| (name.clone(), comparison)).collect()
    }

    fn datum(&self, fact: &str, value: &FactValue) -> Datum {
        match value {
            FactValue::Flag(flag) => Datum::Bool(*flag),
            FactValue::Number(number) => Datum::I64(*number),
            FactValue::Symbol(name) => {
                let number = self.domain.fact(fact).and_then(|fact| self.domain.symbol(fact, name));
                Datum::Enum(number.expect("checked at load") as usize)
            }
        }
    }
}
