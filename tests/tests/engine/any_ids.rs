//! One small game makes the same decisions whatever its ids look like, and however it stores its attributes.

use std::collections::HashMap;

use warband::{Command, Config, Engine, Entity, Random, Registry, Specs, Status, Value, Vec2};
use warband_tests::Trial;

/// Ties go by id and random numbers are keyed by it, so this has neither.
const SPECS: &str = r#"{
  "variables": {"grudge": "id"},
  "senses": {"eyes": {"range": 12, "period": 0}},
  "expressions": {"health": "self.health"},
  "actions": {
    "strike": {"contexts": "rivals", "margin": 0,
               "considerations": [{"input": "target.health", "hi_mark": 100}, {"input": "distance(target)", "hi_mark": 200, "curve": "antilinear"}],
               "do": {"priority": [{"if": "health < 40", "steps": [{"store": {"grudge": "target"}}, "jab"]}, "swing"]}},
    "avenge": {"priority": 2, "contexts": {"fetch": "seen", "only": "hostile", "nearest": 1},
               "considerations": ["grudge.health < 15", "idol.health > 50"], "do": "jab"}},
  "brains": {"fighter": {"think": 0, "senses": ["eyes"], "attitudes": {"other_sides": "hostile"}, "actions": ["strike", "avenge"]}}}"#;

const UNITS: usize = 600;

/// The id of a unit in one of its lives.
type IdStyle = fn(u64, u64) -> u64;

const DENSE: IdStyle = |unit, _| unit;
const GENERATIONAL: IdStyle = |unit, life| life << 32 | unit;
/// As Unity's instance ids, from -2 down.
const NEGATIVE: IdStyle = |unit, life| (-2 - 2 * (life * UNITS as u64 + unit) as i64) as u64;
/// As Godot's: a flag, a validator, and a slot in the low 24 bits.
const VALIDATED: IdStyle = |unit, life| 1 << 63 | (life * UNITS as u64 + unit + 1) << 24 | unit;
/// Many have the same low 32 bits.
const POINTERS: IdStyle = |unit, life| 0x7F00_9000_0000 + ((life * UNITS as u64 + unit) << 29);

#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Closures,
    IndexedColumns,
    ListedColumns,
    /// Every row moves in every tick.
    ShuffledColumns,
}

#[derive(Default)]
struct Arena {
    ids: Vec<Entity>,
    positions: Vec<Vec2>,
    healths: Vec<f32>,
    sides: Vec<Entity>,
    idols: Vec<Entity>,
    rivals: Vec<Vec<Entity>>,
    rows: HashMap<Entity, usize>,
}

impl Arena {
    fn registry(storage: Storage) -> Registry<Self> {
        let mut registry = Registry::<Self>::new();
        if storage == Storage::Closures {
            registry.attribute("position", |arena, of| Some(arena.positions[*arena.rows.get(&of)?]));
            registry.attribute("health", |arena, of| Some(arena.healths[*arena.rows.get(&of)?]));
            registry.attribute("side", |arena, of| Some(arena.sides[*arena.rows.get(&of)?]));
            registry.attribute("idol", |arena, of| Some(arena.idols[*arena.rows.get(&of)?]));
            registry.fetcher("rivals", |arena, me, _, out| out.extend_from_slice(&arena.rivals[arena.rows[&me]]));
        } else {
            registry.positions(|arena| &arena.positions);
            registry.column("health", |arena| &arena.healths);
            registry.column("side", |arena| &arena.sides);
            registry.column("idol", |arena| &arena.idols);
            registry.lists("rivals", |arena| &arena.rivals);
        }
        if matches!(storage, Storage::ListedColumns | Storage::ShuffledColumns) {
            registry.row_ids(|arena| &arena.ids);
        }
        ["jab", "swing"].into_iter().for_each(|name| _ = registry.handler(name, |_, _, _| Status::Done));
        registry
    }

    /// The arena in one tick. `known` is the id that the others have for each unit, which may be stale.
    fn new(ids: &[Entity], known: &[Entity], tick: u64, storage: Storage) -> Self {
        let shift = if storage == Storage::ShuffledColumns { 7 * tick as usize } else { 0 };
        let mut arena = Self::default();
        for unit in (0..UNITS).map(|row| (row + shift) % UNITS) {
            let dice = Random::new(unit as u64);
            arena.rows.insert(ids[unit], arena.ids.len());
            arena.ids.push(ids[unit]);
            arena.positions.push([0, 1].map(|axis| dice.with(axis).between(0.0, 140.0)).into());
            arena.healths.push(dice.with(2).with(tick / 2).between(1.0, 100.0));
            arena.sides.push(Entity::named(["red", "blue"][unit % 2]));
            arena.idols.push(known[(unit + 1) % UNITS]);
            arena.rivals.push((1..=12).map(|step| known[(unit + step * step) % UNITS]).collect());
        }
        arena
    }
}

