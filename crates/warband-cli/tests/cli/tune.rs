//! `tune` on a scenario.

use std::fs::File;
use std::process::Command;

use serde_json::{Value, json};

use crate::sweep::as_if_by_other_source;
use crate::{Folder, Run, assert_refused};

/// An archer hits with a chance that falls as `aim` leaves the wind, which is 0.7 unless it is varied. `hat` does nothing.
fn archery() -> Folder {
    let folder = Folder::new();
    let scenario = json!({
        "specs": "specs", "params": {"wind": 0.7}, "ticks": 3,
        "kinds": {"archer": {"attributes": {"luck": "roll()"}}},
        "spawns": [{"kind": "archer", "name": "ann"}],
        "end": {"hit": "ann.luck < 1 - 1.5 * abs(aimed - $wind)"},
        "metrics": {"miss": "abs(aimed - $wind)", "luck": "ann.luck"},
        "expect": [{"name": "ann aims low", "at_end": "aimed < 0.5"}],
    });
    folder.write("range.json", &scenario.to_string());
    let specs = json!({
        "params": {"aim": 0.1, "hat": 0.5, "looks": 1, "motto": "go"},
        "expressions": {"aimed": "1 * $aim"},
        "actions": {"look": {"contexts": {"fetch": "strangers", "within": 5, "nearest": "$looks"}, "do": "wait"}},
        "brains": {"archer": {"actions": ["look"]}},
    });
    folder.write("specs/archer.json", &specs.to_string());
    folder
}

