use warband_core::Problem;

use crate::{SampleSpecs, assert_errors, assert_points, at, load};

#[test]
fn all_errors_come_at_once_in_plain_words() {
    assert_errors(
        r#"{"actions": {
            "a": {"priority": "8", "brust": 1, "at": [1, 2, 3]},
            "b": {"burst": 300, "considerations": [{"input": "x", "curve": "sqare"}, {"curve": "power"}]},
            "c": [4], "d": {"burst": 1.5, "considerations": {"input": "x", "curve": {"power": 2, "square": null}}}
        }, "tress": {}}"#,
        &[
            ("\"8\"", "expected a number, found the text \"8\""),
            ("\"brust", "unknown key `brust` (did you mean `burst`?)"),
            ("[1, 2", "expected a list of 2, found a list of 3"),
            ("300", "expected a whole number from 0 to 255, found the number 300"),
            ("\"sqare", "did you mean `square`?"),
            ("\"power\"}", "`power` needs a value"),
            ("{\"curve", "the key `input` is missing"),
            ("[4]", "expected an object, found a list"),
            ("1.5", "expected a whole number, found the number 1.5"),
            ("\"square", "one key too many"),
            ("\"tress", "did you mean `trees`?"),
        ],
    );
}

#[test]
fn one_mistake_is_one_error() {
    for (action, place) in [
        (r#"{"considerations": {"inptu": "x"}}"#, "\"inptu"),
        (r#"{"considerations": [{"input": 7}]}"#, "7"),
        (r#"{"considerations": {"input": "x", "curve": {"linear": {"from": true, "to": 1}}}}"#, "true"),
        (r#"{"at": [null, 1]}"#, "null"),
        (r#"{"body": {"sequence": [{"chek": "x"}]}}"#, "\"chek"),
        (r#"{"body": {"check": "$nothing"}}"#, "$nothing"),
    ] {
        assert_errors(&format!(r#"{{"actions": {{"a": {action}, "b": {{"extends": "a"}}}}}}"#), &[(place, "")]);
    }
}

#[test]
fn whole_numbers_may_be_written_as_fractions() {
    let specs: SampleSpecs = load(r#"{"actions": {"a": {"burst": 2e2}}}"#).read().into_result().unwrap();
    assert_eq!(specs.actions["a"].burst, 200);
}

#[test]
fn what_is_left_can_be_checked_and_its_problems_keep_their_places() {
    let text = r#"{"actions": {"lost": 5, "a": {"burst": "x", "considerations": [false, "first", "second"]}}, "tress": {"t": {}}}"#;
    let mut document = load(text);
    let reading = document.read::<SampleSpecs>();
    assert_eq!(reading.diagnostics.errors(), 4);
    assert_eq!(reading.value.unwrap().actions["a"].considerations[1].input, "second");
    let located = document.locate([
        at("actions.a.considerations.1.input", Problem::new("real").within(3..6)),
        at("actions.a.burst", Problem::new("follows from the default that took its place")),
        at("actions.a.considerations.0", Problem::unknown("action", "lost", [])),
        at("actions.a.considerations.0", Problem::unknown("tree", "t", [])),
    ]);
    assert_points(&located, text, &[("ond", "real")]);
}

#[test]
fn a_long_collection_is_read_whole_around_its_errors() {
    let faulty = |index: usize| index % 97 == 5;
    let action = |index| format!(r#""a{index}": {}"#, if faulty(index) { "0" } else { "{}" });
    let check = |index| if faulty(index) { "0".to_owned() } else { format!(r#"{{"check": "{index}"}}"#) };
    let (actions, checks): (Vec<_>, Vec<_>) = (0..1000).map(|index| (action(index), check(index))).unzip();
    let text = format!(
        r#"{{"actions": {{{}}}, "trees": {{"t": {{"sequence": [{}]}}}}}}"#,
        actions.join(","),
        checks.join(",")
    );
    let reading = load(&text).read::<SampleSpecs>();
    assert_eq!(reading.diagnostics.errors(), 22);
    let specs = reading.value.unwrap();
    let good = (0..1000).filter(|&index| !faulty(index));
    assert!(specs.actions.into_keys().eq(good.clone().map(|index| format!("a{index}"))));
    assert_eq!(
        specs.trees["t"],
        crate::SampleTree::Sequence(good.map(|it| crate::SampleTree::Check(it.to_string())).collect())
    );
}

#[test]
fn paths_pass_through_short_forms_and_escapes() {
    let text = r#"{"actions": {"a": {"considerations": "\"é\u00e9\ud83d\ude00\n + helth"}, "b": {"burst": 1}}}"#;
    let input = load(text).read::<SampleSpecs>().into_result().unwrap().actions["a"].considerations[0].input.clone();
    let start = input.find("helth").unwrap();
    let located = load(text).locate([
        at("actions.a.considerations.0.input", Problem::new("inside").within(start..start + 5)),
        at("actions.a.considerations.0.input", Problem::new("past the end").within(90..usize::MAX)),
        at("actions.b.priority", Problem::new("not written")),
        at("actions.b.burst", Problem::new("value")),
    ]);
    assert_points(&located, text, &[("helth", "inside"), ("\"}, ", "past"), ("\"b\"", "not written"), ("1}", "value")]);
}
