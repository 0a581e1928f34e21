use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, Roster, Slot, Tick, Type, Value, find_between, lengthen};
use warband_expr::{Accepts, Signature, Vocabulary, Word};

use crate::{Kind, KindId, Renumbering, Rules, System, SystemId, SystemInputs, WorldReader, decode, encode};

const KIND: u32 = 0;
const PRESENT: u32 = 1;
const ACTION: u32 = 2;
const AGE: u32 = 3;
const HAS_TAG: u32 = 4;

/// Who is in the engine, of what kind, and doing what.
#[derive(Clone)]
pub struct Entities {
    rules: Arc<Rules>,
    /// No entity was spawned after this tick.
    last_spawn: Tick,
    columns: EntityColumns,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct EntityColumns {
    roster: Roster,
    kinds: Vec<KindId>,
    spawned: Vec<Tick>,
    /// The name of the action on the main channel.
    actions: Vec<Name>,
    /// The name of the kind of each entity whose kind the specs lack, in case later specs have it again.
    dropped_kinds: BTreeMap<Entity, String>,
}

impl Entities {
    /// Adds the inputs `kind`, `present`, `action`, `age` and `has_tag`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        vocabulary.list("notice", ["kind_dropped"]);
        let attribute = |index, gives: Accepts| Signature::attribute(SystemId::Entities.source(), index, gives);
        vocabulary.stock(Word::Input, "kind", attribute(KIND, Accepts::name("kind")), |_| {});
        vocabulary.stock(Word::Input, "present", attribute(PRESENT, Type::Bool.into()), |_| {});
        vocabulary.stock(Word::Input, "action", attribute(ACTION, Accepts::name("action")), |_| {});
        vocabulary.stock(Word::Input, "age", attribute(AGE, Type::Number.into()), |_| {});
        vocabulary.stock(Word::Input, "has_tag", attribute(HAS_TAG, Type::Bool.into()), |signature| {
            signature.param("tag", Accepts::name("tag"));
        });
    }

    /// An empty one.
    pub fn new(rules: Arc<Rules>) -> Self {
        Self { rules, last_spawn: 0, columns: EntityColumns::default() }
    }

    /// The definitions in force.
    #[inline]
    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// Each entity's slot.
    #[inline]
    pub fn roster(&self) -> &Roster {
        &self.columns.roster
    }

    /// The slot of an entity that is present.
    #[inline]
    pub fn slot(&self, entity: Entity) -> Option<Slot> {
        self.columns.roster.slot(entity)
    }

    /// Whether an id belongs to an entity that was spawned after a tick, so that it meant another or nobody then.
    #[inline]
    pub fn was_spawned_after(&self, id: Entity, tick: Tick) -> bool {
        tick < self.last_spawn && self.slot(id).is_some_and(|slot| tick < self.columns.spawned[slot.index()])
    }

    /// Whether an id belongs to an entity that has been present since a tick.
    #[inline]
    pub fn is_present_since(&self, id: Entity, tick: Tick) -> bool {
        self.slot(id).is_some_and(|slot| self.last_spawn <= tick || self.columns.spawned[slot.index()] <= tick)
    }

    /// Replaces `slots` with those whose entities were spawned in a tick, or since the one before it ended. No later tick
    /// may have begun.
    pub fn find_newcomers(&self, now: Tick, slots: &mut Vec<Slot>) {
        let spawned = if self.last_spawn == now { &self.columns.spawned[..] } else { &[] };
        find_between(spawned, now..=now, Slot, slots);
    }

    /// The entity in a slot.
    #[inline]
    pub fn entity(&self, slot: Slot) -> Entity {
        self.columns.roster.entity(slot)
    }

    /// The kind in a slot.
    #[inline]
    pub fn kind_id(&self, slot: Slot) -> KindId {
        self.columns.kinds.get(slot.index()).copied().unwrap_or(KindId::NONE)
    }

    /// The kind in each slot.
    pub(crate) fn kind_ids(&self) -> &[KindId] {
        &self.columns.kinds
    }

    /// The definition of the kind in a slot.
    #[inline]
    pub fn kind(&self, slot: Slot) -> &Kind {
        self.rules.kind(self.kind_id(slot))
    }

