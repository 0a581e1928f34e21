//! Seeded maps with obstacles.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::Random;

use super::{Grid, MapError, Terrain};
use crate::Cell;

/// What [`Grid::generate`] makes: open ground with outcrops of rock and patches of swamp.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Landscape {
    /// Columns, 1 to 8192. Default 128.
    pub width: u32,
    /// Rows, 1 to 8192. Default 128.
    pub height: u32,
    /// The same seed gives the same map.
    pub seed: u64,
    /// The share of cells that are wall, 0 to 1. From about 0.4 the map falls into separate regions. Default 0.15.
    pub obstacles: f32,
    /// The share of cells that are swamp, 0 to 1. Default 0.
    pub swamp: f32,
    /// The rough width of an obstacle, in cells, from 1. Default 12.
    pub feature_size: u32,
    /// Whether the map is the same after a half turn, so that neither side of a match is favoured.
    pub symmetric: bool,
}

impl Default for Landscape {
    fn default() -> Self {
        Self { width: 128, height: 128, seed: 0, obstacles: 0.15, swamp: 0.0, feature_size: 12, symmetric: false }
    }
}

impl Grid {
    /// Makes a map from a seed. Rock may enclose pockets of ground: place things with [`Surface::snap`](crate::Surface::snap).
    pub fn generate(landscape: &Landscape) -> Result<Self, MapError> {
        let &Landscape { width, height, obstacles, swamp, .. } = landscape;
        super::check_size(width, height)?;
        if !(obstacles >= 0.0 && swamp >= 0.0 && obstacles + swamp <= 1.0) {
            let found = format!("not {obstacles} and {swamp}");
            return Err(MapError::new(format!(
                "`obstacles` and `swamp` must be shares that sum to 1 or less, {found}"
            )));
        }
        if landscape.feature_size == 0 {
            return Err(MapError::new("`feature_size` must be at least 1".into()));
        }
        let swamp_below = landscape.quantile(swamp);
        let wall_from = landscape.quantile(1.0 - obstacles);
        Self::from_fn(width, height, |cell| match landscape.elevation(cell) {
            elevation if elevation >= wall_from => Terrain::Wall,
            elevation if elevation < swamp_below => Terrain::Swamp,
            _ => Terrain::Ground,
        })
    }
}

impl Landscape {
    /// The elevation that this share of the cells lies below, estimated from a sample.
    fn quantile(&self, share: f32) -> f32 {
        const SAMPLES: usize = 4096;
        let place = |key: Random| Cell::new(key.below(self.width) as i32, key.with(0).below(self.height) as i32);
        let mut sample: Vec<f32> = (0..SAMPLES).map(|n| self.elevation(place(Random::new(n as u64)))).collect();
        sample.sort_by(f32::total_cmp);
        match (share * SAMPLES as f32) as usize {
            0 => f32::NEG_INFINITY,
            rank => sample.get(rank).copied().unwrap_or(f32::INFINITY),
        }
    }

    fn elevation(&self, cell: Cell) -> f32 {
        let at = |cell| self.noise(cell, self.feature_size) + 0.25 * self.noise(cell, self.feature_size.div_ceil(3));
        let opposite = Cell::new(self.width as i32 - 1 - cell.x, self.height as i32 - 1 - cell.y);
        if self.symmetric { at(cell) + at(opposite) } else { at(cell) }
    }

    /// Value noise: random heights `spacing` cells apart, interpolated smoothly.
    fn noise(&self, cell: Cell, spacing: u32) -> f32 {
        let (x, y) = (cell.x as u32, cell.y as u32);
        let key = Random::new(self.seed).with(u64::from(spacing));
        let corner = |dx, dy| key.with(u64::from(x / spacing + dx) << 32 | u64::from(y / spacing + dy)).unit();
        let blend = |a: f32, b: f32, at: u32| {
            let t = (at % spacing) as f32 / spacing as f32;
            a + (b - a) * t * t * (3.0 - 2.0 * t)
        };
        blend(blend(corner(0, 0), corner(1, 0), x), blend(corner(0, 1), corner(1, 1), x), y)
    }
}
