//! Plans about one object, with steps that others advertise and that claims guard.

use warband::explain::GoalStanding;
use warband::{Entity, Event, Reason};
use warband_tests::Trial;

use crate::{report, started};

/// A door's `a` is whether it is open, and its `b` whether anyone wants it to be. A unit's `a` is whether it has a tool.
pub(crate) const DOORS: &str = r#"{
    "facts": {"open": "door.a > 0", "has_tool": "self.a > 0"},
    "actions": {
        "take": {"effects": {"has_tool": true}, "claims": "grip", "period": 0,
                 "considerations": ["door.b > 0", {"input": "distance(target)", "hi_mark": 100, "curve": "antilinear"}],
                 "do": {"handler": "add", "args": {"to": "a", "by": "if(target.c > 0, 0, 1)"}}},
        "force": {"preconditions": {"has_tool": true}, "effects": {"open": true}, "do": "work",
                  "considerations": [{"input": "distance(target)", "hi_mark": 100, "curve": "antilinear"}]},
        "idle": {"do": "work"}
    },
    "goals": {"enter": {"contexts": {"fetch": "everyone", "where": "target.b > 0", "as": "door"}, "wants": {"open": true}}},
    "brains": {"unit": {"actions": ["idle"], "goals": ["enter"]}},
    "objects": {
        "tool": {"adverts": {"actions": "take", "range": 20}},
        "door": {"adverts": {"actions": "force", "range": 20}},
        "hatch": {"adverts": {"actions": "force", "range": 30}}
    }
}"#;

fn wanted_door(trial: &mut Trial, at: [f32; 2]) -> Entity {
    let door = trial.spawn("door", at);
    trial.field.set(door, "b", 1.0);
    door
}

fn targets(trial: &Trial, action: &str) -> Vec<Entity> {
    let target = |(_, event): &(_, Event)| match event {
        Event::Started(started) if trial.engine.text(started.action) == action => Some(started.context.target),
        _ => None,
    };
    trial.events.iter().filter_map(target).collect()
}

#[test]
fn any_tool_will_do_but_only_the_goals_own_door() {
    let mut trial = Trial::new(DOORS);
    let unit = trial.spawn("unit", [0.0, 0.0]);
    let tools = [9.0, 3.0, 6.0].map(|x| trial.spawn("tool", [x, 0.0]));
    trial.spawn("door", [1.0, 0.0]);
    trial.spawn("hatch", [1.0, 1.0]);
    let door = wanted_door(&mut trial, [15.0, 0.0]);
    trial.run(60);
    assert_eq!(started(&trial, unit), ["take", "force"]);
    assert_eq!((targets(&trial, "take"), targets(&trial, "force")), (vec![tools[1]], vec![door]));
}

