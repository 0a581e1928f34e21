//! A sequence that is marked to resume goes on where it was interrupted.

use warband::{Entity, Specs};
use warband_tests::{Field, Trial};

/// Counts up `a`, `b` and `c` in turn, with a second between them.
const ROUND: &str = r#"{"resume": true, "steps": [
    {"handler": "add", "args": {"to": "a"}}, {"wait": 1},
    {"handler": "add", "args": {"to": "b"}}, {"wait": 1}, {"if": "not (health > 0)"},
    {"handler": "add", "args": {"to": "c"}}
]}"#;

/// `d` starts a fight.
fn specs(round: &str) -> String {
    format!(
        r#"{{
        "actions": {{"round": {{{round}}}, "fight": {{"priority": 8, "considerations": ["d > 0"], "do": "work"}}}},
        "brains": {{"unit": {{"think": 0, "actions": ["round", "fight"]}}}},
        "objects": {{"post": {{}}}}
    }}"#
    )
}

fn counts(trial: &Trial, unit: Entity) -> [f32; 3] {
    ["a", "b", "c"].map(|name| trial.field.get(unit, name))
}

/// A unit that has counted `a` and `b`, and is now in a fight.
fn interrupted(round: &str) -> (Trial, Entity, Entity) {
    let mut trial = Trial::new(&specs(round));
    let unit = trial.spawn("unit", [0.0, 0.0]);
    let post = trial.spawn("post", [0.0, 0.0]);
    trial.run(40);
    trial.field.set(unit, "d", 1.0);
    trial.run(2);
    trial.field.set(unit, "d", 0.0);
    (trial, unit, post)
}

#[test]
fn no_step_is_skipped_or_repeated_whatever_interrupts_the_sequence() {
    let rounds = [
        format!(r#""do": {ROUND}"#),
        format!(r#""repeat": true, "do": {ROUND}"#),
        format!(r#""do": {{"loop": {ROUND}}}"#),
        format!(r#""priority": 9, "do": {{"priority": [{{"if": "d > 0", "then": "work"}}, {ROUND}]}}"#),
    ];
    for round in rounds {
        for calm in [35, 47, 61, 62] {
            let mut trial = Trial::new(&specs(&round));
            let unit = trial.spawn("unit", [0.0, 0.0]);
            trial.run_beside_restored(300, |trial| {
                trial.field.set(unit, "d", f32::from(trial.engine.now() % (calm + 3) >= calm));
                let [a, b, c] = counts(trial, unit);
                assert!(a >= b && b >= c && c + 1.0 >= a, "{a} {b} {c} in {round}");
            });
            assert!(counts(&trial, unit)[2] >= 2.0, "{round}");
        }
    }
}

#[test]
fn it_starts_over_after_a_failure_with_another_target_and_under_another_structure() {
    type Change = fn(&mut Trial, Entity, Entity);
    const ON_A_POST: &str = r#""contexts": {"fetch": "by_tag", "tag": "post"}, "backoff": 0, "do": "#;
    let changes: [(Change, f32); 5] = [
        (|_, _, _| {}, 1.0),
        (|trial, unit, _| trial.field.set(unit, "health", 1.0), 2.0),
        (
            |trial, _, post| {
                trial.engine.despawn(post).unwrap();
                trial.spawn("post", [0.0, 0.0]);
            },
            2.0,
        ),
        (
            |trial, _, post| {
                trial.engine.despawn(post).unwrap();
                trial.engine.spawn(post, "post").unwrap();
            },
            2.0,
        ),
        (
            |trial, _, _| {
                let json = specs(&format!("{ON_A_POST}{}", ROUND.replace("]}", r#", "done"]}"#)));
                trial.engine.reload(Specs::parse(&json, &Field::registry()).unwrap()).unwrap();
            },
            2.0,
        ),
    ];
    for (index, (change, starts)) in changes.into_iter().enumerate() {
        let (mut trial, unit, post) = interrupted(&format!("{ON_A_POST}{ROUND}"));
        change(&mut trial, unit, post);
        trial.run(if index == 1 { 40 } else { 10 });
        assert_eq!(counts(&trial, unit)[0], starts, "change {index}");
    }
}

#[test]
fn only_steps_and_paths_can_resume() {
    for body in [r#""priority": ["work"]"#, r#""handler": "work""#, r#""steps": ["work", "work"], "need": 1"#] {
        assert!(Trial::errors(&specs(&format!(r#""do": {{"resume": true, {body}}}"#))).contains("`resume` goes with"));
    }
}
