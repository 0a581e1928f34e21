//! A document as text again, and one document's definitions on top of another's.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::document::Document;
use crate::node::{JsonKind, JsonNode};

impl Document {
    /// The document as JSON, with its keys in order. [Parsed](Self::parse) again, it reads as the same values.
    pub fn to_json(&self) -> String {
        warband_core::host::isolated(0, || serde_json::to_string(&self.root).expect("every key is a text"))
    }

    /// The same for the value at a path of keys, on many lines, for a person to edit.
    pub fn json_at(&self, path: &[&str]) -> Option<String> {
        let node = path.iter().try_fold(&self.root, |node, key| node.get(key))?;
        warband_core::host::isolated(0, || serde_json::to_string_pretty(node).ok())
    }

    /// Puts each definition in the sections of `edits` in the place of the one of its name, or else after the others.
    pub fn overlay(&mut self, edits: &Self) {
        self.found.extend(edits.found.clone());
        self.written += edits.written;
        let (JsonKind::Object(sections), Some(edited)) = (&mut self.root.kind, edits.root.members()) else {
            return self.found.error(&edits.root.span, edits.root.wrong_type("an object of sections"));
        };
        let sections = Arc::make_mut(sections);
        for (name, section) in edited {
            match (sections.get_mut(name).map(|known| &mut known.value.kind), section.value.members()) {
                (Some(JsonKind::Object(known)), Some(definitions)) => Arc::make_mut(known).extend(definitions.clone()),
                _ => _ = sections.insert(name.clone(), section.clone()),
            }
        }
    }
}

impl Serialize for JsonNode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.kind {
            JsonKind::Null | JsonKind::Broken => serializer.serialize_unit(),
            JsonKind::Bool(holds) => holds.serialize(serializer),
            JsonKind::Number(number) => number.serialize(serializer),
            JsonKind::Text(text, _) => serializer.serialize_str(text),
            JsonKind::List(items) => serializer.collect_seq(items.iter()),
            JsonKind::Object(members) => serializer.collect_map(members.iter().map(|(key, it)| (&**key, &it.value))),
        }
    }
}
