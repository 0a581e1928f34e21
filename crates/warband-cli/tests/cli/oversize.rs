//! Small files with a huge cost run, or are refused clearly, within a bound on memory.
#![cfg(target_os = "linux")]

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::{Folder, Run, assert_refused};

/// Runs the command on a file, with its heap limited to 700 MB.
fn bounded(subcommand: &str, file: &Path) -> Run {
    let script = r#"ulimit -d 683593 && "$0" "$@"; exit $?"#;
    let mut command = Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_warband"), subcommand]).arg(file).env("RAYON_NUM_THREADS", "2");
    Run::of(&mut command)
}

#[test]
#[ignore = "slow, and needs WARBAND_CORPUS"]
fn every_oversize_case_of_the_corpus_runs_or_is_refused() {
    // The file, its subcommand, the exit status, and words of the output.
    let expected = [
        ("broadcast-memory.json", "run", 0, "time ran out"),
        ("each-truncated.json", "run", 0, "chosen  done"),
        ("each-unbounded.json", "run", 0, "too_many_contexts"),
        ("plan-grounding-memory.json", "plan", 2, "MiB of actions"),
        ("squad-raises-itself.json", "run", 0, "time ran out"),
        ("use-expansion-memory.json", "run", 2, "expand to more values than the limit"),
    ];
    let folder = PathBuf::from(std::env::var_os("WARBAND_CORPUS").expect("this needs WARBAND_CORPUS"));
    let folder = folder.join("cases/oversize");
    assert_eq!(folder.read_dir().unwrap().count(), expected.len(), "say what each case must do");
    let failure = |(file, subcommand, status, words): (&str, &str, i32, &str)| {
        let run = bounded(subcommand, &folder.join(file));
        let output = run.stdout + &run.stderr;
        (run.status != status || !output.contains(words)).then(|| format!("{file}: exit {}\n{output}", run.status))
    };
    let failures: Vec<_> = expected.into_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "slow"]
fn expansions_that_stay_under_the_limit_on_values_are_refused_for_their_memory() {
    let many = |item: Value| Value::Array(vec![item; 1300]);
    let actions = |action: Value| (0..1300).map(|index| (format!("a{index}"), action.clone())).collect::<Value>();
    let using = |value: Value, action: Value| json!({"params": {"p": value}, "actions": actions(action)});
    let rolls = format!("max({}1)", "roll(),".repeat(2000));
    for (define, words) in [
        (using(many("wait".into()), json!({"do": "$p"})), "MiB"),
        (using(many("self".into()), json!({"contexts": "$p", "do": "wait"})), "MiB"),
        (using(many("1".into()), json!({"considerations": "$p", "do": "wait"})), "MiB"),
        (using(rolls.into(), json!({"considerations": ["$p"], "do": "wait"})), "different operations"),
    ] {
        let folder = Folder::new();
        folder.write("a.json", &json!({"ticks": 1, "define": define}).to_string());
        assert_refused(&bounded("run", &folder.path("a.json")), words);
    }
}
