//! JSON Schemas that accept files as they are written, before expansion.

use schemars::Schema;
use serde_json::{Map, Value, json};

type Object = Map<String, Value>;

const ALTERNATIVES: [&str; 3] = ["anyOf", "oneOf", "allOf"];
/// Most `$ref`s and alternatives followed from one place, which ends a schema that refers to itself.
const REACH: usize = 6;

/// Widens the schema of a spec set's sections to accept `$schema`, `include`, `params`, `extends`, `with`,
/// `abstract`, `use`, `key+`, `null` and `"$name"`. Unknown keys still fail.
///
/// No key stays required, since a variant may inherit it: loading checks that.
pub fn spec_set_schema(schema: Schema) -> Schema {
    let mut root = schema.to_value();
    let original = root.clone();
    let header = json!({
        "extends": {"type": "string", "description": "The definition of this section that this one is a variant of."},
        "params": {"type": "object", "description": "Parameters and their defaults. `$name` stands for one."},
        "abstract": {"type": "boolean", "description": "Whether this exists only to be extended or used."},
        "with": with_schema(),
    });
    for section in values_of(root.get_mut("properties")) {
        each_form(section, &original, REACH, &mut |section| {
            if let Some(definition) = section.get_mut("additionalProperties") {
                each_form(definition, &original, REACH, &mut |form| add_properties(form, &header));
            }
        });
    }
    let mut schema = SchemaWidener { original: &original, variants: true }.root(root);
    allow_abstracts_in_any_section(&mut schema);
    schema
}

/// Lets an abstract definition have the shape of another section's, as a tree does that is kept beside the actions.
fn allow_abstracts_in_any_section(schema: &mut Schema) {
    let names = schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Object::keys);
    let sections: Vec<_> = names.map(|name| format!("/properties/{name}/anyOf/0/additionalProperties/anyOf")).collect();
    let shapes = sections.iter().map(|forms| format!("{forms}/0"));
    let shapes = shapes.filter(|shape| schema.pointer(shape).is_some());
    let shapes: Vec<_> = shapes.map(|shape| json!({"$ref": format!("#{shape}")})).collect();
    let of_any_section = json!({"type": "object", "required": ["abstract"], "anyOf": shapes});
    for forms in &sections {
        if let Some(Value::Array(forms)) = schema.pointer_mut(forms) {
            forms.push(of_any_section.clone());
        }
    }
}

/// Widens the schema of a plain document, such as a scenario, to accept `$schema`, `params` and `"$name"`.
pub fn document_schema(schema: Schema) -> Schema {
    let root = schema.to_value();
    SchemaWidener { original: &root, variants: false }.root(root.clone())
}

fn with_schema() -> Value {
    json!({"type": "object", "description": "Values for the parameters of the definition that is extended or used."})
}

fn use_properties() -> Value {
    let name = json!({"type": "string", "description": "A definition to put here: `name` or `section.name`."});
    json!({"use": name, "with": with_schema()})
}

struct SchemaWidener<'a> {
    original: &'a Value,
    /// Whether values may extend and use others.
    variants: bool,
}

