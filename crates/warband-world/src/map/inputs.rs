//! The inputs and fetchers that ask about the map. They take and give the game's coordinates.

use warband_core::{Entity, Name, Type, Value, Vec2, math};
use warband_expr::{Accepts, Address, Context, Contexts, Filtered, Key, Query, Signature, Vocabulary, Word};
use warband_space::{Area, Cell, Class, Flank, Formation, FormationShape, MapTransform, Site, Spots, Surface};

use super::{WorldMap, layout};
use crate::{SystemId, SystemInputs, WorldReader};

const IN_SIGHT: u32 = 0;
const REACHABLE: u32 = 1;
const OPEN_GROUND: u32 = 2;
const FORMATION: u32 = 3;
const WALKING_DISTANCE: u32 = 4;
const CELL_SIZE: u32 = 5;
const CAN_APPROACH: u32 = 6;
const ALONG_ROUTE: u32 = 7;
const REGION_CENTRE: u32 = 8;

const ADJACENT: u32 = 0;
const COVER: u32 = 1;
const FLANKS: u32 = 2;
const SITES: u32 = 3;
const REGIONS: u32 = 4;
const CHOKEPOINTS: u32 = 5;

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

/// A place is reachable if a move with this `stop_distance`, in cells, would get there.
const STOP_DISTANCE: f32 = 0.5;
/// How far a fetcher looks for spots by default, and at most, in cells.
const DEFAULT_RANGE: f32 = 12.0;
const MAX_RANGE: f32 = 256.0;

impl WorldMap {
    /// Adds the inputs and fetchers that ask about the map.
    pub fn declare(vocabulary: &mut Vocabulary) {
        use Type::{Bool, Number, Position};
        let source = SystemId::WorldMap.source();
        let mut of_agent = |name, index, gives: Type, params: fn(&mut Signature) -> &mut Signature| {
            vocabulary.stock(Word::Input, name, Signature::attribute(source, index, gives), |it| _ = params(it));
        };
        of_agent("in_sight", IN_SIGHT, Bool, |it| it.param("place", Accepts::Place));
        of_agent("reachable", REACHABLE, Bool, |it| it.param("place", Accepts::Place));
        of_agent("walking_distance", WALKING_DISTANCE, Number, |it| it.param("place", Accepts::Place));
        of_agent("open_ground", OPEN_GROUND, Position, |it| it.param("place", Position));
        of_agent("region_centre", REGION_CENTRE, Position, |it| it.param("place", Position));
        of_agent("can_approach", CAN_APPROACH, Bool, |it| it.param("place", Accepts::Place).param("range", Number));
        of_agent("along_route", ALONG_ROUTE, Position, |it| {
            it.param("place", Accepts::Place).param("range", Number).param("distance", Number)
        });

        let input = |index, gives: Type| Signature { gives: Some(gives.into()), ..Signature::new(source, index) };
        vocabulary.stock(Word::Input, "map.cell_size", input(CELL_SIZE, Number), |_| {});
        vocabulary.list("formation", SHAPES.map(|(name, ..)| name));
        vocabulary.stock(Word::Input, "formation", input(FORMATION, Position), |signature| {
            signature.param("shape", Accepts::name("formation")).param("index", Number).param("count", Number);
            signature.param("centre", Position).param("facing", Position).optional("spacing", Number, Value::Missing);
            signature.optional("mover", Type::Id, Value::Missing);
        });

        let fetcher = |index| Signature::new(source, index);
        vocabulary.stock(Word::Fetcher, "adjacent", fetcher(ADJACENT), |_| {});
        vocabulary.stock(Word::Fetcher, "cover", fetcher(COVER), |signature| {
            spot_params(signature).param("from", Position);
        });
        vocabulary.stock(Word::Fetcher, "flanks", fetcher(FLANKS), |signature| {
            signature.param("enemy", Position).optional("facing", Position, Value::Missing);
            signature.optional("range", Number, Value::Missing).optional("angle", Number, 75.0);
        });
        vocabulary.stock(Word::Fetcher, "sites", fetcher(SITES), |signature| {
            spot_params(signature).optional("size", Number, 2.0).optional("margin", Number, 1.0);
        });
        vocabulary.stock(Word::Fetcher, "regions", fetcher(REGIONS), |signature| {
            signature.optional("spacing", Number, Value::Missing);
        });
        vocabulary.stock(Word::Fetcher, "chokepoints", fetcher(CHOKEPOINTS), |signature| {
            signature.optional("bordering", Position, Value::Missing);
        });
    }

