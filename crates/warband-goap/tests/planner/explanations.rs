//! Why there is no plan.

use serde_json::json;
use warband_goap::Request;

use crate::definitions::domain;

/// The explanation for a goal in a small world with one coin, in which `off` is switched off.
fn why(goal: &[&str], off: &[&str]) -> Vec<String> {
    let flags = ["meat", "bow", "string", "egg", "hen", "hat", "boots", "dandy", "rested", "feast"];
    let mut facts = json!({"coins": {"min": 0, "max": 9}});
    flags.iter().for_each(|&flag| facts[flag] = json!("bool"));
    let domain = domain(json!({"facts": facts, "actions": [
        {"name": "hunt", "preconditions": {"bow": true, "rested": true}, "effects": {"meat": true}},
        {"name": "carve", "preconditions": {"string": true}, "effects": {"bow": true}},
        {"name": "hatch", "preconditions": {"egg": true}, "effects": {"hen": true}},
        {"name": "lay", "preconditions": {"hen": true}, "effects": {"egg": true}},
        {"name": "buy hat", "effects": {"hat": true, "coins": {"add": -1}}},
        {"name": "buy boots", "effects": {"boots": true, "coins": {"add": -1}}},
        {"name": "dress", "preconditions": {"hat": true, "boots": true, "rested": true}, "effects": {"dandy": true}},
        {"name": "cater", "effects": {"feast": true, "coins": {"add": -5}}},
        {"name": "sleep", "effects": {"rested": true}},
    ]}));
    let goal = domain.goal(goal.iter().map(|fact| (fact, true))).unwrap();
    let mut request = Request::new(domain.state([("coins", 1)]).unwrap(), goal);
    off.iter().for_each(|name| request.switch_off(domain.action(name).unwrap()));
    domain.explain(&request).map_or_else(Vec::new, |why| why.describe(&domain))
}

#[test]
fn the_chain_leads_down_to_the_fact_that_nothing_provides() {
    let expected = [
        "`meat = true` comes from `hunt`, which needs `bow = true`",
        "`bow = true` comes from `carve`, which needs `string = true`",
        "nothing provides `string = true`",
    ];
    assert_eq!(why(&["hat", "meat"], &[]), expected);
    assert_eq!(why(&["feast"], &[])[1], "nothing provides `coins >= 5`");
}

#[test]
fn an_action_that_is_switched_off_is_named() {
    assert_eq!(why(&["rested"], &["sleep"]), ["`rested = true` comes from `sleep`, which is switched off"]);
    assert!(why(&["rested"], &[]).is_empty());
}

#[test]
fn a_circle_is_called_one() {
    assert_eq!(why(&["hen"], &[])[1], "whatever provides `egg = true` depends on it in a circle");
}

#[test]
fn conditions_that_exclude_each_other_are_singled_out() {
    assert_eq!(why(&["hat", "boots", "rested"], &[]), ["`boots = true` and `hat = true` never hold together"]);
    assert_eq!(
        why(&["dandy"], &[])[0],
        "`dandy = true` comes from `dress`, which needs `boots = true` and `hat = true`"
    );
}
