//! Each fault in rules or a request is reported at its place.

use serde_json::{Value, json};
use warband_goap::build_order::BuildRules;

use crate::{kingdom, read};

#[track_caller]
fn assert_reported(error: impl ToString, expected: &str) {
    let error = error.to_string();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn faults_in_rules_are_reported() {
    let spawns = |product, up_to| json!({"spawns": {"product": product, "every": 1, "up_to": up_to}});
    let products = [
        (json!({"time": 1, "cost": {"glod": 1}}), "products.x.cost.glod: unknown resource or supply `glod` (did you"),
        (json!({"time": 1, "cost": {"farm": 1}}), "unknown resource or supply `farm`"),
        (json!({"time": 1, "cost": {"gold": 2_000_000_000}}), "cost.gold: expected a number from 0 to 1000000000"),
        (json!({"time": 0}), "products.x.time: expected a number from 1"),
        (json!({"maker": "hall"}), "products.x: it says how it is made, but has no `time`"),
        (json!({"time": 1, "maker": ["hall", "gold"]}), "maker[1]: unknown product `gold`"),
        (json!({"time": 1, "requires": "horse"}), "`horse` is spawned, so it can only be named in `uses_up`"),
        (json!({"time": 1, "occupies": {"hall": 0}}), "occupies.hall: expected a number from 1 to 10000"),
        (json!({"time": 1, "uses_up": {"stable": 1}}), "uses_up: `stable` spawns, so it can only be upgraded"),
        (json!({"time": 1, "provides": {"stable": 51}}), "its spawners would hold more than 100"),
        (json!({"time": 1, "requires": vec!["hall"; 65]}), "`requires` has 65 entries, and the limit is 64"),
        (spawns("farm", 1), "spawns.product: `farm` is spawned, so it can have no fields"),
        (spawns("horse", 0), "spawns.up_to: expected a number from 1 to 100"),
    ];
    let many: serde_json::Map<_, _> = (0..1001).map(|number| (number.to_string(), json!({}))).collect();
    let others = [
        ("/supply", json!(["gold", "food"]), "supply[0]: `gold` is already the name"),
        ("/supply", json!(["farm", "food"]), "products.farm: `farm` is already the name"),
        ("/income/0/at", json!({}), "income[1].worker: nobody would work here"),
        ("/income/0/yields/iron", json!(-1), "income[0].yields.iron: expected a number from 0.000001"),
        ("/income/0/yields", json!({"food": 1}), "unknown resource `food`"),
        ("/products", Value::Object(many), "`products` has 1001 entries"),
    ];
    for (pointer, value, expected) in
        products.map(|(value, text)| ("/products/x", value, text)).into_iter().chain(others)
    {
        let mut rules = kingdom();
        rules["products"]["x"] = json!({});
        *rules.pointer_mut(pointer).unwrap() = value;
        assert_reported(BuildRules::new(&read(rules)).unwrap_err(), expected);
    }
}

#[test]
fn faults_in_a_request_are_reported() {
    let rules = BuildRules::new(&read(kingdom())).unwrap();
    let peasant = json!({"product": "peasant", "left": 3});
    let stable = json!({"product": "stable", "holds": 3, "next_in": 1});
    let faults = [
        ("goal", json!({"knigth": 1}), "goal.knigth: unknown product, resource or supply `knigth` (did you mean"),
        ("goal", json!({"soldier": 1001}), "goal.soldier: this takes more than 1000 steps"),
        ("order", json!(["farm", "hall"]), "order[1]: `hall` has no `time`"),
        ("start", json!({"stock": {"gold": -1}}), "start.stock.gold: expected a number from 0"),
        ("start", json!({"stock": {"food": 0.5}}), "supply is a whole number"),
        ("start", json!({"has": {"horse": 1}}), "start.has.horse: `horse` is spawned"),
        ("start", json!({"has": {"stable": 1001}}), "up to 1000 spawners"),
        ("start", json!({"has": {"hall": 1}, "underway": [peasant, peasant]}), "underway[1]: `has` leaves no `hall`"),
        ("start", json!({"has": {"peasant": 1}, "underway": [{"product": "mine", "left": 1}]}), "no `peasant` free"),
        ("start", json!({"underway": [{"product": "farm", "left": 1, "maker": "hall"}]}), "`hall` is not a maker"),
        ("start", json!({"spawners": [stable]}), "spawners[0]: `has` leaves no other `stable`"),
        ("start", json!({"has": {"stable": 1}, "spawners": [stable]}), "expected a number from 0 to 2, not 3"),
    ];
    for (key, value, expected) in faults {
        let mut request = json!({"goal": {}});
        request[key] = value;
        assert_reported(rules.check(&read(request)).unwrap_err(), expected);
    }
}