#[test]
fn a_step_that_fetches_under_the_goals_name_takes_the_goals_target() {
    let json = DOORS
        .replace(r#""force": {"#, r#""force": {"contexts": {"fetch": "everyone", "as": "door"}, "#)
        .replace(r#"["idle"]"#, r#"["idle", "force"]"#);
    let mut trial = Trial::new(&json);
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.field.set(unit, "a", 1.0);
    trial.spawn("tool", [1.0, 0.0]);
    let door = wanted_door(&mut trial, [50.0, 0.0]);
    trial.run(60);
    assert_eq!(targets(&trial, "force"), [door]);
}

#[test]
fn a_tool_that_appears_late_wakes_the_goal() {
    let mut trial = Trial::new(DOORS);
    let unit = trial.spawn("unit", [0.0, 0.0]);
    wanted_door(&mut trial, [5.0, 0.0]);
    trial.run(3000);
    assert_eq!(
        report(&trial, unit, "enter").why.last().unwrap(),
        "`take` is not on offer: nothing that advertises it is present (`tool`)"
    );
    trial.spawn("tool", [3.0, 0.0]);
    trial.run(76);
    assert_eq!(started(&trial, unit), ["idle", "take", "force"]);
}

#[test]
fn a_step_outlasts_its_objects_range_but_not_its_object() {
    let mut trial = Trial::new(DOORS);
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.field.set(unit, "a", 1.0);
    let door = wanted_door(&mut trial, [5.0, 0.0]);
    trial.tick();
    trial.field.positions[door] = [60.0, 0.0].into();
    trial.run(100);
    assert_eq!(trial.doing(unit), ["force"]);
    trial.engine.despawn(door).unwrap();
    trial.field.set(door, "b", 0.0);
    trial.run(16);
    assert_eq!((trial.stops(unit)[0].2, trial.doing(unit)), (Reason::TargetGone, vec!["idle"]));
    assert_eq!(trial.notices("plan_dropped"), 1);
}

#[test]
fn planning_sees_claims() {
    let mut trial =
        Trial::new(&DOORS.replace(r#"{"to": "a", "by": "if(target.c > 0, 0, 1)"}"#, r#"{"to": "d", "times": 9999}"#));
    let units = [0.0, 1.0].map(|x| trial.spawn("unit", [x, 0.0]));
    trial.spawn("tool", [3.0, 0.0]);
    wanted_door(&mut trial, [5.0, 0.0]);
    trial.run(40);
    assert_eq!(units.map(|unit| trial.doing(unit)[0]), ["idle", "take"]);
    let loser = report(&trial, units[0], "enter");
    assert_eq!(loser.standing, GoalStanding::Unreachable);
    assert_eq!(loser.why.last().unwrap(), "`take` scores 0 on: `grip` can be claimed, with #2");
    trial.engine.despawn(units[1]).unwrap();
    trial.run(76);
    assert_eq!(trial.doing(units[0]), ["take"]);
}

#[test]
fn useless_tools_are_passed_over_for_one_that_works() {
    let mut trial = Trial::new(&DOORS.replace(r#""wants""#, r#""grace": 0, "wants""#));
    let unit = trial.spawn("unit", [0.0, 0.0]);
    let tools = [1.0, 2.0, 3.0, 4.0, 5.0].map(|x| trial.spawn("tool", [x, 0.0]));
    tools[..4].iter().for_each(|&tool| trial.field.set(tool, "c", 1.0));
    wanted_door(&mut trial, [5.0, 0.0]);
    trial.run(20);
    assert_eq!((targets(&trial, "take"), trial.doing(unit)), (tools.to_vec(), vec!["force"]));
}

#[test]
fn a_step_that_a_carried_item_offers_ends_when_the_item_is_put_down() {
    let mut trial = Trial::new(
        r#"{
        "facts": {"felled": "a > 0"},
        "actions": {"chop": {"effects": {"felled": true}, "do": "work"}},
        "goals": {"fell": {"wants": {"felled": true}}},
        "brains": {"unit": {"carries": "carried", "goals": ["fell"]}},
        "objects": {"axe": {"adverts": {"actions": "chop", "carried": true}}}
    }"#,
    );
    let (unit, axe) = (trial.spawn("unit", [0.0, 0.0]), trial.spawn("axe", [0.0, 0.0]));
    trial.field.holders[axe] = unit;
    trial.run(50);
    assert_eq!(trial.engine.running(unit).next().unwrap().context.item, axe);
    trial.field.holders[axe] = Entity::NONE;
    trial.run(20);
    assert_eq!((started(&trial, unit), trial.stops(unit)[0].2), (vec!["chop"], Reason::Withdrawn));
    assert_eq!(report(&trial, unit, "fell").standing, GoalStanding::Unreachable);
}

#[test]
fn an_unreachable_door_does_not_keep_the_agent_from_another() {
    let mut trial = Trial::new(DOORS);
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.field.set(unit, "a", 1.0);
    for _ in 0..12 {
        wanted_door(&mut trial, [50.0, 0.0]);
    }
    let near = wanted_door(&mut trial, [5.0, 0.0]);
    trial.run(14);
    assert_eq!(targets(&trial, "force"), [near]);
}

/// Only a `smith` can `forge` of its own accord.
const TRADES: &str = r#"{
    "facts": {"forged": "a > 0"},
    "actions": {"forge": {"effects": {"forged": true}, "do": "work"}, "idle": {"do": "work"}},
    "goals": {"arm": {"wants": {"forged": true}}},
    "brains": {"smith": {"actions": ["forge", "idle"], "goals": ["arm"]}, "farmer": {"actions": ["idle"], "goals": ["arm"]}}
}"#;

#[test]
fn plans_use_what_is_granted_and_do_without_what_is_revoked() {
    let mut trial = Trial::new(TRADES);
    let [smith, farmer] = ["smith", "farmer"].map(|kind| trial.spawn(kind, [0.0, 0.0]));
    trial.run(100);
    assert_eq!([trial.doing(smith), trial.doing(farmer)], [["forge"], ["idle"]]);
    trial.engine.grant(farmer, "forge", 1, None).unwrap();
    trial.engine.revoke(smith, "forge", 1, None).unwrap();
    trial.run(76);
    assert_eq!([trial.doing(smith), trial.doing(farmer)], [["idle"], ["forge"]]);
    assert_eq!(report(&trial, smith, "arm").why.last().unwrap(), "`forge` is forbidden");
    trial.engine.revoke(farmer, "forge", 1, None).unwrap();
    trial.run(16);
    assert_eq!(trial.doing(farmer), ["idle"]);
}

#[test]
fn the_goals_own_door_serves_however_many_others_are_nearer() {
    let mut trial = Trial::new(DOORS);
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.field.set(unit, "a", 1.0);
    (0..12).for_each(|_| _ = trial.spawn("door", [1.0, 0.0]));
    let door = wanted_door(&mut trial, [15.0, 0.0]);
    trial.run(5);
    assert_eq!(targets(&trial, "force"), [door]);
}

#[test]
fn any_number_of_useless_tools_are_passed_over() {
    let mut trial = Trial::new(&DOORS.replace(r#""wants""#, r#""grace": 0, "retry": 2, "wants""#));
    let unit = trial.spawn("unit", [0.0, 0.0]);
    let tools: Vec<_> = (1..=30).map(|x| trial.spawn("tool", [x as f32 / 2.0, 0.0])).collect();
    tools[..29].iter().for_each(|&tool| trial.field.set(tool, "c", 1.0));
    wanted_door(&mut trial, [5.0, 0.0]);
    trial.run(100);
    assert_eq!((targets(&trial, "take"), trial.doing(unit)), (tools, vec!["force"]));
}

#[test]
fn a_reachable_place_is_found_behind_any_number_of_unreachable_ones() {
    let places: Vec<_> = (0..20).map(|x| format!(r#"{{"place": "point({x}, 0)"}}"#)).collect();
    let mut trial = Trial::new(&format!(
        r#"{{
        "facts": {{"there": "a > 0"}},
        "actions": {{"go": {{"effects": {{"there": true}}, "considerations": ["goal.place.x == 19"], "do": "work"}}}},
        "goals": {{"visit": {{"contexts": [{}], "wants": {{"there": true}}}}}},
        "brains": {{"unit": {{"actions": ["go"], "goals": ["visit"]}}}}
    }}"#,
        places.join(",")
    ));
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.run(200);
    assert_eq!(trial.doing(unit), ["go"]);
}
