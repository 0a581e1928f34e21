//! Expectations and end conditions.

use serde::{Deserialize, Serialize};
use warband::{Entity, Tick};

use super::Simulation;
use crate::script::{Expectation, Mode, Quantity, Window};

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
    /// If it failed: each term of its expression, and its value at the time.
    pub values: Vec<(String, String)>,
}

/// What the checks so far have shown.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Finding {
    standing: Standing,
    settled: Option<Tick>,
    values: Vec<(String, String)>,
}

impl Simulation {
    /// How each expectation stands. Until the run [is over](Self::is_over), those that can still come true are skipped.
    pub fn verdicts(&self) -> Vec<Verdict> {
        let verdict = |(expectation, finding): (&Expectation, &Finding)| {
            let is_due = self.is_over() && finding.settled.is_none() && expectation.mode != Mode::Always;
            let may_pass = expectation.mode == Mode::AtEnd || self.now() >= expectation.window.from;
            let last = is_due.then(|| self.finding(expectation, may_pass && self.holds(&expectation.test)));
            let Finding { standing, settled, values } = last.unwrap_or_else(|| finding.clone());
            Verdict { name: expectation.name.clone(), standing, tick: settled, values }
        };
        self.scenario.loaded.script.expectations.iter().zip(&self.progress.findings).map(verdict).collect()
    }

    /// Makes the checks that are due after a tick.
    pub(super) fn judge(&mut self) {
        let (loaded, now) = (self.scenario.loaded.clone(), self.now());
        for (index, expectation) in loaded.script.expectations.iter().enumerate() {
            let is_open = expectation.mode != Mode::AtEnd && self.progress.findings[index].settled.is_none();
            if is_open && is_due(expectation.window, now) {
                match (expectation.mode, self.holds(&expectation.test)) {
                    (Mode::Always, true) => self.progress.findings[index].standing = Standing::Passed,
                    (Mode::Eventually, false) if now < expectation.window.until => {}
                    (_, holds) => self.progress.findings[index] = self.finding(expectation, holds),
                }
            }
        }
        if self.progress.outcome.is_none() {
            let is_last = now == self.scenario.ticks();
            let mut due = loaded.script.endings.iter().filter(|ending| now.is_multiple_of(ending.every) || is_last);
            self.progress.outcome = due.find(|ending| self.holds(&ending.when)).map(|ending| ending.outcome.clone());
        }
    }

    fn holds(&self, test: &Quantity) -> bool {
        self.value(test, Entity::NONE).holds()
    }

    fn finding(&self, expectation: &Expectation, holds: bool) -> Finding {
        let terms = match &expectation.test {
            Quantity::Read { name, .. } if !holds => self.engine.evaluate_terms(&self.world, name, Entity::NONE),
            _ => Ok(Vec::new()),
        };
        let values = terms.into_iter().flatten().map(|(term, value)| (term.to_owned(), self.describe(value))).collect();
        Finding { standing: if holds { Standing::Passed } else { Standing::Failed }, settled: Some(self.now()), values }
    }
}

/// Checks come after ticks, so the first is at 1. One always falls on the window's last tick.
fn is_due(Window { from, until, every }: Window, now: Tick) -> bool {
    now == until.max(1) || ((from..until).contains(&now) && (now - from).is_multiple_of(every))
}
