//! The Hungarian method. It is here, and not a dependency, because how it breaks ties is part of every game's results.

/// A column for each row, none taken twice, so that the weights add up to the most.
///
/// `weights` is row after row, and there are no more rows than `columns`.
pub(crate) fn heaviest_matching(weights: &[i64], columns: usize) -> Vec<usize> {
    let rows = weights.len() / columns;
    let mut matching =
        Matching { weights, profits: vec![0; rows], prices: vec![0; columns], holders: vec![None; columns] };
    (0..rows).for_each(|row| matching.admit(row));
    let mut chosen = vec![0; rows];
    for (column, holder) in matching.holders.into_iter().enumerate() {
        if let Some(row) = holder {
            chosen[row] = column;
        }
    }
    chosen
}

/// An admitted row's profit and a column's price add up to at least their weight, and to just that if it holds it.
struct Matching<'a> {
    weights: &'a [i64],
    profits: Vec<i64>,
    prices: Vec<i64>,
    holders: Vec<Option<usize>>,
}

/// The cheapest known chain of moves that hands a column on.
#[derive(Clone, Copy)]
struct Chain {
    loss: i64,
    /// The column whose holder moves to this one. With none, the new row takes it.
    after: Option<usize>,
    is_final: bool,
}

impl Matching<'_> {
    /// Gives a row a column, and moves others along the chain that loses the least weight.
    fn admit(&mut self, newcomer: usize) {
        let (chains, free) = self.search(newcomer);
        self.profits[newcomer] -= chains[free].loss;
        for (column, chain) in chains.iter().enumerate().filter(|(_, chain)| chain.is_final) {
            let rise = chains[free].loss - chain.loss;
            self.prices[column] += rise;
            if let Some(holder) = self.holders[column] {
                self.profits[holder] -= rise;
            }
        }
        for column in std::iter::successors(Some(free), |&column| chains[column].after) {
            self.holders[column] = chains[column].after.map_or(Some(newcomer), |after| self.holders[after]);
        }
    }

    /// Dijkstra's search over the columns, up to the first that nobody holds.
    fn search(&self, newcomer: usize) -> (Vec<Chain>, usize) {
        let columns = self.prices.len();
        let mut chains = vec![Chain { loss: i64::MAX, after: None, is_final: false }; columns];
        let (mut row, mut after, mut so_far) = (newcomer, None, 0);
        loop {
            let mut best = (i64::MAX, 0);
            for (column, chain) in chains.iter_mut().enumerate().filter(|(_, chain)| !chain.is_final) {
                let loss = so_far + self.profits[row] + self.prices[column] - self.weights[row * columns + column];
                if loss < chain.loss {
                    (chain.loss, chain.after) = (loss, after);
                }
                best = best.min((chain.loss, column));
            }
            let (loss, column) = best;
            chains[column].is_final = true;
            let Some(holder) = self.holders[column] else { return (chains, column) };
            (row, after, so_far) = (holder, Some(column), loss);
        }
    }
}

#[cfg(test)]
mod tests {
    use pathfinding::kuhn_munkres::kuhn_munkres;
    use pathfinding::matrix::Matrix;
    use warband_core::Random;

    use super::*;

    #[test]
    fn the_matching_is_that_of_the_pathfinding_crate_ties_included() {
        for seed in 0..600 {
            let draw = |key: usize, below| Random::new(seed).with(key as u64).below(below) as usize;
            let (rows, kinds) = (1 + draw(0, 20), [2, 10, 1 << 30][seed as usize % 3]);
            let columns = rows + draw(1, 6);
            let weights: Vec<i64> = (0..rows * columns).map(|cell| (draw(2 + cell, kinds) as i64) << 8).collect();
            let expected = kuhn_munkres(&Matrix::from_vec(rows, columns, weights.clone()).unwrap()).1;
            assert_eq!(heaviest_matching(&weights, columns), expected, "seed {seed}");
        }
    }
}
