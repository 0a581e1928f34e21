//! Counts by side leave nobody out.

use serde_json::{Value as Json, json};
use warband_sim::{Save, Simulation};

use crate::{expect, play, scenario};

/// Two factions raise squads, which act and attack. Men die and are replaced, so squads come and go.
fn war() -> Json {
    let men = |side, count| json!({"kind": "man", "count": count, "side": side, "owner": side, "at": [5, 5]});
    json!({
        "duration": 12,
        "rate": 10,
        "define": {
            "brains": {
                "man": {"actions": ["stand"]},
                "band": {"actions": ["act", "watch"], "command": {"composition": {"tag": "man", "count": 2}}},
                "boss": {"command": {"raises": "band"}},
            },
            "objects": {"post": {}},
            "actions": {
                "stand": {"do": {"wait": 100}, "timeout": 200},
                "watch": {"channel": "head", "do": {"wait": 100}, "timeout": 200},
                "act": {"contexts": {"target": "butt"}, "do": [{"wait": 0.3}, {"handler": "attack", "args": {"damage": 0, "once": true}}]},
            },
        },
        "sides": {"red": {"kind": "boss"}, "blue": {"kind": "boss"}},
        "spawns": [{"kind": "post", "name": "butt", "attributes": {"health": 1}}, men("red", 6), men("blue", 2)],
        "events": [{"at": 3, "every": 3, "until": 7, "do": [
            {"kill": {"where": "type == 'man' and side == red"}},
            {"spawn": men("blue", 2)},
            {"spawn": men("red", 4)},
        ]}],
    })
}

#[test]
fn the_counts_of_the_sides_add_up_to_everyones_in_every_tick() {
    let counts = [
        "started('act'",
        "done('act'",
        "cancelled('watch'",
        "cancelled('stand'",
        "hits('band'",
        "spawned('band'",
        "alive('band'",
        "noticed('squad_formed', 'any'",
        "noticed('squad_disbanded', 'any'",
    ];
    let checks = counts.iter().flat_map(|count| {
        [
            json!({"always": format!("{count}, red) + {count}, blue) == {count})")}),
            json!({"at_end": format!("{count}, red) > 0")}),
        ]
    });
    let mut json = war();
    json["expect"] = checks.collect();
    play(&scenario(&json));
    expect(war(), &["cancelled('stand', red) == 10", "cancelled('stand', blue) == 0"]);
}

#[test]
fn squads_are_counted_as_the_engine_lists_them_also_after_changing_sides() {
    let mut json = war();
    let defect = json!({"assign": {"who": {"where": "has_tag('band') and side == blue", "limit": 1}, "owner": "red"}});
    json["events"].as_array_mut().unwrap().push(json!({"at": 11.9, "do": defect}));
    let agrees = |side| format!("alive('band', {side}) == count(by_tag('band'), it.side == {side})");
    expect(json, &[&agrees("red"), &agrees("blue"), "alive('band', red) == 3", "alive('any', red) == 4"]);
}

#[test]
fn a_run_that_is_restored_at_every_tick_has_the_same_counts() {
    let scenario = scenario(&war());
    let mut restored = Simulation::new(&scenario).unwrap();
    while !restored.is_over() {
        restored = Simulation::resume(&scenario, Save::open(&restored.save()).unwrap()).unwrap();
        restored.step().unwrap();
    }
    assert_eq!(restored.differences(&play(&scenario)), []);
}
