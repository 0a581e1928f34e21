use serde_json::{Value, json};
use warband_spec::{document_schema, spec_set_schema};

use crate::fuzz::SAMPLE;
use crate::{SampleAction, SampleSpecs, load};

/// JSON Schema validation, for the keywords that these schemas use.
fn valid(value: &Value, schema: &Value, root: &Value) -> bool {
    let Some(keywords) = schema.as_object() else { return schema == true };
    let each = |rule: &Value| rule.as_array().cloned().unwrap_or_else(|| vec![rule.clone()]);
    let members = || value.as_object().into_iter().flatten();
    keywords.iter().all(|(keyword, rule)| match keyword.as_str() {
        "$ref" => valid(value, root.pointer(&rule.as_str().unwrap()[1..]).unwrap(), root),
        "anyOf" => each(rule).iter().any(|form| valid(value, form, root)),
        "type" => each(rule).iter().any(|name| has_type(value, name.as_str().unwrap())),
        "enum" | "const" => each(rule).contains(value),
        "pattern" => rule == "\\$" && value.as_str().is_none_or(|text| text.contains('$')),
        "required" => !value.is_object() || each(rule).iter().all(|key| value.get(key.as_str().unwrap()).is_some()),
        "properties" => members().all(|(key, value)| rule.get(key).is_none_or(|form| valid(value, form, root))),
        "additionalProperties" => {
            members().all(|(key, value)| schema["properties"].get(key).is_some() || valid(value, rule, root))
        }
        "items" => value.as_array().into_iter().flatten().all(|item| valid(item, rule, root)),
        "oneOf" | "allOf" => panic!("`{keyword}` is not expected"),
        _ => true,
    })
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || name == "integer" && !number.is_f64(),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

fn accepts(schema: &schemars::Schema, text: &str) -> bool {
    valid(&serde_json::from_str(text).unwrap(), schema.as_value(), schema.as_value())
}

#[test]
fn the_schema_accepts_what_loads_and_refuses_misspelt_keys() {
    let schema = spec_set_schema(schemars::schema_for!(SampleSpecs));
    load(SAMPLE).read::<SampleSpecs>().into_result().unwrap();
    assert!(accepts(&schema, SAMPLE));
    let keys = ["include", "params", "actions", "abstract", "priority", "curve", "linear", "from", "extends", "with"];
    for key in keys.into_iter().chain(["considerations+", "+considerations", "use", "sequence", "check"]) {
        for (at, _) in SAMPLE.match_indices(&format!("\"{key}\":")) {
            let misspelt = format!("{}z{}", &SAMPLE[..=at], &SAMPLE[at + 1..]);
            // A key that is set to null may be any choice that a variant removes.
            assert!(!accepts(&schema, &misspelt) || SAMPLE[at..].starts_with("\"sequence\": null"), "{misspelt}");
        }
    }
    for action in [json!({"priority+": 1}), json!({"priority": "8"}), json!({"body": {"extends": "a"}})] {
        assert!(!accepts(&schema, &json!({"actions": {"a": action}}).to_string()), "{action}");
    }
}

#[test]
fn a_plain_document_gains_only_parameters() {
    let schema = document_schema(schemars::schema_for!(SampleAction));
    assert!(accepts(&schema, r#"{"$schema": "s", "params": {"n": 1}, "burst": "$n", "at": [1, "$n"]}"#));
    for text in [r#"{"brust": 1}"#, r#"{"include": []}"#, r#"{"considerations": {"curve": "square"}}"#] {
        assert!(!accepts(&schema, text), "{text}");
    }
}
