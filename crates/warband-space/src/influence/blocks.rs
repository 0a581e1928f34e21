//! A coarse view of a grid: square blocks of cells, linked where a mover can cross between them.

use std::f64::consts::SQRT_2;
use std::num::NonZeroU16;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use warband_core::Vec2;

use crate::{Cell, Graph, Surface};

const RIGHT: u8 = 1;
const DOWN: u8 = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct BlockGraph {
    side: NonZeroU16,
    columns: NonZeroU16,
    /// Whether each block is open to the right and downwards.
    open: Vec<u8>,
}

impl BlockGraph {
    pub(super) fn new(surface: &Surface, side: u16) -> Self {
        let (side, columns, count) = shape(surface, side);
        let mut blocks = Self { side, columns, open: vec![0; count] };
        blocks.update_links(surface, 0..blocks.places());
        blocks
    }

    /// Whether the blocks have this side length, and cover the surface exactly.
    pub(super) fn cover(&self, surface: &Surface, side: u16) -> bool {
        (self.side, self.columns, self.open.len()) == shape(surface, side)
    }

    pub(super) fn side(&self) -> f32 {
        self.side.get().into()
    }

    #[inline]
    pub(super) fn at(&self, point: Vec2) -> Cell {
        Cell::at(point / self.side())
    }

    /// Updates which borders of these blocks can be crossed, from the surface as it is now.
    pub(super) fn update_links(&mut self, surface: &Surface, numbers: Range<u32>) {
        let side = i32::from(self.side.get());
        for number in numbers {
            let block = self.place(number);
            let corner = Cell::new(block.x.wrapping_mul(side), block.y.wrapping_mul(side));
            let crosses = |cell: Cell, step| surface.is_open(cell) && surface.is_open(cell.offset(step));
            let right = (0..side).any(|y| crosses(corner.offset((side - 1, y)), (1, 0)));
            let down = (0..side).any(|x| crosses(corner.offset((x, side - 1)), (0, 1)));
            self.open[number as usize] = u8::from(right) * RIGHT + u8::from(down) * DOWN;
        }
    }
}

/// The side of a block, and how many columns and blocks cover a surface.
fn shape(surface: &Surface, side: u16) -> (NonZeroU16, NonZeroU16, usize) {
    let side = NonZeroU16::new(side).unwrap_or(NonZeroU16::MIN);
    let count = |cells: i32| (cells as u16).div_ceil(side.get());
    let columns = NonZeroU16::new(count(surface.area().end.x)).unwrap_or(NonZeroU16::MIN);
    (side, columns, usize::from(columns.get()) * usize::from(count(surface.area().end.y)))
}

impl Graph for BlockGraph {
    type Place = Cell;

    fn places(&self) -> u32 {
        self.open.len() as u32
    }

    #[inline]
    fn number(&self, block: Cell) -> Option<u32> {
        let columns = u64::from(self.columns.get());
        let number = u64::from(block.y as u32) * columns + u64::from(block.x as u32);
        (u64::from(block.x as u32) < columns && number < self.open.len() as u64).then_some(number as u32)
    }

    #[inline]
    fn place(&self, number: u32) -> Cell {
        let columns = u32::from(self.columns.get());
        Cell::new((number % columns) as i32, (number / columns) as i32)
    }

    #[inline]
    fn links(&self, number: u32, mut visit: impl FnMut(u32, f64)) {
        // Blocks at the right edge are never open to the right, so a step left cannot wrap round.
        let is_open = |number: u32, way: u8| self.open.get(number as usize).is_some_and(|open| open & way != 0);
        let across = |from: u32, step: i32, way: u8| {
            let to = from.wrapping_add_signed(step);
            is_open(if step > 0 { from } else { to }, way).then_some(to)
        };
        let columns = i32::from(self.columns.get());
        let beside = [1, -1].map(|step| across(number, step, RIGHT));
        beside.into_iter().flatten().for_each(|to| visit(to, 1.0));
        for down in [columns, -columns] {
            let Some(below) = across(number, down, DOWN) else { continue };
            visit(below, 1.0);
            for (beside, step) in beside.into_iter().zip([1, -1]) {
                if let Some(corner) =
                    beside.and_then(|beside| across(beside, down, DOWN)).and(across(below, step, RIGHT))
                {
                    visit(corner, SQRT_2);
                }
            }
        }
    }
}
