//! A grid in a snapshot: runs of terrain and the classes. Everything else follows from those.

use std::iter::repeat_n;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Grid, MapError, Mobility, Terrain};

#[derive(Serialize, Deserialize)]
struct SavedGrid {
    width: u32,
    height: u32,
    runs: Vec<(Terrain, u32)>,
    classes: Vec<Mobility>,
    revision: u64,
}

impl SavedGrid {
    fn restore(self) -> Result<Grid, MapError> {
        let cells: u64 = self.runs.iter().map(|&(_, length)| u64::from(length)).sum();
        if cells != u64::from(self.width) * u64::from(self.height) {
            return Err(MapError::new(format!("a map of {} by {} cannot have {cells} cells", self.width, self.height)));
        }
        let mut terrain = self.runs.iter().flat_map(|&(terrain, length)| repeat_n(terrain, length as usize));
        let mut grid = Grid::from_fn(self.width, self.height, |_| terrain.next().unwrap_or_default())?;
        for mobility in self.classes {
            grid.add_class(mobility)?;
        }
        grid.revision = self.revision;
        Ok(grid)
    }
}

impl Serialize for Grid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let runs = self.terrain.chunk_by(PartialEq::eq).map(|run| (run[0], run.len() as u32)).collect();
        let classes = self.surfaces.iter().map(|surface| surface.mobility()).collect();
        SavedGrid { width: self.width, height: self.height, runs, classes, revision: self.revision }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        SavedGrid::deserialize(deserializer)?.restore().map_err(D::Error::custom)
    }
}
