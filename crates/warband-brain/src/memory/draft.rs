//! How senses change an agent's memories: on a copy, while the world is being read on many threads.

use std::ops::Range;

use warband_core::Slot;
use warband_world::{Commit, Entities, WorldReader};

use super::record::{HEAD, REVEALED, Record, SenseMask, Sighting, clear_senses};
use super::store::{MemoryEditor, replace, retain};
use super::{Memory, Retention, is_replaced, report_losses};

/// New memories for a run of agents, one agent at a time.
#[derive(Default)]
pub(crate) struct MemoryDraft {
    words: Vec<u32>,
    record: Vec<u32>,
    editor: MemoryEditor,
    finished: Vec<u32>,
    owners: Vec<(Slot, Range<usize>)>,
    /// The agents that had no room for some memories, and for how many.
    losses: Vec<(Slot, usize)>,
}

impl MemoryDraft {
    /// Starts on an agent, whose senses in the mask are about to look afresh.
    #[inline]
    pub(crate) fn begin(&mut self, memory: &Memory, slot: Slot, senses: SenseMask, entities: &Entities) {
        self.words.clear();
        self.words.extend_from_slice(memory.store(slot).words);
        self.retain(memory, |record| !is_replaced(record, entities));
        self.words.chunks_exact_mut(memory.layout.stride).for_each(|record| clear_senses(record, senses));
        self.record.resize(memory.layout.stride, 0);
    }

    #[inline]
    pub(crate) fn notice(&mut self, memory: &Memory, sighting: &Sighting, reader: &WorldReader<'_>) {
        self.record[..HEAD].copy_from_slice(&sighting.head(reader.now));
        for field in &memory.layout.fields {
            let value = (sighting.flags & REVEALED != 0).then(|| reader.attribute(field.address, sighting.entity));
            field.write(value.into(), &mut self.record);
        }
        self.editor.absorb(&mut self.words, Record(&self.record), SenseMask::MAX);
    }

    /// Keeps only some of the memories that the agent had before.
    #[inline]
    pub(crate) fn retain(&mut self, memory: &Memory, keep: impl FnMut(Record<'_>) -> bool) {
        retain(&mut self.words, memory.layout.stride, keep);
    }

    /// Ends work on an agent, whose senses have left out `unnoticed` entities for lack of room.
    #[inline]
    pub(crate) fn finish(&mut self, memory: &Memory, slot: Slot, retention: Retention, unnoticed: usize) {
        let evicted = self.editor.finish(&mut self.words, memory.layout.stride, retention.capacity);
        let lost = unnoticed + retention.losses(evicted);
        self.losses.extend((lost > 0).then_some((slot, lost)));
        if self.words != memory.store(slot).words {
            let start = self.finished.len();
            self.finished.extend_from_slice(&self.words);
            self.owners.push((slot, start..self.finished.len()));
        }
    }

    /// Gives each agent its new memories.
    pub(crate) fn publish(&mut self, memory: &mut Memory, commit: &mut Commit<'_>) {
        self.losses.drain(..).for_each(|(slot, lost)| report_losses(slot, lost, commit));
        for (slot, range) in self.owners.drain(..) {
            replace(&mut memory.stores[slot], &self.finished[range]);
            memory.reschedule(slot, commit.entities);
        }
        self.finished.clear();
    }
}
