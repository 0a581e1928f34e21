//! Build orders, through the public API.

mod definitions;
mod random;
mod searches;
mod simulator;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use warband_goap::build_order::{BuildRequest, BuildRules, BuildRulesDef, BuildSearch};

fn read<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn search(rules: &BuildRulesDef, request: &BuildRequest) -> BuildSearch {
    BuildSearch::new(&BuildRules::new(rules).unwrap(), request.clone()).unwrap()
}

/// A small game that has every kind of rule.
fn kingdom() -> Value {
    json!({
        "resources": ["gold", "iron"],
        "supply": ["food"],
        "income": [
            {"yields": {"iron": 0.7}, "worker": "peasant", "at": {"mine": 2}},
            {"yields": {"gold": 1.1}, "worker": "peasant"},
            {"yields": {"gold": 0.25}, "at": {"keep": 1}}
        ],
        "products": {
            "hall": {"provides": {"food": 6}},
            "keep": {"cost": {"gold": 120, "iron": 30}, "time": 50, "uses_up": {"hall": 1}, "counts_as": "hall",
                "provides": {"food": 8}},
            "peasant": {"cost": {"gold": 50, "food": 1}, "time": 15, "maker": "hall"},
            "farm": {"cost": {"gold": 60}, "time": 20, "maker": "peasant", "provides": {"food": 4}},
            "mine": {"cost": {"gold": 80}, "time": 25, "occupies": {"peasant": 2}},
            "barracks": {"cost": {"gold": 150}, "time": 40, "maker": "peasant", "requires": "hall"},
            "stable": {"cost": {"gold": 100}, "time": 30, "maker": "peasant", "requires": "keep",
                "spawns": {"product": "horse", "every": 35, "up_to": 2}},
            "horse": {},
            "soldier": {"cost": {"gold": 60, "food": 1}, "time": 20, "maker": "barracks"},
            "knight": {"cost": {"gold": 40, "iron": 30, "food": 2}, "time": 15, "uses_up": {"soldier": 1, "horse": 1}}
        }
    })
}

/// A request in `kingdom`, from its opening.
fn opening(goal: Value) -> BuildRequest {
    read(json!({"start": {"stock": {"gold": 50}, "has": {"hall": 1, "peasant": 3}}, "goal": goal}))
}
