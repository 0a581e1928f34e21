//! The game of `demo/` through the Rust API, which Godot's is compared with: `demo_in_rust SPECS TICKS`.

use warband::prelude::*;
use warband::space::{Area, Cell, Grid, MapTransform, Terrain};
use warband::{Error, Issue};

const CLICK_TICK: u32 = 30;

struct Piece {
    id: Entity,
    side: Entity,
    is_there: bool,
    gold: f32,
    health: f32,
    max_health: f32,
    damage: f32,
    reach: f32,
}

/// Both lists are by row, which is an id's low 32 bits.
#[derive(Default)]
struct Battle {
    pieces: Vec<Piece>,
    positions: Vec<Vec2>,
}

impl Battle {
    fn piece(&self, id: Entity) -> Option<&Piece> {
        self.pieces.get(id.index()).filter(|piece| piece.is_there && piece.id == id)
    }

    /// Numbers pieces as the extension numbers nodes: each takes the first free row, in its next generation.
    fn add(&mut self, engine: &mut Engine<Self>, kind: &str, side: Option<Entity>, at: Vec2) -> Result<Entity, Error> {
        let free = self.pieces.iter().find(|piece| !piece.is_there);
        let id = Entity(free.map_or(self.pieces.len() as u64, |piece| piece.id.0 + (1 << 32)));
        let [health, damage, reach] = match kind {
            "town" => [600.0, 0.0, 0.0],
            "spearman" => [90.0, 12.0, 24.0],
            "archer" => [50.0, 8.0, 96.0],
            "guard" => [120.0, 12.0, 128.0],
            _ => [1.0, 0.0, 0.0],
        };
        let piece = Piece {
            id,
            side: side.unwrap_or(id),
            is_there: true,
            gold: 0.0,
            health,
            max_health: health,
            damage,
            reach,
        };
        let row = id.index()..self.pieces.len().min(id.index() + 1);
        self.pieces.splice(row.clone(), [piece]);
        self.positions.splice(row, [at]);
        engine.spawn(id, kind)?;
        if side.is_some() && kind != "guard" {
            engine.set_owner(id, side)?;
        }
        Ok(id)
    }

    fn play_tick(&mut self, engine: &mut Engine<Self>) -> Result<(), Error> {
        let mut dead = Vec::new();
        let report = engine.tick(self);
        for command in report.commands() {
            let Command::Start(call) = command else { continue };
            let agent = call.ticket.agent;
            if call.handler == "attack" {
                let damage = self.pieces[agent].damage;
                let victim = &mut self.pieces[call.context.target];
                let hits = victim.health > 0.0;
                victim.health -= if hits { damage } else { 0.0 };
                dead.extend((hits && victim.health <= 0.0).then_some(victim.id));
                engine.finish(call.ticket, if hits { Status::Done } else { Status::Failed })?;
            } else {
                let side = self.pieces[agent].side;
                self.pieces[side].gold -= call.args.at(0).number();
                let kind = engine.text(call.context.item).to_owned();
                self.add(engine, &kind, Some(side), self.positions[agent] + Vec2::new(0.0, 32.0))?;
                engine.finish(call.ticket, Status::Done)?;
            }
        }
        for steer in report.steering() {
            self.positions[steer.agent] = engine.step(steer, self.positions[steer.agent]);
        }
        for id in dead {
            self.pieces[id].is_there = false;
            self.positions[id] = Vec2::MISSING;
            engine.despawn(id)?;
        }
        Ok(())
    }
}

fn new_engine(specs: &str) -> Result<Engine<Battle>, Box<dyn std::error::Error>> {
    let mut registry = Registry::<Battle>::new();
    registry.positions(|battle| &battle.positions);
    registry.attribute("gold", |battle, id| battle.piece(id).map(|it| it.gold));
    registry.attribute("health", |battle, id| battle.piece(id).map(|it| it.health));
    registry.attribute("max_health", |battle, id| battle.piece(id).map(|it| it.max_health));
    registry.attribute("damage", |battle, id| battle.piece(id).map(|it| it.damage));
    registry.attribute("reach", |battle, id| battle.piece(id).map(|it| it.reach));
    registry.attribute("side", |battle, id| battle.piece(id).map(|it| it.side));
    registry.declare_handler("attack");
    registry.declare_handler("train").param("price", Type::Number);
    let mut engine = Engine::new(Specs::load(specs, &registry)?, Config::default());
    engine.set_map(Grid::open(72, 40)?)?;
    engine.set_map_transform(MapTransform::new(Vec2::ZERO, 16.0)?);
    for (x, y, width, height) in [(35, 0, 2, 13), (35, 27, 2, 13), (22, 17, 3, 6)] {
        engine.set_terrain(Area::new(Cell::new(x, y), width, height), Terrain::Wall)?;
    }
    Ok(engine)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<_> = std::env::args().collect();
    let [_, specs, ticks] = &args[..] else { return Err("usage: demo_in_rust SPECS TICKS".into()) };
    let engine = &mut new_engine(specs)?;
    let mut battle = Battle::default();
    let mut factions = Vec::new();
    for x in [120.0, 1032.0] {
        factions.push(battle.add(engine, "nation", None, Vec2::new(x, 320.0))?);
        battle.add(engine, "town", factions.last().copied(), Vec2::new(x, 320.0))?;
    }
    let add_guard = |x| battle.add(engine, "guard", Some(factions[0]), Vec2::new(x, 480.0));
    let members = [100.0, 124.0, 148.0, 172.0].into_iter().map(add_guard).collect::<Result<Vec<_>, _>>()?;
    let guards = engine.form_squad("guards", None, &members)?;

    for tick in 0..=ticks.parse()? {
        if tick == CLICK_TICK {
            engine.order(
                &[guards],
                "advance",
                Issue { context: Vec2::new(480.0, 120.0).into(), ..Issue::default() },
            )?;
        }
        if tick % 300 == 0 && tick > 0 {
            let health: Vec<_> = battle.pieces.iter().filter(|it| it.is_there).map(|it| it.health).collect();
            let total: f32 = health.iter().sum();
            println!("tick {tick} pieces {} health {total} checksum {:016x}", health.len(), engine.checksum());
        }
        factions.iter().for_each(|&faction| battle.pieces[faction].gold += 0.75);
        battle.play_tick(engine)?;
    }
    Ok(())
}
