//! The search. A surrogate model leads a survey of the whole ranges, and CMA-ES then refines the best that it found.

mod race;
mod surrogate;
mod target;

use fcmaes_core::{Cmaes, CmaesParams, Fitness};
use warband::{Problem, Random};

use self::race::Racer;
use super::plan::{Job, Method, RunResult, TuneAim, TunePlan};
use crate::error::CliError;

/// Candidates in a generation of CMA-ES, and how many of the best the next is centred on.
const POPULATION: usize = 12;
const PARENTS: usize = 4;
/// What a raced generation costs for each trial of a round.
const RUNS_PER_TRIAL: usize = POPULATION + POPULATION / 2;
/// The survey takes half the budget, but no fewer and no more than this many runs for each parameter.
const SURVEY_RUNS: (usize, usize) = (25, 100);
/// Its generations grow with its runs, so that there are at most this many.
const SURVEY_GENERATIONS: usize = 32;
/// How many of its candidates play one trial.
const HEAT: usize = 6;
/// While it knows nothing, one in this many of its candidates lies around the starting values.
const NEAR_START: usize = 3;
/// CMA-ES gains nothing in fewer generations, so the survey then takes their runs.
const LEAST_RACED: usize = 6;
/// The least and the greatest standard deviation with which CMA-ES begins, as a share of each range.
const SPREAD: (f64, f64) = (0.04, 0.2);
/// How far beyond the ends of a range a point is still that end, as a share of the range.
const END_ZONE: f64 = 0.05;

/// Makes a batch of runs, and gives their results in order.
pub(super) type Evaluate<'a> = dyn FnMut(&str, &[Job]) -> Result<Vec<RunResult>, CliError> + 'a;

pub(super) struct Generation {
    /// The places of the candidates in their ranges, from 0 to 1, with the best first.
    pub(super) places: Vec<Vec<f64>>,
    /// The mean of each one's results, in the same order.
    means: Vec<Option<f64>>,
    /// Every result of its first round, which is a fair sample of the generation.
    pub(super) sample: Vec<f64>,
}

pub(super) struct SearchResult {
    pub(super) best: Vec<f64>,
    pub(super) generations: Vec<Generation>,
    /// How many of them were the survey's.
    pub(super) survey: usize,
    pub(super) runs: usize,
}

/// How a budget is shared out.
pub(super) struct SearchSchedule {
    /// The generations of the survey, and the candidates in each, which make one run.
    survey: usize,
    survey_size: usize,
    /// The generations after those, which are raced.
    raced: usize,
    /// The trials in each of a race's two rounds. All run the first, and the better half the second.
    trials: usize,
}

impl SearchSchedule {
    pub(super) fn new(plan: &TunePlan) -> Result<Self, Problem> {
        let is_target = matches!(plan.aim, TuneAim::Target(_));
        // The final race matters most where there is no optimiser's average to rely on.
        let percent = match plan.method {
            _ if is_target => 60,
            Method::Random => 70,
            Method::Guided => 90,
        };
        let for_settings = if is_target { target::MEASUREMENTS * plan.settings() } else { 0 };
        let least = (3 * RUNS_PER_TRIAL * 100).div_ceil(percent).max(for_settings);
        if plan.budget < least {
            return Err(Problem::new(format!("this search needs --runs {least} or more")));
        }
        let (runs, parameters) = (plan.budget * percent / 100, plan.ranges.len());
        let mut surveyed = (runs / 2).clamp(SURVEY_RUNS.0 * parameters, SURVEY_RUNS.1 * parameters);
        if plan.method == Method::Random {
            surveyed = 0;
        } else if runs < surveyed + LEAST_RACED * RUNS_PER_TRIAL {
            surveyed = if is_target { runs } else { plan.budget };
        }
        let survey_size = POPULATION * surveyed.div_ceil(POPULATION * SURVEY_GENERATIONS).max(1);
        let survey = surveyed / survey_size;
        let all_trials = runs.saturating_sub(survey * survey_size) / RUNS_PER_TRIAL;
        let trials = (all_trials / (12 + 2 * parameters)).max(1);
        Ok(Self { survey, survey_size, raced: if surveyed < runs { all_trials / trials } else { 0 }, trials })
    }

