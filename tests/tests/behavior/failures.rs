//! A failure names the leaf that failed, and says why.

use warband::{Config, Event, Reason, Status};
use warband_tests::{Field, Trial};

use crate::{ME, Puppet, specs};

/// A trial of one agent with this body. `shoot` fails with a reason, `count` with a new one each tick, `mute` with
/// none, and `work` runs until the game ends it.
fn trial_of(specs: &str) -> Trial {
    let mut registry = Field::registry();
    registry.handler("shoot", |_, tracker, _| tracker.fail("no arrows"));
    registry.handler("count", |_, tracker, _| tracker.fail(format_args!("it is tick {}", tracker.now())));
    registry.handler("mute", |_, _, _| Status::Failed);
    registry.handler("work", |_, _, _| Status::Running);
    registry
        .handler("tire", |_, tracker, _| if tracker.is_pending() { Status::Running } else { tracker.fail("tired") });
    registry.handler("waver", |_, tracker, _| {
        let _ = tracker.fail("never mind");
        Status::Done
    });
    let mut trial = Trial::with(specs, &registry, Config::default());
    trial.spawn("puppet", [0.0, 0.0]);
    trial
}

/// Each failure so far, as `leaf: why`.
fn failures(trial: &Trial) -> Vec<String> {
    let failure = |(_, event): &(_, Event)| match event {
        Event::Stopped(stopped) => stopped.failure,
        _ => None,
    };
    let text = |name| trial.engine.text(name);
    trial.events.iter().filter_map(failure).map(|it| format!("{}: {}", text(it.leaf), text(it.why))).collect()
}

