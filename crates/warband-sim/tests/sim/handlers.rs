//! What the game's handlers do, and how their conflicts are settled.

use serde_json::{Value as Json, json};

use crate::{expect, play, read, scenario};

/// Two agents, `ann` and `bob`, who each do one thing once, beside `pile`.
fn pair(contexts: Json, body: Json) -> Json {
    json!({
        "define": {
            "actions": {"act": {"contexts": contexts, "do": body, "cooldown": 100}},
            "brains": {"man": {"actions": ["act"]}},
            "objects": {"heap": {}, "hut": {}},
        },
        "duration": 5,
        "sides": {"red": {"attributes": {"gold": 7}}},
        "kinds": {
            "man": {"attributes": {"health": 10, "wood": 0, "max_wood": 4}},
            "heap": {"attributes": {"wood": 5}},
            "hut": {"attributes": {"size_class": 1}},
        },
        "spawns": [
            {"kind": "man", "name": "ann", "side": "red", "at": [10, 10]},
            {"kind": "man", "name": "bob", "side": "red", "at": [11, 10]},
            {"kind": "heap", "name": "pile", "at": [10.5, 10]},
        ],
    })
}

fn at_pile(handler: &str, args: Json) -> Json {
    pair(json!({"target": "pile"}), json!({"handler": handler, "args": args}))
}

fn duel(args: Json) -> Json {
    pair(json!({"target": "if(self == ann, bob, ann)"}), json!({"handler": "attack", "args": args}))
}

#[test]
fn two_who_kill_each_other_both_die() {
    expect(duel(json!({"damage": 4})), &["died('man') == 2", "hits('man', ann) == 3", "hits('man', bob) == 3"]);
}

#[test]
fn a_killing_blow_ends_the_attack_as_done() {
    expect(
        duel(json!({"damage": "if(self == ann, 5, 1)"})),
        &["ann.health == 8", "not bob.present", "done('act', ann) == 1"],
    );
}

#[test]
fn starting_an_attack_again_does_not_skip_its_interval() {
    let mut json = duel(json!({"once": true, "interval": 2}));
    json["define"]["actions"]["act"]["cooldown"] = json!(0);
    expect(json, &["hits('any', ann) == 3"]);
}

#[test]
fn attacks_need_range_sight_and_what_they_cost() {
    expect(duel(json!({"range": 0.5})), &["hits() == 0", "failed('act') == 2"]);
    expect(duel(json!({"interval": 0, "side.gold": -1})), &["hits() == 7", "red.gold == 0"]);
    for (through_walls, claim) in [(false, "hits() == 0"), (true, "hits() == 10")] {
        let mut json = duel(json!({"range": 9, "through_walls": through_walls}));
        json["map"] = json!({"rows": ["..#.."]});
        (json["spawns"][0]["at"], json["spawns"][1]["at"]) = (json!([0.5, 0.5]), json!([4.5, 0.5]));
        expect(json, &[claim]);
    }
}

#[test]
fn a_contested_item_has_one_holder_and_neither_taker_is_favoured() {
    let mut json = at_pile("take", json!({}));
    json["duration"] = json!(0.2);
    json["expect"] = json!([{"at_end": "done('act') == 1 and failed('act') == 1 and count(pile.holder.carried) == 1"}]);
    let scenario = scenario(&json);
    let ann_wins = |&seed: &u64| {
        let simulation = play(&scenario.with_seed(seed));
        read(&simulation, "pile", "holder").id() == simulation.world().named("ann").unwrap()
    };
    let wins = (0..400).filter(ann_wins).count();
    assert!((160..=240).contains(&wins), "{wins} of 400");
}

#[test]
fn an_item_is_dropped_where_its_holder_dies() {
    let mut json = at_pile("take", json!({}));
    json["events"] = json!([
        {"at": 1, "do": {"set": {"who": "pile.holder", "attributes": {"position": [40, 40]}}}},
        {"at": 2, "do": {"kill": "pile.holder"}},
    ]);
    expect(json, &["not exists(pile.holder)", "pile.position == point(40, 40)", "alive('man') == 1"]);
}

#[test]
fn taking_an_amount_conserves_it_and_respects_room() {
    let json = at_pile("take", json!({"attribute": "wood"}));
    expect(json, &["pile.wood == 0", "max(ann.wood, bob.wood) == 4", "ann.wood + bob.wood == 5"]);
    let mut json = at_pile("take", json!({"attribute": "wood", "give": true, "amount": 2}));
    json["spawns"][0]["attributes"] = json!({"wood": 3});
    expect(json, &["pile.wood == 7", "ann.wood == 1", "failed('act', bob) == 1"]);
}

#[test]
fn a_use_is_all_or_nothing_and_takes_its_time() {
    let mut json = at_pile("use", json!({"time": 2, "target.wood": -3, "self.health": 1}));
    json["expect"] = json!([
        {"always": "pile.wood == 5", "until": 2},
        {"eventually": "pile.wood == 2", "until": 2.1},
        {"at_end": "pile.wood == 2 and ann.health + bob.health == 21 and failed('act') == 1"},
    ]);
    play(&scenario(&json));
}

#[test]
fn a_use_fails_if_its_target_leaves_its_reach() {
    let mut json = at_pile("use", json!({"time": 2, "target.wood": -1}));
    json["events"] = json!([{"at": 1, "do": {"set": {"who": "pile", "attributes": {"position": [50, 50]}}}}]);
    expect(json, &["pile.wood == 5", "failed('act') == 2"]);
}

#[test]
fn funds_for_one_building_build_one() {
    let json = at_pile("spawn", json!({"kind": "hut", "place": [3, 4], "side.gold": -5, "new.size_class": 2}));
    let hut = "all(by_tag('hut'), it.size_class == 2 and it.side == red and it.maker.type == 'man' and it.position == point(3, 4))";
    expect(json, &["alive('hut', red) == 1", "count(by_tag('hut')) == 1", "red.gold == 2", hut]);
}

#[test]
fn set_replaces_and_despawn_removes() {
    expect(
        at_pile("set", json!({"target.wood": 1, "self.wood": "target.wood"})),
        &["pile.wood == 1", "ann.wood == 5", "bob.wood == 5"],
    );
    expect(
        at_pile("despawn", json!({"self.wood": 1})),
        &["not pile.present", "ann.wood + bob.wood == 1", "died() == 0"],
    );
}
