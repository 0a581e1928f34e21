//! Checks definitions, and turns their names into numbers.

use std::fmt;
use std::sync::Arc;

use warband_core::{Problem, Problems, Step};

use crate::atoms::Atoms;
use crate::domain::{CompiledDomain, CompiledFact, FactChange, FactKind};
use crate::ground::ground;
use crate::names::NameTable;
use crate::state::Packer;
use crate::task::DomainBitSets;
use crate::{
    ActionDef, ByName, Condition, Domain, DomainDef, Effect, FactBound, FactDef, FactId, FactValue, Goal, State,
};

/// The most actions in a domain, once parameters are filled in.
pub(crate) const MAX_ACTIONS: usize = 1_000_000;
/// Checking stops after this many errors in actions, since each error may search all names for a suggestion.
const MAX_ERRORS: usize = 1000;
/// The greatest size of a counter's limits and steps: an `f64` holds their sums exactly.
const MAX_NUMBER: i64 = 1_000_000_000_000_000;

/// Everything that is wrong with a definition, each with the path to the value at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DefinitionError(pub Vec<Problem>);

impl DefinitionError {
    /// Adds the problems to `problems`, with their paths nested under its current path.
    pub fn report(self, problems: &mut Problems) {
        self.0.into_iter().for_each(|problem| problems.report(problem));
    }
}

impl fmt::Display for DefinitionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for DefinitionError {}

pub(crate) fn checked<T>(value: T, problems: Problems) -> Result<T, DefinitionError> {
    if problems.is_empty() { Ok(value) } else { Err(DefinitionError(problems.into_vec())) }
}

/// Reports a problem at `path`. Paths are built only on an error, so that valid definitions compile quickly.
#[cold]
fn report(problems: &mut Problems, path: &[Step], mut problem: Problem) {
    problem.path.splice(0..0, path.iter().cloned());
    problems.report(problem);
}

impl Domain {
    /// Checks and prepares a definition. A problem's path is such as `actions[2].effects.wood`.
    pub fn new(definition: &DomainDef) -> Result<Self, DefinitionError> {
        let mut compiler = DomainCompiler::default();
        compiler.model.fact_names = NameTable::with_capacity(definition.facts.len());
        compiler.model.action_names = NameTable::with_capacity(definition.actions.len());
        compiler.declare_facts(&definition.facts);
        for (source, action) in definition.actions.iter().enumerate() {
            compiler.declare_action(source, action, &definition.facts);
        }
        let mut model = checked(compiler.model, compiler.problems)?;
        model.atoms = Atoms::new(&model);
        model.sets = DomainBitSets::new(&model);
        Ok(Self(Arc::new(model)))
    }

    /// The state with these values, and defaults for the rest. A problem's path is the fact's name.
    pub fn state(
        &self,
        values: impl IntoIterator<Item = (impl AsRef<str>, impl Into<FactValue>)>,
    ) -> Result<State, DefinitionError> {
        let mut problems = Problems::default();
        let mut found = Vec::new();
        let mut state = self.default_state();
        self.0.resolve(values, &mut found, |fact, value| self.0.value(fact, &value.into()), |p| problems.report(p));
        found.into_iter().for_each(|(fact, value)| self.set(&mut state, fact, value));
        checked(state, problems)
    }

    /// The goal of these conditions. A problem's path is the fact's name.
    pub fn goal(
        &self,
        conditions: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Condition>)>,
    ) -> Result<Goal, DefinitionError> {
        let mut problems = Problems::default();
        let mut found = Vec::new();
        self.0.resolve(conditions, &mut found, |fact, is| self.0.bound(fact, &is.into()), |p| problems.report(p));
        checked(Goal(found.into_iter().map(|(_, bound)| bound).collect()), problems)
    }
}

#[derive(Default)]
struct DomainCompiler {
    model: CompiledDomain,
    problems: Problems,
    faults: usize,
    /// The size of the actions that parameters have made so far.
    grounded_bytes: usize,
    bounds: Vec<(FactId, FactBound)>,
    changes: Vec<(FactId, FactChange)>,
}

