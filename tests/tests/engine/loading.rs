//! What is wrong with specs is said all at once, with its place.

use warband_tests::Trial;

#[test]
fn every_unknown_name_is_reported_with_its_place_and_the_nearest() {
    let errors = Trial::errors(
        r#"{"actions": {"shoot": {
"priorty": 8,
"contexts": {"fetch": "everyon"},
"considerations": [
{"input": "target.helth"},
{"input": "a", "curve": "antilinar"},
{"input": "a", "lo_mark": 2, "hi_mark": 2}],
"do": "wrok"}},
"brains": {"unit": {"actions": ["shot"]}}}"#,
    );
    let expected = [
        ("specs:2:1", "`priority`"),
        ("specs:3:23", "`everyone`"),
        ("specs:5:19", "`health`"),
        ("specs:6:25", "`antilinear`"),
        ("specs:7:", "hi_mark"),
        ("specs:8:7", "`work`"),
        ("specs:9:33", "`shoot`"),
    ];
    for (place, help) in expected {
        assert!(
            errors.split("error:").any(|error| error.contains(place) && error.contains(help)),
            "{place} {help}\n{errors}"
        );
    }
}

#[test]
fn a_key_of_a_context_needs_one() {
    let errors = Trial::errors(
        r#"{"actions": {"x": {"considerations": ["target.a"], "do": "work"}}, "brains": {"u": {"actions": ["x"]}}}"#,
    );
    assert!(errors.contains("give the action `contexts`"), "{errors}");
}

#[test]
fn values_out_of_range_are_errors() {
    for (key, value) in
        [("timeout", "0"), ("cooldown", "-1"), ("margin", "-0.1"), ("period", "1e9"), ("priority", "-1")]
    {
        let errors = Trial::errors(&format!(r#"{{"actions": {{"x": {{"{key}": {value}, "do": "work"}}}}}}"#));
        assert!(errors.contains(&format!("`{key}` must be")), "{errors}");
    }
}
