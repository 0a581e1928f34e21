//! How a plan is followed, repaired and given up.

use warband::explain::GoalStanding;
use warband::{Command, Reason, Status};
use warband_tests::Trial;

use crate::{report, started, ticks_of, told};

/// Three steps in a row, each of which is held until the test makes its effect show. `d` starts a fight.
pub(crate) const CHAIN: &str = r#"{
    "facts": {"one": "a > 0", "two": "b > 0", "three": "c > 0"},
    "actions": {
        "first": {"effects": {"one": true}, "do": "hold"},
        "second": {"preconditions": {"one": true}, "effects": {"two": true}, "do": "hold"},
        "third": {"preconditions": {"two": true}, "effects": {"three": true}, "do": "hold"},
        "fight": {"priority": 8, "considerations": ["d > 0"], "do": "work"},
        "idle": {"do": "work"}
    },
    "goals": {"finish": {"wants": {"three": true}}},
    "brains": {"unit": {"actions": ["first", "second", "third", "fight", "idle"], "goals": ["finish"]}}
}"#;

/// The same, where a step that is held stops as soon as its effect shows.
pub(crate) fn without_grace() -> String {
    CHAIN.replace(r#""wants""#, r#""grace": 0, "wants""#)
}

fn chain() -> (Trial, warband::Entity) {
    let mut trial = Trial::new(CHAIN);
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.tick();
    (trial, unit)
}

#[test]
fn steps_follow_one_another_with_no_tick_lost() {
    let mut trial = Trial::new(
        r#"{
        "facts": {"axe": "a > 0", "wood": {"is": "b", "max": 20}},
        "actions": {
            "take": {"effects": {"axe": true}, "do": {"handler": "add", "args": {"to": "a"}}},
            "chop": {"preconditions": {"axe": true}, "effects": {"wood": {"add": 2}},
                     "do": {"handler": "add", "args": {"to": "b", "by": 2}}},
            "idle": {"do": "work"}
        },
        "goals": {"stock": {"wants": {"wood": {"min": 5}}}},
        "brains": {"unit": {"actions": ["take", "chop", "idle"], "goals": ["stock"]}}
    }"#,
    );
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.run(60);
    assert_eq!(trial.starts(unit), [(0, "take"), (1, "chop"), (2, "chop"), (3, "chop"), (4, "idle")]);
    assert_eq!(told(&trial, unit), ["plan_found stock", "plan_completed stock"]);
}

#[test]
fn a_fight_interrupts_a_plan_which_resumes_without_a_new_search() {
    let (mut trial, unit) = chain();
    trial.field.set(unit, "d", 1.0);
    trial.run(40);
    assert_eq!(trial.doing(unit), ["fight"]);
    trial.field.set(unit, "d", 0.0);
    trial.run(20);
    assert_eq!(started(&trial, unit), ["first", "fight", "first"]);
    assert_eq!(trial.engine.planning().requests, 1);
}

#[test]
fn steps_that_others_did_are_skipped_and_undone_ones_come_back() {
    let (mut trial, unit) = chain();
    trial.field.set(unit, "b", 1.0);
    trial.run(20);
    assert_eq!(trial.stops(unit)[0].2, Reason::Withdrawn);
    trial.field.set(unit, "b", 0.0);
    trial.run(20);
    assert_eq!(started(&trial, unit), ["first", "third", "first"]);
    assert_eq!(told(&trial, unit), ["plan_found finish", "plan_repaired finish", "plan_repaired finish"]);
}

#[test]
fn a_plan_is_made_anew_only_when_no_step_of_it_leads_on() {
    let mut trial = Trial::new(CHAIN);
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.field.set(unit, "b", 1.0);
    trial.tick();
    assert_eq!(report(&trial, unit, "finish").plan, ["third"]);
    trial.field.set(unit, "b", 0.0);
    trial.run(20);
    assert_eq!(started(&trial, unit), ["third", "first"]);
    assert_eq!(told(&trial, unit), ["plan_found finish", "plan_broken finish", "plan_found finish"]);
}

#[test]
fn effects_are_assumed_until_they_show() {
    let (mut trial, unit) = chain();
    trial.engine.finish(trial.open[0], Status::Done).unwrap();
    trial.run(20);
    assert_eq!(trial.doing(unit), ["second"]);
    trial.field.set(unit, "a", 1.0);
    trial.run(100);
    assert_eq!(started(&trial, unit), ["first", "second"]);
    assert_eq!(told(&trial, unit), ["plan_found finish"]);
}

