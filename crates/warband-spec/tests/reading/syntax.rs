use serde_json::{Value, json};
use warband_spec::Document;

use crate::{assert_errors, assert_points, brief};

fn value(text: &str) -> Result<Value, warband_spec::Diagnostics> {
    Document::parse("a.json", text)?.read().into_result()
}

#[test]
fn plain_json_reads_as_serde_json_reads_it() {
    let text =
        r#"{"é兵": [1, -2, 0.25, 1e3, 18446744073709551615, "\u00e9\ud83d\ude00\n\/"], "": {"a": null, "b": true}}"#;
    assert_eq!(value(text).unwrap(), serde_json::from_str::<Value>(text).unwrap());
}

#[test]
fn files_as_editors_save_them_read_like_clean_ones() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = "\u{feff}// note\n{\"$schema\": \"s.json\",\n\t\"a\": [1,], /* b */\n}\n\n".replace('\n', ending);
        assert_eq!(value(&text).unwrap(), json!({"a": [1]}));
        let text = "\u{feff}{\n\"é\": 1 \"b\": 2}".replace('\n', ending);
        assert_eq!(brief(&value(&text).unwrap_err()), ["2:7 expected a comma"]);
    }
}

#[test]
fn other_laxities_are_refused() {
    let lax =
        ["[1 2]", "{a: 1}", "['a']", "[0x10]", "[+1]", "[.5]", "[5.]", "[NaN]", "[01]", "[1,,]", "1 2", "", "// a"];
    for text in lax.into_iter().chain([r#"["\x41"]"#, "[\"a\nb\"]", "{\"a\nb\": 1}", r#"["\ud83d"]"#]) {
        assert!(value(text).is_err(), "{text}");
    }
}

#[test]
fn a_duplicate_key_shows_both_places_and_hides_no_other_error() {
    let text = "{\"actions\": {\"a\": {\"burst\": 1,\n\"burst\": 2, \"priority\": true}}}";
    assert_errors(text, &[("\"burst\"", "`burst` is defined twice"), ("true", "expected a number")]);
    let shown = value(text).unwrap_err().to_string();
    assert!(shown.contains("a.json:2:1") && shown.contains("a.json:1:20"), "{shown}");
}

#[test]
fn numbers_that_overflow_an_f32_are_errors() {
    let text = "[3.4028235e38, 3.5e38, -1e999]";
    assert_points(&value(text).unwrap_err(), text, &[("3.5", "too large"), ("-1e", "too large")]);
}

#[test]
fn nesting_and_size_are_limited() {
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    assert!(value(&nested(128)).is_ok());
    for depth in [129, 500, 1_000_000] {
        assert!(value(&nested(depth)).unwrap_err().to_string().contains("deeper than the limit of 128"));
    }
    assert!(value(&" ".repeat(33 << 20)).unwrap_err().to_string().contains("limit of 32 MiB"));
}

#[test]
fn other_encodings_are_named_as_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [b"{\"caf\xe9\": 1}".to_vec(), utf16("\u{feff}{}"), utf16("{\"a\": 1}")] {
        std::fs::write(folder.path().join("a.json"), bytes).unwrap();
        let error = Document::load(folder.path().join("a.json")).unwrap_err();
        assert!(error.to_string().contains("not UTF-8"), "{error}");
    }
}
