//! Races, in which candidates play the same trials and the worse ones drop out.

use super::Evaluate;
use super::surrogate::Surrogate;
use crate::error::CliError;
use crate::experiment::estimate::Estimate;
use crate::tune::plan::{Method, RunResult, TuneAim, TunePlan};

/// Successive halving within `budget`: each round has half the field of the last, and about as many runs.
pub(super) fn halving_rounds(plan: &TunePlan, entrants: usize, budget: usize) -> Vec<(usize, usize)> {
    let fields = std::iter::successors(Some(entrants), |field| Some(field.div_ceil(2))).take_while(|&field| field > 1);
    let each = budget / fields.clone().count().max(1);
    let whole = |trials: usize| if trials < plan.settings() { trials } else { trials - trials % plan.settings() };
    fields.map(|field| (field, whole(each / field))).collect()
}

pub(super) struct Racer<'a, 'e> {
    plan: &'a TunePlan,
    evaluate: &'a mut Evaluate<'e>,
    /// Every round has new seeds, so that no seed can be learnt.
    next_trial: usize,
    pub(super) runs: usize,
    /// It learns nothing in a random search, and so breaks no ties.
    pub(super) surrogate: Surrogate,
}

#[derive(Default)]
pub(super) struct Race {
    /// The entrants, with the best first. Of two that tie, the surrogate's choice is first, or else the earlier.
    pub(super) order: Vec<usize>,
    /// By entrant.
    pub(super) means: Vec<Option<f64>>,
    /// Every result of the first round.
    pub(super) sample: Vec<f64>,
}

impl<'a, 'e> Racer<'a, 'e> {
    pub(super) fn new(plan: &'a TunePlan, evaluate: &'a mut Evaluate<'e>) -> Self {
        Self { plan, evaluate, next_trial: 0, runs: 0, surrogate: Surrogate::new(plan.ranges.len()) }
    }

    /// The results of one candidate in each setting equally often, if `runs` is a multiple of the settings.
    pub(super) fn measure(&mut self, stage: &str, places: &[f64], runs: usize) -> Result<Vec<RunResult>, CliError> {
        let first = self.next_trial.next_multiple_of(self.plan.settings());
        self.next_trial = first + runs;
        self.runs += runs;
        let values = self.plan.values_at(places);
        let jobs: Vec<_> = (first..self.next_trial).map(|trial| self.plan.search_job(&values, trial)).collect();
        (self.evaluate)(stage, &jobs)
    }

    /// Each entrant makes one run, in heats that play one trial each. The surrogate learns from them, and ranks them.
    pub(super) fn survey(
        &mut self,
        stage: &str,
        aim: TuneAim,
        entrants: &[Vec<f64>],
        heat: usize,
    ) -> Result<Race, CliError> {
        let (plan, first) = (self.plan, self.next_trial);
        let job = |(at, places): (usize, &Vec<f64>)| plan.search_job(&plan.values_at(places), first + at / heat);
        let jobs: Vec<_> = entrants.iter().enumerate().map(job).collect();
        self.next_trial += entrants.len().div_ceil(heat);
        self.runs += jobs.len();
        let means: Vec<_> = (self.evaluate)(stage, &jobs)?.iter().map(RunResult::number).collect();
        for (entrants, means) in entrants.chunks(heat).zip(means.chunks(heat)) {
            let losses = means.iter().map(|&mean| loss(aim, &[mean], 0.0));
            self.surrogate.observe(entrants.iter().map(Vec::as_slice).zip(losses), 1);
        }
        self.surrogate.fit();
        let expected: Vec<_> = entrants.iter().map(|places| self.surrogate.loss(places)).collect();
        let mut order: Vec<_> = (0..entrants.len()).collect();
        order.sort_by(|&a, &b| expected[a].total_cmp(&expected[b]));
        Ok(Race { order, sample: means.iter().flatten().copied().collect(), means })
    }

    /// A round is how many of the best so far run, and on how many trials. They all run the same ones.
    pub(super) fn race(
        &mut self,
        stage: &str,
        aim: TuneAim,
        entrants: &[Vec<f64>],
        rounds: &[(usize, usize)],
    ) -> Result<Race, CliError> {
        let plan = self.plan;
        let values: Vec<_> = entrants.iter().map(|places| plan.values_at(places)).collect();
        let mut results = vec![Vec::new(); entrants.len()];
        let mut race = Race { order: (0..entrants.len()).collect(), ..Race::default() };
        for &(field, trials) in rounds.iter().filter(|&&(_, trials)| trials > 0) {
            let numbers = self.next_trial..self.next_trial + trials;
            self.next_trial = numbers.end;
            let field = &mut race.order[..field];
            let pairs = field.iter().flat_map(|&at| numbers.clone().map(move |trial| (at, trial)));
            let jobs: Vec<_> = pairs.clone().map(|(at, trial)| plan.search_job(&values[at], trial)).collect();
            self.runs += jobs.len();
            pairs.zip((self.evaluate)(stage, &jobs)?).for_each(|((at, _), result)| results[at].push(result.number()));
            let all = results.iter().flatten().flatten().copied();
            let spread = all.clone().fold(f64::NEG_INFINITY, f64::max) - all.clone().fold(f64::INFINITY, f64::min);
            // The surrogate knows which way is up, and not how near a target is.
            let is_guided = plan.method == Method::Guided && !matches!(aim, TuneAim::Target(_));
            if is_guided {
                let latest = |at: usize| loss(aim, &results[at][results[at].len() - trials..], spread);
                self.surrogate.observe(field.iter().map(|&at| (&entrants[at][..], latest(at))), trials);
                self.surrogate.fit();
            }
            let losses: Vec<_> = results.iter().map(|results| loss(aim, results, spread)).collect();
            let expected = |at: usize| if is_guided { self.surrogate.loss(&entrants[at]) } else { 0.0 };
            field.sort_by(|&a, &b| losses[a].total_cmp(&losses[b]).then(expected(a).total_cmp(&expected(b))));
            if race.sample.is_empty() {
                race.sample = all.collect();
            }
        }
        let mean = |results: Vec<Option<f64>>| Estimate::mean(&results.into_iter().flatten().collect::<Vec<_>>());
        race.means = results.into_iter().map(|results| Some(mean(results)?.value)).collect();
        Ok(race)
    }
}

/// A run that failed costs as much as the `spread` of all results, so that failing never pays.
pub(super) fn loss(aim: TuneAim, results: &[Option<f64>], spread: f64) -> f64 {
    let given = results.iter().flatten().count();
    if given == 0 {
        return f64::INFINITY;
    }
    let failed = 1.0 - given as f64 / results.len() as f64;
    aim.loss(results.iter().flatten().sum::<f64>() / given as f64) + failed * if spread > 0.0 { spread } else { 1.0 }
}