#[test]
fn a_goal_is_not_reached_on_assumptions() {
    let mut trial = Trial::new(CHAIN);
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.field.set(unit, "b", 1.0);
    trial.tick();
    trial.engine.finish(trial.open[0], Status::Done).unwrap();
    trial.run(20);
    assert_eq!((trial.notices("plan_completed"), trial.doing(unit)), (0, vec!["idle"]));
    trial.field.set(unit, "c", 1.0);
    trial.run(20);
    assert_eq!(told(&trial, unit), ["plan_found finish", "plan_completed finish"]);
}

#[test]
fn a_step_whose_effects_never_show_fails_and_is_tried_ever_more_rarely() {
    let mut trial = Trial::new(&CHAIN.replace(r#""do": "hold""#, r#""do": "done""#));
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.run(30 * 600);
    let tries = ticks_of(&trial, unit, "first");
    assert!((3..=6).contains(&tries.len()), "{tries:?}");
    let failures: Vec<_> = told(&trial, unit).into_iter().filter(|notice| notice.starts_with("step_failed")).collect();
    assert_eq!(failures, vec!["step_failed first"; tries.len()]);
    assert_eq!(report(&trial, unit, "finish").why.last().unwrap(), "`first` has failed lately");
    assert_eq!(trial.notices("plan_completed"), 0);
}

#[test]
fn a_step_that_keeps_undoing_its_own_precondition_is_tried_ever_more_rarely() {
    let mut trial = Trial::new(
        r#"{
        "facts": {"ready": "a > 0", "open": "b > 0"},
        "actions": {
            "prepare": {"effects": {"ready": true}, "do": {"handler": "add", "args": {"to": "a"}}},
            "spoil": {"preconditions": {"ready": true}, "effects": {"open": true},
                      "do": [{"handler": "add", "args": {"to": "a", "by": -1}}, "hold"]}
        },
        "goals": {"enter": {"wants": {"open": true}}},
        "brains": {"unit": {"actions": ["prepare", "spoil"], "goals": ["enter"]}}
    }"#,
    );
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.run(30 * 600);
    let tries = ticks_of(&trial, unit, "spoil");
    assert!((10..=15).contains(&tries.len()), "{tries:?}");
}

#[test]
fn a_failed_step_gives_way_to_a_dearer_plan() {
    let mut trial = Trial::new(
        r#"{
        "facts": {"open": "a > 0"},
        "actions": {
            "pick": {"effects": {"open": true}, "do": "fail"},
            "smash": {"effects": {"open": true}, "cost": 5, "do": {"handler": "add", "args": {"to": "a"}}}
        },
        "goals": {"enter": {"wants": {"open": true}}},
        "brains": {"unit": {"actions": ["pick", "smash"], "goals": ["enter"]}}
    }"#,
    );
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.run(5);
    assert_eq!(trial.starts(unit), [(0, "pick"), (1, "smash")]);
    assert_eq!(trial.notices("plan_completed"), 1);
}

#[test]
fn a_running_step_may_use_up_its_own_preconditions() {
    let mut trial = Trial::new(
        r#"{
        "facts": {"gold": {"is": "a", "max": 300}, "halls": {"is": "b", "max": 3}},
        "actions": {
            "mine": {"effects": {"gold": {"add": 50}}, "do": {"handler": "add", "args": {"to": "a", "by": 50}}},
            "build": {"effects": {"gold": {"add": -100}, "halls": {"add": 1}}, "do": "hold"}
        },
        "goals": {"grow": {"wants": {"halls": 2}}},
        "brains": {"faction": {"actions": ["mine", "build"], "goals": ["grow"]}}
    }"#,
    );
    let faction = trial.spawn("faction", [0.0, 0.0]);
    for halls in [1.0, 2.0] {
        trial.run(10);
        trial.field.set(faction, "a", trial.field.get(faction, "a") - 100.0);
        trial.run(200);
        assert_eq!(trial.doing(faction), ["build"]);
        trial.field.set(faction, "b", halls);
        trial.engine.finish(trial.open[0], Status::Done).unwrap();
    }
    trial.run(3);
    assert_eq!(told(&trial, faction), ["plan_found grow", "plan_completed grow"]);
    assert!(trial.stops(faction).iter().all(|stop| stop.2 == Reason::Done));
}

#[test]
fn spending_that_income_hides_is_no_failure() {
    let mut trial = Trial::new(
        r#"{
        "facts": {"gold": {"is": "a", "max": 300}, "halls": {"is": "b", "max": 9}},
        "actions": {"build": {"effects": {"gold": {"add": -100}, "halls": {"add": 1}},
                              "do": {"handler": "add", "args": {"to": "b"}}}},
        "goals": {"grow": {"wants": {"halls": 3}}},
        "brains": {"faction": {"actions": ["build"], "goals": ["grow"]}}
    }"#,
    );
    let faction = trial.spawn("faction", [0.0, 0.0]);
    trial.field.set(faction, "a", 5000.0);
    trial.run(100);
    assert_eq!(told(&trial, faction), ["plan_found grow", "plan_completed grow"]);
}

