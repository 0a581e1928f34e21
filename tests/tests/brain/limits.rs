//! No list is cut short and no number saturates in silence.

use warband::{Entity, Event, Value, Vec2};
use warband_tests::{Trial, on_threads};

use crate::{ask, assert_refused};

const ME: Entity = Entity(0);

/// The amounts of an agent's notices of one kind.
fn amounts(trial: &Trial, agent: Entity, what: &str) -> Vec<f32> {
    let amount = |(_, event): &(_, Event)| match event {
        Event::Notice(it) if it.agent == agent && it.what == what => Some(it.context.amount),
        _ => None,
    };
    trial.events.iter().filter_map(amount).collect()
}

/// One agent with a sense, among this many rocks.
fn among_rocks(sense: &str, keys: &str, rocks: u64) -> Trial {
    let mut trial = Trial::new(&format!(
        r#"{{"senses": {{"it": {sense}}}, "noises": {{"bang": {{}}}}, "objects": {{"rock": {{}}}},
            "brains": {{"unit": {{"senses": ["it"], {keys}}}}}}}"#
    ));
    trial.spawn("unit", [0.0, 0.0]);
    (0..rocks).for_each(|_| _ = trial.spawn("rock", [1.0, 0.0]));
    trial
}

#[test]
fn all_in_sight_are_seen_or_a_notice_says_how_many_are_not() {
    for (keys, rocks, seen, lost) in
        [("", 200, 200.0, vec![]), ("", 1100, 1024.0, vec![76.0]), (r#""memory": {"capacity": 4}"#, 9, 4.0, vec![5.0])]
    {
        let mut trial = among_rocks(r#"{"range": 9}"#, keys, rocks);
        trial.tick();
        assert_eq!((ask(&trial, ME, "count(seen)"), amounts(&trial, ME, "memory_full")), (Value::Number(seen), lost));
    }
}

#[test]
fn damage_taken_is_all_the_damage_however_few_attackers_are_listed() {
    for (nearest, attackers, listed, lost) in
        [("", 20, 20.0, vec![]), ("", 300, 256.0, vec![44.0]), (r#", "nearest": 1"#, 20, 1.0, vec![])]
    {
        let mut trial = among_rocks(&format!(r#"{{"type": "damage"{nearest}}}"#), "", attackers);
        (1..=attackers).for_each(|id| trial.engine.hurt(ME, Entity(id), 5.0).unwrap());
        trial.run_beside_restored(3, |_| {});
        assert_eq!(ask(&trial, ME, "damage_taken"), Value::Number(5.0 * attackers as f32));
        assert_eq!(ask(&trial, ME, "count(attackers)"), Value::Number(listed));
        assert_eq!(amounts(&trial, ME, "stimuli_lost"), lost);
        trial.run(30);
        assert_eq!(ask(&trial, ME, "damage_taken"), Value::Number(0.0));
    }
}

#[test]
fn a_hit_or_a_noise_counts_once_however_many_senses_feel_it() {
    for second in [r#""period": 1"#, r#""nearest": 1"#, r#""tags": "rock""#] {
        let mut trial = Trial::new(&format!(
            r#"{{"senses": {{"pain": {{"type": "damage", "where": "x(target.position) > 1"}}, "shock": {{"type": "damage", {second}}},
                "left": {{"type": "hearing"}}, "right": {{"type": "hearing"}}}},
                "brains": {{"me": {{"senses": ["pain", "shock", "left", "right"]}}, "wolf": {{}}}}, "objects": {{"rock": {{}}}}}}"#
        ));
        let me = trial.spawn("me", [0.0, 0.0]);
        for (kind, x) in [("wolf", 3.0), ("rock", 2.0), ("rock", 1.0)] {
            let attacker = trial.spawn(kind, [x, 0.0]);
            trial.engine.hurt(me, attacker, 10.0 * x).unwrap();
            trial.engine.noise("bang", attacker, Vec2::new(x, 0.0), 9.0).unwrap();
        }
        trial.run_beside_restored(2, |_| {});
        let read = ["damage_taken", "count(attackers)", "count(heard)"].map(|it| ask(&trial, me, it).number());
        assert_eq!(read, [60.0, 3.0, 3.0], "{second}");
    }
}

#[test]
fn the_latest_noises_are_heard_and_a_notice_counts_the_rest() {
    for (threads, noises) in [(1, 100), (1, 700), (4, 700)] {
        let mut trial = among_rocks(r#"{"type": "hearing"}"#, "", noises);
        (1..=noises).for_each(|id| trial.engine.noise("bang", Entity(id), Vec2::new(1.0, 0.0), 9.0).unwrap());
        on_threads(threads, || trial.run(1));
        let lost = noises.saturating_sub(256);
        assert!(crate::remembered(&trial, ME).into_iter().eq((lost + 1..=noises).map(Entity)));
        assert_eq!(ask(&trial, ME, "count(heard)"), Value::Number((noises - lost) as f32));
        assert_eq!(amounts(&trial, ME, "stimuli_lost").iter().sum::<f32>(), lost as f32);
    }
}

#[test]
fn a_crowd_that_all_broadcast_keeps_the_latest_messages_and_is_told_of_the_rest() {
    const CROWD: u64 = 300;
    for threads in [1, 4] {
        let mut trial = Trial::new(
            r#"{"actions": {"shout": {"cooldown": 9, "do": {"handler": "send", "args": {"topic": "x", "within": 9, "only": "any"}}}},
                "topics": {"x": {"keep": 9}}, "brains": {"unit": {"actions": ["shout"]}}}"#,
        );
        (0..CROWD).for_each(|_| _ = trial.spawn("unit", [0.0, 0.0]));
        on_threads(threads, || trial.run(2));
        for agent in [0, 150, CROWD - 1] {
            let others: Vec<_> = (0..CROWD).filter(|&id| id != agent).map(Entity).collect();
            let senders: Vec<_> = trial.engine.inbox(Entity(agent)).map(|message| message.context.target).collect();
            assert_eq!(senders, others[others.len() - 32..]);
            assert_eq!(amounts(&trial, Entity(agent), "message_lost").len(), 32);
            assert_eq!(amounts(&trial, Entity(agent), "inbox_flooded"), [(others.len() - 64) as f32]);
        }
    }
}

#[test]
fn a_kit_that_cannot_count_higher_and_a_choice_that_nests_too_deep_say_so() {
    let mut trial = Trial::new(
        r#"{"kit": {"coin": {}}, "actions": {"again": {"do": {"choose": "again"}}, "earn": {"cooldown": 9, "do": {"grant": "coin", "count": 10}}},
            "brains": {"rich": {"kit": {"coin": 4294967290}, "actions": ["earn"]}, "deep": {"actions": ["again"]}}}"#,
    );
    let [rich, deep] = ["rich", "deep"].map(|kind| trial.spawn(kind, [0.0, 0.0]));
    trial.run(10);
    assert_eq!(amounts(&trial, rich, "kit_full"), [5.0]);
    assert_eq!(amounts(&trial, deep, "nested_too_deep").len(), 1);
}

#[test]
fn a_rate_is_not_capped_and_too_many_attempts_are_refused() {
    let mut trial = Trial::new(r#"{"needs": {"n": {"max": 1e9, "rate": 3e10}}, "brains": {"unit": {"needs": ["n"]}}}"#);
    trial.spawn("unit", [0.0, 0.0]);
    trial.run(2);
    assert_eq!(trial.engine.need(ME, "n").unwrap(), 1e9);
    assert_refused(r#"{"orders": {"go": {"done": true, "attempts": 70000}}}"#, "attempts");
}
