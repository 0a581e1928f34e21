//! A much cheaper way that opens is taken, without dithering and without needless searches.

use warband::Entity;
use warband_tests::Trial;

use crate::started;

/// The long way to a meal is three steps of 20 s, which count up in `a`. Bread, `b`, makes a way of 2 s.
const MEAL: &str = r#"{
    "facts": {"stage": {"is": "a", "max": 2}, "fed": "a >= 3", "bread": "b > 0"},
    "actions": {
        "prepare": {"cost": 20, "effects": {"stage": {"add": 1}}, "do": [{"wait": 20}, {"handler": "add", "args": {"to": "a"}}]},
        "bake": {"cost": 20, "preconditions": {"stage": 2}, "effects": {"fed": true},
                 "do": [{"wait": 20}, {"handler": "add", "args": {"to": "a"}}]},
        "eat": {"cost": 2, "preconditions": {"bread": true}, "effects": {"fed": true},
                "do": [{"wait": 2}, {"handler": "add", "args": {"to": "a", "by": 3}}]}
    },
    "goals": {"dine": {"wants": {"fed": true}}},
    "brains": {"unit": {"actions": ["prepare", "bake", "eat"], "goals": ["dine"]}},
    "objects": {"stall": {}}
}"#;
const NEEDS_BREAD: &str = r#""cost": 2, "preconditions": {"bread": true}"#;

fn under_way(json: &str) -> (Trial, Entity) {
    let mut trial = Trial::new(json);
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.run(70);
    assert_eq!(started(&trial, unit), ["prepare"]);
    (trial, unit)
}

#[test]
fn a_way_is_taken_whether_a_fact_a_consideration_a_cost_or_an_object_opens_it() {
    let advertised = MEAL
        .replace(NEEDS_BREAD, r#""cost": 2"#)
        .replace(r#", "eat"]"#, "]")
        .replace(r#""stall": {}"#, r#""stall": {"adverts": {"actions": "eat"}}"#);
    let considered = MEAL.replace(NEEDS_BREAD, r#""considerations": ["b > 0"]"#);
    let sampled = MEAL.replace(NEEDS_BREAD, r#""cost": "if(b > 0, 2, 500)""#);
    for json in [MEAL, &considered, &sampled, &advertised] {
        let (mut trial, unit) = under_way(json);
        trial.field.set(unit, "b", 1.0);
        trial.spawn("stall", [1.0, 0.0]);
        trial.run_beside_restored(150, |_| {});
        assert_eq!(started(&trial, unit), ["prepare", "eat"], "{json}");
        assert_eq!((trial.notices("plan_replaced"), trial.notices("plan_completed")), (1, 1));
    }
}

#[test]
fn the_same_step_starts_again_with_a_much_cheaper_object() {
    let mut trial = Trial::new(
        r#"{
        "facts": {"fed": "a > 0"},
        "actions": {"eat": {"cost": "distance(target)", "effects": {"fed": true}, "do": "work"}},
        "goals": {"dine": {"wants": {"fed": true}}},
        "brains": {"unit": {"goals": ["dine"]}},
        "objects": {"stall": {"adverts": {"actions": "eat"}}}
    }"#,
    );
    let unit = trial.spawn("unit", [0.0, 0.0]);
    let far = trial.spawn("stall", [90.0, 0.0]);
    trial.run(10);
    for (x, is_taken) in [(70.0, false), (3.0, true)] {
        let stall = trial.spawn("stall", [x, 0.0]);
        trial.run(90);
        assert_eq!(trial.engine.running(unit).next().unwrap().context.target, if is_taken { stall } else { far });
    }
}

#[test]
fn a_plan_that_goes_as_expected_is_never_searched_for_again() {
    let (mut trial, _) = under_way(MEAL);
    trial.run(30 * 60);
    assert_eq!((trial.notices("plan_completed"), trial.engine.planning().requests), (1, 1));
}

#[test]
fn a_slightly_cheaper_way_does_not_stop_a_running_step() {
    let (mut trial, unit) = under_way(&MEAL.replace(r#""cost": 2,"#, r#""cost": 50,"#));
    trial.field.set(unit, "b", 1.0);
    trial.run(30 * 60);
    assert_eq!(started(&trial, unit), ["prepare", "prepare", "bake"]);
}

#[test]
fn a_way_that_keeps_closing_costs_at_most_one_step() {
    for open in [10, 25, 40, 55] {
        let (mut trial, unit) = under_way(MEAL);
        for tick in 0..30 * 85 {
            trial.field.set(unit, "b", f32::from(tick / open % 2 == 0));
            trial.tick();
        }
        assert!(
            trial.notices("plan_completed") == 1 && trial.notices("plan_replaced") <= 3,
            "{:?}",
            trial.starts(unit)
        );
    }
}
