//! Scores the agent and context pairs of a window, for each variant of a fetch group.

use std::array::from_ref;
use std::ops::Range;

use super::argmax::WindowFactors;
use super::best::Products;
use super::columns::{ColumnBuffers, InputColumns};
use super::fetch::{ContextWindow, WindowColumn};
use super::scalar::{ScalarScorer, ScoredAction};
use super::target_table::{TABLE_WIDTH, TargetTable};
use super::window_filter::{FilteredWindow, WindowFilter};
use crate::set::{FetchGroup, MAX_GROUP_LEN, TemplateVariant};
use crate::template::Product;

/// For up to this many candidates, reading each factor when it is needed is faster than computing columns.
pub(super) const MAX_SCALAR_PAIRS: usize = 12;

#[derive(Debug, Default)]
pub(super) struct PairScorer {
    column_buffers: ColumnBuffers,
    filtered_buffers: ColumnBuffers,
    filter: Box<WindowFilter>,
    pair_products: Box<PairProducts>,
    /// The `x` and the `y` of each target's position, gathered from a target table.
    positions: Box<[WindowColumn; 2]>,
}

impl PairScorer {
    pub(super) fn offer(
        &mut self,
        scalar: &mut ScalarScorer<'_>,
        group: &FetchGroup,
        tables: &[TargetTable],
        products: &[Products; MAX_GROUP_LEN],
        window: ContextWindow<'_>,
    ) {
        if window.first == 0 && window.len() * group.variants.len() <= MAX_SCALAR_PAIRS {
            let variants = group.variants.iter().zip(products);
            return variants.for_each(|(variant, products)| offer_one_by_one(scalar, variant, products, window));
        }
        let tables = if tables.is_empty() || TargetTable::has_rows_for(window.targets(), scalar.job.reader) {
            tables
        } else {
            &[]
        };
        for ((table, variants), products) in
            tables.iter().zip(group.variants.chunks(TABLE_WIDTH)).zip(products.as_chunks().0)
        {
            self.offer_from_table(scalar, table, variants, products, window);
        }
        let is_in_table =
            |index: usize| tables.get(index / TABLE_WIDTH).is_some_and(|table| table.serves[index % TABLE_WIDTH]);
        let mut columns = self.column_buffers.columns(scalar.job.set, scalar.job.reader, window.batch_rows());
        for (index, variant) in group.variants.iter().enumerate().filter(|&(index, _)| !is_in_table(index)) {
            let products = &products[index];
            match self.filter.apply(variant, products, window, scalar.best) {
                FilteredWindow::None => {}
                FilteredWindow::Some(window) => {
                    let mut columns =
                        self.filtered_buffers.columns(scalar.job.set, scalar.job.reader, window.batch_rows());
                    self.pair_products.offer(scalar, &mut columns, variant, products, window);
                }
                FilteredWindow::Most => self.pair_products.offer(scalar, &mut columns, variant, products, window),
            }
        }
    }

    /// Scores the variants that a target table serves, all in one pass.
    fn offer_from_table(
        &mut self,
        scalar: &mut ScalarScorer<'_>,
        table: &TargetTable,
        variants: &[TemplateVariant],
        products: &[Products; TABLE_WIDTH],
        window: ContextWindow<'_>,
    ) {
        let Some(first) = table.serves.iter().position(|&serves| serves) else { return };
        let PairProducts { targets, pairs, .. } = &mut *self.pair_products;
        let missing = table.gather(window.targets(), targets, &mut self.positions);
        let mut columns = self.column_buffers.columns(scalar.job.set, scalar.job.reader, window.batch_rows());
        if table.has_positions {
            columns.place_targets(self.positions.each_ref().map(|column| &column.0[..]));
        }
        let mut pair_of = [first; TABLE_WIDTH];
        for (index, variant) in variants.iter().enumerate().filter(|&(index, _)| table.serves[index]) {
            let is_unbarred =
                |variant: &TemplateVariant| scalar.bars(variant.template).all(|(_, bar)| bar.context.is_none());
            if index > first
                && variant.has_pair_terms_of(&variants[first])
                && is_unbarred(variant)
                && is_unbarred(&variants[first])
            {
                columns.terms(&variant.pair, scalar.buffers.missing.of(variant.template));
            } else {
                multiply_pairs(scalar, &mut columns, variant, window, &mut pairs[index]);
                pair_of[index] = index;
            }
            // A table does not say which input was missing. Finding that out once is enough for a diagnostic.
            let counts = &mut scalar.buffers.missing;
            if missing[index] && !variant.target.iter().any(|term| counts.has(variant.template, term.consideration)) {
                columns.terms(&variant.target, counts.of(variant.template));
            }
        }
        let served = |index: usize| variants.get(index).filter(|_| table.serves[index]);
        let factors = WindowFactors::<TABLE_WIDTH> {
            priorities: std::array::from_fn(|index| served(index).map_or(0.0, |variant| variant.priority)),
            ranks: std::array::from_fn(|index| served(index).map_or(0, |variant| variant.rank)),
            agents: products,
            targets,
            pairs: pair_of.map(|index| &pairs[index]),
        };
        factors.update_best(window, scalar.best);
    }
}

