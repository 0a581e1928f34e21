//! Comparisons that are read straight from the game's columns give what the same ones give as expressions.

use serde_json::{Value, json};
use warband::{Entity, Random};

use crate::Puppet;

const NUMBERS: [&str; 5] = ["a", "b", "c", "d", "health"];

/// A tree that is mostly comparisons. With `disguise`, none of them is plain enough to be read from a column.
fn tree(random: Random, depth: u32, remembers: bool, disguise: bool) -> Value {
    let pick = |key, count| random.with(key).below(count) as usize;
    let [a, b, c] = [1, 2, 3].map(|key| move || tree(random.with(key), depth - 1, remembers, disguise));
    let (number, operator) = (NUMBERS[pick(4, 5)], ["<", "<=", ">", ">=", "=="][pick(5, 5)]);
    let test = if disguise { format!("{number} * 2 {operator} 2") } else { format!("{number} {operator} 1") };
    let (leaf, memory) = (["x", "y", "z", "hold"][pick(6, 4)], remembers && pick(7, 3) == 0);
    match if depth == 0 { pick(0, 6) } else { pick(0, 10 + depth) + depth as usize } {
        0..3 => json!({"if": test}),
        3 => json!(leaf),
        4 => json!({"if": test, "handler": leaf, "memory": memory}),
        5 => json!({"if": "roll() < 0.5"}),
        6 => json!({"not": a()}),
        7 => json!({"if": test, "then": a(), "memory": memory}),
        8 => json!({"do_all": [a(), b()]}),
        9 | 10 => json!({"sequence": [{"if": test}, a(), b()], "memory": memory}),
        _ => json!({"priority": [{"sequence": [{"if": test}, a()]}, b(), c()], "memory": memory}),
    }
}

/// Every command and event of a crowd that runs a tree, by tick.
fn story(seed: u64, disguise: bool) -> Vec<String> {
    let body = tree(Random::new(seed), 3, seed.is_multiple_of(3), disguise);
    let action = json!({"period": (seed % 2) as f32 * 0.1, "repeat": true, "do": body});
    let specs = json!({"actions": {"act": action}, "brains": {"puppet": {"think": 0.1, "actions": ["act"]}}});
    let mut trial = Puppet::of(&specs.to_string()).0;
    (1..70).for_each(|_| _ = trial.spawn("puppet", [0.0, 0.0]));
    let tick = |tick| {
        for agent in (0..70).map(Entity) {
            let random = Random::new(seed).with(tick).with(agent.0);
            let name = NUMBERS[random.below(5) as usize];
            let unknown = if ["d", "health"].contains(&name) { f32::NAN } else { 0.0 };
            trial.field.set(agent, name, [0.0, 1.0, 2.0, unknown][random.with(1).below(4) as usize]);
        }
        let report = trial.tick();
        format!("{:?} {:?}", report.commands().collect::<Vec<_>>(), report.events().collect::<Vec<_>>())
    };
    (0..16).map(tick).collect()
}

fn check(seeds: std::ops::Range<u64>) {
    let mut starts = 0;
    for seed in seeds.clone() {
        let (plain, disguised) = (story(seed, false), story(seed, true));
        assert_eq!(plain.iter().zip(&disguised).position(|(a, b)| a != b), None, "the tick, with seed {seed}");
        starts += plain.iter().map(|tick| tick.matches("Start(").count()).sum::<usize>();
    }
    assert!(starts > 50 * seeds.count(), "the trees do too little");
}

#[test]
fn a_tree_does_the_same_whether_or_not_it_reads_columns() {
    check(0..60);
}

#[test]
#[ignore = "slow suite"]
fn the_same_holds_for_a_thousand_trees() {
    check(60..1000);
}
