//! Setting and reading the map, routes and influence.

use warband_core::{Entity, Vec2};
use warband_expr::World;
use warband_space::{Area, Grid, MapTransform, Terrain};

use crate::recording::Call;
use crate::{Engine, Error, Steer};

/// The map.
impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// Gives the engine a map, for routes, sight, cover and influence. It is saved with the engine.
    pub fn set_map(&mut self, map: Grid) -> Result<(), Error> {
        self.log(|| Call::SetMap(std::borrow::Cow::Borrowed(&map)));
        self.state.isolated(|state| state.systems.map.set_grid(map)).map_err(|error| Error::invalid(error.message))?;
        self.state.systems.motion.forget_routes();
        self.state.systems.influence.clear();
        Ok(())
    }

    /// Says where the map lies in the game's world, and how large a cell is. By default it begins at zero and a cell is
    /// one unit wide. Default distances and speeds are in cells, so this scales them too, even if there is no map.
    pub fn set_map_transform(&mut self, transform: MapTransform) {
        self.log(|| Call::SetMapTransform(transform));
        self.state.systems.map.set_transform(transform);
        self.state.systems.motion.forget_routes();
    }

    /// Converts between the game's coordinates and those of the [map](Self::map).
    pub fn map_transform(&self) -> MapTransform {
        self.state.systems.map.transform()
    }

    /// The map, if it has one.
    pub fn map(&self) -> Option<&Grid> {
        self.state.systems.map.grid()
    }

    /// Changes a cell or a box of cells, as when a door moves or a building rises. Routes follow.
    pub fn set_terrain(&mut self, area: impl Into<Area>, terrain: Terrain) -> Result<(), Error> {
        let area = area.into();
        self.log(|| Call::SetTerrain(area, terrain));
        let has_map = self.state.isolated(|state| state.systems.map.set_terrain(area, terrain));
        if has_map { Ok(()) } else { Err(Error::invalid("the engine has no map")) }
    }

    /// The points by which a stock motion is taking an agent on from `position`, as far as its route is known.
    pub fn route(&self, agent: Entity, position: Vec2) -> Result<Vec<Vec2>, Error> {
        Ok(self.state.systems.motion.route(
            self.state.slot(agent)?,
            position,
            &self.state.entities,
            &self.state.systems.map,
        ))
    }

    /// Where one tick of steering takes an agent that is at `from`, sliding along what it cannot cross on the map. It is
    /// for a game with no physics of its own.
    pub fn step(&self, steer: &Steer, from: Vec2) -> Vec2 {
        let step = steer.velocity / self.config().rate.0 as f32;
        let map = &self.state.systems.map;
        let Some((grid, slot)) = map.grid().and_then(|grid| Some((grid, self.state.entities.slot(steer.agent)?)))
        else {
            return from + step;
        };
        let transform = map.transform();
        let surface = grid.surface(map.class(self.state.entities.kind_id(slot)));
        transform.to_world(surface.slide(transform.to_grid(from), step / transform.cell_size()))
    }

    /// Each side's influence of this name at a point, in order of side.
    pub fn influence(&self, name: &str, point: Vec2) -> Result<impl Iterator<Item = (Entity, f32)>, Error> {
        let name = self.state.entities.rules().program.vocabulary().name("influence", name)?;
        Ok(self.state.systems.influence.at(name, self.map_transform().to_grid(point)))
    }
}
