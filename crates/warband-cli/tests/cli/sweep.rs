//! `sweep` and `merge`.

use std::fs;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use crate::{Folder, Run, assert_refused};

/// A player tosses a coin that lands heads with the chance `$luck`, and earns the wage of the specs.
pub(crate) fn toss() -> Folder {
    let folder = Folder::new();
    let scenario = json!({
        "specs": "specs.json", "params": {"luck": 0.5, "bonus": 0}, "ticks": 5,
        "kinds": {"player": {"attributes": {"coin": "roll()", "gold": "floor(roll() * 100)"}}},
        "spawns": [{"kind": "player", "name": "ann"}],
        "end": {"heads": "time > 0.1 and ann.coin < $luck"},
        "metrics": {"gold": "ann.gold + $bonus"},
        "expect": [{"name": "ann is lucky", "at_end": "$luck > 0"}],
    });
    folder.write("toss.json", &scenario.to_string());
    folder.write("specs.json", &wage(3));
    folder
}

pub(crate) fn wage(gold: u32) -> String {
    let work = json!({"cooldown": 9, "do": {"handler": "use", "args": {"time": 0, "self.gold": gold}}});
    json!({"actions": {"work": work}, "brains": {"player": {"actions": ["work"]}}}).to_string()
}

pub(crate) fn sweep(folder: &Folder, flags: &str) -> Run {
    folder.warband(&format!("sweep toss.json {flags}"))
}

fn runs(folder: &Folder, name: &str) -> Vec<Value> {
    folder.read(name).lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub(crate) fn measure<'a>(summary: &'a Value, setting: usize, name: &str) -> &'a Value {
    summary["settings"][setting]["measures"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
}

#[test]
fn each_run_of_a_sweep_is_the_run_of_that_seed_and_setting() {
    let folder = toss();
    let summary =
        sweep(&folder, "--seed 7 --seeds 3 --vary luck=0.2,0.9 --vary bonus=1..2 --out a.jsonl --json").json();
    let runs = runs(&folder, "a.jsonl");
    assert_eq!((runs.len(), &summary["settings"][1]["params"]), (12, &json!({"luck": 0.2, "bonus": 2})));
    for run in &runs {
        let (seed, luck, bonus) = (&run["seed"], &run["params"]["luck"], &run["params"]["bonus"]);
        let alone =
            folder.warband(&format!("run toss.json --seed {seed} --set luck={luck} --set bonus={bonus} --json")).json();
        ["checksum", "outcome", "ticks", "metrics"].iter().for_each(|key| assert_eq!(run[key], alone[key], "{key}"));
    }
    let gold = runs.iter().filter(|run| run["setting"] == 1).map(|run| run["metrics"]["gold"].as_f64().unwrap());
    assert_eq!(measure(&summary, 1, "gold")["current"]["value"], gold.sum::<f64>() / 3.0);
}

#[test]
fn a_win_rate_s_interval_holds_the_true_chance_and_a_failure_names_its_seeds() {
    let run = sweep(&toss(), "--seeds 200 --vary luck=0,0.3,0.8 --json");
    let summary = run.json();
    for (setting, luck) in [0.0, 0.3, 0.8].into_iter().enumerate() {
        let [low, high] =
            [0, 1].map(|end| measure(&summary, setting, "heads")["current"]["interval"][end].as_f64().unwrap());
        assert!(low <= luck && luck <= high && high - low < 0.14, "{luck}: {low} to {high}");
    }
    assert_eq!((run.status, summary["failures"].as_array().unwrap().len()), (1, 1));
    assert_eq!(summary["failures"][0]["seeds"], json!((1..=200).collect::<Vec<_>>()));
}

#[test]
fn a_comparison_pairs_the_seeds_and_so_sees_a_change_far_below_the_spread() {
    let folder = toss();
    folder.write("old/specs.json", &wage(1));
    folder.write("old/toss.json", &folder.read("toss.json"));
    for baseline in ["old/specs.json", "old/toss.json"] {
        let summary = sweep(&folder, &format!("--seeds 10 --against {baseline} --json")).json();
        assert_eq!(measure(&summary, 0, "gold")["change"], json!({"value": 2.0, "interval": [2.0, 2.0], "runs": 10}));
        assert_eq!(measure(&summary, 0, "heads")["change"]["value"], 0.0);
    }
}

