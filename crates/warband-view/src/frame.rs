//! One tick of the map, in bytes that the page reads as typed arrays. `page/frame.js` is the other end.
//!
//! Little-endian: the header's length (u32), the header (JSON, padded to a multiple of 8 with the length), an id
//! for each entity (u64), a row for each (f32), three f32 for each cell of influence, and a byte for each of terrain.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use warband::space::Cell;
use warband::{Channel, Context, Engine, Entity, Event, Reason, Started, Tick, Value, Vec2, math};

use crate::{Game, Replay, label, notes};

/// How many routes a frame has, besides the selected agent's.
const ROUTES: usize = 400;
/// The most cells along a side at which influence and terrain are sampled.
const INFLUENCE_SIDE: u32 = 128;
const TERRAIN_SIDE: u32 = 2048;
/// Stands for no word and no row.
const NONE: f32 = -1.0;

#[derive(Deserialize)]
pub(crate) struct FrameQuery {
    pub(crate) tick: Tick,
    /// Tells the pages that are open apart.
    #[serde(default)]
    pub(crate) tab: u32,
    /// Whether to show the actions that are chosen in this tick, as the inspector does. It costs a copy of the game.
    #[serde(default)]
    decided: bool,
    /// The `terrain` of the frame that the page has, which need not be sent again.
    terrain: Option<String>,
    /// The name of the influence to sample.
    influence: Option<String>,
    /// Left, top, right and bottom, with commas between, of the area whose routes to send.
    routes: Option<String>,
    /// An agent whose route to send wherever it is.
    selected: Option<String>,
}

/// Texts, by the numbers that stand for them in rows.
#[derive(Default)]
struct StringTable<'a> {
    list: IndexSet<Cow<'a, str>>,
    sides: HashMap<Entity, f32>,
}

impl<'a> StringTable<'a> {
    fn number(&mut self, word: Option<&'a str>) -> f32 {
        word.map_or(NONE, |word| self.list.insert_full(word.into()).0 as f32)
    }

    fn side(&mut self, game: &impl Game, side: Option<Entity>) -> f32 {
        let Some(side) = side else { return NONE };
        *self.sides.entry(side).or_insert_with(|| self.list.insert_full(label(game, side).into()).0 as f32)
    }
}

/// The engine once the frame's tick has run, and the first action that each agent started in it.
struct DecidedTick<G: Game> {
    engine: Engine<G::World, G::Command>,
    started: HashMap<Entity, Started>,
    /// Those whose action was given up.
    stopped: HashSet<Entity>,
}

impl<G: Game> DecidedTick<G> {
    /// There is none at the end of a run.
    fn after(game: &G) -> Option<Self> {
        let (engine, report) = game.rehearse()?;
        let mut started = HashMap::new();
        let mut stopped = HashSet::new();
        for event in report.events() {
            match event {
                Event::Started(start) => _ = started.entry(start.agent).or_insert(*start),
                Event::Stopped(stop) if matches!(stop.reason, Reason::Pointless | Reason::Withdrawn) => {
                    _ = stopped.insert(stop.agent)
                }
                _ => {}
            }
        }
        Some(Self { engine, started, stopped })
    }
}

struct FrameWriter<'a, G: Game> {
    game: &'a G,
    decided: Option<&'a DecidedTick<G>>,
    entities: Vec<Entity>,
    rows: HashMap<Entity, usize>,
    words: StringTable<'a>,
}

pub(crate) fn encode(replay: &Replay<impl Game>, version: u64, query: &FrameQuery) -> Vec<u8> {
    let game = replay.game();
    let mut body = Vec::new();
    let decided = (query.decided && game.now() == replay.aim()).then(|| DecidedTick::after(game)).flatten();
    let mut writer = FrameWriter::new(game, decided.as_ref());
    writer.write_entities(&mut body);
    let influence = query.influence.as_ref().and_then(|name| writer.write_influence(name, &mut body));
    let terrain = format!("{version}.{}", game.grid().map_or(0, |grid| grid.revision()));
    let transform = game.engine().map_transform();
    let cells = (query.terrain.as_ref() != Some(&terrain)).then(|| write_terrain(game, &mut body));
    let header = json!({
        "version": version,
        "tick": game.now(),
        "aim": replay.aim(),
        "area": replay.area(),
        "origin": transform.to_world(Vec2::ZERO),
        "cell_size": transform.cell_size(),
        "recording": game.recorded().map(|recorded| notes::around(recorded, replay)),
        "reached": replay.reached(),
        "end": replay.end(),
        "first_seen": replay.lifetimes().first_seen,
        "count": writer.entities.len(),
        "words": writer.words.list,
        "routes": writer.routes(query),
        "influence": influence,
        "terrain": terrain,
        "cells": cells,
    });
    let mut header = header.to_string().into_bytes();
    header.resize((header.len() + 4).next_multiple_of(8) - 4, b' ');
    [&(header.len() as u32).to_le_bytes()[..], &header, &body].concat()
}

impl<'a, G: Game> FrameWriter<'a, G> {
    fn new(game: &'a G, decided: Option<&'a DecidedTick<G>>) -> Self {
        let groups = game.engine().entities().filter(|entity| entity.is_made());
        let entities: Vec<_> = game.entities().into_iter().chain(groups).collect();
        let rows = entities.iter().copied().zip(0..).collect();
        Self { game, decided, entities, rows, words: StringTable::default() }
    }

    fn write_entities(&mut self, body: &mut Vec<u8>) {
        self.entities.iter().for_each(|entity| body.extend_from_slice(&entity.0.to_le_bytes()));
        let [facing, health, max_health] =
            ["facing", "health", "max_health"].map(|name| self.game.attribute(name, &self.entities));
        for index in 0..self.entities.len() {
            let value = |column: &[Option<Value>]| column[index].unwrap_or(Value::Missing);
            let health = value(&health).number() / value(&max_health).number();
            let row = self.row(self.entities[index], value(&facing).position(), health);
            body.extend_from_slice(row.map(f32::to_le_bytes).as_flattened());
        }
    }

