//! The stock `purchase` and `save` in the reference game. Each scenario's first line says what is right.

use std::path::Path;

use warband_sim::{Options, Scenario, Simulation, Standing};

#[test]
fn every_scenario_of_purchases_passes() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/factions/purchases");
    let paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let scenario = Scenario::load(&path, &Options::default()).unwrap_or_else(|errors| panic!("{errors}"));
        let mut simulation = Simulation::new(&scenario).unwrap();
        while !simulation.is_over() {
            simulation.step().unwrap();
        }
        let verdicts = simulation.verdicts();
        assert!(verdicts.iter().all(|it| it.standing == Standing::Passed), "{}: {verdicts:?}", path.display());
    }
}
