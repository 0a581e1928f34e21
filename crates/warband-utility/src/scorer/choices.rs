use std::sync::Arc;

use warband_core::Entity;
use warband_expr::Context;

use super::Job;
use super::standings::{BLOCK, Standings};
use crate::{Choice, TemplateId};

/// What each agent of a round chose.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    blocks: Vec<Standings>,
    rows: usize,
    ranks: Arc<[(TemplateId, bool)]>,
    /// The template of each extra. Their ranks follow the set's own.
    extras: Vec<TemplateId>,
}

impl Choices {
    /// What the agent in `row` chose, or `None` if nothing scored above 0 or there is no such row.
    #[inline]
    pub fn get(&self, row: usize) -> Option<Choice> {
        let (block, row) = ((row < self.rows).then(|| &self.blocks[row / BLOCK])?, row % BLOCK);
        let rank = usize::try_from(block.holder.0[row]).ok()?;
        let extra = rank.checked_sub(self.ranks.len());
        let (template, has_context) = extra.map_or_else(|| self.ranks[rank], |extra| (self.extras[extra], true));
        let context = if has_context { block.context(row) } else { Context::EMPTY };
        Some(Choice { template, score: block.lead.0[row], context, extra: extra.map(|extra| extra as u32) })
    }

    /// Whether the agent in `row` surely chose one of the set's own templates with no context but `target`, which may
    /// be missing. It is far quicker than [`get`](Self::get), and says no to a fetched context that is wholly empty.
    #[inline]
    pub fn is(&self, row: usize, template: TemplateId, target: Entity) -> bool {
        let (block, row) = (&self.blocks[row / BLOCK], row % BLOCK);
        self.ranks.get(block.holder.0[row] as usize).is_some_and(|&(chosen, has_context)| {
            let has_target = target != Entity::NONE;
            (chosen == template) & (has_context == has_target) & (!has_target | (block.targets.0[row] == target))
        })
    }

    /// What each agent chose, in order of row.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<Choice>> + '_ {
        (0..self.rows).map(|row| self.get(row))
    }

    /// Makes room for a job, and gives its blocks.
    pub(super) fn start(&mut self, job: &Job<'_>) -> &mut [Standings] {
        self.rows = job.round.agents.len();
        if !Arc::ptr_eq(&self.ranks, &job.set.ranks) {
            self.ranks = job.set.ranks.clone();
        }
        self.extras.clear();
        self.extras.extend(job.round.extras.iter().map(|extra| extra.template));
        let blocks = self.rows.div_ceil(BLOCK);
        if self.blocks.len() < blocks {
            self.blocks.resize_with(blocks, Standings::default);
        }
        &mut self.blocks[..blocks]
    }
}
