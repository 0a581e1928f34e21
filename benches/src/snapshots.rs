//! What copying, saving, restoring and hashing an engine cost, against one tick of border-war on one thread.

use std::hint::black_box;

use warband_sim::Simulation;

use crate::compare::{Filter, interleave, line};
use crate::tick::border_war;

/// Ticks before the state is taken, by when squads have formed and the fighting is under way.
const WARM_UP: u32 = 150;
const OPERATIONS: [&str; 4] = ["clone", "save", "restore", "checksum"];

/// Runs the `snapshot/OPERATION/AGENTS` cases. Times are per agent, and `bytes` is the whole snapshot's size.
pub fn run(filter: &Filter) {
    for agents in [10_000, 100_000] {
        let cases = OPERATIONS.map(|operation| (operation, format!("snapshot/{operation}/{agents}")));
        let cases: Vec<_> = cases.into_iter().filter(|(_, case)| filter.wants(case)).collect();
        if !cases.is_empty() {
            let simulation = war(agents);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
            cases.iter().for_each(|(operation, case)| pool.install(|| compare(case, operation, &simulation)));
        }
    }
}

fn war(agents: u32) -> Simulation {
    let mut simulation = border_war(agents);
    (0..WARM_UP).for_each(|_| drop(simulation.step().expect("it runs")));
    simulation
}

fn compare(case: &str, operation: &str, simulation: &Simulation) {
    let mut engine = simulation.engine().clone();
    let mut running = simulation.clone();
    let saved = simulation.engine().save();
    let ours = || match operation {
        "clone" => drop(black_box(engine.clone())),
        "save" => drop(black_box(engine.save())),
        "restore" => engine.restore(&saved).expect("it restores"),
        _ => _ = black_box(engine.checksum()),
    };
    let (ours_ns, tick_ns) = interleave(ours, || drop(running.step().expect("it runs")));
    assert_eq!(engine.checksum(), simulation.engine().checksum());
    let agents = simulation.units() as f64;
    let mut line = line(case, "one-tick", ours_ns / agents, tick_ns / agents);
    line["bytes"] = saved.len().into();
    println!("{line}");
}
