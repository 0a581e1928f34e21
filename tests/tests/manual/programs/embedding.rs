use warband::prelude::*;

const SPECS: &str = r#"{
    "actions": {"heal": {"considerations": ["self.health < 50"], "do": "drink_potion"}},
    "brains": {"soldier": {"actions": ["heal"]}}
}"#;

struct Game {
    health: Vec<f32>,
}

/// The game's own command.
struct DrinkPotion(Entity);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut registry = Registry::<Game, DrinkPotion>::new();
    registry.column("health", |game| &game.health);
    registry.handler("drink_potion", |_, tracker, commands| {
        commands.push(DrinkPotion(tracker.agent()));
        Status::Done
    });

    let mut game = Game { health: vec![80.0, 30.0] };
    let mut engine = Engine::new(Specs::parse(SPECS, &registry)?, Config::default());
    engine.spawn(Entity(0), "soldier")?;
    engine.spawn(Entity(1), "soldier")?;

    for _ in 0..30 {
        for &DrinkPotion(soldier) in engine.tick(&game).issued() {
            game.health[soldier] += 40.0;
        }
    }
    assert_eq!(game.health, [80.0, 70.0]);
    Ok(())
}
