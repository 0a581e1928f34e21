//! The map, and the inputs and fetchers that ask about it.

use std::sync::Arc;

use warband_core::{Entity, Name, Type, Value, Vec2, math};
use warband_expr::{Accepts, Contexts, Filtered, Query, Signature, Source, Vocabulary, Word};
use warband_space::{
    Area, Cell, Class, Flank, Formation, FormationShape, Grid, MapError, Mobility, Region, Site, Spots, Surface,
    Terrain,
};

use crate::{KindId, System, SystemId, SystemInputs, WorldReader, decode, encode};

const IN_SIGHT: u32 = 0;
const REACHABLE: u32 = 1;
const OPEN_GROUND: u32 = 2;
const FORMATION: u32 = 3;

const ADJACENT: u32 = 0;
const COVER: u32 = 1;
const FLANKS: u32 = 2;
const SITES: u32 = 3;

const SHAPES: [(&str, Name, FormationShape); 5] = [
    shape("line", FormationShape::Line),
    shape("column", FormationShape::Column),
    shape("wedge", FormationShape::Wedge),
    shape("circle", FormationShape::Circle),
    shape("block", FormationShape::Block),
];

const fn shape(name: &str, shape: FormationShape) -> (&str, Name, FormationShape) {
    (name, Name::new(name), shape)
}

/// The farthest that a fetcher looks for spots, in cells.
const MAX_RANGE: f32 = 256.0;

/// The system that holds the map, if the game has given one. Without one, all is open ground.
#[derive(Clone, Default)]
pub struct WorldMap {
    /// By kind.
    mobilities: Arc<Vec<Mobility>>,
    classes: Arc<Vec<Class>>,
    grid: Option<Grid>,
}

impl WorldMap {
    /// Adds the inputs `in_sight`, `reachable`, `open_ground` and `formation`, and the fetchers `adjacent`, `cover`,
    /// `flanks` and `sites`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        use Type::{Bool, Number, Position};
        for (name, index, gives) in
            [("in_sight", IN_SIGHT, Bool), ("reachable", REACHABLE, Bool), ("open_ground", OPEN_GROUND, Position)]
        {
            vocabulary.stock(
                Word::Input,
                name,
                Signature::attribute(SystemId::WorldMap.source(), index, gives),
                |signature| {
                    signature.param("place", Position);
                },
            );
        }
        vocabulary.list("formation", SHAPES.map(|(name, ..)| name));
        let formation =
            Signature { gives: Some(Position.into()), ..Signature::new(SystemId::WorldMap.source(), FORMATION) };
        vocabulary.stock(Word::Input, "formation", formation, |signature| {
            signature.param("shape", Accepts::name("formation")).param("index", Number).param("count", Number);
            signature.param("centre", Position).param("facing", Position).optional("spacing", Number, 1.5);
        });
        let fetcher = |index| Signature::new(SystemId::WorldMap.source(), index);
        vocabulary.stock(Word::Fetcher, "adjacent", fetcher(ADJACENT), |_| {});
        vocabulary.stock(Word::Fetcher, "cover", fetcher(COVER), |signature| {
            spot_params(signature, 12.0).param("from", Position);
        });
        vocabulary.stock(Word::Fetcher, "flanks", fetcher(FLANKS), |signature| {
            signature.param("enemy", Position).optional("facing", Position, Value::Missing);
            signature.optional("range", Number, 8.0).optional("angle", Number, 75.0);
        });
        vocabulary.stock(Word::Fetcher, "sites", fetcher(SITES), |signature| {
            spot_params(signature, 12.0).optional("size", Number, 2.0).optional("margin", Number, 1.0);
        });
    }

    /// Starts without a map. `mobilities` is indexed by kind.
    pub fn new(mobilities: Vec<Mobility>) -> Self {
        Self { mobilities: Arc::new(mobilities), ..Self::default() }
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

    /// Changes cells of the map. Returns whether there is a map.
    pub fn set_terrain(&mut self, area: Area, terrain: Terrain) -> bool {
        self.grid.as_mut().map(|grid| grid.set(area, terrain)).is_some()
    }

    /// Whether nothing on the map blocks sight between two points.
    #[inline]
    pub fn in_sight(&self, from: Vec2, to: Vec2) -> bool {
        self.grid.as_ref().is_none_or(|grid| grid.in_sight(from, to))
    }

    /// How a kind moves on the map.
    #[inline]
    pub fn class(&self, kind: KindId) -> Class {
        self.classes.get(kind.index()).copied().unwrap_or(Class::FOOT)
    }

    fn class_of(&self, agent: Entity, reader: &WorldReader<'_>) -> Class {
        let entities = reader.entities;
        entities.slot(agent).map_or(Class::FOOT, |slot| self.class(entities.kind_id(slot)))
    }

    fn surface_of(&self, agent: Entity, reader: &WorldReader<'_>) -> Option<&Surface> {
        Some(self.grid.as_ref()?.surface(self.class_of(agent, reader)))
    }

    fn formation(&self, args: &[Value]) -> Option<Vec2> {
        let &(.., shape) = SHAPES.iter().find(|&&(_, name, _)| name == args[0].name())?;
        let (index, count) = (args[1].some()?.number() as u32, args[2].some()?.number() as u32);
        let formation = Formation { shape, spacing: args[5].number() };
        let centre = args[3].some()?.position();
        let facing = args[4].position();
        Some(match &self.grid {
            Some(grid) => formation.slot_on(grid.foot(), index, count, centre, facing),
            None => formation.slot(index, count, centre, facing),
        })
    }

    /// Restores what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), String> {
        decode::<Option<Grid>>(saved)?.map_or(Ok(()), |grid| self.set_grid(grid).map_err(|error| error.to_string()))
    }
}

