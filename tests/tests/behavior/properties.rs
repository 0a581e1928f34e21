//! What holds for any tree at all.

use serde_json::{Value, json};
use warband::{Entity, Random};
use warband_tests::{Trial, on_threads};

use crate::{Puppet, specs};

fn tree(random: Random, depth: u32) -> Value {
    let [a, b, c] = [1, 2, 3].map(|key| move || tree(random.with(key), depth - 1));
    let test = ["d < 1", "health > 0", "n % 2 == 0", "has('sight')", "roll() < 0.8"][random.with(4).below(5) as usize];
    let groups =
        ["steps", "sequence", "priority", "random", "do_all", "do_any", "return_all", "return_any", "race", "pushdown"];
    match random.below(if depth == 0 { 8 } else { 32 }) as usize {
        leaf @ 0..4 => json!(["x", "y", "z", "x"][leaf]),
        4 => json!({"if": test}),
        5 => json!({"wait": 0.2, "variance": 0.1}),
        6 => json!({"store": {"n": "n + 1"}}),
        7 => json!({"grant": "sight", "seconds": 0.1}),
        group @ 8..18 => json!({groups[group - 8]: [a(), b(), c()]}),
        wrapper @ 18..24 => json!({(["not", "assert", "look_ahead", "try", "loop", "retry"][wrapper - 18]): a()}),
        24 | 25 => json!({"if": test, "then": a(), "else": b()}),
        26 => json!({"switch": "d", "cases": {"0": a(), "1": b()}}),
        27 => json!({"find": "everyone", "if": "target.d > 0", "then": a()}),
        28 | 29 => json!({"instructions": [{"if": test, "body": a(), "head": b()}, {"fell": "d", "do": c()}]}),
        _ => json!({"states": {
            "one": {"do": a(), "exit": "x", "transitions": [{"to": "two", "if": test, "chance": 0.5}]},
            "two": {"do": b(), "enter": c(), "transitions": [{"to": "one", "after": 0.1}]}}}),
    }
}

fn meddle(trial: &mut Trial) {
    for entity in trial.field.entities() {
        let random = Random::new(trial.engine.now().into()).with(entity.0);
        let name = ["a", "b", "c", "d", "health"][random.below(5) as usize];
        trial.field.set(entity, name, [0.0, 0.0, 1.0, 2.0][random.with(1).below(4) as usize]);
    }
}

fn crowd(seed: u64, agents: usize) -> Trial {
    let body = json!({"loop": {"try": tree(Random::new(seed), 3)}});
    let mut trial = Puppet::of(&specs(&body.to_string())).0;
    (1..agents).for_each(|_| _ = trial.spawn("puppet", [0.0, 0.0]));
    trial
}

fn check(seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let mut trial = crowd(seed, 2);
        trial.run_beside_restored(25, meddle);
        (0..2).for_each(|agent| trial.engine.cancel(Entity(agent)).unwrap());
        trial.tick();
        assert_eq!((trial.open.len(), trial.engine.states(Entity(0)).count()), (0, 0), "seed {seed}");
    }
}

#[test]
fn every_start_has_one_stop_and_a_restored_run_equals_the_unbroken_one() {
    check(0..40);
}

#[test]
#[ignore = "slow suite"]
fn the_same_holds_for_thousands_of_trees() {
    check(40..5000);
}

/// The restored twin runs each tree in full, where the unbroken run skips those that would change nothing.
fn check_in_a_calm_world(seeds: std::ops::Range<u64>) {
    for seed in seeds {
        crowd(seed, 20).run_beside_restored(40, |trial| {
            if Random::new(seed).with(trial.engine.now().into()).below(6) == 0 {
                meddle(trial);
            }
        });
    }
}

#[test]
fn skipping_the_runs_that_change_nothing_makes_no_difference() {
    check_in_a_calm_world(0..40);
}

#[test]
#[ignore = "slow suite"]
fn nor_does_it_for_thousands_of_trees() {
    check_in_a_calm_world(40..3000);
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let run = |seed| {
        let mut trial = crowd(seed, 260);
        for _ in 0..10 {
            meddle(&mut trial);
            trial.tick();
        }
        (trial.engine.checksum(), trial.events)
    };
    (0..4).for_each(|seed| assert!(on_threads(1, || run(seed)) == on_threads(3, || run(seed)), "seed {seed}"));
}
