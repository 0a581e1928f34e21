//! Ids are despawned and spawned again at random, and nothing refers to an earlier holder of one.
//!
//! Specs and game only ever refer to prey. A despawned prey's id stays free, or goes to a decoy far away, for at least a
//! tick. So any reference to what is not prey now is one that has outlived its entity.

use warband::{Attitude, Config, Context, Entity, Event, Issue, Random, Status, Value, Vec2};
use warband_tests::{Field, Trial};

const SPECS: &str = r#"{
  "variables": {"quarry": "id", "mark": {"type": "id", "blackboard": true}},
  "senses": {"eyes": {"range": 30, "tags": ["prey"], "period": 1}, "pain": {"type": "damage"}},
  "topics": {"news": {"keep": 3}},
  "facts": {"caught": "b > 0"},
  "goals": {"catch": {"wants": {"caught": true}}},
  "orders": {"now": {"actions": ["obey"]}, "later": {"actions": ["obey"], "delay": 0.3}, "plan": {"goal": "catch"}},
  "actions": {
    "obey": {"do": [{"wait": 0.3}, "strike"]},
    "seize": {"effects": {"caught": true}, "do": [{"wait": 0.5}, "strike"]},
    "chase": {"noise": 1, "margin": 9, "contexts": "seen", "claims": "turn", "do": ["hold", "strike"]},
    "recall": {"noise": 1, "margin": 9, "contexts": "remembered", "do": [{"store": {"quarry": "target"}}, "move", "strike"]},
    "follow": {"channel": "legs", "considerations": ["exists(quarry)"], "do": {"handler": "move", "args": {"to": "quarry", "speed": 30, "stop_distance": 0}}},
    "stalk": {"channel": "eyes", "do": {"find": {"fetch": "by_tag", "tag": "prey"}, "steps": [{"wait": 0.4}, "strike"]}},
    "avenge": {"channel": "voice", "do": {"on": {"target": "attacker"}, "steps": [{"wait": 0.4}, "strike"]}},
    "note": {"channel": "hand", "do": [{"store": {"mark": "quarry"}}, {"wait": 0.5}, {"handler": "strike", "on": {"target": "mark"}}]},
    "read": {"channel": "post", "contexts": "inbox", "do": [{"wait": 0.2}, "strike"]}},
  "brains": {
    "hunter": {"think": 2, "senses": ["eyes", "pain"], "actions": ["chase", "recall", "follow", "stalk", "avenge", "note", "read"]},
    "pack": {"command": {"period": 3, "targets": {"contexts": {"fetch": "by_tag", "tag": "prey"}}}}},
  "objects": {"prey": {}, "decoy": {}}}"#;

const HUNTERS: u32 = 6;
const PREY: u32 = 8;
const PACK: Entity = Entity((HUNTERS + PREY) as u64);
/// Everybody but the decoys starts within this distance of the origin.
const RANGE: f32 = 20.0;

fn start(seed: u64) -> Trial {
    let mut registry = Field::registry();
    registry.handler("strike", |field, tracker, _| {
        assert!(tracker.target().some().is_none_or(|target| field.get(target, "a") == 1.0), "{:?}", tracker.context());
        Status::Done
    });
    let mut trial = Trial::with(SPECS, &registry, Config { seed, ..Config::default() });
    for id in (0..=PACK.0).map(Entity) {
        trial.field.add(Vec2::ZERO);
        spawn(
            &mut trial,
            id,
            if id == PACK {
                "pack"
            } else if id.0 < HUNTERS.into() {
                "hunter"
            } else {
                "prey"
            },
        );
    }
    trial
}

fn spawn(trial: &mut Trial, id: Entity, kind: &str) {
    trial.engine.spawn(id, kind).unwrap();
    trial.field.set(id, "a", f32::from(kind == "prey"));
    trial.field.positions[id] = Vec2::new(if kind == "decoy" { 1000.0 } else { id.0 as f32 }, 0.0);
}

fn despawn(trial: &mut Trial, id: Entity) {
    trial.engine.despawn(id).unwrap();
    trial.field.set(id, "a", 0.0);
}

fn meddle(trial: &mut Trial) {
    check(trial);
    let tick = Random::new(trial.engine.config().seed).with(trial.engine.now().into());
    let returning = Entity((HUNTERS + tick.below(PREY)).into());
    if trial.engine.kind(returning) == Some("decoy") {
        despawn(trial, returning);
    }
    if trial.engine.kind(returning).is_none() {
        spawn(trial, returning, "prey");
    }
    for dice in (0..3).map(|key| tick.with(key)) {
        let hunter = Entity(dice.with(1).below(HUNTERS).into());
        let prey = Entity((HUNTERS + dice.with(2).below(PREY)).into());
        if trial.engine.kind(prey) == Some("prey") {
            act(trial, dice, hunter, prey);
        }
    }
}

