//! The search: an optimiser proposes each generation, and a race on shared seeds ranks it.

mod race;
mod surrogate;
mod target;

use fcmaes_core::{Cmaes, CmaesParams, Fitness};
use warband::{Problem, Random};

use self::race::Racer;
use super::plan::{Aim, Job, Method, RunResult, TunePlan};
use crate::error::CliError;

/// Candidates in a generation, and how many of the best the next is centred on.
const POPULATION: usize = 12;
const PARENTS: usize = 4;
/// What a generation costs for each trial of a round.
const RUNS_PER_TRIAL: usize = POPULATION + POPULATION / 2;
/// The standard deviation with which CMA-ES begins, as a share of each range.
const FIRST_SPREAD: f64 = 0.25;
/// The share of the generations, in percent, that survey the whole of the ranges before CMA-ES begins.
const SURVEY_PERCENT: usize = 15;
/// How many candidates of such a generation lie around the starting values, and how many of the best CMA-ES begins from.
const NEAR_START: usize = 4;
const SURVEY_PARENTS: usize = 3;
/// How far beyond the ends of a range a point is still that end, as a share of the range.
const END_ZONE: f64 = 0.05;

/// Makes a batch of runs, and gives their results in order.
pub(super) type Evaluate<'a> = dyn FnMut(&str, &[Job]) -> Result<Vec<RunResult>, CliError> + 'a;

pub(super) struct Generation {
    /// The places of the candidates in their ranges, from 0 to 1, with the best first.
    pub(super) places: Vec<Vec<f64>>,
    /// The mean of each one's results, in the same order.
    means: Vec<Option<f64>>,
    losses: Vec<f64>,
    /// Every result of the race's first round, which is a fair sample of the generation.
    pub(super) sample: Vec<f64>,
}

pub(super) struct SearchResult {
    pub(super) best: Vec<f64>,
    pub(super) generations: Vec<Generation>,
    pub(super) runs: usize,
}

/// How a budget is shared out.
pub(super) struct Schedule {
    generations: usize,
    /// How many of them come before CMA-ES begins. In a random search, that is all.
    survey: usize,
    /// The trials in each of a generation's two rounds. All run the first, and the better half the second.
    trials: usize,
}

impl Schedule {
    pub(super) fn new(plan: &TunePlan) -> Result<Self, Problem> {
        let is_target = matches!(plan.aim, Aim::Target(_));
        // The final race matters most where there is no optimiser's average to rely on.
        let percent = if is_target {
            60
        } else if plan.method == Method::Random {
            70
        } else {
            90
        };
        let for_settings = if is_target { target::MEASUREMENTS * plan.settings() } else { 0 };
        let least = (3 * RUNS_PER_TRIAL * 100).div_ceil(percent).max(for_settings);
        if plan.budget < least {
            return Err(Problem::new(format!("this search needs --runs {least} or more")));
        }
        let all_trials = plan.budget * percent / 100 / RUNS_PER_TRIAL;
        let trials = (all_trials / (12 + 2 * plan.ranges.len())).max(1);
        let generations = all_trials / trials;
        let survey =
            if plan.method == Method::Random { generations } else { (generations * SURVEY_PERCENT).div_ceil(100) };
        Ok(Self { generations, survey, trials })
    }
}

pub(super) fn run(plan: &TunePlan, schedule: &Schedule, evaluate: &mut Evaluate<'_>) -> Result<SearchResult, CliError> {
    let mut search = Search {
        plan,
        schedule,
        racer: Racer::new(plan, evaluate),
        optimiser: optimiser(plan, schedule, &plan.start_places()),
        generations: Vec::new(),
        has_converged: false,
    };
    let best = match plan.aim {
        Aim::Target(value) => target::meet(&mut search, value)?,
        aim => {
            while search.can_go_on() {
                search.advance(aim)?;
            }
            search.choose(search.finalists())?
        }
    };
    Ok(SearchResult { best: plan.values_at(&best), generations: search.generations, runs: search.racer.runs })
}

struct Search<'a, 'e> {
    plan: &'a TunePlan,
    schedule: &'a Schedule,
    racer: Racer<'a, 'e>,
    optimiser: Cmaes,
    generations: Vec<Generation>,
    has_converged: bool,
}

impl Search<'_, '_> {
    fn can_go_on(&self) -> bool {
        !self.has_converged && self.generations.len() < self.schedule.generations
    }

