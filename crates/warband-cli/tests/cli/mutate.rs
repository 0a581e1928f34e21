//! `mutate`.

use std::path::Path;

use serde_json::{Value, json};

use crate::{Folder, warband};

/// A worker chops while it is fresh, whistles all the while and lights a fire by a plan. A clock ticks by its `do`.
fn camp(expect: &[&str]) -> Folder {
    let add = |name: &str| json!({"handler": "use", "args": {"time": 0.5, format!("self.{name}"): 1}});
    let specs = json!({
        "facts": {"lit": "self.fires > 0"},
        "goals": {"warm": {"wants": {"lit": true}}},
        "actions": {
            "chop": {"priority": 2, "considerations": ["self.wood < 3", "self.wood < 99"], "do": add("wood")},
            "whistle": {"channel": "mouth", "do": add("tunes")},
            "light": {"effects": {"lit": true}, "do": add("fires")},
            "swim": {"considerations": ["self.wood < 0"], "do": "wait"},
        },
        "brains": {"worker": {"actions": ["chop", "whistle", "light", "swim"], "goals": ["warm"]}},
        "objects": {"clock": {"do": add("ticks")}},
    });
    let scenario = json!({
        "specs": "specs.json", "duration": 6,
        "kinds": {"worker": {"attributes": {"wood": 0, "tunes": 0, "fires": 0}}, "clock": {"attributes": {"ticks": 0}}},
        "spawns": [{"kind": "worker", "name": "ann"}, {"kind": "clock", "name": "ben"}],
        "metrics": {"wood": "ann.wood"},
        "expect": expect.iter().map(|test| json!({"at_end": test})).collect::<Vec<_>>(),
    });
    let folder = Folder::new();
    folder.write("specs.json", &serde_json::to_string_pretty(&specs).unwrap());
    folder.write("camp.json", &scenario.to_string());
    folder
}

fn with_effect<'a>(report: &'a Value, effect: &str) -> Vec<&'a str> {
    let mutations = report["mutations"].as_array().unwrap().iter().filter(|it| it["effect"] == effect);
    mutations.map(|it| it["input"].as_str().or(it["name"].as_str()).unwrap()).collect()
}

#[test]
fn what_no_expectation_notices_is_listed_with_its_place_and_an_action_among_it_fails() {
    let folder = camp(&["ann.wood >= 3"]);
    let run = folder.warband("mutate camp.json --json");
    let report = run.json();
    assert_eq!((run.status, with_effect(&report, "noticed")), (1, vec!["chop"]));
    assert_eq!(with_effect(&report, "unnoticed"), ["self.wood < 3", "light", "whistle", "warm", "clock"]);
    assert_eq!(with_effect(&report, "none"), ["self.wood < 99"]);
    assert_eq!(report["unused"], json!({"actions": ["swim"], "goals": []}));
    let specs = folder.read("specs.json");
    for mutation in report["mutations"].as_array().unwrap() {
        let line = specs.lines().nth(mutation["line"].as_u64().unwrap() as usize - 1).unwrap();
        assert!(line.contains(mutation["input"].as_str().or(mutation["name"].as_str()).unwrap()), "{mutation}");
    }
    let text = folder.warband("mutate camp.json --threads 3").stdout;
    assert!(text.contains("chop: self.wood < 3\n    specs.json:") && text.contains("wood goes from 3 to"), "{text}");
    assert_eq!(text, folder.warband("mutate camp.json --threads 1").stdout);
}

#[test]
fn only_actions_decide_the_exit_status() {
    let folder = camp(&["ann.wood >= 3", "ann.tunes > 0", "ann.fires == 1", "ben.ticks > 0"]);
    let run = folder.warband("mutate camp.json --seeds 2 --json");
    assert_eq!((run.status, with_effect(&run.json(), "unnoticed")), (0, vec!["self.wood < 3"]));
    let goals = folder.warband("mutate camp.json --only goals --json").json();
    assert_eq!(
        (goals["mutations"].as_array().unwrap().len(), &goals["mutations"][0]["by"]),
        (1, &json!("at the end ann.fires == 1"))
    );
}

#[test]
fn a_goal_is_broken_even_where_an_action_pursues_it() {
    let folder = camp(&["ann.fires == 1"]);
    let mut specs: Value = serde_json::from_str(&folder.read("specs.json")).unwrap();
    specs["brains"]["worker"] = json!({"actions": ["light", "settle"]});
    specs["actions"]["settle"] = json!({"do": {"handler": "pursue", "args": {"goal": "warm"}}});
    folder.write("specs.json", &specs.to_string());
    assert_eq!(with_effect(&folder.warband("mutate camp.json --only goals --json").json(), "noticed"), ["warm"]);
}

#[test]
fn a_scenario_that_already_fails_is_not_said_to_notice_everything() {
    let run = camp(&["ann.wood > 50"]).warband("mutate camp.json");
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    assert!(run.stderr.contains("ann.wood > 50` fails on seed 1 with nothing broken"), "{}", run.stderr);
}

#[test]
#[ignore = "slow suite"]
fn every_shipped_scenario_notices_every_action_that_it_uses() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let listed = root.join("../../scenarios").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = listed.filter(|path| path.extension().is_some_and(|end| end == "json"));
    let runs = files.chain([root.join("starter/scenario.json")]).map(|path| {
        let run = warband(["mutate", path.to_str().unwrap(), "--only", "actions"]);
        if run.status == 0 { String::new() } else { format!("{}\n{}{}\n", path.display(), run.stdout, run.stderr) }
    });
    let complaints: String = runs.collect();
    assert!(complaints.is_empty(), "{complaints}");
}