impl DomainCompiler {
    fn declare_facts(&mut self, facts: &ByName<FactDef>) {
        let mut packer = Packer::default();
        for (name, definition) in facts.iter() {
            let mut fault = |problem| report(&mut self.problems, &["facts".into(), name.into()], problem);
            if !self.model.fact_names.push(0, name) {
                fault(Problem::new(format!("the fact `{name}` is declared twice")));
            }
            let (kind, min, max) = self.model.declare_values(definition, fault);
            self.model.facts.push(CompiledFact { kind, min, max, field: packer.field((max - min) as u64) });
        }
        self.model.default_state.0.resize(packer.words(), 0);
        self.model.facts.iter().for_each(|fact| fact.set(&mut self.model.default_state, 0));
    }

    fn declare_action(&mut self, source: usize, action: &ActionDef, facts: &ByName<FactDef>) {
        let room = MAX_ACTIONS.saturating_sub(self.model.costs.len());
        if !action.parameters.is_empty() {
            let made = self
                .problems
                .at("actions", |all| all.at(source, |at| ground(action, facts, room, &mut self.grounded_bytes, at)));
            made.into_iter().flatten().for_each(|action| self.add_action(source, &action));
        } else if room == 0 {
            self.problems.report_at("actions", Problem::new(format!("there are more than {MAX_ACTIONS} actions")));
        } else {
            self.add_action(source, action);
        }
    }

    fn add_action(&mut self, source: usize, action: &ActionDef) {
        let Self { model, problems, faults, bounds, changes, .. } = self;
        if *faults >= MAX_ERRORS {
            return;
        }
        let mut fault = |key: &str, problem| {
            *faults += 1;
            report(problems, &["actions".into(), source.into(), key.into()], problem);
        };
        if !model.action_names.push(0, &action.name) {
            fault("name", Problem::new(format!("two actions are named `{}`", action.name)));
        }
        if !(action.cost.is_finite() && action.cost >= 0.0) {
            fault("cost", Problem::new(format!("a cost must be a finite number from 0 up, not {}", action.cost)));
        }
        let (needs, does) = (action.preconditions.iter(), action.effects.iter());
        model.resolve(needs.map(|(k, v)| (k, v)), bounds, |f, is| model.bound(f, is), |p| fault("preconditions", p));
        model.resolve(does.map(|(k, v)| (k, v)), changes, |f, to| model.change(f, to), |p| fault("effects", p));
        changes.retain(|&(_, change)| change != FactChange::Add(0));
        changes.iter().for_each(|&(fact, change)| model.require_room(fact, change, bounds));
        model.costs.push(action.cost.abs());
        model.sources.push(source as u32);
        model.preconditions.push(bounds.iter().map(|&(_, bound)| bound));
        model.effects.push(changes.iter().copied());
    }
}

impl CompiledDomain {
    fn declare_values(&mut self, definition: &FactDef, mut fault: impl FnMut(Problem)) -> (FactKind, i64, i64) {
        match *definition {
            FactDef::Flag => (FactKind::Flag, 0, 1),
            FactDef::Symbol(ref names) => {
                let first = self.symbols.len();
                for (place, name) in names.iter().enumerate() {
                    if !self.symbols.push(self.facts.len() as u32, name) {
                        fault(Problem {
                            path: vec![place.into()],
                            ..Problem::new(format!("`{name}` is listed twice"))
                        });
                    }
                }
                if names.is_empty() {
                    fault(Problem::new("a symbol needs at least one name"));
                    self.symbols.push(self.facts.len() as u32, "");
                }
                (FactKind::Symbol { first }, 0, i64::from(self.symbols.len() - first) - 1)
            }
            FactDef::Counter { min, max, clamp } if -MAX_NUMBER <= min && min <= max && max <= MAX_NUMBER => {
                (FactKind::Counter { clamp }, min, max)
            }
            FactDef::Counter { min, max, clamp } => {
                let too_wide = || Problem::new("a counter's limits must lie between -10^15 and 10^15");
                fault(if min > max { min_above_max(min, max) } else { too_wide() });
                (FactKind::Counter { clamp }, -MAX_NUMBER, MAX_NUMBER)
            }
        }
    }

