//! Bit masks of the cells of one sector. A flood fill advances all of its cells by a step at once.

use std::array::from_fn;

use crate::Cell;

/// The side of a sector, in cells.
pub(crate) const SECTOR: i32 = 16;

/// Some of a sector's cells. Cells are given in map coordinates, of which only the place within the sector counts.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct SectorMask(pub(crate) [u16; SECTOR as usize]);

impl SectorMask {
    pub(crate) fn of(cells: impl IntoIterator<Item = Cell>) -> Self {
        let mut shape = Self::default();
        cells.into_iter().for_each(|cell| shape.0[(cell.y & 15) as usize] |= 1 << (cell.x & 15));
        shape
    }

    #[inline]
    pub(crate) fn contains(&self, cell: Cell) -> bool {
        self.0[(cell.y & 15) as usize] >> (cell.x & 15) & 1 == 1
    }

    #[inline]
    pub(crate) fn combine(&self, other: &Self, rows: impl Fn(u16, u16) -> u16) -> Self {
        Self(from_fn(|y| rows(self.0[y], other.0[y])))
    }

    /// These cells and those beside them, as far as they lie in `bounds`.
    #[inline]
    pub(crate) fn spread(&self, bounds: &Self) -> Self {
        let mut padded = [0; SECTOR as usize + 2];
        padded[1..=SECTOR as usize].copy_from_slice(&self.0);
        Self(from_fn(|y| (padded[y] | padded[y + 2] | self.0[y] | self.0[y] << 1 | self.0[y] >> 1) & bounds.0[y]))
    }

    /// All of `bounds` that is connected to these cells.
    pub(crate) fn flood(mut self, bounds: &Self) -> Self {
        loop {
            let next = self.spread(bounds);
            if next == self {
                return self;
            }
            self = next;
        }
    }

    /// The cells, row by row, in the sector whose top left cell is `origin`.
    pub(crate) fn cells(self, origin: Cell) -> impl Iterator<Item = Cell> {
        (0..SECTOR).zip(self.0).flat_map(move |(y, mut row)| {
            std::iter::from_fn(move || {
                let x = (row != 0).then(|| row.trailing_zeros() as i32)?;
                row &= row - 1;
                Some(origin.offset((x, y)))
            })
        })
    }
}
