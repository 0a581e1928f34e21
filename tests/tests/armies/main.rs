//! The combat predictor, the stock army and the stock manoeuvres, in the reference game.

mod ladder;
mod manoeuvres;
mod predictor;
mod situations;

use std::path::{Path, PathBuf};

use warband_sim::{Options, Scenario, Simulation};

/// A file of the repository.
fn file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// `sets` is a list of `NAME=VALUE`, with spaces between.
fn options(sets: &str) -> Options {
    let sets = sets.split_whitespace().map(|set| set.split_once('=').unwrap());
    Options { sets: sets.map(|(name, value)| (name.into(), value.into())).collect(), ..Options::default() }
}

fn play(scenario: &Scenario) -> Simulation {
    let mut simulation = Simulation::new(scenario).unwrap();
    simulation.run().unwrap();
    simulation
}
