//! The bits of an entry's mask that say whose side it is on.

use warband_core::Entity;

use super::TAG_BITS;

const FIRST_SIDE_BIT: usize = TAG_BITS + 1;
const SIDE_BITS: usize = 64 - FIRST_SIDE_BIT;
/// The bit shared by all sides that were found after the other bits ran out.
const OVERFLOW_SIDES: u64 = 1 << 63;

/// Sides get their bits in the order of the first row that has each. How a search goes can depend on the bits, so they
/// must not depend on earlier ticks.
#[derive(Default)]
pub(in crate::proximity) struct SideBits {
    /// The sides that have a bit of their own, in order of bit.
    known: Vec<Entity>,
    first_rows: Vec<usize>,
}

impl SideBits {
    /// Whether no row has a side.
    #[inline]
    pub(in crate::proximity) fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    /// The bits of every side but one, and whether they leave that one out for certain.
    #[inline]
    pub(in crate::proximity) fn others(&self, own: Entity) -> (u64, bool) {
        let bit = self.known_bit(own);
        (u64::MAX << FIRST_SIDE_BIT & !bit, bit != 0 || self.known.len() < SIDE_BITS - 1)
    }

    /// Deals out the bits afresh, and gives each mask that of its row's side in place of any other.
    pub(super) fn mark(&mut self, masks: &mut [u64], sides: &[Entity]) {
        self.known.clear();
        self.first_rows.clear();
        // By a side's low bits: the last that had them, and its bit.
        let mut recent = [(Entity::NONE, 0); 2 * SIDE_BITS];
        for (row, (mask, &side)) in masks.iter_mut().zip(sides).enumerate() {
            let recent = &mut recent[side.0 as usize % (2 * SIDE_BITS)];
            if recent.0 != side {
                *recent = (side, self.deal(side, row));
            }
            *mask = *mask & !(u64::MAX << FIRST_SIDE_BIT) | recent.1;
        }
    }

    /// The bit of a row that has come to have this side, if [`mark`](Self::mark) is sure to deal the bits as they are.
    pub(super) fn after_change(&self, row: usize, side: Entity) -> Option<u64> {
        let comes_earlier = self.known.iter().zip(&self.first_rows).any(|(&it, &first)| it == side && first < row);
        (!self.first_rows.contains(&row) && (comes_earlier || side == Entity::NONE)).then(|| self.known_bit(side))
    }

    /// The bit of a side that has one of its own, or 0. Which side it is cannot be predicted, so this does not branch on it.
    #[inline]
    fn known_bit(&self, side: Entity) -> u64 {
        self.known.iter().rev().fold(0, |bits, &other| bits * 2 + u64::from(other == side)) << FIRST_SIDE_BIT
    }

    /// The bit of a row's side. A new side gets its own while there are bits left.
    fn deal(&mut self, side: Entity, row: usize) -> u64 {
        let bit = self.known_bit(side);
        if (bit != 0) | (side == Entity::NONE) {
            return bit;
        }
        if self.known.len() == SIDE_BITS - 1 {
            return OVERFLOW_SIDES;
        }
        self.known.push(side);
        self.first_rows.push(row);
        1 << (FIRST_SIDE_BIT + self.known.len() - 1)
    }
}
