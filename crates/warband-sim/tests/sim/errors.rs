//! What is wrong with a scenario is told all at once, each with its place.

use warband_sim::{Options, Scenario};

fn errors(text: &str) -> Vec<(usize, usize, String)> {
    let found = Scenario::parse("test.json", text, &Options::default()).unwrap_err();
    let mut found: Vec<_> =
        found.iter().map(|error| (error.position().unwrap_or_default(), error.message().to_owned())).collect();
    found.sort();
    found.into_iter().map(|((line, column), message)| (line, column, message)).collect()
}

#[test]
fn errors_in_the_scenario_and_its_specs_come_together_with_lines_and_columns() {
    let found = errors(
        r#"{
"define": {"brains": {"man": {"actions": ["act"]}},
  "actions": {"act": {"do": {"handler": "use", "args": {"self.wod": 1}}}}},
"durration": 5,
"map": {"rows": ["...", ".?."]},
"places": {"far": [12, 0.5]},
"kinds": {"man": {"attributes": {"wood": 0, "health": [1, 2]}}},
"spawns": [{"kind": "mann"}, {"kind": "man", "count": "2 +"}],
"expect": [{"always": "done('akt') > 0"}, {"at_end": "1 < count(by_tag('man'), it.wod)"}]
}"#,
    );
    let wanted = [
        (3, 57, "self.wod"),
        (4, 1, "durration"),
        (5, 27, "?"),
        (6, 12, "fractions"),
        (7, 45, "expected a number"),
        (8, 21, "mann"),
        (8, 55, ""),
        (9, 29, "akt"),
        (9, 83, "wod"),
    ];
    assert_eq!(found.len(), wanted.len(), "{found:#?}");
    for (found, (line, column, part)) in found.iter().zip(wanted) {
        assert!((found.0, found.1) == (line, column) && found.2.contains(part), "{found:?} is not at {line}:{column}");
    }
}

#[test]
fn what_cannot_work_is_refused_with_its_cause() {
    for (keys, cause) in [
        (r#""spawns": [{"kind": "a", "count": 1e9}]"#, "from 0 to 2000000"),
        (r#""spawns": [{"kind": "a", "count": 2e6}, {"kind": "a"}]"#, "the most is 2000000"),
        (r#""spawns": [{"kind": "a", "count": "agents"}]"#, "`$name`"),
        (r#""spawns": [{"kind": "a", "count": 2, "name": "b"}]"#, "for one entity"),
        (r#""spawns": [{"kind": "a", "name": "target"}]"#, "already means"),
        (r#""spawns": [{"kind": "a", "scatter": 2}]"#, "needs `at`"),
        (r#""map": {"generate": {"width": 100000}}"#, "from 1 to 8192"),
        (r#""map": {"file": "nowhere.map"}"#, "no file"),
        (r##""map": {"rows": ["#"]}, "places": {"p": [0, 0]}"##, "no open cell"),
        (r#""events": [{"do": {"block": {"at": [1, 1]}}}]"#, "no cells"),
        (r#""events": [{"at": 1}]"#, "does nothing"),
        (r#""expect": [{"always": true, "from": 2, "until": 1}]"#, "comes before"),
        (r#""expect": [{"always": true, "at_end": true}]"#, "has one of"),
        (r#""rate": 0"#, "from 1 to 1000"),
    ] {
        let found = errors(&format!(r#"{{"define": {{"objects": {{"a": {{}}}}}}, {keys}}}"#));
        assert!(matches!(&found[..], [(1, _, message)] if message.contains(cause)), "{keys}: {found:?}");
    }
}
