//! `fight_outcome` names the winner of fights that are played out, and obeys the laws that any fight does.

use rayon::prelude::*;
use serde_json::{Value, json};
use warband_core::Random;
use warband_sim::{Options, Scenario, Simulation};

/// The share of one budget by which each army's cost may differ from it, in close fights and in general.
const CLOSE: f32 = 0.25;
const GENERAL: f32 = 0.5;
/// What `microrts/Fights.java` printed for `170117 1000 0.25` and for `170118 1000 0.5`. The model was not fitted to them.
const MICRORTS_CLOSE: &str = include_str!("microrts/close.txt");
const MICRORTS_GENERAL: &str = include_str!("microrts/general.txt");

/// Some units that are alike.
#[derive(Clone, Copy)]
struct Troop {
    count: u32,
    health: f32,
    damage: f32,
    interval: f32,
    reach: f32,
    speed: f32,
    armour: f32,
    /// It does double damage to the class that it `beats`.
    class: u32,
    beats: u32,
}

const SOLDIERS: Troop = Troop {
    count: 10,
    health: 80.0,
    damage: 10.0,
    interval: 1.0,
    reach: 5.0,
    speed: 3.0,
    armour: 0.0,
    class: 1,
    beats: 0,
};

type Fight = [Vec<Troop>; 2];

/// Two armies on open ground, in which everybody attacks the nearest enemy.
fn stage(fight: &Fight) -> Simulation {
    let mut brains = json!({"fighter": {
        "actions": ["strike", "charge"], "think": 0.2, "motion": {"speed": "self.speed", "separation": 0.9},
    }});
    let mut spawns = Vec::new();
    for (army, (side, x)) in fight.iter().zip([("red", 30), ("blue", 70)]) {
        let scatter = 1.0 + (army.iter().map(|it| it.count).sum::<u32>() as f32).sqrt() * 0.7;
        for troop in army {
            let kind = format!("troop_{}", spawns.len());
            brains[&kind] = json!({"extends": "fighter", "tags": ["fighter"]});
            let attributes = json!({
                "health": troop.health, "damage": troop.damage, "interval": troop.interval, "reach": troop.reach,
                "speed": troop.speed, "armour": troop.armour, "class": troop.class, "beats": troop.beats,
            });
            spawns.push(json!({
                "kind": kind, "count": troop.count, "side": side, "at": [x, 50], "scatter": scatter, "attributes": attributes,
            }));
        }
    }
    start(brains, spawns)
}

fn start(brains: Value, spawns: Vec<Value>) -> Simulation {
    let nearest = json!({"fetch": "strangers", "range": 200, "tag": "fighter", "nearest": 1});
    let damage = "max(0, combat_bonus(self, target) * self.damage * (0.75 + roll() / 2) - target.armour)";
    let scenario = json!({
        "specs": "stock:factions/combat.json",
        "params": {"attack_interval": "who.interval", "armour_rating": "who.armour", "counter_bonus": "1 + (who.beats == victim.class)"},
        "rate": 10, "duration": 300, "sides": {"red": {}, "blue": {}}, "spawns": spawns,
        "define": {"brains": brains, "actions": {
            "charge": {"contexts": nearest, "margin": 0, "do": {"race": ["move", {"wait": 0.5}]}},
            "strike": {
                "priority": 4, "contexts": nearest, "considerations": ["distance(target) <= self.reach"],
                "do": {"handler": "attack", "args": {"range": "self.reach", "damage": damage, "interval": "self.interval"}},
            },
        }},
        "end": {"draw": "alive() == 0", "red": "alive('any', blue) == 0", "blue": "alive('any', red) == 0"},
        "metrics": {"prediction": "fight_outcome(by_tag('fighter'), it.side == red, by_tag('fighter'), it.side == blue)"},
    });
    let scenario = Scenario::parse("fight.json", &scenario.to_string(), &Options::default());
    Simulation::new(&scenario.unwrap_or_else(|errors| panic!("{errors}"))).unwrap()
}

fn predict(fight: &Fight) -> f32 {
    stage(fight).metrics().next().unwrap().1.unwrap()
}

/// Whether red wins, if anybody does.
fn play(fight: &Fight) -> Option<bool> {
    let mut simulation = stage(fight);
    simulation.run().unwrap();
    simulation.outcome().filter(|&outcome| outcome != "draw").map(|outcome| outcome == "red")
}

/// Armies of one to three random sorts of unit, whose costs are within the share `spread` of one budget.
fn random_fight(seed: u64, spread: f32) -> Fight {
    let random = Random::new(seed).with(0xF1647);
    let budget = random.with(2).between(100.0, 1000.0);
    [0, 1].map(|side| {
        let random = random.with(side);
        let sorts = 1 + random.with(3).below(3);
        let budget = budget * random.with(4).between(1.0 - spread, 1.0 + spread) / sorts as f32;
        (0..sorts).map(|sort| random_troop(random.with(10 + u64::from(sort)), budget)).collect()
    })
}

