use warband::prelude::*;
use warband::recording::Recorder;

const SPECS: &str = r#"{
    "actions": {"eat": {"considerations": ["self.hunger > 0.5"], "do": "wait"}},
    "brains": {"villager": {"actions": ["eat"]}}
}"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut registry = Registry::<Vec<f32>>::new();
    registry.column("hunger", |hungers| hungers);
    let mut engine = Engine::new(Specs::parse(SPECS, &registry)?, Config::default());

    let recorder = Recorder::last_seconds(30.0)?;
    engine.record(&recorder)?;
    engine.spawn(Entity(0), "villager")?;
    engine.set_name(Entity(0), "Ann")?;
    for _ in 0..60 {
        engine.tick(&vec![0.4]);
    }

    engine.note(Entity(0), "the player says that she is starving")?;
    recorder.save(std::env::temp_dir().join("bug.wbr"))?;
    Ok(())
}
