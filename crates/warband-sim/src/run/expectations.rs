//! Expectations and end conditions.

use serde::{Deserialize, Serialize};
use warband::explain::Names;
use warband::{Entity, Tick};

use super::Simulation;
use crate::script::{Expectation, ExpectationMode, Quantity, TickWindow};

/// How an expectation stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// It has held.
    Passed,
    /// It has not.
    Failed,
    /// It is not yet due.
    #[default]
    Skipped,
}

/// What became of an expectation.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Its name, or else its expression.
    pub name: String,
    /// How it stands.
    pub standing: Standing,
    /// How many ticks had run when that was settled, if it is.
    pub tick: Option<Tick>,
    /// If it failed: each term of its expression and its value at the time, and who broke an `all`; or else that it was never checked.
    pub values: Vec<(String, String)>,
}

/// What the checks so far have shown.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct ExpectationState {
    standing: Standing,
    settled: Option<Tick>,
    values: Vec<(String, String)>,
}

impl Simulation {
    /// How each expectation stands. Until the run [is over](Self::is_over), those that can still come true are skipped.
    /// After that none is.
    pub fn verdicts(&self) -> Vec<Verdict> {
        let verdict = |(expectation, state): (&Expectation, &ExpectationState)| {
            let is_due = self.is_over() && state.standing == Standing::Skipped;
            let last = is_due.then(|| self.settled_at_the_end(expectation));
            let ExpectationState { standing, settled, values } = last.unwrap_or_else(|| state.clone());
            Verdict { name: expectation.name.clone(), standing, tick: settled, values }
        };
        self.scenario.loaded.script.expectations.iter().zip(&self.progress.expectations).map(verdict).collect()
    }

    /// Checks the expectations that are due after a tick.
    pub(super) fn check_expectations(&mut self) {
        let loaded = self.scenario.loaded.clone();
        let now = self.now();
        for (index, expectation) in loaded.script.expectations.iter().enumerate() {
            let is_open =
                expectation.mode != ExpectationMode::AtEnd && self.progress.expectations[index].settled.is_none();
            if is_open && is_due(expectation.window, now) {
                match (expectation.mode, self.holds(&expectation.test)) {
                    (ExpectationMode::Always, true) => self.progress.expectations[index].standing = Standing::Passed,
                    (ExpectationMode::Eventually, false) if now < expectation.window.until => {}
                    (_, holds) => self.progress.expectations[index] = self.settled_now(expectation, holds),
                }
            }
        }
    }

    /// Takes the first end condition that is due and holds as the outcome.
    pub(super) fn check_end_conditions(&mut self) {
        if self.progress.outcome.is_none() {
            let now = self.now();
            let is_last = now == self.scenario.ticks();
            let endings = self.scenario.loaded.script.endings.iter();
            let mut due = endings.filter(|ending| now.is_multiple_of(ending.every) || is_last);
            self.progress.outcome = due.find(|ending| self.holds(&ending.when)).map(|ending| ending.outcome.clone());
        }
    }

    fn holds(&self, test: &Quantity) -> bool {
        self.value(test, Entity::NONE).holds()
    }

    /// Settles an expectation that the run has ended without deciding. One whose window never began has not been
    /// shown to hold, so it fails.
    fn settled_at_the_end(&self, expectation: &Expectation) -> ExpectationState {
        let from = expectation.window.from;
        if self.now() >= from {
            return self.settled_now(expectation, self.holds(&expectation.test));
        }
        let values = vec![("the first check".to_owned(), format!("due at tick {from}, after the run ended"))];
        ExpectationState { standing: Standing::Failed, settled: Some(self.now()), values }
    }

    /// The value of each term of a named condition, and who broke it.
    fn why_false(&self, name: &str) -> Vec<(String, String)> {
        let terms = self.engine.evaluate_terms(&self.world, name, Entity::NONE).unwrap_or_default();
        let broken_by = self.engine.counterexamples(&self.world, name, Entity::NONE).unwrap_or_default();
        let names = Names(&|entity| self.describe(entity.into()));
        let culprits = (!broken_by.is_empty()).then(|| ("what broke it".to_owned(), names.list(&broken_by)));
        terms.into_iter().map(|(term, value)| (term.to_owned(), self.describe(value))).chain(culprits).collect()
    }

    fn settled_now(&self, expectation: &Expectation, holds: bool) -> ExpectationState {
        let values = match &expectation.test {
            Quantity::Read { name, .. } if !holds => self.why_false(name),
            _ => Vec::new(),
        };
        ExpectationState {
            standing: if holds { Standing::Passed } else { Standing::Failed },
            settled: Some(self.now()),
            values,
        }
    }
}

/// Checks are made after a tick, so the earliest is at tick 1. The window's last tick is checked whatever the period.
fn is_due(TickWindow { from, until, every }: TickWindow, now: Tick) -> bool {
    now == until.max(1) || ((from..until).contains(&now) && (now - from).is_multiple_of(every))
}
