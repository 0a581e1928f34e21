//! The sweep files and planning files of each release, in `tests/released/`, are still read.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{Folder, warband};

fn releases() -> Vec<PathBuf> {
    let listed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/released").read_dir().unwrap();
    let releases: Vec<_> = listed.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(!releases.is_empty());
    releases
}

/// Whether `now` has all that `then` had. Objects may have gained keys, and an interval may differ in its last digits.
fn keeps(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| keeps(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| keeps(now, then))
        }
        _ => now == then || now.as_f64().zip(then.as_f64()).is_some_and(|(now, then)| (now - then).abs() < 1e-6),
    }
}

fn json_lines(text: &str) -> Value {
    text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

#[test]
fn released_sweep_files_merge_to_the_same_runs_and_figures() {
    for release in releases() {
        let stored = |name: &str| fs::read_to_string(release.join("sweeps").join(name)).unwrap();
        for files in ["shard-1.jsonl shard-2.jsonl", "runs.jsonl"] {
            let folder = Folder::new();
            files.split(' ').for_each(|name| folder.write(name, &stored(name)));
            let report = folder.warband(&format!("merge {files} --out all.jsonl --csv all.csv --json")).json();
            assert!(keeps(&report, &serde_json::from_str(&stored("report.json")).unwrap()), "{report}");
            assert!(keeps(&json_lines(&folder.read("all.jsonl")), &json_lines(&stored("runs.jsonl"))));
            assert!(folder.read("all.csv").lines().eq(stored("runs.csv").lines()));
        }
    }
}

#[test]
fn released_planning_files_are_solved() {
    for release in releases() {
        for entry in release.join("manual/planning").read_dir().unwrap() {
            let run = warband(["plan", entry.unwrap().path().to_str().unwrap(), "--json"]);
            assert_eq!((run.status, &run.json()["status"]), (0, &"found".into()));
        }
    }
}
