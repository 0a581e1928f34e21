use warband::prelude::*;

const SPECS: &str = r#"{
    "actions": {"eat": {"considerations": ["self.hunger > 0.5"], "do": "eat"}},
    "brains": {"villager": {"actions": ["eat"]}}
}"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // This game's world is a list of hungers, and its one command is who eats.
    let mut registry = Registry::<Vec<f32>, Entity>::new();
    registry.column("hunger", |hungers| hungers);
    registry.handler("eat", |_, tracker, commands| {
        commands.push(tracker.agent());
        Status::Done
    });

    let mut engine = Engine::new(Specs::parse(SPECS, &registry)?, Config::default());
    let mut hungers = vec![0.2, 0.9];
    engine.spawn(Entity(0), "villager")?;
    engine.spawn(Entity(1), "villager")?;

    for &eater in engine.tick(&hungers).issued() {
        println!("villager {eater} eats");
        hungers[eater] = 0.0;
    }
    assert_eq!(hungers, [0.2, 0.0]);
    Ok(())
}
