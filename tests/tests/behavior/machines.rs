//! State machines and roles.

use warband::{Entity, Specs, Status};
use warband_tests::{Field, Trial};

use crate::{ME, Puppet, assert_refused, specs};

const NESTED: &str = r#"{"states": {
    "calm": {"colour": "green", "do": "x", "exit": "done", "transitions": [{"to": "alert", "if": "d == 1"}]},
    "alert": {"colour": "=if(health > 0, 'red', 'blue')", "enter": "fail", "exit": {"store": {"n": "n * 10 + 2"}},
              "states": {"look": {"do": "y", "transitions": [{"to": "hunt", "when": "done"}]},
                         "hunt": {"do": "z", "exit": {"store": {"n": "n * 10 + 1"}}}}}}}"#;

fn states(puppet: &Puppet) -> Vec<&str> {
    puppet.0.engine.states(ME).collect()
}

#[test]
fn a_transition_stops_then_exits_then_enters_then_starts_and_publishes_the_state() {
    let mut puppet = Puppet::doing(NESTED);
    assert_eq!((puppet.tick().as_str(), puppet.0.engine.colour(ME)), ("+x", Some("green")));
    assert_eq!(puppet.set("d", 1).tick(), "-x +done done. +fail fail! +y");
    assert_eq!((states(&puppet), puppet.0.engine.colour(ME)), (vec!["alert", "look"], Some("blue")));
    assert_eq!([puppet.set("b", 1).set("health", 1).tick(), puppet.tick()], ["y.", "+z"]);
    assert_eq!(puppet.0.engine.active(ME)[0].path, ["alert.hunt", "z"]);
    assert_eq!((puppet.0.engine.colour(ME), puppet.0.notices("transition")), (Some("red"), 2));
}

#[test]
fn exit_actions_run_from_the_inside_out_however_a_machine_is_stopped() {
    for is_cancelled in [false, true] {
        let mut puppet = Puppet::doing(&format!(r#"{{"if": "health == 0", "then": {NESTED}}}"#));
        puppet.tick();
        puppet.0.engine.set_state(ME, "alert.hunt").unwrap();
        puppet.tick();
        if is_cancelled {
            puppet.0.engine.cancel(ME).unwrap();
        }
        assert_eq!(puppet.set("health", u8::from(!is_cancelled)).tick(), "-z");
        assert_eq!((puppet.number("n"), states(&puppet)), (12.0, vec![]));
    }
}

#[test]
fn time_in_a_state_varies_evenly_within_its_variance() {
    let mut trial = Trial::new(
        r#"{"brains": {"clock": {"do": {"states": {
            "first": {"transitions": [{"to": "last", "after": 2, "variance": 1}]}, "last": {}}}}}}"#,
    );
    (0..600).for_each(|_| _ = trial.spawn("clock", [0.0, 0.0]));
    for (ticks, expected) in [(30, 0..=0), (16, 110..=190), (15, 255..=345), (30, 600..=600)] {
        trial.run(ticks);
        assert!(expected.contains(&trial.notices("transition")), "{}", trial.notices("transition"));
    }
}

#[test]
fn a_coin_is_tossed_once_each_time_that_its_condition_comes_to_hold() {
    let mut trial = Trial::new(
        r#"{"brains": {"coin": {"do": {"states": {
            "up": {"transitions": [{"to": "down", "if": "floor(time) % 2 == 0", "chance": 0.25}]}, "down": {}}}}}}"#,
    );
    (0..1000).for_each(|_| _ = trial.spawn("coin", [0.0, 0.0]));
    for share in [0.25, 1.0 - 0.75 * 0.75] {
        trial.run(60);
        assert!((trial.notices("transition") as f32 / 1000.0 - share).abs() < 0.06, "{}", trial.notices("transition"));
    }
}

#[test]
fn the_first_transition_that_holds_is_taken_and_a_final_state_ends_the_machine() {
    let mut puppet = Puppet::doing(
        r#"{"states": {"go": {"transitions": [{"to": "won", "if": "d > 0"}, {"to": "lost"}]},
                       "lost": {"ends": "failed"}, "won": {"ends": "done"}}}"#,
    );
    puppet.set("d", 1).0.run(2);
    assert_eq!(puppet.status(), Status::Done);
}

#[test]
fn the_first_instruction_whose_sensor_holds_is_active() {
    let mut puppet = Puppet::doing(
        r#"{"states": {"idle": {}, "follow": {}}, "instructions": [
            {"fell": "health", "within": 0.1, "do": "done", "body": "z"},
            {"state": "idle", "if": "d > 0", "goto": "follow"},
            {"state": "follow", "body": "x", "head": "y"},
            {"head": "run"}]}"#,
    );
    assert_eq!(puppet.set("health", 9).tick(), "+run");
    assert_eq!([puppet.set("d", 1).tick(), puppet.tick()], ["-run", "+x +y"]);
    assert_eq!(puppet.set("health", 8).tick(), "-x -y +done done. +z");
    assert_eq!([(); 4].map(|()| puppet.tick()), ["", "", "", "-z +x +y"]);
}

#[test]
fn states_that_do_not_exist_or_that_nothing_enters_are_errors() {
    assert_refused(r#"{"states": {"idle": {}, "follow": {}}}"#, "nothing enters the state `follow`");
    let island = r#"{"states": {"a": {}, "b": {"transitions": [{"to": "c"}]}, "c": {"transitions": [{"to": "b"}]}}}"#;
    assert_refused(island, "nothing enters the state `c`");
    assert_refused(r#"{"states": {"idle": {"transitions": [{"to": "idel"}]}}}"#, "did you mean `idle`?");
    assert_refused(r#"{"states": {"idle": {}}, "instructions": [{"state": "follow"}]}"#, "unknown state `follow`");
    assert_refused(r#"{"if": "state == 'folow'", "states": {"follow": {}}}"#, "did you mean `follow`?");
    assert_refused(r#"{"goto": "idle"}"#, "no machine is around this");
}

#[test]
fn code_can_set_a_state_that_a_variant_added_and_no_other() {
    let mut puppet = Puppet::of(
        r#"{"brains": {"base": {"do": {"states": {"idle": {}}}},
                       "puppet": {"extends": "base", "do": {"states": {"follow": {"external": true, "do": "x"}}}}}}"#,
    );
    assert!(puppet.0.engine.set_state(ME, "folow").unwrap_err().to_string().contains("did you mean `follow`?"));
    assert!(puppet.0.engine.set_state(Entity(7), "follow").is_err());
    puppet.0.engine.set_state(ME, "follow").unwrap();
    assert_eq!(puppet.tick(), "+x");
    puppet.0.engine.set_state(ME, "idle").unwrap();
    assert_eq!(puppet.tick(), "-x");
}

#[test]
fn a_reload_keeps_a_machine_whose_numbers_changed_and_stops_one_whose_states_did() {
    let machine = |name: &str, after: u32| {
        specs(&format!(
            r#"{{"states": {{"{name}": {{"do": "run", "transitions": [{{"to": "{name}", "after": {after}}}]}}}}}}"#
        ))
    };
    let mut puppet = Puppet::of(&machine("idle", 5));
    puppet.tick();
    for (name, commands) in [("idle", ""), ("rest", "-run +run")] {
        puppet.0.engine.reload(Specs::parse(&machine(name, 9), &Field::registry()).unwrap()).unwrap();
        assert_eq!((puppet.tick().as_str(), states(&puppet)), (commands, vec![name]));
    }
}
