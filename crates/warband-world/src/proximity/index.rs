//! The positions and sides of the game's entities in one tick, indexed by place.

use warband_core::{Entity, Slot, Vec2, lengthen, parallel};
use warband_expr::{Address, Lane};
use warband_space::Neighbours;

use crate::WorldReader;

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
        let Self { neighbours, positions, sides, known_sides, sides_by_thread } = self;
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
    }

    /// Where the entity in a slot is.
    #[inline]
    pub fn position(&self, slot: Slot) -> Vec2 {
        self.positions.get(slot.index()).copied().unwrap_or(Vec2::MISSING)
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
