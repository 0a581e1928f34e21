//! Variables, and kit that changes while an agent runs.

use warband::{Value, Vec2};
use warband_tests::Trial;

use crate::{ME, Puppet};

const KIT: &str = r#"{
    "kit": {"sword": {"gives": "slash"}, "stunned": {"seconds": 1, "blocks": "fighting"}, "potion": {}},
    "sets": {"fighting": ["slash", "punch"]},
    "actions": {"idle": {"do": "x"}, "punch": {"priority": 2, "do": "y"}, "slash": {"priority": 4, "do": "z"},
                "drink": {"priority": 8, "requires": "potion", "considerations": ["d"], "do": {"revoke": "potion"}}},
    "brains": {"puppet": {"actions": ["idle", "punch", "drink"], "kit": {"potion": 2}}}}"#;

#[test]
fn items_give_actions_and_timed_effects_block_them() {
    let mut puppet = Puppet::of(KIT);
    assert_eq!(puppet.tick(), "+y");
    puppet.0.engine.grant(ME, "sword", 1, None).unwrap();
    assert_eq!(puppet.tick(), "-y +z");
    puppet.0.engine.grant(ME, "stunned", 1, None).unwrap();
    assert_eq!(puppet.tick(), "-z +x");
    puppet.0.run_beside_restored(29, |_| {});
    assert_eq!(puppet.tick(), "-x +z");
    puppet.0.engine.revoke(ME, "sword", 1, None).unwrap();
    assert_eq!(puppet.tick(), "-z +y");
    puppet.0.engine.revoke(ME, "punch", 1, None).unwrap();
    assert_eq!(puppet.tick(), "-y +x");
    puppet.0.engine.grant(ME, "fighting", 1, Some(5.0)).unwrap();
    assert_eq!(puppet.tick(), "-x +z");
}

#[test]
fn an_action_that_uses_up_what_it_requires_runs_once_for_each() {
    let mut puppet = Puppet::of(KIT);
    puppet.set("d", 1).0.run(40);
    assert_eq!(puppet.0.starts(ME).iter().filter(|start| start.1 == "drink").count(), 2);
    assert_eq!(puppet.0.engine.count_of(ME, "potion"), Ok(0));
    assert!(puppet.0.engine.grant(ME, "poton", 1, None).is_err());
    assert!(puppet.0.engine.grant(ME, "potion", 1, Some(f32::NAN)).is_err());
}

#[test]
fn variables_have_defaults_by_kind_keep_their_type_and_go_with_their_entity() {
    let mut trial = Trial::new(
        r#"{"variables": {"home": {"type": "position", "default": "position"}, "worth": {"type": "number", "default": 1}},
            "brains": {"pawn": {}, "king": {"variables": {"worth": 9},
                "do": [{"find": "everyone", "store": {"worth": "target.worth + worth"}, "of": "target"}, "wait"]}}}"#,
    );
    let (pawn, king) = (trial.spawn("pawn", [3.0, 4.0]), trial.spawn("king", [0.0, 0.0]));
    trial.run_beside_restored(2, |_| {});
    trial.field.positions[pawn] = Vec2::ZERO;
    trial.run(1);
    let read = |trial: &Trial, entity, name| trial.engine.variable(entity, name).unwrap();
    assert_eq!(read(&trial, pawn, "home"), Vec2::new(3.0, 4.0).into());
    assert_eq!([pawn, king].map(|entity| read(&trial, entity, "worth")), [10.0, 9.0].map(Value::from));
    assert!(trial.engine.set_variable(pawn, "worth", true).is_err());
    trial.engine.despawn(pawn).unwrap();
    trial.engine.spawn(pawn, "pawn").unwrap();
    assert_eq!(read(&trial, pawn, "worth"), 1.0.into());
}
