//! Random deaths, mergers and reassignments under a running chain of command.

use std::collections::HashMap;

use warband::{Config, Entity, Event, Issue, Random};
use warband_tests::{Field, Trial};

use crate::of_kind;

const SPECS: &str = r#"{
    "brains": {
        "unit": {},
        "squad": {"actions": ["drill"], "command": {
            "composition": {"tag": "unit", "count": 4, "least": 2}, "merge": "size < 2", "split": "size > 6",
            "leader": {"succession": 0.2}, "roles": {"point": {"count": 1}, "rest": {}}, "share": {}, "period": 0.3}},
        "platoon": {"command": {"composition": {"tag": "squad", "count": 2}}},
        "faction": {"think": 0.1, "actions": ["direct", "buy"],
                    "command": {"raises": ["squad", {"kind": "platoon", "limit": 1}], "period": 0.3}},
    },
    "actions": {
        "toil": {"do": {"wait": 0.25}},
        "drill": {"do": {"handler": "order", "args": {"order": "job", "role": "rest", "quorum": 1, "keep": true}}},
        "relay": {"do": {"handler": "order", "args": {"order": "letter", "wait": "settled"}}},
        "direct": {"contexts": "subordinates", "noise": 1, "claims": "attention",
                   "do": {"handler": "order", "args": {"order": "operation", "to": "target", "wait": "any"}}},
        "buy": {"channel": "economy", "contexts": "units", "noise": 1,
                "claims": {"name": "gold", "of": "self", "capacity": 3},
                "do": {"handler": "order", "args": {"order": "purchase", "to": "target", "queue": true, "wait": "none", "with_claims": true}}},
    },
    "orders": {
        "job": {"actions": ["toil"], "refuse": "roll() < 0.1", "failed": "roll() < 0.1", "period": 0.1},
        "letter": {"actions": ["toil"], "delay": 0.2},
        "purchase": {"actions": ["toil"], "expires": 0.5},
        "operation": {"actions": ["relay"], "expires": 2},
    },
}"#;

fn meddle(trial: &mut Trial) {
    let random = Random::new(trial.engine.config().seed).with(trial.engine.now().into());
    let everyone: Vec<Entity> = trial.engine.entities().collect();
    let [a, b] = [1, 2].map(|key| everyone[random.with(key).below(everyone.len() as u32) as usize]);
    let members = trial.engine.members(a).to_vec();
    // Most refusals are expected here, and must leave everything in order too.
    let _ = match random.below(14) {
        0 | 1 => trial.engine.despawn(a),
        2 | 3 => trial.engine.set_owner(a, Some(b)),
        4 => trial.engine.set_owner(a, None),
        5 => trial.engine.merge(a, b),
        6 => trial.engine.split(a, &members[..members.len() / 2]).map(drop),
        7 => trial.engine.disband(a),
        8 => trial.engine.order(&[a, b, a], "letter", Issue { queue: a < b, ..Issue::default() }).map(drop),
        9 => trial.engine.withdraw_all(a),
        10 => trial.engine.form_squad("squad", trial.engine.owner(a), &[a, b, b]).map(drop),
        _ => {
            let factions = of_kind(trial, "faction");
            let entity = trial.spawn(if factions.len() < 2 { "faction" } else { "unit" }, [random.unit() * 30.0, 0.0]);
            trial.engine.set_owner(entity, factions.get(1).copied())
        }
    };
}

fn check(trial: &Trial) {
    let engine = &trial.engine;
    let mut owners = HashMap::new();
    for owner in engine.entities() {
        engine.members(owner).iter().for_each(|&it| assert_eq!(owners.insert(it, owner), None, "{it} has two owners"));
        assert!(owner.is_games() || !engine.members(owner).is_empty(), "{owner} is an empty squad");
    }
    let superiors = |of| std::iter::successors(Some(of), |it| owners.get(it).copied());
    let mut purchases = 0;
    for entity in engine.entities() {
        assert_eq!(engine.owner(entity), owners.get(&entity).copied());
        assert!(superiors(entity).nth(owners.len() + 1).is_none(), "{entity} is in a cycle");
        for order in engine.orders(entity) {
            assert!(
                order.issuer == Entity::NONE || superiors(entity).any(|it| it == order.issuer),
                "{order:?} is orphaned"
            );
            purchases += usize::from(engine.text(order.name) == "purchase");
        }
    }
    assert!(owners.keys().all(|&member| engine.kind(member).is_some()), "a member has been despawned");
    assert_eq!(
        engine.claims().filter(|claim| claim.name == "gold").count(),
        purchases,
        "claims match orders in flight"
    );
    let open: usize = engine.entities().map(|entity| engine.orders(entity).len()).sum();
    assert_eq!(unended(trial), open, "every order that was issued is held, or has ended once");
}

fn unended(trial: &Trial) -> usize {
    let change = |(_, event): &(_, Event)| match event {
        Event::Notice(notice) if notice.what == "order_issued" => 1,
        Event::Notice(notice) if notice.what.starts_with("order_") && notice.what != "order_accepted" => -1,
        _ => 0,
    };
    trial.events.iter().map(change).sum::<isize>() as usize
}

fn army(seed: u64) -> Trial {
    let mut trial = Trial::with(SPECS, &Field::registry(), Config { seed, ..Config::default() });
    for x in [0.0, 10.0] {
        let faction = trial.spawn("faction", [x, 0.0]);
        crate::enrol(&mut trial, "unit", 18, x, faction);
    }
    trial
}

fn storm(seeds: std::ops::Range<u64>) {
    let mut ends = [0; 5];
    for seed in seeds {
        let mut trial = army(seed);
        for _ in 0..200 {
            meddle(&mut trial);
            trial.tick();
            check(&trial);
        }
        let names = ["order_done", "order_failed", "order_refused", "order_withdrawn", "order_expired"];
        ends.iter_mut().zip(names).for_each(|(count, what)| *count += trial.notices(what));
        while let Some(entity) = { trial.engine.entities().next() } {
            trial.engine.despawn(entity).unwrap();
        }
        trial.tick();
        assert_eq!((unended(&trial), trial.engine.claims().count()), (0, 0), "seed {seed}");
    }
    assert!(ends.iter().all(|&count| count > 0), "some way out was never taken: {ends:?}");
}

#[test]
fn no_unit_has_two_owners_no_order_is_orphaned_and_no_claim_leaks() {
    storm(0..25);
}

#[test]
#[ignore = "slow suite"]
fn nor_on_many_more_seeds() {
    storm(25..2000);
}

#[test]
fn a_run_restored_at_any_tick_equals_the_unbroken_one() {
    (0..3).for_each(|seed| army(seed).run_beside_restored(150, meddle));
}
