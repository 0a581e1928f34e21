//! The reference game, through scenario files.

mod arrivals;
mod counts;
mod errors;
mod handlers;
mod saves;
mod shipped;
mod timeline;
mod world;

use serde_json::Value as Json;
use warband::Value;
use warband_sim::{Options, Scenario, Simulation, Standing};

fn scenario(json: &Json) -> Scenario {
    Scenario::parse("test.json", &json.to_string(), &Options::default()).unwrap()
}

/// Runs a scenario to its end, and requires that its expectations pass.
fn play(scenario: &Scenario) -> Simulation {
    let mut simulation = Simulation::new(scenario).unwrap();
    simulation.run().unwrap();
    let failed: Vec<_> =
        simulation.verdicts().into_iter().filter(|verdict| verdict.standing == Standing::Failed).collect();
    assert!(failed.is_empty(), "with seed {}: {failed:#?}", scenario.config().seed);
    simulation
}

/// Plays a scenario with each of `claims` expected at its end.
fn expect(mut json: Json, claims: &[&str]) -> Simulation {
    json["expect"] = claims.iter().map(|claim| serde_json::json!({"at_end": claim})).collect();
    play(&scenario(&json))
}

fn read(simulation: &Simulation, name: &str, attribute: &str) -> Value {
    simulation.world().attribute(simulation.world().named(name).unwrap(), attribute)
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
