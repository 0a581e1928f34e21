use warband::{Entity, Value, Vec2};
use warband_tests::Trial;

use crate::{enrol, sorted, value};

const SPECS: &str = r#"{
    "brains": {
        "unit": {}, "faction": {}, "squad": {},
        "scouts": {"actions": ["watch"]},
        "hq": {"actions": ["visit"]},
    },
    "actions": {
        "watch": {"contexts": {"fetch": "strangers", "within": 5}, "considerations": ["distance(target) < 4"], "do": "hold"},
        "visit": {"contexts": "subordinates", "do": "hold", "considerations": [
            {"input": "distance(target)", "hi_mark": 100, "curve": "antilinear"}, "target.side == side"]},
    },
    "expressions": {
        "faction": "faction", "where": "position", "side": "side", "rank": "rank",
        "counts": "1000 * count(members) + 100 * count(subordinates) + 10 * count(units) + count(unassigned)",
        "health": "mean(owner.members, it.health)",
    },
}"#;

fn army() -> (Trial, Entity, Entity, Vec<Entity>) {
    let mut trial = Trial::new(SPECS);
    let faction = trial.spawn("faction", [0.0, 50.0]);
    let units = enrol(&mut trial, "unit", 5, 0.0, faction);
    let squad = trial.engine.form_squad("squad", Some(faction), &units[..3]).unwrap();
    (trial, faction, squad, units)
}

#[test]
fn expressions_see_the_chain_of_command() {
    let (mut trial, faction, _, units) = army();
    units.iter().zip([10.0, 20.0, 60.0]).for_each(|(&unit, health)| trial.field.set(unit, "health", health));
    assert_eq!(value(&trial, "faction", units[0]), faction.into());
    assert_eq!(value(&trial, "counts", faction), Value::Number(3152.0));
    assert_eq!(value(&trial, "health", units[0]), Value::Number(30.0));
}

#[test]
fn nobody_can_be_put_under_their_own_subordinate() {
    let (mut trial, faction, squad, units) = army();
    let before = trial.engine.checksum();
    assert!(trial.engine.set_owner(faction, Some(units[0])).is_err());
    assert!(trial.engine.set_owner(squad, Some(squad)).is_err());
    assert!(trial.engine.form_squad("squad", Some(squad), &[faction]).is_err());
    assert!(trial.engine.merge(faction, squad).is_err());
    assert!(trial.engine.split(squad, &units[3..]).is_err());
    assert!(trial.engine.set_leader(squad, units[4]).is_err());
    assert_eq!(trial.engine.checksum(), before);
}

#[test]
fn a_chain_of_ten_thousand_levels_works_and_restores() {
    let mut trial = Trial::new(SPECS);
    let top = trial.spawn("faction", [0.0, 0.0]);
    let bottom = (0..10_000).fold(top, |owner, _| enrol(&mut trial, "unit", 1, 0.0, owner)[0]);
    assert_eq!(value(&trial, "faction", bottom), top.into());
    assert_eq!(value(&trial, "counts", top), Value::Number(1110.0));
    trial.run_beside_restored(1, |_| {});
}

#[test]
fn a_lost_commanders_members_go_to_its_owner() {
    let (mut trial, faction, squad, units) = army();
    trial.engine.despawn(squad).unwrap();
    assert_eq!(sorted(trial.engine.members(faction)), units);
    trial.engine.despawn(faction).unwrap();
    assert!(units.iter().all(|&unit| trial.engine.owner(unit).is_none()));
}

#[test]
fn a_made_squad_goes_with_its_last_member_and_others_keep_their_ranks() {
    let (mut trial, faction, squad, units) = army();
    trial.engine.despawn(units[0]).unwrap();
    assert_eq!([units[1], units[2]].map(|unit| value(&trial, "rank", unit).number()), [1.0, 0.0]);
    trial.engine.despawn(units[1]).unwrap();
    trial.engine.set_owner(units[2], Some(faction)).unwrap();
    assert_eq!(trial.engine.kind(squad), None);
    assert_eq!(sorted(trial.engine.members(faction)), units[2..]);
}

#[test]
fn a_made_squad_stands_at_its_centre_on_its_owners_side() {
    let (mut trial, faction, squad, units) = army();
    trial.field.sides[faction] = Entity::named("red");
    trial.run(1);
    assert_eq!(value(&trial, "where", squad), Vec2::new(1.0, 0.0).into());
    assert_eq!(value(&trial, "side", squad), Entity::named("red").into());
    trial.field.positions[units[0]].y = 9.0;
    trial.run(6);
    assert_eq!(value(&trial, "where", squad), Vec2::new(1.0, 3.0).into());
}

#[test]
fn made_squads_score_and_are_scored_by_distance_and_side() {
    let mut trial = Trial::new(SPECS);
    let hq = trial.spawn("hq", [60.0, 0.0]);
    let [far, near] = [0.0, 40.0].map(|x| {
        let units = enrol(&mut trial, "unit", 3, x, hq);
        trial.engine.form_squad("scouts", Some(hq), &units).unwrap()
    });
    trial.field.sides.fill(hq);
    let enemy = trial.spawn("unit", [1.0, 3.0]);
    trial.field.sides[enemy] = enemy;
    trial.run(20);
    let target = |agent| trial.engine.running(agent).next().map(|running| running.context.target);
    assert_eq!([hq, far, near].map(target), [Some(near), Some(enemy), None]);
}
