//! `run --record`, and `explain` on what it writes.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::json;
use warband::prelude::*;
use warband::recording::{Playback, Recorder};

use crate::explain::VILLAGE;
use crate::{Folder, assert_refused};

fn recorded(flags: &str) -> Folder {
    let folder = Folder::new();
    folder.write("village.json", VILLAGE);
    let run = folder.warband(&format!("run village.json --json --record village.wbr {flags}"));
    assert_eq!(run.status, 0, "{}", run.stderr);
    folder
}

#[test]
fn a_recording_is_explained_as_its_scenario_is() {
    let folder = recorded("--thorough");
    for question in ["ann", "bob --tick 31 --json", "ann --tick 30 --why-not sleep", "villager --tick 170"] {
        let [live, played] =
            ["json", "wbr"].map(|it| folder.warband(&format!("explain village.{it} --agent {question}")));
        assert_eq!((played.status, played.stdout), (0, live.stdout), "{question}: {}", played.stderr);
    }
}

#[test]
fn recording_changes_no_result() {
    let folder = recorded("--save with.save");
    folder.warband("run village.json --save without.save");
    assert_eq!(fs::read(folder.path("with.save")).unwrap(), fs::read(folder.path("without.save")).unwrap());
}

#[test]
fn a_resumed_run_is_recorded_from_there_with_its_names() {
    let folder = recorded("--ticks 70 --save half.save");
    assert_eq!(folder.warband("run village.json --resume half.save --record rest").status, 0);
    fs::remove_file(folder.path("village.json")).unwrap();
    let contents = folder.warband("explain rest --json").json();
    assert_eq!(
        json!([contents["first_tick"], contents["last_tick"], contents["is_cut_short"]]),
        json!([70, 179, false])
    );
    assert_eq!(contents["kinds"], json!({"bed": 1, "box": 1, "villager": 2}));
    assert!(folder.warband("explain rest").stdout.contains("named: ann, bob, cot"));
    assert_refused(&folder.warband("explain rest --agent ann --tick 69"), "the recording has ticks 70 to 179");
}

#[test]
fn edited_specs_show_what_would_change() {
    let folder = recorded("");
    folder.write("same.json", &folder.warband("explain village.wbr --print-specs").stdout);
    assert_eq!(folder.warband("explain village.wbr --specs same.json --tick 40 --json").json()["changes"], json!([]));

    folder.write("edit.json", r#"{"actions": {"idle": {"priority": 10, "do": "wait"}}}"#);
    let changes = folder.warband("explain village.wbr --specs edit.json").stdout;
    assert!(changes.contains("1 decision of 2 agents") && changes.contains("ann, channel main: idle instead of blink"));
    assert!(folder.warband("explain village.wbr --specs edit.json --agent ann").stdout.contains("channel main: idle"));

    folder.write("typo.json", r#"{"actions": {"idle": {"considerations": ["self.tierd"], "do": "wait"}}}"#);
    assert_refused(&folder.warband("explain village.wbr --specs typo.json"), "typo.json:1:");
    assert_refused(&folder.warband("explain village.wbr --specs nowhere.json"), "nowhere.json");
}

#[test]
fn a_file_that_is_cut_short_opens_and_a_damaged_one_is_refused() {
    let folder = recorded("");
    let mut bytes = fs::read(folder.path("village.wbr")).unwrap();
    fs::write(folder.path("cut.wbr"), &bytes[..bytes.len() - 100]).unwrap();
    assert!(folder.warband("explain cut.wbr").stdout.contains("cut short"));
    for (at, cause) in [(500, "it is damaged"), (0, "not a Warband recording")] {
        bytes[at] ^= 1;
        fs::write(folder.path("bad.wbr"), &bytes).unwrap();
        let run = folder.warband("explain bad.wbr");
        ["bad.wbr", cause].into_iter().for_each(|cause| assert_refused(&run, cause));
    }
}

#[test]
fn options_that_do_not_fit_the_file_are_refused() {
    let folder = recorded("");
    for (line, cause) in [
        ("explain village.wbr --seed 3", "`--seed` is for scenarios"),
        ("explain village.json --agent ann --specs village.json", "are for recordings"),
        ("explain village.json", "--agent"),
        ("run village.wbr", "this is a recording"),
        ("run village.json --record village.json", "one of the scenario's own files"),
        ("run village.json --record a --trace a", "named for another output too"),
        ("run village.json --record a --ticks 0", "nothing to record"),
    ] {
        assert_refused(&folder.warband(line), cause);
    }
}

#[test]
fn a_game_with_very_large_budgets_opens_only_if_it_is_trusted() {
    let folder = Folder::new();
    let specs = r#"{"actions": {"rest": {"do": "wait"}}, "brains": {"guard": {"actions": ["rest"]}}}"#;
    let mut config = Config::default();
    config.planning.search_limit = u32::MAX;
    let mut engine = Engine::new(Specs::parse(specs, &Registry::<()>::new()).unwrap(), config);
    let recorder = Recorder::last_seconds(1.0).unwrap();
    engine.record(&recorder).and_then(|()| engine.spawn(Entity(0), "guard")).unwrap();
    engine.tick(&());
    recorder.save(folder.path("large.wbr")).unwrap();

    Playback::new(recorder.recording().unwrap()).unwrap();
    ["budgets", "--trust"].iter().for_each(|cause| assert_refused(&folder.warband("explain large.wbr"), cause));
    assert!(folder.warband("explain large.wbr --trust --agent guard").stdout.contains("channel main: rest"));

    ["budgets", "--trust"].iter().for_each(|cause| assert_refused(&folder.warband("view large.wbr --port 0"), cause));
    let mut command = Command::new(env!("CARGO_BIN_EXE_warband"));
    command.current_dir(&folder.0).args(["view", "large.wbr", "--port", "0", "--trust"]);
    let mut viewer = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // It prints its address only once it has opened the recording.
    let address = BufReader::new(viewer.stdout.take().unwrap()).lines().next();
    viewer.kill().and_then(|()| viewer.wait()).unwrap();
    assert!(address.unwrap().unwrap().starts_with("http://127.0.0.1:"));
}
