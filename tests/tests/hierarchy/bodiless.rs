//! A made squad has no body, so the game is never asked to act with one by accident.

use warband::Event;
use warband_tests::Trial;

#[test]
fn an_advert_reaches_a_made_squad_only_if_it_is_for_it() {
    let mut trial = Trial::new(
        r#"{"actions": {"sleep": {"priority": 2, "do": "wait"}, "garrison": {"do": "wait"}},
            "brains": {"unit": {}, "squad": {"command": {}}},
            "objects": {"hut": {"adverts": [{"actions": "sleep"}, {"actions": "garrison", "for": "squad"}]}}}"#,
    );
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.spawn("hut", [1.0, 0.0]);
    let squad = trial.engine.form_squad("squad", None, &[unit]).unwrap();
    trial.run(30);
    let action = |agent| trial.engine.running(agent).next().map(|running| running.action);
    assert_eq!([action(unit), action(squad)], [Some("sleep"), Some("garrison")]);
}

#[test]
fn a_made_squad_is_never_steered() {
    for motion in ["move", "watch"] {
        let mut trial = Trial::new(&format!(
            r#"{{"actions": {{"go": {{"contexts": {{"place": [9, 9]}}, "do": "{motion}"}}}},
                 "brains": {{"unit": {{}}, "squad": {{"actions": ["go"], "command": {{}}}}}}}}"#
        ));
        let unit = trial.spawn("unit", [0.0, 0.0]);
        trial.engine.form_squad("squad", None, &[unit]).unwrap();
        let mut starts = 0;
        for _ in 0..60 {
            let report = trial.engine.tick(&trial.field);
            assert!(report.steering().is_empty(), "{motion}");
            starts += report.events().filter(|event| matches!(event, Event::Started(_))).count();
        }
        assert!(starts > 0, "{motion}");
    }
}