    fn row(&mut self, entity: Entity, facing: Vec2, health: f32) -> [f32; 16] {
        let engine = self.game.engine();
        let game = self.game;
        let at = game.position(entity);
        let is_agent = engine.kind(entity).is_some_and(|kind| engine.specs().definitions().brains.contains_key(kind));
        let superiors = std::iter::successors(Some(entity), |&below| engine.owner(below));
        let side = self.words.side(game, superiors.map(|it| game.side(it)).find_map(Entity::some));
        let (action, target) = self.action(entity).unzip();
        let order = engine.orders(entity).first().copied();
        let aim = order.map_or(Vec2::MISSING, |order| self.aim(&order.context));
        let [name, kind, action, colour, order] = [
            game.name(entity),
            game.kind(entity).or(engine.kind(entity)),
            action,
            engine.colour(entity),
            order.map(|order| engine.text(order.name)),
        ]
        .map(|word| self.words.number(word));
        let [owner, target] = [engine.owner(entity), target]
            .map(|other| other.and_then(|other| self.rows.get(&other)).map_or(NONE, |&row| row as f32));
        let is_agent = f32::from(is_agent);
        let heading = math::atan2(facing.y, facing.x);
        let is_side = f32::from(game.side(entity) == entity);
        [
            at.x, at.y, heading, health, is_agent, is_side, name, kind, side, action, colour, order, aim.x, aim.y,
            owner, target,
        ]
    }

    /// An agent's innermost state or else its first action, and that action's target.
    fn action(&self, agent: Entity) -> Option<(&'a str, Entity)> {
        let before = self.game.engine();
        let start = self.decided.and_then(|decided| Some((decided.started.get(&agent)?, &decided.engine)));
        let has_stopped = self.decided.is_some_and(|decided| decided.stopped.contains(&agent));
        let engine = self.decided.filter(|_| has_stopped || start.is_some()).map_or(before, |it| &it.engine);
        let running = engine.running(agent).next();
        // An action can start and end in one tick.
        let brief = start
            .filter(|(start, _)| running.is_none_or(|it| it.started != before.now() && start.channel == Channel::MAIN));
        if let Some((start, _)) = brief {
            return Some((engine.text(start.action), start.context.target));
        }
        running.map(|running| (engine.states(agent).last().unwrap_or(running.action), running.context.target))
    }

    fn aim(&self, context: &Context) -> Vec2 {
        if context.place.is_missing() { self.game.position(context.target) } else { context.place }
    }

    /// Each as its agent's row and its points.
    fn routes(&self, query: &FrameQuery) -> Vec<Json> {
        let engine = self.game.engine();
        let game = self.game;
        let route = |&entity: &Entity| {
            let points = engine.route(entity, game.position(entity)).ok().filter(|points| !points.is_empty())?;
            Some(json!([self.rows.get(&entity)?, points]))
        };
        let selected = query.selected.as_ref().and_then(|id| id.parse().ok());
        let mut routes: Vec<_> = selected.iter().filter_map(route).collect();
        let area: Vec<f32> = query.routes.iter().flat_map(|area| area.split(',')).flat_map(str::parse).collect();
        if let [left, top, right, bottom] = area[..] {
            let is_inside = |at: Vec2| (left..=right).contains(&at.x) && (top..=bottom).contains(&at.y);
            let seen = self.entities.iter().filter(|&&it| Some(it) != selected && is_inside(game.position(it)));
            routes.extend(seen.filter_map(route).take(ROUTES));
        }
        routes
    }

    /// For each cell: the strongest side, its influence, and that of the next. Gives the columns, rows and cell size.
    fn write_influence(&mut self, name: &str, body: &mut Vec<u8>) -> Option<[u32; 3]> {
        let engine = self.game.engine();
        let game = self.game;
        let [columns, rows, step] = lattice(self.game, INFLUENCE_SIDE);
        for (x, y) in (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))) {
            let point = engine.map_transform().to_world(Vec2::new((x * step) as f32 + 0.5, (y * step) as f32 + 0.5));
            let mut first = (Entity::NONE, 0.0);
            let mut second = 0.0;
            for (side, amount) in engine.influence(name, point).ok()? {
                second = math::max(math::min(amount.abs(), first.1), second);
                first = if amount.abs() > first.1 { (side, amount.abs()) } else { first };
            }
            let cell = [self.words.side(game, first.0.some()), first.1, second];
            body.extend_from_slice(cell.map(f32::to_le_bytes).as_flattened());
        }
        Some([columns, rows, step])
    }
}

/// Gives the columns, rows and cell size.
fn write_terrain(game: &impl Game, body: &mut Vec<u8>) -> [u32; 3] {
    let [columns, rows, step] = lattice(game, TERRAIN_SIDE);
    if let Some(grid) = game.grid() {
        let cells =
            (0..rows).flat_map(|y| (0..columns).map(move |x| Cell { x: (x * step) as i32, y: (y * step) as i32 }));
        body.extend(cells.map(|cell| grid.terrain(cell) as u8));
    }
    [columns, rows, step]
}

/// The columns, rows and cell size that cover the map with at most `side` each way. Open ground has no cells.
fn lattice(game: &impl Game, side: u32) -> [u32; 3] {
    let (width, height) = game.grid().map_or((0, 0), |grid| (grid.width(), grid.height()));
    let step = width.max(height).div_ceil(side).max(1);
    [width.div_ceil(step), height.div_ceil(step), step]
}
