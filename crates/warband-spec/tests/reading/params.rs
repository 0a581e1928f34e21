use serde_json::{Value, json};
use warband_core::Problem;
use warband_spec::{Document, Overrides, SpecSet};

use crate::{SampleSpecs, assert_errors, assert_points, at, brief, expanded, load};

#[test]
fn a_parameter_is_a_whole_value_or_a_piece_of_a_text() {
    let specs = expanded(
        r#"{"params": {"far": "$n * 2", "n": 0.10, "stock": "wood"}, "s": {"a": {
            "params": {"list": [1, "$n"], "n2": 3, "portée": true, "stock": "${stock}s"},
            "all": ["$list", "$n2 + $n", "1 / $far", "self.${stock}", "${n2}", "$portée", "$$n costs $5 or $"]
        }}}"#,
    );
    let all = json!([[1, 0.1], "3 + 0.10", "1 / (0.10 * 2)", "self.woods", "3", true, "$n costs $5 or $"]);
    assert_eq!(specs, json!({"s": {"a": {"all": all}}}));
}

#[test]
fn mistakes_with_parameters_point_at_their_cause() {
    assert_errors(
        r#"{"params": {"loop": "$loop", "list": [], "$odd": 1}, "actions": {
            "a": {"params": {"range": 1}, "priority": "$range", "considerations": ["x < $rnage", "x < $list"]},
            "b": {"extends": "a", "with": {"range": "far"}}
        }}"#,
        &[
            ("\"$odd", "cannot name a parameter"),
            ("$loop", "depends on itself"),
            ("$rnage", "did you mean `range`?"),
            ("$list", "`list` is a list, which cannot go in a text"),
            ("\"far", "expected a number, found the text \"far\""),
        ],
    );
}

#[test]
fn places_inside_a_text_survive_its_parameters() {
    let text = r#"{"params": {"n": 123456, "inner": "1 + deep", "e": "\tfirst + $inner"},
        "actions": {"a": {"considerations": "lead + $n * $e + $$ + l\u0061st"}}}"#;
    let mut document = load(text);
    let input = document.read::<SampleSpecs>().into_result().unwrap().actions["a"].considerations[0].input.clone();
    let problems = ["lead", "123456", "first", "deep", "last", "(\t"].map(|word| {
        let start = input.find(word).unwrap();
        at("actions.a.considerations.0.input", Problem::new(word).within(start..start + word.len()))
    });
    let places = ["lead", "$n *", "first", "deep", "l\\u", "$e"].map(|place| (place, ""));
    assert_points(&document.locate(problems), text, &places);
}

#[test]
fn overrides_must_be_declared_and_of_the_declared_type() {
    let text = r#"{"params": {"agents": 1, "name": "a", "twice": "2 * $agents"}, "s": {"a": ["$name", "$twice"]}}"#;
    let read =
        |overrides| SpecSet::new().text("a.json", text).overrides(overrides).load().read::<Value>().into_result();
    for (given, name) in [("red team", "red team"), ("12", "12"), ("\"x\"", "x"), ("$5 $a", "$5 $a"), ("", "")] {
        let specs = read(Overrides::new().set("agents", "7").set("name", given)).unwrap();
        assert_eq!(specs["s"]["a"], json!([name, "2 * 7"]));
    }
    let refused = read(Overrides::new().set("agnets", "1").set("agents", "many").set_json("name", 3)).unwrap_err();
    let expected = [
        "1:1 unknown parameter `agnets` (did you mean `agents`?)",
        "1:1 expected a number for the parameter `agents`, found the text \"many\"",
        "1:1 expected a text for the parameter `name`, found the number 3",
    ];
    assert_eq!(brief(&refused), expected);
}

#[test]
fn a_scenario_passes_its_parameters_and_inline_sections_to_its_specs() {
    let text = r#"{"params": {"agents": 1, "range": 2}, "count": "$agents", "use": "nothing special",
        "specs": {"s": {"b": {"extends": "a", "params": {"own": 5}, "more": ["$own", "$agents"]}}}}"#;
    let mut scenario = Document::parse("scenario.json", text).unwrap();
    let inline = scenario.take("specs").unwrap();
    let (own, rest) = Overrides::new().set("agents", "9").set("speed", "8").partition(&scenario);
    scenario.apply_params(&own);
    assert_eq!(scenario.read::<Value>().into_result().unwrap(), json!({"count": 9, "use": "nothing special"}));

    let file = r#"{"params": {"range": 0, "speed": 0}, "s": {"a": {"all": ["$range", "$speed"]}}}"#;
    let mut specs = SpecSet::new().text("a.json", file).inline(inline).shared(scenario.params()).overrides(rest).load();
    assert_eq!(specs.read::<Value>().into_result().unwrap()["s"]["b"], json!({"all": [2, 8], "more": [5, 9]}));
    assert_points(&specs.locate([at("s.b.more", Problem::new("here"))]), text, &[("\"more", "here")]);
}

#[test]
fn parameters_go_into_keys_and_the_names_of_definitions() {
    let specs = expanded(
        r#"{"params": {"unit": "cart", "n": 2}, "s": {
            "base": {"abstract": true, "params": {"good": "wood"}, "add": {"self.${good}": 1, "$good": [1], "$odd": 0}},
            "${unit}_$n": {"extends": "base", "with": {"good": "ore"}, "add": {"self.${good}": 2, "${good}+": [2]}}
        }}"#,
    );
    assert_eq!(specs, json!({"s": {"cart_2": {"add": {"self.ore": 2, "ore": [1, 2], "$odd": 0}}}}));
    assert_errors(
        r#"{"params": {"key": "burst", "list": []}, "actions": {
            "a": {"${kye}": 1}, "b": {"${list}": 1}, "c": {"burst": 1, "${key}": 2}
        }}"#,
        &[
            ("${kye}", "did you mean `key`?"),
            ("${list}", "cannot go in a key"),
            ("\"${key}", "`burst` is defined twice"),
        ],
    );
}
