//! Values and names as JSON, for inspecting an agent.

use warband_core::{Entity, Value};
use warband_world::WorldReader;

/// A name's text, or else the id.
pub(crate) fn label(id: impl Into<Entity>, reader: &WorldReader<'_>) -> String {
    let id = id.into();
    reader.program.text(id).map_or_else(|| id.to_string(), str::to_owned)
}

pub(crate) fn shown(value: Value, reader: &WorldReader<'_>) -> serde_json::Value {
    match value {
        Value::Missing => serde_json::Value::Null,
        Value::Number(number) => number.into(),
        Value::Bool(holds) => holds.into(),
        Value::Id(id) => reader.program.text(id).map_or_else(|| serde_json::json!(id), Into::into),
        Value::Position(at) => [at.x, at.y].as_slice().into(),
    }
}

/// A list, or null if it would be empty.
pub(crate) fn listing(items: impl Iterator<Item = serde_json::Value>) -> serde_json::Value {
    Some(items.collect::<Vec<_>>()).filter(|items| !items.is_empty()).into()
}
