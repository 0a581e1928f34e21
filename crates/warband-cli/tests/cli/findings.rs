//! The warnings of `check`, and checking against a game's registry.

use serde_json::{Value, json};
use warband::{Accepts, Registry, Specs, Type};

use crate::Folder;

fn messages(report: &Value) -> Vec<&str> {
    report["diagnostics"].as_array().unwrap().iter().map(|it| it["message"].as_str().unwrap()).collect()
}

/// The warnings about a brain that has the actions `a` and `b`.
fn contest(mut a: Value, mut b: Value, near_best: f32) -> String {
    (a["do"], b["do"]) = ("wait".into(), "wait".into());
    let specs =
        json!({"actions": {"a": a, "b": b}, "brains": {"unit": {"actions": ["a", "b"], "near_best": near_best}}});
    let folder = Folder::new();
    folder.write("a.json", &json!({"define": specs}).to_string());
    messages(&folder.warband("check a.json --json").json()).join("; ")
}

#[test]
fn an_action_is_called_hopeless_only_if_no_world_lets_it_win() {
    let beaten = "`b` can never beat `a` in the brain `unit`";
    let reads = |priority, inputs: &[&str]| json!({"priority": priority, "considerations": inputs});
    let near = |priority| json!({"priority": priority, "contexts": {"fetch": "within", "within": 5}});
    let floored = |floor: f32| json!({"priority": 4, "considerations": [{"input": "health", "floor": floor}]});
    for (a, b, wanted) in [
        (reads(2, &[]), reads(1, &["health"]), beaten),
        (reads(1, &[]), reads(1, &[]), beaten),
        (reads(2, &["health"]), reads(1, &["health", "time"]), beaten),
        (near(2), near(1), beaten),
        (floored(0.5), reads(1, &[]), beaten),
        (reads(1, &["health"]), reads(2, &["time", "3 > 4"]), "`b` can never win: this consideration is always 0"),
        (floored(0.2), reads(1, &[]), ""),
        (reads(2, &["health"]), reads(1, &["time"]), ""),
        (reads(2, &["roll()"]), reads(1, &["roll()"]), ""),
        (near(2), reads(1, &[]), ""),
        (json!({"priority": 2, "cooldown": 1}), reads(1, &[]), ""),
        (json!({"priority": 2, "noise": 0.6}), reads(1, &[]), ""),
        (json!({"priority": 2, "channel": "voice"}), reads(1, &[]), ""),
    ] {
        assert_eq!(contest(a.clone(), b.clone(), 0.0), wanted, "{a} against {b}");
    }
    assert_eq!(contest(reads(2, &[]), reads(1, &[]), 0.6), "");
}

#[test]
fn a_definition_is_unused_only_if_no_scenario_that_loads_it_names_it() {
    let folder = Folder::new();
    let library = json!({
        "actions": {"base": {"do": "wait"}, "left": {"extends": "base"}, "go right": {"do": "wait"}, "spare": {"do": "wait"}},
        "variables": {"n": "number"},
    });
    folder.write("library.json", &library.to_string());
    for (name, action) in [("a.json", "left"), ("b.json", "go right")] {
        let scenario = json!({"specs": "library.json", "define": {"brains": {"unit": {"actions": [action]}}}});
        folder.write(name, &scenario.to_string());
    }
    let both = folder.warband("check . --json");
    assert_eq!(messages(&both.json()), ["nothing uses the action `spare`", "nothing uses the variable `n`"]);
    assert_eq!((both.status, folder.warband("check . --strict").status), (0, 1));
    assert!(folder.warband("check a.json").stderr.contains("nothing uses the action `go right`"));
}

