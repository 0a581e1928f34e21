//! Every feature of the mind at once.

use warband::{Context, Entity, Random, Vec2};
use warband_tests::sections::{HEADER, seal};
use warband_tests::{Trial, on_threads};

use crate::enlist;

const SPECS: &str = r#"{
  "senses": {"eyes": {"range": 9, "field_of_view": 200, "period": 0.3}, "ears": {"type": "hearing"}, "pain": {"type": "damage"},
             "radar": {"type": "fetcher", "contexts": {"fetch": "strangers", "range": 12}, "nearest": 2, "period": 0.7}},
  "sides": {"red": {"hostile": ["blue"]}, "blue": {}, "grey": {}},
  "topics": {"help": {"keep": 0.5, "stress": 0.2}, "chat": {"interrupts": false}},
  "needs": {"fatigue": {"start": [0, 1], "rate": "0.1 * self.zeal", "marks": [0.5, 0.9]}, "fear": {"rate": -0.1}},
  "actions": {
    "roam": {"do": "wander"},
    "strike": {"priority": 4, "contexts": {"fetch": "seen", "only": "hostile", "nearest": 2}, "cooldown": 0.6,
               "considerations": ["1.1 - known(target).fatigue"], "do": "hurt", "needs": {"fatigue": {"done": 0.1}}},
    "search": {"priority": 2, "contexts": {"fetch": "remembered", "only": "hostile"}, "considerations": ["confidence(target)"],
               "do": "move", "needs": {"fear": {"rate": 0.3}}},
    "resent": {"priority": 6, "contexts": "attackers", "cooldown": 2, "do": {"handler": "regard", "args": {"shift": -0.6, "seconds": 1}}},
    "call": {"priority": 5, "considerations": ["damage_taken > 0"], "cooldown": 1,
             "do": {"handler": "send", "args": {"topic": "help", "within": 8, "about": "attacker"}}},
    "come": {"priority": 3, "contexts": ["inbox", "heard"], "do": "move"},
    "rest": {"priority": 8, "considerations": [{"input": "fatigue > 0.9", "latch": true}],
             "do": {"handler": "satisfy", "args": {"need": "fatigue", "rate": 1}}},
    "shout": {"do": {"handler": "noise", "args": {"name": "shout", "range": 6}}}},
  "brains": {"soldier": {
    "senses": ["eyes", "ears", "pain", "radar"], "memory": {"capacity": 5, "forget": 1.5, "ghosts": true},
    "needs": ["fatigue", "fear"], "traits": {"zeal": [0.5, 2]}, "pace": {"settle": 1, "stress": "fear"}, "inbox": {"capacity": 2},
    "impulses": {"actions": ["shout"], "every": 1, "weight": 5},
    "actions": ["roam", "strike", "search", "resent", "call", "come", "rest"]}}}"#;

fn battle(soldiers: u64) -> Trial {
    let (mut trial, width) = (Trial::new(SPECS), (soldiers as f32).sqrt() * 6.0);
    for index in 0..soldiers {
        let at = [0, 1].map(|axis| Random::new(index).with(axis).between(0.0, width));
        enlist(&mut trial, "soldier", ["red", "blue", "grey"][index as usize % 3], at);
    }
    trial
}

/// Calls one of the engine's methods, which may refuse because its agent is gone.
fn meddle(trial: &mut Trial) {
    let dice = Random::new(trial.engine.now().into());
    let [a, b] = [0, 1].map(|key| Entity(dice.with(key).below(trial.field.positions.len() as u32).into()));
    let (engine, at) = (&mut trial.engine, trial.field.positions[a]);
    _ = match dice.below(10) {
        0 => engine.despawn(a).or_else(|_| engine.spawn(a, "soldier")),
        1 => engine.hurt(a, b, 2.0),
        2 => engine.noise("bang", Entity::NONE, at + Vec2::new(1.0, 0.0), 9.0),
        3 => (0..3).try_for_each(|_| engine.send(a, b, "chat", Context::EMPTY)),
        4 => engine.set_attitude(a, b, dice.with(2).between(-1.0, 1.0), Some(0.5)),
        5 => engine.set_sides(Entity::named("grey"), Entity::named("red"), dice.with(2).between(-1.0, 1.0)),
        6 => engine.share_memories(a, b),
        7 => engine.set_trait(a, "zeal", 3.0),
        8 => engine.set_need(a, "fear", 1.0),
        _ => engine.forget(a, b).map(drop),
    };
}

#[test]
fn a_run_restored_at_any_tick_equals_the_unbroken_one() {
    let mut trial = battle(30);
    trial.run_beside_restored(400, meddle);
    for what in ["alerted", "forgot", "need_rose", "need_fell", "message_lost"] {
        assert!(trial.notices(what) > 0, "{what}");
    }
    let started: Vec<_> = trial.field.entities().flat_map(|agent| trial.starts(agent)).map(|start| start.1).collect();
    for action in ["strike", "search", "resent", "call", "come", "rest", "shout"] {
        assert!(started.contains(&action), "{action}");
    }
}

#[test]
fn the_number_of_threads_makes_no_difference() {
    let run = |threads| {
        on_threads(threads, || {
            let mut trial = battle(4200);
            for _ in 0..20 {
                meddle(&mut trial);
                trial.tick();
            }
            (trial.engine.checksum(), trial.events)
        })
    };
    assert!(run(1) == run(3));
}

#[test]
fn a_damaged_snapshot_is_refused_or_runs_without_a_panic() {
    damage_bytes(29);
}

#[test]
#[ignore = "slow suite"]
fn no_damaged_byte_of_a_snapshot_leads_to_a_panic() {
    damage_bytes(1);
}

fn damage_bytes(step: usize) {
    let mut trial = battle(6);
    for _ in 0..75 {
        meddle(&mut trial);
        trial.tick();
    }
    let (saved, mut accepted) = (trial.engine.save(), 0);
    for (at, byte) in (HEADER..saved.len()).step_by(step).flat_map(|at| [0, 1, 0x7F, 0xFF].map(|byte| (at, byte))) {
        let (mut damaged, mut engine) = (saved.clone(), trial.engine.clone());
        damaged[at] = byte;
        if engine.restore(&seal(b"WARBAND\n", &damaged[HEADER..])).is_ok() {
            (0..10).for_each(|_| drop(engine.tick(&trial.field)));
            accepted += 1;
        }
    }
    assert!(accepted > 1000 / step, "{accepted}");
}

#[test]
fn inspection_shows_each_part_by_name() {
    let mut trial = battle(30);
    trial.run(60);
    let shown = |agent| serde_json::to_string(&trial.engine.inspect(&trial.field, agent).unwrap()).unwrap();
    let all: String = trial.field.entities().map(shown).collect();
    for word in ["fatigue", "zeal", "eyes", "shout", "help", "confidence", "stress", "hostile"] {
        assert!(all.contains(word), "{word}");
    }
}
