//! The positions, sides and sizes of some kinds of entity, indexed by place.

mod members;
mod reading;
mod sides;

use warband_core::{Entity, Footprint, Slot, Vec2, lengthen, math, parallel};
use warband_expr::Address;
use warband_space::Neighbours;

pub(super) use self::members::MemberChanges;
use self::members::MemberRows;
use self::sides::SideBits;
use super::Proximity;
use super::index::STILL_OBJECTS;
use crate::WorldReader;

/// An entry's mask has this many bits for tags, then one for crowding, and then those for sides.
pub(super) const TAG_BITS: usize = 47;
/// The bit of those that keep their distance from each other.
pub const CROWDS: u64 = 1 << TAG_BITS;
/// The fewest entities that are worth a thread.
const LEAST_SHARE: usize = 8192;

/// One layer of the index. Its rows are its entities in order of slot, with a few vacant ones between them.
#[derive(Default)]
pub(super) struct Layer {
    pub(super) neighbours: Neighbours,
    /// Those that have a size, by the place of their middles.
    pub(super) sized: Neighbours,
    /// The furthest that the edge of any of them is from its middle.
    pub(super) max_radius: f32,
    pub(super) side_bits: SideBits,
    rows: MemberRows,
    positions: Vec<Vec2>,
    /// Empty unless something searches by side.
    sides: Vec<Entity>,
    /// Empty if the game has no footprints.
    sizes: Vec<Vec2>,
    /// The attribute `side`, if something searches by it.
    side: Option<Address>,
    /// What each thread found changed in its run of rows.
    found: Vec<Changed>,
    /// Of still objects: the row from which they are next checked, and one that was found to have changed.
    next_checked: usize,
    pub(super) changed_object: Option<Entity>,
}

#[derive(Clone, Copy, Default)]
struct Changed {
    positions: bool,
    sides: bool,
    sizes: bool,
    /// One entity that was found to have changed.
    example: Option<Entity>,
}

impl Changed {
    const ALL: Self = Self { positions: true, sides: true, sizes: true, example: None };

    fn union(self, other: Self) -> Self {
        Self {
            positions: self.positions | other.positions,
            sides: self.sides | other.sides,
            sizes: self.sizes | other.sizes,
            example: self.example.or(other.example),
        }
    }
}

impl Layer {
    /// Reads the world again. `in_parallel` must be false while other threads may be waiting for the layer.
    pub(super) fn update(&mut self, proximity: &Proximity, number: usize, reader: &WorldReader<'_>, in_parallel: bool) {
        let followed = self.follow_members(proximity, number, reader);
        let mut changed = followed.unwrap_or_else(|| {
            self.list_members(proximity, number, reader);
            Changed::ALL
        });
        let mut must_read = true;
        if number == STILL_OBJECTS && followed.is_some() {
            let checked = self.check_some(reader);
            self.changed_object = self.changed_object.or(checked.example);
            must_read = checked.example.is_some();
            changed = changed.union(checked);
        }
        if must_read {
            let least = if in_parallel { LEAST_SHARE } else { parallel::ALONE };
            changed = self.read(reader, 0..self.positions.len(), changed, least);
        }
        if changed.sides {
            let Self { neighbours, positions, sides, side_bits, .. } = self;
            neighbours.label(positions.len(), |_, masks| side_bits.mark(masks, sides));
        }
        if changed.sides || changed.positions {
            self.neighbours.place(&self.positions, in_parallel);
        }
        if changed.sizes || !self.sizes.is_empty() && (changed.sides || changed.positions) {
            self.index_sized();
        }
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
        self.positions.get(self.rows.of(slot)).copied()
    }

    /// The ground that the entity in a slot covers, if it is in this layer.
    #[inline]
    pub(super) fn footprint(&self, slot: Slot) -> Option<Footprint> {
        let row = self.rows.of(slot);
        Some(Footprint::new(*self.positions.get(row)?, self.sizes.get(row).copied().unwrap_or(Vec2::ZERO)))
    }
}

fn set_len<T: Clone>(column: &mut Vec<T>, len: usize, value: T) {
    column.truncate(len);
    lengthen(column, len, value);
}
