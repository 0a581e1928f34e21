//! `warband plan`.

use std::path::{Path, PathBuf};

use serde_json::Value;
use warband_spec::PlanningFile;

use crate::{Run, warband};

const WOODS: &str = r#"{
  "facts": {"has_axe": "bool", "at": ["camp", "forest"], "wood": {"min": 0, "max": 20}},
  "actions": [
    {"name": "take axe", "preconditions": {"at": "camp"}, "effects": {"has_axe": true}},
    {"name": "go to forest", "cost": 2.5, "effects": {"at": "forest"}}, // One way only.
    {"name": "chop", "cost": 2, "preconditions": {"has_axe": true, "at": "forest"}, "effects": {"wood": {"add": 2}}},
  ],
  "queries": [{"goal": {"wood": {"min": 3}}}, {"start": {"at": "forest"}, "goal": {"wood": 2}}]
}"#;

fn plan_text(text: &str, options: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("woods.json");
    std::fs::write(&path, text).unwrap();
    warband(["plan", path.to_str().unwrap()].iter().chain(options))
}

fn lines(run: &Run) -> Vec<Value> {
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Checks each `NAME.json` of a folder against its `NAME.costs`, and replays each plan.
fn check_folder(folder: &Path, factor: f64) {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<PathBuf> = paths.filter(|path| path.extension().is_some_and(|ending| ending == "json")).collect();
    assert!(paths.len() >= 9, "{} lacks files", folder.display());
    for path in paths {
        let (name, file) = (path.to_str().unwrap(), PlanningFile::load(&path).unwrap());
        let domain = file.prepare().unwrap();
        let answers = lines(&warband(["plan", name, "--json", "--factor", &factor.to_string()]));
        let costs = std::fs::read_to_string(path.with_extension("costs")).unwrap();
        assert_eq!(answers.len(), costs.lines().count(), "{name}");
        for ((answer, cheapest), request) in answers.iter().zip(costs.lines()).zip(file.requests(&domain).unwrap()) {
            assert_eq!(answer["status"], if cheapest == "none" { "unreachable" } else { "found" }, "{name}");
            let Ok(cheapest) = cheapest.parse::<f64>() else { continue };
            let steps = answer["steps"].as_array().unwrap().iter();
            let steps: Vec<_> = steps.map(|step| domain.action(step.as_str().unwrap()).unwrap()).collect();
            let cost: f64 = steps.iter().map(|&step| domain.cost(step)).sum();
            assert!(domain.reaches(&steps, &request.goal, &request.start), "{name}: {answer}");
            assert!(answer["cost"] == cost && (cheapest..=cheapest * factor).contains(&cost), "{name}: {answer}");
        }
    }
}

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[test]
fn the_pitfalls_get_their_cheapest_plans() {
    check_folder(&in_project("tests/pitfalls"), 1.0);
}

#[test]
fn the_games_get_their_cheapest_plans_or_ones_within_the_factor() {
    check_folder(&in_project("../../benches/planning"), 1.0);
    check_folder(&in_project("../../benches/planning"), 1.5);
}

#[test]
fn steps_are_listed_and_a_missing_plan_is_explained() {
    let expected = "\
query 1: wood >= 3
   1. take axe (1)
   2. go to forest (2.5)
   3. chop (2)
   4. chop (2)
  cost 7.5
query 2: wood = 2
  unreachable:
    `wood = 2` comes from `chop`, which needs `has_axe = true`
    `has_axe = true` comes from `take axe`, which needs `at = camp`
    nothing provides `at = camp`
";
    for text in [WOODS.to_owned(), format!("\u{feff}{}", WOODS.replace('\n', "\r\n"))] {
        let run = plan_text(&text, &[]);
        assert_eq!((run.status, run.stdout.as_str()), (0, expected));
    }
}

#[test]
fn a_budget_that_runs_out_is_told_apart_and_fails_the_run() {
    let run = plan_text(WOODS, &["--json", "--query", "1", "--max-work", "20"]);
    assert_eq!((run.status, lines(&run).len()), (1, 1));
    assert_eq!(lines(&run)[0]["status"], "out_of_budget");
}

#[test]
fn an_action_can_be_switched_off_and_a_wrong_option_is_bad_input() {
    assert!(plan_text(WOODS, &["--without", "take axe"]).stdout.contains("`take axe`, which is switched off"));
    for (options, message) in
        [(["--without", "chip"], "`chop`?"), (["--query", "3"], "has 2"), (["--factor", "0.5"], "from 1")]
    {
        let run = plan_text(WOODS, &options);
        assert!(run.status == 2 && run.stderr.contains(message), "{}", run.stderr);
    }
}

#[test]
fn every_fault_of_a_file_is_reported_with_its_line() {
    let faults = [
        (r#"{"at": "camp"}"#, r#"{"at": "cmap"}"#, "unknown symbol `cmap`", 4),
        ("2.5", "-2.5", "from 0 up", 5),
        (r#""chop""#, r#""take axe""#, "two actions are named", 6),
        (r#"{"wood": {"add""#, r#"{"wod": {"add""#, "unknown fact `wod`", 6),
        (r#""wood": 2}"#, r#""wood": 21}"#, "out of range", 8),
        (r#"{"min": 3}"#, r#"{"min": 3.5}"#, "a whole number", 8),
    ];
    for (good, bad, message, line) in faults {
        let Run { status, stdout, stderr } = plan_text(&WOODS.replace(good, bad), &[]);
        assert!(stderr.contains(message) && stderr.contains(&format!("woods.json:{line}:")), "{stderr}");
        assert_eq!((status, stdout.as_str()), (2, ""));
    }
    let all = plan_text(&faults.iter().fold(WOODS.to_owned(), |text, (good, bad, ..)| text.replace(good, bad)), &[]);
    assert!(faults.iter().all(|(_, _, message, _)| all.stderr.contains(message)), "{}", all.stderr);
}
