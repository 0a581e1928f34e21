use warband::{Entity, Reason, Tick};
use warband_tests::Trial;

use crate::{ask, assert_refused, reload};

fn decisions(trial: &mut Trial, ticks: Tick) -> usize {
    (0..ticks).map(|_| trial.tick().decisions()).sum()
}

#[test]
fn thinking_slows_in_calm_quickens_under_stress_and_settles_again() {
    let json = r#"{"senses": {"pain": {"type": "damage"}},
        "brains": {"a": {"senses": ["pain"], "think": 1, "pace": {"calm": 2, "stressed": 0.2, "settle": 40}}}}"#;
    let mut trial = Trial::new(json);
    let me = trial.spawn("a", [0.0, 0.0]);
    trial.run(60);
    assert_eq!(decisions(&mut trial, 600), 10);
    trial.engine.hurt(me, Entity::NONE, 1.0).unwrap();
    assert_eq!(decisions(&mut trial, 120), 20);
    trial.run(480);
    assert_eq!(ask(&trial, me, "stress"), 0.5.into());
    trial.run(720);
    assert_eq!(decisions(&mut trial, 600), 10);
    reload(&mut trial, r#"{"brains": {"a": {"think": 1}}}"#);
    assert_eq!(decisions(&mut trial, 600), 20);
}

#[test]
fn an_expression_can_hold_stress_up() {
    let mut trial = Trial::new(r#"{"brains": {"a": {"think": 1, "pace": {"stress": "self.a"}}}}"#);
    let me = trial.spawn("a", [0.0, 0.0]);
    trial.field.set(me, "a", 5.0);
    assert_eq!((decisions(&mut trial, 600), ask(&trial, me, "stress")), (40, 1.0.into()));
    assert!(trial.engine.startle(me, 1.5).is_err());
}

fn daydreamer(weight: &str) -> String {
    format!(
        r#"{{"actions": {{"toil": {{"priority": 2, "do": "work"}},
                         "hum": {{"do": {{"handler": "add", "args": {{"to": "b", "times": 4}}}}}},
                         "yawn": {{"do": {{"handler": "add", "args": {{"to": "c", "times": 4}}}}}}}},
            "brains": {{"a": {{"actions": ["toil"], "impulses": {{"actions": ["hum", "yawn"], "every": 5, "weight": {weight}}}}}}}}}"#
    )
}

#[test]
fn the_weight_decides_whether_impulses_break_into_work_and_one_that_does_is_seen_through() {
    let mut trial = Trial::new(&daydreamer(r#""self.a""#));
    let [focused, dreamy] = [2.4, 2.6].map(|weight| {
        let agent = trial.spawn("a", [0.0, 0.0]);
        trial.field.set(agent, "a", weight);
        agent
    });
    trial.run(15_000);
    assert_eq!(trial.starts(focused), [(0, "toil")]);
    let count = |action| trial.starts(dreamy).iter().filter(|start| start.1 == action).count();
    assert!((85..=105).contains(&(count("hum") + count("yawn"))) && count("hum").min(count("yawn")) > 30);
    assert!(trial.stops(dreamy).iter().all(|&(_, action, reason)| action == "toil" || reason == Reason::Done));
}

#[test]
fn faults_in_pace_and_impulses_are_named() {
    assert_refused(&daydreamer("-1"), "`weight` must be 0 or more");
    assert_refused(&daydreamer("1").replace(r#"["hum", "yawn"]"#, r#"["humm"]"#), "did you mean `hum`?");
    assert_refused(r#"{"brains": {"a": {"pace": {"calm": 0}}}}"#, "`calm` must be from 0.01 to 100");
    assert_refused(r#"{"objects": {"a": {"pace": {}}}}"#, "an object has no `pace`");
}
