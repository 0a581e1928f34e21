use warband::{Entity, Value, Vec2};
use warband_tests::Trial;

use crate::{enrol, value};

const SPECS: &str = r#"{
    "senses": {"eyes": {"range": 5, "tags": "foe"}},
    "brains": {
        "unit": {"senses": ["eyes"], "memory": {"forget": 10}},
        "squad": {"memory": {"forget": 10}, "command": {"share": {}}},
        "faction": {"memory": {"forget": 10}, "command": {"share": {SHARE}}},
    },
    "objects": {"foe": {}},
    "expressions": {"where": "centre(remembered, known(it).position)", "age": "max(remembered, memory_age(it))"},
}"#;

/// Three squads far apart, of which the first sees a foe. Gives the last member of each.
fn army(share: &str, size: usize) -> (Trial, Entity, [Entity; 3]) {
    let mut trial = Trial::new(&SPECS.replace("SHARE", share));
    let faction = trial.spawn("faction", [0.0, 0.0]);
    let units = [0.0, 200.0, 900.0].map(|x| {
        let members = enrol(&mut trial, "unit", size, x, faction);
        trial.engine.form_squad("squad", Some(faction), &members).unwrap();
        members[size - 1]
    });
    let foe = trial.spawn("foe", [0.0, 3.0]);
    (trial, foe, units)
}

#[test]
fn a_sighting_goes_up_and_down_keeps_its_age_and_is_forgotten_everywhere() {
    for size in [3, 100] {
        let (mut trial, foe, [.., unit]) = army("", size);
        trial.run(40);
        trial.field.positions[foe].y = 80.0;
        trial.run_beside_restored(if size == 3 { 120 } else { 1 }, |_| {});
        trial.run(160 - trial.engine.now());
        assert_eq!(value(&trial, "where", unit), Vec2::new(0.0, 3.0).into());
        assert!(value(&trial, "age", unit).number() >= 3.5);
        trial.run(220);
        assert!(trial.engine.entities().all(|it| value(&trial, "where", it) == Value::Missing));
    }
}

#[test]
fn a_commander_can_tell_only_those_nearby_or_nobody() {
    for (share, told) in [(r#""within": 300"#, [true, true, false]), (r#""down": false"#, [true, false, false])] {
        let (mut trial, _, units) = army(share, 12);
        trial.run(150);
        assert_eq!(units.map(|unit| value(&trial, "where", unit) != Value::Missing), told);
    }
}
