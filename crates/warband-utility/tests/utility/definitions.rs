//! The errors for invalid definitions.

use serde_json::{Value as Json, json};
use warband_utility::{CurveDef, TemplateDef};

use crate::arena::{Arena, ArenaGame};

fn problems(def: Json) -> Vec<String> {
    Arena::unchecked(ArenaGame::default(), json!([def])).problems
}

#[test]
fn each_fault_of_a_consideration_is_named_at_its_key() {
    let cases = [
        (json!({"lo_mark": 2, "hi_mark": 2}), ": `lo_mark` (2) must be below `hi_mark` (2)"),
        (json!({"lo_mark": 5}), ": `lo_mark` (5) must be below `hi_mark` (1)"),
        (json!({"lo_mark": -3e38, "hi_mark": 3e38}), ": the marks must be from 1e-37 to 1e37 apart"),
        (json!({"floor": 2}), ".floor: `floor` must be from 0 to 1, not 2"),
        (json!({"curve": "antilinaer"}), ".curve: unknown curve `antilinaer` (did you mean `antilinear`?)"),
        (json!({"curve": "wilt"}), ".curve: unknown curve `wilt` (did you mean `wild`?)"),
        (json!({"curve": "points"}), ".curve: `points` needs its points"),
        (json!({"curve": {"linear": {"to": 4}}}), ".curve.linear.to: `to` must be from 0 to 1, not 4"),
        (json!({"curve": {"exponential": {"rate": 0}}}), ".curve.exponential.rate: `rate` must be from 0.01 to 80"),
        (json!({"curve": {"points": [[0, 0]]}}), ".curve.points: a curve needs at least two points"),
        (json!({"curve": {"points": [[1, 0], [0, 1]]}}), ".curve.points[1]: points must be in order of x"),
        (
            json!({"curve": {"points": [[0, 0], [50, 1]]}}),
            ".curve.points[1]: both parts of a point must be from 0 to 1",
        ),
        (json!({"input": "self.position"}), ".input: expected a number, found a position"),
    ];
    for (mut consideration, expected) in cases {
        consideration.as_object_mut().unwrap().entry("input").or_insert(json!(1));
        let found = problems(json!({"considerations": ["1", consideration]}));
        assert!(found.len() == 1 && found[0].starts_with(&format!("t0.considerations[1]{expected}")), "{found:?}");
    }
}

#[test]
fn all_problems_of_a_template_are_found_at_once() {
    let found = problems(json!({"priority": -1, "contexts": "naer", "considerations": ["flga"], "noise": 2}));
    let places: Vec<_> = found.iter().filter_map(|problem| problem.split(':').next()).collect();
    assert_eq!(places, ["t0.priority", "t0.contexts[0].fetch", "t0.considerations[0].input", "t0.noise"]);
}

#[test]
fn a_fetchers_alias_names_the_target() {
    assert_eq!(problems(json!({"contexts": {"fetch": "near", "as": "door"}, "considerations": ["door.a"]})), [""; 0]);
}

#[test]
fn a_curve_with_an_unknown_parameter_or_two_shapes_is_refused() {
    let error = |text| serde_json::from_str::<CurveDef>(text).unwrap_err().to_string();
    assert!(error(r#"{"power": {"exponnet": 2}}"#).starts_with("unknown field `exponnet`"));
    assert!(error(r#"{"power": {}, "step": {}}"#).starts_with("a curve has one key, but `step` follows `power`"));
}

#[test]
fn the_schema_allows_both_forms_of_a_curve() {
    let schema = schemars::schema_for!(TemplateDef).to_value();
    let forms = &schema["$defs"]["CurveDef"]["anyOf"];
    assert_eq!((&forms[0]["type"], forms[1]["oneOf"].as_array().map(Vec::len)), (&json!("string"), Some(10)));
}
