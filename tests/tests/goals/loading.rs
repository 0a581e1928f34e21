//! What is said about unsound specs.

use warband::Specs;
use warband_tests::{Field, Trial};

use crate::plans::CHAIN;

#[test]
fn each_fault_is_named_at_its_place() {
    let faults = [
        (r#"{"one": true}, "effects""#, r#"{"onne": true}, "effects""#, "did you mean `one`?"),
        (r#""effects": {"one": true}"#, r#""effects": {"one": 3}"#, "`one` is a flag"),
        (r#""effects": {"one": true}"#, r#""preconditions": {"one": true}"#, "no plan can use it"),
        (r#""effects": {"one": true}"#, r#""effects": {"one": true}, "cost": -1"#, "from 0 up"),
        (r#""effects": {"one": true}"#, r#""effects": {"one": true}, "cost": "helth""#, "did you mean `health`?"),
        (r#""a > 0""#, r#""a""#, "expected a boolean"),
        (r#""a > 0""#, r#""door.a > 0""#, "unknown input `door`"),
        (r#""a > 0""#, r#"{"is": "a", "min": 3}"#, "needs a `max`"),
        (r#""a > 0""#, r#"{"is": "a", "maximum": 3}"#, "maximum"),
        (r#""a > 0""#, r#"{"values": ["x"], "max": 3}"#, "a symbol has no"),
        (r#"{"wants": {"three": true}}"#, "{}", "wants nothing"),
        (r#"{"wants": {"three": true}}"#, r#"{"wants": {"tree": true}}"#, "did you mean `three`?"),
        (r#"{"wants""#, r#"{"step_priority": 0, "wants""#, "must be above 0"),
        (r#"{"wants""#, r#"{"boredom": {"after": -1}, "wants""#, "`after` must be"),
        (r#"{"wants""#, r#"{"fallback": "idel", "wants""#, "did you mean `idle`?"),
        (r#"{"wants""#, r#"{"contexts": {"fetch": "everyone", "as": "health"}, "wants""#, "already means something"),
        (r#"["finish"]"#, r#"["finnish"]"#, "did you mean `finish`?"),
        (r#""do": "hold""#, r#""do": {"handler": "pursue", "args": {"goal": "finis"}}"#, "did you mean `finish`?"),
        (r#""d > 0""#, r#""goal.name == 'finis'""#, "did you mean `finish`?"),
    ];
    for (sound, unsound, message) in faults {
        let line = 1 + CHAIN[..CHAIN.find(sound).unwrap()].matches('\n').count();
        let errors = Trial::errors(&CHAIN.replacen(sound, unsound, 1));
        assert!(errors.contains(message) && errors.contains(&format!("specs:{line}:")), "{unsound}:\n{errors}");
    }
}

#[test]
fn goals_that_no_action_can_reach_are_found_at_load() {
    let beyond_reach = |json: &str| -> Vec<String> {
        Specs::parse(json, &Field::registry()).unwrap().warnings().into_iter().map(|p| p.message).collect()
    };
    let lacking = ["no action of `unit` brings about `three = true`"];
    assert_eq!(beyond_reach(CHAIN), [""; 0]);
    assert_eq!(
        beyond_reach(&CHAIN.replace(r#""effects": {"three": true}"#, r#""effects": {"three": false}"#)),
        lacking
    );
    let unsensed = CHAIN.replace(r#""b > 0""#, r#""bool""#);
    assert_eq!(beyond_reach(&unsensed), [""; 0]);
    assert_eq!(beyond_reach(&unsensed.replace(r#""effects": {"two": true}"#, r#""effects": {"one": false}"#)), lacking);
    assert_eq!(beyond_reach(&CHAIN.replace(r#""third", "fight""#, r#""fight""#)), lacking);
}
