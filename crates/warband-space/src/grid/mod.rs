//! The square map: its terrain, its classes of mover, and changes to it.

mod landscape;
mod saved;
mod terrain;
mod text;

use std::fmt;
use std::sync::Arc;

use warband_core::{Footprint, Vec2};

pub use landscape::Landscape;
pub use terrain::{Class, Mobility, Terrain};
pub use text::MapError;

use crate::cell::trace;
use crate::{Area, Cell, Surface};

/// A map of square cells. Everything outside it is wall. Clones share their memory until one is changed.
#[derive(Clone)]
pub struct Grid {
    width: u32,
    height: u32,
    terrain: Arc<Vec<Terrain>>,
    surfaces: Vec<Arc<Surface>>,
    revision: u64,
}

impl Grid {
    /// The most cells along either side.
    pub const MAX_SIDE: u32 = 8192;
    /// The most classes of mover.
    pub const MAX_CLASSES: usize = 16;

    /// A map of open ground.
    pub fn open(width: u32, height: u32) -> Result<Self, MapError> {
        Self::from_fn(width, height, |_| Terrain::Ground)
    }

    /// A map whose cells come from a function, which is called row by row.
    pub fn from_fn(width: u32, height: u32, terrain: impl FnMut(Cell) -> Terrain) -> Result<Self, MapError> {
        check_size(width, height)?;
        let terrain = Arc::new(Area::new(Cell::new(0, 0), width, height).cells().map(terrain).collect());
        let mut grid = Self { width, height, terrain, surfaces: Vec::new(), revision: 0 };
        grid.add_class(Mobility::default())?;
        Ok(grid)
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// All the cells.
    #[inline]
    pub fn area(&self) -> Area {
        Area::new(Cell::new(0, 0), self.width, self.height)
    }

    /// How many calls of [`Grid::set`] have changed the map.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// What covers a cell.
    #[inline]
    pub fn terrain(&self, cell: Cell) -> Terrain {
        if self.area().contains(cell) { self.terrain[self.index(cell)] } else { Terrain::Wall }
    }

    /// Whether nothing blocks sight between two points of the map. Their own cells do not count, so a building is seen.
    pub fn in_sight(&self, from: Vec2, to: Vec2) -> bool {
        let last = Cell::at(to);
        self.area().contains(Cell::at(from))
            && self.area().contains(last)
            && trace(from, to, |cell| cell == last || !self.terrain[self.index(cell)].blocks_sight())
    }

    /// Whether one thing sees the middle or the nearest edge of another. The cells that they stand on hide neither.
    pub fn in_sight_of(&self, from: Footprint, to: Footprint) -> bool {
        /// Keeps the end of the line inside the target's own cells.
        const INSIDE: f32 = 0.99;
        if !(from.has_size() || to.has_size()) {
            return self.in_sight(from.centre, to.centre);
        }
        let own = [from, to].map(Area::under);
        let is_clear = |cell| own.iter().any(|own| own.contains(cell)) || !self.terrain(cell).blocks_sight();
        let is_on_map = |point| self.area().contains(Cell::at(point));
        let inner = Footprint { half_size: to.half_size * INSIDE, ..to };
        let edge = from.centre + Footprint::from(from.centre).offset_to(inner);
        is_on_map(from.centre)
            && [to.centre, edge].into_iter().any(|end| is_on_map(end) && trace(from.centre, end, is_clear))
    }

    /// The class that moves like this, which is added unless the map has it already.
    pub fn add_class(&mut self, mobility: Mobility) -> Result<Class, MapError> {
        if let Some(known) = self.surfaces.iter().position(|surface| surface.mobility() == mobility) {
            return Ok(Class(known as u8));
        }
        if !(1..=16).contains(&mobility.size) {
            return Err(MapError::new(format!("a mover's size must be 1 to 16 cells, not {}", mobility.size)));
        }
        if self.surfaces.len() == Self::MAX_CLASSES {
            return Err(MapError::new(format!("a map has at most {} classes of mover", Self::MAX_CLASSES)));
        }
        self.surfaces.push(Arc::new(Surface::new(self.width, self.height, mobility, &self.terrain)));
        Ok(Class(self.surfaces.len() as u8 - 1))
    }

    /// The costs and connectivity of the map for one class of mover.
    ///
    /// # Panics
    /// If this map has no such class.
    #[inline]
    pub fn surface(&self, class: Class) -> &Surface {
        self.find_surface(class).expect("the class belongs to another grid")
    }

    /// The surface of [`Class::FOOT`].
    #[inline]
    pub fn foot(&self) -> &Surface {
        self.surface(Class::FOOT)
    }

    /// Sets the terrain of a cell or a box of cells, as when a door moves or a building rises. Cells outside the map
    /// stay wall.
    pub fn set(&mut self, area: impl Into<Area>, terrain: Terrain) {
        let area = area.into().within(self.area());
        if area.cells().all(|cell| self.terrain(cell) == terrain) {
            return;
        }
        for cell in area.cells() {
            let index = self.index(cell);
            Arc::make_mut(&mut self.terrain)[index] = terrain;
        }
        for surface in &mut self.surfaces {
            Arc::make_mut(surface).refresh(area, &self.terrain);
        }
        self.revision = self.revision.wrapping_add(1);
    }

    #[inline]
    pub(crate) fn find_surface(&self, class: Class) -> Option<&Surface> {
        self.surfaces.get(usize::from(class.0)).map(Arc::as_ref)
    }

    #[inline]
    fn index(&self, cell: Cell) -> usize {
        cell.y as usize * self.width as usize + cell.x as usize
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid").field("width", &self.width).field("height", &self.height).finish_non_exhaustive()
    }
}

pub(crate) fn check_size(width: u32, height: u32) -> Result<(), MapError> {
    if [width, height].iter().all(|side| (1..=Grid::MAX_SIDE).contains(side)) {
        return Ok(());
    }
    Err(MapError::new(format!("a map's sides must be 1 to {} cells, not {width} by {height}", Grid::MAX_SIDE)))
}
