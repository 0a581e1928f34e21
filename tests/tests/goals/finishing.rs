//! A step whose effects show early is not left half done.

use warband::{Entity, Reason};
use warband_tests::Trial;

use crate::started;

/// Credits a bench, `a`, and then takes 3 s to take the same from a stack, `b`.
const SUPPLY: &str = r#"[{"handler": "add", "args": {"to": "a", "by": 6}},
                         {"handler": "add", "args": {"to": "b", "by": -1, "times": 6}}]"#;

/// Filling the bench makes `fill` score 0, and a better goal score more.
fn supplier(supply: &str) -> (Trial, Entity) {
    let mut trial = Trial::new(&format!(
        r#"{{
        "facts": {{"full": "a >= 6", "sold": "c > 0"}},
        "actions": {{
            "supply": {{"effects": {{"full": true}}, {supply}}},
            "inner": {{"effects": {{"sold": true}}, "considerations": ["a < 1 or goal.name == 'fill'"], "do": {SUPPLY}}},
            "sell": {{"effects": {{"sold": true}}, "considerations": ["goal.name == 'trade'"], "do": "work"}}
        }},
        "goals": {{
            "fill": {{"considerations": ["a < 6"], "wants": {{"full": true}}}},
            "trade": {{"priority": 5, "considerations": ["a >= 6"], "wants": {{"sold": true}}}}
        }},
        "brains": {{"unit": {{"actions": ["supply", "sell", "inner"], "goals": ["fill", "trade"]}}}}
    }}"#
    ));
    let unit = trial.spawn("unit", [0.0, 0.0]);
    (trial, unit)
}

#[test]
fn goods_are_neither_made_nor_lost_whatever_the_shape_of_the_step() {
    let bodies = [
        format!(r#""do": {SUPPLY}"#),
        format!(r#""do": [{{"wait": 1}}, {SUPPLY}, {{"wait": 40}}]"#),
        format!(r#""do": {{"do_all": {SUPPLY}}}"#),
        format!(r#""do": {{"loop": {SUPPLY}}}"#),
        format!(r#""repeat": true, "do": {SUPPLY}"#),
        format!(
            r#""do": {{"states": {{"go": {{"do": {SUPPLY}, "transitions": [{{"to": "end", "when": "done"}}]}}, "end": {{"ends": "done"}}}}}}"#
        ),
        r#""do": {"pursue": "trade"}"#.to_owned(),
    ];
    for body in bodies {
        let (mut trial, unit) = supplier(&body);
        trial.run_beside_restored(100, |_| {});
        trial.run(1300);
        assert_eq!((trial.field.get(unit, "a"), trial.field.get(unit, "b")), (6.0, -6.0), "{body}");
        assert_eq!(trial.doing(unit), ["sell"], "{body}");
        assert_eq!(trial.notices("step_failed") + trial.notices("step_cut_short"), 0, "{body}");
    }
}

#[test]
fn a_step_that_has_done_nothing_yet_is_skipped_at_once() {
    let (mut trial, unit) = supplier(&format!(r#""do": [{{"wait": 9}}, {SUPPLY}]"#));
    trial.run(5);
    trial.field.set(unit, "a", 6.0);
    trial.run(16);
    assert_eq!((started(&trial, unit), trial.field.get(unit, "b")), (vec!["supply", "sell"], 0.0));
}

#[test]
fn a_call_that_runs_until_it_is_stopped_gets_the_goals_grace() {
    for body in [r#""do": "work""#, r#""do": ["done", "work"]"#] {
        let (mut trial, unit) = supplier(body);
        trial.run(100);
        trial.field.set(unit, "a", 6.0);
        trial.run(50);
        let (tick, _, reason) = trial.stops(unit)[0];
        assert!((130..=145).contains(&tick) && reason == Reason::Withdrawn, "{tick} {reason:?}");
    }
}

#[test]
fn an_endless_call_after_the_effect_is_stopped_with_a_notice() {
    let (mut trial, unit) =
        supplier(r#""timeout": 5, "do": [{"handler": "add", "args": {"to": "a", "by": 6}}, "work"]"#);
    trial.run(190);
    assert_eq!((trial.doing(unit), trial.notices("step_cut_short")), (vec!["sell"], 1));
}

#[test]
fn a_step_that_resumes_is_finished_after_a_fight() {
    let mut trial = Trial::new(
        r#"{
        "facts": {"full": "a >= 6"},
        "actions": {
            "supply": {"effects": {"full": true}, "do": {"resume": true, "steps": [
                {"handler": "add", "args": {"to": "a", "by": 6}}, {"wait": 2}, {"handler": "add", "args": {"to": "b", "by": -6}}
            ]}},
            "fight": {"priority": 8, "considerations": ["d > 0"], "do": "work"}
        },
        "goals": {"fill": {"considerations": ["a < 6"], "wants": {"full": true}}},
        "brains": {"unit": {"actions": ["supply", "fight"], "goals": ["fill"]}}
    }"#,
    );
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.run_beside_restored(200, |trial| {
        trial.field.set(unit, "d", f32::from((10..60).contains(&trial.engine.now())))
    });
    assert_eq!(started(&trial, unit), ["supply", "fight", "supply"]);
    assert_eq!((trial.field.get(unit, "a"), trial.field.get(unit, "b")), (6.0, -6.0));
}
