//! Who is near: the spatial index, and the fetchers over it.

mod fetchers;
mod index;
mod layer;
mod search;
mod slot_set;
mod tags;

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashMap;
use warband_core::{Entity, Name, Scratch, Slot, Spare, Type};
use warband_expr::{Accepts, Address, Word};
use warband_space::Found;

pub use self::index::ProximityIndex;
use self::index::{AGENTS, LAYERS, LayerStore, OBJECTS, STILL_OBJECTS};
pub use self::layer::CROWDS;
use self::layer::MemberChanges;
use self::search::FEW;
use self::slot_set::SlotSet;
use self::tags::{IndexedTag, index_tags};
use crate::{Entities, Kind, KindId, Rules, System, SystemId, WorldReader};

/// Which entities a search may find.
#[derive(Clone, Copy, Debug, Default)]
pub struct Among {
    /// Only those with this tag, unless it is [`Name::NONE`].
    pub tag: Name,
    /// Only those that have a `side` other than this one, if it is given.
    pub not_side: Option<Entity>,
    /// Not this entity.
    pub except: Entity,
    /// Whether the search's filter may refuse them all. This only chooses how it searches.
    pub is_choosy: bool,
}

#[derive(Default)]
struct ProximityTables {
    tags: HashMap<Name, IndexedTag>,
    /// By kind.
    masks: Vec<u64>,
    /// By kind: the layer of the index that holds it.
    layers: Vec<usize>,
    side: Option<Address>,
    /// Whether a sense may search by side.
    has_senses: bool,
}

/// The system that finds the game's entities by place and by tag.
#[derive(Clone, Default)]
pub struct Proximity {
    tables: Arc<ProximityTables>,
    /// By kind.
    members: Vec<SlotSet>,
    /// By kind: the game's entities in order of slot, unless the kind has more than [`FEW`].
    few: Vec<Vec<Entity>>,
    /// Those of them that the engine made, which are in no index.
    made: BTreeSet<(KindId, Slot)>,
    changes: [MemberChanges; LAYERS],
    index: Scratch<ProximityIndex>,
    stores: Scratch<[LayerStore; LAYERS]>,
}

impl Proximity {
    /// Starts with no entities. The kinds in `crowding` are those that keep their distance from each other.
    pub fn new(rules: &Rules, crowding: impl IntoIterator<Item = KindId>, has_senses: bool) -> Self {
        let tags = index_tags(rules);
        let mut masks = vec![0; rules.kinds.len()];
        tags.values().for_each(|tag| tag.kinds.iter().for_each(|kind| masks[kind.index()] |= tag.bit));
        crowding.into_iter().for_each(|kind| masks[kind.index()] |= CROWDS);
        let side = rules.program.vocabulary().get(Word::Input, "side").filter(|side| side.params.len() == 1);
        let side = side.filter(|side| side.gives.as_ref().and_then(Accepts::type_of) == Some(Type::Id));
        let layer_of = |(kind, mask): (&Kind, &u64)| match kind.think {
            None if kind.is_still => STILL_OBJECTS,
            None if mask & CROWDS == 0 => OBJECTS,
            _ => AGENTS,
        };
        let layers = rules.kinds.iter().zip(&masks).map(layer_of).collect();
        let tables = Arc::new(ProximityTables { tags, masks, layers, side: side.map(|side| side.address), has_senses });
        let kinds = rules.kinds.len();
        Self { tables, members: vec![SlotSet::default(); kinds], few: vec![Vec::new(); kinds], ..Self::default() }
    }

    /// An entity's `side`, or [`Entity::NONE`].
    #[inline]
    pub fn side(&self, entity: Entity, reader: &WorldReader<'_>) -> Entity {
        self.tables.side.map_or(Entity::NONE, |side| reader.id_attribute(side, entity))
    }

    /// The slots of everything with a tag, by kind and then in order.
    pub fn tagged(&self, tag: Name) -> impl Iterator<Item = Slot> + '_ {
        self.kinds_with(tag).flat_map(SlotSet::iter)
    }

    /// The slots of every entity of a kind, in order.
    pub fn of_kind(&self, kind: KindId) -> impl Iterator<Item = Slot> + '_ {
        self.members[kind.index()].iter()
    }

    /// Lends a list to `work`, so that a warm thread allocates none.
    pub fn with_spare<T>(work: impl FnOnce(&mut Vec<Found>) -> T) -> T {
        thread_local!(static SPARE: Spare<Vec<Found>> = const { Spare::new() });
        SPARE.with(|spare| spare.lend(work))
    }

    /// The slots of the squads with a tag that the engine made.
    fn made_with(&self, tag: Name) -> impl Iterator<Item = Slot> + '_ {
        let kinds = self.tables.tags.get(&tag).into_iter().flat_map(|tag| &tag.kinds);
        kinds.flat_map(|&kind| self.made.range((kind, Slot(0))..=(kind, Slot(u32::MAX)))).map(|&(_, slot)| slot)
    }

    fn kinds_with(&self, tag: Name) -> impl Iterator<Item = &SlotSet> {
        self.tables.tags.get(&tag).into_iter().flat_map(|tag| &tag.kinds).map(|kind| &self.members[kind.index()])
    }

    /// Adds an entity.
    pub fn spawned(&mut self, slot: Slot, entity: Entity, entities: &Entities) {
        self.members[entities.kind_id(slot).index()].insert(slot);
        self.list_few(entities.kind_id(slot), entities);
        if entity.is_games() {
            self.note_change(slot, entities.kind_id(slot), 1);
        } else {
            self.made.insert((entities.kind_id(slot), slot));
        }
    }

    /// Removes an entity.
    pub fn despawned(&mut self, slot: Slot, entity: Entity, entities: &Entities) {
        self.members[entities.kind_id(slot).index()].remove(slot);
        self.list_few(entities.kind_id(slot), entities);
        if entity.is_games() {
            self.note_change(slot, entities.kind_id(slot), -1);
        } else {
            self.made.remove(&(entities.kind_id(slot), slot));
        }
    }

    fn list_few(&mut self, kind: KindId, entities: &Entities) {
        let (members, few) = (&self.members[kind.index()], &mut self.few[kind.index()]);
        few.clear();
        if members.len() <= FEW {
            few.extend(members.iter().map(|slot| entities.entity(slot)).filter(|id| id.is_games()));
        }
    }

    fn note_change(&mut self, slot: Slot, kind: KindId, joined: isize) {
        self.changes[self.tables.layers[kind.index()]].note(slot, joined);
        self.forget_index();
    }
}

impl System for Proximity {
    fn id(&self) -> SystemId {
        SystemId::Proximity
    }
}