    /// Fills `found` with each named item, converted, in the order of the facts.
    fn resolve<Item, T>(
        &self,
        items: impl IntoIterator<Item = (impl AsRef<str>, Item)>,
        found: &mut Vec<(FactId, T)>,
        convert: impl Fn(FactId, Item) -> Result<T, Problem>,
        mut fault: impl FnMut(Problem),
    ) {
        let mut fault = |name: &str, problem| fault(Problem { path: vec![name.into()], ..problem });
        found.clear();
        for (name, item) in items {
            match self.named(name.as_ref()).and_then(|fact| Ok((fact, convert(fact, item)?))) {
                Ok(entry) => found.push(entry),
                Err(problem) => fault(name.as_ref(), problem),
            }
        }
        found.sort_by_key(|&(fact, _)| fact);
        for pair in found.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            let name = self.fact_names.get(pair[0].0.0);
            fault(name, Problem::new(format!("`{name}` is given twice")));
        }
    }

    fn named(&self, name: &str) -> Result<FactId, Problem> {
        let all = (0..self.fact_names.len()).map(|fact| self.fact_names.get(fact));
        self.fact_names.find(0, name).map(FactId).ok_or_else(|| Problem::unknown("fact", name, all))
    }

    fn value(&self, id: FactId, value: &FactValue) -> Result<i64, Problem> {
        let fact = self.fact(id);
        match (fact.kind, value) {
            (FactKind::Flag, &FactValue::Flag(flag)) => Ok(flag.into()),
            (FactKind::Symbol { first }, FactValue::Symbol(name)) => {
                let all = (first..=first + fact.max as u32).map(|symbol| self.symbols.get(symbol));
                let found = self.symbols.find(id.0, name).map(|symbol| i64::from(symbol - first));
                found.ok_or_else(|| Problem::unknown("symbol", name, all))
            }
            (FactKind::Counter { .. }, &FactValue::Number(number)) if (fact.min..=fact.max).contains(&number) => {
                Ok(number)
            }
            (FactKind::Counter { .. }, FactValue::Number(number)) => {
                let name = self.fact_names.get(id.0);
                Err(Problem::new(format!("{number} is out of range: `{name}` runs from {} to {}", fact.min, fact.max)))
            }
            _ => Err(self.wrong_kind(id)),
        }
    }

    fn wrong_kind(&self, fact: FactId) -> Problem {
        let takes = match self.fact(fact).kind {
            FactKind::Flag => "a flag, so it takes true or false",
            FactKind::Symbol { .. } => "a symbol, so it takes one of its names",
            FactKind::Counter { .. } => "a counter, so it takes whole numbers",
        };
        Problem::new(format!("`{}` is {takes}", self.fact_names.get(fact.0)))
    }

    fn bound(&self, fact: FactId, condition: &Condition) -> Result<FactBound, Problem> {
        let limit = |given: Option<i64>, otherwise| given.map_or(Ok(otherwise), |n| self.value(fact, &n.into()));
        match *condition {
            Condition::Is(ref value) => self.value(fact, value).map(|value| FactBound { fact, min: value, max: value }),
            Condition::Range { min: None, max: None } => Err(Problem::new("a range needs `min`, `max` or both")),
            Condition::Range { min, max } => {
                let (min, max) = (limit(min, self.fact(fact).min)?, limit(max, self.fact(fact).max)?);
                if min <= max { Ok(FactBound { fact, min, max }) } else { Err(min_above_max(min, max)) }
            }
        }
    }

    fn change(&self, fact: FactId, effect: &Effect) -> Result<FactChange, Problem> {
        match *effect {
            Effect::Set(ref value) => self.value(fact, value).map(FactChange::Set),
            Effect::Add(_) if !matches!(self.fact(fact).kind, FactKind::Counter { .. }) => Err(self.wrong_kind(fact)),
            Effect::Add(amount) if (-MAX_NUMBER..=MAX_NUMBER).contains(&amount) => Ok(FactChange::Add(amount)),
            Effect::Add(_) => Err(Problem::new("`add` must lie between -10^15 and 10^15")),
        }
    }

    /// Narrows an action's preconditions, so that this change keeps its counter in range.
    fn require_room(&self, id: FactId, change: FactChange, bounds: &mut Vec<(FactId, FactBound)>) {
        let fact = self.fact(id);
        let (FactKind::Counter { clamp: false }, FactChange::Add(amount)) = (fact.kind, change) else { return };
        let place = bounds.binary_search_by_key(&id, |&(fact, _)| fact).unwrap_or_else(|place| {
            bounds.insert(place, (id, FactBound { fact: id, min: fact.min, max: fact.max }));
            place
        });
        let (_, bound) = &mut bounds[place];
        bound.min = bound.min.max(fact.min - amount);
        bound.max = bound.max.min(fact.max - amount);
    }
}

fn min_above_max(min: i64, max: i64) -> Problem {
    Problem::new(format!("`min` ({min}) is above `max` ({max})"))
}