    /// Cuts a list of slots that are in use into ranges that are all of one kind.
    #[inline]
    pub fn runs_of_a_kind(&self, slots: &[Slot]) -> impl Iterator<Item = (KindId, Range<usize>)> {
        let kinds = self.columns.kinds.as_slice();
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = end;
            let kind = kinds[slots.get(end)?.index()];
            end += slots[start..].iter().take_while(|slot| kinds[slot.index()] == kind).count();
            Some((kind, start..end))
        })
    }

    /// Adds an entity, unless it is there already.
    pub fn insert(&mut self, entity: Entity, kind: KindId, now: Tick) -> Option<Slot> {
        self.last_spawn = self.last_spawn.max(now);
        let columns = &mut self.columns;
        let slot = columns.roster.insert(entity)?;
        let len = columns.roster.entities().len();
        lengthen(&mut columns.kinds, len, KindId::NONE);
        lengthen(&mut columns.spawned, len, 0);
        lengthen(&mut columns.actions, len, Name::NONE);
        (columns.kinds[slot.index()], columns.spawned[slot.index()]) = (kind, now);
        Some(slot)
    }

    /// Removes an entity.
    pub fn remove(&mut self, entity: Entity) {
        if let Some(slot) = self.columns.roster.remove(entity) {
            self.columns.kinds[slot.index()] = KindId::NONE;
            self.set_action(slot, Name::NONE);
            self.columns.dropped_kinds.remove(&entity);
        }
    }

    /// Publishes the name of the action on a slot's main channel.
    #[inline]
    pub fn set_action(&mut self, slot: Slot, action: Name) {
        self.columns.actions[slot.index()] = action;
    }

    /// The entities that were saved, under these rules; and each entity whose kind they have just lost, with that
    /// kind's name.
    pub fn restore(
        rules: Arc<Rules>,
        saved: &[u8],
        renumbering: &Renumbering,
    ) -> Result<(Self, Vec<(Entity, Name)>), String> {
        let mut columns: EntityColumns = decode(saved)?;
        if [columns.kinds.len(), columns.spawned.len(), columns.actions.len()] != [columns.roster.entities().len(); 3] {
            return Err("its columns differ in length".to_owned());
        }
        let mut kindless = Vec::new();
        let mut earlier = std::mem::take(&mut columns.dropped_kinds);
        for (kind, entity) in columns.kinds.iter_mut().zip(columns.roster.entities()) {
            let dropped = entity.some().and(renumbering.dropped_kind(*kind));
            kindless.extend(dropped.map(|name| (*entity, Name::new(name))));
            *kind = entity.some().and(renumbering.kind(*kind)).unwrap_or(KindId::NONE);
            if let Some(name) = dropped.map(str::to_owned).or_else(|| earlier.remove(&entity.some()?)) {
                match rules.kind_named(Name::new(&name)) {
                    Some(returned) => *kind = returned,
                    None => _ = columns.dropped_kinds.insert(*entity, name),
                }
            }
        }
        let last_spawn = columns.spawned.iter().copied().max().unwrap_or(0);
        Ok((Self { rules, last_spawn, columns }, kindless))
    }
}

impl SystemInputs for Entities {
    fn attribute(&self, index: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        match (index, self.slot(of)) {
            (PRESENT, slot) => slot.is_some().into(),
            (KIND, Some(slot)) => self.kind(slot).tags.first().copied().into(),
            (ACTION, Some(slot)) => {
                self.columns.actions[slot.index()].some().unwrap_or(const { Name::new("none") }).into()
            }
            (AGE, Some(slot)) => {
                reader.rate.seconds(reader.now.saturating_sub(self.columns.spawned[slot.index()])).into()
            }
            _ => Value::Missing,
        }
    }

    fn input(&self, _: u32, args: &[Value], _: &WorldReader<'_>) -> Value {
        let has_tag = |of| self.slot(of).is_some_and(|slot| self.kind(slot).has_tag(args[1].name()));
        args[0].id().some().map(has_tag).into()
    }
}

impl System for Entities {
    fn id(&self) -> SystemId {
        SystemId::Entities
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.columns)
    }

    fn layout(&self) -> u32 {
        2
    }

    fn upgrade(&self, layout: u32, saved: &[u8]) -> Result<Vec<u8>, String> {
        crate::snapshot::append_empty_list(layout, saved)
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        let columns = &self.columns;
        let row = slot.index();
        encode(&(slot, columns.kinds[row], columns.spawned[row], columns.actions[row]))
    }
}
