use serde_json::Value;
use warband_core::{Problem, Random};
use warband_spec::Document;

use crate::{SampleSpecs, at, load};

pub(crate) const SAMPLE: &str = r#"{"$schema": "s.json", "include": [], "params": {"far": "2 * $n", "n": 3},
"actions": {
  "base": {"abstract": true, "params": {"range": 12}, "priority": "$range", "at": [1, "$n"],
    "considerations": [{"input": "é\u00e9 < $range + $far", "curve": {"linear": {"from": 1, "to": 0.4}}}]},
  "a": {"extends": "base", "with": {"range": 20}, "considerations+": ["x"], "+considerations": {"input": "${far}"}},
  "b": {"extends": "a", "at": null, "burst": 2, "body": {"use": "trees.near", "with": {"who": "$far"}}}
},
"trees": {
  "near": {"params": {"who": "me"}, "sequence": [{"check": "near($who)"}]},
  "top": {"sequence": [{"use": "near"}]},
  "leaf": {"extends": "top", "sequence": null, "check": "x"}
}}"#;

/// The sample with a few of its strings, values or characters changed.
fn mutant(seed: u64) -> String {
    const VALUES: [&str; 10] =
        ["null", "[]", "{}", "1e39", "-1", "\"$\"", "\"${n\"", "{\"use\": \"b\"}", "[[1]]", "\"+\""];
    const CHARACTERS: [&str; 12] = ["", "\"", "\\", "$", "{", "]", ",", "/*", "\r", "\0", "😀", "\u{301}"];
    let mut draws = (0..).map(|draw| Random::new(seed).with(draw));
    let mut pick = |count: usize| draws.next().unwrap().below(count as u32) as usize;
    let mut text = SAMPLE.to_owned();
    for _ in 0..=pick(3) {
        let quotes: Vec<usize> = text.match_indices('"').map(|(at, _)| at).collect();
        let strings: Vec<_> = quotes.chunks_exact(2).map(|pair| pair[0]..pair[1] + 1).collect();
        let (target, other) =
            (strings[pick(strings.len())].clone(), text[strings[pick(strings.len())].clone()].to_owned());
        let start = text.floor_char_boundary(pick(text.len()));
        match pick(5) {
            0 => {
                text.replace_range(start..text.ceil_char_boundary(start + pick(3)), CHARACTERS[pick(CHARACTERS.len())])
            }
            1 => text.replace_range(target, VALUES[pick(VALUES.len())]),
            _ => text.replace_range(target, &other),
        }
    }
    text
}

fn check_mutants(count: u64) {
    let mut accepted = 0;
    for seed in 0..count {
        let text = mutant(seed);
        let mut document = load(&text);
        let plain = document.clone().read::<Value>().into_result().map(serde_json::from_value::<SampleSpecs>);
        let reading = document.read::<SampleSpecs>();
        assert!(reading.value.is_some() || reading.diagnostics.has_errors(), "seed {seed}: nothing was said");
        let bytes = seed as usize % 23..seed as usize % 31;
        let located = document.locate([at("actions.b.considerations.1.input", Problem::new("x").within(bytes))]);
        assert!(!format!("{}{located}", reading.diagnostics).contains('\0'));
        if let Ok(specs) = reading.into_result() {
            assert_eq!(specs, plain.unwrap().unwrap(), "seed {seed}: serde_json reads it otherwise");
            accepted += 1;
        }
        if let Ok(mut document) = Document::parse("a.json", &text) {
            document.apply_params(&Default::default());
            assert!(document.read::<Value>().value.is_some());
        }
    }
    assert!((count / 100..count / 2).contains(&accepted), "{accepted} mutants were accepted");
}

#[test]
fn mutated_specs_are_read_rightly_or_refused_with_an_error() {
    check_mutants(2000);
}

#[test]
#[ignore = "slow suite"]
fn many_mutated_specs_are_read_rightly_or_refused_with_an_error() {
    check_mutants(200_000);
}
