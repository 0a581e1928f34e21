//! Entities, attributes and the ground.

use serde_json::json;
use warband::space::Cell;
use warband::{Value, Vec2};
use warband_sim::Simulation;

use crate::{expect, play, read, scenario};

#[test]
fn a_dead_id_reads_as_missing_after_its_row_is_used_again_and_rows_do_not_grow() {
    let simulation = expect(
        json!({
            "define": {"objects": {"fly": {}}},
            "ticks": 2000,
            "kinds": {"fly": {"attributes": {"health": 1}}},
            "spawns": [{"kind": "fly", "name": "first"}],
            "events": [{"every": 0, "do": [{"kill": {}}, {"spawn": {"kind": "fly", "count": 3}}]}],
        }),
        &["not exists(first.health)", "alive() == 3", "died() == 5998", "spawned('fly') == 6001"],
    );
    assert_eq!(simulation.world().entities().map(|fly| fly.index()).collect::<Vec<_>>(), [0, 1, 2]);
    assert_eq!(read(&simulation, "first", "health"), Value::Missing);
}

#[test]
fn attributes_take_their_types_from_their_values_and_follow_overrides() {
    let json = json!({
        "define": {"objects": {"box": {}}},
        "ticks": 1,
        "places": {"middle": [0.5, 0.5]},
        "kinds": {
            "box": {"attributes": {"most": 5, "held": "most * 2", "home": "position", "wood": "'oak'", "open": true, "pal": null}},
            "crate": {"extends": "box", "attributes": {"most": 7}},
        },
        "spawns": [{"kind": "box", "name": "a"}, {"kind": "crate", "name": "b", "at": "middle", "attributes": {"pal": "a"}}],
    });
    let claims = [
        "a.held == 10 and b.held == 14",
        "b.home == point(50, 50)",
        "a.wood == 'oak' and a.open",
        "b.pal == a and not exists(a.pal)",
    ];
    expect(json, &[&claims[..], &["b.type == 'crate' and b.kind == 'box'"]].concat());
}

#[test]
fn scattered_bodies_start_connected_and_never_enter_a_wall() {
    let scenario = scenario(&json!({
        "define": {"brains": {"rat": {"motion": {"speed": 20}, "do": "wander"}}},
        "map": {"generate": {"width": 40, "obstacles": 0.45, "feature_size": 5}},
        "places": {"nest": [0.5, 0.5]},
        "spawns": [{"kind": "rat", "count": 100, "at": "nest", "scatter": 30}],
    }));
    let mut simulation = Simulation::new(&scenario).unwrap();
    let positions = |simulation: &Simulation| -> Vec<Vec2> {
        simulation.world().entities().map(|rat| simulation.world().position(rat)).collect()
    };
    let (start, nest) = (positions(&simulation), simulation.world().places().next().unwrap().1);
    for _ in 0..100 {
        let foot = simulation.world().ground().grid().unwrap().foot();
        assert!(positions(&simulation).iter().all(|&at| foot.connected(at, nest)));
        simulation.step().unwrap();
    }
    assert!(start.iter().zip(positions(&simulation)).filter(|(from, to)| from.distance(*to) > 1.0).count() > 50);
}

#[test]
fn a_solid_door_bars_the_way_until_it_opens() {
    let simulation = play(&scenario(&json!({
        "define": {
            "actions": {"cross": {"contexts": {"place": [6.5, 1.5]}, "do": "move"}},
            "brains": {"man": {"actions": ["cross"]}},
            "objects": {"door": {}},
        },
        "duration": 15,
        "map": {"rows": ["...#...", ".......", "...#..."]},
        "spawns": [
            {"kind": "door", "name": "gate", "at": [3.5, 1.5], "attributes": {"solid": true}},
            {"kind": "man", "name": "ann", "at": [0.5, 1.5]},
        ],
        "events": [
            {"at": 3, "do": {"set": {"who": "gate", "attributes": {"solid": false}}}},
            {"when": "x(ann) > 5", "do": {"block": {"at": [3.5, 1.5]}}},
        ],
        "expect": [{"always": "x(ann) < 3", "until": 3}, {"at_end": "x(ann) > 5"}],
    })));
    for grid in [simulation.world().ground().grid(), simulation.engine().map()] {
        assert!(!grid.unwrap().foot().is_open(Cell::new(3, 1)));
    }
}

#[test]
fn a_body_crosses_what_its_mobility_allows() {
    let json = json!({
        "define": {
            "actions": {"cross": {"contexts": {"place": [4.5, 0.5]}, "do": "move"}},
            "brains": {"man": {"actions": ["cross"]}, "duck": {"extends": "man", "motion": {"mobility": {"water": 1}}}},
        },
        "duration": 4,
        "map": {"rows": ["..~.."]},
        "spawns": [{"kind": "man", "name": "ann", "at": [0.5, 0.5]}, {"kind": "duck", "name": "don", "at": [1.5, 0.5]}],
    });
    expect(json, &["x(ann) < 2", "x(don) > 3"]);
}
