//! A reload takes effect on what is under way, and loses no name and no entity.

use warband::{Config, Engine, Entity, Event, Issue, Specs};
use warband_tests::{Field, Trial};

const ME: Entity = Entity(0);

fn reload(trial: &mut Trial, json: &str) {
    trial.engine.reload(Specs::parse(json, &Field::registry()).unwrap_or_else(|errors| panic!("{errors}"))).unwrap();
}

/// Asserts that `has_happened` comes to hold within a few seconds of a reload that cuts `TIME` in the specs from 1,000
/// seconds to 1, and does not after a reload that keeps it.
#[track_caller]
fn assert_shortened(specs: &str, has_happened: impl Fn(&Trial) -> bool) {
    for (time, is_expected) in [("1000", false), ("1", true)] {
        let mut trial = Trial::new(&specs.replace("TIME", "1000"));
        trial.spawn("unit", [0.0, 0.0]);
        trial.run(20);
        let checksum = trial.engine.checksum();
        reload(&mut trial, &specs.replace("TIME", time));
        assert!(is_expected || trial.engine.checksum() == checksum, "the same specs changed the state: {specs}");
        trial.run_beside_restored(2, |_| {});
        trial.run(150);
        assert_eq!(has_happened(&trial), is_expected, "with {time} s: {specs}");
    }
}

