//! Summaries, traces, smells and explanations say why things fail.

use serde_json::{Value, json};

use crate::Folder;

/// A folder with `a.json`: half a minute of ann, whose brain `unit` has all the actions, and of a dummy far from her.
fn field(mut specs: Value, actions: Value, more: Value) -> Folder {
    specs["brains"]["unit"]["actions"] = actions.as_object().unwrap().keys().cloned().collect();
    actions.as_object().unwrap().iter().for_each(|(name, def)| specs["actions"][name] = def.clone());
    let mut scenario = json!({
        "define": specs, "duration": 30, "rate": 10, "attributes": {"wood": "number", "lit": "bool"},
        "kinds": {"dummy": {"attributes": {"health": 9, "wood": 0}}, "unit": {"attributes": {"wood": 0, "lit": false}}},
        "spawns": [{"kind": "unit", "name": "ann", "at": [2, 2]}, {"kind": "dummy", "name": "sack", "at": [8, 2]}],
    });
    scenario["define"]["objects"]["dummy"]["tags"] = json!(["straw"]);
    more.as_object().unwrap().iter().for_each(|(key, value)| scenario[key] = value.clone());
    let folder = Folder::new();
    folder.write("a.json", &scenario.to_string());
    folder
}

#[track_caller]
fn assert_says(folder: &Folder, line: &str, expected: &str) {
    let run = folder.warband(line);
    assert!(run.stdout.contains(expected), "no {expected:?} in\n{}{}", run.stdout, run.stderr);
}

fn at_dummy(body: Value) -> Value {
    json!({"contexts": {"fetch": "by_tag", "tag": "straw"}, "do": body})
}

#[test]
fn the_summary_the_smell_the_trace_and_explain_all_name_the_leaf_and_the_reason() {
    let wall = json!({"map": {"rows": ["..........", ".....#....", ".....#....", "..........", ".........."]}});
    let shut = json!({"map": {"rows": [".....#....", ".....#....", ".....#....", ".....#....", ".....#...."]}});
    let cases = [
        (json!([{"wait": 0.1}, "attack"]), json!({}), "attack", "out of range"),
        (json!({"handler": "attack", "args": {"range": 9}}), wall, "attack", "a wall is in the way"),
        (json!(["move", "attack"]), shut, "move", "no route"),
        (
            json!({"handler": "use", "args": {"range": 9, "self.wood": -1}}),
            json!({}),
            "use",
            "there is too little `wood`",
        ),
        (
            json!({"handler": "take", "args": {"range": 9, "attribute": "wood"}}),
            json!({}),
            "take",
            "the giver has none, or the receiver has no room",
        ),
    ];
    for (body, more, leaf, why) in cases {
        let folder = field(json!({}), json!({"raid": at_dummy(body)}), more);
        assert_says(&folder, "run a.json", &format!("raid > {leaf}: {why}"));
        let summary = folder.warband("run a.json --json --trace t.jsonl").json();
        let count = &summary["actions"]["raid"]["failed"];
        assert_eq!(summary["failures"], json!([{"action": "raid", "leaf": leaf, "why": why, "count": count}]));

        let smell = summary["smells"].as_array().unwrap().iter().find(|it| it["smell"] == "failing_action").unwrap();
        assert!(smell["message"].as_str().unwrap().ends_with(&format!("`{leaf}` failed: {why}")), "{smell}");
        let explain = format!("explain a.json --agent ann --tick {}", smell["example"]["tick"]);
        assert_says(&folder, &explain, &format!("failed: in raid, `{leaf}` failed at tick"));
        assert_says(&folder, &format!("{explain} --why-not raid"), why);

        let events: Vec<Value> = folder.read("t.jsonl").lines().map(|it| serde_json::from_str(it).unwrap()).collect();
        assert_eq!(*count, events.iter().filter(|it| it["leaf"] == leaf && it["why"] == why).count());
    }
}

#[test]
fn equal_scores_are_a_tie_and_close_ones_show_their_difference() {
    let actions = json!({"a": {"do": "wait"}, "b": {"do": "wait"}, "c": {"priority": 0.9999, "do": "wait"}});
    let folder = field(json!({}), actions, json!({}));
    assert_says(&folder, "explain a.json --agent ann --why-not b", "b ties at 1.000 with a, which comes first");
    assert_says(&folder, "explain a.json --agent ann --tick 9 --why-not b", "with a, which is running already");
    assert_says(&folder, "explain a.json --agent ann --why-not c", "c is outscored: 0.9999 against 1.0000 for a");
}

fn fire_making() -> Value {
    json!({
        "facts": {"lit": "self.lit"},
        "goals": {"warm": {"wants": {"lit": true}, "retry": 5}},
        "actions": {"light": {"effects": {"lit": true}, "do": "wait"}},
        "objects": {"dummy": {"adverts": {"actions": "light", "when": "target.health > 0 and target.wood > 0"}}},
    })
}

