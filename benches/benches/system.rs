//! The whole system on border-war: `cargo bench --bench system` prints a JSON line a run, and then the ratios.
//!
//! It is a program of its own because it counts allocations, which would slow the baselines of `ratios`.

use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};
use serde_json::{Map, Value, json};
use warband_benches::tick::border_war;
use warband_sim::Simulation;

const TICKS: usize = 900;
/// The runs take turns of this many ticks, so that the machine's moods fall on all alike.
const TURN: usize = 30;

struct Run {
    war: Simulation,
    pool: ThreadPool,
    milliseconds: Vec<f64>,
}

impl Run {
    fn new(agents: u32, threads: usize) -> Self {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started");
        Self { war: border_war(agents), pool, milliseconds: Vec::new() }
    }

    fn take_turn(&mut self) {
        let time = |_| {
            let started = Instant::now();
            self.war.step().expect("it runs");
            started.elapsed().as_secs_f64() * 1e3
        };
        self.milliseconds.extend(self.pool.install(|| (0..TURN).map(time).collect::<Vec<_>>()));
    }

    fn mean(&self) -> f64 {
        self.milliseconds.iter().sum::<f64>() / TICKS as f64
    }

    fn per_agent(&self, total: f64) -> f64 {
        total / self.war.units() as f64
    }

    fn quantile(&self, share: f64) -> f64 {
        let mut sorted = self.milliseconds.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[((TICKS as f64 * share).ceil() as usize).saturating_sub(1)]
    }

    fn line(&self) -> Value {
        json!({
            "agents": self.war.units(),
            "threads": self.pool.current_num_threads(),
            "tick_ms": {"mean": self.mean(), "p50": self.quantile(0.5), "p99": self.quantile(0.99), "max": self.quantile(1.0)},
            "decisions per agent": self.per_agent(self.war.decisions() as f64),
            "metrics": self.war.metrics().map(|(name, value)| (name.to_owned(), json!(value))).collect::<Map<_, _>>(),
            "p99 ticks to a plan": self.war.engine().planning().wait(0.99),
            "checksum": format!("{:016x}", self.war.checksum()),
        })
    }
}

/// The heap that a warm war holds, less the game's own, per agent. Buffers, routes, trees and squads are all in it.
fn engine_bytes_per_agent(agents: u32) -> f64 {
    ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started").install(|| {
        let (mut war, mut world) = (None, None);
        let all = allocation_counter::measure(|| {
            let war = war.insert(border_war(agents));
            (0..TICKS / 3).for_each(|_| drop(war.step().expect("it runs")));
        });
        let game = allocation_counter::measure(|| world = war.as_ref().map(|war| war.world().clone()));
        (all.bytes_current - game.bytes_current) as f64 / f64::from(agents)
    })
}

fn main() {
    let mut runs =
        [(1_000, 1), (10_000, 1), (100_000, 1), (100_000, 2)].map(|(agents, threads)| Run::new(agents, threads));
    (0..TICKS / TURN).for_each(|_| runs.iter_mut().for_each(Run::take_turn));
    runs.iter().for_each(|run| println!("{}", run.line()));
    let [_, usual, large, parallel] = &runs;
    assert_eq!(large.war.checksum(), parallel.war.checksum());
    let ratios = json!({
        "time per agent, 100000 against 10000": large.per_agent(large.mean()) / usual.per_agent(usual.mean()),
        "p99 against median, 10000": usual.quantile(0.99) / usual.quantile(0.5),
        "2 threads against 1, 100000": large.mean() / parallel.mean(),
        "engine bytes per agent, 100000": engine_bytes_per_agent(100_000),
    });
    println!("{ratios}");
}
