//! The handler `order`.

use warband::{Entity, Reason};
use warband_tests::Trial;

use crate::{enrol, history};

/// A boss that gives one order while its `a` is 0, to three units whose healths are 0, 1 and 2.
fn trial(args: &str) -> (Trial, Entity, Vec<Entity>) {
    let specs = r#"{
        "brains": {"unit": {"think": 0}, "boss": {"think": 0, "actions": ["command"]}},
        "actions": {
            "command": {"considerations": ["a == 0"], "cooldown": 100, "timeout": 2, "period": 0,
                        "do": {"handler": "order", "args": {"order": "go", ARGS}}},
            "toil": {"considerations": ["d == 0"], "do": "work"},
        },
        "orders": {"go": {"actions": ["toil"], "done": "b > 0", "failed": "c > 0", "period": 0}},
    }"#;
    let mut trial = Trial::new(&specs.replace("ARGS", args));
    let boss = trial.spawn("boss", [0.0, 0.0]);
    let units = enrol(&mut trial, "unit", 3, 0.0, boss);
    units.iter().zip([0.0, 1.0, 2.0]).for_each(|(&unit, health)| trial.field.set(unit, "health", health));
    trial.run(3);
    (trial, boss, units)
}

fn end(trial: &Trial, boss: Entity) -> Option<Reason> {
    trial.stops(boss).first().map(|&(.., reason)| reason)
}

fn busy(trial: &Trial, units: &[Entity]) -> Vec<bool> {
    units.iter().map(|&unit| !trial.engine.orders(unit).is_empty()).collect()
}

#[test]
fn it_ends_as_soon_as_the_outcome_of_its_wait_is_known() {
    // What each unit does in turn: b is done, c is failed, x is killed.
    let cases = [
        (r#""wait": "all""#, "bbb", Reason::Done),
        (r#""wait": "all""#, "bc", Reason::Failed),
        (r#""wait": "all""#, "bxb", Reason::Done),
        (r#""wait": "all""#, "xxx", Reason::Failed),
        (r#""wait": "any""#, "cb", Reason::Done),
        (r#""wait": "any""#, "ccc", Reason::Failed),
        (r#""wait": "settled""#, "cbc", Reason::Done),
        (r#""quorum": 2"#, "bcb", Reason::Done),
        (r#""quorum": 2"#, "cx", Reason::Failed),
    ];
    for (args, fates, reason) in cases {
        let (mut trial, boss, units) = trial(args);
        for (&unit, fate) in units.iter().zip(fates.chars()) {
            assert_eq!(end(&trial, boss), None, "{args} {fates}");
            match fate {
                'x' => trial.engine.despawn(unit).unwrap(),
                _ => trial.field.set(unit, &fate.to_string(), 1.0),
            }
            trial.run_beside_restored(2, |_| {});
        }
        assert_eq!((end(&trial, boss), busy(&trial, &units)), (Some(reason), vec![false; 3]), "{args} {fates}");
    }
}

#[test]
fn it_picks_receivers_by_condition_by_merit_or_by_id() {
    let cases = [
        (r#""where": "it.health != 1""#, [true, false, true]),
        (r#""best": 2, "by": "it.health""#, [false, true, true]),
        (r#""best": 1, "by": "it.health", "where": "it.health < 2""#, [false, true, false]),
        (r#""to": "=nearest(members)""#, [true, false, false]),
        (r#""to": "subordinates""#, [false; 3]),
    ];
    for (args, expected) in cases {
        let (trial, boss, units) = trial(args);
        assert_eq!(busy(&trial, &units), expected, "{args}");
        assert_eq!(end(&trial, boss).is_some(), expected == [false; 3], "{args}");
    }
}

#[test]
fn stopping_it_withdraws_its_orders_unless_they_are_kept() {
    for (args, is_kept) in [(r#""keep": false"#, false), (r#""keep": true"#, true), (r#""wait": "none""#, true)] {
        let (mut trial, boss, units) = trial(args);
        trial.field.set(boss, "a", 1.0);
        trial.run(2);
        assert_eq!(trial.doing(units[0]).len(), usize::from(is_kept), "{args}");
        trial.engine.despawn(boss).unwrap();
        assert_eq!(busy(&trial, &units), [false; 3], "no order outlives its issuer");
    }
}

#[test]
fn one_who_joins_meanwhile_gets_the_order_too() {
    let (mut trial, boss, units) = trial(r#""wait": "all""#);
    let recruit = enrol(&mut trial, "unit", 1, 0.0, boss)[0];
    trial.run(2);
    units.iter().for_each(|&unit| trial.field.set(unit, "b", 1.0));
    trial.run(2);
    assert_eq!((history(&trial, recruit).len(), history(&trial, units[0]).len(), end(&trial, boss)), (2, 3, None));
}

#[test]
fn it_times_out_only_while_nobody_works_on_the_order() {
    let (mut trial, boss, units) = trial(r#""wait": "all""#);
    trial.run(200);
    assert_eq!(end(&trial, boss), None);
    units.iter().for_each(|&unit| trial.field.set(unit, "d", 1.0));
    trial.run(65);
    assert_eq!(end(&trial, boss), Some(Reason::TimedOut));
}

#[test]
fn an_order_in_flight_holds_its_claims_until_it_ends() {
    let mut trial = Trial::new(
        r#"{
        "brains": {"factory": {}, "faction": {"think": 0, "actions": ["buy"]}},
        "actions": {
            "buy": {"contexts": {"fetch": "members", "where": "target.orders == 0"},
                    "claims": {"name": "supply", "of": "self", "capacity": 1},
                    "do": {"handler": "order", "args": {"order": "train", "to": "target", "wait": "none", "with_claims": true}}},
            "toil": {"do": "work"},
        },
        "orders": {"train": {"actions": ["toil"], "done": "b > 0", "delay": 0.2}},
    }"#,
    );
    let faction = trial.spawn("faction", [0.0, 0.0]);
    let factories = enrol(&mut trial, "factory", 2, 0.0, faction);
    trial.run_beside_restored(40, |_| {});
    assert_eq!((busy(&trial, &factories), trial.engine.claims().count()), (vec![true, false], 1));
    trial.engine.despawn(factories[0]).unwrap();
    trial.run(20);
    assert_eq!((busy(&trial, &factories), trial.engine.claims().count()), (vec![false, true], 1));
}

#[test]
fn its_failure_gives_the_receivers_reason_also_when_reports_take_time() {
    let specs = r#"{
        "brains": {"unit": {"think": 0}, "boss": {"think": 0, "actions": ["command"]}},
        "actions": {
            "command": {"cooldown": 100, "do": {"handler": "order", "args": {"order": "go"}}},
            "toil": {"do": [{"wait": 0.2}, {"if": "d > 0"}]},
        },
        "orders": {"go": {"actions": ["toil"], "failed": "c > 0", "attempts": 1, "delay": DELAY}},
    }"#;
    for delay in ["0", "0.3"] {
        for (c, expected) in [(0.0, "`d > 0`"), (1.0, "`c > 0` holds")] {
            let mut trial = Trial::new(&specs.replace("DELAY", delay));
            let boss = trial.spawn("boss", [0.0, 0.0]);
            let unit = enrol(&mut trial, "unit", 1, 0.0, boss)[0];
            trial.field.set(unit, "c", c);
            trial.run_beside_restored(90, |_| {});
            let why = &trial.engine.failures(boss)[0].why;
            assert!(why.starts_with("the `unit` failed `go`: ") && why.contains(expected), "{why}");
        }
    }
}
