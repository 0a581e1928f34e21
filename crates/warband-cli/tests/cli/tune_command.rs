//! `tune` on a game of the user's own, which is a shell script here.

use std::process::Command;

use serde_json::{Value, json};

use crate::{Folder, Run, assert_refused};

/// Tunes `x` in a script that has the job in `$job`, its seed in `$seed`, and the parameter in `$x`.
fn tune(folder: &Folder, flags: &[&str], script: &str) -> Run {
    let reading = r#"read -r job; seed=${job##*:}; seed=${seed%\}}; x=${job##*'"x":'}; x=${x%%\}*}"#;
    folder.write("game.sh", &format!("{reading}\n{script}\n"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_warband"));
    command.current_dir(&folder.0).args("tune --param x=0..100:1 --maximize score --runs 60 --test-runs 4".split(' '));
    Run::of(command.args(flags).args(["--", "sh", "game.sh"]))
}

#[track_caller]
fn assert_has_ended(process: &str) {
    let state = Run::of(Command::new("ps").args(["-o", "stat=", "-p", process.trim()])).stdout;
    assert!(state.trim().is_empty() || state.contains('Z'), "a process of the game was left: {state}");
}

const SCORE: &str = r#"echo "Engine v4"; echo "{\"score\": $x}""#;

#[test]
fn values_reach_the_game_as_data_and_the_page_as_text() {
    let folder = Folder::new();
    let text = "$(touch hit); `touch hit` \"<script>";
    let flags = ["--vary", &format!("foe={}", json!([text, 2])), "--set", "hard=true", "--html", "a.html", "--json"];
    let run = tune(&folder, &flags, &format!("printf '%s\\n' \"$job\" > \"job-$seed-$x\"; {SCORE}"));
    assert!(run.status == 0 && run.json()["values"]["x"].as_u64().unwrap() > 80, "{}{}", run.stdout, run.stderr);
    let job: Value = serde_json::from_str(&folder.read("job-1000001-50")).unwrap();
    assert_eq!(job, json!({"seed": 1_000_001, "params": {"hard": true, "foe": text, "x": 50}}));
    assert!(!folder.path("hit").exists() && !folder.read("a.html").contains("<script"));
}

#[test]
fn crashes_hangs_and_runs_with_no_result_are_counted_and_avoided() {
    let folder = Folder::new();
    let script = format!(
        "[ $x -gt 70 ] && {{ echo 'out of memory' >&2; exit 3; }}
         [ $seed = 1000003 ] && [ $x = 50 ] && {{ sleep 600 & echo $! > child; wait; }}
         [ $seed = 1000004 ] && exit 0
         {SCORE}"
    );
    let report = tune(&folder, &["--timeout", "2", "--json"], &script).json();
    let failures = report["failures"].as_array().unwrap();
    assert_eq!(failures.iter().map(|it| &it["kind"]).collect::<Vec<_>>(), ["crashed", "timed_out", "no_value"]);
    assert!(failures[0]["detail"].as_str().unwrap().contains("out of memory") && failures[1]["runs"] == 1);
    assert!((51..=70).contains(&report["values"]["x"].as_u64().unwrap()), "{}", report["values"]);
    assert_has_ended(&folder.read("child"));
}

#[test]
fn resuming_repeats_only_a_few_runs_and_warns_if_the_game_has_changed() {
    let folder = Folder::new();
    let search = |script: &str| tune(&folder, &["--out", "a.jsonl"], &format!("echo >> calls; {script}"));
    let first = search(SCORE);
    folder.write("calls", "");
    let again = search(SCORE);
    assert_eq!((again.stdout, folder.read("calls").len()), (first.stdout, 3));
    assert!(!again.stderr.contains("warning") && search(r#"echo '{"score": -1}'"#).stderr.contains("warning"));
}

#[test]
fn an_interrupt_ends_the_game_is_no_failure_of_it_and_the_search_carries_on_later() {
    let folder = Folder::new();
    let whole = tune(&folder, &["--out", "whole.jsonl"], SCORE);
    let stop = "[ $seed = 3 ] && mkdir once && { echo $$ > game; kill -INT $PPID; exec sleep 600; }";
    let search = || tune(&folder, &["--out", "cut.jsonl"], &format!("{stop}\n{SCORE}"));
    assert_refused(&search(), "interrupted");
    assert_has_ended(&folder.read("game"));
    assert_eq!((search().stdout, folder.read("cut.jsonl")), (whole.stdout, folder.read("whole.jsonl")));
}

#[test]
fn a_command_that_never_works_is_refused_at_once() {
    let folder = Folder::new();
    assert_refused(&tune(&folder, &[], "echo >> calls; echo '{\"points\": 1}'"), "no JSON object that has `score`");
    assert_eq!(folder.read("calls").len(), 3);
    assert_refused(&folder.warband("tune --param x=0..1 --maximize a -- ./no-game"), "cannot run `./no-game`");
    assert_refused(&tune(&folder, &["--values", "game.sh"], SCORE), "the command's own file");
}
