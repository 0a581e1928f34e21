//! The map, and where it lies in the game's world.

mod inputs;
mod layout;
mod walks;

use std::sync::Arc;

use warband_core::{Entity, Footprint, Vec2};
use warband_space::{Approach, Area, Cell, Class, Grid, MapError, MapTransform, Mobility, Surface, Terrain};

pub(crate) use self::inputs::{nearest_open_ground, spot_params, spots};
use crate::{KindId, System, SystemId, WorldReader, decode, encode};

/// The system that holds the map, if the game has given one. Without one, all is open ground.
#[derive(Clone, Default)]
pub struct WorldMap {
    /// By kind.
    mobilities: Arc<Vec<Mobility>>,
    classes: Arc<Vec<Class>>,
    grid: Option<Grid>,
    transform: MapTransform,
    /// The game's own `open_ground`, which keeps formations out of its obstacles when there is no map.
    games_open_ground: Option<warband_expr::Address>,
    /// The game's own `reachable`, which answers `can_approach` when there is no map.
    games_reachable: Option<warband_expr::Address>,
}

impl WorldMap {
    /// Starts without a map. `mobilities` is indexed by kind.
    pub fn new(mobilities: Vec<Mobility>, vocabulary: &warband_expr::Vocabulary) -> Self {
        Self {
            mobilities: Arc::new(mobilities),
            games_open_ground: inputs::games_own("open_ground", vocabulary),
            games_reachable: inputs::games_own("reachable", vocabulary),
            ..Self::default()
        }
    }

    /// The map.
    #[inline]
    pub fn grid(&self) -> Option<&Grid> {
        self.grid.as_ref()
    }

    /// Takes a map, and adds to it the classes of mover that the specs have.
    pub fn set_grid(&mut self, mut grid: Grid) -> Result<(), MapError> {
        let classes = self.mobilities.iter().map(|&mobility| grid.add_class(mobility));
        self.classes = Arc::new(classes.collect::<Result<_, _>>()?);
        self.grid = Some(grid);
        Ok(())
    }

    /// Where the map lies in the game's world.
    #[inline]
    pub fn transform(&self) -> MapTransform {
        self.transform
    }

    /// Moves or scales the map.
    pub fn set_transform(&mut self, transform: MapTransform) {
        self.transform = transform;
    }

    /// Changes cells of the map. Returns whether there is a map.
    pub fn set_terrain(&mut self, area: Area, terrain: Terrain) -> bool {
        self.grid.as_mut().map(|grid| grid.set(area, terrain)).is_some()
    }

    /// Whether nothing on the map hides an entity at a place, or the place itself if the entity is none.
    #[inline]
    pub fn sees(&self, from: Footprint, entity: Entity, place: Vec2, reader: &WorldReader<'_>) -> bool {
        let Some(grid) = &self.grid else { return true };
        grid.in_sight(self.transform.to_grid(from.centre), self.transform.to_grid(place))
            || (reader.footprint.is_some() && self.sees_edge(grid, from, reader.footprint_at(entity, place), reader))
    }

    #[inline(never)]
    fn sees_edge(&self, grid: &Grid, from: Footprint, to: Footprint, reader: &WorldReader<'_>) -> bool {
        let [from, to] = [from, to].map(|end| self.transform.footprint_to_grid(end));
        let to = or_building(to, grid.foot(), |point| self.building_at(point, reader));
        (from.has_size() || to.has_size()) && grid.in_sight_of(from, to)
    }

    /// The thing that stands on a point. Both are in the grid's coordinates.
    fn building_at(&self, point: Vec2, reader: &WorldReader<'_>) -> Option<Footprint> {
        reader.footprint?;
        reader.proximity.ensure_index(reader).standing_on(point, Entity::NONE, self.transform, reader.entities)
    }

    /// How a kind moves on the map.
    #[inline]
    pub fn class(&self, kind: KindId) -> Class {
        self.classes.get(kind.index()).copied().unwrap_or(Class::FOOT)
    }

    /// Restores what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), String> {
        let grid: Option<Grid>;
        (grid, self.transform) = decode(saved)?;
        grid.map_or(Ok(()), |grid| self.set_grid(grid).map_err(|error| error.to_string()))
    }
}

/// A target, or if it is a bare point in a wall, the building that stands there.
pub fn or_building(
    target: Footprint,
    surface: &Surface,
    building_at: impl FnOnce(Vec2) -> Option<Footprint>,
) -> Footprint {
    let is_in_wall = !target.has_size() && !surface.is_open(Cell::at(target.centre));
    is_in_wall.then(|| building_at(target.centre)).flatten().unwrap_or(target)
}

/// Where a body heads to bring its edge within `range` of a target's, if it can. All is in the grid's coordinates.
pub fn approach(surface: &Surface, body: Footprint, target: Footprint, range: f32) -> Option<Approach> {
    surface.approach(body.centre, target.grown_by(body), range, surface.reach(target))
}

impl System for WorldMap {
    fn id(&self) -> SystemId {
        SystemId::WorldMap
    }

    fn save(&self) -> Vec<u8> {
        encode(&(&self.grid, self.transform))
    }

    fn layout(&self) -> u32 {
        2
    }

    /// Layout 1 had only the grid.
    fn upgrade(&self, _: u32, saved: &[u8]) -> Result<Vec<u8>, String> {
        Ok([saved, &encode(&MapTransform::default())].concat())
    }
}
