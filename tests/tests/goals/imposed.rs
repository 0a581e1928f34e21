//! Goals that the game sets, and sub-goals.

use warband::{Context, Entity, Error, Reason};
use warband_tests::Trial;

use crate::{started, told};

/// `equip` is a step that opens the sub-goal `armed`. `d` starts a fight, and `health` above 0 removes the forge.
pub(crate) const ERRANDS: &str = r#"{
    "facts": {"ore": "a > 0", "sword": "b > 0", "won": "c > 0", "marked": "mark.a > 0"},
    "actions": {
        "mine": {"effects": {"ore": true}, "do": "work"},
        "forge": {"preconditions": {"ore": true}, "effects": {"sword": true}, "considerations": ["health == 0"], "do": "work"},
        "equip": {"effects": {"sword": true}, "cost": 0.5,
                  "do": {"handler": "pursue", "args": {"goal": "armed"}}},
        "duel": {"preconditions": {"sword": true}, "effects": {"won": true}, "do": "work"},
        "paint": {"effects": {"marked": true}, "do": "work"},
        "fight": {"priority": 8, "considerations": ["d > 0"], "do": "work"},
        "drill": {"priority": 2, "do": {"handler": "pursue", "args": {"goal": "armed"}}}
    },
    "goals": {
        "win": {"grace": 0, "wants": {"won": true}},
        "armed": {"grace": 0, "wants": {"sword": true}},
        "mark": {"contexts": {"fetch": "everyone", "as": "mark"}, "considerations": ["mark.b"], "wants": {"marked": true}}
    },
    "sets": {"steps": ["mine", "forge", "duel", "paint", "fight"]},
    "brains": {
        "hero": {"actions": ["steps", "equip"], "goals": ["win"]},
        "recruit": {"actions": ["steps", "drill"]},
        "servant": {"actions": ["steps"]}
    },
    "objects": {"wall": {}}
}"#;

fn one(kind: &str) -> (Trial, Entity) {
    let mut trial = Trial::new(ERRANDS);
    let unit = trial.spawn(kind, [0.0, 0.0]);
    (trial, unit)
}

#[test]
fn a_sub_goal_runs_inside_its_action_for_as_long_as_it_takes() {
    let (mut trial, unit) = one("recruit");
    trial.run(2000);
    let running: Vec<_> = trial.engine.running(unit).map(|running| (running.depth, running.action)).collect();
    assert_eq!(running, [(0, "drill"), (1, "mine")]);
    for number in ["a", "b"] {
        trial.field.set(unit, number, 1.0);
        trial.run(15);
    }
    assert_eq!(started(&trial, unit)[..3], ["drill", "mine", "forge"]);
    assert_eq!(trial.stops(unit).into_iter().find(|stop| stop.1 == "drill").unwrap().2, Reason::Done);
    assert_eq!(told(&trial, unit), ["plan_found armed", "plan_completed armed"]);
}

#[test]
fn a_step_can_open_a_sub_goal_which_a_fight_interrupts_too() {
    let (mut trial, unit) = one("hero");
    trial.run(5);
    assert_eq!(trial.doing(unit), ["equip", "mine"]);
    for (number, value, doing) in
        [("d", 1.0, &["fight"][..]), ("a", 1.0, &["fight"]), ("d", 0.0, &["equip", "forge"]), ("b", 1.0, &["duel"])]
    {
        trial.field.set(unit, number, value);
        trial.run(17);
        assert_eq!(trial.doing(unit), doing);
    }
}

#[test]
fn an_unreachable_sub_goal_fails_its_action() {
    let (mut trial, unit) = one("recruit");
    trial.field.set(unit, "health", 1.0);
    trial.run(3);
    assert_eq!(trial.stops(unit), [(1, "drill", Reason::Failed)]);
    assert_eq!(told(&trial, unit), ["goal_unreachable armed"]);
}

