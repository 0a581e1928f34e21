use std::fs;

use schemars::{JsonSchema, schema_for};
use warband::def::{ActionDef, KindDef, SpecsDef};

use crate::page::{Page, files, root};

/// The keys that a definition has in JSON.
pub(crate) fn keys<T: JsonSchema>() -> Vec<String> {
    schema_for!(T).get("properties").unwrap().as_object().unwrap().keys().cloned().collect()
}

/// The public methods in a source file's `impl Engine` blocks.
fn engine_methods(source: &str) -> Vec<String> {
    let blocks = source.split("\nimpl").filter(|block| block.lines().next().is_some_and(|it| it.contains("> Engine<")));
    let methods = blocks.flat_map(|block| block.split("\n    pub fn ").skip(1));
    methods.filter_map(|method| method.split(['(', '<']).next()).map(str::to_owned).collect()
}

fn assert_names(page: &str, names: Vec<String>) {
    let spans = Page::read(root().join(page)).spans;
    let heads: Vec<_> = spans.iter().filter_map(|span| span.split('(').next()?.rsplit(['.', ':']).next()).collect();
    let missing: Vec<_> = names.iter().filter(|name| !heads.contains(&name.as_str())).collect();
    assert!(names.len() > 40, "the names were not found");
    assert!(missing.is_empty(), "{page} does not mention {missing:?}");
}

#[test]
fn the_specs_page_has_every_section_and_every_key_of_an_action_and_a_kind() {
    assert_names("docs/specs.md", [keys::<SpecsDef>(), keys::<ActionDef>(), keys::<KindDef>()].concat());
}

#[test]
fn the_embedding_page_has_every_method_of_the_engine() {
    let sources = files(&root().join("crates/warband/src"), "rs");
    let methods = sources.iter().flat_map(|path| engine_methods(&fs::read_to_string(path).unwrap()));
    assert_names("docs/embedding.md", methods.collect());
}