    /// Runs a generation.
    fn advance(&mut self, aim: Aim) -> Result<&Generation, CliError> {
        let &Schedule { generations, survey, trials } = self.schedule;
        let number = self.generations.len() + 1;
        let places = self.propose(number);
        let stage = format!("(generation {number} of {generations})");
        let race = self.racer.race(&stage, aim, &places, &[(POPULATION, trials), (POPULATION / 2, trials)])?;
        self.generations.push(Generation {
            places: race.order.iter().map(|&at| places[at].clone()).collect(),
            means: race.order.iter().map(|&at| race.means[at]).collect(),
            losses: race.order.iter().map(|&at| race.losses[at]).collect(),
            sample: race.sample,
        });
        if number == survey {
            self.optimiser = optimiser(self.plan, self.schedule, &self.best_of_survey());
        } else if number > survey {
            self.tell(number, &race.order);
        }
        Ok(&self.generations[number - 1])
    }

    /// CMA-ES only takes small steps, so it would spend most of a small budget on getting away from a poor start.
    fn propose(&mut self, generation: usize) -> Vec<Vec<f64>> {
        let near = match self.plan.method {
            Method::Random => 0,
            Method::CmaEs if generation <= self.schedule.survey => NEAR_START,
            Method::CmaEs => POPULATION,
        };
        let asked = self.optimiser.ask().into_iter().take(near).map(|point| point.into_iter().map(reflect).collect());
        let root = Random::new(self.plan.first_seed).with(generation as u64);
        let point = |draws: Random| (0..self.plan.ranges.len() as u64).map(|at| draws.with(at).unit().into()).collect();
        asked.chain((near..POPULATION).map(|at| point(root.with(at as u64)))).collect()
    }

    fn best_of_survey(&self) -> Vec<f64> {
        let survivors = self.generations.iter().flat_map(|it| it.places.iter().zip(&it.losses).take(POPULATION / 2));
        let mut best: Vec<_> = survivors.collect();
        let expected = |places: &[f64]| self.racer.surrogate.loss(places);
        best.sort_by(|a, b| a.1.total_cmp(b.1).then(expected(a.0).total_cmp(&expected(b.0))));
        centre(best[..SURVEY_PARENTS].iter().map(|&(places, _)| places))
    }

    fn tell(&mut self, generation: usize, order: &[usize]) {
        // It uses only the order, but would take ranks that are the same in each generation for a plateau, and stop.
        let mut losses = [0.0; POPULATION];
        order.iter().enumerate().for_each(|(rank, &at)| losses[at] = rank as f64 - (generation * POPULATION) as f64);
        self.has_converged = self.optimiser.tell(&losses) != 0;
    }

    /// The winner of a generation is often only lucky, so CMA-ES also enters averages, in which the luck cancels out, and
    /// the surrogate's best within a standard deviation of the latest average.
    fn finalists(&self) -> Vec<Vec<f64>> {
        let latest = |share: usize| self.generations.iter().rev().take(self.generations.len().div_ceil(share));
        let winners = latest(1).map(|generation| generation.places[0].clone());
        if self.plan.method == Method::Random {
            return winners.collect();
        }
        let [late, wide] = [4, 2].map(|share| centre(latest(share).flat_map(|it| &it.places[..PARENTS])));
        let tried: Vec<_> = latest(4).flat_map(|generation| &generation.places).collect();
        let predicted = late.iter().enumerate().map(|(at, middle)| {
            let squares = tried.iter().map(|places| (places[at] - middle) * (places[at] - middle));
            let reach = (squares.sum::<f64>() / tried.len() as f64).sqrt();
            self.racer.surrogate.best_place(at, (middle - reach).max(0.0), (middle + reach).min(1.0))
        });
        [predicted.collect(), late, wide].into_iter().chain(winners.take(1)).collect()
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

fn optimiser(plan: &TunePlan, schedule: &Schedule, centre: &[f64]) -> Cmaes {
    let options = CmaesParams {
        popsize: POPULATION as i32,
        mu: PARENTS as i32,
        max_evaluations: (schedule.generations * POPULATION) as u64,
        seed: plan.first_seed,
        ..CmaesParams::default()
    };
    let unbounded = Fitness::new(centre.len(), 1, Vec::new(), Vec::new());
    Cmaes::new(unbounded, centre, &[FIRST_SPREAD], &options)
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

#[cfg(test)]
mod tests;