fn random_troop(random: Random, budget: f32) -> Troop {
    let draw = |key, least, most| random.with(key).between(least, most);
    let [health, damage, interval] = [draw(0, 40.0, 160.0), draw(1, 6.0, 20.0), draw(2, 0.6, 1.6)];
    Troop {
        count: ((budget / (health * damage / interval).sqrt()).round() as u32).max(1),
        health,
        damage,
        interval,
        reach: if draw(3, 0.0, 1.0) < 0.5 { 1.5 } else { draw(4, 3.0, 9.0) },
        speed: draw(5, 2.0, 5.0),
        armour: draw(6, -2.0, 3.0).clamp(0.0, 3.0),
        class: 1 + random.with(7).below(4),
        beats: random.with(8).below(9),
    }
}

/// The usual estimate, to compare with: an army's strength is its health times its damage a second.
fn square_law(fight: &Fight) -> f32 {
    let [red, blue] = fight.each_ref().map(|army| {
        let sum = |figure: fn(&Troop) -> f32| army.iter().map(|it| it.count as f32 * figure(it)).sum::<f32>();
        sum(|it| it.health) * sum(|it| it.damage / it.interval)
    });
    red - blue
}

/// `fights` have a winner, and say whether it is red.
fn assert_accurate(game: &str, fights: &[(Fight, bool)], least: f32) {
    let [model, plain] = [predict, square_law].map(|estimate| {
        let right = fights.par_iter().filter(|(fight, has_red_won)| (estimate(fight) > 0.0) == *has_red_won);
        right.count() as f32 / fights.len() as f32
    });
    println!("{game}, {} fights: fight_outcome {model:.3}, the square law {plain:.3}", fights.len());
    assert!(model >= least && model > plain, "{model} against {plain}");
}

fn reference_fights(count: u64, spread: f32) -> Vec<(Fight, bool)> {
    (0..count)
        .into_par_iter()
        .map(|seed| random_fight(seed, spread))
        .filter_map(|fight| play(&fight).map(|won| (fight, won)))
        .collect()
}

fn microrts_fights(text: &str) -> Vec<(Fight, bool)> {
    let rows = |label| {
        let lines = text.lines().filter_map(move |line| line.strip_prefix(label));
        lines.map(|line| line.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<f32>>())
    };
    let troop = |(figures, &count): (Vec<f32>, &f32)| {
        let [health, damage, interval, reach, step] = figures[..] else { panic!("a type has five figures") };
        Troop { count: count as u32, health, damage, interval, reach, speed: 1.0 / step, ..SOLDIERS }
    };
    let army = |counts: &[f32]| rows("type ").zip(counts).map(troop).filter(|it| it.count > 0).collect();
    rows("fight ").filter(|row| row[8] != 0.0).map(|row| ([army(&row[..4]), army(&row[4..8])], row[8] > 0.0)).collect()
}

#[test]
fn it_names_the_winner_of_a_sample_of_fights_in_both_games() {
    assert_accurate("the reference game", &reference_fights(30, GENERAL), 0.8);
    assert_accurate("microRTS", &microrts_fights(MICRORTS_GENERAL)[..100], 0.85);
}

#[test]
#[ignore = "slow suite"]
fn it_names_the_winner_of_nine_fights_in_ten_in_both_games() {
    assert_accurate("microRTS", &microrts_fights(MICRORTS_GENERAL), 0.9);
    assert_accurate("the reference game", &reference_fights(1000, GENERAL), 0.9);
}

#[test]
#[ignore = "slow suite"]
fn it_names_the_winner_of_most_close_fights_in_both_games() {
    assert_accurate("close fights in microRTS", &microrts_fights(MICRORTS_CLOSE), 0.85);
    assert_accurate("close fights in the reference game", &reference_fights(1000, CLOSE), 0.85);
}

#[test]
fn swapping_the_armies_changes_only_the_sign() {
    for [red, blue] in (0..30).map(|seed| random_fight(seed, CLOSE)) {
        let outcome = predict(&[red.clone(), blue.clone()]);
        assert!(outcome.abs() <= 1.0 && (outcome + predict(&[blue, red])).abs() < 1e-5, "{outcome}");
    }
}

#[test]
fn each_advantage_wins_an_otherwise_equal_fight_as_predicted() {
    assert_eq!(predict(&[vec![SOLDIERS], vec![SOLDIERS]]), 0.0);
    for better in [
        Troop { count: 14, ..SOLDIERS },
        Troop { health: 140.0, ..SOLDIERS },
        Troop { damage: 16.0, ..SOLDIERS },
        Troop { interval: 0.6, ..SOLDIERS },
        Troop { reach: 12.0, ..SOLDIERS },
        Troop { armour: 4.0, ..SOLDIERS },
        Troop { beats: SOLDIERS.class, ..SOLDIERS },
    ] {
        let fight = [vec![better], vec![SOLDIERS]];
        assert!(predict(&fight) > 0.1 && play(&fight) == Some(true));
    }
}

#[test]
fn one_who_cannot_be_harmed_wins_with_everything_left() {
    let lone = Troop { count: 1, ..SOLDIERS };
    assert_eq!(predict(&[vec![lone], vec![Troop { damage: 0.0, ..SOLDIERS }]]), 1.0);
    assert_eq!(predict(&[vec![Troop { armour: 10.0, ..lone }], vec![SOLDIERS]]), 1.0);
    assert_eq!(predict(&[vec![Troop { reach: 6.0, ..lone }], vec![Troop { speed: 0.0, ..SOLDIERS }]]), 1.0);
}
