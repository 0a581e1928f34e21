//! A surrogate model: Bayesian logistic regression on a smooth curve for each parameter, fitted to the runs so far.
//!
//! A win or a loss says little about one candidate, so the model pools them all. It learns how much each parameter
//! matters (automatic relevance determination, by MacKay's updates), so that those which do nothing cost few runs.

use std::f64::consts::PI;

use nalgebra::{DMatrix, DVector};
use statrs::distribution::{ContinuousCDF, Normal};
use warband::Random;

/// A parameter's curve is a sum of this many cosines over its range. Each is expected to be weaker than the last.
const WAVES: usize = 6;
const DECAY: f64 = 1.5;
/// The variance of a curve's coefficients, and of the hardness of a round, before any run, in log-odds squared.
const FIRST_VARIANCE: f64 = 2.0;
const LEVEL_VARIANCE: f64 = 10.0;
/// How many places of a range are told apart.
const CELLS: usize = 101;
/// Draws from the posterior are narrowed to this share of its spread, since plain Thompson sampling explores too much
/// for a few hundred runs.
const EXPLORATION: f64 = 0.6;
/// A candidate is spread over all places that are within about this many log-odds of the best.
const TOLERANCE: f64 = 0.25;
/// Steps of Newton's method in a fit. Each fit starts from the last.
const STEPS: usize = 2;
/// The most that one observation can pull, in log-odds, and the least variance of a result.
const MAX_PULL: f64 = 8.0;
const LEAST_VARIANCE: f64 = 0.01;
/// The oldest rounds are forgotten beyond this many observations, which bounds the work of a fit.
const MAX_OBSERVATIONS: usize = 2400;
/// How many draws the best place is judged by.
const JUDGES: u64 = 32;

/// Candidates that played the same trials. Only their differences count for much, so hard seeds mislead nothing.
struct ObservedRound {
    /// The terms of each candidate, and its mean loss unless all its runs failed.
    candidates: Vec<(Vec<f64>, Option<f64>)>,
    trials: f64,
    /// How much easier it was than others, in log-odds.
    ease: f64,
}

pub(super) struct Surrogate {
    rounds: Vec<ObservedRound>,
    /// The level, and then each parameter's waves.
    coefficients: DVector<f64>,
    /// Times a vector of standard normal numbers, it gives a draw of the coefficients' error.
    spread: DMatrix<f64>,
    /// Of each parameter's coefficients.
    variances: Vec<f64>,
    ease_variance: f64,
    /// The variance of a result, as a share of that of a win or loss with the same mean.
    dispersion: f64,
    /// The waves at each cell.
    waves: DMatrix<f64>,
    is_informed: bool,
}

/// An observation as least squares takes it in a step of Newton's method.
struct WorkingResult {
    weight: f64,
    log_odds: f64,
}

impl Surrogate {
    pub(super) fn new(parameters: usize) -> Self {
        let terms = 1 + WAVES * parameters;
        Self {
            rounds: Vec::new(),
            coefficients: DVector::zeros(terms),
            spread: DMatrix::zeros(terms, terms),
            variances: vec![FIRST_VARIANCE; parameters],
            ease_variance: FIRST_VARIANCE,
            dispersion: 1.0,
            waves: DMatrix::from_fn(CELLS, WAVES, |cell, number| wave(number, place_of(cell))),
            is_informed: false,
        }
    }