    fn class_of(&self, agent: Entity, reader: &WorldReader<'_>) -> Class {
        let entities = reader.entities;
        entities.slot(agent).map_or(Class::FOOT, |slot| self.class(entities.kind_id(slot)))
    }

    fn formation(&self, args: &[Value], reader: &WorldReader<'_>) -> Option<Vec2> {
        let &(.., shape) = SHAPES.iter().find(|&&(_, name, _)| name == args[0].name())?;
        let (index, count) = (args[1].some()?.number() as u32, args[2].some()?.number() as u32);
        let formation = Formation { shape, spacing: cells_or(args[5], self.transform, Formation::default().spacing) };
        let centre = self.transform.to_grid(args[3].some()?.position());
        let facing = args[4].position();
        if let Some(grid) = &self.grid {
            let surface = grid.surface(self.class_of(args[6].id(), reader));
            return Some(self.transform.to_world(formation.slot_on(surface, index, count, centre, facing)));
        }
        let slot = self.transform.to_world(formation.slot(index, count, centre, facing));
        let open =
            |input: Address| reader.source(input).input(input.index, &[Value::Missing, slot.into()], reader).some();
        Some(self.games_open_ground.and_then(open).map_or(slot, Value::position))
    }
}

/// The game's own input of this name, if it has one that takes an entity and a position.
pub(super) fn games_own(name: &str, vocabulary: &Vocabulary) -> Option<Address> {
    let input = vocabulary.get(Word::Input, name)?;
    let types = input.params.iter().map(|param| param.accepts.type_of());
    let fits = input.address.source == SystemId::Game.source() && types.eq([Some(Type::Id), Some(Type::Position)]);
    fits.then_some(input.address)
}

/// A length in the game's units as cells, or `default` cells if it is missing.
fn cells_or(length: Value, transform: MapTransform, default: f32) -> f32 {
    length.some().map_or(default, |length| length.number() / transform.cell_size())
}

/// The parameters of a fetcher of spots, which [`spots`] reads.
pub(crate) fn spot_params(signature: &mut Signature) -> &mut Signature {
    signature.optional("range", Type::Number, Value::Missing);
    signature.optional("count", Type::Number, 8.0).optional("spacing", Type::Number, 0.0)
}

/// What a fetcher of spots is asked for. The ranges are in cells.
pub(crate) fn spots(query: &Query<'_>, transform: MapTransform, default_range: f32, max_range: f32) -> Spots {
    let args = query.args();
    Spots {
        radius: math::clamp(cells_or(args.at(0), transform, default_range), 0.0, max_range),
        count: args.at(1).number() as u32,
        spacing: math::max(cells_or(args.at(2), transform, 0.0), 0.0),
    }
}

/// The middle of the open cell that stands for a point, such as a squad's centre that has fallen inside a rock.
pub(crate) fn nearest_open_ground(surface: &Surface, point: Vec2) -> Vec2 {
    const REACH: f32 = 8.0;
    surface.nearest_open(point, REACH, None).unwrap_or(Vec2::MISSING)
}

