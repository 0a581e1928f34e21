use serde_json::{Value, json};
use warband_core::Problem;

use crate::{assert_errors, assert_points, at, brief, expanded, load};

#[test]
fn a_variant_merges_objects_replaces_the_rest_and_removes_with_null() {
    let specs = expanded(
        r#"{"s": {
            "c": {"extends": "b", "states": {"idle": {"+go": [0], "go+": 3}}, "new+": [1], "one+": ["y"]},
            "b": {"extends": "a", "list": [9], "gone": null, "states": {"flee": {"go": []}}},
            "a": {"abstract": true, "list": [1], "gone": 1, "one": "x", "states": {"idle": {"go": [1, 2]}}}
        }}"#,
    );
    let b = json!({"list": [9], "one": "x", "states": {"idle": {"go": [1, 2]}, "flee": {"go": []}}});
    let states = json!({"idle": {"go": [0, 1, 2, 3]}, "flee": {"go": []}});
    assert_eq!(specs, json!({"s": {"b": b, "c": {"list": [9], "one": ["x", "y"], "new": [1], "states": states}}}));
}

#[test]
fn use_puts_in_a_definition_with_its_parameters() {
    let text = r#"{"trees": {
            "near": {"abstract": true, "params": {"range": 1, "then": null}, "if": "d < $range", "then": "$then"},
            "alias": {"use": "near", "with": {"range": 2, "then": {"use": "near"}}}
        }, "actions": {
            "a": {"params": {"range": 5}, "do": {"use": "trees.near", "with": {"range": "$range"}, "then": 0}},
            "b": {"extends": "a", "with": {"range": 6}, "do": {"else": 1}},
            "c": {"extends": "b", "do": {"use": "trees.alias"}}
        }}"#;
    let specs = expanded(text);
    let alias = json!({"if": "d < 2", "then": {"if": "d < 1", "then": null}});
    assert_eq!(specs["actions"]["a"], json!({"do": {"if": "d < 5", "then": 0}}));
    assert_eq!(specs["actions"]["b"], json!({"do": {"if": "d < 6", "then": 0, "else": 1}}));
    assert_eq!(specs["actions"]["c"], json!({"do": alias}));
    let used = [("trees", "near"), ("actions", "a"), ("actions", "c")].map(|(it, name)| load(text).is_used(it, name));
    assert_eq!(used, [true, true, false]);
}

#[test]
fn cycles_and_unknown_names_are_each_reported_once() {
    assert_errors(
        r#"{"actions": {
            "a": {"extends": "b"}, "b": {"extends": "a"}, "heir": {"extends": "b"},
            "shoot": {"params": {"range": 1}}, "c": {"extends": "shot"}, "d": {"extends": "shoot", "with": {"rnage": 2}},
            "e": {"extends": 5}, "f": {"abstract": "yes"}
        }, "trees": {"t": {"sequence": [{"use": "t"}, {"use": "actions.shooot"}]}}}"#,
        &[
            ("\"a\"}", "`extends` goes round in a cycle: a → b → a"),
            ("\"shot\"", "unknown definition in actions `shot` (did you mean `shoot`?)"),
            ("\"rnage", "did you mean `range`?"),
            ("5", "expected a definition's name"),
            ("\"yes", "expected true or false"),
            ("\"t\"}", "`use` goes round in a cycle: t → t"),
            ("\"actions.", "did you mean `shoot`?"),
        ],
    );
}

#[test]
fn a_reference_to_an_abstract_definition_says_why_it_is_unknown() {
    let text = r#"{"s": {"base": {"abstract": true}, "a": {"next": "base"}}}"#;
    let located = load(text).locate([at("s.a.next", Problem::unknown("action", "base", []))]);
    assert_points(&located, text, &[("\"base\"", "is abstract")]);
}

#[test]
fn runaway_expansion_is_refused() {
    let chain = |links: usize, section: &str, link: &dyn Fn(usize) -> String, backwards: bool| {
        let mut all: Vec<_> = (1..links).map(|index| format!(r#""d{index}": {}"#, link(index - 1))).collect();
        if backwards {
            all.reverse();
        }
        let text =
            format!(r#"{{"{section}": {{"d0": {}, {}}}}}"#, if section == "s" { "{}" } else { "\"x\"" }, all.join(","));
        brief(&load(&text).read::<Value>().diagnostics).concat()
    };
    for backwards in [false, true] {
        let extends = |it| format!(r#"{{"extends": "d{it}"}}"#);
        assert_eq!(chain(64, "s", &extends, backwards), "");
        assert!(chain(65, "s", &extends, backwards).contains("limit of 64"));
        assert!(chain(5000, "s", &extends, backwards).contains("limit of 64"));
        assert!(chain(1000, "s", &|it| format!(r#"{{"use": "d{it}"}}"#), backwards).contains("limit"));
        assert!(chain(5000, "params", &|it| format!(r#"["$d{it}"]"#), backwards).contains("limit"));
        assert!(chain(60, "params", &|it| format!(r#"["$d{it}", "$d{it}"]"#), backwards).contains("more values"));
        assert!(chain(60, "params", &|it| format!(r#""$d{it} $d{it}""#), backwards).contains("more values"));
    }
    assert!(chain(40, "s", &|it| format!(r#"[{{"use": "d{it}"}}, {{"use": "d{it}"}}]"#), true).contains("more values"));
}
