//! Meeting a target: the optimiser finds values beyond it, and bisection finds where the way there crosses it.
//!
//! To rank candidates by their distance from the target would mostly rank their luck, since each has few runs.

use statrs::distribution::{ContinuousCDF, Normal};

use super::{TuneSearch, quantile};
use crate::error::CliError;
use crate::experiment::estimate::Estimate;
use crate::tune::plan::{RunResult, TuneAim};

/// The budget is about this many measurements of one candidate.
pub(super) const MEASUREMENTS: usize = 20;
/// How far the line reaches past its two ends, as a share of its length. Luck may have put one on the wrong side.
const OVERHANG: f64 = 0.25;
/// How many points of the line are told apart.
const CELLS: usize = 4096;
/// The most that one noisy measurement is believed, so that later ones can overrule it.
const MOST_TRUST: f64 = 0.99;
/// How many of the candidates that came closest are raced if the line jumps over the target.
const RIVALS: usize = 7;

/// The places of the values that come closest to `target`.
pub(super) fn meet(search: &mut TuneSearch<'_, '_>, target: f64) -> Result<Vec<f64>, CliError> {
    let plan = search.plan;
    let runs = plan.budget / MEASUREMENTS / plan.settings() * plan.settings();
    let start = plan.start_places();
    let is_above = chance_above(&search.racer.measure("(the start)", &start, runs)?, target) > Some(0.5);
    let mut goal =
        TargetSearch { target, aim: if is_above { TuneAim::Minimize } else { TuneAim::Maximize }, runs, search };
    let first = match goal.pass()? {
        Some(beyond) => {
            let crossing = goal.bisect(&start, &beyond)?;
            if goal.is_met_at(&crossing)? {
                return Ok(crossing);
            }
            [vec![crossing], closest(goal.search, target)].concat()
        }
        None => goal.search.finalists(),
    };
    goal.search.choose([first, vec![start]].concat())
}

struct TargetSearch<'s, 'a, 'e> {
    search: &'s mut TuneSearch<'a, 'e>,
    target: f64,
    /// The way from the start to the target.
    aim: TuneAim,
    /// Of one measurement.
    runs: usize,
}

impl TargetSearch<'_, '_, '_> {
    /// Runs generations until one's winner is confirmed to lie beyond the target.
    fn pass(&mut self) -> Result<Option<Vec<f64>>, CliError> {
        let reserve = self.search.plan.budget / 4 + self.runs + self.search.schedule.runs_of_a_generation();
        while self.search.can_go_on() && self.search.runs_left() >= reserve {
            let generation = self.search.advance(self.aim)?;
            let winner = generation.places[0].clone();
            let is_past = generation.means[0].is_some_and(|mean| self.aim.loss(mean) <= self.aim.loss(self.target));
            if is_past && self.chance_beyond("(checking a candidate)", &winner)? > Some(0.75) {
                return Ok(Some(winner));
            }
        }
        Ok(None)
    }

    /// Probabilistic bisection: each measurement, at the median, shifts belief to the side where the crossing seems to be.
    fn bisect(&mut self, start: &[f64], beyond: &[f64]) -> Result<Vec<f64>, CliError> {
        let places = |cell: usize| -> Vec<f64> {
            let along = cell as f64 / CELLS as f64 * (1.0 + 2.0 * OVERHANG) - OVERHANG;
            start.iter().zip(beyond).map(|(from, to)| (from + along * (to - from)).clamp(0.0, 1.0)).collect()
        };
        let mut belief = vec![1.0; CELLS];
        while self.search.runs_left() >= 3 * self.runs {
            let middle = quantile(&belief, 0.5);
            // Where every run fails, the way back is the safer one.
            let chance = self.chance_beyond("(closing in on the target)", &places(middle))?.unwrap_or(MOST_TRUST);
            let (before, after) = belief.split_at_mut(middle);
            before.iter_mut().for_each(|weight| *weight *= chance);
            after.iter_mut().for_each(|weight| *weight *= 1.0 - chance);
        }
        Ok(places(quantile(&belief, 0.5)))
    }

    fn is_met_at(&mut self, places: &[f64]) -> Result<bool, CliError> {
        let results = self.search.racer.measure("(checking a candidate)", places, self.runs)?;
        let (values, is_rate) = numbers(&results);
        Ok(Estimate::of(&values, is_rate).is_some_and(|estimate| estimate.meets(self.target, is_rate)))
    }

    fn chance_beyond(&mut self, stage: &str, places: &[f64]) -> Result<Option<f64>, CliError> {
        let above = chance_above(&self.search.racer.measure(stage, places, self.runs)?, self.target);
        Ok(above.map(|above| if self.aim == TuneAim::Maximize { above } else { 1.0 - above }))
    }
}

/// How likely it is that the true mean of some results is above the target.
fn chance_above(results: &[RunResult], target: f64) -> Option<f64> {
    let (values, is_rate) = numbers(results);
    let mean = Estimate::mean(&values)?.value;
    let count = values.len() as f64;
    // A few runs that were all lost would show no spread, so a rate is given the spread that it has at the target.
    let squares = values.iter().map(|value| (value - mean) * (value - mean));
    let variance = if is_rate { target * (1.0 - target) } else { squares.sum::<f64>() / count };
    let score = if mean == target { 0.0 } else { (mean - target) / (variance / count).sqrt() };
    Some(Normal::standard().cdf(score).clamp(1.0 - MOST_TRUST, MOST_TRUST))
}

/// The values that runs gave, and whether they are a rate's.
fn numbers(results: &[RunResult]) -> (Vec<f64>, bool) {
    (results.iter().filter_map(RunResult::number).collect(), results.iter().any(|result| result.value.is_boolean()))
}

fn closest(search: &TuneSearch<'_, '_>, target: f64) -> Vec<Vec<f64>> {
    let all = search.generations.iter().flat_map(|generation| generation.places.iter().zip(&generation.means));
    let mut misses: Vec<_> = all.filter_map(|(places, &mean)| Some(((mean? - target).abs(), places))).collect();
    misses.sort_by(|a, b| a.0.total_cmp(&b.0));
    misses.into_iter().take(RIVALS).map(|(_, places)| places.clone()).collect()
}
