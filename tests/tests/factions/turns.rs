//! Thinking on demand.

use warband::{Config, Entity, PlanningConfig};
use warband_tests::{Field, Trial, on_threads};

/// `dream` takes a whole search to prove unreachable, since sums of 4 and 6 are even. `toil` takes many steps.
const SPECS: &str = r#"{
    "facts": {"x": {"is": "a", "max": 60}, "y": {"is": "b", "max": 60}},
    "actions": {
        "four": {"effects": {"x": {"add": 4}, "y": {"add": 1}}, "do": "work"},
        "six": {"effects": {"x": {"add": 6}}, "do": "work"},
        "swap": {"effects": {"x": {"add": -4}, "y": {"add": 3}}, "do": "work"},
        "undo": {"effects": {"y": {"add": -2}}, "do": "work"},
        "count": {"do": {"handler": "add", "args": {"to": "c", "times": 100}}, "period": 0},
        "roam": {"channel": "legs", "do": {"handler": "move", "args": {"to": [50, 0]}}}
    },
    "goals": {"dream": {"priority": 9, "wants": {"x": 51}}, "toil": {"wants": {"x": 50, "y": 41}}},
    "brains": {
        "planner": {"actions": ["four", "six", "swap", "undo"], "goals": ["dream", "toil"], "think": 100},
        "clerk": {"actions": ["count", "roam"]}
    }
}"#;

fn starved(kinds: &[&str]) -> (Trial, Vec<Entity>) {
    let planning = PlanningConfig { work: 1, work_per_entity: 0, ..PlanningConfig::default() };
    let mut trial = Trial::with(SPECS, &Field::registry(), Config { planning, ..Config::default() });
    let agents = kinds.iter().map(|kind| trial.spawn(kind, [0.0, 0.0])).collect();
    (trial, agents)
}

#[test]
fn one_call_ends_searches_that_take_many_ticks_and_starts_the_same_step() {
    let (mut ticked, agents) = starved(&["planner"]);
    let mut asked = ticked.clone();
    while ticked.doing(agents[0]).is_empty() && ticked.engine.now() < 5000 {
        ticked.run(1);
    }
    assert!((4..5000).contains(&ticked.engine.now()), "it took {} ticks", ticked.engine.now());
    asked.engine.think(&asked.field, &agents).unwrap();
    assert_eq!(asked.doing(agents[0]), ticked.doing(agents[0]));
    assert_eq!(asked.engine.planning().unfinished, 0);
}

#[test]
fn everyone_else_is_left_alone_and_carries_on_afterwards() {
    let (mut trial, agents) = starved(&["planner", "planner", "clerk"]);
    trial.run(1);
    let report = trial.engine.think(&trial.field, &agents[..1]).unwrap();
    assert!(report.events().all(|event| event.agent() == agents[0]));
    assert_eq!((report.decisions(), report.issued().count(), report.steering().len()), (1, 0, 0));
    assert!(!trial.doing(agents[0]).is_empty() && trial.doing(agents[1]).is_empty());
    let report = trial.tick();
    assert_eq!((report.issued().count(), report.steering().len()), (1, 1));
    trial.run(500);
    assert_eq!(trial.doing(agents[1]), trial.doing(agents[0]));
}

#[test]
fn it_is_the_same_in_any_order_on_any_threads_and_after_a_restore() {
    let checksum = |threads, is_restored: bool| {
        let (mut trial, mut agents) = starved(&["planner"; 12]);
        agents.iter().for_each(|&agent| trial.field.set(agent, "b", agent.index() as f32));
        trial.run(2);
        if is_restored {
            trial.engine.restore(&trial.engine.save()).unwrap();
            agents.reverse();
            agents.push(agents[0]);
        }
        on_threads(threads, || drop(trial.engine.think(&trial.field, &agents).unwrap()));
        trial.engine.checksum()
    };
    assert_eq!(checksum(1, false), checksum(4, true));
}

#[test]
fn an_unknown_agent_is_refused_and_nothing_changes() {
    let (mut trial, agents) = starved(&["clerk"]);
    let before = trial.engine.checksum();
    assert!(trial.engine.think(&trial.field, &[agents[0], Entity(9)]).is_err());
    assert_eq!(trial.engine.checksum(), before);
}
