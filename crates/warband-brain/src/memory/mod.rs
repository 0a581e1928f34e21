//! What each agent believes about others: where they were, when, and what they were like.

mod def;
mod draft;
mod record;
mod store;
mod vocabulary;

use std::sync::Arc;

use serde_json::json;
use warband_core::{BySlot, Entity, Name, Problems, Schedule, Scratch, Slot, Tick, Type, Vec2};
use warband_expr::{Context, Key, Vocabulary};
use warband_world::{ByKind, Commit, Despawns, Entities, KindId, Rules, System, SystemId, WorldReader, decode, encode};

pub use self::def::MemoryDef;
use self::def::RecordLayout;
pub(crate) use self::def::Retention;
pub(crate) use self::draft::MemoryDraft;
use self::record::{HEAD, RecordField};
pub(crate) use self::record::{HOSTILE, REVEALED, Record, SPAWNED, SenseMask, Sighting};
use self::store::{MemoryEditor, MemoryStore, is_too_roomy, retain};
pub use self::vocabulary::{Forget, MemoryInputs};

/// The recorded attributes' names and types, and each agent's records.
type SavedMemory = (Vec<(Name, Type)>, Vec<(Slot, Vec<u32>)>);

/// What an agent believes about one entity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recollection {
    /// Whom or what it is about.
    pub entity: Entity,
    /// Its last known position, which is missing in a game without positions.
    pub position: Vec2,
    /// The tick in which it was last noticed, by this agent or by whoever told it.
    pub noticed: Tick,
    /// From 0 to 1.
    pub confidence: f32,
    /// Whether one of the agent's own senses perceives it now.
    pub is_sensed: bool,
    /// Whether it was hostile to the one who noticed it.
    pub was_hostile: bool,
}

/// The system that keeps memories.
#[derive(Clone, Default)]
pub struct Memory {
    retentions: Arc<ByKind<Retention>>,
    ghost_lifetime: Option<Tick>,
    layout: Arc<RecordLayout>,
    stores: BySlot<Vec<u32>>,
    /// When each agent next forgets something. It follows from the stores.
    expiries: Schedule,
    editor: Scratch<MemoryEditor>,
    due: Scratch<Vec<Slot>>,
}

