//! Who is near: the spatial index, and the fetchers over it.

mod index;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hashbrown::HashMap;
use warband_core::{Entity, Footprint, Name, Scratch, Slot, Type, Value, Vec2, math};
use warband_expr::{Accepts, Address, Contexts, Filtered, Query, Signature, Vocabulary, Word};
use warband_space::{Found, Neighbour};

use self::index::TAG_BITS;
pub use self::index::{CROWDS, ProximityIndex};
use crate::{Entities, KindId, Rules, System, SystemId, SystemInputs, WorldReader};

const WITHIN: u32 = 0;
const STRANGERS: u32 = 1;
const IN_VIEW: u32 = 2;
const BY_TAG: u32 = 3;

/// If a tag has no more entities than this, measuring the distance to each is faster than searching the index.
const FEW: usize = 24;
/// If fewer than one entity in this many has a tag, the tag is likely to rule out more of the index than a side does.
const RARE: usize = 8;

/// Widens a search, so that rounding leaves out nothing that is exactly at its limit.
const ROUNDING_MARGIN: f32 = 1.001;

/// Which entities a search may find.
#[derive(Clone, Copy, Debug, Default)]
pub struct Among {
    /// Only those with this tag, unless it is [`Name::NONE`].
    pub tag: Name,
    /// Only those that have a `side` other than this one, if it is given.
    pub not_side: Option<Entity>,
    /// Not this entity.
    pub except: Entity,
}

#[derive(Default)]
struct IndexedTag {
    bit: u64,
    /// Whether no other tag has its bit.
    is_exact: bool,
    kinds: Vec<KindId>,
}

#[derive(Default)]
struct ProximityTables {
    tags: HashMap<Name, IndexedTag>,
    /// By kind.
    masks: Vec<u64>,
    side: Option<Address>,
}

/// The system that finds the game's entities by place and by tag.
///
/// Its index is built when a tick first needs it, or, if the last tick did, on all threads as the tick begins.
#[derive(Clone, Default)]
pub struct Proximity {
    tables: Arc<ProximityTables>,
    /// By kind.
    members: Vec<BTreeSet<Slot>>,
    /// Those of them that the engine made, which are in no index.
    made: BTreeSet<(KindId, Slot)>,
    index: Scratch<OnceLock<ProximityIndex>>,
    /// The memory of the last index, for the next. Whichever thread first needs the index takes it.
    spare: Scratch<Mutex<ProximityIndex>>,
    /// Whether the index has been asked for since this tick, or the last one, began.
    is_wanted: Scratch<AtomicBool>,
}

