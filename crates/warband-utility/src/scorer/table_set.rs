use std::sync::Arc;

use warband_core::{Tick, parallel};
use warband_expr::Reader;

use super::best::BLOCK;
use super::target_table::{TABLE_WIDTH, TableBuilder, TableSpec, TargetTable};
use crate::set::MAX_GROUP_LEN;
use crate::{ActionSet, TemplateId};

/// A table is built only if there are at most this many entities for each deciding agent.
const ENTITIES_PER_AGENT: usize = 4;
/// No table is built for fewer agents than this.
const MIN_AGENTS: usize = 64;
/// Only this many fetch groups, those of the highest priority, get tables. The rest are usually pruned.
const MAX_GROUPS: usize = 4;

/// A set's target factors, computed once for every entity. That pays when much of the world decides at once.
///
/// [`Scorer::decide`](crate::Scorer::decide) makes its own. A caller that cuts its agents into many rounds prepares
/// these once for them all, and calls [`Scorer::decide_with`](crate::Scorer::decide_with).
#[derive(Debug, Default)]
pub struct TargetTables {
    groups: [[TargetTable; MAX_GROUP_LEN / TABLE_WIDTH]; MAX_GROUPS],
    /// The number of groups up to the last one that has a usable table.
    made: usize,
    /// The set and the tick that the tables were built for. The address of its ranks identifies the set.
    ranks: Arc<[(TemplateId, bool)]>,
    now: Tick,
    builders: Vec<TableBuilder>,
}

impl TargetTables {
    /// Builds the tables that pay off when this many agents decide by `set`, on the caller's rayon pool. They are valid
    /// until the world changes.
    pub fn prepare(&mut self, set: &ActionSet, reader: &Reader<'_>, agents: usize) {
        self.prepare_in(parallel::shares(agents, BLOCK), set, reader, agents);
    }

    #[inline]
    pub(super) fn prepare_in(&mut self, shares: usize, set: &ActionSet, reader: &Reader<'_>, agents: usize) {
        self.made = 0;
        if agents < MIN_AGENTS || set.share_of_best().is_some() {
            return;
        }
        self.builders.resize_with(shares.max(self.builders.len()), TableBuilder::default);
        for (index, (tables, group)) in self.groups.iter_mut().zip(&set.groups).enumerate() {
            for (table, variants) in tables.iter_mut().zip(group.variants.chunks(TABLE_WIDTH)) {
                let most = agents.saturating_mul(ENTITIES_PER_AGENT);
                table.make(TableSpec { set, variants, reader, most }, &mut self.builders[..shares]);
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

    /// A group's tables, one for every `TABLE_WIDTH` variants, or none.
    #[inline]
    pub(super) fn of(&self, group: usize) -> &[TargetTable] {
        self.groups[..self.made].get(group).map_or(&[], |tables| tables)
    }
}