impl Memory {
    /// Adds the inputs, fetcher and handler of memory. Every attribute must have been declared, to become `known`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        vocabulary.list("notice", ["forgot", "memory_full"]);
        vocabulary::declare(vocabulary);
        def::declare_known(vocabulary);
    }

    /// Checks a kind's `memory`.
    pub fn compile_kind(&mut self, kind: KindId, def: &MemoryDef, rules: &mut Rules, problems: &mut Problems) {
        let retention = Retention::compile(def, rules, problems);
        self.ghost_lifetime = self.ghost_lifetime.max(retention.ghosts.then_some(retention.forget));
        Arc::make_mut(&mut self.retentions)[kind] = retention;
    }

    /// Settles which attributes are recorded. Every expression must have been compiled.
    pub fn lay_out(&mut self, rules: &mut Rules) {
        self.layout = Arc::new(RecordLayout::new(rules));
    }

    /// What an agent believes, in order of entity.
    pub fn recollections<'a>(
        &'a self,
        slot: Slot,
        entities: &'a Entities,
        now: Tick,
    ) -> impl Iterator<Item = Recollection> {
        let retention = self.retention(entities, slot);
        let believed = self.store(slot).iter().filter(move |&record| retention.believes(record, entities));
        believed.map(move |record| retention.recollect(record, now))
    }

    /// Tells one agent those of the others' memories that `keep` accepts. They keep their age, and of two about one
    /// entity the later counts. It takes a search for each memory told, and one pass over the listener's if any is new.
    pub fn share(
        &mut self,
        from: impl IntoIterator<Item = Slot>,
        to: Slot,
        mut keep: impl FnMut(&Recollection) -> bool,
        commit: &mut Commit<'_>,
    ) {
        let mut words = self.stores.take(to);
        let stride = self.layout.stride;
        let retention = self.retention(commit.entities, to);
        if !retention.ghosts {
            retain(&mut words, stride, |record| !is_replaced(record, commit.entities));
        }
        for teller in from {
            for record in (MemoryStore { words: &self.stores[teller], stride }).iter() {
                if record.tick().saturating_add(retention.forget) > commit.now
                    && keep(&retention.recollect(record, commit.now))
                    && (retention.ghosts || !is_gone(record, commit.entities))
                {
                    self.editor.absorb(&mut words, record, 0);
                }
            }
        }
        let evicted = self.editor.finish(&mut words, stride, retention.capacity);
        report_losses(to, retention.losses(evicted), commit);
        self.put(to, words, commit.entities);
    }

    /// Has an agent forget an entity. Gives whether it knew of it.
    pub fn forget(&mut self, slot: Slot, entity: Entity, commit: &mut Commit<'_>) -> bool {
        self.forget_all(slot, commit, |record| record.entity() == entity)
    }

    #[inline]
    pub(crate) fn store(&self, slot: Slot) -> MemoryStore<'_> {
        MemoryStore { words: &self.stores[slot], stride: self.layout.stride }
    }

    #[inline]
    pub(crate) fn retention(&self, entities: &Entities, slot: Slot) -> Retention {
        self.retentions[entities.kind_id(slot)]
    }

    fn put(&mut self, slot: Slot, mut words: Vec<u32>, entities: &Entities) {
        if !words.is_empty() {
            if is_too_roomy(&words, words.len()) {
                words.shrink_to_fit();
            }
            self.stores[slot] = words;
        }
        self.reschedule(slot, entities);
    }

    #[inline]
    fn reschedule(&mut self, slot: Slot, entities: &Entities) {
        let retention = self.retention(entities, slot);
        let first = self.store(slot).iter().map(|record| retention.expiry(record)).min();
        self.expiries.set(slot, first.unwrap_or(Schedule::NEVER));
    }

    fn forget_all(&mut self, slot: Slot, commit: &mut Commit<'_>, is_lost: impl Fn(Record<'_>) -> bool) -> bool {
        let mut words = self.stores.take(slot);
        let agent = commit.entities.entity(slot);
        let before = words.len();
        let retention = self.retention(commit.entities, slot);
        retain(&mut words, self.layout.stride, |record| {
            let is_lost = is_lost(record);
            if is_lost && retention.believes(record, commit.entities) {
                let context = Context::from(record.entity()).with(Key::Place, record.position());
                commit.notify(agent, "forgot", Name::NONE, context);
            }
            !is_lost
        });
        let any = words.len() < before;
        self.put(slot, words, commit.entities);
        any
    }

    /// Saved records in the present layout. Attributes that were not recorded then are missing.
    fn convert(&self, saved: MemoryStore<'_>, fields: &[RecordField]) -> Vec<u32> {
        let mut words = Vec::with_capacity(saved.iter().count() * self.layout.stride);
        for record in saved.iter() {
            let start = words.len();
            words.extend_from_slice(&record.0[..HEAD]);
            words.resize(start + self.layout.stride, u32::MAX);
            for field in &self.layout.fields {
                if let Some(old) = fields.iter().find(|old| (old.name, old.ty) == (field.name, field.ty)) {
                    field.write(record.get(old), &mut words[start..]);
                }
            }
        }
        words
    }

    /// Takes on what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8], commit: &mut Commit<'_>) -> Result<(), String> {
        let ((fields, stores), mut stride): (SavedMemory, _) = (decode(saved)?, HEAD);
        let place = |(name, ty)| {
            let field = RecordField { name, ty, offset: stride, address: Default::default() };
            stride += field.width();
            field
        };
        let fields: Vec<RecordField> = fields.into_iter().map(place).collect();
        for (slot, words) in stores {
            commit.entities.roster().occupant(slot)?;
            let saved = MemoryStore { words: &words, stride };
            if words.len() % stride != 0 || !saved.iter().map(Record::entity).is_sorted_by(|a, b| a < b) {
                return Err("an agent's memories are out of order".to_owned());
            }
            let mut words = self.convert(saved, &fields);
            let retention = self.retention(commit.entities, slot);
            let evicted = self.editor.finish(&mut words, self.layout.stride, retention.capacity);
            report_losses(slot, retention.losses(evicted), commit);
            self.put(slot, words, commit.entities);
        }
        Ok(())
    }

    /// Whether it has any work in a tick.
    pub fn is_active(&self) -> bool {
        self.expiries.slots() > 0
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, slot: Slot) {
        self.stores.take(slot);
        self.expiries.set(slot, Schedule::NEVER);
    }

    /// The longest that any kind remembers a despawned entity, if any does.
    pub fn ghost_lifetime(&self) -> Option<Tick> {
        self.ghost_lifetime
    }

    /// Gives each ghost whose id has gone to another entity an id of its own.
    pub fn rename_ghosts(&mut self, despawns: &Despawns, commit: &Commit<'_>) {
        let stride = self.layout.stride;
        let mut ghost = Vec::new();
        for (slot, words) in self.stores.iter_mut() {
            let retention = self.retentions[commit.entities.kind_id(slot)];
            if !retention.ghosts {
                continue;
            }
            retain(words, stride, |record| {
                let must_rename = despawns.contains(record.entity()) && is_replaced(record, commit.entities);
                if must_rename {
                    let id = record.entity().ghost(commit.now).0;
                    ghost.clear();
                    ghost.extend([id as u32, (id >> 32) as u32].iter().chain(&record.0[2..]));
                    self.editor.absorb(&mut [], Record(&ghost), SenseMask::MAX);
                }
                !must_rename
            });
            self.editor.finish(words, stride, retention.capacity);
        }
    }

    /// Forgets what has gone unnoticed for too long.
    pub fn expire(&mut self, commit: &mut Commit<'_>) {
        let mut due = std::mem::take(&mut *self.due);
        let now = commit.now;
        self.expiries.due(now, &mut due);
        for &slot in &due {
            let retention = self.retention(commit.entities, slot);
            self.forget_all(slot, commit, |record| retention.expiry(record) <= now);
        }
        *self.due = due;
    }

    /// Frees its buffers.
    pub fn shed(&mut self) {
        self.due.shed();
    }

    /// Does what a call of `forget` asked for.
    pub fn apply(&mut self, Forget { agent, entity }: Forget, commit: &mut Commit<'_>) {
        commit.entities.slot(agent).map(|slot| self.forget(slot, entity, commit));
    }
}

