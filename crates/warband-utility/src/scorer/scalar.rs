//! The scalar part of the scorer, which handles one candidate at a time: expensive factors, bars and weighted random
//! choice.

use warband_core::Entity;
use warband_expr::{Context, Memo, Scope};

use super::ScoringJob;
use super::best::{BLOCK, BestCandidates, RowSet};
use super::extras::ExtraBuffers;
use super::missing::MissingCounts;
use crate::consideration::Factor;
use crate::set::Rank;
use crate::template::Product;
use crate::weighted_choice::{self, WeightedChoice, WeightedEntry};
use crate::{Exclusion, TemplateId};

/// How many cheap factors are read between two checks of whether a candidate can still win. The check is a branch so
/// hard to predict that it costs more than reading a factor.
const PRUNING_INTERVAL: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct ScoredAction {
    pub(super) row: usize,
    pub(super) template: TemplateId,
    pub(super) rank: Rank,
    /// Its index among the agent's contexts of that rank, which breaks ties.
    pub(super) place: u32,
    pub(super) context: Context,
}

#[derive(Debug, Default)]
pub(super) struct ScalarBuffers {
    pub(super) missing: MissingCounts,
    memo: Memo,
    /// It is taken out while extras are scored.
    pub(super) extras: Option<Box<ExtraBuffers>>,
    /// The index of the context of each row's best candidate.
    places: Vec<u32>,
    weighted_choices: Vec<WeightedChoice>,
    /// The template and index of each of the block's bars, sorted.
    bars: Vec<(TemplateId, u32)>,
}

/// Scores single candidates for one block, and keeps each agent's best. Rows count from the block's first agent.
pub(super) struct ScalarScorer<'a> {
    pub(super) job: &'a ScoringJob<'a>,
    pub(super) agents: &'a [Entity],
    pub(super) best: &'a mut BestCandidates,
    pub(super) buffers: &'a mut ScalarBuffers,
    /// The row in the round of its first agent.
    pub(super) first: usize,
    /// The highest priority of the extras not yet scored.
    pub(super) next_extras: f32,
}

impl<'a> ScalarScorer<'a> {
    /// Starts on the block whose first agent is in this row of the round.
    #[inline]
    pub(super) fn new(
        job: &'a ScoringJob<'a>,
        first: usize,
        best: &'a mut BestCandidates,
        buffers: &'a mut ScalarBuffers,
    ) -> Self {
        let agents = &job.round.agents[first..job.round.agents.len().min(first + BLOCK)];
        best.start(agents.len());
        buffers.memo.clear();
        buffers.places.resize(BLOCK, 0);
        if job.set.share_of_best().is_some() {
            buffers.weighted_choices.resize_with(BLOCK, WeightedChoice::default);
            buffers.weighted_choices[..agents.len()].iter_mut().for_each(WeightedChoice::clear);
        }
        let bars = job.round.first_bar(first)..job.round.first_bar(first + agents.len());
        buffers.bars.clear();
        buffers.bars.extend(bars.map(|index| (job.round.bars[index].template, index as u32)));
        buffers.bars.sort_unstable();
        let next_extras = if job.round.extras.is_empty() { 0.0 } else { f32::INFINITY };
        Self { job, agents, best, buffers, first, next_extras }
    }

    /// Whether the highest score always wins, with no random choice. Only then may the SIMD kernels record winners.
    #[inline]
    pub(super) fn is_greedy(&self) -> bool {
        self.job.set.share_of_best().is_none()
    }

    /// The bars on a template, each with its row.
    #[inline]
    pub(super) fn bars(&self, template: TemplateId) -> impl Iterator<Item = (usize, &Exclusion)> {
        let from = &self.buffers.bars[self.buffers.bars.partition_point(|&(barred, _)| barred < template)..];
        let bars = from.iter().take_while(move |&&(barred, _)| barred == template);
        bars.map(|&(_, index)| &self.job.round.bars[index as usize]).map(|bar| (bar.row as usize - self.first, bar))
    }

    #[inline]
    pub(super) fn can_win(&self, candidate: &ScoredAction, score: f32) -> bool {
        let row = candidate.row % BLOCK;
        let rank = candidate.rank;
        let (best_score, best_rank) = (self.best.scores.0[row], self.best.ranks.0[row]);
        score > best_score || (score == best_score && (rank, candidate.place) < (best_rank, self.buffers.places[row]))
    }

    /// Prepares for some factors to be read for these rows. Only the first is sure to be needed.
    pub(super) fn read_ahead(&mut self, rows: &RowSet, factors: &[Factor]) {
        if let Some(first) = factors.first() {
            self.buffers.memo.read_ahead(self.job.reader, first.input, &rows.iter().map(|row| self.agents[row]));
        }
    }

    /// Multiplies `factors` into the product. Returns `None` as soon as the candidate cannot win.
    #[inline]
    pub(super) fn multiply_factors(
        &mut self,
        candidate: &ScoredAction,
        mut product: Product,
        factors: &[Factor],
    ) -> Option<Product> {
        let scope = Scope::new(self.agents[candidate.row], candidate.context);
        for (index, factor) in factors.iter().enumerate() {
            if (factor.expensive || index % PRUNING_INTERVAL == 0) && !self.can_win(candidate, product.score()) {
                return None;
            }
            let input = factor
                .read_with(self.job.reader, &scope, |expr| self.buffers.memo.number(self.job.reader, expr, &scope));
            self.multiply(candidate.template, &mut product, factor, input);
        }
        self.can_win(candidate, product.score()).then_some(product)
    }

    /// Multiplies one factor of a template into a product, given its input.
    #[inline(always)]
    pub(super) fn multiply(&mut self, template: TemplateId, product: &mut Product, factor: &Factor, input: f32) {
        if input.is_nan() {
            self.buffers.missing.add(template, factor.consideration(), 1);
        }
        product.multiply(factor.group, factor.response.factor(input));
    }

    /// Multiplies the remaining `factors` into the product, and records the candidate if it can win.
    #[inline]
    pub(super) fn offer(&mut self, candidate: &ScoredAction, product: Product, factors: &[Factor]) {
        let Some(score) = self.multiply_factors(candidate, product, factors).map(|product| product.score()) else {
            return;
        };
        let &ScoredAction { row, template, rank, place, context } = candidate;
        let Some(share) = self.job.set.share_of_best() else {
            self.best.set(row, score, rank);
            self.best.set_context(row, context);
            self.buffers.places[row] = place;
            return;
        };
        // Until `finish` makes the random choice, the best score holds the threshold for taking part. `Rank::MAX` lets
        // any candidate that equals the threshold in.
        if score * share > self.best.scores.0[row] {
            self.best.set(row, score * share, Rank::MAX);
        }
        let scope = Scope::new(self.agents[row], context);
        let key = weighted_choice::random_key(self.job.templates.get(template), score, self.job.reader, &scope);
        self.buffers.weighted_choices[row]
            .enter(WeightedEntry { score, key, rank, place, context }, self.best.scores.0[row]);
    }

    /// Scores the remaining extras, and makes the weighted random choices.
    #[inline]
    pub(super) fn finish(mut self) {
        self.offer_extras(0.0);
        if self.is_greedy() {
            return;
        }
        for (row, weighted_choice) in self.buffers.weighted_choices[..self.agents.len()].iter().enumerate() {
            if let Some(entry) = weighted_choice.winner(self.best.scores.0[row]) {
                self.best.set(row, entry.score, entry.rank);
                self.best.set_context(row, entry.context);
            }
        }
    }
}
