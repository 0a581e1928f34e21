//! Scores the extra candidates of a block. The cheap factors of those that share a template are read in one batch.

use warband_core::Entity;
use warband_expr::{Batch, Contexts, Rows, Scope};

use super::ScoringJob;
use super::fetch::WINDOW;
use super::pairs::MAX_SCALAR_PAIRS;
use super::scalar::{ScalarScorer, ScoredAction};
use crate::consideration::Factor;
use crate::set::Rank;
use crate::template::Product;
use crate::{Exclusion, TemplateId};

#[derive(Debug, Default)]
pub(super) struct ExtraBuffers {
    /// By template: the indices of its extras that wait to be scored together.
    waiting: Vec<Vec<u32>>,
    /// The templates that have any.
    templates: Vec<TemplateId>,
    batch: ExtraBatch,
    /// The contexts of one offer.
    offered: Contexts,
}

/// Some extras of one template.
#[derive(Debug, Default)]
struct ExtraBatch {
    agents: Vec<Entity>,
    /// Where each agent's contexts end.
    ends: Vec<u32>,
    contexts: Contexts,
    products: Vec<Product>,
    values: Batch,
}

impl ScalarScorer<'_> {
    /// Scores the extras whose priority is at least `least`, and that have not been scored yet.
    #[inline]
    pub(super) fn offer_extras(&mut self, least: f32) {
        if self.next_extras > 0.0 && self.next_extras >= least {
            let mut buffers = self.buffers.extras.take().unwrap_or_default();
            self.offer_extras_between(least, self.next_extras, &mut buffers);
            self.buffers.extras = Some(buffers);
        }
    }

    fn offer_extras_between(&mut self, least: f32, most: f32, buffers: &mut ExtraBuffers) {
        let ScoringJob { round, templates, are_offers, .. } = *self.job;
        self.next_extras = 0.0;
        for index in round.first_extra(self.first)..round.first_extra(self.first + self.agents.len()) {
            let extra = &round.extras[index];
            if extra.priority < least && extra.priority > self.next_extras {
                self.next_extras = extra.priority;
            }
            let candidate = self.extra(index as u32);
            if !((least..=most).contains(&extra.priority) && self.can_win(&candidate, extra.priority)) {
                continue;
            }
            let bars = round.bars_of(extra.row as usize);
            let template = templates.get(extra.template);
            if are_offers && !template.fetches.is_empty() {
                self.offer_fetched(&candidate, extra.priority, bars, &mut buffers.offered);
            } else if !bars.iter().any(|bar| bar.forbids(extra.template, &extra.context)) {
                match template.leading_cheap_factors() {
                    ([], all) => self.offer(&candidate, Product::new(extra.priority), all),
                    _ => buffers.wait(extra.template, index as u32),
                }
            }
        }
        for template in buffers.templates.drain(..) {
            let waiting = &mut buffers.waiting[template.index()];
            waiting.chunks(WINDOW).for_each(|indices| self.offer_alike(template, indices, &mut buffers.batch));
            waiting.clear();
        }
    }

    /// The extra at an index of the round's.
    #[inline(always)]
    fn extra(&self, index: u32) -> ScoredAction {
        let extra = &self.job.round.extras[index as usize];
        let rank = (self.job.set.ranks.len() + index as usize) as Rank;
        ScoredAction {
            row: extra.row as usize - self.first,
            template: extra.template,
            rank,
            place: 0,
            context: extra.context,
        }
    }

    /// Scores some extras of one template.
    fn offer_alike(&mut self, template: TemplateId, indices: &[u32], batch: &mut ExtraBatch) {
        let ScoringJob { round, templates, .. } = *self.job;
        let compiled = templates.get(template);
        batch.products.clear();
        batch.products.extend(indices.iter().map(|&index| Product::new(round.extras[index as usize].priority)));
        let mut unread = &compiled.cheapest_first[..];
        if indices.len() > MAX_SCALAR_PAIRS {
            let cheap;
            (cheap, unread) = compiled.leading_cheap_factors();
            self.multiply_together(template, indices, cheap, batch);
        }
        for (&index, &product) in indices.iter().zip(&batch.products) {
            let candidate = self.extra(index);
            if self.can_win(&candidate, product.score()) {
                self.offer(&candidate, product, unread);
            }
        }
    }

    /// Multiplies some factors into the product of each extra.
    fn multiply_together(&mut self, template: TemplateId, indices: &[u32], factors: &[Factor], batch: &mut ExtraBatch) {
        let ScoringJob { round, reader, .. } = *self.job;
        let ExtraBatch { agents, ends, contexts, products, values } = batch;
        let extra = |index: u32| &round.extras[index as usize];
        agents.clear();
        ends.clear();
        contexts.clear();
        for own in indices.chunk_by(|&a, &b| extra(a).row == extra(b).row) {
            agents.push(round.agents[extra(own[0]).row as usize]);
            contexts.extend(own.iter().map(|&index| extra(index).context));
            ends.push(contexts.len() as u32);
        }
        let mut evaluation = values.over(reader, Rows::pairs(agents, ends, contexts, 0));
        for factor in factors {
            for (product, &input) in products.iter_mut().zip(evaluation.numbers(factor.input)) {
                self.multiply(template, product, factor, input);
            }
        }
    }

    /// Scores each context that an offer's fetchers make from its own, unless the agent's factors rule them all out.
    fn offer_fetched(&mut self, offer: &ScoredAction, priority: f32, bars: &[Exclusion], contexts: &mut Contexts) {
        let ScoringJob { templates, reader, .. } = *self.job;
        let (of_agent, of_context) = templates.get(offer.template).around_fetching();
        if bars.iter().any(|bar| bar.template == offer.template && bar.context.is_none()) {
            return;
        }
        let Some(product) = self.multiply_factors(offer, Product::new(priority), of_agent) else { return };
        contexts.clear();
        templates.fetch(offer.template, reader, &Scope::new(self.agents[offer.row], offer.context), contexts);
        for (place, context) in (0..).zip(contexts.iter().map(|context| context.or(&offer.context))) {
            if !bars.iter().any(|bar| bar.forbids(offer.template, &context)) {
                self.offer(&ScoredAction { place, context, ..*offer }, product, of_context);
            }
        }
    }
}

impl ExtraBuffers {
    #[inline]
    fn wait(&mut self, template: TemplateId, index: u32) {
        if self.waiting.len() <= template.index() {
            self.waiting.resize_with(template.index() + 1, Vec::new);
        }
        let waiting = &mut self.waiting[template.index()];
        self.templates.extend(waiting.is_empty().then_some(template));
        waiting.push(index);
    }
}
