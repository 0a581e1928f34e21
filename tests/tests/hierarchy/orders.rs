use warband::{Entity, Issue, Reason, Specs, Value, Vec2};
use warband_tests::{Field, Trial};

use crate::{about, enrol, history, value};

const SPECS: &str = r#"{
    "brains": {"unit": {"actions": ["idle", "flee"]}, "boss": {}},
    "objects": {"rock": {}},
    "actions": {
        "idle": {"do": "work"},
        "flee": {"priority": 16, "considerations": ["d > 0"], "do": "work"},
        "toil": {"do": "work"},
        "chore": {"period": 0, "do": {"handler": "add", "args": {"to": "a", "times": 5}}},
        "botch": {"do": "fail"},
        "unlock": {"effects": {"unlocked": true}, "do": {"handler": "add", "args": {"to": "a", "of": "target"}}},
        "push": {"preconditions": {"unlocked": true}, "effects": {"open": true},
                 "do": {"handler": "add", "args": {"to": "b", "of": "target"}}},
    },
    "facts": {"unlocked": "target.a > 0", "open": "target.b > 0", "rich": "c > 100"},
    "goals": {"enter": {"wants": {"open": true}}, "prosper": {"wants": {"rich": true}}},
    "orders": {
        "go": {"actions": ["toil"], "done": "b > 0", "failed": "c > 0", "refuse": "health < 0"},
        "job": {"actions": ["chore"]},
        "hopeless": {"actions": ["botch"]},
        "brief": {"actions": ["toil"], "expires": 1},
        "letter": {"actions": ["chore"], "delay": 1},
        "stand": {"done": false, "forbid": ["flee"]},
        "shadow": {"actions": ["toil"], "context": {"place": "target.position + point(rank, 0)"}, "refresh": 0.5},
        "breach": {"goal": "enter"},
        "dream": {"goal": "prosper"},
    },
    "expressions": {"place": "order.place", "heard": "report == 'done' and report.order == 'letter'", "out": "ordered('letter')"},
}"#;

