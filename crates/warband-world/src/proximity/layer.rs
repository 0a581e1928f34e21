//! The positions, sides and sizes of some kinds of entity, indexed by place.

use warband_core::{Entity, Footprint, Slot, Vec2, lengthen, math, parallel};
use warband_expr::{Address, Lane, Word};
use warband_space::Neighbours;

use super::Proximity;
use super::fetchers::STRANGERS;
use crate::{SystemId, WorldReader};

/// An entry's mask has this many bits for tags, then one for crowding, and then those for sides.
pub(super) const TAG_BITS: usize = 47;
/// The bit of those that keep their distance from each other.
pub const CROWDS: u64 = 1 << TAG_BITS;
const FIRST_SIDE_BIT: usize = TAG_BITS + 1;
const SIDE_BITS: usize = 64 - FIRST_SIDE_BIT;
/// The bit shared by all sides that were found after the other bits ran out.
const OVERFLOW_SIDES: u64 = 1 << 63;
/// The fewest entities that are worth a thread.
const LEAST_SHARE: usize = 8192;
/// All attributes of this many entities are read together, while the game's records of them are in the cache.
const CHUNK: usize = 128;

/// One layer of the index. Its rows are its entities in order of slot.
#[derive(Default)]
pub(super) struct Layer {
    pub(super) neighbours: Neighbours,
    /// Those that have a size, by the place of their middles.
    pub(super) sized: Neighbours,
    /// The furthest that the edge of any of them is from its middle.
    pub(super) max_radius: f32,
    /// The count of changes to its members that the rows are for.
    changes: u64,
    /// By slot: its row, or `u32::MAX`.
    rows: Vec<u32>,
    positions: Vec<Vec2>,
    /// Empty unless something searches by side.
    sides: Vec<Entity>,
    /// Empty if the game has no footprints.
    sizes: Vec<Vec2>,
    /// The attribute `side`, if something searches by it.
    side: Option<Address>,
    /// The sides that have a bit of their own, in order of bit.
    known_sides: Vec<Entity>,
    /// What each thread found changed in its run of rows.
    found: Vec<Changed>,
}

#[derive(Clone, Copy, Default)]
struct Changed {
    positions: bool,
    sides: bool,
    sizes: bool,
}

impl Layer {
    /// Reads the world again. `in_parallel` must be false while other threads may be waiting for the layer.
    pub(super) fn update(&mut self, proximity: &Proximity, number: usize, reader: &WorldReader<'_>, in_parallel: bool) {
        let is_new = self.changes != proximity.changes[number];
        if is_new {
            self.list_members(proximity, number, reader);
        }
        let sizes = if reader.footprint.is_some() { self.positions.len() } else { 0 };
        let changed = Changed { positions: is_new, sides: is_new, sizes: is_new || self.sizes.len() != sizes };
        set_len(&mut self.sizes, sizes, Vec2::MISSING);
        let changed = self.read(reader, changed, if in_parallel { LEAST_SHARE } else { parallel::ALONE });
        if changed.sides {
            let Self { neighbours, positions, sides, known_sides, .. } = self;
            neighbours.label(positions.len(), |_, masks| mark_sides(masks, sides, known_sides));
        }
        if changed.sides || changed.positions {
            self.neighbours.place(&self.positions, in_parallel);
        }
        if changed.sizes || sizes > 0 && (changed.sides || changed.positions) {
            self.index_sized();
        }
    }

    fn list_members(&mut self, proximity: &Proximity, number: usize, reader: &WorldReader<'_>) {
        let tables = &*proximity.tables;
        let all = reader.entities.roster().entities();
        self.changes = proximity.changes[number];
        let count = proximity.counts[number];
        set_len(&mut self.rows, all.len(), u32::MAX);
        let rows = self.rows.as_mut_slice();
        self.neighbours.label(count, |ids, masks| {
            let mut next = 0;
            for ((&id, kind), row) in all.iter().zip(reader.entities.kind_ids()).zip(rows) {
                *row = u32::MAX;
                if tables.layers[kind.index()] == number && id.is_games() {
                    (ids[next], masks[next], *row) = (id, tables.masks[kind.index()], next as u32);
                    next += 1;
                }
            }
        });
        let strangers = Address { source: SystemId::Proximity.source(), index: STRANGERS };
        self.side = tables.side.filter(|_| tables.has_senses || reader.program.uses(Word::Fetcher, strangers));
        set_len(&mut self.positions, count, Vec2::MISSING);
        set_len(&mut self.sides, if self.side.is_some() { count } else { 0 }, Entity::NONE);
    }

    /// Reads every row, and adds what differs to what is `known` to have changed.
    fn read(&mut self, reader: &WorldReader<'_>, known: Changed, least: usize) -> Changed {
        let Self { neighbours, positions, sides, sizes, side, found, .. } = self;
        let ids = neighbours.ids();
        found.clear();
        found.resize(parallel::shares(ids.len(), least), known);
        let run = ids.len().div_ceil(found.len()).max(1);
        let (mut sides, mut sizes) = (sides.chunks_mut(run), sizes.chunks_mut(run));
        let runs = ids.chunks(run).zip(positions.chunks_mut(run)).zip(&mut *found);
        let jobs = runs.map(|run| (run, sides.next().unwrap_or_default(), sizes.next().unwrap_or_default()));
        parallel::each(jobs, |(((ids, positions), changed), sides, sizes)| {
            let (mut points, mut others) = ([Vec2::ZERO; CHUNK], [Entity(0); CHUNK]);
            for (first, ids) in (0..).step_by(CHUNK).zip(ids.chunks(CHUNK)) {
                if let Some(position) = reader.program.position() {
                    refresh(reader, (position, ids), &mut positions[first..], &mut points, &mut changed.positions);
                }
                if let Some(side) = *side {
                    refresh(reader, (side, ids), &mut sides[first..], &mut others, &mut changed.sides);
                }
                if let Some(footprint) = reader.footprint {
                    refresh(reader, (footprint, ids), &mut sizes[first..], &mut points, &mut changed.sizes);
                }
            }
        });
        found.iter().fold(known, |all, it| Changed {
            positions: all.positions | it.positions,
            sides: all.sides | it.sides,
            sizes: all.sizes | it.sizes,
        })
    }

