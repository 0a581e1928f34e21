//! The map.

use std::ffi::c_char;

use warband::Entity;
use warband::space::{Area, Cell, Grid, Terrain};

use crate::border::{choice, items, text};
use crate::explain::json;
use crate::handles::{WbEngine, with};
use crate::host::give_text;
use crate::result::{Failure, Fallible, WbResult};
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

fn terrain(number: i32) -> Fallible<Terrain> {
    use Terrain::{Ground, Road, Rough, Swamp, Trees, Wall, Water};
    choice(number, &[Ground, Road, Rough, Swamp, Water, Trees, Wall], "terrain")
}

/// Gives the engine a map, for routes, sight, cover and influence: a `WbTerrain` in each byte, row by row.
/// A cell is one world unit wide.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_map(
    engine: *mut WbEngine,
    width: u32,
    height: u32,
    cells: *const u8,
    count: usize,
) -> WbResult {
    with(engine, |host| {
        if u64::from(width) * u64::from(height) != count as u64 {
            return Err(Failure::invalid(format!("a map of {width} by {height} cannot have {count} cells")));
        }
        let cells = items(cells, count, "cells")?.iter().map(|&cell| terrain(cell.into()));
        let mut cells = cells.collect::<Fallible<Vec<_>>>()?.into_iter();
        let map = Grid::from_fn(width, height, |_| cells.next().unwrap_or_default()).map_err(Failure::invalid)?;
        Ok(host.run(|engine, _| engine.set_map(map))??)
    })
}

/// Gives the engine a map from the text of a Moving AI `.map` file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_parse_map(engine: *mut WbEngine, map: *const c_char) -> WbResult {
    with(engine, |host| {
        let map = Grid::parse(text(map, "map")?).map_err(Failure::invalid)?;
        Ok(host.run(|engine, _| engine.set_map(map))??)
    })
}

/// Covers a box of cells with a `WbTerrain`, as when a door moves or a building rises. Routes follow.
#[unsafe(no_mangle)]
pub extern "C" fn wb_set_terrain(
    engine: *mut WbEngine,
    x: i32,
    y: i32,
    width: u32,
    height: u32,
    terrain: i32,
) -> WbResult {
    with(engine, |host| {
        let (area, terrain) = (Area::new(Cell::new(x, y), width, height), self::terrain(terrain)?);
        Ok(host.run(|engine, _| engine.set_terrain(area, terrain))??)
    })
}

/// The points by which a stock motion is taking an agent on from `position`, as JSON: a list of `[x, y]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_route(
    engine: *mut WbEngine,
    agent: u64,
    position: WbVec2,
    text: *mut *const c_char,
) -> WbResult {
    give_text(engine, text, |host| json(&host.engine()?.route(Entity(agent), position.into())?))
}

/// Each side's influence of this name at a point, as JSON: a list of `[side, amount]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_influence(
    engine: *mut WbEngine,
    name: *const c_char,
    point: WbVec2,
    text: *mut *const c_char,
) -> WbResult {
    give_text(engine, text, |host| {
        json(&host.engine()?.influence(self::text(name, "name")?, point.into())?.collect::<Vec<_>>())
    })
}
