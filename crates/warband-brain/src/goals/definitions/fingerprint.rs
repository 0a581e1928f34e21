//! A hash of all that the meaning of a saved request depends on.

use warband_goap::{Condition, DomainDef, Effect, FactDef, FactValue};

use super::compiled::GoalDefs;
use crate::tables::stamp;

pub(crate) fn fingerprint(domain: &DomainDef, defs: &GoalDefs) -> u64 {
    let mut hash = 0;
    for (name, fact) in domain.facts.iter() {
        match fact {
            FactDef::Flag => stamp(&mut hash, &name),
            FactDef::Symbol(values) => stamp(&mut hash, &(name, values)),
            FactDef::Counter { min, max, clamp } => stamp(&mut hash, &(name, min, max, clamp)),
        }
    }
    for action in &domain.actions {
        stamp(&mut hash, &(&action.name, action.cost));
        for (fact, condition) in action.preconditions.iter() {
            match condition {
                Condition::Is(value) => stamp(&mut hash, &(fact, "is", plain(value))),
                Condition::Range { min, max } => stamp(&mut hash, &(fact, "in", min, max)),
            }
        }
        for (fact, effect) in action.effects.iter() {
            match effect {
                Effect::Set(value) => stamp(&mut hash, &(fact, "set", plain(value))),
                Effect::Add(amount) => stamp(&mut hash, &(fact, "add", amount)),
            }
        }
    }
    defs.domains.iter().for_each(|step_domain| stamp(&mut hash, &step_domain.steps));
    defs.goals.iter().for_each(|goal| stamp(&mut hash, &(goal.name, &goal.wants, goal.factor)));
    hash
}

fn plain(value: &FactValue) -> (i64, &str) {
    match value {
        FactValue::Flag(flag) => (i64::from(*flag), ""),
        FactValue::Number(number) => (*number, ""),
        FactValue::Symbol(name) => (0, name),
    }
}