#[test]
fn an_exported_registry_finds_what_the_game_itself_would() {
    let mut registry = Registry::<()>::new();
    registry.attribute("morale", |_, _| 1.0);
    registry.attribute("routed", |_, _| false);
    registry.fetcher("foes", |_, _, _, _| {}).optional("range", Type::Number, f32::INFINITY);
    registry.declare_handler("shout").param("cry", Accepts::name("cry"));
    registry.vocabulary_mut().list("cry", ["charge"]);
    registry.curve("wobble", |x| x);
    let folder = Folder::new();
    folder.write("registry.json", &registry.export());
    let sound = json!({
        "actions": {"rally": {
            "contexts": "foes",
            "considerations": [{"input": "morale", "curve": "wobble"}, "not target.routed"],
            "do": {"handler": "shout", "args": {"cry": "charge"}},
        }},
        "brains": {"captain": {"actions": ["rally"]}},
    });
    let slips = [("morale", "moral"), ("wobble", "wobbel"), ("foes", "fos"), ("charge", "chrage"), ("shout", "attack")];
    for (from, to) in slips.into_iter().chain([("target.routed", "target"), ("", "")]) {
        let specs = sound.to_string().replacen(from, to, 1);
        folder.write("specs/a.json", &specs);
        let run = folder.warband("check specs --registry registry.json --json");
        let own = serde_json::to_value(Specs::parse(&specs, &registry).err().unwrap_or_default()).unwrap();
        assert_eq!(messages(&run.json()), messages(&json!({"diagnostics": own})));
        assert_eq!(run.status, if from.is_empty() { 0 } else { 2 }, "{to}");
    }
    crate::assert_refused(&folder.warband("check specs --registry specs/a.json"), "unknown");
}

#[test]
fn a_hopeless_action_is_found_among_thousands() {
    let action = |priority: u32, input: u32| json!({"priority": priority, "considerations": [format!("time > {input}")], "do": "wait"});
    let mut actions: serde_json::Map<_, _> =
        (0..2000).map(|index| (format!("a{index}"), action(2 + index, index))).collect();
    actions.insert("weak".to_owned(), action(1, 7));
    let specs = json!({"brains": {"unit": {"actions": actions.keys().collect::<Vec<_>>()}}, "actions": actions});
    let folder = Folder::new();
    folder.write("a.json", &json!({"define": specs}).to_string());
    assert_eq!(
        messages(&folder.warband("check a.json --json").json()),
        ["`weak` can never beat `a7` in the brain `unit`"]
    );
}

#[test]
fn a_newcomers_mistakes_get_advice() {
    for (specs, advice) in [
        (json!({"actions": {"a": {"do": {"selector": ["wait"]}}}}), "write `priority`"),
        (json!({"actions": {"a": {"do": {"move": {"speed": 2}}}}}), "a call is written"),
        (json!({"actions": {"a": {"do": "wait"}, "b": {"do": ["a"]}}}), r#"{"choose": "a"}"#),
        (json!({"brains": {"a": {"speed": 3}}}), "inside `motion`"),
        (json!({"include": "squads"}), "`stock:squads`"),
    ] {
        let folder = Folder::new();
        folder.write("a.json", &specs.to_string());
        let errors = folder.warband("check a.json").stderr;
        assert!(errors.contains(advice), "{errors}");
    }
}

#[test]
fn the_scenario_that_shared_specs_do_not_suit_is_named() {
    let folder = Folder::new();
    folder.write("shared.json", r#"{"expressions": {"hot": "self.heat > 0"}}"#);
    folder.write("a.json", r#"{"specs": "shared.json", "attributes": {"heat": "number"}}"#);
    folder.write("b.json", r#"{"specs": "shared.json"}"#);
    assert!(folder.warband("check a.json b.json").stdout.starts_with("does not load: b.json\nchecked"));
}

#[test]
fn check_sets_parameters_of_scenarios_and_of_lone_specs() {
    let specs = r#"{"params": {"test": "1 +"}, "expressions": {"e": "$test"}}"#;
    for text in [specs.to_owned(), format!(r#"{{"define": {specs}}}"#)] {
        let folder = Folder::new();
        folder.write("a.json", &text);
        crate::assert_refused(&folder.warband("check a.json"), "the expression ends");
        assert!(folder.warband("check a.json --set test=time").stdout.contains("0 errors"));
        crate::assert_refused(&folder.warband("check a.json --set tset=time"), "did you mean `test`?");
    }
}
