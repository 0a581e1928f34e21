//! The test of the tuned values against the starting ones, on seeds that the search never saw.

use serde::Serialize;

use super::plan::{RunResult, TuneAim, TunePlan};
use super::runs::TuneRuns;
use crate::error::CliError;
use crate::experiment::estimate::Estimate;

#[derive(Clone, Copy, Serialize)]
pub(super) struct Comparison {
    pub(super) start: Option<Estimate>,
    pub(super) tuned: Option<Estimate>,
    /// The tuned less the start, seed by seed, where both gave a value.
    pub(super) change: Option<Estimate>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TuneFinding {
    Gain,
    NoClearGain,
    OnTarget,
    OffTarget,
}

pub(super) struct HeldOutTest {
    /// By trial.
    pub(super) start: Vec<RunResult>,
    pub(super) tuned: Vec<RunResult>,
    pub(super) is_rate: bool,
    /// For each parameter, the tuned values less the same with that one put back to its start. They are measured only if
    /// the change as a whole is clearly for the better.
    pub(super) effects: Vec<Option<Estimate>>,
}

impl HeldOutTest {
    pub(super) fn run(plan: &TunePlan, best: &[f64], runs: &mut TuneRuns<'_>) -> Result<Self, CliError> {
        let bar = runs.bar.clone();
        let mut results = |stage: &str, values: &[f64]| {
            runs.evaluate(stage, &(0..plan.test_runs).map(|trial| plan.test_job(values, trial)).collect::<Vec<_>>())
        };
        bar.set_length(bar.position() + 2 * plan.test_runs as u64);
        let start = results("(testing the starting values)", &plan.start)?;
        let tuned = results("(testing the tuned values)", best)?;
        let is_rate = start.iter().chain(&tuned).all(|result| !result.value.is_number());
        let mut test = Self { start, tuned, is_rate, effects: vec![None; best.len()] };
        let is_clear = test.overall().change.is_some_and(|change| change.is_clear()) && test.is_better(plan.aim);
        let changed: Vec<_> = (0..best.len()).filter(|&at| is_clear && best[at] != plan.start[at]).collect();
        bar.inc_length((changed.len() * plan.test_runs) as u64);
        for at in changed {
            let mut values = best.to_vec();
            values[at] = plan.start[at];
            test.effects[at] = test.compare(&results("(testing each parameter)", &values)?, 0, 1).change;
        }
        Ok(test)
    }

    pub(super) fn overall(&self) -> Comparison {
        self.compare(&self.start, 0, 1)
    }

    pub(super) fn in_setting(&self, setting: usize, settings: usize) -> Comparison {
        self.compare(&self.start, setting, settings)
    }

    /// Whether the tuned values did better at all, clearly or not.
    pub(super) fn is_better(&self, aim: TuneAim) -> bool {
        let Comparison { start: Some(start), tuned: Some(tuned), change: Some(change) } = self.overall() else {
            return false;
        };
        match aim {
            TuneAim::Target(_) => aim.loss(tuned.value) < aim.loss(start.value),
            TuneAim::Maximize | TuneAim::Minimize => aim.loss(change.value) < 0.0,
        }
    }

    /// The estimate of the values to use: the tuned ones if they did better.
    pub(super) fn kept(&self, aim: TuneAim) -> Option<Estimate> {
        if self.is_better(aim) { self.overall().tuned } else { self.overall().start }
    }

    pub(super) fn finding(&self, aim: TuneAim) -> TuneFinding {
        let is_clear = self.overall().change.is_some_and(|change| change.is_clear());
        match aim {
            TuneAim::Target(target) if self.kept(aim).is_some_and(|kept| kept.meets(target, self.is_rate)) => {
                TuneFinding::OnTarget
            }
            TuneAim::Target(_) => TuneFinding::OffTarget,
            _ if is_clear && self.is_better(aim) => TuneFinding::Gain,
            _ => TuneFinding::NoClearGain,
        }
    }

    /// Compares `others` with the tuned values on every `stride`th trial from `first`.
    fn compare(&self, others: &[RunResult], first: usize, stride: usize) -> Comparison {
        let pairs = others.iter().zip(&self.tuned).skip(first).step_by(stride).map(|(a, b)| [a.number(), b.number()]);
        let side =
            |at: usize| Estimate::of(&pairs.clone().filter_map(|pair| pair[at]).collect::<Vec<_>>(), self.is_rate);
        let differences: Vec<_> = pairs.clone().filter_map(|[other, tuned]| Some(tuned? - other?)).collect();
        Comparison { start: side(0), tuned: side(1), change: Estimate::of_change(&differences, self.is_rate) }
    }
}
