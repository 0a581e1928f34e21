//! A small game of its own that uses the viewer. Its unit is the centimetre, its map is far from zero, and its ids are
//! not indices.
//!
//! `harbour` serves the page while it runs, and `harbour FILE` records 40 seconds of it for `warband view FILE`.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Duration;

use warband::prelude::*;
use warband::recording::Recorder;
use warband::space::{Cell, Grid, MapTransform, Terrain};
use warband_view::LiveViewer;

const SPECS: &str = r#"{
    "sides": {"navy": {"hostile": ["pirates"]}, "pirates": {}},
    "actions": {
        "cruise": {"do": "wander", "timeout": 3},
        "anchor": {"priority": 0.5, "do": "wait"},
        "fire": {
            "priority": 2,
            "contexts": {"fetch": "within", "range": 9000, "where": "hostile(target)"},
            "considerations": ["has_clear_shot(self, target)"],
            "do": {"wait": 1}
        }
    },
    "brains": {"ship": {"think": 0.5, "actions": ["cruise", "anchor", "fire"]}}
}"#;

const ORIGIN: Vec2 = Vec2::new(-50_000.0, 20_000.0);
const PETREL: Entity = Entity(0xF000_7F3A_0000_1001);
const GANNET: Entity = Entity(0xF000_7F3A_0000_1002);
const RAIDER: Entity = Entity(-7i64 as u64);

struct Ship {
    side: Entity,
    position: Vec2,
}

type Ships = BTreeMap<Entity, Ship>;

fn main() -> Result<(), Box<dyn Error>> {
    let mut engine = new_engine()?;
    if let Some(path) = std::env::args_os().nth(1) {
        let recorder = Recorder::to_file(path)?;
        engine.record(&recorder)?;
        let mut ships = launch(&mut engine)?;
        (0..1200).try_for_each(|_| tick(&mut engine, &mut ships))?;
        return Ok(recorder.stop()?);
    }
    let viewer = LiveViewer::start(&mut engine, Some(0))?;
    println!("{}", viewer.address());
    let mut ships = launch(&mut engine)?;
    loop {
        viewer.swap_specs(&mut engine);
        tick(&mut engine, &mut ships)?;
        std::thread::sleep(Duration::from_millis(33));
    }
}

fn new_engine() -> Result<Engine<Ships>, Box<dyn Error>> {
    let mut registry = Registry::<Ships>::new();
    registry.attribute("position", |ships, id| ships.get(&id).map(|ship| ship.position));
    registry.attribute("side", |ships, id| ships.get(&id).map(|ship| ship.side));
    let has_clear_shot = |ships: &Ships, args: &[Value]| {
        let [ship, other] = [args[0], args[1]].map(|it| ships.get(&it.id()));
        Some(ship?.position.distance(other?.position) < 600.0)
    };
    registry.input("has_clear_shot", has_clear_shot).param("ship", Type::Id).param("other", Type::Id);

    let mut engine = Engine::new(Specs::parse(SPECS, &registry)?, Config::default());
    engine.set_map_transform(MapTransform::new(ORIGIN, 100.0)?);
    engine.set_map(Grid::open(40, 30)?)?;
    (0..12).try_for_each(|y| engine.set_terrain(Cell { x: 30, y }, Terrain::Wall))?;
    Ok(engine)
}

fn launch(engine: &mut Engine<Ships>) -> Result<Ships, warband::Error> {
    let fleet =
        [(PETREL, "navy", [2000.0, 1500.0]), (GANNET, "navy", [500.0, 500.0]), (RAIDER, "pirates", [3500.0, 2500.0])];
    let mut ships = Ships::new();
    for (id, side, [x, y]) in fleet {
        engine.spawn(id, "ship")?;
        ships.insert(id, Ship { side: Entity::named(side), position: ORIGIN + Vec2::new(x, y) });
    }
    engine.set_name(PETREL, "Petrel")?;
    engine.set_name(GANNET, "Gannet")?;
    Ok(ships)
}

fn tick(engine: &mut Engine<Ships>, ships: &mut Ships) -> Result<(), warband::Error> {
    if engine.now() == 700 {
        engine.note(GANNET, "springs a leak")?;
    }
    if let Some(wreck) = (engine.now() == 800).then(|| ships.remove(&GANNET)).flatten() {
        engine.mark(wreck.position, "wreck")?;
        engine.despawn(GANNET)?;
    }
    for steer in engine.tick(ships).steering() {
        ships.entry(steer.agent).and_modify(|ship| ship.position = engine.step(steer, ship.position));
    }
    Ok(())
}