    /// The most runs of one generation.
    fn runs_of_a_generation(&self) -> usize {
        self.survey_size.max(self.trials * RUNS_PER_TRIAL)
    }
}

pub(super) fn run(
    plan: &TunePlan,
    schedule: &SearchSchedule,
    evaluate: &mut Evaluate<'_>,
) -> Result<SearchResult, CliError> {
    let mut search = TuneSearch {
        plan,
        schedule,
        racer: Racer::new(plan, evaluate),
        optimiser: optimiser(plan, schedule, &plan.start_places(), &[SPREAD.1]),
        generations: Vec::new(),
        has_converged: false,
    };
    let best = match plan.aim {
        TuneAim::Target(value) => target::meet(&mut search, value)?,
        aim => {
            while search.can_go_on() {
                search.advance(aim)?;
            }
            search.choose(search.finalists())?
        }
    };
    let TuneSearch { generations, racer, .. } = search;
    Ok(SearchResult {
        best: plan.values_at(&best),
        survey: schedule.survey.min(generations.len()),
        generations,
        runs: racer.runs,
    })
}

struct TuneSearch<'a, 'e> {
    plan: &'a TunePlan,
    schedule: &'a SearchSchedule,
    racer: Racer<'a, 'e>,
    /// It stays around the starting values until the survey has ended.
    optimiser: Cmaes,
    generations: Vec<Generation>,
    has_converged: bool,
}

impl TuneSearch<'_, '_> {
    fn can_go_on(&self) -> bool {
        !self.has_converged && self.generations.len() < self.schedule.survey + self.schedule.raced
    }

    /// Runs a generation.
    fn advance(&mut self, aim: TuneAim) -> Result<&Generation, CliError> {
        let &SearchSchedule { survey, raced, trials, .. } = self.schedule;
        let number = self.generations.len() + 1;
        let places = self.propose(number);
        let stage = format!("(generation {number} of {})", survey + raced);
        let race = match number <= survey {
            true => self.racer.survey(&stage, aim, &places, HEAT)?,
            false => self.racer.race(&stage, aim, &places, &[(POPULATION, trials), (POPULATION / 2, trials)])?,
        };
        self.generations.push(Generation {
            places: race.order.iter().map(|&at| places[at].clone()).collect(),
            means: race.order.iter().map(|&at| race.means[at]).collect(),
            sample: race.sample,
        });
        if number == survey {
            self.begin_to_refine();
        } else if number > survey && self.plan.method == Method::Guided {
            self.tell(number, &race.order);
        }
        Ok(&self.generations[number - 1])
    }

    fn propose(&mut self, generation: usize) -> Vec<Vec<f64>> {
        let root = Random::new(self.plan.first_seed).with(generation as u64);
        let parameters = self.plan.ranges.len() as u64;
        let anywhere = |at: usize| (0..parameters).map(|it| root.with(at as u64).with(it).unit().into()).collect();
        let mut ask = || self.optimiser.ask().into_iter().map(|point| point.into_iter().map(reflect).collect());
        let (surrogate, size) = (&self.racer.surrogate, self.schedule.survey_size);
        match self.plan.method {
            Method::Random => (0..POPULATION).map(anywhere).collect(),
            Method::Guided if generation > self.schedule.survey => ask().collect(),
            Method::Guided if surrogate.is_informed() => {
                (0..size as u64).map(|at| surrogate.propose(root.with(at))).collect()
            }
            Method::Guided => {
                let mut near = ask();
                let pick = |at: usize| {
                    at.is_multiple_of(NEAR_START).then(|| near.next()).flatten().unwrap_or_else(|| anywhere(at))
                };
                (0..size).map(pick).collect()
            }
        }
    }

    /// The surrogate's best, or the starting values if no run has told it anything.
    fn expected_best(&self) -> Vec<f64> {
        let surrogate = &self.racer.surrogate;
        if surrogate.is_informed() {
            surrogate.best(Random::new(self.plan.first_seed))
        } else {
            self.plan.start_places()
        }
    }