#[test]
fn a_goal_that_can_only_open_itself_is_unreachable() {
    let mut trial = Trial::new(
        r#"{
        "facts": {"there": "a > 0"},
        "actions": {"again": {"effects": {"there": true}, "do": {"handler": "pursue", "args": {"goal": "get"}}}},
        "goals": {"get": {"wants": {"there": true}}},
        "brains": {"unit": {"actions": ["again"], "goals": ["get"]}}
    }"#,
    );
    let unit = trial.spawn("unit", [0.0, 0.0]);
    for _ in 0..600 {
        trial.tick();
        assert!(trial.doing(unit).len() <= 1);
    }
    assert!(trial.notices("step_failed") > 0);
}

#[test]
fn the_games_goal_waits_for_a_way_and_ends_when_it_is_reached() {
    let (mut trial, unit) = one("servant");
    trial.field.set(unit, "health", 1.0);
    trial.engine.set_goal(unit, "armed", Context::EMPTY, None).unwrap();
    trial.run(300);
    trial.field.set(unit, "health", 0.0);
    trial.run(76);
    assert_eq!(trial.doing(unit), ["mine"]);
    trial.field.set(unit, "b", 1.0);
    trial.run(15);
    assert_eq!(told(&trial, unit), ["goal_unreachable armed", "plan_found armed", "plan_completed armed"]);
    assert_eq!(trial.engine.clear_goal(unit), Ok(false));
}

#[test]
fn an_imposed_goal_competes_at_its_priority_until_it_is_taken_back() {
    let (mut trial, unit) = one("hero");
    let walls = [0.2, 0.9].map(|score| {
        let wall = trial.spawn("wall", [0.0, 0.0]);
        trial.field.set(wall, "b", score);
        wall
    });
    trial.field.set(unit, "b", 1.0);
    trial.field.set(unit, "d", 1.0);
    let target = |trial: &Trial| trial.engine.running(unit).next().unwrap().context.target;
    trial.engine.set_goal(unit, "mark", walls[0], None).unwrap();
    trial.tick();
    assert_eq!(trial.doing(unit), ["fight"]);
    trial.engine.set_goal(unit, "mark", walls[0], Some(16.0)).unwrap();
    trial.tick();
    assert_eq!((trial.doing(unit), target(&trial)), (vec!["paint"], walls[0]));
    trial.engine.set_goal(unit, "mark", Context::EMPTY, Some(16.0)).unwrap();
    trial.tick();
    assert_eq!(target(&trial), walls[1]);
    trial.field.set(unit, "d", 0.0);
    assert_eq!(trial.engine.clear_goal(unit), Ok(true));
    trial.tick();
    assert_eq!(trial.doing(unit), ["duel"]);
}

#[test]
fn a_goal_that_cannot_be_set_is_refused_with_the_reason() {
    let (mut trial, unit) = one("servant");
    let wall = trial.spawn("wall", [0.0, 0.0]);
    let mut refusal = |agent, goal, priority| trial.engine.set_goal(agent, goal, wall, priority).unwrap_err();
    assert_eq!(refusal(Entity(9), "win", None), Error::NotSpawned(Entity(9)));
    assert!(refusal(unit, "armd", None).to_string().contains("did you mean `armed`?"));
    assert!(refusal(unit, "win", Some(f32::NAN)).to_string().contains("above 0"));
    assert!(refusal(wall, "win", None).to_string().contains("is an object"));
}

#[test]
fn a_tree_goes_on_once_its_sub_goal_holds() {
    let tree = r#""drill": {"priority": 2, "do": [{"pursue": "armed"}, "hold"]},"#;
    let json = ERRANDS.replace(r#""drill": {"priority": 2,"#, &format!(r#"{tree} "unused": {{"#));
    let mut trial = Trial::new(&json);
    let unit = trial.spawn("recruit", [0.0, 0.0]);
    trial.run(5);
    assert_eq!(trial.doing(unit), ["drill", "mine"]);
    trial.field.set(unit, "b", 1.0);
    trial.run(15);
    assert_eq!((started(&trial, unit), trial.doing(unit), trial.open.len()), (vec!["drill", "mine"], vec!["drill"], 1));
}
