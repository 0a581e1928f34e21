//! Times a scenario from loading to restoring, and checks that it did its work.

use std::time::Instant;

use serde_json::{Map, Value, json};
use warband_sim::{Scenario, Simulation, Standing};

pub(super) struct Measures {
    /// In milliseconds.
    times: [(&'static str, f64); 8],
    worst_tick: usize,
    saved_bytes: usize,
    metrics: Map<String, Value>,
}

impl Measures {
    /// Runs a scenario to its end, where all its expectations must have passed, or else for some `ticks`.
    pub(super) fn take(load: impl FnOnce() -> Scenario, ticks: Option<u32>) -> Self {
        let (scenario, load) = time(load);
        let (mut game, spawn) = time(|| Simulation::new(&scenario).expect("it starts"));
        let mut step = || drop(game.step().expect("it runs"));
        let steps: Vec<f64> = (1..ticks.unwrap_or(scenario.ticks())).map(|_| time(&mut step).1).collect();
        // The last tick is not timed, since it counts over everyone for the expectations.
        step();
        for verdict in game.verdicts() {
            let is_well =
                verdict.standing == Standing::Passed || ticks.is_some() && verdict.standing != Standing::Failed;
            assert!(is_well, "it is not so that {}: {:?}", verdict.name, verdict.values);
        }
        let (worst_tick, &worst) = steps.iter().enumerate().skip(1).max_by(|a, b| a.1.total_cmp(b.1)).expect("ticks");
        let mean = steps.iter().sum::<f64>() / steps.len() as f64;
        let explain = explain(&game);
        let (saved_bytes, save, restore) = save_and_restore(&game);
        let times = [
            ("load", load),
            ("spawn", spawn),
            ("first_tick", steps[0]),
            ("mean_tick", mean),
            ("worst_tick", worst),
            ("explain", explain),
            ("save", save),
            ("restore", restore),
        ];
        let metrics = game.metrics().map(|(name, value)| (name.to_owned(), json!(value.map(f64::from).map(rounded))));
        Self { times, worst_tick, saved_bytes, metrics: metrics.collect() }
    }

    pub(super) fn metric(&self, name: &str) -> f64 {
        self.metrics[name].as_f64().unwrap_or(f64::NAN)
    }

    /// What is printed, with each time as a multiple of a `smaller` run's.
    pub(super) fn line(&self, case: &str, smaller: Option<&Self>) -> Value {
        let named = |(name, number): (&str, f64)| (name.to_owned(), json!(rounded(number)));
        let growth = smaller.map(|smaller| {
            let ratios = self.times.iter().zip(smaller.times).map(|(&(name, large), (_, small))| (name, large / small));
            ratios.map(named).collect::<Map<_, _>>()
        });
        json!({
            "case": case,
            "ms": self.times.into_iter().map(named).collect::<Map<_, _>>(),
            "growth": growth,
            "worst_tick_at": self.worst_tick,
            "saved_bytes": self.saved_bytes,
            "work": self.metrics,
        })
    }
}

/// The time to explain the last agent that is doing anything, or else the last entity.
fn explain(game: &Simulation) -> f64 {
    let engine = game.engine();
    let busy = engine.entities().filter(|&agent| engine.running(agent).next().is_some()).last();
    let agent = busy.or(engine.entities().last()).expect("somebody is there");
    let (explanation, took) = time(|| engine.explain(game.world(), agent).expect("it explains").to_string());
    assert!(!explanation.is_empty());
    took
}

fn save_and_restore(game: &Simulation) -> (usize, f64, f64) {
    let (saved, save) = time(|| game.engine().save());
    let mut copy = game.engine().clone();
    let ((), restore) = time(|| copy.restore(&saved).expect("it restores"));
    assert_eq!(copy.checksum(), game.engine().checksum());
    (saved.len(), save, restore)
}

fn time<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let started = Instant::now();
    (work(), started.elapsed().as_secs_f64() * 1e3)
}

/// To three significant digits.
fn rounded(number: f64) -> f64 {
    format!("{number:.2e}").parse().unwrap_or(number)
}