#[test]
fn facts_with_no_expression_are_set_by_steps_and_start_over_with_each_plan() {
    let mut trial = Trial::new(
        r#"{
        "facts": {"post": ["home", "gate", "tower"], "aimed": "bool", "shots": {"max": 2}},
        "actions": {
            "climb": {"effects": {"post": "tower"}, "do": "done"},
            "aim": {"preconditions": {"post": "tower"}, "effects": {"aimed": true}, "do": "done"},
            "shoot": {"preconditions": {"aimed": true}, "effects": {"aimed": false, "shots": {"add": 1}}, "do": "done"}
        },
        "goals": {"volley": {"wants": {"shots": 2}}},
        "brains": {"unit": {"actions": ["climb", "aim", "shoot"], "goals": ["volley"]}}
    }"#,
    );
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.run(10);
    assert_eq!(started(&trial, unit), ["climb", "aim", "shoot", "aim", "shoot"].repeat(2));
}

#[test]
fn a_symbol_may_have_a_value_that_it_does_not_list() {
    let mut trial = Trial::new(
        r#"{
        "facts": {"at": {"is": "if(a == 1, 'camp', 'road')", "values": ["camp", "forest"]}},
        "actions": {"return": {"effects": {"at": "camp"}, "do": {"handler": "add", "args": {"to": "a"}}}},
        "goals": {"rest": {"wants": {"at": "camp"}}},
        "brains": {"unit": {"actions": ["return"], "goals": ["rest"]}}
    }"#,
    );
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.run(40);
    assert_eq!(started(&trial, unit), ["return"]);
    assert_eq!(report(&trial, unit, "rest").standing, GoalStanding::Holds);
}

#[test]
fn sampled_costs_choose_the_plan_and_never_fall_below_the_declared_one() {
    let mut trial = Trial::new(
        r#"{
        "facts": {"fed": "a > 0"},
        "actions": {
            "hunt": {"effects": {"fed": true}, "cost": "b", "min_cost": 2, "do": "hold"},
            "fish": {"effects": {"fed": true}, "cost": 10, "do": "hold"}
        },
        "goals": {"eat": {"wants": {"fed": true}}},
        "brains": {"unit": {"actions": ["hunt", "fish"], "goals": ["eat"]}}
    }"#,
    );
    let units = [-3.0, 5.9, 6.1, 20.0, f32::NAN].map(|cost| {
        let unit = trial.spawn("unit", [0.0, 0.0]);
        trial.field.set(unit, "b", cost);
        unit
    });
    assert_eq!(trial.tick().commands().filter(|command| matches!(command, Command::Start(_))).count(), 5);
    let plans = units.map(|unit| (trial.doing(unit)[0], report(&trial, unit, "eat").cost.unwrap()));
    assert_eq!(plans, [("hunt", 2.0), ("hunt", 6.0), ("hunt", 6.0), ("fish", 10.0), ("hunt", 2.0)]);
    assert_eq!(trial.engine.planning().searches, 3);
}

#[test]
fn expressions_can_read_the_goal_and_the_plan() {
    let watch = r#""watch": {"channel": "eyes", "do": "work",
        "considerations": ["goal.name == 'finish' and goal.step == 'second' and goal.steps_left == 2 and goal.cost == 3"]},
        "idle": {"#;
    let mut trial = Trial::new(&without_grace().replace(r#""idle": {"#, watch).replace(r#""idle"]"#, r#""watch"]"#));
    let unit = trial.spawn("unit", [0.0, 0.0]);
    for (number, doing) in [("a", vec!["second", "watch"]), ("b", vec!["third"])] {
        trial.tick();
        trial.field.set(unit, number, 1.0);
        trial.run(16);
        assert_eq!(trial.doing(unit), doing);
    }
}

#[test]
fn a_step_that_needs_late_effects_to_start_is_waited_for() {
    let mut trial = Trial::new(&CHAIN.replace(r#""second": {"#, r#""second": {"considerations": ["health == 0"], "#));
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.tick();
    trial.engine.finish(trial.open[0], Status::Done).unwrap();
    trial.field.set(unit, "health", 1.0);
    trial.run(10);
    trial.field.set(unit, "health", 0.0);
    trial.field.set(unit, "a", 1.0);
    trial.run(15);
    assert_eq!(started(&trial, unit), ["first", "idle", "second"]);
    assert_eq!(told(&trial, unit), ["plan_found finish"]);
}
