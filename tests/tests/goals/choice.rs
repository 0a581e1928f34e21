//! Which goal is pursued.

use warband::Entity;
use warband::explain::GoalStanding;
use warband_tests::Trial;

use crate::{report, started, told};

/// `high` needs a key, `c`, which no action gives. `d` is how much `low` is wanted.
const TWO_GOALS: &str = r#"{
    "facts": {"high": "a > 0", "low": "b > 0", "key": "c > 0"},
    "actions": {
        "climb": {"preconditions": {"key": true}, "effects": {"high": true}, "do": "work"},
        "dig": {"effects": {"low": true}, "do": "work"}
    },
    "goals": {
        "high": {"priority": 4, "wants": {"high": true}},
        "low": {"priority": 10, "considerations": [{"input": "d", "lo_mark": 0, "hi_mark": 10}], "wants": {"low": true}}
    },
    "brains": {"unit": {"actions": ["climb", "dig"], "goals": ["high", "low"]}}
}"#;

fn unit_with(json: &str, numbers: &[(&str, f32)]) -> (Trial, Entity) {
    let mut trial = Trial::new(json);
    let unit = trial.spawn("unit", [0.0, 0.0]);
    numbers.iter().for_each(|&(name, value)| trial.field.set(unit, name, value));
    (trial, unit)
}

#[test]
fn a_goal_that_holds_starves_no_other() {
    let (mut trial, unit) = unit_with(TWO_GOALS, &[("a", 1.0), ("d", 1.0)]);
    trial.tick();
    assert_eq!(trial.doing(unit), ["dig"]);
    assert_eq!(report(&trial, unit, "high").standing, GoalStanding::Holds);
}

#[test]
fn a_rival_goal_must_win_by_the_margin_and_a_score_of_zero_ends_one() {
    let (mut trial, unit) = unit_with(TWO_GOALS, &[("c", 1.0)]);
    for (wish, doing) in [(3.0, "climb"), (4.9, "climb"), (5.1, "dig"), (3.3, "dig"), (0.0, "climb")] {
        trial.field.set(unit, "d", wish);
        trial.run(16);
        assert_eq!(trial.doing(unit), [doing], "at {wish}");
    }
    assert_eq!(trial.notices("plan_dropped"), 2);
}

#[test]
fn an_unreachable_goal_lets_the_next_run_and_wakes_when_its_fact_changes() {
    let (mut trial, unit) = unit_with(TWO_GOALS, &[("d", 1.0)]);
    trial.run(600);
    assert_eq!(trial.starts(unit), [(1, "dig")]);
    assert_eq!(trial.engine.planning().requests, 2, "nothing changed, so nothing was asked again");
    let high = report(&trial, unit, "high");
    assert_eq!((high.standing, high.score), (GoalStanding::Unreachable, 4.0));
    assert_eq!(
        high.why,
        ["`high = true` comes from `climb`, which needs `key = true`", "nothing provides `key = true`"]
    );
    assert!(
        trial
            .engine
            .why_not(&trial.field, unit, "climb")
            .unwrap()
            .to_string()
            .contains("nothing provides `key = true`")
    );

    trial.field.set(unit, "c", 1.0);
    trial.run(15);
    assert_eq!(trial.doing(unit), ["climb"]);
    assert_eq!(told(&trial, unit), ["goal_unreachable high", "plan_found low", "plan_dropped low", "plan_found high"]);
}

#[test]
fn retries_of_an_unreachable_goal_never_disturb_the_one_that_runs() {
    let json =
        TWO_GOALS.replace(r#""c > 0""#, r#"{"is": "c", "max": 1000}"#).replace(r#""key": true"#, r#""key": 1000"#);
    let (mut trial, unit) = unit_with(&json, &[("d", 1.0)]);
    for tick in 0..300 {
        trial.field.set(unit, "c", tick as f32);
        trial.tick();
    }
    assert!(trial.engine.planning().unreachable > 15);
    assert_eq!(started(&trial, unit), ["dig"]);
    assert_eq!(trial.notices("goal_unreachable"), 1);
}

#[test]
fn a_goal_with_endless_unreachable_places_starves_no_other() {
    let json = TWO_GOALS.replace(r#""priority": 4,"#, r#""priority": 4, "contexts": {"place": "point(time, 0)"},"#);
    let (mut trial, unit) = unit_with(&json, &[("d", 1.0)]);
    trial.run(600);
    assert_eq!(started(&trial, unit), ["dig"]);
    assert!(trial.engine.planning().requests < 20);
}

#[test]
fn each_channel_pursues_a_goal_of_its_own() {
    let json = TWO_GOALS.replace(r#""priority": 4,"#, r#""priority": 4, "channel": "legs","#);
    let (mut trial, unit) = unit_with(&json, &[("c", 1.0), ("d", 1.0)]);
    trial.run(100);
    let running: Vec<_> = trial.engine.running(unit).map(|running| (running.channel, running.action)).collect();
    assert_eq!(running, [("main", "dig"), ("legs", "climb")]);
}

#[test]
fn a_latched_goal_outlives_the_reason_that_it_uses_up() {
    let (mut trial, unit) =
        unit_with(&TWO_GOALS.replace(r#""lo_mark""#, r#""latch": true, "lo_mark""#), &[("c", 1.0), ("d", 9.0)]);
    trial.tick();
    trial.field.set(unit, "d", 0.0);
    trial.run(60);
    assert_eq!(started(&trial, unit), ["dig"]);
}

#[test]
fn a_goal_names_the_priority_at_which_its_steps_compete() {
    for (priority, doing) in [(3, "chat"), (5, "climb")] {
        let json = TWO_GOALS
            .replace(r#""priority": 4,"#, &format!(r#""priority": 4, "step_priority": {priority},"#))
            .replace(r#""dig": {"#, r#""chat": {"priority": 4, "do": "work"}, "dig": {"#)
            .replace(r#""dig"]"#, r#""dig", "chat"]"#);
        let (mut trial, unit) = unit_with(&json, &[("c", 1.0)]);
        trial.run(40);
        assert_eq!(started(&trial, unit), [doing]);
    }
}
