use std::sync::Arc;

use warband_core::{Tick, parallel};
use warband_expr::Reader;

use super::standings::BLOCK;
use super::table::{ABREAST, Clerk, Recipe, Table};
use crate::set::RUN_LENGTH;
use crate::{ActionSet, TemplateId};

/// A table is made only if at least one entity in this many decides.
const ENTITIES_PER_AGENT: usize = 4;
/// For fewer agents, none is looked for.
const LEAST_AGENTS: usize = 64;
/// Only this many runs, those of the highest priority, may have tables. The rest are seldom reached.
const RUNS: usize = 4;

/// A set's target factors, computed once for every entity. That pays when much of the world decides at once.
///
/// [`Scorer::decide`](crate::Scorer::decide) makes its own. A caller that cuts its agents into many rounds prepares
/// these once for them all, and calls [`Scorer::decide_with`](crate::Scorer::decide_with).
#[derive(Debug, Default)]
pub struct TargetTables {
    runs: [[Table; RUN_LENGTH / ABREAST]; RUNS],
    /// How many of the runs have tables that serve.
    made: usize,
    /// The set, known by its ranks, and the tick that they were made for.
    ranks: Arc<[(TemplateId, bool)]>,
    now: Tick,
    clerks: Vec<Clerk>,
}

impl TargetTables {
    /// Makes the tables that are worth it when this many agents decide by `set`, on the caller's rayon pool. They are
    /// good until the world changes.
    pub fn prepare(&mut self, set: &ActionSet, reader: &Reader<'_>, agents: usize) {
        self.prepare_in(parallel::shares(agents, BLOCK), set, reader, agents);
    }

    #[inline]
    pub(super) fn prepare_in(&mut self, shares: usize, set: &ActionSet, reader: &Reader<'_>, agents: usize) {
        self.made = 0;
        if agents < LEAST_AGENTS || set.share_of_best().is_some() {
            return;
        }
        self.clerks.resize_with(shares.max(self.clerks.len()), Clerk::default);
        for (index, (tables, run)) in self.runs.iter_mut().zip(&set.runs).enumerate() {
            for (table, steps) in tables.iter_mut().zip(run.steps.chunks(ABREAST)) {
                let most = agents.saturating_mul(ENTITIES_PER_AGENT);
                table.make(Recipe { set, steps, reader, most }, &mut self.clerks[..shares]);
                if table.serves.contains(&true) {
                    (self.made, self.ranks, self.now) = (index + 1, set.ranks.clone(), reader.now);
                }
            }
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.made == 0
    }

    /// Whether they were made for this set and tick, or there are none.
    pub(super) fn suit(&self, set: &ActionSet, reader: &Reader<'_>) -> bool {
        self.made == 0 || (Arc::ptr_eq(&self.ranks, &set.ranks) && self.now == reader.now)
    }

    /// A table for each few steps of a run, or none.
    #[inline]
    pub(super) fn of(&self, run: usize) -> &[Table] {
        self.runs[..self.made].get(run).map_or(&[], |tables| tables)
    }
}
