//! Target factors that are computed once for all the agents of a kind.

use warband_core::Slot;
use warband_utility::TargetTables;
use warband_world::{Channel, KindId, WorldReader};

use super::LEAST_SHARE;

/// When one entity in this many decides as one kind, it may pay to weigh each target once for them all.
const ENTITIES_PER_AGENT: usize = 8;

/// The kinds of which very many are deciding, and the target factors that they share.
#[derive(Default)]
pub(super) struct SharedTargetTables {
    /// By kind.
    counts: Vec<usize>,
    sets: Vec<(KindId, Channel)>,
    /// For each of `sets`, and then spares.
    tables: Vec<TargetTables>,
}

impl SharedTargetTables {
    pub(super) fn prepare(&mut self, reader: &WorldReader<'_>, due: &[Slot]) {
        let entities = reader.entities;
        let least = (entities.roster().len() / ENTITIES_PER_AGENT).max(LEAST_SHARE);
        self.sets.clear();
        if due.len() < least {
            return;
        }
        self.counts.clear();
        self.counts.resize(entities.rules().kinds.len(), 0);
        entities.runs_of_a_kind(due).for_each(|(kind, run)| self.counts[kind.index()] += run.len());
        for (kind, &count) in (0..).map(KindId).zip(&self.counts).filter(|&(_, &count)| count >= least) {
            for (channel, set) in &entities.rules().kind(kind).sets {
                self.tables.resize_with(self.tables.len().max(self.sets.len() + 1), TargetTables::default);
                self.tables[self.sets.len()].prepare(set, reader, count);
                self.sets.push((kind, *channel));
            }
        }
    }

    pub(super) fn get(&self, kind: KindId, channel: Channel) -> Option<&TargetTables> {
        self.sets.iter().position(|&set| set == (kind, channel)).map(|index| &self.tables[index])
    }
}
