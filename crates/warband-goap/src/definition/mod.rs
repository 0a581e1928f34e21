//! What a user writes: facts, conditions, effects and actions, by name.

#[cfg(feature = "serde")]
mod read;

use std::ops::Deref;

/// Named items in the order written. A repeated name is kept, so that it can be reported.
#[derive(Clone, Debug, PartialEq)]
pub struct ByName<T>(pub Vec<(String, T)>);

/// The kind of a fact, and the values that it can take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FactDef {
    /// True or false; false by default.
    Flag,
    /// One of these names; the first by default.
    Symbol(Vec<String>),
    /// A whole number; by default the one in range that is nearest 0.
    Counter {
        /// The least value, from -10^15.
        min: i64,
        /// The greatest value, from `min` to 10^15.
        max: i64,
        /// Whether a change past a limit stops at the limit. Otherwise the action cannot be taken.
        clamp: bool,
    },
}

/// A value of a fact.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FactValue {
    /// Of a flag.
    Flag(bool),
    /// Of a symbol.
    Symbol(String),
    /// Of a counter.
    Number(i64),
}

/// What a precondition or a goal asks of a fact.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// Exactly this value.
    Is(FactValue),
    /// A counter within these inclusive limits.
    Range {
        /// The least value, if there is one.
        min: Option<i64>,
        /// The greatest value, if there is one.
        max: Option<i64>,
    },
}

/// What an action does to a fact.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Gives it this value.
    Set(FactValue),
    /// Adds to a counter; a negative amount takes away.
    Add(i64),
}

/// The values that a parameter of an action runs over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// Every name of this symbol fact.
    Of(String),
    /// These names.
    Among(Vec<String>),
}

/// Something that an agent can do.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, schemars::JsonSchema), serde(deny_unknown_fields))]
pub struct ActionDef {
    /// Its name in plans, which no other action may have.
    pub name: String,
    /// What it costs, in any unit: a finite number from 0 up. 1 by default.
    #[cfg_attr(feature = "serde", serde(default = "default_cost"))]
    pub cost: f64,
    /// One action is made for each combination of values, with `<parameter>` replaced in its name, facts and symbols.
    #[cfg_attr(feature = "serde", serde(default))]
    pub parameters: ByName<Parameter>,
    /// What must hold before it.
    #[cfg_attr(feature = "serde", serde(default))]
    pub preconditions: ByName<Condition>,
    /// What it changes.
    pub effects: ByName<Effect>,
}

/// The facts of a world, and the actions that change them.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, schemars::JsonSchema), serde(deny_unknown_fields))]
pub struct DomainDef {
    /// The facts, numbered in this order.
    pub facts: ByName<FactDef>,
    /// The actions, numbered in this order.
    pub actions: Vec<ActionDef>,
}

fn default_cost() -> f64 {
    1.0
}

impl FactDef {
    /// A symbol with these names.
    pub fn symbol(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::Symbol(names.into_iter().map(Into::into).collect())
    }

    /// A counter that no action may take out of `min..=max`.
    pub fn counter(min: i64, max: i64) -> Self {
        Self::Counter { min, max, clamp: false }
    }

    /// A counter that stops at `min` and `max`.
    pub fn clamped(min: i64, max: i64) -> Self {
        Self::Counter { min, max, clamp: true }
    }
}

impl Condition {
    /// A counter at `min` or more.
    pub fn at_least(min: i64) -> Self {
        Self::Range { min: Some(min), max: None }
    }

    /// A counter at `max` or less.
    pub fn at_most(max: i64) -> Self {
        Self::Range { min: None, max: Some(max) }
    }
}

impl ActionDef {
    /// An action of cost 1 that needs nothing and does nothing yet.
    pub fn new(name: impl Into<String>) -> Self {
        let (parameters, preconditions, effects) = Default::default();
        Self { name: name.into(), cost: default_cost(), parameters, preconditions, effects }
    }

    /// With this cost.
    #[must_use]
    pub fn cost(self, cost: f64) -> Self {
        Self { cost, ..self }
    }

    /// With a parameter that runs over a symbol fact's names, or over a list.
    #[must_use]
    pub fn for_each(mut self, parameter: impl Into<String>, values: impl Into<Parameter>) -> Self {
        self.parameters.0.push((parameter.into(), values.into()));
        self
    }

    /// With one more precondition.
    #[must_use]
    pub fn needs(mut self, fact: impl Into<String>, condition: impl Into<Condition>) -> Self {
        self.preconditions.0.push((fact.into(), condition.into()));
        self
    }

    /// With an effect that sets a fact.
    #[must_use]
    pub fn sets(mut self, fact: impl Into<String>, value: impl Into<FactValue>) -> Self {
        self.effects.0.push((fact.into(), Effect::Set(value.into())));
        self
    }

    /// With an effect that adds to a counter.
    #[must_use]
    pub fn adds(mut self, fact: impl Into<String>, amount: i64) -> Self {
        self.effects.0.push((fact.into(), Effect::Add(amount)));
        self
    }
}

impl DomainDef {
    /// With one more fact.
    #[must_use]
    pub fn fact(mut self, name: impl Into<String>, fact: FactDef) -> Self {
        self.facts.0.push((name.into(), fact));
        self
    }

    /// With one more action.
    #[must_use]
    pub fn action(mut self, action: ActionDef) -> Self {
        self.actions.push(action);
        self
    }
}

impl<T> Default for ByName<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for ByName<T> {
    type Target = [(String, T)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<Name: Into<String>, Item: Into<T>, T> FromIterator<(Name, Item)> for ByName<T> {
    fn from_iter<I: IntoIterator<Item = (Name, Item)>>(items: I) -> Self {
        Self(items.into_iter().map(|(name, item)| (name.into(), item.into())).collect())
    }
}

impl From<bool> for FactValue {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<i64> for FactValue {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for FactValue {
    fn from(symbol: &str) -> Self {
        Self::Symbol(symbol.to_owned())
    }
}

impl From<String> for FactValue {
    fn from(symbol: String) -> Self {
        Self::Symbol(symbol)
    }
}

impl<T: Into<FactValue>> From<T> for Condition {
    fn from(value: T) -> Self {
        Self::Is(value.into())
    }
}

impl From<&str> for Parameter {
    fn from(fact: &str) -> Self {
        Self::Of(fact.to_owned())
    }
}

impl<const N: usize> From<[&str; N]> for Parameter {
    fn from(names: [&str; N]) -> Self {
        Self::Among(names.map(str::to_owned).into())
    }
}