    /// CMA-ES begins at the survey's best, and as widely in each parameter as the survey was still looking.
    fn begin_to_refine(&mut self) {
        let best = self.expected_best();
        let tried: Vec<_> = self.generations.iter().rev().take(2).flat_map(|generation| &generation.places).collect();
        let spread = |(at, middle): (usize, &f64)| {
            let squares = tried.iter().map(|places| (places[at] - middle) * (places[at] - middle));
            (squares.sum::<f64>() / tried.len() as f64).sqrt().clamp(SPREAD.0, SPREAD.1)
        };
        let spreads: Vec<_> = best.iter().enumerate().map(spread).collect();
        self.optimiser = optimiser(self.plan, self.schedule, &best, &spreads);
    }

    fn tell(&mut self, generation: usize, order: &[usize]) {
        // It uses only the order, but would take ranks that are the same in each generation for a plateau, and stop.
        let mut losses = [0.0; POPULATION];
        order.iter().enumerate().for_each(|(rank, &at)| losses[at] = rank as f64 - (generation * POPULATION) as f64);
        self.has_converged = self.optimiser.tell(&losses) != 0;
    }

    /// The winner of a generation is often only lucky, so a guided search also enters the surrogate's best, and averages
    /// in which the luck cancels out.
    fn finalists(&self) -> Vec<Vec<f64>> {
        let raced = self.generations.get(self.schedule.survey..).unwrap_or_default();
        let latest = |share: usize| raced.iter().rev().take(raced.len().div_ceil(share));
        let winners = latest(1).map(|generation| generation.places[0].clone());
        match self.plan.method {
            Method::Random => winners.collect(),
            Method::Guided if raced.is_empty() => vec![self.expected_best()],
            Method::Guided => {
                let [late, wide] = [4, 2].map(|share| centre(latest(share).flat_map(|it| &it.places[..PARENTS])));
                [self.expected_best(), late, wide].into_iter().chain(winners.take(1)).collect()
            }
        }
    }

    fn runs_left(&self) -> usize {
        self.plan.budget - self.racer.runs
    }

    /// The winner of a final race.
    fn choose(&mut self, mut finalists: Vec<Vec<f64>>) -> Result<Vec<f64>, CliError> {
        let budget = self.runs_left().min(self.plan.budget * 3 / 10);
        let rounds = race::halving_rounds(self.plan, finalists.len(), budget);
        let winner = self.racer.race("(the final)", self.plan.aim, &finalists, &rounds)?.order[0];
        Ok(finalists.swap_remove(winner))
    }
}

fn optimiser(plan: &TunePlan, schedule: &SearchSchedule, centre: &[f64], spreads: &[f64]) -> Cmaes {
    let options = CmaesParams {
        popsize: POPULATION as i32,
        mu: PARENTS as i32,
        max_evaluations: ((schedule.survey + schedule.raced) * POPULATION) as u64,
        seed: plan.first_seed,
        ..CmaesParams::default()
    };
    let unbounded = Fitness::new(centre.len(), 1, Vec::new(), Vec::new());
    Cmaes::new(unbounded, centre, spreads, &options)
}

/// Folds the whole line into a range. Clamping would leave the optimiser a plateau on each side to get lost on.
fn reflect(coordinate: f64) -> f64 {
    let width = 1.0 + 2.0 * END_ZONE;
    let folded = width - ((coordinate + END_ZONE).rem_euclid(2.0 * width) - width).abs();
    (folded - END_ZONE).clamp(0.0, 1.0)
}

fn centre<'a>(candidates: impl Iterator<Item = &'a Vec<f64>>) -> Vec<f64> {
    let all: Vec<_> = candidates.collect();
    (0..all[0].len()).map(|at| all.iter().map(|places| places[at]).sum::<f64>() / all.len() as f64).collect()
}

/// The cell in which the weights so far pass this share of them all.
fn quantile(weights: &[f64], share: f64) -> usize {
    let mut left = weights.iter().sum::<f64>() * share;
    let is_past = |weight: &f64| {
        left -= weight;
        left < 0.0
    };
    weights.iter().position(is_past).unwrap_or(weights.len() / 2)
}

#[cfg(test)]
mod tests;
