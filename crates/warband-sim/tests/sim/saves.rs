//! A save carries on exactly, or is refused.

use serde_json::{Value as Json, json};
use warband_sim::{Save, Scenario, Simulation};

use crate::{on_threads, play, scenario};

/// A brawl with items, deaths, reinforcements and changes to the map.
fn brawl(fighters: u32) -> Json {
    let army = |side| json!({"kind": "man", "count": fighters, "side": side, "at": "middle", "scatter": 14});
    json!({
        "define": {
            "actions": {
                "roam": {"do": "wander"},
                "grab": {"priority": 2, "contexts": {"fetch": "by_tag", "tag": "club", "within": 1.5, "where": "not exists(target.holder)"}, "do": "take"},
                "fight": {
                    "priority": 8,
                    "contexts": {"fetch": "strangers", "within": 2, "nearest": 1},
                    "do": {"handler": "attack", "args": {"range": 3, "interval": 0.3, "damage": "roll() * 3 + count(carried)"}},
                },
            },
            "brains": {"man": {"actions": ["roam", "grab", "fight"]}},
            "objects": {"club": {}},
        },
        "ticks": 60,
        "map": {"generate": {"width": 32}},
        "places": {"middle": [0.5, 0.5]},
        "sides": {"red": {}, "blue": {}},
        "kinds": {"man": {"attributes": {"health": "2 + roll() * 4"}}},
        "spawns": [army("red"), army("blue"), {"kind": "club", "count": fighters, "at": "middle", "scatter": 14}],
        "events": [
            {"at": 0.5, "every": 0.5, "do": {"spawn": army("blue")}},
            {"at": 0.7, "do": {"block": {"at": "middle", "size": [6, 2]}}},
        ],
        "expect": [{"eventually": "died() > 3 and done('grab') > 0"}, {"always": "alive() > 0"}],
    })
}

fn resume(scenario: &Scenario, bytes: &[u8]) -> Result<Simulation, String> {
    Save::open(bytes).and_then(|save| Simulation::resume(scenario, save)).map_err(|error| error.to_string())
}

#[test]
fn a_run_that_is_restored_or_cloned_at_every_tick_equals_the_unbroken_one() {
    let scenario = scenario(&brawl(30));
    let [mut unbroken, mut restored, mut cloned] = [(); 3].map(|()| Simulation::new(&scenario).unwrap());
    while !unbroken.is_over() {
        (restored, cloned) = (resume(&scenario, &restored.save()).unwrap(), cloned.clone());
        let checksums =
            [&mut unbroken, &mut restored, &mut cloned].map(|run| run.step().map(|_| run.checksum()).unwrap());
        assert_eq!(checksums, [checksums[0]; 3], "at tick {}", unbroken.now());
    }
    assert_eq!(restored.verdicts(), play(&scenario).verdicts());
}

#[test]
fn the_checksum_depends_on_the_seed_and_not_on_the_threads() {
    let scenario = scenario(&brawl(1500));
    let checksums = [1, 2, 8].map(|threads| on_threads(threads, || play(&scenario).checksum()));
    assert_eq!(checksums, [checksums[0]; 3]);
    assert_ne!(checksums[0], play(&scenario.with_seed(2)).checksum());
}

#[test]
fn a_save_of_another_scenario_map_or_seed_is_refused() {
    let bytes = play(&scenario(&brawl(30))).save();
    let mut on_other_map = brawl(30);
    on_other_map["map"]["generate"]["seed"] = json!(5);
    let others = [
        (scenario(&brawl(31)), "another scenario"),
        (scenario(&on_other_map), "another map"),
        (scenario(&brawl(30)).with_seed(9), "seed 1, not 9"),
    ];
    for (other, cause) in others {
        assert!(resume(&other, &bytes).err().unwrap().contains(cause), "{cause}");
    }
}

#[test]
fn a_save_carries_on_under_patched_specs() {
    let mut simulation = Simulation::new(&scenario(&brawl(30))).unwrap();
    (0..20).for_each(|_| drop(simulation.step().unwrap()));
    let mut patched = brawl(30);
    patched["define"]["actions"]["fight"]["do"]["args"]["damage"] = json!(100);
    let mut resumed = resume(&scenario(&patched), &simulation.save()).unwrap();
    [&mut simulation, &mut resumed].into_iter().for_each(|run| run.run().unwrap());
    assert!(resumed.world().entities().count() < simulation.world().entities().count());
}

/// JSON with the keys of every object in reverse.
fn reversed(json: &Json) -> String {
    let member = |(key, value): (&String, &Json)| {
        format!("{key:?}: {}", if key == "define" { value.to_string() } else { reversed(value) })
    };
    match json {
        Json::Object(members) => format!("{{{}}}", members.iter().rev().map(member).collect::<Vec<_>>().join(",")),
        Json::Array(items) => format!("[{}]", items.iter().map(reversed).collect::<Vec<_>>().join(",")),
        plain => plain.to_string(),
    }
}

#[test]
fn a_save_carries_on_exactly_when_the_scenarios_keys_are_reordered() {
    let mut json = brawl(30);
    json["kinds"]["man"]["attributes"] = json!({"health": 4, "luck": "roll()", "might": 2, "home": "position"});
    json["kinds"]["club"] = json!({"attributes": {"weight": 3}});
    json["places"]["corner"] = json!([0.1, 0.1]);
    let mut simulation = Simulation::new(&scenario(&json)).unwrap();
    (0..20).for_each(|_| drop(simulation.step().unwrap()));
    let other = Scenario::parse("other.json", &reversed(&json), &Default::default()).unwrap();
    let mut resumed = resume(&other, &simulation.save()).unwrap();
    let seen = [&mut simulation, &mut resumed].map(|run| {
        run.run().unwrap();
        let world = run.world();
        let values = |of| ["health", "luck", "might", "home", "weight", "side"].map(|name| world.attribute(of, name));
        let all: Vec<_> = world.entities().map(|of| (of, world.kind(of).map(str::to_owned), values(of))).collect();
        (all, world.named("red"), run.engine().checksum())
    });
    assert_eq!(seen[0], seen[1]);
}

#[test]
fn a_damaged_cut_or_newer_save_is_refused() {
    let scenario = scenario(&brawl(30));
    let bytes = play(&scenario).save();
    for at in (0..30).chain((30..bytes.len()).step_by(97)) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 2;
        let cause = match at {
            0..12 => "not a saved run",
            12..16 => "has format",
            _ => "damaged",
        };
        assert!(resume(&scenario, &damaged).err().unwrap().contains(cause), "byte {at}");
        assert!(resume(&scenario, &bytes[..at]).is_err(), "cut at {at}");
    }
}