impl SystemInputs for WorldMap {
    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        match index {
            CELL_SIZE => return self.transform.cell_size().into(),
            FORMATION => return self.formation(args, reader).into(),
            _ => {}
        }
        let agent = args[0].id();
        let ends @ [body, target] = [reader.footprint_of(agent), reader.footprint_of_place(args[1])];
        if body.centre.is_missing() || target.centre.is_missing() {
            return Value::Missing;
        }
        let surface = self.grid.as_ref().map(|grid| grid.surface(self.class_of(agent, reader)));
        let range = || math::max(cells_or(args[2], self.transform, 0.0), STOP_DISTANCE);
        match (index, surface) {
            (IN_SIGHT, _) => self.sees(body, args[1].id(), target.centre, reader).into(),
            (REACHABLE, _) => {
                surface.is_none_or(|surface| self.walk(surface, ends, STOP_DISTANCE, reader).is_some()).into()
            }
            (WALKING_DISTANCE, Some(surface)) => {
                let walk = self.walk(surface, ends, STOP_DISTANCE, reader);
                walk.and_then(|walk| Some(walk.length(surface)? * self.transform.cell_size())).into()
            }
            (WALKING_DISTANCE, None) => body.distance(target).into(),
            (CAN_APPROACH, Some(surface)) => self.walk(surface, ends, range(), reader).is_some().into(),
            (CAN_APPROACH, None) => self.games_reachable.map_or(true.into(), |input| {
                reader.source(input).input(input.index, &[agent.into(), target.centre.into()], reader)
            }),
            (ALONG_ROUTE, _) => {
                let distance = math::max(args[3].some().map_or(0.0, Value::number), 0.0);
                let Some(surface) = surface else {
                    return (body.centre + (target.centre - body.centre).limited(distance)).into();
                };
                let walk = self.walk(surface, ends, range(), reader);
                let point = walk.and_then(|walk| walk.point_after(distance / self.transform.cell_size(), surface));
                point.map(|point| self.transform.to_world(point)).into()
            }
            (REGION_CENTRE, _) => {
                let centre = surface.and_then(|it| layout::region_centre(it, self.transform.to_grid(target.centre)));
                centre.map(|centre| self.transform.to_world(centre)).into()
            }
            (_, Some(surface)) => {
                let [here, place] = ends.map(|end| self.transform.to_grid(end.centre));
                let open = surface.nearest_open(place, MAX_RANGE, surface.region(nearest_open_ground(surface, here)));
                open.map(|open| if open == place { target.centre } else { self.transform.to_world(open) }).into()
            }
            (_, None) => target.centre.into(),
        }
    }

    fn fetch(&self, index: u32, query: &Query<'_>, reader: &WorldReader<'_>, out: &mut Contexts) -> Filtered {
        let transform = self.transform;
        let centre = transform.to_grid(query.centre());
        let args = query.args();
        let mut found = Vec::new();
        if let Some(grid) = &self.grid {
            let class = self.class_of(query.agent(), reader);
            let surface = grid.surface(class);
            let point = |index| transform.to_grid(args.at(index).position());
            let from = || nearest_open_ground(surface, centre);
            let spots = || spots(query, transform, DEFAULT_RANGE, MAX_RANGE);
            let cell_size = transform.cell_size();
            let mut list = |at, amount: f32| {
                out.push(Context::from(transform.to_world(at)).with(Key::Amount, amount));
            };
            match index {
                REGIONS => {
                    let spacing = args.at(0).some().map(|spacing| spacing.number() / cell_size);
                    layout::regions(surface, spacing, |at, cells| list(at, cells * cell_size * cell_size));
                }
                CHOKEPOINTS => {
                    let bordering = args.at(0).some().map(|_| point(0));
                    layout::chokepoints(surface, bordering, |at, width| list(at, width * cell_size));
                }
                ADJACENT => surface.adjacent_cells(centre, &mut found),
                COVER => spots().cover(grid, class, from(), point(3), &mut found),
                FLANKS => {
                    let distance =
                        math::clamp(cells_or(args.at(2), transform, Flank::default().distance), 0.0, MAX_RANGE);
                    let flank = Flank { distance, angle: args.at(3).number() };
                    flank.spots(grid, class, from(), point(0), args.at(1).position(), &mut found);
                }
                _ => {
                    let cells = |index, least| (args.at(index).number() as u16).clamp(least, MAX_RANGE as u16);
                    let site = Site { width: cells(3, 1), height: cells(3, 1), margin: cells(4, 0) };
                    spots().building_sites(surface, centre, &site, &mut found);
                }
            }
        } else if index == ADJACENT && !centre.is_missing() {
            let here = Cell::at(centre);
            found.extend(Area::from(here).grown(1).cells().filter(|&cell| cell != here).map(Cell::centre));
        }
        out.extend(found.into_iter().map(|spot| transform.to_world(spot)));
        Filtered::No
    }
}
