//! The scenarios in `tests/arrivals`, in each of which units must get to a place or a building, or fail to.

use std::path::Path;

use warband_sim::{Options, Scenario, Simulation, Standing};

#[test]
fn every_arrival_scenario_passes_on_several_seeds() {
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/arrivals")).unwrap();
    for path in files.map(|entry| entry.unwrap().path()) {
        let scenario = Scenario::load(&path, &Options::default()).unwrap();
        for seed in 1..=4 {
            let mut simulation = Simulation::new(&scenario.with_seed(seed)).unwrap();
            simulation.run().unwrap();
            let verdicts = simulation.verdicts();
            let has_passed = !verdicts.is_empty() && verdicts.iter().all(|it| it.standing == Standing::Passed);
            assert!(has_passed, "{}, seed {seed}: {verdicts:?}", path.display());
        }
    }
}
