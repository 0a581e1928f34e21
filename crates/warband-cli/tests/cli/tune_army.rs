//! The figures of "What to expect" in docs/tuning.md: a detuned stock army, tuned and then played on unseen seeds.

use serde_json::Value;

use crate::sweep::measure;
use crate::warband;

const MATCH: &str = "--set soldiers=8 --set handicap=2 --set gold=0 --set focus=true --vary gather=0,60 \
                     --vary swap=false,true --ticks 2400 --json";
/// Each parameter, its range and its detuned value.
const DETUNED: [(&str, &str, f64); 10] = [
    ("wounded", "0..1", 0.2),
    ("spread", "0..4", 3.5),
    ("retreat_odds", "-1..1", 0.5),
    ("attack_odds", "-1..1", 0.6),
    ("march_speed", "0.1..1", 0.3),
    ("chase_seconds", "0..8", 1.0),
    ("squad_size", "1..12:1", 3.0),
    ("recruit_range", "1..30", 5.0),
    ("muster_seconds", "0..60", 40.0),
    ("patience", "0..120", 90.0),
];
const SEARCHES: u64 = 6;
/// The unseen seeds that each search's values play in each of the four settings.
const SEEDS: u64 = 20;

fn play(subcommand: &str, flags: &str) -> Value {
    let scenario = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scenarios/mirror-match.json");
    let flags = MATCH.split_whitespace().chain(flags.split_whitespace());
    warband([subcommand, scenario, "--maximize", "red wins"].into_iter().chain(flags)).json()
}

/// The mean win rate of the values that `sets` gives for each search, each on games of its own.
fn win_rate(sets: impl Fn(u64) -> String) -> f64 {
    let rates = (0..SEARCHES).flat_map(|search| {
        let report = play("sweep", &format!("--seed {} --seeds {SEEDS} {}", 5_000_001 + SEEDS * search, sets(search)));
        [0, 1, 2, 3].map(|setting| measure(&report, setting, "red wins")["current"]["value"].as_f64().unwrap())
    });
    rates.sum::<f64>() / (4 * SEARCHES) as f64
}

#[test]
#[ignore = "slow suite"]
fn tuning_recovers_most_of_a_detuned_armys_wins_in_fewer_runs_than_random_search() {
    let detuned = DETUNED.map(|(name, _, value)| format!("--set {name}={value} ")).concat();
    let ranges = DETUNED.map(|(name, range, _)| format!("--param {name}={range} ")).concat();
    let after = |flags: &str| {
        win_rate(|search| {
            let report =
                play("tune", &format!("{detuned}{ranges}{flags} --test-runs 2 --seed {}", 10_000 * (search + 1)));
            let set = |it: &Value| format!("--set {}={} ", it["name"].as_str().unwrap(), it["tuned"].as_f64().unwrap());
            report["parameters"].as_array().unwrap().iter().map(set).collect()
        })
    };
    let [stock, start] = ["", &detuned].map(|sets| win_rate(|_| sets.to_owned()));
    let tuned = after("--runs 150");
    let random = [150, 300, 600].map(|runs| after(&format!("--runs {runs} --method random")));
    let figures = format!("stock {stock:.3}, detuned {start:.3}, tuned {tuned:.3}, random search {random:.3?}");
    println!("{figures}");
    assert!(stock - start > 0.5 && tuned - start > 0.9 * (stock - start), "{figures}");
    assert!(random[0] < tuned && random[1] < tuned, "{figures}");
}
