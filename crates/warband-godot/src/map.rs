//! The map, for a game that lets the stock motions find its routes.

use godot::prelude::*;
use warband::space::{Area, Cell, Grid, MapTransform, Terrain};

use crate::Fault;
use crate::node::Warband;
use crate::values::position;

#[godot_api(secondary)]
impl Warband {
    /// Gives the engine a map of open ground, this many cells wide and high, for routes, sight and influence.
    #[func]
    fn set_map(&self, size: Vector2i) -> bool {
        self.with_host(|host| Ok(host.engine.set_map(Grid::open(length(size.x)?, length(size.y)?)?)?)).is_some()
    }

    /// Says where the corner of cell (0, 0) is, and how wide a cell is. Default distances and speeds are in cells, so
    /// this scales them too, even if there is no map.
    #[func]
    fn set_map_transform(&self, origin: Variant, cell_size: f32) -> bool {
        let set = self.with_host(|host| {
            host.engine.set_map_transform(MapTransform::new(position(&origin)?, cell_size)?);
            Ok(())
        });
        set.is_some()
    }

    /// Covers a box of cells with `ground`, `road`, `rough`, `swamp`, `water`, `trees` or `wall`. Routes follow.
    #[func]
    fn set_terrain(&self, cells: Rect2i, terrain: String) -> bool {
        let set = self.with_host(|host| {
            let area =
                Area::new(Cell::new(cells.position.x, cells.position.y), length(cells.size.x)?, length(cells.size.y)?);
            Ok(host.engine.set_terrain(area, parse_terrain(&terrain)?)?)
        });
        set.is_some()
    }
}

fn length(cells: i32) -> Result<u32, Fault> {
    u32::try_from(cells).map_err(|_| format!("a size cannot be {cells} cells").into())
}

fn parse_terrain(name: &str) -> Result<Terrain, Fault> {
    let name = serde::de::value::StringDeserializer::<serde::de::value::Error>::new(name.trim().to_lowercase());
    Ok(serde::Deserialize::deserialize(name)?)
}