fn pair() -> (Trial, Entity, Entity) {
    let mut trial = Trial::new(
        &SPECS.replace(r#""boss": {}"#, r#""boss": {}, "thief": {"actions": ["unlock", "push"], "goals": ["enter"]}"#),
    );
    let boss = trial.spawn("boss", [0.0, 0.0]);
    let unit = enrol(&mut trial, "unit", 1, 0.0, boss)[0];
    trial.run(1);
    (trial, boss, unit)
}

fn give(trial: &mut Trial, unit: Entity, order: &str, issue: Issue, ticks: u32) {
    trial.engine.order(&[unit], order, issue).unwrap();
    trial.run(ticks);
}

#[test]
fn each_end_of_an_order_is_reported_and_frees_the_unit() {
    let cases = [
        ("go", Some("b"), "done"),
        ("go", Some("c"), "failed"),
        ("job", None, "done"),
        ("hopeless", None, "failed"),
        ("brief", None, "expired"),
    ];
    for (order, raised, end) in cases {
        let (mut trial, _, unit) = pair();
        give(&mut trial, unit, order, Issue::default(), 1);
        assert_ne!(trial.starts(unit).last().unwrap().1, "idle", "{order} starts in the next tick");
        raised.inspect(|name| trial.field.set(unit, name, 1.0));
        trial.run(120);
        assert_eq!(history(&trial, unit), ["issued", "accepted", end].map(|state| format!("{order} {state}")));
        assert_eq!((trial.doing(unit), trial.engine.orders(unit)), (vec!["idle"], vec![]));
    }
}

#[test]
fn a_refused_order_leaves_the_old_one_in_force() {
    let (mut trial, _, unit) = pair();
    give(&mut trial, unit, "stand", Issue::default(), 1);
    trial.field.set(unit, "health", -1.0);
    give(&mut trial, unit, "go", Issue::default(), 30);
    assert_eq!(history(&trial, unit), ["stand issued", "stand accepted", "go issued", "go refused"]);
}

#[test]
fn a_new_order_replaces_the_old_or_queues_behind_it_without_a_gap() {
    let (mut trial, _, unit) = pair();
    give(&mut trial, unit, "go", Issue::default(), 1);
    give(&mut trial, unit, "job", Issue::default(), 0);
    give(&mut trial, unit, "brief", Issue { queue: true, ..Issue::default() }, 10);
    assert_eq!(trial.starts(unit), [(0, "idle"), (1, "toil"), (2, "chore"), (7, "toil")]);
    assert_eq!(history(&trial, unit)[4..], ["go withdrawn", "job accepted", "job done", "brief accepted"]);
}

#[test]
fn giving_the_same_order_again_does_not_restart_its_action() {
    let (mut trial, _, unit) = pair();
    (0..3).for_each(|_| give(&mut trial, unit, "go", about(Vec2::new(1.0, 2.0)), 5));
    assert_eq!(trial.starts(unit).len(), 2);
    give(&mut trial, unit, "go", about(Vec2::new(9.0, 2.0)), 1);
    assert_eq!(trial.stops(unit).last(), Some(&(16, "toil", Reason::Withdrawn)));
}

#[test]
fn self_preservation_outranks_an_order_which_then_resumes() {
    let (mut trial, _, unit) = pair();
    give(&mut trial, unit, "go", Issue::default(), 1);
    for (danger, action) in [(1.0, "flee"), (0.0, "toil"), (1.0, "flee")] {
        trial.field.set(unit, "d", danger);
        trial.run(15);
        assert_eq!(trial.doing(unit), [action]);
    }
    give(&mut trial, unit, "go", Issue { priority: Some(128.0), ..Issue::default() }, 1);
    assert_eq!(trial.doing(unit), ["toil"]);
    give(&mut trial, unit, "stand", Issue::default(), 1);
    assert_eq!(trial.doing(unit), ["idle"], "fleeing is forbidden");
}

#[test]
fn a_commander_cannot_override_a_players_more_urgent_order() {
    let (mut trial, boss, unit) = pair();
    give(&mut trial, unit, "go", Issue { priority: Some(7.0), ..Issue::default() }, 1);
    give(&mut trial, unit, "job", Issue { issuer: Some(boss), ..Issue::default() }, 1);
    assert_eq!(history(&trial, unit).last().unwrap(), "job refused");
}

#[test]
fn an_order_and_its_report_each_take_the_delay() {
    let (mut trial, boss, unit) = pair();
    give(&mut trial, unit, "letter", Issue { issuer: Some(boss), ..Issue::default() }, 64);
    assert_eq!(trial.stops(unit)[..2], [(31, "idle", Reason::Displaced), (35, "chore", Reason::Done)]);
    assert_eq!((value(&trial, "heard", unit), value(&trial, "out", boss)), (false.into(), Value::Number(1.0)));
    trial.run(1);
    assert_eq!((value(&trial, "heard", unit), value(&trial, "out", boss)), (true.into(), Value::Number(0.0)));
}

#[test]
fn a_context_is_computed_for_each_receiver_and_follows_its_target() {
    let (mut trial, boss, first) = pair();
    let (second, rock) = (enrol(&mut trial, "unit", 1, 0.0, boss)[0], trial.spawn("rock", [10.0, 0.0]));
    trial.engine.order(&[first, second], "shadow", about(rock)).unwrap();
    for (y, followed) in [(0.0, 0.0), (0.5, 0.0), (5.0, 5.0)] {
        trial.field.positions[rock].y = y;
        trial.run(16);
        assert_eq!(value(&trial, "place", first), Vec2::new(10.0, followed).into());
        assert_eq!(trial.engine.running(second).next().unwrap().context.place, Vec2::new(11.0, followed));
    }
    trial.engine.despawn(rock).unwrap();
    trial.run(16);
    assert_eq!(history(&trial, second).last().unwrap(), "shadow failed");
}

#[test]
fn an_order_can_give_a_goal_to_plan_for() {
    let (mut trial, _, _) = pair();
    let (thief, door) = (trial.spawn("thief", [0.0, 0.0]), trial.spawn("rock", [1.0, 0.0]));
    trial.engine.order(&[thief], "breach", about(door)).unwrap();
    trial.run_beside_restored(60, |_| {});
    assert_eq!((trial.field.get(door, "a"), trial.field.get(door, "b")), (1.0, 1.0));
    give(&mut trial, thief, "dream", Issue::default(), 150);
    assert_eq!(history(&trial, thief)[2..], ["breach done", "dream issued", "dream accepted", "dream failed"]);
}

#[test]
fn leaving_a_commander_ends_its_orders_and_no_others() {
    let (mut trial, boss, unit) = pair();
    give(&mut trial, unit, "go", Issue { issuer: Some(boss), ..Issue::default() }, 1);
    give(&mut trial, unit, "stand", Issue { queue: true, ..Issue::default() }, 1);
    trial.engine.set_owner(unit, None).unwrap();
    trial.run(1);
    assert_eq!(history(&trial, unit)[3..], ["go withdrawn", "stand accepted"]);
    assert!(trial.engine.order(&[unit], "go", Issue { issuer: Some(boss), ..Issue::default() }).is_err());
}

#[test]
fn an_order_that_new_specs_lack_is_withdrawn() {
    let (mut trial, _, unit) = pair();
    give(&mut trial, unit, "go", Issue::default(), 1);
    trial.engine.reload(Specs::parse(&SPECS.replace(r#""go":"#, r#""leave":"#), &Field::registry()).unwrap()).unwrap();
    trial.run(1);
    assert_eq!((trial.doing(unit), trial.notices("order_withdrawn")), (vec!["idle"], 1));
}

#[test]
fn mistakes_are_named() {
    let (mut trial, _, unit) = pair();
    let error = trial.engine.order(&[unit], "jbo", Issue::default()).unwrap_err().to_string();
    assert!(error.contains("did you mean `job`"), "{error}");
    let errors = Trial::errors(
        r#"{"brains": {"hq": {"command": {"raises": ["hq", "band"]}},
                       "band": {"command": {"composition": {"tag": "band", "count": 2, "least": 3}}}},
            "actions": {"a": {"do": {"handler": "order", "args": {"order": "marsh", "to": "member", "role": "x"}}}},
            "orders": {"march": {}, "plan": {"goal": "win"}}}"#,
    );
    for expected in [
        "did you mean `march`",
        "did you mean `members`",
        "unknown squad role `x`",
        "offers nothing",
        "unknown goal `win`",
        "`hq` cannot be raised",
        "its own like",
        "`least` must be",
    ] {
        assert!(errors.contains(expected), "{expected} is not in {errors}");
    }
}
