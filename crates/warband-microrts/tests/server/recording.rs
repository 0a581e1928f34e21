//! A match that the bot won as player 0 against LightRush, on a map made for this test.
//!
//! The first line of `match.jsonl` is the table of unit types, and the second the first state. Each later line is a
//! frame in which something changed: its `time`, the `players` if they changed, and under `units` and `actions`, by id,
//! the fields that changed, or `null` for what has gone.

use serde_json::{Value, json};

pub(crate) struct Recording {
    pub(crate) table: Value,
    /// The state in every frame.
    pub(crate) states: Vec<Value>,
}

impl Recording {
    pub(crate) fn load() -> Self {
        let mut lines = include_str!("match.jsonl").lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let table = lines.next().unwrap();
        let mut states = vec![lines.next().unwrap()];
        for changes in lines {
            while states.len() as u64 <= changes["time"].as_u64().unwrap() {
                let mut state = states.last().unwrap().clone();
                state["time"] = states.len().into();
                states.push(state);
            }
            let state = states.last_mut().unwrap();
            if let Some(players) = changes.get("players") {
                state["pgs"]["players"] = players.clone();
            }
            apply(&changes["units"], &mut state["pgs"]["units"]);
            apply(&changes["actions"], &mut state["actions"]);
        }
        Self { table, states }
    }
}

fn apply(changes: &Value, list: &mut Value) {
    let list = list.as_array_mut().unwrap();
    for (id, fields) in changes.as_object().into_iter().flatten() {
        let id: u64 = id.parse().unwrap();
        let index = list.iter().position(|item| item["ID"] == id).unwrap_or_else(|| {
            list.push(json!({"ID": id}));
            list.len() - 1
        });
        match fields.as_object() {
            Some(fields) => list[index].as_object_mut().unwrap().extend(fields.clone()),
            None => drop(list.remove(index)),
        }
    }
}
