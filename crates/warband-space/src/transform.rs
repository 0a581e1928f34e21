//! Where a grid lies in the game's world.

use serde::{Deserialize, Serialize};
use warband_core::{Footprint, Vec2};

use crate::{Cell, MapError};

/// Converts between a game's coordinates and a grid's, in which a cell is 1 wide and cell (0, 0) begins at zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(Vec2, f32)", into = "(Vec2, f32)")]
pub struct MapTransform {
    origin: Vec2,
    cell_size: f32,
}

impl Default for MapTransform {
    fn default() -> Self {
        Self { origin: Vec2::ZERO, cell_size: 1.0 }
    }
}

impl MapTransform {
    /// `origin` is the corner of cell (0, 0) that has the least coordinates. `cell_size` is the side of a cell in the
    /// game's units, from 0.000001 to 1,000,000.
    pub fn new(origin: Vec2, cell_size: f32) -> Result<Self, MapError> {
        if !(origin.x.is_finite() && origin.y.is_finite()) {
            return Err(MapError::new(format!("a map's origin must be finite, not [{}, {}]", origin.x, origin.y)));
        }
        if !(1e-6..=1e6).contains(&cell_size) {
            return Err(MapError::new(format!("a cell's size must be 0.000001 to 1000000, not {cell_size}")));
        }
        Ok(Self { origin, cell_size })
    }

    /// The side of a cell, in the game's units.
    #[inline]
    pub fn cell_size(self) -> f32 {
        self.cell_size
    }

    /// A point of the game's world, in the grid's coordinates.
    #[inline]
    pub fn to_grid(self, point: Vec2) -> Vec2 {
        (point - self.origin) / self.cell_size
    }

    /// A box of the game's world, in the grid's coordinates.
    #[inline]
    pub fn footprint_to_grid(self, footprint: Footprint) -> Footprint {
        Footprint { centre: self.to_grid(footprint.centre), half_size: footprint.half_size / self.cell_size }
    }

    /// A point of the grid, in the game's coordinates.
    #[inline]
    pub fn to_world(self, point: Vec2) -> Vec2 {
        point * self.cell_size + self.origin
    }

    /// The cell that holds a point of the game's world.
    pub fn cell_at(self, point: Vec2) -> Cell {
        Cell::at(self.to_grid(point))
    }
}

impl TryFrom<(Vec2, f32)> for MapTransform {
    type Error = MapError;

    fn try_from((origin, cell_size): (Vec2, f32)) -> Result<Self, MapError> {
        Self::new(origin, cell_size)
    }
}

impl From<MapTransform> for (Vec2, f32) {
    fn from(transform: MapTransform) -> Self {
        (transform.origin, transform.cell_size)
    }
}
