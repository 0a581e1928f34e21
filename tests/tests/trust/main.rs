//! Lockstep, saves, reloading and bad input, through the whole engine.

mod crowds;
mod desync;
mod faults;
mod files;
mod float_modes;
mod fuzz;
mod fuzz_files;
mod fuzz_recordings;
mod fuzz_snapshots;
mod long_lists;
mod patches;
mod small_stacks;
mod snapshots;
mod soak;

use std::path::{Path, PathBuf};

use warband::Tick;
use warband_sim::{Options, Scenario, Simulation};

fn golden(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("golden").join(name)
}

/// The scenario that keeps state in every part.
fn every_part() -> Scenario {
    Scenario::load(golden("every-part.json"), &Options::default()).unwrap_or_else(|errors| panic!("{errors}"))
}

fn run_for(scenario: &Scenario, ticks: Tick) -> Simulation {
    let mut simulation = Simulation::new(scenario).unwrap();
    advance(&mut simulation, ticks);
    simulation
}

fn advance(simulation: &mut Simulation, ticks: Tick) {
    (0..ticks).for_each(|_| drop(simulation.step().unwrap()));
}
