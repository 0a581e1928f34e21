//! No tick is lost between one action and the next, and no wait that has an end times out.

use warband::{Reason, Status, Tick};
use warband_tests::Trial;

use crate::ME;

/// Five ticks, in seconds.
const FIVE: &str = "0.16";

/// One agent, which rarely thinks unless it is woken, with one action of these keys.
fn agent(keys: &str) -> Trial {
    let mut trial = Trial::new(&format!(
        r#"{{"variables": {{"n": {{"type": "number", "default": 0}}}},
            "actions": {{"act": {{"backoff": 0, {keys}}}, "inner": {{"do": "hold"}}}},
            "orders": {{"slow": {{"actions": ["inner"], "delay": 45, "done": true}}, "timer": {{"expires": 45}}}},
            "brains": {{"unit": {{"think": 100, "actions": ["act"]}}}}}}"#
    ));
    trial.spawn("unit", [0.0, 0.0]);
    trial
}

fn starts(trial: &Trial) -> Vec<Tick> {
    trial.starts(ME).into_iter().filter(|start| start.1 == "act").map(|start| start.0).collect()
}

/// Runs 16 ticks, with `end` applied before every fifth.
fn ended_every_fifth(keys: &str, end: impl Fn(&mut Trial)) -> Trial {
    let mut trial = agent(keys);
    trial.run_beside_restored(16, |trial| {
        if matches!(trial.engine.now(), 5 | 10 | 15) {
            end(trial);
        }
    });
    trial
}

fn finish(status: Status) -> impl Fn(&mut Trial) {
    move |trial| trial.engine.finish(trial.open[0], status).unwrap()
}

#[test]
fn an_action_that_the_game_ends_starts_again_in_the_next_tick_to_run() {
    let ends: [&dyn Fn(&mut Trial); 4] = [
        &finish(Status::Done),
        &finish(Status::Failed),
        &|trial| trial.engine.reject(trial.open[0]).unwrap(),
        &|trial| trial.engine.cancel(ME).unwrap(),
    ];
    for body in [
        r#""hold""#,
        r#"["done", "hold"]"#,
        r#"["hold", {"store": {"n": "n + 1"}}]"#,
        r#"{"race": ["hold", {"wait": 9}]}"#,
        r#"{"not": {"if": "n >= 0", "then": "hold"}}"#,
    ] {
        for (way, end) in ends.iter().enumerate() {
            let trial = ended_every_fifth(&format!(r#""do": {body}"#), end);
            assert_eq!(starts(&trial), [0, 5, 10, 15], "{body}, way {way}");
        }
    }
}

#[test]
fn an_action_that_ends_with_a_wait_lasts_as_long_as_the_wait() {
    let trial = ended_every_fifth(&format!(r#""do": ["done", {{"wait": {FIVE}}}]"#), |_| {});
    assert_eq!(starts(&trial), [0, 5, 10, 15]);
}

#[test]
fn the_end_of_a_chosen_action_ends_the_one_that_chose_it_in_the_same_tick() {
    let trial = ended_every_fifth(r#""do": {"choose": "inner"}"#, finish(Status::Done));
    assert_eq!(starts(&trial), [0, 5, 10, 15]);
}

#[test]
fn a_turn_begins_the_next_action_at_once_and_ends_nobody_elses() {
    let mut trial = agent(r#""do": "hold""#);
    let other = trial.spawn("unit", [0.0, 0.0]);
    trial.run(1);
    trial.open.iter().for_each(|&ticket| trial.engine.finish(ticket, Status::Done).unwrap());
    for agent in [ME, other] {
        let report = trial.engine.think(&trial.field, &[agent]).unwrap();
        assert_eq!(report.events().map(warband::Event::agent).collect::<Vec<_>>(), [agent; 2]);
    }
}

#[test]
fn a_tree_that_goes_on_after_a_finished_call_takes_each_step_once() {
    let trial = ended_every_fifth(r#""do": ["hold", {"store": {"n": "n + 1"}}, "hold"]"#, finish(Status::Done));
    assert_eq!(starts(&trial), [0, 10]);
    assert_eq!(trial.engine.variable(ME, "n").unwrap().number(), 2.0);
}

#[test]
fn a_cancelled_state_still_calls_its_exit_handler() {
    let mut trial = agent(r#""do": {"states": {"x": {"do": "hold", "exit": "done"}}}"#);
    trial.run(2);
    trial.engine.cancel(ME).unwrap();
    let report = trial.tick();
    assert!(report.commands().any(|it| matches!(it, warband::Command::Start(start) if start.handler == "done")));
}

#[test]
fn a_wait_that_has_an_end_outlasts_the_timeout() {
    let machine = |way: &str| format!(r#"{{"states": {{"x": {{{way}}}, "y": {{"ends": "done"}}}}}}"#);
    for (body, end) in [
        (r#"{"wait": 45}"#.to_owned(), 1350),
        (machine(r#""transitions": [{"to": "y", "after": 45}]"#), 1350),
        (machine(r#""transitions": [{"to": "y", "after": "n + 75"}]"#), 2250),
        (machine(r#""do": "done", "transitions": [{"to": "y", "when": "done", "after": 45}]"#), 1350),
        (machine(r#""states": {"inner": {"do": "hold"}}, "transitions": [{"to": "y", "after": 45}]"#), 1350),
        (r#"{"handler": "order", "args": {"order": "slow", "to": "self"}}"#.to_owned(), 2700),
        (r#"{"not": {"handler": "order", "args": {"order": "timer", "to": "self"}}}"#.to_owned(), 1350),
    ] {
        let mut trial = agent(&format!(r#""priority": 16, "do": {body}"#));
        trial.run(end + 1);
        assert_eq!(trial.stops(ME), [(end, "act", Reason::Done)], "{body}");
    }
}

#[test]
fn a_state_whose_time_is_up_and_that_cannot_be_left_times_out() {
    let mut trial =
        agent(r#""do": {"states": {"x": {"transitions": [{"to": "y", "after": 45, "if": "n > 0"}]}, "y": {}}}"#);
    trial.run(1801);
    assert_eq!(trial.stops(ME), [(1800, "act", Reason::TimedOut)]);
}

#[test]
fn a_repeated_action_keeps_a_period_that_is_longer_than_its_timeout() {
    let mut trial = agent(r#""repeat": true, "period": 45, "do": {"store": {"n": "n + 1"}}"#);
    trial.run(2700);
    assert_eq!(trial.engine.variable(ME, "n").unwrap().number(), 2.0);
}
