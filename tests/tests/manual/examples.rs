use warband::def::SpecsDef;
use warband::loader::Document;
use warband::{Diagnostics, SpecSet};

use crate::page::Page;
use crate::reference::keys;

/// An example as whole documents. It may also be some keys of an object, or one value on each line.
fn documents(example: &str) -> Vec<String> {
    let is_whole = |line: &str| line.starts_with('{') && line.ends_with('}');
    if example.starts_with('"') {
        vec![format!("{{{example}}}")]
    } else if example.lines().all(is_whole) {
        example.lines().map(str::to_owned).collect()
    } else {
        vec![example.to_owned()]
    }
}

/// Runs `check` on every example, and fails with all that it finds. Gives how many it applied to.
fn check_all(check: impl Fn(&str, &str) -> Result<bool, Diagnostics>) -> usize {
    let (mut checked, mut faults) = (0, String::new());
    for page in Page::all() {
        for text in page.examples.iter().flat_map(|example| documents(example)) {
            match check(&format!("an example in {}", page.path.display()), &text) {
                Ok(applies) => checked += usize::from(applies),
                Err(diagnostics) => faults += &format!("{diagnostics}\n"),
            }
        }
    }
    assert!(faults.is_empty(), "{faults}");
    checked
}

fn parse(name: &str, text: &str) -> Result<serde_json::Value, Diagnostics> {
    Document::parse(name, text)?.read().into_result()
}

#[test]
fn every_json_example_parses() {
    assert!(check_all(|name, text| parse(name, text).map(|_| true)) > 20, "the examples were not found");
}

#[test]
fn examples_of_specs_have_only_keys_and_types_that_exist() {
    let sections = keys::<SpecsDef>();
    let checked = check_all(|name, text| {
        let example = parse(name, text)?;
        // A scenario has its specs under `define`.
        let value = example.get("define").unwrap_or(&example);
        let is_section = |(key, value): (&String, &serde_json::Value)| sections.contains(key) && value.is_object();
        let is_specs = value.as_object().is_some_and(|object| object.iter().all(is_section));
        // A variant may be of a definition in the libraries, which is not on the page.
        if !is_specs || text.contains("\"extends\"") {
            return Ok(false);
        }
        SpecSet::new().text(name, value.to_string()).load().read::<SpecsDef>().into_result().map(|_| true)
    });
    assert!(checked > 8, "the examples were not found");
}
