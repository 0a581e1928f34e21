//! `init`, `run` and `check`, on the project that `init` writes.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::{Run, assert_refused, warband};

const SCENARIO: &str = "scenario.json";
const SPECS: &str = "specs/village.json";

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        assert_eq!(warband(["init", &project.path("")]).status, 0);
        project
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join("game").join(name).display().to_string()
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(from), "{from}");
        fs::write(self.path(name), text.replacen(from, to, 1)).unwrap();
    }

    fn run(&self, flags: &[&str]) -> Run {
        warband([&["run", &self.path(SCENARIO)], flags].concat())
    }

    fn json(&self, flags: &[&str]) -> Value {
        let run = self.run(&[flags, &["--json"]].concat());
        assert_eq!((run.status, run.stderr.as_str()), (0, ""));
        serde_json::from_str(&run.stdout).unwrap()
    }
}

#[test]
fn a_new_project_runs_and_is_never_overwritten() {
    let project = Project::new();
    let result = project.json(&["--set", "villagers=9"]);
    assert_eq!((&result["agents"], &result["outcome"]), (&9.into(), &"the barn is stocked".into()));
    assert_eq!((&result["expectations"]["passed"], &result["expectations"]["failed"]), (&4.into(), &0.into()));
    assert!(["ticks", "decisions", "plans"].iter().all(|key| result[key].is_u64()));
    assert!(["mean", "p50", "p99", "max"].iter().all(|key| result["tick_ms"][key].is_f64()));
    project.edit(SPECS, "// Each", "// Mine. Each");
    assert_refused(&warband(["init", &project.path("")]), "there already");
    assert!(fs::read_to_string(project.path(SPECS)).unwrap().starts_with("// Mine."));
}

#[test]
fn a_resumed_run_needs_no_flags_again_and_equals_the_unbroken_one() {
    let project = Project::new();
    let (map, save) = (project.path("field.map"), project.path("run.save"));
    fs::write(&map, format!("type octile\nheight 30\nwidth 30\nmap\n{}", (".".repeat(30) + "\n").repeat(30))).unwrap();
    let flags = ["--seed", "7", "--set", "villagers=8", "--map", &map];
    let unbroken = project.json(&[&flags[..], &["--threads", "1"]].concat());
    let first = project.json(&[&flags[..], &["--ticks", "100", "--save", &save]].concat());
    assert_eq!((&first["ticks"], &first["expectations"]["skipped"]), (&100.into(), &3.into()));
    fs::remove_file(&map).unwrap();
    assert_eq!(project.json(&["--resume", &save, "--ticks", "250", "--save", &save])["ticks"], 250);
    let resumed = project.json(&["--resume", &save, "--threads", "8"]);
    for key in ["checksum", "ticks", "agents", "decisions", "expectations", "actions"] {
        assert_eq!(resumed[key], unbroken[key], "{key}");
    }
    assert_refused(&project.run(&["--resume", &save, "--set", "villagers=3"]), "other parameters");
    assert_refused(&project.run(&["--resume", &save, "--ticks", "5"]), "saved at tick 250");
}

#[test]
fn a_failed_expectation_exits_with_1_even_into_a_closed_pipe() {
    let project = Project::new();
    project.edit(SCENARIO, "it.wood <= 5)", "it.wood <= 5) and time < 1");
    let run = project.run(&["--ticks", "60"]);
    assert!(run.status == 1 && run.stdout.contains("at tick 30 (1.0 s)") && run.stdout.contains("time was 1"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_warband"));
    let closed = command.args(["run", &project.path(SCENARIO), "--ticks", "60"]).stdout(writer).stderr(Stdio::piped());
    let output = closed.output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(1), 0));
}

#[test]
fn bad_input_exits_with_2_and_names_its_cause() {
    let project = Project::new();
    assert_refused(&project.run(&["--set", "vilagers=3"]), "did you mean `villagers`");
    assert_refused(&project.run(&["--map", &project.path("none.map")]), "none.map");
    assert_refused(&project.run(&["--resume", &project.path(SPECS)]), "not a saved run");
    assert_refused(&project.run(&["--save", &project.path(SPECS)]), "own files");
    assert_refused(&project.run(&["--save", &project.path("no/such/folder")]), "cannot save");
    assert_refused(&warband(["check", &project.path("none")]), "none");
}