/// Specs whose one brain has one action of these keys.
fn action(keys: &str, sections: &str) -> String {
    format!(r#"{{"actions": {{"act": {{{keys}}}}}, "brains": {{"unit": {{"actions": ["act"]}}}}, {sections}}}"#)
}

#[test]
fn an_actions_times_are_cut_short() {
    for keys in [
        r#""do": {"wait": TIME}"#,
        r#""do": {"wait": "TIME + a"}"#,
        r#""do": {"states": {"x": {"transitions": [{"to": "y", "after": TIME}]}, "y": {"ends": "done"}}}"#,
        r#""do": "hold", "timeout": TIME"#,
        r#""do": "done", "cooldown": TIME"#,
        r#""do": "fail", "backoff": TIME"#,
        r#""do": {"handler": "add", "args": {"to": "a", "by": 1, "times": 2}}, "period": TIME, "timeout": 2000"#,
        r#""do": {"loop": "done", "times": 2}, "period": TIME, "timeout": 2000"#,
        r#""do": {"if": "age < 2", "then": "hold"}, "period": TIME, "timeout": 2000"#,
    ] {
        assert_shortened(&action(keys, ""), |trial| trial.starts(ME).len() > 1);
    }
}

#[test]
fn a_period_is_cut_short_for_what_starts_over() {
    let count = r#"{"handler": "add", "args": {"to": "a", "by": 1}}"#;
    for body in [format!(r#"{count}, "repeat": true"#), format!(r#"{{"states": {{"x": {{"do": {count}}}}}}}"#)] {
        let specs = action(&format!(r#""period": TIME, "timeout": 2000, "do": {body}"#), "");
        assert_shortened(&specs, |trial| trial.field.get(ME, "a") > 2.0);
    }
}

#[test]
fn a_kit_entrys_seconds_are_cut_short_but_not_those_of_one_grant() {
    let grant = |keys: &str, kit| action(&format!(r#""cooldown": 9999, "do": {{"grant": "haste"{keys}}}"#), kit);
    assert_shortened(&grant("", r#""kit": {"haste": {"seconds": TIME}}"#), |trial| trial.notices("expired") == 1);

    let mut trial = Trial::new(&grant(r#", "seconds": 100"#, r#""kit": {"haste": {"seconds": 10}}"#));
    trial.spawn("unit", [0.0, 0.0]);
    trial.run(1);
    reload(&mut trial, &grant(r#", "seconds": 100"#, r#""kit": {"haste": {"seconds": 1}}"#));
    trial.run(100);
    assert_eq!(trial.notices("expired"), 0);
}

#[test]
fn an_orders_times_are_cut_short() {
    for (keys, notice) in [
        (r#""done": false, "expires": TIME"#, "order_expired"),
        (r#""done": false, "delay": TIME"#, "order_accepted"),
        (r#""done": "age > 2", "period": TIME"#, "order_done"),
    ] {
        let issue = r#""do": {"handler": "order", "args": {"order": "go", "to": "self"}}, "cooldown": 9999"#;
        let specs = action(issue, &format!(r#""orders": {{"go": {{{keys}}}}}"#));
        assert_shortened(&specs, |trial| trial.notices(notice) == 1);
    }
}

#[test]
fn a_goals_times_are_cut_short() {
    for (goal, body) in [(r#""retry": TIME"#, "fail"), (r#""grace": TIME, "retry": 0.1"#, "done")] {
        let specs = format!(
            r#"{{"facts": {{"fed": "a > 0"}}, "goals": {{"eat": {{"wants": {{"fed": true}}, {goal}}}}},
                "actions": {{"act": {{"effects": {{"fed": true}}, "do": "{body}"}}}},
                "brains": {{"unit": {{"actions": ["act"], "goals": ["eat"]}}}}}}"#
        );
        assert_shortened(&specs, |trial| trial.starts(ME).len() > 1);
    }
}

#[test]
fn a_brains_times_are_cut_short() {
    let brain = |keys: &str, body: &str| {
        format!(
            r#"{{"senses": {{"pain": {{"type": "damage", "period": TIME}}}},
                "actions": {{"act": {{"cooldown": 9999, "do": {body}}}, "whim": {{"do": "done"}}}},
                "brains": {{"unit": {{"actions": ["act"], {keys}}}}}}}"#
        )
    };
    let hurt = r#"{"handler": "hurt", "on": {"target": "self"}}"#;
    let is_done = |trial: &Trial| trial.stops(ME).len() > 1 || trial.stops(ME).first().is_some_and(|stop| stop.0 > 20);
    let until = |over: &str| format!(r#"[{hurt}, {{"wait": 0.2}}, {{"retry": {{"if": "{over}"}}}}]"#);
    assert_shortened(&brain(r#""impulses": {"actions": ["whim"], "every": TIME}"#, r#""done""#), is_done);
    assert_shortened(&brain(r#""senses": ["pain"]"#, &until("damage_taken == 0")), is_done);
    assert_shortened(&brain(r#""senses": ["pain"], "pace": {"settle": TIME}"#, &until("stress == 0")), is_done);
    let command = r#""command": {"period": TIME, "disband": "age > 2"}"#;
    let specs = format!(r#"{{"brains": {{"unit": {{{command}}}}}, "objects": {{"rock": {{}}}}}}"#);
    let mut trial = Trial::new(&specs.replace("TIME", "1000"));
    let [squad, member] = ["unit", "rock"].map(|kind| trial.spawn(kind, [0.0, 0.0]));
    trial.engine.set_owner(member, Some(squad)).unwrap();
    trial.run(20);
    reload(&mut trial, &specs.replace("TIME", "1"));
    trial.run(90);
    assert_eq!(trial.notices("squad_disbanded"), 1);
}

#[test]
fn notices_name_what_a_reload_has_removed() {
    let mut trial = Trial::new(
        r#"{"orders": {"march": {"done": false}}, "needs": {"thirst": {}}, "brains": {"unit": {"needs": ["thirst"]}}}"#,
    );
    trial.spawn("unit", [0.0, 0.0]);
    trial.engine.order(&[ME], "march", Issue::default()).unwrap();
    trial.run(2);
    reload(&mut trial, r#"{"brains": {"unit": {}}}"#);
    let report = trial.tick();
    let named = report.events().filter_map(|event| match event {
        Event::Notice(notice) => Some((&*notice.what, report.text(notice.subject))),
        _ => None,
    });
    assert_eq!(named.collect::<Vec<_>>(), [("need_dropped", "thirst"), ("order_withdrawn", "march")]);
}

#[test]
fn an_entity_gets_its_kind_back_when_later_specs_have_it_again() {
    let whole = action(r#""do": "hold""#, "");
    let mut trial = Trial::new(&whole);
    let reused = [trial.spawn("unit", [0.0, 0.0]), trial.spawn("unit", [0.0, 0.0])][1];
    trial.run(2);
    for _ in 0..2 {
        reload(&mut trial, r#"{"objects": {"rock": {}}}"#);
        trial.run_beside_restored(2, |_| {});
    }
    assert_eq!((trial.notices("kind_dropped"), trial.doing(ME).len()), (2, 0));
    trial.engine.despawn(reused).unwrap();
    trial.engine.spawn(reused, "rock").unwrap();

    let saved = trial.engine.save();
    let specs = Specs::parse(&action(r#""do": "hold""#, r#""objects": {"rock": {}}"#), &Field::registry()).unwrap();
    trial.engine = Engine::new(specs, Config::default());
    trial.engine.restore(&saved).unwrap();
    trial.run(1);
    assert_eq!((trial.doing(ME), trial.doing(reused)), (vec!["act"], vec![]));
}
