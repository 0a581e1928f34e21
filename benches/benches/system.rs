//! The whole system on border-war: `cargo bench --bench system` prints a JSON line a run, and then the ratios.
//! `-- --chart FILE` also draws the tick times as SVG.
//!
//! It is a program of its own because it counts allocations, which would slow the baselines of `ratios`.

use std::path::Path;
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};
use serde_json::{Map, Value, json};
use warband::Engine;
use warband_benches::chart::scaling_chart;
use warband_benches::tick::border_war;
use warband_sim::Simulation;

const SIZES: [u32; 5] = [1_000, 3_000, 10_000, 30_000, 100_000];
const TICKS: usize = 900;
/// The runs take turns of this many ticks, so that changes in the machine's load affect all alike.
const TURN: usize = 30;

struct TimedRun {
    war: Simulation,
    pool: ThreadPool,
    milliseconds: Vec<f64>,
}

impl TimedRun {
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

/// The heap that the engine of a warm war holds, per agent, and apart from that the map, which it shares with the game.
/// Buffers, routes, trees and squads are all in the first.
fn bytes_per_agent(agents: u32) -> [f64; 2] {
    ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started").install(|| {
        let mut war = border_war(agents);
        (0..TICKS).for_each(|_| drop(war.step().expect("it runs")));
        let engine = war.engine();
        let map = war.world().ground().grid().cloned();
        let empty = Engine::new(engine.specs().clone(), engine.config().clone());
        let engine = std::mem::replace(war.engine_mut().0, empty);
        let of_engine = allocation_counter::measure(|| drop(engine));
        drop(war);
        [of_engine, allocation_counter::measure(|| drop(map))].map(|it| -it.bytes_current as f64 / f64::from(agents))
    })
}

fn main() {
    let mut runs = SIZES.map(|agents| [1, 2].map(|threads| TimedRun::new(agents, threads)));
    (0..TICKS / TURN).for_each(|_| runs.iter_mut().flatten().for_each(TimedRun::take_turn));
    runs.iter().flatten().for_each(|run| println!("{}", run.line()));
    let [_, _, [usual, usual_parallel], _, [large, parallel]] = &runs;
    assert!(runs.iter().all(|[one, two]| one.war.checksum() == two.war.checksum()));
    let [engine, map] = bytes_per_agent(100_000);
    let ratios = json!({
        "time per agent, 100000 against 10000": large.per_agent(large.mean()) / usual.per_agent(usual.mean()),
        "p99 against median, 10000": usual.quantile(0.99) / usual.quantile(0.5),
        "worst against median, 10000": usual.quantile(1.0) / usual.quantile(0.5),
        "worst against median, 100000": large.quantile(1.0) / large.quantile(0.5),
        "2 threads against 1, 10000": usual.mean() / usual_parallel.mean(),
        "2 threads against 1, 100000": large.mean() / parallel.mean(),
        "engine bytes per agent, 100000": engine,
        "map bytes per agent, 100000": map,
    });
    println!("{ratios}");
    if let Some(path) = std::env::args().skip_while(|arg| arg != "--chart").nth(1) {
        let means =
            |threads: usize| runs.iter().map(|it| (it[threads].war.units() as f64, it[threads].mean())).collect();
        let chart = scaling_chart(&[("1 thread", means(0)), ("2 threads", means(1))]);
        // Cargo runs a benchmark in its package's folder.
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path);
        std::fs::write(path, chart).expect("the chart can be written");
    }
}
