// A game with a world of its own: two teams duel, fall back to a shared well when hurt, and return.
//
// `cargo run --example embed -p warband`

use warband::prelude::*;

const SPECS: &str = r#"{
    "actions": {
        "close_in": {
            "priority": 2,
            "contexts": {"fetch": "enemies", "nearest": 1},
            "do": {"handler": "move", "args": {"stop_distance": 3}},
        },
        "shoot": {
            "priority": 8,
            "contexts": {"fetch": "enemies", "within": 4},
            "considerations": [
                "distance(target) <= 4",
                {"input": "target.health", "hi_mark": 100, "curve": {"linear": {"from": 1, "to": 0.5}}},
            ],
            "do": {"handler": "attack", "args": {"damage": "5 + 10 * roll()"}},
        },
        "drink": {
            "priority": 16,
            "considerations": [{"input": "self.health < 40", "latch": true}],
            "claims": "bucket",
            "do": ["move", "drink"],
            "cooldown": 60,
        },
    },
    "brains": {"duellist": {"actions": ["close_in", "shoot"], "motion": {"speed": 5}}},
    "objects": {"well": {"adverts": {"actions": "drink", "range": 30}}},
}"#;

#[derive(Default)]
struct Game {
    positions: Vec<Vec2>,
    health: Vec<f32>,
    teams: Vec<Option<u8>>,
}

/// What handlers may ask of the game.
enum Deed {
    Hurt(Entity, f32),
    Heal(Entity),
}

impl Game {
    fn add(&mut self, x: f32, y: f32, team: Option<u8>) -> Entity {
        self.positions.push(Vec2::new(x, y));
        self.health.push(100.0);
        self.teams.push(team);
        Entity(self.teams.len() as u64 - 1)
    }

    fn fighters(&self) -> impl Iterator<Item = Entity> {
        (0..self.teams.len() as u64).map(Entity).filter(|&unit| self.teams[unit].is_some() && self.health[unit] > 0.0)
    }

    fn is_over(&self) -> bool {
        self.fighters().all(|unit| self.teams[unit] == Some(0))
            || self.fighters().all(|unit| self.teams[unit] == Some(1))
    }
}

fn registry() -> Registry<Game, Deed> {
    let mut registry = Registry::<Game, Deed>::new();
    registry.positions(|game| &game.positions);
    registry.column("health", |game| &game.health);
    registry.fetcher("enemies", |game, me, _, out| {
        out.extend(game.fighters().filter(|&other| game.teams[other] != game.teams[me]));
    });
    registry.handler("attack", |_, tracker, commands| {
        commands.push(Deed::Hurt(tracker.target(), tracker.arg("damage").number()));
        Status::Running
    });
    registry.handler("drink", |_, tracker, commands| {
        commands.push(Deed::Heal(tracker.agent()));
        Status::Done
    });
    registry
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut engine = Engine::new(Specs::parse(SPECS, &registry())?, Config::default());
    let mut game = Game::default();
    engine.spawn(game.add(15.0, 12.0, None), "well")?;
    for (x, team) in [(0.0, 0), (30.0, 1)] {
        for y in [0.0, 2.0, 4.0] {
            engine.spawn(game.add(x, y, Some(team)), "duellist")?;
        }
    }

    while !game.is_over() {
        let report = engine.tick(&game);
        for command in report.commands() {
            match command {
                Command::Steer(steer) => game.positions[steer.agent] += steer.velocity / 30.0,
                Command::Issued(_, &Deed::Hurt(unit, damage)) => game.health[unit] -= damage,
                Command::Issued(_, &Deed::Heal(unit)) => game.health[unit] = 100.0,
                Command::Start(_) | Command::Stop(_) => {}
            }
        }
        for event in report.events() {
            if let Event::Started(started) = event {
                println!("tick {:>4}: #{} starts {}", report.tick(), started.agent, report.text(started.action));
            }
        }
        for fallen in engine.entities().filter(|&unit| game.health[unit] <= 0.0).collect::<Vec<_>>() {
            println!("tick {:>4}: #{fallen} falls", report.tick());
            engine.despawn(fallen)?;
        }
    }

    if let Some(survivor) = game.fighters().next() {
        println!("\n{}", engine.explain(&game, survivor)?);
    }
    Ok(())
}
