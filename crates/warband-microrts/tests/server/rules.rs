//! microRTS's rules for which actions are legal, written apart from the bot's own.

use std::collections::BTreeSet;

use serde_json::Value;

type Cell = (i64, i64);

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn number(value: &Value) -> i64 {
    value.as_i64().unwrap()
}

fn cell(of: &Value) -> Cell {
    (number(&of["x"]), number(&of["y"]))
}

fn neighbour(unit: &Value, action: &Value) -> Cell {
    let (x, y) = cell(unit);
    [(x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y)][number(&action["parameter"]) as usize]
}

/// Panics unless the answer gives each idle unit of player 0 one legal action. Returns the actions in words.
pub(crate) fn check(table: &Value, state: &Value, answer: &[Value]) -> Vec<String> {
    let board = &state["pgs"];
    let unit_type = |name: &Value| items(&table["unitTypes"]).find(|it| it["name"] == *name).unwrap();
    let with_id = |id: &Value| items(&board["units"]).find(|unit| unit["ID"] == *id).unwrap();
    let at = |place| items(&board["units"]).find(|unit| cell(unit) == place).unwrap_or(&Value::Null);

    let is_idle = |unit: &&Value| unit["player"] == 0 && items(&state["actions"]).all(|it| it["ID"] != unit["ID"]);
    let mut idle: Vec<_> = items(&board["units"]).filter(is_idle).map(|unit| number(&unit["ID"])).collect();
    let mut ordered: Vec<_> = answer.iter().map(|it| number(&it["unitID"])).collect();
    idle.sort_unstable();
    ordered.sort_unstable();
    assert_eq!(ordered, idle, "in frame {}", state["time"]);

    let width = number(&board["width"]);
    let ground = board["terrain"].as_str().unwrap().chars().zip(0..).filter(|&(digit, _)| digit == '0');
    let cells = ground.map(|(_, index)| (index % width, index / width));
    let mut free: BTreeSet<_> = cells.filter(|&place| at(place).is_null()).collect();
    let mut funds = number(&board["players"][0]["resources"]);
    for under_way in items(&state["actions"]) {
        let unit = with_id(&under_way["ID"]);
        let action = &under_way["action"];
        if action["type"] == 1 || action["type"] == 4 {
            free.remove(&neighbour(unit, action));
        }
        if action["type"] == 4 && unit["player"] == 0 {
            funds -= number(&unit_type(&action["unitType"])["cost"]);
        }
    }

    let check_one = |assignment: &Value| {
        let unit = with_id(&assignment["unitID"]);
        let own = unit_type(&unit["type"]);
        let action = &assignment["unitAction"];
        let (is_legal, deed) = match number(&action["type"]) {
            0 => (action["parameter"] == 1, "waits".to_owned()),
            1 => (own["canMove"] == true && free.remove(&neighbour(unit, action)), "moves".to_owned()),
            2 => {
                let can_carry = own["canHarvest"] == true && unit["resources"] == 0;
                (can_carry && at(neighbour(unit, action))["type"] == "Resource", "harvests".to_owned())
            }
            3 => {
                let base = at(neighbour(unit, action));
                (unit["resources"] != 0 && base["type"] == "Base" && base["player"] == 0, "returns".to_owned())
            }
            4 => {
                let product = &action["unitType"];
                funds -= number(&unit_type(product)["cost"]);
                let can_make = items(&own["produces"]).any(|name| name == product);
                let deed = format!("makes {}", product.as_str().unwrap());
                (can_make && funds >= 0 && free.remove(&neighbour(unit, action)), deed)
            }
            5 => {
                let [from, to] = [cell(unit), cell(action)];
                let is_in_range = (from.0 - to.0).pow(2) + (from.1 - to.1).pow(2) <= number(&own["attackRange"]).pow(2);
                (own["canAttack"] == true && is_in_range && at(to)["player"] == 1, "attacks".to_owned())
            }
            _ => (false, String::new()),
        };
        assert!(is_legal, "{unit} cannot do {action} in {state}");
        format!("{} {deed}", unit["type"].as_str().unwrap())
    };
    answer.iter().map(check_one).collect()
}
