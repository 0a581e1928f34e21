//! The positions and sides of the game's entities in one tick, indexed by place.

use warband_core::{Entity, Footprint, Slot, Vec2, lengthen, math, parallel};
use warband_expr::{Address, Lane};
use warband_space::{Area, Cell, MapTransform, Neighbours};

use crate::{Entities, WorldReader};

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

/// Where the game's entities are in one tick.
#[derive(Default)]
pub struct ProximityIndex {
    /// The entities by place.
    pub neighbours: Neighbours,
    /// By slot.
    positions: Vec<Vec2>,
    sides: Vec<Entity>,
    /// Empty if the game has no footprints.
    sizes: Vec<Vec2>,
    /// Those that have a size, by the place of their middles.
    pub(super) sized: Neighbours,
    /// The furthest that the edge of any of them is from its middle.
    pub(super) max_radius: f32,
    /// The sides that have a bit of their own, in order of bit.
    known_sides: Vec<Entity>,
    /// The sides that each thread found in its run of slots.
    sides_by_thread: Vec<Vec<Entity>>,
}

impl ProximityIndex {
    /// Reads every position and side again. `in_parallel` must be false while other threads may be waiting for the
    /// index.
    pub(super) fn rebuild(
        &mut self,
        reader: &WorldReader<'_>,
        masks: &[u64],
        side: Option<Address>,
        in_parallel: bool,
    ) {
        let Self { neighbours, positions, sides, known_sides, sides_by_thread, sizes, sized, max_radius } = self;
        let least = if in_parallel { LEAST_SHARE } else { parallel::ALONE };
        let entities = reader.entities.roster().entities();
        lengthen(positions, entities.len(), Vec2::MISSING);
        lengthen(sides, entities.len(), Entity::NONE);
        sides_by_thread.resize_with(parallel::shares(entities.len(), least), Vec::new);
        let run = entities.len().div_ceil(sides_by_thread.len()).max(1);
        let runs =
            entities.chunks(run).zip(positions.chunks_mut(run).zip(sides.chunks_mut(run))).zip(&mut *sides_by_thread);
        parallel::each(runs, |((entities, (positions, sides)), sides_by_thread)| {
            for (attribute, lane) in [(reader.program.position(), Lane::Positions(positions)), (side, Lane::Ids(sides))]
            {
                if let Some(attribute) = attribute {
                    reader.source(attribute).attributes(attribute.index, entities, reader, lane);
                }
            }
            for (row, _) in entities.iter().enumerate().filter(|(_, id)| !id.is_games()) {
                (positions[row], sides[row]) = (Vec2::MISSING, Entity::NONE);
            }
            list_sides(sides.iter().copied(), sides_by_thread);
        });
        list_sides(sides_by_thread.iter().flatten().copied(), known_sides);
        let label = |row: usize| {
            (
                entities[row],
                masks[reader.entities.kind_id(Slot(row as u32)).index()] | side_bit(known_sides, sides[row]),
            )
        };
        if in_parallel {
            neighbours.rebuild_in_parallel(positions, label);
        } else {
            neighbours.rebuild(positions.iter().enumerate().map(|(row, &at)| {
                let (id, mask) = label(row);
                (id, at, mask)
            }));
        }

        sizes.clear();
        if let Some(footprint) = reader.footprint {
            sizes.resize(entities.len(), Vec2::MISSING);
            reader.source(footprint).attributes(footprint.index, entities, reader, Lane::Positions(sizes));
        }
        *max_radius = 0.0;
        let footprints = positions.iter().zip(&*sizes).map(|(&at, &size)| Footprint::new(at, size)).enumerate();
        sized.rebuild(footprints.filter(|(_, footprint)| footprint.has_size()).map(|(row, footprint)| {
            *max_radius = math::max(*max_radius, footprint.half_size.length());
            let (id, mask) = label(row);
            (id, footprint.centre, mask)
        }));
    }

    /// Where the entity in a slot is.
    #[inline]
    pub fn position(&self, slot: Slot) -> Vec2 {
        self.positions.get(slot.index()).copied().unwrap_or(Vec2::MISSING)
    }

    /// The ground that the entity in a slot covers.
    #[inline]
    pub fn footprint(&self, slot: Slot) -> Footprint {
        Footprint::new(self.position(slot), self.sizes.get(slot.index()).copied().unwrap_or(Vec2::ZERO))
    }

    /// The largest thing, other than `except`, that stands on the cell of a point. Both are in the grid's coordinates.
    pub fn standing_on(
        &self,
        point: Vec2,
        except: Entity,
        transform: MapTransform,
        entities: &Entities,
    ) -> Option<Footprint> {
        let mut largest: Option<Footprint> = None;
        self.sized.within(transform.to_world(point), self.max_radius + transform.cell_size(), u64::MAX, |it| {
            let Some(slot) = entities.slot(it.id).filter(|_| it.id != except) else { return };
            let footprint = transform.footprint_to_grid(self.footprint(slot));
            let is_larger = largest.is_none_or(|other| other.half_size.length() < footprint.half_size.length());
            if is_larger && Area::under(footprint).contains(Cell::at(point)) {
                largest = Some(footprint);
            }
        });
        largest
    }

    /// The bits of every side but one, and whether they leave that one out for certain.
    #[inline]
    pub(super) fn other_sides(&self, own: Entity) -> (u64, bool) {
        let all = u64::MAX << FIRST_SIDE_BIT;
        match self.known_sides.iter().position(|&side| side == own) {
            Some(index) => (all & !(1 << (FIRST_SIDE_BIT + index)), true),
            None => (all, self.known_sides.len() < SIDE_BITS - 1),
        }
    }
}

/// Replaces `known` with the first few sides, as many as can have a bit of their own.
fn list_sides(sides: impl Iterator<Item = Entity>, known: &mut Vec<Entity>) {
    let mut last = Entity::NONE;
    known.clear();
    for side in sides.filter(|&side| side != std::mem::replace(&mut last, side)) {
        if known.len() < SIDE_BITS - 1 && side_bit(known, side) == OVERFLOW_SIDES {
            known.push(side);
        }
    }
}

#[inline]
fn side_bit(known: &[Entity], side: Entity) -> u64 {
    if side == Entity::NONE {
        return 0;
    }
    known.iter().position(|&other| other == side).map_or(OVERFLOW_SIDES, |index| 1 << (FIRST_SIDE_BIT + index))
}