#[test]
fn each_way_for_a_body_to_fail_is_named_and_survives_a_restore() {
    let cases = [
        (r#""shoot""#, "shoot: no arrows"),
        (r#""tire""#, "tire: tired"),
        (r#"["waver", "mute"]"#, "mute: no reason was given"),
        (r#"[{"wait": 0.1}, {"handler": "shoot", "name": "volley"}]"#, "volley: no arrows"),
        (r#"[{"try": "shoot"}, "shoot"]"#, "shoot (2 of 2): no arrows"),
        (r#"[{"try": "shoot"}, {"if": "n > 1"}]"#, "if: `n > 1` does not hold"),
        (r#"{"handler": "work", "requires": "sight"}"#, "work: `requires: sight` does not hold"),
        (r#"{"priority": ["shoot", {"handler": "work", "if": "n > 1"}]}"#, "shoot: no arrows"),
        (r#"{"not": "waver"}"#, "not: what it negates succeeded"),
        (r#"{"do_all": ["shoot", [{"wait": 0.2}, {"try": {"if": "n > 1"}}]]}"#, "shoot: no arrows"),
        (r#"{"do_all": [{"if": "n > 2"}, {"try": {"if": "n > 1"}}]}"#, "if: `n > 2` does not hold"),
        (r#"{"retry": "shoot", "times": 3}"#, "shoot: no arrows"),
        (r#"{"switch": "n", "cases": {"7": "work"}}"#, "switch: no case matches its value"),
        (r#"{"find": {"fetch": "within", "range": 1}, "then": "work"}"#, "find: it found no context"),
        (r#"{"handler": "work", "on": {"amount": "tries"}}"#, "work: a key of its `on` is missing"),
        (r#"{"handler": "move"}"#, "move: it has no target or place, or its target has no position"),
        (
            r#"{"states": {"a": {"do": "shoot", "transitions": [{"to": "b", "when": "failed"}]}, "b": {"ends": "failed"}}}"#,
            "shoot: no arrows",
        ),
        (
            r#"{"states": {"a": {"transitions": [{"to": "b", "after": 0.1}]}, "b": {"ends": "failed"}}}"#,
            "b: the machine ends as failed in this state",
        ),
    ];
    for (body, expected) in cases {
        let mut trial = trial_of(&specs(body));
        trial.run_beside_restored(15, |_| {});
        assert_eq!(failures(&trial), [expected], "{body}");
        let [kept] = &trial.engine.failures(ME)[..] else { panic!("{body}") };
        assert_eq!((format!("{}: {}", kept.leaf, kept.why).as_str(), kept.has_stopped), (expected, true), "{body}");
    }
}

#[test]
fn a_condition_on_a_column_is_blamed_like_any_other() {
    let mut puppet = Puppet::doing(r#"{"sequence": ["y", {"sequence": [{"if": "a > 5"}, "x"]}]}"#);
    puppet.set("b", 1).tick();
    assert_eq!(failures(&puppet.0), ["if: `a > 5` does not hold"]);
}

#[test]
fn the_game_gives_its_reason_when_it_fails_or_rejects_a_call() {
    type End = fn(&mut Trial);
    let cases: [(End, Reason, &str); 4] = [
        (|it| it.engine.fail(it.open[0], "door is locked").unwrap(), Reason::Failed, "work: door is locked"),
        (|it| it.engine.finish(it.open[0], Status::Failed).unwrap(), Reason::Failed, "work: no reason was given"),
        (|it| it.engine.reject_because(it.open[0], "no gold").unwrap(), Reason::Rejected, "work: no gold"),
        (|it| it.engine.reject(it.open[0]).unwrap(), Reason::Rejected, "work: the game refused its command"),
    ];
    for (end, reason, expected) in cases {
        let mut trial = trial_of(&specs(r#""work""#));
        trial.run(2);
        trial.run_beside_restored(1, end);
        assert_eq!((trial.stops(ME)[0].2, &failures(&trial)[..]), (reason, &[expected.to_owned()][..]));
    }
}

#[test]
fn a_timeout_names_the_call_that_hung_or_the_one_that_kept_failing() {
    for (action, expected) in [
        (r#""do": ["waver", "work"]"#, "work: it made no progress within the action's timeout"),
        (r#""repeat": true, "do": "shoot""#, "shoot: no arrows"),
    ] {
        let specs = format!(
            r#"{{"actions": {{"act": {{"timeout": 1, "cooldown": 99, {action}}}}}, "brains": {{"puppet": {{"actions": ["act"]}}}}}}"#
        );
        let mut trial = trial_of(&specs);
        trial.run(60);
        assert_eq!((trial.stops(ME)[0].2, &failures(&trial)[..]), (Reason::TimedOut, &[expected.to_owned()][..]));
    }
}

#[test]
fn a_choice_fails_with_the_failure_of_the_action_inside_it() {
    let mut trial = trial_of(
        r#"{"actions": {"loose": {"do": "shoot"}, "act": {"cooldown": 99, "do": {"choose": "fight"}}},
            "sets": {"fight": ["loose"]}, "brains": {"puppet": {"actions": ["act"]}}}"#,
    );
    trial.run_beside_restored(10, |_| {});
    assert_eq!(failures(&trial), ["shoot: no arrows"; 2]);
}

#[test]
fn a_failure_is_forgotten_once_its_action_is_done() {
    let mut puppet = Puppet::of(r#"{"actions": {"act": {"do": "x"}}, "brains": {"puppet": {"actions": ["act"]}}}"#);
    puppet.set("a", 2).0.run(120);
    assert_eq!(puppet.0.engine.failures(ME)[0].count as usize, puppet.0.stops(ME).len());
    puppet.set("a", 1).0.run(600);
    assert_eq!(puppet.0.engine.failures(ME), []);
}

#[test]
fn reasons_that_are_all_different_or_very_long_take_bounded_room() {
    let mut trial = trial_of(&specs(r#"{"retry": "count"}"#).replace("1000", "100000"));
    trial.run(6000);
    assert_eq!(trial.engine.failures(ME)[0].why, "it is tick 5999");
    assert!(trial.engine.save().len() < 40_000, "{} bytes", trial.engine.save().len());

    let mut trial = trial_of(&specs(r#""work""#));
    trial.run(1);
    trial.engine.fail(trial.open[0], &"é".repeat(1000)).unwrap();
    assert_eq!(trial.engine.failures(ME)[0].why, "é".repeat(118) + "…");
}