#[test]
fn why_not_names_the_advert_and_its_condition_and_then_what_the_last_search_lacked() {
    let mut specs = fire_making();
    specs["brains"]["unit"]["goals"] = json!(["warm"]);
    let stock = json!({"events": [{"at": 2, "do": {"set": {"who": "sack", "attributes": {"wood": 5}}}}]});
    let folder = field(specs, json!({}), stock);
    let unmet = "sack advertises it, but the advert's `when` does not hold: `target.wood > 0`";
    assert_says(&folder, "explain a.json --agent ann --tick 10 --why-not light", unmet);
    let waiting = "the search at tick 0 found no plan, when `light` could not be taken; \
                   there is one now (`light`), which it finds when it thinks from tick 50";
    assert_says(&folder, "explain a.json --agent ann --tick 30 --why-not light", waiting);
    assert_says(&folder, "explain a.json --agent ann --tick 60", "running: light");
}

#[test]
fn why_not_of_a_step_says_why_its_goal_is_not_wanted() {
    for (key, value, expected) in [
        ("considerations", json!(["time >= 0", "self.wood > 0"]), "`warm` scores 0 on: self.wood > 0"),
        ("contexts", json!({"fetch": "within", "range": 1}), "`warm` has no context"),
    ] {
        let mut specs = fire_making();
        specs["brains"]["unit"]["goals"] = json!(["warm"]);
        specs["goals"]["warm"][key] = value;
        assert_says(&field(specs, json!({}), json!({})), "explain a.json --agent ann --why-not light", expected);
    }
}

#[test]
fn an_orders_unreachable_goal_shows_in_every_tick_and_its_failure_has_a_reason() {
    let mut specs = fire_making();
    specs["orders"] =
        json!({"kindle": {"goal": "warm", "attempts": 4}, "quit": {"goal": "warm", "failed": "time > 0"}});
    let order = |name| json!({"order": {"who": "ann", "orders": name}});
    let folder =
        field(specs, json!({}), json!({"events": [{"at": 0, "do": order("kindle")}, {"at": 9, "do": order("quit")}]}));
    for tick in 2..12 {
        assert_says(
            &folder,
            &format!("explain a.json --agent ann --tick {tick}"),
            "warm has no plan: `lit = true` comes from `light`",
        );
    }
    folder.warband("run a.json --trace t.jsonl");
    let events: Vec<Value> = folder.read("t.jsonl").lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    let reasons: Vec<_> = events.iter().filter(|it| it["event"] == "order_failed").map(|it| &it["why"]).collect();
    assert_eq!(reasons, ["its goal `warm` failed in 4 of 4 attempts", "`time > 0` holds"]);
}

#[test]
fn a_failed_all_names_who_broke_it() {
    let spawns = json!([
        {"kind": "unit", "name": "ann", "at": [2, 2]},
        {"kind": "dummy", "name": "full", "at": [3, 2], "attributes": {"wood": 1}},
        {"kind": "dummy", "name": "bare", "at": [4, 2]},
    ]);
    for test in ["all(by_tag('straw'), it.wood > 0)", "time >= 0 and not any(by_tag('straw'), it.wood == 0)"] {
        let actions = json!({"feast": {"considerations": [test], "do": "wait"}});
        let folder = field(json!({}), actions, json!({"spawns": spawns, "expect": [{"at_end": test}]}));
        assert_says(&folder, "run a.json", "what broke it was bare\n");
        assert_says(&folder, "explain a.json --agent ann --why-not feast", "which is 0, because of bare\n");
    }
}

fn smells(folder: &Folder, sort: &str) -> Vec<String> {
    let summary = folder.warband("run a.json --json").json();
    let found = summary["smells"].as_array().unwrap().iter().filter(|it| it["smell"] == sort);
    found.map(|it| it["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn buildings_and_garrisons_are_not_idle_and_a_walker_with_nothing_to_do_is() {
    let never = |body| json!({"a": {"considerations": ["time < 0"], "do": body}});
    let ann = |more: Value| {
        let mut spawn = json!({"kind": "unit", "at": [2, 2]});
        more.as_object().unwrap().iter().for_each(|(key, value)| spawn[key] = value.clone());
        json!({"spawns": [spawn]})
    };
    let hold = json!({"orders": {"hold": {"done": false}}});
    let cases = [
        (json!({}), "wander", json!({}), 1),
        (json!({}), "attack", json!({}), 0),
        (json!({}), "wander", ann(json!({"attributes": {"speed": 0}})), 0),
        (hold, "wander", ann(json!({"orders": "hold"})), 0),
    ];
    for (specs, body, more, expected) in cases {
        assert_eq!(smells(&field(specs, never(body), more.clone()), "idle").len(), expected, "{body} {more}");
    }
}

#[test]
fn what_repeats_without_progress_is_a_smell_and_what_gets_somewhere_is_not() {
    let repeating = |action| smells(&field(json!({}), json!({"a": action}), json!({})), "repeating");
    assert_eq!(
        repeating(at_dummy(json!({"loop": [{"try": "attack"}, {"wait": 1}]}))),
        ["1 agent of `unit` kept trying `a` for 10 s and got nowhere; `attack` failed: out of range"]
    );
    assert_eq!(
        repeating(json!({"do": {"handler": "move", "args": {"to": [2, 2]}}})),
        ["1 agent of `unit` kept finishing `a` for 10 s without going anywhere"]
    );
    let creep = json!({"handler": "move", "args": {"speed": 0.15}});
    assert_eq!(repeating(at_dummy(json!({"priority": ["attack", creep]}))), [""; 0]);
    assert_eq!(repeating(json!({"do": {"wait": 0.1}})), [""; 0]);
    assert_eq!(repeating(json!({"do": {"handler": "use", "args": {"self.wood": 1}}})), [""; 0]);
}