#[test]
fn shards_merge_into_the_very_files_that_one_machine_writes() {
    let (folder, grid) = (toss(), "--seeds 7 --vary luck=0.2,0.9 --against specs.json");
    let whole = sweep(&folder, &format!("{grid} --threads 1 --out a.jsonl --csv a.csv --html a.html"));
    for shard in 1..=3 {
        assert_eq!(sweep(&folder, &format!("{grid} --threads 4 --shard {shard}/3 --out {shard}.jsonl")).status, 0);
        assert!((9..=10).contains(&runs(&folder, &format!("{shard}.jsonl")).len()));
    }
    let merged = folder.warband("merge 3.jsonl 1.jsonl 2.jsonl 1.jsonl --out b.jsonl --csv b.csv --html b.html");
    assert_eq!((merged.status, merged.stdout), (0, whole.stdout));
    for end in ["jsonl", "csv", "html"] {
        assert_eq!(folder.read(&format!("a.{end}")), folder.read(&format!("b.{end}")));
    }
    assert_refused(&folder.warband("merge 1.jsonl 2.jsonl"), "19 of 28 runs");
    assert!(folder.warband("merge 1.jsonl 2.jsonl --partial").stdout.contains("only 19 of 28 runs"));
    sweep(&folder, "--seeds 7 --out other.jsonl");
    assert_refused(&folder.warband("merge 1.jsonl other.jsonl"), "other parameters");
}

#[test]
fn a_file_that_was_cut_off_anywhere_resumes_to_the_same_bytes() {
    let folder = toss();
    sweep(&folder, "--seeds 6 --out whole.jsonl");
    let whole = folder.read("whole.jsonl");
    for end in (whole.find('\n').unwrap()..whole.len()).step_by(97) {
        folder.write("cut.jsonl", &whole[..end]);
        assert_eq!(sweep(&folder, "--seeds 6 --out cut.jsonl").status, 0);
        assert_eq!(folder.read("cut.jsonl"), whole);
    }
    // A run that is there is not made again, and more seeds only add to it.
    folder.write(
        "cut.jsonl",
        &format!("\u{feff}{}", whole.replacen("\"failed\":[]", "\"failed\":[\"kept\"]", 1).replace('\n', "\r\n")),
    );
    let longer = sweep(&folder, "--seeds 9 --out cut.jsonl");
    assert!(longer.stderr.contains("6 of 9 runs") && longer.stdout.contains("kept"), "{}", longer.stderr);
}

#[test]
fn a_sweep_that_is_killed_keeps_its_runs_and_no_other_shares_its_file() {
    let folder = toss();
    let mut command = Command::new(env!("CARGO_BIN_EXE_warband"));
    command.current_dir(folder.path("")).args("sweep toss.json --seeds 1000000 --threads 1 --out a.jsonl".split(' '));
    let mut child = command.spawn().unwrap();
    let lines = || fs::read_to_string(folder.path("a.jsonl")).map_or(0, |text| text.lines().count());
    while lines() < 5 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    let rival = sweep(&folder, "--out a.jsonl");
    // On Windows a lock on the file would stop others from reading it, so there must be none.
    let unlocked = fs::File::open(folder.path("a.jsonl")).map(|file| file.try_lock().is_ok());
    let so_far = folder.warband("merge a.jsonl --partial --json");
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_refused(&rival, "another sweep is writing");
    assert!(unlocked.unwrap() && so_far.json()["runs"].as_u64().unwrap() >= 3);
    assert!(folder.warband("merge a.jsonl --partial --json").json()["runs"].as_u64().unwrap() >= 3);
}

#[test]
fn no_file_is_lost_to_a_sweep_that_it_does_not_belong_to() {
    let folder = toss();
    sweep(&folder, "--seeds 4 --out a.jsonl");
    let before = folder.read("a.jsonl");
    folder.write("notes.txt", "mine");
    folder.write("torn.jsonl", &before.replacen("\"ticks\":5", "\"tic", 1));
    for (flags, cause) in [
        ("--seeds 3 --out a.jsonl", "seeds that this sweep leaves out"),
        ("--set luck=1 --out a.jsonl", "other parameters"),
        ("--out notes.txt", "not a file that `warband sweep --out` wrote"),
        ("--out torn.jsonl", "damaged"),
        ("--csv specs.json", "own files"),
        ("--out a.jsonl --html ./a.jsonl", "another output"),
        ("--vary lukc=1,2", "did you mean `luck`"),
        ("--vary luck=1,2 --set luck=1", "twice"),
        ("--vary luck=1..100 --vary bonus=1..100", "at most 2000 settings"),
        ("--shard 0/2 --out b.jsonl", "from 1 to N"),
        ("--seed 18446744073709551615", "no seed is above"),
    ] {
        assert_refused(&sweep(&folder, flags), cause);
    }
    assert_refused(&folder.warband("merge a.jsonl --csv a.jsonl"), "files to merge");
    folder.write("specs.json", &wage(4));
    assert_refused(&sweep(&folder, "--seeds 4 --out a.jsonl"), "other specs");
    assert_eq!((folder.read("a.jsonl"), folder.read("notes.txt")), (before, "mine".to_owned()));
}

