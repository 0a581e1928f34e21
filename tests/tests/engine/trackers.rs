//! The life of an action.

use warband::{Error, Reason, Status};
use warband_tests::Trial;

fn one(actions: &str, own: &str) -> (Trial, warband::Entity) {
    let mut trial = Trial::new(&format!(
        r#"{{"actions": {{{actions}}}, "brains": {{"unit": {{"think": 0, "actions": [{own}]}}}}}}"#
    ));
    let unit = trial.spawn("unit", [0.0, 0.0]);
    (trial, unit)
}

#[test]
fn a_handler_runs_at_the_start_and_then_every_half_second() {
    let (mut trial, unit) =
        one(r#""count": {"do": {"handler": "add", "args": {"to": "a", "times": 100}}}"#, r#""count""#);
    for (ticks, runs) in [(1, 1.0), (14, 1.0), (1, 2.0), (30, 4.0)] {
        trial.run(ticks);
        assert_eq!(trial.field.get(unit, "a"), runs);
    }
}

#[test]
fn two_near_equal_actions_do_not_dither() {
    let actions = r#""x": {"considerations": ["a"], "do": "work"}, "y": {"considerations": ["b"], "do": "work"}"#;
    let (mut trial, unit) = one(actions, r#""x", "y""#);
    for tick in 0..200 {
        trial.field.set(unit, "a", if tick % 2 == 0 { 0.55 } else { 0.45 });
        trial.field.set(unit, "b", 0.5);
        trial.tick();
    }
    assert_eq!(trial.starts(unit), [(0, "x")]);
    trial.field.set(unit, "a", 0.39);
    trial.tick();
    assert_eq!(trial.stops(unit), [(200, "x", Reason::Displaced)]);
}

#[test]
fn latched_drinking_runs_to_its_end_and_plain_drinking_does_not() {
    for (latch, reason, left) in [(true, Reason::Done, 0.0), (false, Reason::Displaced, 0.25)] {
        let actions = format!(
            r#""drink": {{"considerations": [{{"input": "a", "latch": {latch}}}],
                         "do": {{"handler": "add", "args": {{"to": "a", "by": -0.25, "times": 4}}}}}},
               "idle": {{"priority": 0.4, "do": "work"}}"#
        );
        let (mut trial, unit) = one(&actions, r#""drink", "idle""#);
        trial.field.set(unit, "a", 1.0);
        trial.run(60);
        assert_eq!((trial.stops(unit)[0].2, trial.field.get(unit, "a")), (reason, left));
    }
}

#[test]
fn an_action_that_always_fails_backs_off_and_lets_others_run() {
    for contexts in ["[]", r#""everyone""#] {
        let actions =
            format!(r#""try": {{"priority": 8, "contexts": {contexts}, "do": "fail"}}, "idle": {{"do": "work"}}"#);
        let (mut trial, unit) = one(&actions, r#""try", "idle""#);
        (0..50).for_each(|_| _ = trial.field.add([1.0, 1.0].into()));
        let idle = (0..900).filter(|_| trial.tick().tick() > 0 && trial.doing(unit) == ["idle"]).count();
        let tries = trial.starts(unit).iter().filter(|start| start.1 == "try").count();
        assert!((5..10).contains(&tries) && idle > 880, "{tries} tries, {idle} idle ticks");
    }
}

#[test]
fn a_failure_with_one_context_leaves_the_others_open() {
    let (mut trial, unit) = one(r#""poke": {"contexts": "everyone", "do": "hold"}"#, r#""poke""#);
    let others = [trial.field.add([1.0, 0.0].into()), trial.field.add([2.0, 0.0].into())];
    trial.tick();
    trial.engine.finish(trial.open[0], Status::Failed).unwrap();
    trial.run(2);
    assert_eq!(trial.engine.running(unit).next().unwrap().context.target, others[1]);
}

#[test]
fn a_handler_that_never_ends_times_out_unless_it_reports_progress() {
    for (handler, stops) in [("run", 1), ("hold", 1), ("work", 0)] {
        let (mut trial, unit) = one(&format!(r#""x": {{"do": "{handler}"}}"#), r#""x""#);
        trial.run(1000);
        assert_eq!(trial.stops(unit), [(900, "x", Reason::TimedOut)][..stops], "{handler}");
    }
}

#[test]
fn a_wait_may_be_longer_than_the_timeout() {
    let (mut trial, unit) = one(r#""x": {"do": {"wait": 45}}"#, r#""x""#);
    trial.run(1351);
    assert_eq!(trial.stops(unit), [(1350, "x", Reason::Done)]);
}

#[test]
fn the_game_can_report_progress_by_ticket() {
    let (mut trial, unit) = one(r#""x": {"do": "hold", "timeout": 1}"#, r#""x""#);
    trial.run(20);
    trial.engine.finish(trial.open[0], Status::Running).unwrap();
    trial.run(40);
    assert_eq!(trial.stops(unit), [(50, "x", Reason::TimedOut)]);
}

#[test]
fn a_cooldown_counts_from_the_stop() {
    let (mut trial, unit) = one(r#""x": {"do": "done", "cooldown": 1}"#, r#""x""#);
    trial.run(70);
    assert_eq!(trial.starts(unit), [(0, "x"), (30, "x"), (60, "x")]);
}

#[test]
fn a_score_of_zero_ends_an_action_and_its_own_context_outlives_the_fetcher() {
    let chase =
        r#""chase": {"contexts": {"fetch": "everyone", "within": 5}, "considerations": ["target.a"], "do": "work"}"#;
    let (mut trial, unit) = one(chase, r#""chase""#);
    let prey = trial.field.add([1.0, 0.0].into());
    trial.field.set(prey, "a", 1.0);
    trial.tick();
    trial.field.positions[prey].x = 50.0;
    trial.run(9);
    trial.field.set(prey, "a", 0.0);
    trial.tick();
    assert_eq!(trial.stops(unit), [(10, "chase", Reason::Pointless)]);
}

#[test]
fn an_action_stops_when_its_target_is_despawned() {
    let (mut trial, unit) = one(r#""poke": {"contexts": "within", "do": "hold"}"#, r#""poke""#);
    let other = trial.spawn("unit", [1.0, 0.0]);
    trial.tick();
    trial.engine.despawn(other).unwrap();
    trial.tick();
    assert_eq!(trial.stops(unit), [(1, "poke", Reason::TargetGone)]);
    assert_eq!(trial.stops(other), [(1, "poke", Reason::Despawned)]);
    assert_eq!(trial.open, []);
}

#[test]
fn each_channel_has_its_own_winner() {
    let actions = r#""walk": {"do": "work"}, "crawl": {"priority": 0.5, "do": "work"}, "shoot": {"channel": "arms", "do": "work"}"#;
    let (mut trial, unit) = one(actions, r#""shoot", "crawl", "walk""#);
    trial.tick();
    assert_eq!(trial.doing(unit), ["walk", "shoot"]);
}

#[test]
fn a_rejected_command_fails_its_action() {
    let (mut trial, unit) = one(r#""x": {"do": {"handler": "add", "args": {"to": "a", "times": 9}}}"#, r#""x""#);
    trial.tick();
    trial.engine.reject(trial.open[0]).unwrap();
    trial.run(5);
    assert_eq!(trial.stops(unit), [(1, "x", Reason::Rejected)]);
    assert_eq!(trial.starts(unit).len(), 1);
}

#[test]
fn a_ticket_serves_once_even_if_its_id_is_spawned_again() {
    let (mut trial, unit) = one(r#""x": {"do": "hold"}"#, r#""x""#);
    trial.tick();
    let ticket = trial.open[0];
    trial.engine.despawn(unit).unwrap();
    trial.engine.spawn(unit, "unit").unwrap();
    trial.tick();
    assert_eq!(trial.engine.finish(ticket, Status::Done), Err(Error::StaleTicket(ticket)));
    let ticket = trial.open[0];
    assert_eq!(trial.engine.finish(ticket, Status::Done), Ok(()));
    assert_eq!(trial.engine.finish(ticket, Status::Done), Err(Error::StaleTicket(ticket)));
}

#[test]
fn agents_are_staggered_and_a_level_of_detail_slows_them() {
    let mut trial = Trial::new(r#"{"actions": {"x": {"do": "work"}}, "brains": {"unit": {"actions": ["x"]}}}"#);
    let units: Vec<_> = (0..150).map(|_| trial.spawn("unit", [0.0, 0.0])).collect();
    assert_eq!(trial.tick().decisions(), 150);
    assert!((0..30).all(|_| trial.tick().decisions() == 10));
    units.iter().for_each(|&unit| trial.engine.set_detail(unit, 10.0).unwrap());
    trial.run(15);
    assert!((0..300).all(|_| trial.tick().decisions() == 1));
}