fn tune(folder: &Folder, flags: &str) -> Run {
    folder.warband(&format!("tune range.json --param aim=0..1 {flags}"))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn it_finds_the_best_value_and_a_sweep_on_the_unseen_seeds_confirms_the_gain() {
    let folder = archery();
    let run = tune(&folder, "--param hat=0..1 --maximize hit --runs 600 --test-runs 60 --out a.jsonl --json");
    let report = run.json();
    let aim = &report["values"]["aim"];
    assert!(run.status == 0 && report["finding"] == "gain" && (number(aim) - 0.7).abs() < 0.12, "{report:#}");
    let [first, second] = [0, 1].map(|at| &report["parameters"][at]);
    assert!(first["name"] == "aim" && number(&first["effect"]["interval"][0]) > 0.0, "{first}");
    assert_eq!(number(&second["effect"]["value"]), 0.0);
    assert_eq!(report["unmet"], json!({"ann aims low": [0, 60]}));

    let swept = folder.warband(&format!("sweep range.json --seed 1000001 --seeds 60 --vary aim=0.1,{aim} --json"));
    for (setting, side) in ["start", "tuned"].into_iter().enumerate() {
        assert_eq!(crate::sweep::measure(&swept.json(), setting, "hit")["current"], report["test"][side]);
    }
    let seeds = folder.read("a.jsonl");
    let seeds = seeds.lines().skip(1).map(|line| number(&serde_json::from_str::<Value>(line).unwrap()["seed"]));
    assert!(seeds.filter(|&seed| seed < 1e6).count() as f64 <= number(&report["runs"]["search"]));
}

#[test]
fn it_meets_a_target_and_says_when_one_is_out_of_reach() {
    let folder = archery();
    let met = tune(&folder, "--target miss=0.25 --runs 300 --test-runs 4 --json");
    assert!(met.status == 0 && (number(&met.json()["values"]["aim"]) - 0.45).abs() < 0.01, "{}", met.stdout);
    let missed = tune(&folder, "--target miss=3 --runs 100 --test-runs 4");
    assert!(missed.status == 1 && missed.stdout.contains("is missed"), "{}", missed.stdout);
}

#[test]
fn it_serves_all_settings_and_reports_on_each() {
    let flags = "--vary wind=0.4,0.6,0.9 --minimize miss --runs 700 --test-runs 5 --json";
    let report = tune(&archery(), flags).json();
    assert!((number(&report["values"]["aim"]) - 0.6).abs() < 0.1, "the median is best: {}", report["values"]);
    let last = &report["settings"][2];
    assert_eq!((&last["params"], &last["tuned"]["runs"]), (&json!({"wind": 0.9}), &json!(2)));
}

#[test]
fn with_nothing_to_gain_it_says_so_and_keeps_the_starting_values() {
    let folder = archery();
    let run = tune(&folder, "--maximize luck --runs 60 --test-runs 9 --values a.json");
    assert!(run.status == 1 && run.stdout.contains("no clear gain"), "{}", run.stdout);
    assert!(folder.read("a.json").contains(r#""aim": 0.1"#));
}

#[test]
fn the_scenario_uses_the_values_file_and_a_later_search_adds_to_it() {
    let folder = archery();
    let report = tune(&folder, "--minimize miss --runs 100 --test-runs 2 --values specs/tuned.json --json").json();
    let miss = || folder.warband("run range.json --json").json()["metrics"]["miss"].as_f64().unwrap();
    assert!(miss() < 0.1 && (miss() - number(&report["test"]["tuned"]["value"])).abs() < 1e-6);
    let flags = "--maximize luck --runs 60 --test-runs 2 --values specs/tuned.json";
    let later = folder.warband(&format!("tune range.json --param hat=0..1 --param wind=0..1 {flags}"));
    assert!(later.stderr.contains("the scenario itself sets `wind`"), "{}", later.stderr);
    assert!(miss() < 0.1 && folder.read("specs/tuned.json").contains("hat"));
    assert_eq!(folder.warband("check range.json").status, 0);
}

#[test]
fn a_search_that_was_cut_off_ends_as_an_unbroken_one_on_any_threads() {
    let folder = archery();
    let search = |name: &str, threads: u32| {
        let flags = format!("--maximize hit --runs 100 --test-runs 9 --threads {threads} --out {name} --html a.html");
        (tune(&folder, &flags), folder.read(name), folder.read("a.html"))
    };
    let (whole, runs, page) = search("a.jsonl", 1);
    folder.write("b.jsonl", &runs[..runs.len() / 2]);
    let specs = folder.read("specs/archer.json");
    folder.write("specs/archer.json", &format!("\u{feff}// Saved on Windows.\r\n{}\r\n", specs.replace("]}", "],}")));
    let (resumed, resumed_runs, resumed_page) = search("b.jsonl", 3);
    assert!(whole.stderr.contains("run 12/118 (generation 2 of 8)\n"), "{}", whole.stderr);
    assert!(resumed.stderr.contains("resuming"), "{}", resumed.stderr);
    assert_eq!((resumed.stdout, &resumed_runs, resumed_page), (whole.stdout, &runs, page));

    folder.write("specs/archer.json", &specs.replace("0.5", "0.6"));
    let (stale, kept, _) = search("b.jsonl", 1);
    assert_refused(&stale, "other specs");
    assert_eq!(kept, runs);
}

#[test]
fn the_runs_of_other_source_are_not_resumed_and_its_batches_are_not_worked_on() {
    let (folder, flags) = (archery(), "--maximize hit --runs 60 --test-runs 2");
    tune(&folder, &format!("{flags} --out a.jsonl"));
    let before = as_if_by_other_source(&folder, "a.jsonl");
    assert_refused(&tune(&folder, &format!("{flags} --out a.jsonl")), "from other source");
    assert_eq!(folder.read("a.jsonl"), before);

    folder.write("batch.json", &tune(&folder, &format!("{flags} --driven")).stdout);
    let work = || {
        let line = format!("tune range.json --param aim=0..1 {flags} --worker");
        let mut command = Command::new(env!("CARGO_BIN_EXE_warband"));
        Run::of(
            command.current_dir(&folder.0).args(line.split(' ')).stdin(File::open(folder.path("batch.json")).unwrap()),
        )
    };
    assert_eq!(work().stdout.lines().count(), 3);
    as_if_by_other_source(&folder, "batch.json");
    assert_refused(&work(), "from other source");
}

#[test]
fn a_search_that_cannot_work_is_refused_before_it_starts() {
    let folder = archery();
    for (flags, cause) in [
        ("--maximize hti", "did you mean `hit`"),
        ("--maximize hit --param hta=0..1", "did you mean `hat`"),
        ("--maximize hit --param motto=0..1", "`motto` is not a number"),
        ("--maximize hit --param looks=1..3", "give a whole number a step"),
        ("--maximize hit --vary aim=1,2", "`aim` is given twice"),
        ("--maximize hit --runs 10", "needs --runs 60 or more"),
        ("--maximize hit --minimize miss", "cannot be used with"),
        ("--target hit=30", "between 0 and 1"),
        ("--maximize hit --values range.json", "one of the scenario's own files"),
        ("--maximize hit --html nowhere/a.html", "cannot save"),
        ("--maximize hit --seed 18446744073709551615", "no seed is above"),
    ] {
        assert_refused(&tune(&folder, flags), cause);
    }
}