/// The parameters of a fetcher of spots, which [`spots`] reads.
pub(crate) fn spot_params(signature: &mut Signature, range: f32) -> &mut Signature {
    signature.optional("range", Type::Number, range).optional("count", Type::Number, 8.0).optional(
        "spacing",
        Type::Number,
        0.0,
    )
}

pub(crate) fn spots(query: &Query<'_>, max_range: f32) -> Spots {
    let number = |index| math::max(query.args().at(index).number(), 0.0);
    Spots { radius: math::min(number(0), max_range), count: number(1) as u32, spacing: number(2) }
}

/// The middle of the open cell that stands for a point, such as a squad's centre that has fallen inside a rock.
pub(crate) fn nearest_open_ground(surface: &Surface, point: Vec2) -> Vec2 {
    const REACH: f32 = 8.0;
    surface.nearest_open(point, REACH, None).unwrap_or(Vec2::MISSING)
}

#[inline]
fn region_near(surface: &Surface, point: Vec2) -> Option<Region> {
    surface.region(point).or_else(|| surface.region(nearest_open_ground(surface, point)))
}

impl SystemInputs for WorldMap {
    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        if index == FORMATION {
            return self.formation(args).into();
        }
        let (agent, place) = (args[0].id(), args[1].position());
        let here = reader.position_of(agent);
        if here.is_missing() || place.is_missing() {
            return Value::Missing;
        }
        match (index, self.surface_of(agent, reader)) {
            (IN_SIGHT, _) => self.in_sight(here, place).into(),
            (REACHABLE, surface) => {
                let joins =
                    |surface| region_near(surface, here).is_some_and(|it| region_near(surface, place) == Some(it));
                surface.is_none_or(joins).into()
            }
            (_, Some(surface)) => surface.nearest_open(place, MAX_RANGE, region_near(surface, here)).into(),
            (_, None) => place.into(),
        }
    }

    fn fetch(&self, index: u32, query: &Query<'_>, reader: &WorldReader<'_>, out: &mut Contexts) -> Filtered {
        let centre = query.centre();
        let args = query.args();
        let mut found = Vec::new();
        let Some(grid) = self.grid.as_ref() else {
            if index == ADJACENT && !centre.is_missing() {
                let here = Cell::at(centre);
                out.extend(Area::from(here).grown(1).cells().filter(|&cell| cell != here).map(Cell::centre));
            }
            return Filtered::No;
        };
        let class = self.class_of(query.agent(), reader);
        let surface = grid.surface(class);
        match index {
            ADJACENT => surface.adjacent_cells(centre, &mut found),
            COVER => spots(query, MAX_RANGE).cover(
                grid,
                class,
                nearest_open_ground(surface, centre),
                args.at(3).position(),
                &mut found,
            ),
            FLANKS => {
                let flank =
                    Flank { distance: math::clamp(args.at(2).number(), 0.0, MAX_RANGE), angle: args.at(3).number() };
                flank.spots(
                    grid,
                    class,
                    nearest_open_ground(surface, centre),
                    args.at(0).position(),
                    args.at(1).position(),
                    &mut found,
                );
            }
            _ => {
                let cells = |index, least| (args.at(index).number() as u16).clamp(least, MAX_RANGE as u16);
                let site = Site { width: cells(3, 1), height: cells(3, 1), margin: cells(4, 0) };
                spots(query, MAX_RANGE).building_sites(surface, centre, &site, &mut found);
            }
        }
        out.extend(found);
        Filtered::No
    }
}

impl System for WorldMap {
    fn id(&self) -> SystemId {
        SystemId::WorldMap
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.grid)
    }
}