impl Proximity {
    /// Adds the fetchers `within`, `strangers`, `in_view` and `by_tag`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        for (name, index) in [("within", WITHIN), ("strangers", STRANGERS), ("in_view", IN_VIEW)] {
            vocabulary.stock(Word::Fetcher, name, Signature::new(SystemId::Proximity.source(), index), |signature| {
                signature.optional("range", Type::Number, f32::INFINITY).optional(
                    "tag",
                    Accepts::name("tag"),
                    Value::Missing,
                );
            });
        }
        vocabulary.stock(Word::Fetcher, "by_tag", Signature::new(SystemId::Proximity.source(), BY_TAG), |signature| {
            signature.param("tag", Accepts::name("tag"));
        });
    }

    /// Starts with no entities. The kinds in `crowding` are those that keep their distance from each other.
    pub fn new(rules: &Rules, crowding: impl IntoIterator<Item = KindId>) -> Self {
        let mut tags = indexmap::IndexMap::<Name, Vec<KindId>>::new();
        for (id, kind) in (0..).map(KindId).zip(&rules.kinds) {
            for &tag in &kind.tags {
                let kinds = tags.entry(tag).or_default();
                kinds.extend(Some(id).filter(|id| kinds.last() != Some(id)));
            }
        }
        let count = tags.len();
        let mut masks = vec![0; rules.kinds.len()];
        let tag = |(index, (name, kinds)): (usize, (Name, Vec<KindId>))| {
            let bit = 1 << (index % TAG_BITS);
            kinds.iter().for_each(|kind| masks[kind.index()] |= bit);
            (name, IndexedTag { bit, is_exact: index < TAG_BITS && index + TAG_BITS >= count, kinds })
        };
        let tags = tags.into_iter().enumerate().map(tag).collect();
        crowding.into_iter().for_each(|kind| masks[kind.index()] |= CROWDS);
        let side = rules.program.vocabulary().get(Word::Input, "side").filter(|side| side.params.len() == 1);
        let side = side.filter(|side| side.gives.as_ref().and_then(Accepts::type_of) == Some(Type::Id));
        let tables = Arc::new(ProximityTables { tags, masks, side: side.map(|side| side.address) });
        Self { tables, members: vec![BTreeSet::new(); rules.kinds.len()], ..Self::default() }
    }

    /// An entity's `side`, or [`Entity::NONE`].
    #[inline]
    pub fn side(&self, entity: Entity, reader: &WorldReader<'_>) -> Entity {
        self.tables.side.map_or(Entity::NONE, |side| reader.attribute(side, entity).id())
    }

    /// The slots of everything with a tag, by kind and then in order.
    pub fn tagged(&self, tag: Name) -> impl Iterator<Item = Slot> + '_ {
        self.kinds_with(tag).flatten().copied()
    }

    /// The slots of every entity of a kind, in order.
    pub fn of_kind(&self, kind: KindId) -> impl Iterator<Item = Slot> + '_ {
        self.members[kind.index()].iter().copied()
    }

    /// Replaces `out` with the game's entities within `radius` of `from`, edge to edge, that `among` and `filter` let
    /// through. With `nearest`, they are that many at most, nearest first and then by id.
    #[inline]
    pub fn find(
        &self,
        reader: &WorldReader<'_>,
        (from, radius): (impl Into<Footprint>, f32),
        nearest: Option<usize>,
        among: Among,
        mut filter: impl FnMut(Entity, Vec2) -> bool,
        out: &mut Vec<Found>,
    ) {
        let from = from.into();
        let centre = from.centre;
        let measure = |id, position| Found {
            id,
            position,
            distance_squared: from.distance_squared(reader.footprint_at(id, position)),
        };
        let is_near = |found: &Found| radius >= 0.0 && found.distance_squared <= radius * radius;
        out.clear();
        let tag = self.tables.tags.get(&among.tag);
        let tagged =
            if among.tag == Name::NONE { usize::MAX } else { self.kinds_with(among.tag).map(BTreeSet::len).sum() };
        let is_stranger =
            |id| among.not_side.is_none_or(|own| self.side(id, reader).some().is_some_and(|side| side != own));
        if tagged <= FEW {
            let all = self.tagged(among.tag).map(|slot| reader.entities.entity(slot)).filter(|id| id.is_games());
            let found = all.map(|id| measure(id, reader.position_of(id)));
            out.extend(
                found.filter(|it| {
                    is_near(it) && it.id != among.except && is_stranger(it.id) && filter(it.id, it.position)
                }),
            );
            return keep_nearest(out, nearest);
        }
        let index = self.ensure_index(reader);
        let (tag_bits, tag_is_exact) = tag.map_or((u64::MAX, true), |tag| (tag.bit, tag.is_exact));
        let (side_bits, side_is_exact) = among.not_side.map_or((u64::MAX, true), |own| index.other_sides(own));
        // The index skips what shares no bit with one mask, so it is given the one that rules out more.
        let mask =
            if among.not_side.is_none() || tagged < index.neighbours.len() / RARE { tag_bits } else { side_bits };
        let has_tag = |id| reader.entities.slot(id).is_some_and(|slot| reader.entities.kind(slot).has_tag(among.tag));
        let mut passes = |it: &Neighbour| {
            (it.mask & tag_bits != 0 && it.mask & side_bits != 0 && it.id != among.except)
                && (tag_is_exact || has_tag(it.id))
                && (side_is_exact || is_stranger(it.id))
                && filter(it.id, it.position)
        };
        match nearest {
            Some(count) => index.neighbours.nearest(centre, radius, count, mask, &mut passes, out),
            None => index.neighbours.within(centre, radius, mask, |it| {
                if passes(it) {
                    out.push(Found {
                        id: it.id,
                        position: it.position,
                        distance_squared: it.position.distance_squared(centre),
                    });
                }
            }),
        }
        if index.sized.is_empty() && !from.has_size() {
            return;
        }

        // So far, distances are between middles. Edges are no further apart, so the last that was found bounds the rest.
        let last = out.last().filter(|_| nearest == Some(out.len()));
        let bound = last.map_or(radius, |last| last.distance_squared.sqrt());
        let candidates = if from.has_size() { &index.neighbours } else { &index.sized };
        let reach = (bound + index.max_radius + from.half_size.length()) * ROUNDING_MARGIN;
        let between_middles = out.len();
        candidates.within(centre, reach, mask, |it| {
            out.extend(Some(measure(it.id, it.position)).filter(|found| is_near(found) && passes(it)));
        });
        if out.len() > between_middles {
            // Of an entity that is listed twice, the nearer entry is the one to its edge.
            out.sort_unstable_by_key(|found| (found.id, found.distance_squared.to_bits()));
            out.dedup_by_key(|found| found.id);
            keep_nearest(out, nearest);
        }
    }

    /// Lends an empty list to `work`, so that a warm thread allocates none.
    pub fn with_spare<T>(work: impl FnOnce(&mut Vec<Found>) -> T) -> T {
        thread_local!(static SPARE: std::cell::Cell<Vec<Found>> = const { std::cell::Cell::new(Vec::new()) });
        let mut found = SPARE.take();
        let result = work(&mut found);
        SPARE.set(found);
        result
    }

    /// The index, which is built now if this tick has yet to ask for it.
    #[inline]
    pub fn ensure_index<'a>(&self, reader: &WorldReader<'a>) -> &'a ProximityIndex {
        if !self.is_wanted.load(Relaxed) {
            self.is_wanted.store(true, Relaxed);
        }
        reader.index.get_or_init(|| {
            let mut index = self.take_spare();
            index.rebuild(reader, &self.tables.masks, self.tables.side, false);
            index
        })
    }

    /// Where the index of the running tick is kept.
    pub fn tick_index(&self) -> &OnceLock<ProximityIndex> {
        &self.index
    }

    /// Lends a place for the index to one question that is asked between ticks. The game may change its world before the
    /// next, so no two share an index.
    pub fn with_own_index<T>(&self, read: impl FnOnce(&OnceLock<ProximityIndex>) -> T) -> T {
        let index = OnceLock::new();
        let result = read(&index);
        if let Some(used) = index.into_inner() {
            *self.spare.lock().unwrap_or_else(PoisonError::into_inner) = used;
        }
        result
    }

    /// The index, if this tick has asked for it.
    pub fn built_index(&self) -> Option<&ProximityIndex> {
        self.index.get()
    }

    /// The slots of the squads with a tag that the engine made.
    fn made_with(&self, tag: Name) -> impl Iterator<Item = Slot> + '_ {
        let kinds = self.tables.tags.get(&tag).into_iter().flat_map(|tag| &tag.kinds);
        kinds.flat_map(|&kind| self.made.range((kind, Slot(0))..=(kind, Slot(u32::MAX)))).map(|&(_, slot)| slot)
    }

    fn kinds_with(&self, tag: Name) -> impl Iterator<Item = &BTreeSet<Slot>> {
        self.tables.tags.get(&tag).into_iter().flat_map(|tag| &tag.kinds).map(|kind| &self.members[kind.index()])
    }

    /// Drops the index, since the game is about to change its world or has changed who is in it.
    pub fn forget_index(&mut self) {
        if let Some(index) = self.index.take() {
            *self.spare = index.into();
        }
    }

    /// Whether the last tick asked for the index, so that this one is likely to.
    pub fn is_active(&self) -> bool {
        self.is_wanted.load(Relaxed)
    }

    /// Adds an entity.
    pub fn spawned(&mut self, slot: Slot, entity: Entity, entities: &Entities) {
        self.members[entities.kind_id(slot).index()].insert(slot);
        if entity.is_games() {
            self.forget_index();
        } else {
            self.made.insert((entities.kind_id(slot), slot));
        }
    }

    /// Removes an entity.
    pub fn despawned(&mut self, slot: Slot, entity: Entity, entities: &Entities) {
        self.members[entities.kind_id(slot).index()].remove(&slot);
        if entity.is_games() {
            self.forget_index();
        } else {
            self.made.remove(&(entities.kind_id(slot), slot));
        }
    }

    /// Builds the index on all threads, for [`install_index`](Self::install_index).
    pub fn build_index(&self, reader: &WorldReader<'_>) -> ProximityIndex {
        let mut index = self.take_spare();
        index.rebuild(reader, &self.tables.masks, self.tables.side, true);
        index
    }

    fn take_spare(&self) -> ProximityIndex {
        std::mem::take(&mut *self.spare.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Installs this tick's index.
    pub fn install_index(&mut self, index: ProximityIndex) {
        *self.index = index.into();
        *self.is_wanted.get_mut() = false;
    }

    /// Frees its buffers.
    pub fn shed(&mut self) {
        self.spare.shed();
    }
}

fn keep_nearest(found: &mut Vec<Found>, count: Option<usize>) {
    if let Some(count) = count {
        found.sort_unstable_by_key(|found| (found.distance_squared.to_bits(), found.id));
        found.truncate(count);
    }
}

impl SystemInputs for Proximity {
    fn fetch(&self, index: u32, query: &Query<'_>, reader: &WorldReader<'_>, out: &mut Contexts) -> Filtered {
        let agent = query.agent();
        let args = query.args();
        let (range, among) = match index {
            BY_TAG => (f32::INFINITY, Among { tag: args.at(0).name(), ..Among::default() }),
            _ => {
                let not_side = (index == STRANGERS).then(|| self.side(agent, reader));
                (args.at(0).number(), Among { tag: args.at(1).name(), not_side, except: agent })
            }
        };
        let is_spatial = query.within() != f32::INFINITY || query.nearest().is_some();
        let has_only_made = || self.tagged(among.tag).all(|slot| reader.entities.entity(slot).is_made());
        if index == BY_TAG && (!is_spatial || has_only_made()) {
            out.extend(self.tagged(among.tag).map(|slot| reader.entities.entity(slot)));
            return Filtered::No;
        }
        let from = query.footprint();
        let radius = math::clamp(range, f32::NEG_INFINITY, query.within());
        let passes =
            |id: Entity, at| (index != IN_VIEW || reader.map.sees(from, id, at, reader)) && query.accepts(id.into());
        Self::with_spare(|found| {
            self.find(
                reader,
                (from, if query.within().is_nan() { f32::NAN } else { radius }),
                query.nearest(),
                among,
                passes,
                found,
            );
            out.extend(found.iter().map(|found| found.id));
        });
        if index == BY_TAG && self.made_with(among.tag).next().is_some() {
            out.extend(self.made_with(among.tag).map(|slot| reader.entities.entity(slot)));
            return Filtered::No;
        }
        Filtered::Yes
    }
}

impl System for Proximity {
    fn id(&self) -> SystemId {
        SystemId::Proximity
    }
}
