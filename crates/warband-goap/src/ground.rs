//! Turns an action with parameters into one action for each combination of their values.

use hashbrown::HashMap;
use warband_core::{Problem, Problems};

use crate::compile::MAX_ACTIONS;
use crate::{ActionDef, ByName, Condition, Effect, FactDef, FactValue, Parameter};

/// The most that parameters may make in one domain, in bytes of text and [`ENTRY_BYTES`] for each part of an action.
const MAX_GROUNDED_BYTES: usize = 256 << 20;
/// What a parameter, a precondition or an effect counts for besides its text.
const ENTRY_BYTES: usize = 24;

/// The actions that `action` stands for, at most `room` of them, the last parameter changing fastest.
///
/// A combination that would ask two different things of one fact makes no action. Their size is added to
/// `bytes` before any is made.
pub(crate) fn ground<'a>(
    action: &'a ActionDef,
    facts: &'a ByName<FactDef>,
    room: usize,
    bytes: &mut usize,
    problems: &mut Problems,
) -> Option<impl Iterator<Item = ActionDef> + use<'a>> {
    let lists = problems.at("parameters", |problems| value_lists(action, facts, problems))?;
    let count = lists.iter().fold(1usize, |count, values| count.saturating_mul(values.len()));
    if count > room {
        problems.report_at("parameters", Problem::new(format!("these make more than {MAX_ACTIONS} actions")));
        return None;
    }
    let places = action.parameters.iter().enumerate().map(|(place, (name, _))| (name.as_str(), place)).collect();
    let longest = lists.iter().filter_map(|list| list.iter().max_by_key(|value| value.len()));
    let mut substitution = Substitution { places, values: longest.map(String::as_str).collect() };
    let total = bytes.saturating_add(count.saturating_mul(substitution.size(action)));
    if total > MAX_GROUNDED_BYTES {
        let message = format!("these make more than {} MiB of actions", MAX_GROUNDED_BYTES >> 20);
        problems.report_at("parameters", Problem::new(message).help("use fewer values, or shorter names"));
        return None;
    }
    *bytes = total;
    Some((0..count).filter_map(move |mut number| {
        for (value, list) in substitution.values.iter_mut().zip(&lists).rev() {
            *value = &list[number % list.len()];
            number /= list.len();
        }
        substitution.action(action)
    }))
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

/// A value for each `<parameter>`.
struct Substitution<'a> {
    /// Each parameter's place in `values`.
    places: HashMap<&'a str, usize>,
    values: Vec<&'a str>,
}

impl Substitution<'_> {
    /// The bytes that an action counts for with these values.
    fn size(&self, action: &ActionDef) -> usize {
        let conditions = action.preconditions.iter().map(|(fact, condition)| {
            (fact, if let Condition::Is(FactValue::Symbol(name)) = condition { name.as_str() } else { "" })
        });
        let effects = action.effects.iter().map(|(fact, effect)| {
            (fact, if let Effect::Set(FactValue::Symbol(name)) = effect { name.as_str() } else { "" })
        });
        let mut size = ENTRY_BYTES * (self.values.len() + action.preconditions.len() + action.effects.len());
        for text in conditions.chain(effects).flat_map(|(fact, value)| [fact, value]).chain([action.name.as_str()]) {
            let mut filled = 0usize;
            self.fill(text, |piece| filled = filled.saturating_add(piece.len()));
            size = size.saturating_add(filled.max(text.len()));
        }
        size
    }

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
        let mut filled: Vec<_> = entries.iter().map(|(key, item)| (self.text(key), key, fill(item))).collect();
        filled.sort_by(|a, b| (&a.0, a.1).cmp(&(&b.0, b.1)));
        // A key that is written twice is kept, so that the compiler reports it.
        let meet = |a: &(String, &String, T), b: &(String, &String, T)| a.0 == b.0 && a.1 != b.1;
        if filled.windows(2).any(|pair| meet(&pair[0], &pair[1]) && pair[0].2 != pair[1].2) {
            return None;
        }
        filled.dedup_by(|a, b| meet(a, b));
        Some(ByName(filled.into_iter().map(|(fact, _, item)| (fact, item)).collect()))
    }

    fn value(&self, value: &FactValue) -> FactValue {
        if let FactValue::Symbol(name) = value { self.text(name).into() } else { value.clone() }
    }

    fn text(&self, text: &str) -> String {
        let mut filled = String::with_capacity(text.len());
        self.fill(text, |piece| filled.push_str(piece));
        filled
    }

    /// Gives `write` the pieces of a text with its parameters filled in. A value is not searched for parameters again.
    fn fill(&self, text: &str, mut write: impl FnMut(&str)) {
        let mut pieces = text.split('<');
        write(pieces.next().unwrap_or_default());
        for piece in pieces {
            let filled =
                piece.split_once('>').and_then(|(name, rest)| Some([self.values[*self.places.get(name)?], rest]));
            filled.unwrap_or(["<", piece]).into_iter().for_each(&mut write);
        }
    }
}