/// Each call that starts: its tick, handler, agent and target. With `keeps_dead_ids`, the game goes on handing the engine
/// the ids of the despawned, and otherwise it hands over none for them.
fn play(style: IdStyle, storage: Storage, keeps_dead_ids: bool) -> Vec<(u64, String, usize, usize)> {
    let specs = Specs::parse(SPECS, &Arena::registry(storage)).unwrap_or_else(|errors| panic!("{errors}"));
    let mut engine = Engine::new(specs, Config::default());
    let mut ids: Vec<_> = (0..UNITS as u64).map(|unit| Entity(style(unit, 0))).collect();
    let mut known = ids.clone();
    ids.iter().for_each(|&id| engine.spawn(id, "fighter").unwrap());
    let mut calls = Vec::new();
    for tick in 0..10 {
        let replaced = Random::new(tick).below(UNITS as u32) as usize;
        let dead = std::mem::replace(&mut ids[replaced], Entity(style(replaced as u64, tick + 1)));
        engine.despawn(dead).unwrap();
        engine.spawn(ids[replaced], "fighter").unwrap();
        known[replaced] = if keeps_dead_ids { dead } else { Entity::NONE };
        let arena = Arena::new(&ids, &known, tick, storage);
        assert_eq!(engine.evaluate(&arena, "health", dead) == Ok(Value::Missing), dead != ids[replaced]);
        if tick == 5 {
            engine.restore(&engine.save()).unwrap();
        }
        let unit = |id| ids.iter().position(|&it| it == id).expect("only the living act or are acted on");
        for command in engine.tick(&arena).commands() {
            if let Command::Start(start) = command {
                calls.push((tick, start.handler.to_owned(), unit(start.ticket.agent), unit(start.context.target)));
            }
        }
    }
    calls
}

#[test]
fn a_game_is_the_same_with_dense_negative_generational_and_pointer_like_ids() {
    let expected = play(DENSE, Storage::Closures, false);
    for handler in ["jab", "swing"] {
        assert!(expected.iter().filter(|call| call.1 == handler).count() > 1000, "{handler}");
    }
    assert!(play(DENSE, Storage::IndexedColumns, false) == expected);
    assert!(play(GENERATIONAL, Storage::IndexedColumns, true) == expected);
    for (index, style) in [DENSE, GENERATIONAL, NEGATIVE, VALIDATED, POINTERS].into_iter().enumerate() {
        for storage in [Storage::Closures, Storage::ListedColumns, Storage::ShuffledColumns] {
            assert!(play(style, storage, index > 0) == expected, "style {index}, storage {}", storage as u8);
        }
    }
}

#[test]
fn an_id_that_could_not_read_a_row_of_its_own_is_refused_with_the_remedy() {
    let mut trial = Trial::new(r#"{"objects": {"thing": {}}}"#);
    let first = trial.spawn("thing", [0.0, 0.0]);
    for id in [NEGATIVE(0, 0), POINTERS(0, 0), GENERATIONAL(0, 1)] {
        assert!(trial.engine.spawn(Entity(id), "thing").unwrap_err().to_string().contains("row_ids"));
    }
    trial.engine.despawn(first).unwrap();
    trial.engine.spawn(Entity(GENERATIONAL(0, 1)), "thing").unwrap();
    assert!(trial.engine.spawn(first, "thing").is_err());
}

#[test]
fn a_variable_holds_any_id() {
    let specs = Specs::parse(SPECS, &Arena::registry(Storage::Closures)).unwrap();
    let mut engine = Engine::new(specs, Config::default());
    for id in [0, -2, -3, -(1 << 47), i64::MIN].map(|id| Entity(id as u64)) {
        engine.spawn(id, "fighter").unwrap();
        engine.set_variable(id, "grudge", id).unwrap();
        engine.restore(&engine.save()).unwrap();
        assert_eq!(engine.variable(id, "grudge"), Ok(id.into()));
    }
}