fn act(trial: &mut Trial, dice: Random, hunter: Entity, prey: Entity) {
    let engine = &mut trial.engine;
    let issue = Issue { context: prey.into(), queue: dice.with(3).below(2) == 0, ..Issue::default() };
    match dice.below(40) {
        0 => despawn(trial, prey),
        1..=3 => {
            despawn(trial, prey);
            spawn(trial, prey, "decoy");
        }
        4 if dice.with(4).below(4) == 0 => {
            despawn(trial, hunter);
            spawn(trial, hunter, "hunter");
            assert_eq!(references(trial, hunter), []);
        }
        5 => drop(engine.order(&[hunter], ["now", "later", "plan"][dice.with(4).below(3) as usize], issue).unwrap()),
        6 => engine.set_goal(hunter, "catch", prey, None).unwrap(),
        7..=9 => engine.set_variable(hunter, "quarry", prey).unwrap(),
        10..=12 => engine.send(prey, hunter, "news", prey).unwrap(),
        13..=15 => engine.hurt(hunter, prey, 1.0).unwrap(),
        16 => engine.set_attitude(hunter, prey, Attitude::Hostile, None).unwrap(),
        17 => engine.set_sides(hunter, prey, Attitude::Hostile).unwrap(),
        18 => engine.set_owner(hunter, Some(PACK)).unwrap(),
        19 => engine.share_memories(Entity(0), hunter).unwrap(),
        // The game may finish a call that has ended since the last tick.
        20..=23 => drop(trial.open.first().map(|&ticket| engine.finish(ticket, Status::Done))),
        _ => {}
    }
}

/// Every id that the engine shows for a hunter, and where.
fn references(trial: &Trial, hunter: Entity) -> Vec<(&'static str, Entity)> {
    let Trial { engine, field, .. } = trial;
    let mut found = Vec::new();
    let mut add = |what, context: Context| found.extend([(what, context.target), (what, context.item)]);
    engine.running(hunter).for_each(|action| add("action", action.context));
    engine.orders(hunter).iter().for_each(|order| add("order", order.context));
    engine.goals(field, hunter).unwrap().iter().for_each(|goal| add("goal", goal.context));
    engine.inbox(hunter).for_each(|message| add("message", message.context));
    found.extend(engine.claims().filter(|claim| claim.holder == hunter).map(|claim| ("claim", claim.owner)));
    found.extend(engine.assigned(hunter).map(|target| ("assignment", target)));
    found.extend(engine.memories(hunter).unwrap().map(|memory| ("memory", memory.entity)));
    found.extend(engine.variable(hunter, "quarry").map(Value::id).map(|quarry| ("variable", quarry)));
    let disliked = field.entities().filter(|&other| engine.attitude(field, hunter, other) < 0.0);
    found.extend(disliked.map(|other| ("attitude", other)));
    found.retain(|&(_, id)| id != Entity::NONE);
    found
}

fn check(trial: &Trial) {
    let now = trial.engine.now();
    let is_prey = |id| trial.engine.kind(id) == Some("prey");
    for hunter in (0..HUNTERS.into()).map(Entity) {
        for (what, id) in references(trial, hunter) {
            assert!(is_prey(id), "before tick {now}, {hunter}'s {what} refers to an earlier {id}");
        }
        assert!(trial.field.positions[hunter].x < RANGE, "before tick {now}, {hunter} follows a decoy");
    }
    for (_, event) in trial.events.iter().rev().take_while(|(tick, _)| tick + 1 == now) {
        if let Event::Started(started) = event {
            assert!(started.context.target.some().is_none_or(is_prey), "{started:?}");
        }
    }
}

fn churn(seeds: std::ops::Range<u64>) {
    let seen = std::cell::RefCell::new(std::collections::BTreeSet::new());
    for seed in seeds {
        start(seed).run_beside_restored(400, |trial| {
            seen.borrow_mut().extend(references(trial, Entity(1)).into_iter().map(|(what, _)| what));
            meddle(trial);
        });
    }
    let all = ["action", "assignment", "attitude", "claim", "goal", "memory", "message", "order", "variable"];
    assert_eq!(Vec::from_iter(seen.into_inner()), all);
}

#[test]
fn nothing_refers_to_an_earlier_holder_of_an_id() {
    churn(0..2);
}

#[test]
#[ignore = "slow"]
fn nothing_refers_to_an_earlier_holder_of_an_id_on_many_seeds() {
    churn(2..100);
}