impl SchemaWidener<'_> {
    fn root(&self, mut root: Value) -> Schema {
        self.widen(&mut root);
        let Value::Object(mut root) = root else { return true.into() };
        if let Some(Value::Object(properties)) = root.get_mut("properties").filter(|_| self.variants) {
            properties.retain(|key, _| self.original["properties"].get(key).is_some());
        }
        let params = json!({"type": "object", "description": "Parameters, which set those of included files."});
        add_properties(&mut root, &json!({"$schema": {"type": "string"}, "params": params}));
        if self.variants {
            let description = "Files and folders to load too, relative to this file.";
            let include = json!({"type": ["array", "string"], "items": {"type": "string"}, "description": description});
            add_properties(&mut root, &json!({"include": include}));
            root.entry("$defs").or_insert_with(|| json!({}))["use"] = json!({
                "type": "object", "properties": use_properties(), "required": ["use"], "additionalProperties": false,
            });
        }
        // Without these, the JSON service of Visual Studio Code marks what the loader allows.
        root.extend(["allowComments", "allowTrailingCommas"].map(|key| (key.to_owned(), true.into())));
        root.into()
    }

    fn widen(&self, schema: &mut Value) {
        let Value::Object(schema) = schema else { return };
        // Once widened, the alternatives overlap.
        if !schema.contains_key("anyOf")
            && let Some(mut choices) = schema.remove("oneOf")
        {
            values_of(Some(&mut choices)).filter(|_| self.variants).for_each(allow_removed_choices);
            schema.insert("anyOf".to_owned(), choices);
        }
        if self.variants {
            schema.remove("required");
            self.add_list_changes(schema);
        }
        for (keyword, inner) in schema.iter_mut() {
            match keyword.as_str() {
                "anyOf" | "oneOf" | "allOf" | "$defs" | "definitions" => {
                    values_of(Some(inner)).for_each(|schema| self.widen(schema));
                }
                "properties" | "patternProperties" => values_of(Some(inner)).for_each(|it| self.value(it, true)),
                "prefixItems" => values_of(Some(inner)).for_each(|item| self.value(item, false)),
                "items" if inner.is_array() => values_of(Some(inner)).for_each(|item| self.value(item, false)),
                "additionalProperties" | "items" => self.value(inner, keyword != "items"),
                _ => {}
            }
        }
        if schema.get("additionalProperties") == Some(&Value::Bool(false)) {
            // A key with a parameter in it may become any key.
            schema.entry("patternProperties").or_insert_with(|| json!({}))[r"\$\{"] = true.into();
        }
        if self.variants && schema.contains_key("properties") {
            add_properties(schema, &use_properties());
        }
    }

    /// Lets a parameter or a `use` stand for a value, and `null` remove it if it is `keyed`.
    fn value(&self, schema: &mut Value, keyed: bool) {
        if !schema.is_object() || *schema == json!({"type": "null"}) {
            return;
        }
        self.widen(schema);
        let mut notes = Object::new();
        for keyword in ["description", "default"] {
            notes.extend(schema.as_object_mut().and_then(|schema| schema.remove_entry(keyword)));
        }
        let mut forms = vec![schema.take(), json!({"type": "string", "pattern": "\\$"})];
        if self.variants {
            forms.push(json!({"$ref": "#/$defs/use"}));
            forms.extend(keyed.then(|| json!({"type": "null"})));
        }
        notes.insert("anyOf".to_owned(), forms.into());
        *schema = notes.into();
    }

    fn add_list_changes(&self, schema: &mut Object) {
        let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
        for (key, property) in properties.clone() {
            let mut is_list = false;
            each_form(&mut property.clone(), self.original, REACH, &mut |form| is_list |= form.contains_key("items"));
            if is_list {
                properties.extend([format!("{key}+"), format!("+{key}")].map(|key| (key, property.clone())));
            }
        }
    }
}

/// A variant picks another choice of an enum by setting the inherited one to `null` beside it.
fn allow_removed_choices(choice: &mut Value) {
    if choice.get("additionalProperties") == Some(&Value::Bool(false)) {
        choice["additionalProperties"] = json!({"type": "null"});
    }
}

/// Visits each form that `schema` accepts. `$ref`s become copies, so that a change stays in this one place.
fn each_form(schema: &mut Value, root: &Value, reach: usize, visit: &mut dyn FnMut(&mut Object)) {
    let (Value::Object(form), Some(reach)) = (&mut *schema, reach.checked_sub(1)) else { return };
    let target = form.get("$ref").and_then(Value::as_str).and_then(|to| root.pointer(to.strip_prefix('#')?));
    if let Some(Value::Object(target)) = target {
        form.remove("$ref");
        form.extend(target.clone());
        return each_form(schema, root, reach, visit);
    }
    visit(form);
    for keyword in ALTERNATIVES {
        values_of(form.get_mut(keyword)).for_each(|alternative| each_form(alternative, root, reach, visit));
    }
}

/// Adds those of `more` that a schema of objects does not have.
fn add_properties(schema: &mut Object, more: &Value) {
    if schema.get("type").is_some_and(|kind| kind == "object") || schema.contains_key("properties") {
        let Value::Object(properties) = schema.entry("properties").or_insert_with(|| json!({})) else { return };
        for (key, property) in more.as_object().into_iter().flatten() {
            properties.entry(key).or_insert_with(|| property.clone());
        }
    }
}

fn values_of(container: Option<&mut Value>) -> Box<dyn Iterator<Item = &mut Value> + '_> {
    match container {
        Some(Value::Array(items)) => Box::new(items.iter_mut()),
        Some(Value::Object(members)) => Box::new(members.values_mut()),
        _ => Box::new(std::iter::empty()),
    }
}
