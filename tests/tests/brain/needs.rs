use warband::{Config, Entity, Random, Status, Value};
use warband_tests::{Field, Trial};

use crate::{ask, assert_refused, noticed, reload};

fn eater(need: &str, action: &str) -> String {
    format!(
        r#"{{"needs": {{"hunger": {need}}}, "actions": {{"eat": {action}}},
            "brains": {{"eater": {{"needs": ["hunger"], "traits": {{"greed": [1, 3]}}, "think": 1000, "actions": ["eat"]}}}},
            "objects": {{"rock": {{}}}}}}"#
    )
}

const NEVER: &str = r#"{"considerations": ["false"], "do": "done"}"#;

#[track_caller]
fn assert_hunger(trial: &Trial, agent: Entity, expected: f32) {
    let hunger = trial.engine.need(agent, "hunger").unwrap();
    assert!((hunger - expected).abs() < 1e-4, "{hunger}, not {expected}");
}

#[test]
fn a_need_drifts_within_its_bounds_and_others_can_read_it() {
    let mut trial = Trial::new(&eater(r#"{"start": 20, "rate": 10, "max": 100}"#, NEVER));
    let (me, rock) = (trial.spawn("eater", [0.0, 0.0]), trial.spawn("rock", [0.0, 0.0]));
    trial.run(90);
    assert_eq!(ask(&trial, rock, "nearest(everyone).hunger"), 50.0.into());
    assert_eq!(ask(&trial, rock, "self.hunger"), Value::Missing);
    trial.run(900);
    assert_hunger(&trial, me, 100.0);
    trial.engine.set_need(me, "hunger", -5.0).unwrap();
    trial.run(30);
    assert_hunger(&trial, me, 10.0);
    assert!(trial.engine.need(rock, "hunger").is_err() && trial.engine.set_need(me, "hunger", f32::NAN).is_err());
    assert!(trial.engine.need(me, "hungr").unwrap_err().to_string().contains("did you mean `hunger`?"));
}

#[test]
fn a_mark_interrupts_in_the_very_tick_that_polling_would_find() {
    for seed in 0..100 {
        let dice = |key| Random::new(seed).with(key);
        let (rate, marks) = (dice(0).between(-0.3, 0.3), [1, 2, 3].map(|key| (dice(key).below(10) + 1) as f32 / 10.0));
        let mut trial = Trial::new(&eater(&format!(r#"{{"start": 0.5, "rate": {rate}, "marks": {marks:?}}}"#), NEVER));
        let me = trial.spawn("eater", [0.0, 0.0]);
        let reached =
            |trial: &Trial| marks.iter().filter(|&&mark| trial.engine.need(me, "hunger").unwrap() >= mark).count();
        let mut before = reached(&trial);
        trial.tick();
        for _ in 0..300 {
            let now = reached(&trial);
            assert_eq!(trial.tick().decisions(), usize::from(now != before), "seed {seed}");
            before = now;
        }
    }
}

#[test]
fn an_action_changes_a_need_while_it_runs_and_again_only_if_it_is_done() {
    let action = r#"{"cooldown": 99, "do": "hold", "needs": {"hunger": {"rate": -0.11, "done": -0.3}}}"#;
    for (status, after) in [(Status::Done, 0.41), (Status::Failed, 0.71)] {
        let mut trial = Trial::new(&eater(r#"{"start": 0.9, "rate": 0.01}"#, action));
        let me = trial.spawn("eater", [0.0, 0.0]);
        trial.run(60);
        assert_hunger(&trial, me, 0.7);
        trial.engine.finish(trial.open[0], status).unwrap();
        trial.run(30);
        assert_hunger(&trial, me, after);
    }
}

#[test]
fn satisfy_lowers_a_need_at_once_or_at_a_rate_that_ends_with_the_call() {
    let eat = |args: &str| {
        format!(
            r#"{{"cooldown": 99, "timeout": 1, "do": {{"handler": "satisfy", "args": {{"need": "hunger"{args}}}}}}}"#
        )
    };
    for (args, level, tick) in [("", 0.0, 0), (r#", "by": 0.3"#, 0.5, 0), (r#", "rate": 0.25, "until": 0.3"#, 0.3, 60)]
    {
        let mut trial = Trial::new(&eater(r#"{"start": 0.8}"#, &eat(args)));
        let me = trial.spawn("eater", [0.0, 0.0]);
        trial.run(200);
        let (stopped, _, reason) = trial.stops(me)[0];
        assert!(stopped.abs_diff(tick) <= 1 && reason == warband::Reason::Done, "{args}: {stopped} {reason:?}");
        assert!((trial.engine.need(me, "hunger").unwrap() - level).abs() < 0.01, "{args}");
    }
    let mut trial = Trial::new(&eater(r#"{"start": 0.8}"#, &eat(r#", "rate": 0.1"#)));
    let me = trial.spawn("eater", [0.0, 0.0]);
    trial.run(30);
    trial.engine.cancel(me).unwrap();
    trial.run(100);
    assert_hunger(&trial, me, 0.7);
}

#[test]
fn a_rate_follows_its_expression() {
    let mut trial = Trial::new(&eater(r#"{"rate": "0.01 * self.greed * self.a"}"#, NEVER));
    let me = trial.spawn("eater", [0.0, 0.0]);
    trial.engine.set_trait(me, "greed", 5.0).unwrap();
    trial.field.set(me, "a", 1.0);
    trial.run(60);
    trial.field.set(me, "a", 2.0);
    trial.run(60);
    assert_hunger(&trial, me, 0.3);
}

#[test]
fn traits_fill_their_range_and_depend_only_on_the_seed_and_the_id() {
    let greeds = |seed, ids: &mut dyn Iterator<Item = u64>| {
        let mut trial = Trial::with(&eater("{}", NEVER), &Field::registry(), Config { seed, ..Config::default() });
        for id in ids {
            trial.engine.spawn(Entity(id), "eater").unwrap();
        }
        (0..2000).map(|id| trial.engine.trait_of(Entity(id), "greed").unwrap()).collect::<Vec<_>>()
    };
    let rolled = greeds(1, &mut (0..2000));
    for quarter in [1.0..1.5, 1.5..2.0, 2.0..2.5, 2.5..3.0] {
        assert!(rolled.iter().filter(|&greed| quarter.contains(greed)).count().abs_diff(500) < 70);
    }
    assert_eq!(rolled, greeds(1, &mut (0..2000).rev()));
    assert_ne!(rolled, greeds(2, &mut (0..2000)));
}

#[test]
fn reloading_keeps_levels_by_name_and_takes_on_new_rates() {
    let specs =
        |needs: &str, own: &str| format!(r#"{{"needs": {{{needs}}}, "brains": {{"eater": {{"needs": [{own}]}}}}}}"#);
    let mut trial = Trial::new(&specs(r#""thirst": {}, "hunger": {"rate": 0.1}"#, r#""thirst", "hunger""#));
    let me = trial.spawn("eater", [0.0, 0.0]);
    trial.run(60);
    reload(&mut trial, &specs(r#""hunger": {"rate": 0.2}, "sleep": {"start": 0.5}"#, r#""sleep", "hunger""#));
    trial.run(30);
    assert_hunger(&trial, me, 0.4);
    assert_eq!((trial.engine.need(me, "sleep"), noticed(&trial, me, "need_dropped")), (Ok(0.5), vec![60]));
}

#[test]
fn faults_in_needs_and_traits_are_named() {
    assert_refused(&eater(r#"{"start": 2}"#, NEVER), "`start` must be from 0 to 1");
    assert_refused(&eater(r#"{"marks": [70]}"#, NEVER), "at most 1, not 70");
    assert_refused(&eater(r#"{"min": 1}"#, NEVER), "`max` must be above `min`");
    assert_refused(&eater("{}", r#"{"do": "done", "needs": {"hungre": {}}}"#), "did you mean `hunger`?");
    assert_refused(&eater("{}", NEVER).replace("[1, 3]", "[3, 1]"), "the lower end first");
    assert_refused(&eater("{}", NEVER).replace("greed", "health"), "`health` already means something");
}
