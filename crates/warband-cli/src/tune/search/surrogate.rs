//! A surrogate model: a parabola for each parameter, fitted to the runs so far by ridge regression.
//!
//! A win or a loss says little about one candidate, and most of a generation tie. The model breaks those ties with what
//! all the other runs have shown.

/// How much of its weight a run keeps from one round to the next, since the search moves on.
const MEMORY: f64 = 0.95;
/// The penalty on large coefficients, in runs.
const RIDGE: f64 = 2.0;
/// Passes of Gauss-Seidel iteration after a round. Each fit starts from the last.
const PASSES: usize = 20;

pub(super) struct Surrogate {
    /// The normal equations: the sums of products of two terms, and of a term and the loss.
    products: Vec<Vec<f64>>,
    sums: Vec<f64>,
    coefficients: Vec<f64>,
}

impl Surrogate {
    pub(super) fn new(parameters: usize) -> Self {
        let zeros = vec![0.0; 2 * parameters];
        Self { products: vec![zeros.clone(); zeros.len()], sums: zeros.clone(), coefficients: zeros }
    }

    /// Learns from the places and mean losses of candidates that played the same `trials`.
    ///
    /// Only their differences count, so a round with hard seeds or a hard setting misleads nothing.
    pub(super) fn learn(&mut self, round: &[(&[f64], f64)], trials: usize) {
        self.products.iter_mut().flatten().chain(&mut self.sums).for_each(|sum| *sum *= MEMORY);
        let mut rows: Vec<Vec<_>> = round.iter().map(|(places, _)| terms(places).collect()).collect();
        for term in 0..self.sums.len() {
            let mean = rows.iter().map(|row| row[term]).sum::<f64>() / rows.len() as f64;
            rows.iter_mut().for_each(|row| row[term] -= mean);
        }
        for (row, (_, loss)) in rows.iter().zip(round) {
            for (term, value) in row.iter().enumerate() {
                let weighted = value * trials as f64;
                self.sums[term] += weighted * (loss - round[0].1);
                self.products[term].iter_mut().zip(row).for_each(|(sum, other)| *sum += weighted * other);
            }
        }
        for _ in 0..PASSES {
            for (term, products) in self.products.iter().enumerate() {
                self.coefficients[term] = 0.0;
                let explained: f64 = products.iter().zip(&self.coefficients).map(|(a, b)| a * b).sum();
                self.coefficients[term] = (self.sums[term] - explained) / (products[term] + RIDGE);
            }
        }
    }

    /// The expected loss, apart from a constant.
    pub(super) fn loss(&self, places: &[f64]) -> f64 {
        terms(places).zip(&self.coefficients).map(|(term, coefficient)| term * coefficient).sum()
    }

    /// The place from `low` to `high` at which a parameter has the least expected loss.
    pub(super) fn best_place(&self, parameter: usize, low: f64, high: f64) -> f64 {
        let [slope, bend] = [0, 1].map(|term| self.coefficients[2 * parameter + term]);
        let vertex = if bend > 0.0 { 0.5 - slope / bend / 4.0 } else { (low + high) / 2.0 };
        let loss = |place: f64| terms(&[place]).zip([slope, bend]).map(|(term, factor)| term * factor).sum::<f64>();
        let better = |best, other| if loss(other) < loss(best) { other } else { best };
        [low, high].into_iter().fold(vertex.clamp(low, high), better)
    }
}

/// Each place on a scale from -1 to 1, and its square.
fn terms(places: &[f64]) -> impl Iterator<Item = f64> {
    places.iter().map(|place| 2.0 * place - 1.0).flat_map(|scaled| [scaled, scaled * scaled])
}
