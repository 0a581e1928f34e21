//! Properties that hold whatever the game does between ticks.

use std::collections::{BTreeMap, BTreeSet};

use warband::{Config, Entity, Event, Random, Status};
use warband_tests::{Field, Trial, on_threads};

const SPECS: &str = r#"{
    "actions": {
        "sit": {"priority": 2, "considerations": ["roll(target)"], "claims": {"name": "seat", "capacity": 2}, "do": "hold", "timeout": 0.4},
        "dig": {"priority": 2, "considerations": ["b"], "claims": [{"name": "ore", "amount": 1.5, "capacity": 4}, {"name": "hands", "of": "self"}],
                "do": {"handler": "add", "args": {"to": "c", "times": 3}}, "period": 0.1},
        "wave": {"channel": "arms", "considerations": ["a"], "claims": {"name": "hands", "of": "self"}, "do": "hold", "cooldown": 0.2},
        "follow": {"priority": 3, "contexts": {"fetch": "within", "nearest": 2, "tag": "unit"}, "considerations": ["a", "target.b"], "do": "move"},
        "trip": {"priority": 4, "considerations": ["roll() > 0.95"], "do": "fail"},
        "stroll": {"priority": 0.5, "noise": 0.5, "do": "wander"},
    },
    "brains": {"unit": {"think": 0.1, "actions": ["wave", "follow", "trip", "stroll"], "motion": {"separation": 1}}},
    "objects": {"bench": {"adverts": {"actions": "sit", "range": 9}}, "seam": {"adverts": {"actions": "dig", "range": 9}}},
}"#;

pub(crate) fn populated(seed: u64, count: u64) -> Trial {
    let mut trial = Trial::with(SPECS, &Field::registry(), Config { seed, ..Config::default() });
    (0..count).for_each(|index| spawn(&mut trial, Random::new(seed).with(index), (count as f32).sqrt() * 3.0));
    trial
}

fn spawn(trial: &mut Trial, draw: Random, side: f32) {
    let kind = ["unit", "unit", "unit", "unit", "bench", "seam"][draw.below(6) as usize];
    let entity = trial.spawn(kind, [draw.with(1).unit() * side, draw.with(2).unit() * side]);
    trial.field.set(entity, "a", draw.with(3).unit());
    trial.field.set(entity, "b", draw.with(4).unit());
}

/// Spawns, despawns, finishes, rejects, cancels and interrupts at random. Stale ids and tickets are part of it.
pub(crate) fn meddle(trial: &mut Trial) {
    for turn in 0..3 {
        let draw = Random::new(trial.engine.config().seed).with(trial.engine.now().into()).with(turn);
        let entity = Entity(draw.with(1).below(trial.field.positions.len() as u32).into());
        let ticket = trial.open.get(draw.with(2).below(trial.open.len() as u32) as usize).copied();
        let _ = match (draw.below(16), ticket) {
            (0, _) => {
                spawn(trial, draw.with(3), 12.0);
                continue;
            }
            (1, _) => trial.engine.despawn(entity),
            (2, _) => trial.engine.spawn(entity, "unit"),
            (3, _) => trial.engine.cancel(entity),
            (4, _) => trial.engine.interrupt(entity),
            (5..8, Some(ticket)) => trial
                .engine
                .finish(ticket, [Status::Done, Status::Failed, Status::Running][draw.with(3).below(3) as usize]),
            (8, Some(ticket)) => trial.engine.reject(ticket),
            _ => {
                trial.field.set(entity, "a", draw.with(3).below(4) as f32 / 3.0);
                continue;
            }
        };
    }
}

/// Claims are exactly those of the running actions, and none is over its capacity.
fn check_claims(trial: &Trial) {
    let mut expected = Vec::new();
    for agent in trial.engine.entities() {
        for running in trial.engine.running(agent) {
            let target = running.context.target;
            match running.action {
                "sit" => expected.push((agent, target, "seat")),
                "dig" => expected.extend([(agent, target, "ore"), (agent, agent, "hands")]),
                "wave" => expected.push((agent, agent, "hands")),
                _ => {}
            }
        }
    }
    let mut held: Vec<_> = trial.engine.claims().map(|claim| (claim.holder, claim.owner, claim.name)).collect();
    held.sort();
    expected.sort();
    assert_eq!(held, expected, "at tick {}", trial.engine.now());
    for &(_, owner, name) in &held {
        let sharers = held.iter().filter(|claim| (claim.1, claim.2) == (owner, name)).count();
        assert!(sharers <= if name == "hands" { 1 } else { 2 }, "{sharers} hold {name}");
    }
}

fn check_churn(seeds: std::ops::Range<u64>) {
    let mut reasons = BTreeSet::new();
    for seed in seeds {
        let mut trial = populated(seed, 20);
        for _ in 0..300 {
            meddle(&mut trial);
            trial.tick();
            check_claims(&trial);
        }
        trial
            .engine
            .entities()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|entity| trial.engine.despawn(entity).unwrap());
        trial.tick();
        let mut running = BTreeMap::new();
        for (_, event) in &trial.events {
            match event {
                Event::Started(it) => {
                    assert_eq!(running.insert((it.agent, it.channel), it.action), None, "seed {seed}")
                }
                Event::Stopped(it) => {
                    assert_eq!(running.remove(&(it.agent, it.channel)), Some(it.action), "seed {seed}");
                    reasons.insert(format!("{:?}", it.reason));
                }
                Event::Notice(_) => {}
            }
        }
        assert_eq!((running.len(), trial.open.len(), trial.engine.claims().count()), (0, 0, 0), "seed {seed}");
    }
    assert!(reasons.len() >= 9, "too few ways out were tried: {reasons:?}");
}

#[test]
fn every_start_has_one_stop_and_no_claim_leaks_or_doubles() {
    check_churn(0..20);
}

#[test]
#[ignore = "slow suite"]
fn every_start_has_one_stop_and_no_claim_leaks_or_doubles_on_many_seeds() {
    check_churn(20..1000);
}

#[test]
fn a_run_restored_or_cloned_at_every_tick_equals_the_unbroken_one() {
    (0..5).for_each(|seed| populated(seed, 20).run_beside_restored(200, meddle));
}

#[test]
fn the_number_of_threads_makes_no_difference() {
    let run = |threads| {
        on_threads(threads, || {
            let mut trial = populated(1, 2500);
            for _ in 0..20 {
                meddle(&mut trial);
                trial.tick();
            }
            (trial.engine.checksum(), trial.events, trial.open)
        })
    };
    let one = run(1);
    assert!(run(2) == one && run(8) == one);
}
