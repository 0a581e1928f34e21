//! Goals that hold claims, and steps whose priority differs by agent.

use warband::explain::GoalStanding;
use warband::{Context, Entity, Specs};
use warband_tests::{Field, Trial, on_threads};

use crate::report;

/// A bill's `b` is whether it is wanted, and its `a` whether it is done. A worker's `c` is its priority for the work.
const BILLS: &str = r#"{
    "facts": {"done": "bill.a > 0", "ready": "self.a > 0"},
    "actions": {
        "fetch": {"effects": {"ready": true}, "do": [{"wait": 1}, {"handler": "add", "args": {"to": "a"}}]},
        "make": {"preconditions": {"ready": true}, "effects": {"done": true}, "claims": "job",
                 "do": [{"wait": 1}, {"handler": "add", "args": {"to": "a", "of": "target"}}]},
        "fight": {"priority": 8, "considerations": ["d > 0"], "do": "work"},
        "idle": {"priority": 2, "do": "work"}
    },
    "goals": {"craft": {"contexts": {"fetch": "everyone", "where": "target.b > 0", "as": "bill"},
                        "claims": "job", "step_priority": "self.c", "wants": {"done": true}}},
    "brains": {"worker": {"actions": ["fetch", "make", "fight", "idle"], "goals": ["craft"]}},
    "objects": {"order": {}}
}"#;

fn workshop(json: &str, workers: usize, bills: usize) -> (Trial, Vec<Entity>, Vec<Entity>) {
    let mut trial = Trial::new(json);
    let mut spawn = |kind, attribute, value| {
        let entity = trial.spawn(kind, [0.0, 0.0]);
        trial.field.set(entity, attribute, value);
        entity
    };
    let workers = (0..workers).map(|_| spawn("worker", "c", 6.0)).collect();
    let bills = (0..bills).map(|_| spawn("order", "b", 1.0)).collect();
    (trial, workers, bills)
}

fn holders(trial: &Trial) -> Vec<Entity> {
    trial.engine.claims().map(|claim| claim.holder).collect()
}

#[test]
fn each_bill_is_planned_by_one_worker_who_keeps_it_from_step_to_step() {
    let (mut trial, workers, bills) = workshop(BILLS, 3, 2);
    trial.run_beside_restored(20, |_| {});
    let idler = *workers.iter().find(|worker| !holders(&trial).contains(worker)).unwrap();
    let refused = report(&trial, idler, "craft");
    assert!(refused.standing == GoalStanding::Claimed && refused.why[0].starts_with("`job` is claimed by #"));
    trial.run_beside_restored(70, |_| {});
    assert_eq!((trial.engine.planning().requests, trial.notices("plan_completed")), (2, 2));
    assert!(bills.iter().all(|&bill| trial.field.get(bill, "a") == 1.0) && holders(&trial).is_empty());
}

#[test]
fn a_step_draws_on_its_goals_claim() {
    let (mut trial, workers, _) = workshop(&BILLS.replace("d > 0", "claimed(goal.target, 'job') > 1"), 1, 1);
    trial.run(50);
    assert_eq!(trial.doing(workers[0]), ["make"]);
}

#[test]
fn a_goals_claim_outlasts_a_fight_and_ends_with_the_pursuit() {
    type WayOut = fn(&mut Trial, Entity, Entity);
    let ways: [WayOut; 5] = [
        |trial, worker, _| trial.field.set(worker, "c", 0.0),
        |trial, _, bill| trial.field.set(bill, "a", 1.0),
        |trial, worker, _| trial.engine.despawn(worker).unwrap(),
        |trial, worker, _| trial.engine.revoke(worker, "fetch", 1, None).unwrap(),
        |trial, _, _| {
            let json = BILLS.replace(r#""claims": "job", "step"#, r#""step"#);
            trial.engine.reload(Specs::parse(&json, &Field::registry()).unwrap()).unwrap();
        },
    ];
    for way_out in ways {
        let (mut trial, workers, bills) = workshop(BILLS, 1, 1);
        trial.field.set(workers[0], "d", 1.0);
        trial.run(100);
        assert_eq!((trial.doing(workers[0]), holders(&trial)), (vec!["fight"], workers.clone()));
        way_out(&mut trial, workers[0], bills[0]);
        trial.run(20);
        assert_eq!(holders(&trial), []);
    }
}

#[test]
fn an_imposed_goal_waits_for_its_claim() {
    let (mut trial, workers, bills) = workshop(&BILLS.replace(r#", "goals": ["craft"]"#, ""), 2, 1);
    for &worker in &workers {
        trial.engine.set_goal(worker, "craft", Context::from(bills[0]), None).unwrap();
        trial.run(2);
    }
    assert_eq!(holders(&trial), [workers[0]]);
    trial.engine.clear_goal(workers[0]).unwrap();
    trial.run_beside_restored(17, |_| {});
    assert_eq!((holders(&trial), trial.doing(workers[1])), (vec![workers[1]], vec!["fetch"]));
}

#[test]
fn the_priority_of_steps_differs_by_agent_and_follows_the_world() {
    let (mut trial, workers, _) = workshop(&BILLS.replace(r#""wait": 1"#, r#""wait": 9"#), 3, 3);
    for priorities in [[0.0, 1.0, 6.0], [6.0, f32::NAN, 1.0]] {
        workers.iter().zip(priorities).for_each(|(&worker, priority)| trial.field.set(worker, "c", priority));
        trial.run(20);
        for (worker, priority) in workers.iter().zip(priorities) {
            assert_eq!(trial.doing(*worker), [if priority > 2.0 { "fetch" } else { "idle" }]);
            assert_eq!(holders(&trial).contains(worker), priority > 0.0);
        }
    }
}

#[test]
fn the_number_of_threads_does_not_change_who_gets_a_bill() {
    let run = || {
        let (mut trial, ..) = workshop(BILLS, 300, 5);
        trial.run(10);
        assert_eq!(holders(&trial).len(), 5);
        trial.engine.checksum()
    };
    assert_eq!(on_threads(1, run), on_threads(3, run));
}

#[test]
fn a_number_for_step_priority_is_read_into_the_number_field() {
    let def: warband::def::GoalDef = serde_json::from_str(r#"{"step_priority": 2.5}"#).unwrap();
    assert_eq!((def.step_priority, def.step_priority_expression), (2.5, None));
}
