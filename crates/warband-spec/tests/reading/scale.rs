use std::time::Instant;

use warband_core::Problem;

use crate::{SampleSpecs, at, load};

/// Half plain definitions with a parameter, half variants that also use a tree. `fault` may spoil each.
fn spec_set(definitions: usize, fault: impl Fn(usize) -> String) -> String {
    let pair = |index| {
        format!(
            r#""a{index}": {{"params": {{"range": 12}}, "priority": 8, {} "considerations": ["self.ammo > 0",
  {{"input": "distance(target) < $range", "curve": {{"linear": {{"from": 1, "to": 0.4}}}}}}]}},
"b{index}": {{"extends": "a{index}", "with": {{"range": 20}}, "considerations+": ["x"], "body": {{"use": "trees.t"}}}},
"#,
            fault(index)
        )
    };
    let actions: String = (0..definitions / 2).map(pair).collect();
    format!(r#"{{"trees": {{"t": {{"check": "x"}}}}, "actions": {{{actions}}}}}"#)
}

#[test]
fn errors_are_capped() {
    let found = load(&spec_set(2000, |_| r#""bad": 1,"#.to_owned())).read::<SampleSpecs>().diagnostics;
    assert_eq!(found.errors(), 500);
    assert!(found.to_string().ends_with("there may be more; fix these first"));
}

/// Run with `--nocapture` to see the times.
#[test]
#[ignore = "slow suite"]
fn large_sets_load_with_and_without_errors() {
    for size in [5000, 50_000] {
        let spread = |index: usize| if index.is_multiple_of(size / 200) { r#""bad": 1,"# } else { "" }.to_owned();
        for (case, text, errors) in [
            ("clean", spec_set(size, |_| String::new()), 0),
            ("100 unknown keys", spec_set(size, spread), 100),
            ("all keys unknown", spec_set(size, |_| r#""bad": 1,"#.to_owned()), 500),
            ("all parents unknown", spec_set(size, |index| format!(r#""extends": "c{index}","#)), 500),
        ] {
            let start = Instant::now();
            let mut document = load(&text);
            let reading = document.read::<SampleSpecs>();
            let unused = (0..size / 2).map(|index| at(&format!("actions.b{index}"), Problem::new("unused")));
            document.locate_warnings(unused);
            println!("{size} definitions, {} bytes, {case}: {:?}", text.len(), start.elapsed());
            assert_eq!(reading.diagnostics.errors(), errors);
            assert!(errors == 500 || reading.value.unwrap().actions.len() == size);
        }
    }
}