/// Tells an agent that it had no room for this many memories, if any.
fn report_losses(slot: Slot, lost: usize, commit: &mut Commit<'_>) {
    if lost > 0 {
        let context = Context::EMPTY.with(Key::Amount, lost as f32);
        commit.notify(commit.entities.entity(slot), "memory_full", Name::NONE, context);
    }
}

/// Whether a memory is of something that has since been despawned.
#[inline]
pub(crate) fn is_gone(record: Record<'_>, entities: &Entities) -> bool {
    record.is(SPAWNED) && !entities.is_present_since(record.entity(), record.tick())
}

/// Whether it is, and its id has gone to another entity.
#[inline]
pub(crate) fn is_replaced(record: Record<'_>, entities: &Entities) -> bool {
    record.is(SPAWNED) && entities.was_spawned_after(record.entity(), record.tick())
}

impl Retention {
    /// Whether an agent still believes in what a memory is of. An agent has too many memories to be told of despawns, so
    /// each is checked when it is read.
    #[inline]
    fn believes(&self, record: Record<'_>, entities: &Entities) -> bool {
        if self.ghosts { !is_replaced(record, entities) } else { !is_gone(record, entities) }
    }

    #[inline]
    fn recollect(&self, record: Record<'_>, now: Tick) -> Recollection {
        Recollection {
            entity: record.entity(),
            position: record.position(),
            noticed: record.tick(),
            confidence: self.confidence(record, now),
            is_sensed: record.senses() != 0,
            was_hostile: record.is(HOSTILE),
        }
    }
}

impl System for Memory {
    fn id(&self) -> SystemId {
        SystemId::Memory
    }

    fn save(&self) -> Vec<u8> {
        encode(&(self.layout.fields.iter().map(|field| (field.name, field.ty)).collect::<Vec<_>>(), &self.stores))
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&self.store(slot).words)
    }

    fn inspect(&self, slot: Slot, _: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        let show = |memory: Recollection| {
            let record = self.store(slot).get(memory.entity);
            let show = |field: &RecordField| {
                Some((crate::inspect::label(field.name, reader), crate::inspect::shown(record?.get(field), reader)))
            };
            json!({
                "of": crate::inspect::label(memory.entity, reader),
                "position": crate::inspect::shown(memory.position.into(), reader),
                "age": reader.rate.seconds(reader.now.saturating_sub(memory.noticed)),
                "confidence": memory.confidence,
                "sensed": memory.is_sensed,
                "known": self.layout.fields.iter().filter_map(show).collect::<serde_json::Map<_, _>>(),
            })
        };
        crate::inspect::listing(self.recollections(slot, reader.entities, reader.now).map(show))
    }
}
