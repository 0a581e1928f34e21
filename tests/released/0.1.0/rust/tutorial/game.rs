use warband::prelude::*;

struct Thing {
    name: &'static str,
    kind: &'static str,
    position: Vec2,
    health: f32,
    charges: u32,
}

struct Game {
    things: Vec<Thing>,
}

/// What an agent can ask the game to do.
enum Deed {
    Hit { victim: Entity, damage: f32 },
    TakeCharge { taker: Entity },
    Blast { sapper: Entity, victim: Entity },
}

impl Game {
    fn new() -> Self {
        let thing = |name, kind, x, y, health| Thing { name, kind, position: Vec2::new(x, y), health, charges: 0 };
        let things = vec![
            thing("ann", "soldier", 0.0, 0.0, 100.0),
            thing("bob", "soldier", -12.0, 3.0, 80.0),
            thing("wolf", "wolf", 12.0, 0.0, 20.0),
            thing("crate", "crate", 24.0, 10.0, 1.0),
            thing("gate", "gate", 30.0, 0.0, 500.0),
        ];
        Self { things }
    }

    fn apply(&mut self, deed: &Deed) {
        match *deed {
            Deed::Hit { victim, damage } => self.things[victim].health -= damage,
            Deed::TakeCharge { taker } => self.things[taker].charges += 1,
            Deed::Blast { sapper, victim } => {
                self.things[sapper].charges -= 1;
                self.things[victim].health = 0.0;
            }
        }
    }
}

fn registry() -> Registry<Game, Deed> {
    let mut registry = Registry::<Game, Deed>::new();
    registry.attribute("position", |game, id| game.things[id].position);
    registry.attribute("health", |game, id| game.things[id].health);
    registry.attribute("charges", |game, id| game.things[id].charges);

    let attack = registry.handler("attack", |_, tracker, commands| {
        commands.push(Deed::Hit { victim: tracker.target(), damage: tracker.arg("damage").number() });
        Status::Running
    });
    attack.param("damage", Type::Number);
    registry.handler("take_charge", |_, tracker, commands| {
        commands.push(Deed::TakeCharge { taker: tracker.agent() });
        Status::Done
    });
    registry.handler("blast", |_, tracker, commands| {
        commands.push(Deed::Blast { sapper: tracker.agent(), victim: tracker.target() });
        Status::Done
    });
    registry
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut game = Game::new();
    let mut engine = Engine::new(Specs::load("specs", &registry())?, Config::default());
    for (id, thing) in (0..).map(Entity).zip(&game.things) {
        engine.spawn(id, thing.kind)?;
    }
    direct(&mut engine, &game)?;

    // A minute, at the default 30 ticks a second.
    for _ in 0..60 * 30 {
        let report = engine.tick(&game);
        for deed in report.issued() {
            game.apply(deed);
        }
        for steer in report.steering() {
            game.things[steer.agent].position += steer.velocity / 30.0;
        }
        for event in report.events() {
            narrate(event, &engine, &game);
        }
    }
    Ok(())
}

fn narrate(event: &Event, engine: &Engine<Game, Deed>, game: &Game) {
    // A squad's id is made by the engine, and has no row in the game.
    let who = if event.agent().is_made() { "squad" } else { game.things[event.agent()].name };
    match event {
        Event::Started(started) => println!("{who} starts {}", engine.text(started.action)),
        Event::Notice(notice) if notice.what.starts_with("plan_") => {
            println!("{who}: {} {}", notice.what, engine.text(notice.subject));
        }
        _ => {}
    }
}
