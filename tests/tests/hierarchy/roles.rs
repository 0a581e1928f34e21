//! Leaders, roles and targets.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use warband::{Config, Entity, Specs};
use warband_tests::{Field, Trial};

use crate::enrol;

const SPECS: &str = r#"{
    "brains": {
        "unit": {"actions": ["shoot"]},
        "squad": {"actions": ["command"], "command": {
            "leader": {"considerations": [{"input": "health", "hi_mark": 100}], "succession": 1},
            "roles": {"gunner": {"count": 1, "considerations": ["a"]}, "scout": {"count": 1, "considerations": ["b"]}, "rest": {}},
            "targets": {"contexts": {"fetch": "by_tag", "tag": "foe"}, "need": "target.health", "power": "c",
                        "considerations": [{"input": "distance(target)", "hi_mark": 5000, "curve": "antilinear"}]},
        }},
    },
    "objects": {"foe": {}},
    "actions": {
        "shoot": {"contexts": {"target": "assigned"}, "considerations": ["target.present"], "do": "work"},
        "command": {"do": {"handler": "order", "args": {"order": "fire", "role": "gunner"}}},
    },
    "orders": {"fire": {"done": false}},
}"#;

fn squad(numbers: &[(&str, &[f32])]) -> (Trial, Entity, Vec<Entity>) {
    let mut trial = Trial::new(SPECS);
    let squad = trial.spawn("squad", [0.0, 0.0]);
    let units = enrol(&mut trial, "unit", numbers[0].1.len(), 0.0, squad);
    for (name, values) in numbers {
        units.iter().zip(*values).for_each(|(&unit, &value)| trial.field.set(unit, name, value));
    }
    (trial, squad, units)
}

fn foe(trial: &mut Trial, x: f32, health: f32) -> Entity {
    let foe = trial.spawn("foe", [x, 1.0]);
    trial.field.set(foe, "health", health);
    foe
}

fn roles<'t>(trial: &'t Trial, units: &[Entity]) -> Vec<&'t str> {
    units.iter().map(|&unit| trial.engine.role(unit).unwrap_or("none")).collect()
}

#[test]
fn the_best_member_leads_and_is_replaced_after_the_succession() {
    let (mut trial, squad, units) = squad(&[("health", &[10.0, 90.0, 50.0])]);
    trial.run(1);
    trial.field.set(units[2], "health", 100.0);
    trial.run(60);
    assert_eq!((trial.engine.leader(squad), trial.engine.members(squad)[0]), (Some(units[1]), units[1]));
    trial.engine.despawn(units[1]).unwrap();
    trial.run_beside_restored(30, |_| {});
    assert_eq!((trial.engine.leader(squad), trial.notices("leader_lost")), (None, 1));
    trial.run(1);
    assert_eq!(trial.engine.leader(squad), Some(units[2]));
}

#[test]
fn roles_are_best_for_the_squad_stay_put_and_take_their_orders_with_them() {
    let (mut trial, _, units) = squad(&[("a", &[0.9, 0.7, 0.1]), ("b", &[0.8, 0.1, 0.1])]);
    let ordered = |trial: &Trial| units.iter().map(|&unit| trial.engine.orders(unit).len()).collect::<Vec<_>>();
    for rival in [0.1, 0.8] {
        trial.field.set(units[2], "a", rival);
        trial.run(40);
        assert_eq!((roles(&trial, &units), ordered(&trial)), (vec!["scout", "gunner", "rest"], vec![0, 1, 0]));
    }
    trial.field.set(units[1], "a", 0.0);
    trial.run(40);
    assert_eq!((roles(&trial, &units), ordered(&trial)), (vec!["scout", "rest", "gunner"], vec![0, 0, 1]));
    trial.engine.reload(Specs::parse(&SPECS.replace("scout", "spy"), &Field::registry()).unwrap()).unwrap();
    assert_eq!(trial.engine.role(units[0]), None);
}

#[test]
fn each_target_gets_enough_and_no_more_and_a_kill_frees_its_shooters_at_once() {
    let (mut trial, _, units) = squad(&[("c", &[10.0; 5])]);
    let foes = [(-5.0, 10.0), (9.0, 25.0)].map(|(x, health)| foe(&mut trial, x, health));
    trial.run(100);
    let assigned = |trial: &Trial| units.iter().map(|&unit| trial.engine.assigned(unit)).collect::<Vec<_>>();
    assert_eq!(assigned(&trial), [Some(foes[0]), None, Some(foes[1]), Some(foes[1]), Some(foes[1])]);
    assert_eq!(units.iter().map(|&unit| trial.starts(unit).len()).sum::<usize>(), 4, "nobody has changed target");
    trial.engine.despawn(foes[0]).unwrap();
    trial.run(17);
    assert_eq!(assigned(&trial)[0], None);
}

#[test]
fn a_squad_of_two_thousand_spreads_over_many_targets() {
    let (mut trial, _, units) = squad(&[("c", &[10.0; 2000]), ("a", &[0.5; 2000])]);
    let foes: Vec<_> = (0..500).map(|index| foe(&mut trial, index as f32 * 4.0, 30.0)).collect();
    trial.run(2);
    let mut shooters = vec![0; foes.len()];
    units
        .iter()
        .filter_map(|&unit| trial.engine.assigned(unit))
        .for_each(|foe| shooters[foe.index() - foes[0].index()] += 1);
    assert_eq!(shooters, [3; 500]);
    assert_eq!(roles(&trial, &units).iter().filter(|&&role| role == "gunner").count(), 1);
}

#[test]
fn a_horde_that_loses_a_member_in_every_tick_is_not_reviewed_in_every_tick() {
    let (scorings, mut registry) = (Arc::new(AtomicU32::new(0)), Field::registry());
    let counter = scorings.clone();
    registry.attribute("aim", move |_, _| {
        counter.fetch_add(1, Ordering::Relaxed);
        1.0
    });
    let roles = r#"{"gunner": {"count": 100, "considerations": ["self.aim"]}}"#;
    let specs = format!(r#"{{"brains": {{"unit": {{}}, "horde": {{"command": {{"roles": {roles}, "period": 5}}}}}}}}"#);
    let mut trial = Trial::with(&specs, &registry, Config::default());
    let units: Vec<_> = (0..1_400).map(|_| trial.spawn("unit", [0.0, 0.0])).collect();
    let horde = trial.engine.form_squad("horde", None, &units).unwrap();
    for &unit in &units[..40] {
        trial.tick();
        trial.engine.despawn(unit).unwrap();
    }
    trial.run(11);
    let gunners = trial.engine.members(horde).iter().filter(|&&unit| trial.engine.role(unit) == Some("gunner"));
    assert_eq!(gunners.count(), 100);
    assert!(scorings.load(Ordering::Relaxed) <= 6 * 1_400, "{scorings:?}");
}

#[test]
fn a_large_squad_finds_the_only_target_that_suits_it_however_far_that_is() {
    let mut trial =
        Trial::new(&SPECS.replace(r#"[{"input": "distance(target)""#, r#"["target.a", {"input": "distance(target)""#));
    let squad = trial.spawn("squad", [0.0, 0.0]);
    let units = enrol(&mut trial, "unit", 80, 0.0, squad);
    units.iter().for_each(|&unit| trial.field.set(unit, "c", 1.0));
    let farthest = (0..200).map(|x| foe(&mut trial, x as f32, 100.0)).last().unwrap();
    trial.field.set(farthest, "a", 1.0);
    trial.run(20);
    assert!(units.iter().all(|&unit| trial.engine.assigned(unit) == Some(farthest)));
}
