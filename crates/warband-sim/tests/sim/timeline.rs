//! Events, endings and expectations.

use serde_json::{Value as Json, json};
use warband_sim::Standing::{Failed, Passed, Skipped};
use warband_sim::{Simulation, Standing};

use crate::{expect, scenario};

/// A clock whose `n` counts the whole seconds that have passed before the latest tick.
fn clock() -> Json {
    json!({
        "rate": 10,
        "duration": 10,
        "sides": {"clock": {"attributes": {"n": 0}}},
        "events": [{"at": 1, "every": 1, "do": {"set": {"who": "clock", "attributes": {"n": "n + 1"}}}}],
    })
}

fn standings(simulation: &Simulation) -> Vec<(Standing, Option<u32>)> {
    simulation.verdicts().iter().map(|verdict| (verdict.standing, verdict.tick)).collect()
}

#[test]
fn events_keep_to_their_times_conditions_and_counts() {
    expect(clock(), &["clock.n == 9"]);
    for (key, value, claim) in [
        ("times", json!(3), "clock.n == 3"),
        ("until", json!(4), "clock.n == 4"),
        ("when", json!("time >= 7.5"), "clock.n == 3"),
        ("every", Json::Null, "clock.n == 1"),
    ] {
        let mut json = clock();
        json["events"][0][key] = value;
        expect(json, &[claim]);
    }
}

#[test]
fn expectations_are_skipped_until_due_and_failures_tell_when_and_why() {
    let mut json = clock();
    json["expect"] = json!([
        {"always": "clock.n < 6 or time < 0"},
        {"always": "clock.n > 3", "from": 5},
        {"eventually": "clock.n == 2"},
        {"eventually": "clock.n == 5", "until": 2.5, "every": 2},
        {"eventually": "clock.n == 99"},
        {"at_end": "clock.n == 9"},
    ]);
    let mut simulation = Simulation::new(&scenario(&json)).unwrap();
    (0..30).for_each(|_| drop(simulation.step().unwrap()));
    let early =
        [(Passed, None), (Skipped, None), (Passed, Some(21)), (Failed, Some(25)), (Skipped, None), (Skipped, None)];
    assert_eq!(standings(&simulation), early);
    simulation.run().unwrap();
    let late = [(Failed, Some(61)), (Passed, None), early[2], early[3], (Failed, Some(100)), (Passed, Some(100))];
    assert_eq!(standings(&simulation), late);
    assert_eq!(simulation.verdicts()[0].values, [("clock.n".into(), "6".into()), ("time".into(), "6.1".into())]);
}

#[test]
fn the_first_end_condition_that_holds_names_the_outcome() {
    let mut json = clock();
    json["end"] = json!({"never": "clock.n < 0", "first": "clock.n == 2", "second": {"when": "clock.n >= 2"}});
    json["metrics"] = json!({"twice": "clock.n * 2"});
    let simulation = expect(json, &["clock.n == 2"]);
    assert_eq!((simulation.outcome(), simulation.now()), (Some("first"), 21));
    assert_eq!(simulation.metrics().collect::<Vec<_>>(), [("twice", Some(4.0))]);
}

#[test]
fn a_selection_keeps_to_its_filter_and_limit_and_counts_follow_a_change_of_side() {
    let json = json!({
        "define": {"objects": {"pawn": {}}},
        "params": {"pawns": 25},
        "ticks": 2,
        "sides": {"red": {}, "blue": {}},
        "spawns": [{"kind": "pawn", "side": "red", "count": "sqrt($pawns) * 2"}, {"kind": "pawn", "side": "blue"}],
        "events": [{"do": {"set": {"who": {"where": "side == red and type == 'pawn'", "limit": 4}, "attributes": {"side": "blue"}}}}],
    });
    expect(
        json,
        &["alive('pawn', red) == 6", "alive('any', blue) == 5", "count(by_tag('pawn'), it.side == blue) == 5"],
    );
}

#[test]
fn a_scenario_sets_traits_and_attitudes_and_sends_messages() {
    let json = json!({
        "define": {
            "needs": {"hunger": {}},
            "sides": {"red": {"hostile": ["blue"]}, "blue": {}},
            "topics": {"help": {"keep": 5}},
            "senses": {"pain": {"type": "damage"}},
            "actions": {"hit": {"contexts": {"target": "bob"}, "do": {"handler": "attack", "args": {"damage": 2}}}},
            "brains": {
                "man": {"needs": ["hunger"], "traits": {"nerve": [0, 1]}, "senses": ["pain"]},
                "thug": {"extends": "man", "actions": ["hit"]},
            },
        },
        "duration": 1,
        "sides": {"red": {}, "blue": {}, "green": {}},
        "spawns": [
            {"kind": "thug", "name": "ann", "side": "red", "at": [1, 1], "traits": {"nerve": 3}},
            {"kind": "man", "name": "bob", "side": "blue", "at": [2, 1], "attributes": {"health": 9}},
            {"kind": "man", "name": "cat", "side": "green"},
        ],
        "events": [{"do": [
            {"feel": {"who": "cat", "traits": {"nerve": 2}}},
            {"regard": {"who": "green", "to": "red", "attitude": 1}},
            {"send": {"to": "cat", "topic": "help", "from": "bob"}},
        ]}],
    });
    let relations = "hostile(ann, bob) and hostile(bob, ann) and friendly(ann, cat) and not hostile(bob, cat)";
    expect(json, &[relations, "ann.nerve == 3 and cat.nerve == 2", "bob.attacker == ann", "cat.received('help')"]);
}

#[test]
fn an_expectation_that_the_run_ends_without_checking_never_passes_unseen() {
    let mut json = clock();
    json["end"] = json!({"early": "clock.n == 2"});
    json["expect"] = json!([
        {"always": "clock.n >= 0", "from": 5},
        {"eventually": "clock.n >= 0", "from": 5},
        {"always": "clock.n < 0", "every": 5},
        {"always": "clock.n >= 0", "every": 5},
    ]);
    let mut simulation = Simulation::new(&scenario(&json)).unwrap();
    simulation.run().unwrap();
    assert_eq!(standings(&simulation), [Failed, Failed, Failed, Passed].map(|standing| (standing, Some(21))));
    assert_eq!(simulation.verdicts()[0].values[0].1, "due at tick 50, after the run ended");
}

#[test]
fn a_parameter_in_an_expression_is_one_value_whatever_its_sign_and_the_operator() {
    let forms =
        ["@^2", "@ ^ 3", "2^@", "2^@^2", "-@^2", "3-@", "3 * @^2", "@ * @", "8 / @ / 2", "abs(@)^2", "(@ ?? 1)^2"];
    for x in [-2.0, -0.5, 3.0] {
        let same = |form: &&str| format!("{} == {}", form.replace('@', "$x"), form.replace('@', &format!("({x})")));
        let claims: Vec<_> = forms.iter().map(same).collect();
        let json = json!({
            "ticks": 1,
            "params": {"x": x},
            "define": {"objects": {"pawn": {}}},
            "spawns": [{"kind": "pawn", "count": "$x^2 * 4"}],
        });
        let simulation = expect(json, &claims.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(simulation.world().entities().count() as f64, x * x * 4.0);
    }
}
