//! Maps of hexagons.

use serde::{Deserialize, Serialize};
use warband_core::Vec2;

use super::Graph;
use crate::{Cell, Surface};

/// A hexagon by column and row. Points are at the top, and odd rows lie half a hexagon further right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Hex {
    /// From the left.
    pub column: i32,
    /// From the top.
    pub row: i32,
}

impl Hex {
    /// A hexagon from its column and row.
    pub const fn new(column: i32, row: i32) -> Self {
        Self { column, row }
    }

    /// The six hexagons around this one.
    pub fn neighbours(self) -> [Self; 6] {
        let odd = self.row & 1;
        let steps = [(1, 0), (odd, 1), (odd - 1, 1), (-1, 0), (odd - 1, -1), (odd, -1)];
        steps.map(|(right, down)| Self::new(self.column.wrapping_add(right), self.row.wrapping_add(down)))
    }

    /// The number of steps to another hexagon.
    pub fn distance(self, other: Self) -> u64 {
        let slant = |hex: Self| i64::from(hex.column) - i64::from(hex.row >> 1);
        let across = slant(self) - slant(other);
        let down = i64::from(self.row) - i64::from(other.row);
        (across.unsigned_abs() + down.unsigned_abs() + (across + down).unsigned_abs()) / 2
    }

    /// The middle of the hexagon, where neighbours are one world unit apart.
    pub fn centre(self) -> Vec2 {
        Vec2::new(self.column as f32 + 0.5 * (self.row & 1) as f32, self.row as f32 * 0.75_f32.sqrt())
    }

    fn cell(self) -> Cell {
        Cell::new(self.column, self.row)
    }
}

/// A grid's cells read as hexagons, so that hex maps load, change and save as square ones do.
///
/// A step costs the mean cost of its two hexagons. Use a class of size 1.
#[derive(Clone, Copy)]
pub struct HexMap<'a>(pub &'a Surface);

impl Graph for HexMap<'_> {
    type Place = Hex;

    fn places(&self) -> u32 {
        self.0.places()
    }

    fn number(&self, hex: Hex) -> Option<u32> {
        self.0.number(hex.cell())
    }

    fn place(&self, number: u32) -> Hex {
        let Cell { x, y } = self.0.place(number);
        Hex::new(x, y)
    }

    fn links(&self, number: u32, mut visit: impl FnMut(u32, f64)) {
        let hex = self.place(number);
        let cost = |hex: Hex| f64::from(self.0.cost(hex.cell()));
        for next in hex.neighbours() {
            if let Some(number) = self.number(next).filter(|_| cost(hex) > 0.0) {
                visit(number, 0.5 * (cost(hex) + cost(next)));
            }
        }
    }

    fn estimate(&self, from: u32, to: u32) -> f64 {
        self.place(from).distance(self.place(to)) as f64 * f64::from(self.0.least_cost())
    }
}
