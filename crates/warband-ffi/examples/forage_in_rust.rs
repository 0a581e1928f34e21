//! The game of `forage.c` through the Rust API, which every binding is compared with.

use std::time::{Duration, Instant};

use warband::prelude::*;

/// Ticks that are not timed, in which buffers grow.
const WARM_UP: u32 = 30;

/// Foragers have the first ids, and bushes the rest.
struct Meadow {
    positions: Vec<Vec2>,
    hunger: Vec<f32>,
    berries: Vec<f32>,
}

impl Meadow {
    fn new(agents: usize) -> Self {
        let side = agents.isqrt() | 1;
        let plot = |index: usize, offset: f32| Vec2::new((index % side * 4) as f32 + offset, (index / side * 4) as f32);
        let foragers = (0..agents).map(|it| plot(it, 0.0));
        let bushes = (0..agents / 4).map(|it| plot(it * 4, 2.0));
        Self {
            positions: foragers.chain(bushes).collect(),
            hunger: (0..agents).map(|index| (index * 37 % 100) as f32 / 128.0).collect(),
            berries: (0..agents + agents / 4).map(|index| if index < agents { f32::NAN } else { 6.0 }).collect(),
        }
    }
}

fn mix(digest: u64, word: u64) -> u64 {
    (digest ^ word).wrapping_mul(0x100_0000_01b3)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<_> = std::env::args().collect();
    let [_, specs, agents, ticks] = &args[..] else { return Err("usage: forage_in_rust SPECS AGENTS TICKS".into()) };
    let agents: usize = agents.parse()?;
    let ticks: u32 = ticks.parse()?;

    let mut registry = Registry::<Meadow>::new();
    registry.positions(|meadow| &meadow.positions);
    registry.column("hunger", |meadow| &meadow.hunger);
    registry.column("berries", |meadow| &meadow.berries);
    registry.declare_handler("eat").param("berries", Type::Number);
    let mut engine = Engine::new(Specs::load(specs, &registry)?, Config::default());
    let mut meadow = Meadow::new(agents);
    for index in 0..meadow.positions.len() {
        engine.spawn(Entity(index as u64), if index < agents { "forager" } else { "bush" })?;
    }

    let mut digest = 0;
    let mut meals = 0;
    let mut bare = Vec::new();
    let mut in_engine = Duration::ZERO;
    let mut in_frame = Duration::ZERO;
    for tick in 0..ticks {
        let began = Instant::now();
        let report = engine.tick(&meadow);
        let decided = began.elapsed();
        meadow.hunger.iter_mut().for_each(|hunger| *hunger += 1.0 / 256.0);
        for command in report.commands().take_while(|command| !matches!(command, Command::Steer(_))) {
            let Command::Start(eat) = command else { continue };
            let agent = eat.ticket.agent;
            let bush = eat.context.target;
            meadow.hunger[agent] = 0.0;
            meadow.berries[bush] -= eat.args.at(0).number();
            bare.extend((meadow.berries[bush] <= 0.0).then_some(bush));
            engine.finish(eat.ticket, Status::Done)?;
            digest = [tick.into(), agent.0, bush.0].into_iter().fold(digest, mix);
            meals += 1;
        }
        for steer in report.steering() {
            meadow.positions[steer.agent] += steer.velocity / 30.0;
        }
        for bush in bare.drain(..) {
            engine.despawn(bush)?;
            meadow.positions[bush] = Vec2::MISSING;
            meadow.berries[bush] = f32::NAN;
        }
        if tick >= WARM_UP {
            in_engine += decided;
            in_frame += began.elapsed();
        }
    }

    let coordinates = meadow.positions[..agents].iter().flat_map(|at| [at.x, at.y]);
    let digest = coordinates.map(|it| it.to_bits().into()).fold(digest, mix);
    // The Bevy game needs one more tick to pass its last despawns to the engine, so every game runs one.
    engine.tick(&meadow);
    println!("meals {meals} digest {digest:016x} checksum {:016x}", engine.checksum());
    let micros = |time: Duration| time.as_secs_f64() * 1e6 / f64::from(ticks.saturating_sub(WARM_UP).max(1));
    println!("engine_us {:.1} frame_us {:.1}", micros(in_engine), micros(in_frame));
    Ok(())
}
