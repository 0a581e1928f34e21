//! The search: an optimiser proposes each generation, and a race on shared seeds ranks it.

mod race;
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
/// The standard deviation of the first generation, as a share of each range.
const FIRST_SPREAD: f64 = 0.3;
/// How far beyond the ends of a range a point is still that end, as a share of the range.
const END_ZONE: f64 = 0.05;

/// Makes a batch of runs, and gives their results in order.
pub(super) type Evaluate<'a> = dyn FnMut(&str, &[Job]) -> Result<Vec<RunResult>, CliError> + 'a;

pub(super) struct Generation {
    /// The places of the candidates in their ranges, from 0 to 1, with the best first.
    pub(super) places: Vec<Vec<f64>>,
    /// The mean of each one's results, in the same order.
    means: Vec<Option<f64>>,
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
        Ok(Self { generations: all_trials / trials, trials })
    }
}

pub(super) fn run(plan: &TunePlan, schedule: &Schedule, evaluate: &mut Evaluate<'_>) -> Result<SearchResult, CliError> {
    let mut search = Search {
        plan,
        schedule,
        racer: Racer::new(plan, evaluate),
        proposer: Proposer::new(plan, schedule),
        generations: Vec::new(),
        has_converged: false,
    };
    let best = match plan.aim {
        Aim::Target(value) => target::meet(&mut search, value)?,
        aim => {
            while search.can_go_on() {
                search.advance(aim)?;
            }
            search.choose(finalists(plan, &search.generations))?
        }
    };
    Ok(SearchResult { best: plan.values_at(&best), generations: search.generations, runs: search.racer.runs })
}

struct Search<'a, 'e> {
    plan: &'a TunePlan,
    schedule: &'a Schedule,
    racer: Racer<'a, 'e>,
    proposer: Proposer,
    generations: Vec<Generation>,
    has_converged: bool,
}

impl Search<'_, '_> {
    fn can_go_on(&self) -> bool {
        !self.has_converged && self.generations.len() < self.schedule.generations
    }

    /// Runs a generation.
    fn advance(&mut self, aim: Aim) -> Result<&Generation, CliError> {
        let &Schedule { generations, trials } = self.schedule;
        let number = self.generations.len() + 1;
        let places = self.proposer.ask(number);
        let stage = format!("(generation {number} of {generations})");
        let race = self.racer.race(&stage, aim, &places, &[(POPULATION, trials), (POPULATION / 2, trials)])?;
        self.has_converged = !self.proposer.tell(number, &race.order);
        self.generations.push(Generation {
            places: race.order.iter().map(|&at| places[at].clone()).collect(),
            means: race.order.iter().map(|&at| race.means[at]).collect(),
            sample: race.sample,
        });
        Ok(&self.generations[number - 1])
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

enum Proposer {
    CmaEs(Box<Cmaes>),
    Random { root: Random, parameters: usize },
}

impl Proposer {
    fn new(plan: &TunePlan, schedule: &Schedule) -> Self {
        let parameters = plan.ranges.len();
        if plan.method == Method::Random {
            return Self::Random { root: Random::new(plan.first_seed), parameters };
        }
        let options = CmaesParams {
            popsize: POPULATION as i32,
            mu: PARENTS as i32,
            max_evaluations: (schedule.generations * POPULATION) as u64,
            seed: plan.first_seed,
            ..CmaesParams::default()
        };
        let unbounded = Fitness::new(parameters, 1, Vec::new(), Vec::new());
        Self::CmaEs(Box::new(Cmaes::new(unbounded, &plan.start_places(), &[FIRST_SPREAD], &options)))
    }

    fn ask(&mut self, generation: usize) -> Vec<Vec<f64>> {
        match self {
            Self::CmaEs(optimiser) => {
                optimiser.ask().into_iter().map(|point| point.into_iter().map(reflect).collect()).collect()
            }
            Self::Random { root, parameters } => {
                let point = |draws: Random| (0..*parameters as u64).map(|at| draws.with(at).unit().into()).collect();
                (0..POPULATION as u64).map(|at| point(root.with(generation as u64).with(at))).collect()
            }
        }
    }

    /// Gives whether there is any use in going on.
    fn tell(&mut self, generation: usize, order: &[usize]) -> bool {
        let Self::CmaEs(optimiser) = self else { return true };
        // It uses only the order, but would take ranks that are the same in each generation for a plateau, and stop.
        let mut losses = [0.0; POPULATION];
        order.iter().enumerate().for_each(|(rank, &at)| losses[at] = rank as f64 - (generation * POPULATION) as f64);
        optimiser.tell(&losses) == 0
    }
}

/// Folds the whole line into a range. Clamping would leave the optimiser a plateau on each side to get lost on.
fn reflect(coordinate: f64) -> f64 {
    let width = 1.0 + 2.0 * END_ZONE;
    let folded = width - ((coordinate + END_ZONE).rem_euclid(2.0 * width) - width).abs();
    (folded - END_ZONE).clamp(0.0, 1.0)
}

/// The winner of a generation is often only lucky, so CMA-ES also enters averages, in which the luck cancels out.
fn finalists(plan: &TunePlan, generations: &[Generation]) -> Vec<Vec<f64>> {
    let winners = generations.iter().rev().map(|generation| generation.places[0].clone());
    let average = |count: usize| {
        let parents = generations.iter().rev().take(count).flat_map(|generation| &generation.places[..PARENTS]);
        let mean = |at: usize| parents.clone().map(|places| places[at]).sum::<f64>() / (count * PARENTS) as f64;
        (0..plan.ranges.len()).map(mean).collect()
    };
    let averages = [4, 2, generations.len()].map(|share| average(generations.len().div_ceil(share)));
    match plan.method {
        Method::Random => winners.collect(),
        Method::CmaEs => averages.into_iter().chain(winners.take(1)).collect(),
    }
}

#[cfg(test)]
mod tests;
