//! The map, routes and influence maps.

use std::ffi::c_char;

use warband::Entity;
use warband::space::{Area, Cell, Grid, MapTransform, Terrain};

use crate::explain::json;
use crate::handles::{WbEngine, with_engine};
use crate::outputs::with_text_output;
use crate::pointers::{enum_value, slice, text};
use crate::result::{CallError, CallResult, WbResult};
use crate::values::WbVec2;

/// What covers a cell of the map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
#[allow(dead_code, reason = "C passes it as a number, which is checked")]
pub enum WbTerrain {
    /// Open ground.
    Ground = 0,
    /// A road.
    Road = 1,
    /// Broken ground.
    Rough = 2,
    /// Swamp.
    Swamp = 3,
    /// Water.
    Water = 4,
    /// Trees, which block sight.
    Trees = 5,
    /// Rock, a building or a shut door, which blocks sight and every mover.
    Wall = 6,
}

fn terrain(number: i32) -> CallResult<Terrain> {
    use Terrain::{Ground, Road, Rough, Swamp, Trees, Wall, Water};
    enum_value(number, &[Ground, Road, Rough, Swamp, Water, Trees, Wall], "terrain")
}

/// Gives the engine a map, for routes, sight, cover and influence: a `WbTerrain` in each byte, row by row.
#[cfg_attr(false, csharp = "(width: int, height: int, cells)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_map(
    engine: *mut WbEngine,
    width: u32,
    height: u32,
    cells: *const u8,
    count: usize,
) -> WbResult {
    with_engine(engine, |instance| {
        if u64::from(width) * u64::from(height) != count as u64 {
            return Err(CallError::invalid(format!("a map of {width} by {height} cannot have {count} cells")));
        }
        let cells = slice(cells, count, "cells")?.iter().map(|&cell| terrain(cell.into()));
        let mut cells = cells.collect::<CallResult<Vec<_>>>()?.into_iter();
        let map = Grid::from_fn(width, height, |_| cells.next().unwrap_or_default()).map_err(CallError::invalid)?;
        Ok(instance.run(|engine, _| engine.set_map(map))??)
    })
}

/// Says where the map lies in the game's world: the corner of cell (0, 0), and the side of a cell. By default they are
/// zero and 1. Default distances and speeds are in cells, so this scales them too, even if there is no map.
#[unsafe(no_mangle)]
pub extern "C" fn wb_set_map_transform(engine: *mut WbEngine, origin: WbVec2, cell_size: f32) -> WbResult {
    with_engine(engine, |instance| {
        let transform = MapTransform::new(origin.into(), cell_size).map_err(CallError::invalid)?;
        instance.engine()?.set_map_transform(transform);
        Ok(())
    })
}

/// Gives the engine a map from the text of a Moving AI `.map` file.
#[cfg_attr(false, csharp = "(map as text)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_parse_map(engine: *mut WbEngine, map: *const c_char) -> WbResult {
    with_engine(engine, |instance| {
        let map = Grid::parse(text(map, "map")?).map_err(CallError::invalid)?;
        Ok(instance.run(|engine, _| engine.set_map(map))??)
    })
}

/// Covers a box of cells with a `WbTerrain`, as when a door moves or a building rises. Routes are updated.
#[cfg_attr(false, csharp = "(x, y, width: int, height: int, terrain)")]
#[unsafe(no_mangle)]
pub extern "C" fn wb_set_terrain(
    engine: *mut WbEngine,
    x: i32,
    y: i32,
    width: u32,
    height: u32,
    terrain: i32,
) -> WbResult {
    with_engine(engine, |instance| {
        let area = Area::new(Cell::new(x, y), width, height);
        let terrain = self::terrain(terrain)?;
        Ok(instance.run(|engine, _| engine.set_terrain(area, terrain))??)
    })
}

/// The waypoints that a stock motion will take an agent through from `position`, as JSON: a list of `[x, y]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_route(
    engine: *mut WbEngine,
    agent: u64,
    position: WbVec2,
    text: *mut *const c_char,
) -> WbResult {
    with_text_output(engine, text, |instance| json(&instance.engine()?.route(Entity(agent), position.into())?))
}

/// Each side's influence of this name at a point, as JSON: a list of `[side, amount]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_influence(
    engine: *mut WbEngine,
    name: *const c_char,
    point: WbVec2,
    text: *mut *const c_char,
) -> WbResult {
    with_text_output(engine, text, |instance| {
        json(&instance.engine()?.influence(self::text(name, "name")?, point.into())?.collect::<Vec<_>>())
    })
}
