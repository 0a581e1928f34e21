//! `warband plan` on build-order files.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::{Folder, assert_refused, warband};

const VILLAGE: &str = r#"{
  "resources": ["gold"],
  "income": [{"yields": {"gold": 1}, "worker": "peasant"}],
  "products": {
    "hall": {},
    "peasant": {"cost": {"gold": 10}, "time": 5, "maker": "hall"}, // One at a time.
    "tower": {"cost": {"gold": 20}, "time": 30, "maker": "peasant"},
  },
  "start": {"has": {"peasant": 2}},
  "queries": [{"goal": {"tower": 1}}, {"goal": {"peasant": 3}}, {"start": {"has": {"tower": 1}}, "goal": {"tower": 1}}]
}"#;

fn village(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("village.json", text);
    folder
}

#[test]
fn each_query_gets_a_timeline_or_a_reason() {
    let run = village(VILLAGE).warband("plan village.json");
    let expected = "\
query 1: 1 tower
   start  finish  product
      10      40  tower    |          ==============================|
  done at 40, the soonest possible
query 2: 3 peasant
  unreachable:
    `peasant` needs `hall`
    there is too little `hall`, and nothing provides it
query 3: 1 tower
  done at 0, the soonest possible
";
    assert_eq!((run.status, run.stdout.as_str()), (0, expected));
}

#[test]
fn json_has_the_steps_and_how_far_the_search_came() {
    let folder = village(VILLAGE);
    let line = folder.warband("plan village.json --json --query 1 --max-work 0").json();
    assert_eq!((&line["status"], &line["finish"]), (&json!("found"), &json!(40)));
    assert_eq!(line["steps"], json!([{"product": "tower", "maker": "peasant", "start": 10, "finish": 40}]));

    let poor =
        village(&VILLAGE.replace(r#"{"gold": 1}"#, "{}").replace("2}}", r#"2}, "stock": {"gold": 20}}"#).replacen(
            r#""tower": 1"#,
            r#""tower": 2"#,
            1,
        ));
    let run = poor.warband("plan village.json --json --query 1 --max-work 0");
    assert_eq!((run.status, &run.json()["status"]), (1, &json!("out_of_budget")));
}

#[test]
fn faults_are_shown_at_their_place_by_plan_and_by_check() {
    let faults = [
        (r#""maker": "hall""#, r#""maker": "hal""#, "village.json:6:"),
        (r#""time": 30"#, r#""tiem": 30"#, "did you mean `time`?"),
        (r#"{"peasant": 2}"#, r#"{"pesant": 2}"#, "village.json:9:"),
        (r#"{"peasant": 3}"#, r#"{"peasant": 30000}"#, "village.json:10:"),
    ];
    for (right, wrong, expected) in faults {
        let folder = village(&VILLAGE.replace(right, wrong));
        assert_refused(&folder.warband("plan village.json"), expected);
        assert_refused(&folder.warband("check village.json"), expected);
    }
    let folder = village(VILLAGE);
    assert_eq!(folder.warband("check village.json").status, 0);
    assert_refused(&folder.warband("plan village.json --factor 2"), "--factor does not apply");
    assert_refused(&folder.warband("plan village.json --query 4"), "there is no query 4");
    let schema = folder.warband("schema build-orders").json();
    assert!(schema["$defs"]["BuildProductDef"]["properties"]["uses_up"].is_object());
}

#[test]
fn starcraft_goals_finish_no_later_than_in_the_orders_of_boss() {
    for race in ["protoss", "terran", "zerg"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../benches/build-orders").join(race);
        let run = warband(["plan", path.with_extension("json").to_str().unwrap(), "--json", "--max-work", "2000000"]);
        let finishes = fs::read_to_string(path.with_extension("finishes")).unwrap();
        assert_eq!(run.stdout.lines().count(), finishes.lines().count(), "{}", run.stderr);
        for (line, theirs) in run.stdout.lines().zip(finishes.lines()) {
            let ours = serde_json::from_str::<Value>(line).unwrap()["finish"].as_u64().unwrap();
            assert!(ours <= theirs.parse().unwrap(), "{theirs}: {line}");
        }
    }
}

/// The village's products, with times in seconds, a maker that is a tag, and an upgrade.
const ECONOMY: &str = r#"{
  "products": {
    "peasant": {"cost": {"gold": 10}, "time": 0.5, "maker": "hall"},
    "tower": {"cost": {"gold": 19.5}, "time": 3, "maker": "builder"},
    "keep": {"time": 1, "maker": "tower", "uses_up": true}
  },
  "brains": {"nation": {"production": {"resources": {"gold": "self.gold"}}}, "peasant": {"tags": ["builder"]}}
}"#;

#[test]
fn the_products_of_specs_are_planned_as_if_the_file_had_them() {
    let folder = village(VILLAGE);
    folder.write("economy.json", ECONOMY);
    let file = r#"{"specs": ["economy.json", "stock:factions/temperament.json"], "rate": 10, "income": [{"yields": {"gold": 1}, "worker": "peasant"}],
        "start": {"has": {"peasant": 2}}, "queries": [{"goal": {"tower": 1}}, {"goal": {"keep": 1, "tower": 1}}]}"#;
    folder.write("shared.json", file);
    let steps = |file| folder.warband(&format!("plan {file} --json --query 1")).json()["steps"].clone();
    assert_eq!(steps("shared.json"), steps("village.json"));
    let steps = folder.warband("plan shared.json --json --query 2").json()["steps"].clone();
    assert_eq!(steps.as_array().unwrap().iter().filter(|step| step["product"] == "tower").count(), 2, "{steps}");

    for (from, to, error) in [
        (r#""rate": 10"#, r#""products": {"tower": {}}"#, "`tower` is a product of the specs already"),
        (r#""rate": 10"#, r#""rate": 0"#, "a whole number from 1"),
        ("economy.json", "missing.json", "missing.json"),
    ] {
        folder.write("shared.json", &file.replace(from, to));
        let run = folder.warband("plan shared.json");
        assert!(run.status == 2 && run.stderr.contains(error), "{}", run.stderr);
    }
}