#[test]
fn specs_are_checked_with_the_scenario_that_uses_them_whether_or_not_it_is_named() {
    let project = Project::new();
    let check =
        |paths: &[&str]| warband(["check".to_owned()].into_iter().chain(paths.iter().map(|path| project.path(path))));
    assert_eq!(check(&["specs"]).stdout, "checked 1 scenario, 1 spec file: 0 errors, 0 warnings\n");
    project.edit(SPECS, "self.wood > 0", "self.wod > 0");
    project.edit(SPECS, "\"attack\"", "\"atack\"");
    for paths in [&["specs"][..], &[""], &["specs", SCENARIO], &[SCENARIO]] {
        let run = check(paths);
        assert_refused(&run, "did you mean `wood`");
        assert!(run.stdout.contains("2 errors"), "{}", run.stdout);
    }
}

#[test]
fn specs_that_no_scenario_uses_may_read_unknown_attributes_but_not_slips() {
    let project = Project::new();
    fs::remove_file(project.path(SCENARIO)).unwrap();
    let run = warband(["check", &project.path("specs")]);
    assert!(run.status == 0 && run.stdout.contains("0 errors, 2 warnings"), "{}", run.stderr);
    project.edit(SPECS, "target.health", "target.helth");
    assert_refused(&warband(["check", &project.path("specs")]), "did you mean `health`");
}

#[test]
#[cfg(unix)]
fn a_save_that_is_killed_or_runs_out_of_room_leaves_the_previous_one() {
    let project = Project::new();
    let save = project.path("day.save");
    project.json(&["--ticks", "10", "--save", &save]);
    let previous = fs::read(&save).unwrap();
    // A write past the limit on a file's size kills the process, or fails if it ignores the signal.
    for (trap, status) in [("", None), ("trap '' XFSZ;", Some(2))] {
        let script = format!("{trap} ulimit -c 0; ulimit -f 1; exec \"$@\"");
        let command = [env!("CARGO_BIN_EXE_warband"), "run", &project.path(SCENARIO), "--ticks", "20", "--save", &save];
        let output = Command::new("sh").args(["-c", &script, "sh"]).args(command).output().unwrap();
        assert_eq!(output.status.code(), status);
        assert_eq!(String::from_utf8_lossy(&output.stderr).contains("cannot save"), status.is_some());
        assert!(fs::read(&save).unwrap() == previous);
    }
}

#[test]
fn a_desync_is_traced_to_its_first_tick_its_parts_and_its_agent() {
    let project = Project::new();
    let [scenario, log, save] = [SCENARIO, "theirs.log", "theirs.save"].map(|name| project.path(name));
    let write = |mood: u32| {
        let late = serde_json::json!([{"wait": 1}, {"store": {"mood": mood}}, "wait"]);
        let json = serde_json::json!({
            "ticks": 50,
            "define": {"variables": {"mood": "number"}, "brains": {"early": {"do": "wait"}, "late": {"do": late}}},
            "spawns": [{"kind": "early", "name": "ann"}, {"kind": "late", "name": "bob"}],
        });
        fs::write(&scenario, json.to_string()).unwrap();
    };
    write(1);
    fs::write(&log, warband(["desync", &scenario]).stdout).unwrap();
    project.json(&["--ticks", "31", "--save", &save]);
    let against = |file: &str| warband(["desync", &scenario, "--against", file]);
    assert_eq!((against(&log).status, against(&log).stdout.trim()), (0, "the runs agree after 50 ticks"));
    write(2);
    let (first, agents) = (against(&log), against(&save));
    assert!(
        first.status == 1 && first.stdout.starts_with("the runs first differ after 31 ticks\n  variables\n"),
        "{}",
        first.stdout
    );
    assert_eq!((agents.status, agents.stdout.as_str()), (1, "the runs differ after 31 ticks\n  variables   bob\n"));
    assert_refused(&against(&scenario), "neither a saved run nor a log");
}
