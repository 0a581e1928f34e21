//! The reading layer, through its public API, on definitions shaped like the real ones.

mod diagnostics;
mod errors;
mod files;
mod fuzz;
mod inheritance;
mod params;
mod scale;
mod schema;
mod syntax;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use warband_core::{OneOrMany, OrName, Problem, Step};
use warband_spec::{Diagnostics, Document, SpecSet};

#[derive(Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct SampleSpecs {
    actions: IndexMap<String, SampleAction>,
    trees: IndexMap<String, SampleTree>,
}

#[derive(Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct SampleAction {
    priority: f32,
    burst: u8,
    considerations: OneOrMany<OrName<SampleConsideration>>,
    at: Option<[f32; 2]>,
    body: Option<SampleTree>,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SampleConsideration {
    input: String,
    curve: Option<Curve>,
}

impl From<&str> for SampleConsideration {
    fn from(input: &str) -> Self {
        Self { input: input.to_owned(), curve: None }
    }
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Curve {
    Square,
    Power(f32),
    Linear { from: f32, to: f32 },
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum SampleTree {
    Sequence(Vec<SampleTree>),
    Check(String),
}

fn load(text: &str) -> Document {
    SpecSet::new().text("a.json", text).load()
}

/// What a spec set expands to.
fn expanded(text: &str) -> Value {
    load(text).read().into_result().unwrap()
}

/// Each diagnostic as `line:column message (help)`.
fn brief(diagnostics: &Diagnostics) -> Vec<String> {
    let brief = |diagnostic: &warband_spec::Diagnostic| {
        let place = diagnostic.position().map(|(line, column)| format!("{line}:{column} ")).unwrap_or_default();
        let help = diagnostic.help().map(|help| format!(" ({help})")).unwrap_or_default();
        format!("{place}{}{help}", diagnostic.message())
    };
    diagnostics.iter().map(brief).collect()
}

/// Checks that there is one diagnostic for each `(text, words)`: at the last `text` in `source`, saying `words`.
#[track_caller]
fn assert_points(diagnostics: &Diagnostics, source: &str, expected: &[(&str, &str)]) {
    assert_eq!(diagnostics.iter().len(), expected.len(), "{diagnostics}");
    for (found, (text, words)) in brief(diagnostics).iter().zip(expected) {
        let before = &source[..source.rfind(text).unwrap()];
        let (line, column) = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
        assert!(found.starts_with(&format!("{line}:{column} ")), "not at `{text}`, {line}:{column}: {found}");
        assert!(found.contains(words), "no `{words}` in: {found}");
    }
}

#[track_caller]
fn assert_errors(source: &str, expected: &[(&str, &str)]) {
    assert_points(&load(source).read::<SampleSpecs>().diagnostics, source, expected);
}

/// `problem` at a path written with dots.
fn at(path: &str, problem: Problem) -> Problem {
    let step = |step: &str| step.parse().map_or_else(|_| Step::from(step), Step::Index);
    Problem { path: path.split('.').map(step).collect(), ..problem }
}
