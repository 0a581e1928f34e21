//! Lets a user's `bitflags!` type stand for facts: each named bit is the flag of that name.

use bitflags::Flags;

use crate::{ActionDef, DefinitionError, Domain, DomainDef, FactDef, Goal, State};

/// The names of the single bits in `set`. Names for several bits, and aliases for a bit, are not facts.
fn names<F: Flags>(set: F) -> impl Iterator<Item = &'static str> {
    let is_fact = |&(place, flag): &(usize, &bitflags::Flag<F>)| {
        let bits = flag.value().bits();
        let none = F::empty().bits();
        let shadows = |(other, part): (usize, &bitflags::Flag<F>)| {
            let is_part = part.is_named() && part.value().bits() != none && part.value().bits() | bits == bits;
            is_part && (part.value().bits() != bits || other < place)
        };
        flag.is_named() && bits != none && !F::FLAGS.iter().enumerate().any(shadows)
    };
    let is_set = move |(_, flag): &(usize, &bitflags::Flag<F>)| flag.value().bits() | set.bits() == set.bits();
    F::FLAGS.iter().enumerate().filter(is_set).filter(is_fact).map(|(_, flag)| flag.name())
}

fn values<F: Flags>(on: F, off: F) -> impl Iterator<Item = (&'static str, bool)> {
    names(on).map(|name| (name, true)).chain(names(off).map(|name| (name, false)))
}

impl DomainDef {
    /// With a flag for each named bit of a `bitflags!` type.
    #[must_use]
    pub fn flags<F: Flags>(self) -> Self {
        names(F::all()).fold(self, |domain, name| domain.fact(name, FactDef::Flag))
    }
}

impl ActionDef {
    /// With the preconditions that these flags are `on`, and those `off`.
    #[must_use]
    pub fn needs_flags<F: Flags>(self, on: F, off: F) -> Self {
        values(on, off).fold(self, |action, (name, value)| action.needs(name, value))
    }

    /// With effects that turn these flags `on`, and those `off`.
    #[must_use]
    pub fn sets_flags<F: Flags>(self, on: F, off: F) -> Self {
        values(on, off).fold(self, |action, (name, value)| action.sets(name, value))
    }
}

impl Domain {
    /// The state in which these flags are on, and all other facts have their defaults.
    pub fn state_of_flags<F: Flags>(&self, on: F) -> Result<State, DefinitionError> {
        self.state(values(on, F::empty()))
    }

    /// The goal that these flags are `on`, and those `off`.
    pub fn goal_of_flags<F: Flags>(&self, on: F, off: F) -> Result<Goal, DefinitionError> {
        self.goal(values(on, off))
    }

    /// The flags that are on in a state.
    pub fn flags<F: Flags>(&self, state: &State) -> F {
        let is_on = |name: &&str| self.fact(name).is_some_and(|fact| self.get(state, fact) != 0);
        names(F::all()).filter(is_on).filter_map(F::from_name).fold(F::empty(), F::union)
    }
}
