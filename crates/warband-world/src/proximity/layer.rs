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
/// Widens a search, so that rounding leaves out nothing that is exactly at its limit.
const ROUNDING_MARGIN: f32 = 1.001;

/// One layer of the index. Its rows are its entities in order of slot, with a few vacant ones between them.
#[derive(Default)]
pub(super) struct Layer {
    pub(super) neighbours: Neighbours,
    /// Those that have a size, by the place of their middles, unless most do.
    sized: Neighbours,
    sized_count: usize,
    /// The furthest that the edge of any of them is from its middle.
    max_radius: f32,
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
        if changed.sizes {
            self.measure_sizes();
        }
        if changed.sizes || self.has_sizes() && (changed.sides || changed.positions) {
            self.index_sized();
        }
    }

    fn measure_sizes(&mut self) {
        let footprints = self.sizes.iter().map(|&size| Footprint::new(Vec2::ZERO, size));
        self.sized_count = footprints.clone().filter(|footprint| footprint.has_size()).count();
        self.max_radius = footprints.map(|it| it.half_size.dot(it.half_size)).fold(0.0, math::max).sqrt();
    }

    fn index_sized(&mut self) {
        let rows = if self.has_few_sized() { self.sizes.len() } else { 0 };
        let Self { neighbours, sized, positions, sizes, .. } = self;
        let rows = (0..rows).filter(|&row| Footprint::new(positions[row], sizes[row]).has_size());
        sized.rebuild(rows.map(|row| (neighbours.ids()[row], positions[row], neighbours.masks()[row])));
    }

    /// Whether an index of just those with a size is worth building.
    #[inline]
    fn has_few_sized(&self) -> bool {
        self.sized_count <= self.neighbours.len() / 2
    }

    /// Whether anything in it has a size.
    #[inline]
    pub(super) fn has_sizes(&self) -> bool {
        self.sized_count > 0
    }

    /// An index that has all those with a size, and perhaps others.
    #[inline]
    pub(super) fn sized(&self) -> &Neighbours {
        if self.has_few_sized() { &self.sized } else { &self.neighbours }
    }

    /// How far from a footprint's middle the middle of anything in it may be, whose edge is within `radius` of its own.
    #[inline]
    pub(super) fn reach(&self, from: Footprint, radius: f32) -> f32 {
        (radius + self.max_radius + from.half_size.length()) * ROUNDING_MARGIN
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