    fn index_sized(&mut self) {
        let Self { neighbours, sized, max_radius, positions, sizes, .. } = self;
        *max_radius = 0.0;
        let footprints = positions.iter().zip(&*sizes).map(|(&at, &size)| Footprint::new(at, size)).enumerate();
        sized.rebuild(footprints.filter(|(_, footprint)| footprint.has_size()).map(|(row, footprint)| {
            *max_radius = math::max(*max_radius, footprint.half_size.length());
            (neighbours.ids()[row], footprint.centre, neighbours.masks()[row])
        }));
    }

    /// Whether reading it is worth several threads.
    #[inline]
    pub(super) fn is_large(&self) -> bool {
        self.positions.len() >= 2 * LEAST_SHARE
    }

    /// Where the entity in a slot is, if it is in this layer.
    #[inline]
    pub(super) fn position(&self, slot: Slot) -> Option<Vec2> {
        self.positions.get(*self.rows.get(slot.index())? as usize).copied()
    }

    /// The ground that the entity in a slot covers, if it is in this layer.
    #[inline]
    pub(super) fn footprint(&self, slot: Slot) -> Option<Footprint> {
        let row = *self.rows.get(slot.index())? as usize;
        Some(Footprint::new(*self.positions.get(row)?, self.sizes.get(row).copied().unwrap_or(Vec2::ZERO)))
    }

    /// Whether anything in it has a side.
    #[inline]
    pub(super) fn has_sides(&self) -> bool {
        !self.known_sides.is_empty()
    }

    /// The bits of every side but one, and whether they leave that one out for certain.
    #[inline]
    pub(super) fn other_sides(&self, own: Entity) -> (u64, bool) {
        let bit = known_bit(&self.known_sides, own);
        (u64::MAX << FIRST_SIDE_BIT & !bit, bit != 0 || self.known_sides.len() < SIDE_BITS - 1)
    }
}

fn set_len<T: Clone>(column: &mut Vec<T>, len: usize, value: T) {
    column.truncate(len);
    lengthen(column, len, value);
}

/// The values of an attribute that a layer keeps.
trait Kept: Copy {
    fn lane(items: &mut [Self]) -> Lane<'_>;

    fn bits(self) -> u64;
}

impl Kept for Vec2 {
    fn lane(items: &mut [Self]) -> Lane<'_> {
        Lane::Positions(items)
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        u64::from(self.x.to_bits()) | u64::from(self.y.to_bits()) << 32
    }
}

impl Kept for Entity {
    fn lane(items: &mut [Self]) -> Lane<'_> {
        Lane::Ids(items)
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        self.0
    }
}

/// Reads an attribute of some entities into the start of `kept`, and notes whether that has changed it.
#[inline]
fn refresh<T: Kept>(
    reader: &WorldReader<'_>,
    (attribute, ids): (Address, &[Entity]),
    kept: &mut [T],
    spare: &mut [T; CHUNK],
    has_changed: &mut bool,
) {
    let (kept, spare) = (&mut kept[..ids.len()], &mut spare[..ids.len()]);
    if *has_changed {
        return reader.attributes(attribute, ids, T::lane(kept));
    }
    reader.attributes(attribute, ids, T::lane(spare));
    if kept.iter().zip(&*spare).fold(0, |differences, (old, new)| differences | (old.bits() ^ new.bits())) != 0 {
        kept.copy_from_slice(spare);
        *has_changed = true;
    }
}

/// The bit of a side that has one of its own, or 0. Which side it is cannot be predicted, so this does not branch on it.
#[inline]
fn known_bit(known: &[Entity], side: Entity) -> u64 {
    known.iter().rev().fold(0, |bits, &other| bits * 2 + u64::from(other == side)) << FIRST_SIDE_BIT
}

/// Gives each mask the bit of its row's side in place of any other, and replaces `known` with the sides that have one.
fn mark_sides(masks: &mut [u64], sides: &[Entity], known: &mut Vec<Entity>) {
    known.clear();
    // By a side's low bits: the last that had them, and its bit.
    let mut recent = [(Entity::NONE, 0); 2 * SIDE_BITS];
    for (mask, &side) in masks.iter_mut().zip(sides) {
        let recent = &mut recent[side.0 as usize % (2 * SIDE_BITS)];
        if recent.0 != side {
            *recent = (side, side_bit(known, side));
        }
        *mask = *mask & !(u64::MAX << FIRST_SIDE_BIT) | recent.1;
    }
}

/// The bit of a side. A new one joins the `known` while there are bits left.
fn side_bit(known: &mut Vec<Entity>, side: Entity) -> u64 {
    let bit = known_bit(known, side);
    if (bit != 0) | (side == Entity::NONE) {
        return bit;
    }
    if known.len() == SIDE_BITS - 1 {
        return OVERFLOW_SIDES;
    }
    known.push(side);
    1 << (FIRST_SIDE_BIT + known.len() - 1)
}
