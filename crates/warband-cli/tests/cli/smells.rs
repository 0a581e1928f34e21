//! What `run` sees: smells, the trace and the profile.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{Folder, assert_refused};

/// The sort and subject of each smell of half a minute with one agent of the brain `unit`.
fn smells(mut specs: Value, actions: Value) -> Vec<String> {
    specs["brains"]["unit"]["actions"] = actions.as_object().unwrap().keys().cloned().collect();
    specs["actions"] = actions;
    let scenario = json!({
        "define": specs, "duration": 30, "rate": 10, "attributes": {"mood": "number"},
        "spawns": [{"kind": "unit", "at": [10, 10]}],
    });
    let folder = Folder::new();
    folder.write("a.json", &scenario.to_string());
    let summary = folder.warband("run a.json --json").json();
    let name = |smell: &Value| format!("{} {}", smell["smell"], smell["subject"]).replace('"', "");
    summary["smells"].as_array().unwrap().iter().map(name).collect()
}

#[test]
fn each_smell_is_found_where_it_was_planted_and_not_beside_it() {
    let (none, clean) = (json!({}), [""; 0]);
    let flip = |period: f32| {
        let phase = format!("floor(time / {period}) - 2 * floor(time / {period} / 2)");
        let action = |turn| json!({"considerations": [format!("{phase} == {turn}")], "do": "wait"});
        json!({"a": action(0), "b": action(1)})
    };
    assert_eq!(smells(none.clone(), flip(1.0)), ["dithering unit"]);
    assert_eq!(smells(none.clone(), flip(4.0)), clean);
    assert_eq!(
        smells(none.clone(), json!({"a": {"cooldown": 15, "do": {"race": ["wander", {"wait": 1}]}}})),
        ["idle unit"]
    );
    assert_eq!(smells(none.clone(), json!({"a": {"cooldown": 5, "do": {"wait": 0.1}}})), clean);
    assert_eq!(smells(none.clone(), json!({"a": {"do": {"if": "time < 0"}}})), ["failing_action a"]);
    let moody = json!({"a": {"do": "wait"}, "b": {"priority": 9, "considerations": ["mood"], "do": "wait"}});
    assert_eq!(smells(none.clone(), moody), ["missing_input b", "never_chosen b"]);
    let goal = json!({"facts": {"late": "time > 99"}, "goals": {"g": {"wants": {"late": true}}}, "brains": {"unit": {"goals": ["g"]}}});
    assert_eq!(smells(goal, json!({"a": {"do": "wait"}})), ["failing_goal g"]);
}

#[test]
fn orders_that_flip_are_dithering_unless_each_is_kept_for_long_or_finished() {
    let dithers = |period: u32, raid_done: Value, defend_done: Value| {
        let give = |order: &str, at: u32| json!({"at": at, "every": 2 * period, "do": {"order": {"who": "ann", "orders": order}}});
        let order = |done| json!({"actions": ["march"], "done": done});
        let scenario = json!({
            "define": {
                "actions": {"march": {"do": "wait"}}, "brains": {"unit": {}},
                "orders": {"raid": order(raid_done), "defend": order(defend_done)},
            },
            "duration": 8 * period, "rate": 5, "spawns": [{"kind": "unit", "name": "ann", "at": [10, 10]}],
            "events": [give("raid", 0), give("defend", period)],
        });
        let folder = Folder::new();
        folder.write("a.json", &scenario.to_string());
        let run = folder.warband("run a.json");
        assert_eq!(run.status, 0, "{}", run.stderr);
        run.stdout.contains("kept getting orders that flip between")
    };
    let [late, soon, standing] = [json!("order.age > 99"), json!("order.age > 2"), json!(false)];
    assert!(dithers(7, late.clone(), soon.clone()));
    assert!(dithers(7, standing.clone(), standing.clone()));
    assert!(!dithers(20, late, soon.clone()));
    assert!(!dithers(7, soon.clone(), soon.clone()));
    assert!(!dithers(7, standing, soon));
}

#[test]
fn a_mover_that_is_held_in_place_is_stuck_and_a_slow_one_is_not() {
    let (folder, hold) = (Folder::new(), json!({"set": {"who": "ann", "attributes": {"position": [10, 10]}}}));
    for (until, is_stuck) in [(20, true), (5, false)] {
        let walk = json!({"do": {"handler": "move", "args": {"to": [90, 90], "speed": 0.1}}});
        let scenario = json!({
            "define": {"actions": {"walk": walk}, "brains": {"unit": {"actions": ["walk"]}}},
            "duration": 20, "rate": 10, "spawns": [{"kind": "unit", "name": "ann", "at": [10, 10]}],
            "events": [{"every": 0.1, "until": until, "do": hold}],
        });
        folder.write("a.json", &scenario.to_string());
        let run = folder.warband("run a.json");
        assert_eq!(
            (run.status, run.stdout.contains("got nowhere for 10 s in `walk`")),
            (0, is_stuck),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_trace_has_every_event_and_neither_it_nor_a_profile_changes_the_run() {
    let folder = Folder::new();
    folder.warband("init .");
    let plain = folder.warband("run scenario.json --ticks 400 --json").json();
    let watched = folder.warband("run scenario.json --ticks 400 --json --profile --trace t.jsonl").json();
    assert_eq!((&watched["checksum"], &plain["profile"]), (&plain["checksum"], &Value::Null));
    assert_eq!(plain["per_agent"]["attacks"], plain["attacks"].as_f64().unwrap() / 6.0);

    let events: Vec<Value> = folder.read("t.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(events.is_sorted_by_key(|event| event["tick"].as_u64()) && events[0]["kind"] == "villager");
    for (action, counts) in plain["actions"].as_object().unwrap() {
        let starts = events.iter().filter(|event| event["event"] == "started" && event["action"] == **action);
        assert_eq!(counts["chosen"], starts.count(), "{action}");
    }
    for (table, name) in [("phases", "decide"), ("phases", "game"), ("inputs", "max_wood"), ("fetchers", "by_tag")] {
        let names: BTreeSet<_> =
            watched["profile"][table].as_array().unwrap().iter().map(|it| it["name"].as_str()).collect();
        assert!(names.contains(&Some(name)), "{name} is not among {names:?}");
    }
    assert_refused(&folder.warband("run scenario.json --trace specs/village.json"), "own files");
}
