//! Scores one block of agents against an action set.

use warband_expr::{Context, Rows};

use super::ScoringJob;
use super::best::{BestCandidates, Products, RowSet};
use super::columns::{ColumnBuffers, InputColumns};
use super::fetch::FetchBuffers;
use super::missing::MissingCounts;
use super::pairs::PairScorer;
use super::scalar::{ScalarBuffers, ScalarScorer, ScoredAction};
use super::simd::{cannot_win, viable_rows};
use super::table_set::TargetTables;
use super::target_table::TargetTable;
use crate::consideration::Factor;
use crate::set::{FetchGroup, MAX_GROUP_LEN, TemplateVariant};
use crate::template::Product;
use crate::{Exclusion, Group};

/// For up to this many agents, reading each factor when it is needed is faster than computing columns.
const MAX_SCALAR_AGENTS: usize = 8;

/// The buffers of one thread.
#[derive(Debug, Default)]
pub(super) struct Worker {
    column_buffers: ColumnBuffers,
    buffers: ScalarBuffers,
    /// The product of the agent's factors, for each variant of a fetch group.
    products: Box<[Products; MAX_GROUP_LEN]>,
    lists: FetchBuffers,
    pairs: PairScorer,
}

impl Worker {
    pub(super) fn missing_counts(&mut self) -> &mut MissingCounts {
        &mut self.buffers.missing
    }

    /// Decides for the block whose first agent is in row `first` of the round.
    pub(super) fn decide(
        &mut self,
        job: &ScoringJob<'_>,
        tables: &TargetTables,
        first: usize,
        best: &mut BestCandidates,
    ) {
        let scalar = ScalarScorer::new(job, first, best, &mut self.buffers);
        self.lists.start(job.set.cache_slots, scalar.agents.len());
        let mut block =
            AgentBlock { columns: self.column_buffers.columns(job.set, job.reader, Rows::of(scalar.agents)), scalar };
        block.offer_quick(&mut self.products[0]);
        for (index, group) in job.set.groups.iter().enumerate() {
            block.scalar.offer_extras(group.priority);
            if cannot_win(group.priority, block.scalar.best) {
                break;
            }
            match group.fetch {
                None => block.offer_one_by_one(&group.variants[0], &mut self.products[0]),
                Some(_) => {
                    block.offer_group(group, tables.of(index), &mut self.products, &mut self.lists, &mut self.pairs)
                }
            }
        }
        block.scalar.finish();
    }
}

struct AgentBlock<'a> {
    scalar: ScalarScorer<'a>,
    columns: InputColumns<'a>,
}

impl AgentBlock<'_> {
    /// Scores the variants that have no fetcher and no expensive factor, which sets the scores to beat.
    fn offer_quick(&mut self, products: &mut Products) {
        let mut latest = BestCandidates::NO_RANK;
        let mut priority = f32::INFINITY;
        for variant in &self.scalar.job.set.quick {
            if variant.priority < priority && cannot_win(variant.priority, self.scalar.best) {
                break;
            }
            if !self.is_scalar() && self.scalar.is_greedy() && self.scalar.bars(variant.template).next().is_none() {
                let terms = self.columns.terms(&variant.agent, self.scalar.buffers.missing.of(variant.template));
                terms.offer(variant.priority, variant.rank, variant.rank > latest, self.scalar.best);
            } else {
                self.offer_one_by_one(variant, products);
            }
            (latest, priority) = (latest.max(variant.rank), variant.priority);
        }
    }

    /// Scores a variant that has no fetcher, one agent at a time.
    fn offer_one_by_one(&mut self, variant: &TemplateVariant, products: &mut Products) {
        let forbids = |bar: &Exclusion| bar.forbids(variant.template, &Context::EMPTY);
        if self.is_scalar() {
            for row in 0..self.scalar.agents.len() {
                if !self.scalar.bars(variant.template).any(|(barred, bar)| barred == row && forbids(bar)) {
                    self.scalar.offer(&candidate(variant, row), Product::new(variant.priority), &variant.before);
                }
            }
            return;
        }
        self.bound(variant, products, forbids).iter().for_each(|row| {
            let so_far = Product::of(variant.priority, [products.0[row], 1.0, 1.0]);
            self.scalar.offer(&candidate(variant, row), so_far, variant.early());
        });
    }

    /// Fetches contexts for the agents that a group can still win for, and scores them.
    fn offer_group(
        &mut self,
        group: &FetchGroup,
        tables: &[TargetTable],
        products: &mut [Products; MAX_GROUP_LEN],
        lists: &mut FetchBuffers,
        pairs: &mut PairScorer,
    ) {
        let mut rows = RowSet::default();
        for (variant, products) in group.variants.iter().zip(&mut *products) {
            self.multiply_agent_factors(variant, products, &mut rows);
        }
        let ScalarScorer { job, agents, .. } = self.scalar;
        lists.for_each_window(group, job.reader, agents, &rows, |window| {
            pairs.offer(&mut self.scalar, group, tables, products, window)
        });
    }

    /// Writes the product of each agent's own factors, and adds the rows that can still win to `rows`. The other rows
    /// get a product too low to win.
    fn multiply_agent_factors(&mut self, variant: &TemplateVariant, products: &mut Products, rows: &mut RowSet) {
        let forbids = |bar: &Exclusion| bar.context.is_none();
        let mut finish = |scalar: &mut ScalarScorer<'_>, row: usize, so_far: f32, factors: &[Factor]| {
            let product = scalar.multiply_factors(
                &candidate(variant, row),
                Product::of(variant.priority, [so_far, 1.0, 1.0]),
                factors,
            );
            product.inspect(|_| rows.insert(row)).map_or(0.0, |product| product.group(Group::Agent))
        };
        if self.is_scalar() {
            for row in 0..self.scalar.agents.len() {
                let is_barred = self.scalar.bars(variant.template).any(|(barred, bar)| barred == row && forbids(bar));
                products.0[row] = if is_barred { 0.0 } else { finish(&mut self.scalar, row, 1.0, &variant.before) };
            }
            return;
        }
        let viable_rows = self.bound(variant, products, forbids);
        match variant.early() {
            [] => rows.add_all(viable_rows),
            early => viable_rows
                .iter()
                .for_each(|row| products.0[row] = finish(&mut self.scalar, row, products.0[row], early)),
        }
    }

    /// Writes the product of the agent's cheap factors, or 0 where a bar `forbids` the variant. That bounds the score
    /// from above. Returns the rows that can still win.
    #[inline]
    fn bound(
        &mut self,
        variant: &TemplateVariant,
        products: &mut Products,
        forbids: impl Fn(&Exclusion) -> bool,
    ) -> RowSet {
        self.columns.terms(&variant.agent, self.scalar.buffers.missing.of(variant.template)).multiply(&mut products.0);
        self.scalar.bars(variant.template).filter(|(_, bar)| forbids(bar)).for_each(|(row, _)| products.0[row] = 0.0);
        let rows = viable_rows(variant, products, self.scalar.best);
        self.scalar.read_ahead(&rows, variant.early());
        rows
    }

    #[inline]
    fn is_scalar(&self) -> bool {
        self.scalar.agents.len() <= MAX_SCALAR_AGENTS
    }
}

fn candidate(variant: &TemplateVariant, row: usize) -> ScoredAction {
    ScoredAction { row, template: variant.template, rank: variant.rank, place: 0, context: Context::EMPTY }
}
