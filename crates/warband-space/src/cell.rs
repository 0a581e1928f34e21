//! Cells, boxes of cells, and the cells that a straight line crosses.

use serde::{Deserialize, Serialize};
use warband_core::{Footprint, Vec2};

/// A square of a grid, one world unit wide: it covers `x..x + 1` and `y..y + 1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cell {
    /// The column, from the left.
    pub x: i32,
    /// The row, from the top.
    pub y: i32,
}

/// The steps to the four cells that share a side with a cell. Even ones lie along x.
pub(crate) const SIDES: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

impl Cell {
    /// A cell from its column and row.
    #[inline]
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The cell that holds a point. Missing and very distant points give a cell outside every map.
    #[inline]
    pub fn at(point: Vec2) -> Self {
        const FAR: i32 = 1 << 22;
        // Adding this constant leaves the nearest whole number in the low bits, which is much faster than a saturating
        // cast.
        const SHIFT: f32 = (3 * FAR) as f32;
        let floor = |v: f32| {
            let shifted = if v.abs() < FAR as f32 { v } else { -FAR as f32 } + SHIFT;
            shifted.to_bits() as i32 - SHIFT.to_bits() as i32 - i32::from(shifted - SHIFT > v)
        };
        Self::new(floor(point.x), floor(point.y))
    }

    /// The point in the middle of the cell.
    #[inline]
    pub fn centre(self) -> Vec2 {
        Vec2::new(self.x as f32 + 0.5, self.y as f32 + 0.5)
    }

    /// The cell this many columns and rows away.
    #[inline]
    #[must_use]
    pub const fn offset(self, (dx, dy): (i32, i32)) -> Self {
        Self::new(self.x.wrapping_add(dx), self.y.wrapping_add(dy))
    }
}

/// A box of cells, such as a building's footprint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Area {
    /// The top left cell.
    pub min: Cell,
    /// One past the last column and the last row.
    pub end: Cell,
}

impl Area {
    /// The box of this size whose top left cell is `min`.
    pub const fn new(min: Cell, width: u32, height: u32) -> Self {
        Self { min, end: Cell::new(min.x.saturating_add_unsigned(width), min.y.saturating_add_unsigned(height)) }
    }

    /// The box of this size whose middle is nearest to a point.
    pub fn around(centre: Vec2, width: u32, height: u32) -> Self {
        Self::new(Cell::at(centre - Vec2::new(width as f32 - 1.0, height as f32 - 1.0) * 0.5), width, height)
    }

    /// The cells that a thing stands on: as many as it is wide and high, and at least one.
    pub fn under(footprint: Footprint) -> Self {
        let cells = |half: f32| ((half * 2.0 + 0.5) as u32).clamp(1, crate::Grid::MAX_SIDE);
        Self::around(footprint.centre, cells(footprint.half_size.x), cells(footprint.half_size.y))
    }

    /// Whether the cell lies in the box.
    #[inline]
    pub fn contains(self, cell: Cell) -> bool {
        (self.min.x..self.end.x).contains(&cell.x) && (self.min.y..self.end.y).contains(&cell.y)
    }

    /// The box with this many more cells on every side.
    #[must_use]
    pub fn grown(self, by: u32) -> Self {
        let min = Cell::new(self.min.x.saturating_sub_unsigned(by), self.min.y.saturating_sub_unsigned(by));
        Self { min, end: Self::new(self.end, by, by).end }
    }

    /// The part of the box that lies in `other` too.
    #[must_use]
    pub fn within(self, other: Self) -> Self {
        Self {
            min: Cell::new(self.min.x.max(other.min.x), self.min.y.max(other.min.y)),
            end: Cell::new(self.end.x.min(other.end.x), self.end.y.min(other.end.y)),
        }
    }

    /// The cells, row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (self.min.y..self.end.y).flat_map(move |y| (self.min.x..self.end.x).map(move |x| Cell::new(x, y)))
    }
}

impl From<Cell> for Area {
    fn from(cell: Cell) -> Self {
        Self::new(cell, 1, 1)
    }
}

/// Whether `accept` holds for every cell after the first on the line between two points of a map.
///
/// A line through a corner touches the cells on both sides of it. Fixed-point arithmetic makes the answer the same in
/// both directions.
#[inline]
pub(crate) fn trace(from: Vec2, to: Vec2, mut accept: impl FnMut(Cell) -> bool) -> bool {
    const ONE: i64 = 1 << 12;
    // An odd fixed-point coordinate never lies on a cell border, so a line along a border stays in the cells that hold
    // its ends.
    let fixed = |v: f32| (v * ONE as f32) as i64 | 1;
    let (x, y) = (fixed(from.x), fixed(from.y));
    let (dx, dy) = (fixed(to.x) - x, fixed(to.y) - y);
    let to_border = |at: i64, delta: i64| if delta > 0 { ONE - at % ONE } else { at % ONE };
    let (step_x, step_y) = (dx.signum() as i32, dy.signum() as i32);
    let mut error = to_border(x, dx) * dy.abs() - to_border(y, dy) * dx.abs();
    let (mut cell, last) = (Cell::at(from), Cell::at(to));
    while cell != last {
        if error == 0 && !accept(cell.offset((step_x, 0))) {
            return false;
        }
        let along_x = error < 0;
        cell = cell.offset(if along_x { (step_x, 0) } else { (0, step_y) });
        error += if along_x { ONE * dy.abs() } else { -ONE * dx.abs() };
        if !accept(cell) {
            return false;
        }
    }
    true
}
