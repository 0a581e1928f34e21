//! Writes the JSON that systems give for an entity as indented text, and finds the entities that it mentions.

use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

use serde::Deserialize;
use serde_json::Value as Json;
use warband_core::Entity;

use super::Names;

/// The keys of an explanation that hold ids.
const ID_KEYS: [&str; 15] = [
    "about",
    "agent",
    "assigned",
    "broken_by",
    "by",
    "from",
    "issuer",
    "item",
    "leader",
    "members",
    "of",
    "owner",
    "superiors",
    "target",
    "towards",
];
/// The longest line that several values share, in bytes.
const WIDTH: usize = 110;

impl Names<'_> {
    /// What each entity is called that the JSON form of an explanation or a cause mentions, by its id as text.
    pub fn mentioned(self, json: &Json) -> BTreeMap<String, String> {
        let mut names = BTreeMap::new();
        let mut rest = vec![("", json)];
        while let Some((key, value)) = rest.pop() {
            match value {
                Json::Object(fields) => rest.extend(fields.iter().map(|(key, value)| (key.as_str(), value))),
                Json::Array(items) => rest.extend(items.iter().map(|item| (key, item))),
                _ => names.extend(id(key, value).map(|id| (id.to_string(), self.0(id)))),
            }
        }
        names
    }

    /// What holds only plain values stays on one line.
    pub(super) fn write_outline(self, f: &mut Formatter<'_>, key: &str, value: &Json, depth: usize) -> fmt::Result {
        if let Some(line) = self.one_line(key, value, true) {
            return writeln!(f, " {line}");
        }
        writeln!(f)?;
        let items = value.as_array().into_iter().flatten().map(|item| ("-".to_owned(), key, item));
        let fields = known(value).map(|(key, value)| (format!("{key}:"), key, value));
        items.chain(fields).try_for_each(|(head, key, value)| {
            write!(f, "{:indent$}{head}", "", indent = depth * 2)?;
            self.write_outline(f, key, value, depth + 1)
        })
    }

    fn one_line(self, key: &str, value: &Json, may_be_object: bool) -> Option<String> {
        let joined =
            |parts: Option<Vec<String>>| parts.map(|parts| parts.join(", ")).filter(|line| line.len() <= WIDTH);
        id(key, value).map(self.0).or_else(|| match value {
            Json::String(text) => Some(text.clone()),
            Json::Number(number) if number.is_f64() => number.as_f64().map(|it| super::text::rounded(it as f32)),
            Json::Array(items) => joined(items.iter().map(|item| self.one_line(key, item, false)).collect())
                .map(|line| format!("[{line}]")),
            Json::Object(_) if may_be_object => joined(
                known(value).map(|(key, value)| Some(format!("{key} {}", self.one_line(key, value, false)?))).collect(),
            ),
            Json::Object(_) => None,
            _ => Some(value.to_string()),
        })
    }
}

fn id(key: &str, value: &Json) -> Option<Entity> {
    ID_KEYS.contains(&key).then(|| Entity::deserialize(value).ok())?
}

/// The fields of an object that are neither null nor empty.
fn known(value: &Json) -> impl Iterator<Item = (&str, &Json)> {
    let is_empty = |it: &Json| {
        it.is_null() || it.as_array().is_some_and(Vec::is_empty) || it.as_object().is_some_and(|it| it.is_empty())
    };
    value.as_object().into_iter().flatten().filter(move |(_, it)| !is_empty(it)).map(|(key, it)| (key.as_str(), it))
}