#[test]
fn names_that_hold_markup_or_formulas_stay_text() {
    let folder = toss();
    let scenario = folder.read("toss.json").replace("heads", "=1+1,<b>").replace("ann is lucky", "@SUM(A1)\\u001b[2J");
    folder.write("toss.json", &scenario);
    let run = sweep(&folder, "--seeds 1 --vary luck=-1,1 --csv a.csv --html a.html");
    let (sheet, page) = (folder.read("a.csv"), folder.read("a.html"));
    assert!(sheet.contains(",\"'=1+1,<b>\",") && sheet.contains(",'@SUM") && sheet.contains(",-1,"), "{sheet}");
    assert!(page.contains("=1+1,&lt;b&gt;") && !page.contains("<b>") && !run.stdout.contains('\u{1b}'));
}

/// Gives a file the hash of other source.
pub(crate) fn as_if_by_other_source(folder: &Folder, name: &str) -> String {
    folder.write(name, &folder.read(name).replacen(r#""source":""#, r#""source":"other"#, 1));
    folder.read(name)
}

#[test]
fn the_runs_of_other_source_are_neither_resumed_nor_merged_with_these() {
    let folder = toss();
    (1..=2).for_each(|shard| drop(sweep(&folder, &format!("--seeds 6 --shard {shard}/2 --out {shard}.jsonl"))));
    let before = as_if_by_other_source(&folder, "2.jsonl");
    assert_refused(&sweep(&folder, "--seeds 6 --out 2.jsonl"), "from other source");
    for files in ["1.jsonl 2.jsonl", "2.jsonl 1.jsonl", "1.jsonl --partial --out 2.jsonl"] {
        assert_refused(&folder.warband(&format!("merge {files}")), "from other source");
    }
    assert!(folder.read("2.jsonl") == before && !folder.path("2.jsonl.lock").exists());
    as_if_by_other_source(&folder, "1.jsonl");
    assert_eq!(folder.warband("merge 1.jsonl 2.jsonl --json").json()["runs"], 6);
}

#[test]
fn a_run_that_ended_in_two_ways_is_not_merged() {
    let folder = toss();
    sweep(&folder, "--seeds 2 --out a.jsonl");
    folder.write("b.jsonl", &folder.read("a.jsonl").replacen(r#""checksum":""#, r#""checksum":"other"#, 1));
    assert_refused(&folder.warband("merge a.jsonl b.jsonl"), "seed 1 ended in two ways");
}

#[test]
fn expectations_that_were_never_checked_are_not_reported_as_met() {
    let folder = toss();
    let stopped = sweep(&folder, "--seeds 3 --ticks 2 --json").json();
    assert_eq!(measure(&stopped, 0, "no expectation failed")["current"], Value::Null);
    assert_eq!(stopped["skipped"], json!({"ann is lucky": 3}));
    folder.write("toss.json", &folder.read("toss.json").replace(r#""at_end""#, r#""from":9,"always""#));
    let late = sweep(&folder, "--seeds 3 --json");
    assert_eq!((late.status, &measure(&late.json(), 0, "no expectation failed")["current"]["value"]), (1, &json!(0.0)));
}

#[test]
#[cfg(target_os = "linux")]
fn files_are_written_although_stdout_fails() {
    let folder = toss();
    for line in ["sweep toss.json --seeds 2 --csv a.csv --html a.html", "init new", "run toss.json --save a.save"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_warband"));
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let run = Run::of(command.current_dir(folder.path("")).args(line.split(' ')).stdout(full));
        assert_refused(&run, "cannot write the results");
    }
    assert_eq!(folder.read("a.csv").lines().count(), 3);
    assert!(["a.html", "a.save", "new/specs/village.json"].iter().all(|name| folder.path(name).exists()));
}

#[test]
fn no_output_replaces_a_read_only_file() {
    let folder = toss();
    folder.write("kept", "");
    let mut permissions = folder.path("kept").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("kept"), permissions).unwrap();
    for (subcommand, flag) in [("run", "save"), ("run", "trace"), ("sweep", "out"), ("sweep", "csv"), ("sweep", "html")]
    {
        assert_refused(&folder.warband(&format!("{subcommand} toss.json --{flag} kept")), "read-only");
        assert_eq!(folder.read("kept"), "");
    }
}

#[test]
fn a_file_that_is_only_saved_in_another_way_is_still_the_same_sweep() {
    let folder = toss();
    sweep(&folder, "--seeds 2 --out a.jsonl");
    for name in ["toss.json", "specs.json"] {
        let spread = folder.read(name).replace(",\"", ", /* and */\r\n\t\"").replace("}}", "},}");
        folder.write(name, &format!("\u{feff}// Saved on Windows.\r\n{spread}\r\n"));
    }
    assert!(sweep(&folder, "--seeds 3 --out a.jsonl").stderr.contains("2 of 3 runs"));
    folder.write("specs.json", &folder.read("specs.json").replace(":9", ":8"));
    assert_refused(&sweep(&folder, "--seeds 3 --out a.jsonl"), "other specs");
}