    /// Notes the places and mean losses of candidates that played the same `trials`. [`fit`](Self::fit) must follow.
    pub(super) fn observe<'a>(&mut self, round: impl Iterator<Item = (&'a [f64], f64)>, trials: usize) {
        let candidates = round.map(|(places, loss)| (terms(places), loss.is_finite().then_some(loss))).collect();
        self.rounds.push(ObservedRound { candidates, trials: trials as f64, ease: 0.0 });
        while self.observations().count() > MAX_OBSERVATIONS {
            self.rounds.remove(0);
        }
    }

    /// Whether any two candidates of a round have differed.
    pub(super) fn is_informed(&self) -> bool {
        self.is_informed
    }

    pub(super) fn fit(&mut self) {
        let differs = |round: &ObservedRound| round.candidates.iter().any(|it| it.1 != round.candidates[0].1);
        self.is_informed |= self.rounds.iter().any(differs);
        if self.is_informed {
            let merits = self.merits();
            (0..STEPS).for_each(|_| self.step(&merits));
        }
    }

    /// The expected loss, on a scale of its own.
    pub(super) fn loss(&self, places: &[f64]) -> f64 {
        -self.log_odds(&terms(places))
    }

    /// A candidate that may well be the best: Thompson sampling.
    pub(super) fn propose(&self, random: Random) -> Vec<f64> {
        let curves = self.draw(random.with(0));
        let place = |(parameter, curve): (u64, nalgebra::DVectorView<'_, f64>)| {
            let best = curve.max();
            let weights: Vec<_> = curve.iter().map(|value| ((value - best) / TOLERANCE).exp()).collect();
            place_of(super::quantile(&weights, random.with(1).with(parameter).unit().into()))
        };
        (0..).zip(curves.column_iter()).map(place).collect()
    }

    /// The places with the least expected square of regret. That prefers the middle of a plateau to its edge, and a
    /// place that is known to be good to one that may be.
    pub(super) fn best(&self, random: Random) -> Vec<f64> {
        let mut regrets = DMatrix::zeros(CELLS, self.variances.len());
        for judge in 0..JUDGES {
            for (mut regret, curve) in regrets.column_iter_mut().zip(self.draw(random.with(judge)).column_iter()) {
                let best = curve.max();
                regret += curve.map(|value| (best - value) * (best - value));
            }
        }
        regrets.column_iter().map(|regret| place_of(regret.argmin().0)).collect()
    }

    /// Curves that the runs allow: a row for each cell, and a column for each parameter.
    fn draw(&self, random: Random) -> DMatrix<f64> {
        let noise = DVector::from_fn(self.coefficients.len(), |term, _| normal(random.with(term as u64)));
        let drawn = &self.coefficients + &self.spread * noise * EXPLORATION;
        &self.waves * DMatrix::from_column_slice(WAVES, self.variances.len(), &drawn.as_slice()[1..])
    }

    fn observations(&self) -> impl Iterator<Item = &(Vec<f64>, Option<f64>)> {
        self.rounds.iter().flat_map(|round| &round.candidates)
    }

    fn log_odds(&self, terms: &[f64]) -> f64 {
        terms.iter().zip(self.coefficients.as_slice()).map(|(term, coefficient)| term * coefficient).sum()
    }

    /// Each observation on a scale from 0 for the worst, or for a failure, to 1 for the best.
    fn merits(&self) -> Vec<f64> {
        let losses = || self.observations().filter_map(|&(_, loss)| loss);
        let (best, worst) = (losses().fold(f64::INFINITY, f64::min), losses().fold(f64::NEG_INFINITY, f64::max));
        let merit =
            |loss: f64| if worst > best { (worst / 2.0 - loss / 2.0) / (worst / 2.0 - best / 2.0) } else { 1.0 };
        self.observations().map(|&(_, loss)| loss.map_or(0.0, merit)).collect()
    }

    /// One step of iteratively reweighted least squares, and of the updates of the variances.
    fn step(&mut self, merits: &[f64]) {
        let (results, squares) = self.working_results(merits);
        let (design, targets) = self.least_squares(&results);
        let priors = [LEVEL_VARIANCE].into_iter().chain(self.variances.iter().flat_map(|&it| [it; WAVES]));
        let priors = DVector::from_iterator(self.coefficients.len(), priors.map(f64::recip));
        let precision = &design * design.transpose() + DMatrix::from_diagonal(&priors);
        let Some(factor) = precision.cholesky() else { return };
        self.coefficients = factor.solve(&(design * targets));
        self.spread.fill_with_identity();
        factor.l().tr_solve_lower_triangular_mut(&mut self.spread);

        // How far the runs, and not the prior, decide each coefficient.
        let decided: Vec<_> =
            self.spread.row_iter().zip(&priors).map(|(row, prior)| 1.0 - prior * row.norm_squared()).collect();
        let curves = self.coefficients.as_slice()[1..].chunks(WAVES).zip(decided[1..].chunks(WAVES));
        for (variance, (curve, decided)) in self.variances.iter_mut().zip(curves) {
            *variance = updated_variance(curve.iter().map(|it| it * it).sum(), decided.iter().sum());
        }
        let fitted = decided.iter().sum::<f64>() + self.fit_eases(&results);
        let is_rate = merits.iter().all(|&merit| merit == 0.0 || merit == 1.0);
        let dispersion = (squares + 1.0) / ((merits.len() as f64 - fitted).max(0.0) + 1.0);
        self.dispersion = if is_rate { 1.0 } else { dispersion.clamp(LEAST_VARIANCE, 1.0) };
    }

    /// The observations as the present fit weighs them, and the sum of the squares of their Pearson residuals.
    fn working_results(&self, merits: &[f64]) -> (Vec<WorkingResult>, f64) {
        let all = self.rounds.iter().flat_map(|round| round.candidates.iter().map(move |(terms, _)| (round, terms)));
        let mut squares = 0.0;
        let result = |((round, terms), merit): ((&ObservedRound, &Vec<f64>), &f64)| {
            let log_odds = self.log_odds(terms) + round.ease;
            let expected = 1.0 / (1.0 + (-log_odds).exp());
            let error = merit - expected;
            let variance = (expected * (1.0 - expected) + LEAST_VARIANCE).max(error.abs() / MAX_PULL);
            squares += round.trials * error * error / variance;
            WorkingResult { weight: round.trials * variance / self.dispersion, log_odds: log_odds + error / variance }
        };
        (all.zip(merits).map(result).collect(), squares)
    }

    /// A column of terms and a target for each observation. Taking a share of each round's mean off them stands for its
    /// ease, as in any regression with random effects.
    fn least_squares(&self, mut results: &[WorkingResult]) -> (DMatrix<f64>, DVector<f64>) {
        let (mut design, mut targets) = (Vec::new(), Vec::new());
        for round in &self.rounds {
            let own = results.split_off(..round.candidates.len()).unwrap_or_default();
            let pairs = || round.candidates.iter().map(|(terms, _)| terms).zip(own);
            let total: f64 = own.iter().map(|it| it.weight).sum();
            let share = (1.0 - (1.0 + total * self.ease_variance).sqrt().recip()) / total;
            let mut means = vec![0.0; self.coefficients.len()];
            for (terms, result) in pairs() {
                means.iter_mut().zip(terms).for_each(|(mean, term)| *mean += share * result.weight * term);
            }
            let mean: f64 = own.iter().map(|it| share * it.weight * it.log_odds).sum();
            for (terms, result) in pairs() {
                let scale = result.weight.sqrt();
                design.extend(terms.iter().zip(&means).map(|(term, mean)| scale * (term - mean)));
                targets.push(scale * (result.log_odds - mean));
            }
        }
        (DMatrix::from_vec(self.coefficients.len(), targets.len(), design), targets.into())
    }

    /// Gives how many of them the runs decide.
    fn fit_eases(&mut self, mut results: &[WorkingResult]) -> f64 {
        let (mut squares, mut decided) = (0.0, 0.0);
        for at in 0..self.rounds.len() {
            let candidates = &self.rounds[at].candidates;
            let own = results.split_off(..candidates.len()).unwrap_or_default();
            let total: f64 = own.iter().map(|it| it.weight).sum();
            let errors =
                candidates.iter().zip(own).map(|((terms, _), it)| it.weight * (it.log_odds - self.log_odds(terms)));
            let precision = total + self.ease_variance.recip();
            let ease = errors.sum::<f64>() / precision;
            self.rounds[at].ease = ease;
            squares += ease * ease;
            decided += total / precision;
        }
        self.ease_variance = updated_variance(squares, decided);
        decided
    }
}

/// MacKay's update, in which the first variance counts as one more coefficient.
fn updated_variance(squares: f64, decided: f64) -> f64 {
    (squares + FIRST_VARIANCE) / (decided + 1.0)
}

/// A number from the standard normal distribution.
fn normal(random: Random) -> f64 {
    Normal::standard().inverse_cdf(f64::from(random.unit()).clamp(1e-6, 1.0 - 1e-6))
}

fn place_of(cell: usize) -> f64 {
    cell as f64 / (CELLS - 1) as f64
}

fn wave(number: usize, place: f64) -> f64 {
    let frequency = (number + 1) as f64;
    (PI * frequency * place).cos() / frequency.powf(DECAY)
}

fn terms(places: &[f64]) -> Vec<f64> {
    let waves = places.iter().flat_map(|&place| (0..WAVES).map(move |number| wave(number, place)));
    [1.0].into_iter().chain(waves).collect()
}