/// Scores a variant for each context of a window in turn.
fn offer_one_by_one(
    scalar: &mut ScalarScorer<'_>,
    variant: &TemplateVariant,
    agent: &Products,
    window: ContextWindow<'_>,
) {
    let (template, rank) = (variant.template, variant.rank);
    let (_, factors) = scalar.job.templates.get(template).around_fetching();
    for (row, span) in window.lists() {
        for at in span {
            let context = window.contexts.get(at);
            if !scalar.bars(template).any(|(barred, bar)| barred == row && bar.forbids(template, &context)) {
                let candidate = ScoredAction { row, template, rank, place: at as u32, context };
                scalar.offer(&candidate, Product::of(variant.priority, [agent.0[row], 1.0, 1.0]), factors);
            }
        }
    }
}

/// Writes the product of the pair's cheap factors, or 0 for a context that is barred.
fn multiply_pairs(
    scalar: &mut ScalarScorer<'_>,
    columns: &mut InputColumns<'_>,
    variant: &TemplateVariant,
    window: ContextWindow<'_>,
    out: &mut WindowColumn,
) {
    columns.terms(&variant.pair, scalar.buffers.missing.of(variant.template)).multiply(&mut out.0);
    for (row, bar) in scalar.bars(variant.template).filter(|(_, bar)| bar.context.is_some()) {
        let Ok(index) = window.rows.binary_search(&(row as u32)) else { continue };
        for at in window.span(index).filter(|at| bar.forbids(variant.template, &window.contexts.get(window.first + at)))
        {
            out.0[at] = 0.0;
        }
    }
}

/// The products of the target's and the pair's factors, for each variant of a table. A variant that is scored alone
/// uses index 0.
#[derive(Debug, Default)]
struct PairProducts {
    targets: [WindowColumn; TABLE_WIDTH],
    pairs: [WindowColumn; TABLE_WIDTH],
    /// One agent's candidates, each packed so that they sort by falling upper bound and then by index.
    queue: Vec<u64>,
}

impl PairProducts {
    fn offer(
        &mut self,
        scalar: &mut ScalarScorer<'_>,
        columns: &mut InputColumns<'_>,
        variant: &TemplateVariant,
        agent: &Products,
        window: ContextWindow<'_>,
    ) {
        let ([target, ..], [pair, ..]) = (&mut self.targets, &mut self.pairs);
        columns.terms(&variant.target, scalar.buffers.missing.of(variant.template)).multiply(&mut target.0);
        multiply_pairs(scalar, columns, variant, window, pair);
        if variant.late.is_empty() && scalar.is_greedy() {
            let (agents, targets) = (from_ref(agent), from_ref(target));
            let factors =
                WindowFactors { priorities: [variant.priority], ranks: [variant.rank], agents, targets, pairs: [pair] };
            return factors.update_best(window, scalar.best);
        }
        for (row, span) in window.lists() {
            if scalar.best.is_beaten_by(row, variant.priority * agent.0[row], variant.rank) {
                self.offer_best_first(scalar, variant, window, (row, span), agent.0[row]);
            }
        }
    }

    /// Reads the expensive factors of the context with the highest upper bound first. If they do not lower its score,
    /// all other contexts are pruned.
    fn offer_best_first(
        &mut self,
        scalar: &mut ScalarScorer<'_>,
        variant: &TemplateVariant,
        window: ContextWindow<'_>,
        (row, span): (usize, Range<usize>),
        agent: f32,
    ) {
        let product = |at: usize| Product::of(variant.priority, [agent, self.targets[0].0[at], self.pairs[0].0[at]]);
        self.queue.clear();
        for at in span {
            let bound = product(at).score();
            if bound >= scalar.best.scores.0[row] && bound > 0.0 {
                self.queue.push(u64::from(!bound.to_bits()) << 32 | at as u64);
            }
        }
        let mut offer = |key: u64| {
            let at = key as u32 as usize;
            let place = (window.first + at) as u32;
            let context = window.contexts.get(window.first + at);
            let candidate = ScoredAction { row, template: variant.template, rank: variant.rank, place, context };
            scalar.offer(&candidate, product(at), &variant.late);
            scalar.best.scores.0[row]
        };
        let Some(&first) = self.queue.iter().min() else { return };
        let best_score = offer(first);
        self.queue.retain(|&key| key != first && f32::from_bits(!(key >> 32) as u32) >= best_score);
        self.queue.sort_unstable();
        self.queue.iter().for_each(|&key| _ = offer(key));
    }
}
