use std::sync::Arc;

use warband_core::Entity;
use warband_expr::Context;

use super::ScoringJob;
use super::best::{BLOCK, BestCandidates};
use crate::{ChosenAction, TemplateId};

/// What each agent of a round chose.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    blocks: Vec<BestCandidates>,
    rows: usize,
    ranks: Arc<[(TemplateId, bool)]>,
    /// The template of each extra. Their ranks follow the set's own.
    extras: Vec<TemplateId>,
}

impl Choices {
    /// What the agent in `row` chose, or `None` if nothing scored above 0 or there is no such row.
    #[inline]
    pub fn get(&self, row: usize) -> Option<ChosenAction> {
        let block = (row < self.rows).then(|| &self.blocks[row / BLOCK])?;
        let row = row % BLOCK;
        let rank = usize::try_from(block.ranks.0[row]).ok()?;
        let extra = rank.checked_sub(self.ranks.len());
        let (template, has_context) = extra.map_or_else(|| self.ranks[rank], |extra| (self.extras[extra], true));
        let context = if has_context { block.context(row) } else { Context::EMPTY };
        Some(ChosenAction { template, score: block.scores.0[row], context, extra: extra.map(|extra| extra as u32) })
    }

    /// A quick test of whether the agent in `row` chose `template` from the set itself, with a context that holds only
    /// `target`, which may be `Entity::NONE`. It is far faster than [`get`](Self::get). True is always right, but it
    /// returns false for a fetched context that is wholly empty.
    #[inline]
    pub fn is(&self, row: usize, template: TemplateId, target: Entity) -> bool {
        let block = &self.blocks[row / BLOCK];
        let row = row % BLOCK;
        self.ranks.get(block.ranks.0[row] as usize).is_some_and(|&(chosen, has_context)| {
            let has_target = target != Entity::NONE;
            (chosen == template) & (has_context == has_target) & (!has_target | (block.targets.0[row] == target))
        })
    }

    /// What each agent chose, in order of row.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<ChosenAction>> + '_ {
        (0..self.rows).map(|row| self.get(row))
    }

    /// Resizes the buffers for a job, and returns the result of each block for the workers to fill.
    pub(super) fn start(&mut self, job: &ScoringJob<'_>) -> &mut [BestCandidates] {
        self.rows = job.round.agents.len();
        if !Arc::ptr_eq(&self.ranks, &job.set.ranks) {
            self.ranks = job.set.ranks.clone();
        }
        self.extras.clear();
        self.extras.extend(job.round.extras.iter().map(|extra| extra.template));
        let blocks = self.rows.div_ceil(BLOCK);
        if self.blocks.len() < blocks {
            self.blocks.resize_with(blocks, BestCandidates::default);
        }
        &mut self.blocks[..blocks]
    }
}
