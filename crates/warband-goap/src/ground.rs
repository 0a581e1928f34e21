//! Turns an action with parameters into one action for each combination of their values.

use warband_core::{Problem, Problems};

use crate::compile::MAX_ACTIONS;
use crate::{ActionDef, ByName, Condition, Effect, FactDef, FactValue, Parameter};

/// The actions that `action` stands for, at most `room` of them, the last parameter changing fastest.
///
/// A combination that would ask two different things of one fact makes no action.
pub(crate) fn ground(
    action: &ActionDef,
    facts: &ByName<FactDef>,
    room: usize,
    problems: &mut Problems,
) -> Vec<ActionDef> {
    let lists = problems.at("parameters", |problems| value_lists(action, facts, problems));
    let Some(lists) = lists else { return Vec::new() };
    let count = lists.iter().fold(1usize, |count, values| count.saturating_mul(values.len()));
    if count > room {
        problems.report_at("parameters", Problem::new(format!("these make more than {MAX_ACTIONS} actions")));
        return Vec::new();
    }
    let placeholders: Vec<String> = action.parameters.iter().map(|(name, _)| format!("<{name}>")).collect();
    let combination = |mut number: usize| {
        let mut values = Vec::new();
        for (placeholder, list) in placeholders.iter().zip(&lists).rev() {
            values.push((placeholder.as_str(), list[number % list.len()].as_str()));
            number /= list.len();
        }
        Substitution(values).action(action)
    };
    (0..count).filter_map(combination).collect()
}

fn value_lists<'a>(
    action: &'a ActionDef,
    facts: &'a ByName<FactDef>,
    problems: &mut Problems,
) -> Option<Vec<&'a [String]>> {
    let symbols = || {
        facts.iter().filter_map(|(name, fact)| match fact {
            FactDef::Symbol(names) => Some((name.as_str(), names.as_slice())),
            _ => None,
        })
    };
    let values = |name: &str, parameter: &'a Parameter| match parameter {
        _ if !action.name.contains(&format!("<{name}>")) => {
            Err(Problem::new(format!("the action's name must contain `<{name}>`, to tell its actions apart")))
        }
        Parameter::Among(names) if names.is_empty() => Err(Problem::new("a parameter needs at least one value")),
        Parameter::Among(names) => Ok(names.as_slice()),
        Parameter::Of(fact) => (symbols().find(|(name, _)| name == fact).map(|(_, names)| names))
            .ok_or_else(|| Problem::unknown("symbol fact", fact, symbols().map(|(name, _)| name))),
    };
    let lists: Vec<_> = action.parameters.iter().map(|(name, of)| problems.take(name, values(name, of))).collect();
    lists.into_iter().collect()
}

/// Each `<parameter>`, with its value.
struct Substitution<'a>(Vec<(&'a str, &'a str)>);

impl Substitution<'_> {
    fn action(&self, action: &ActionDef) -> Option<ActionDef> {
        let preconditions = self.entries(&action.preconditions, |condition| match condition {
            Condition::Is(value) => Condition::Is(self.value(value)),
            range => range.clone(),
        })?;
        let effects = self.entries(&action.effects, |effect| match effect {
            Effect::Set(value) => Effect::Set(self.value(value)),
            add => add.clone(),
        })?;
        Some(ActionDef { preconditions, effects, ..ActionDef::new(self.text(&action.name)).cost(action.cost) })
    }

    fn entries<T: PartialEq>(&self, entries: &ByName<T>, fill: impl Fn(&T) -> T) -> Option<ByName<T>> {
        let mut filled: Vec<(String, T)> = Vec::new();
        for (place, (key, item)) in entries.iter().enumerate() {
            let fact = self.text(key);
            let item = fill(item);
            // A key that is written twice is kept, so that the compiler reports it.
            let written_twice = entries[..place].iter().any(|(earlier, _)| earlier == key);
            match filled.iter().find(|(earlier, _)| *earlier == fact && !written_twice) {
                Some((_, earlier)) if *earlier != item => return None,
                Some(_) => {}
                None => filled.push((fact, item)),
            }
        }
        Some(ByName(filled))
    }

    fn value(&self, value: &FactValue) -> FactValue {
        if let FactValue::Symbol(name) = value { self.text(name).into() } else { value.clone() }
    }

    fn text(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (placeholder, value)| text.replace(placeholder, value))
    }
}
