use serde_json::json;
use warband_core::Problem;
use warband_spec::Diagnostics;

use crate::{SampleSpecs, at, load};

#[test]
fn a_diagnostic_displays_as_a_snippet_and_serializes_for_programs() {
    let found = load("{\"actions\": {\n  \"a\": {\"prority\": 8}\n}}").read::<SampleSpecs>().diagnostics;
    let snippet = [
        "error: unknown key `prority`",
        " --> a.json:2:9",
        "  |",
        "2 |   \"a\": {\"prority\": 8}",
        "  |         ^^^^^^^^^",
        "  |",
        "  = help: did you mean `priority`?",
    ];
    assert_eq!(found.to_string(), snippet.join("\n"));
    assert!(found.coloured().contains("\u{1b}["));
    let fields = json!({"severity": "error", "file": "a.json", "line": 2, "column": 9, "related": null,
        "message": "unknown key `prority`", "help": "did you mean `priority`?"});
    assert_eq!(serde_json::to_value(&found).unwrap(), json!([fields]));
}

#[test]
fn long_lines_are_trimmed_and_keep_their_true_column() {
    let padding = "é".repeat(100_000);
    let shown =
        load(&format!("/*{padding}*/{{\"bad\": {{}}}}/*{padding}*/")).read::<SampleSpecs>().diagnostics.to_string();
    assert!(shown.len() < 1000 && shown.contains("a.json:1:100006") && shown.contains("\"bad\""), "{shown}");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let shown = load("/* \u{1b}[2J\u{9b}\u{202e} */ {\"\\u001b]0;x\\u0007\": {}}")
        .read::<SampleSpecs>()
        .diagnostics
        .to_string();
    assert!(shown.contains("unknown key"));
    assert!(!shown.chars().any(|it| it == '\u{202e}' || it.is_control() && it != '\n'), "{shown:?}");
}

#[test]
fn warnings_are_not_errors() {
    let found = load(r#"{"actions": {"a": {}}}"#).locate_warnings([at("actions.a", Problem::new("unused"))]);
    assert_eq!((found.errors(), found.warnings()), (0, 1));
    assert!(found.to_string().starts_with("warning: unused"));
}

#[test]
fn other_text_files_get_the_same_form() {
    let shown = Diagnostics::in_text("a.map", "...\r\n.?.\r\n", 2, 2, "unknown terrain").to_string();
    assert!(shown.contains("a.map:2:2") && shown.contains("2 | .?.\n  |  ^"), "{shown}");
    assert!(Diagnostics::in_text("a.map", "", 7, 3, "short").to_string().contains("a.map:7:3"));
}
