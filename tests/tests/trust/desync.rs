//! Checksums are the same everywhere, and a difference names its part and its agent.

use warband::{Difference, Entity};
use warband_sim::Engine;

use crate::{every_part, golden, run_for};

#[test]
fn every_scenario_has_its_golden_checksums() {
    let (found, golden) = (warband_golden::report(&warband_golden::bundles()), golden("checksums.txt"));
    let stored = std::fs::read_to_string(golden).unwrap();
    let changed: Vec<_> = found.lines().filter(|line| !stored.lines().any(|stored| stored == *line)).collect();
    assert!(
        changed.is_empty() && found.lines().count() == stored.lines().count(),
        "if behaviour was meant to change, run\n  \
         cargo run -q -p warband-golden --example checksums > tests/golden/checksums.txt\n{changed:#?}"
    );
}

#[test]
fn a_change_to_one_agent_is_traced_to_its_part_and_to_that_agent() {
    type Meddling = fn(&mut Engine, Entity) -> Result<(), warband::Error>;
    let simulation = run_for(&every_part(), 50);
    let ours = simulation.engine();
    let agent = ours.entities().filter(|&entity| ours.kind(entity) == Some("soldier")).nth(3).unwrap();
    let meddlings: [(&str, Meddling); 7] = [
        ("trackers", |engine, agent| engine.set_detail(agent, 2.0)),
        ("variables", |engine, agent| engine.set_variable(agent, "blows", 77.0)),
        ("kit", |engine, agent| engine.grant(agent, "enraged", 5, None)),
        ("needs", |engine, agent| engine.set_trait(agent, "zeal", 0.55)),
        ("goals", |engine, agent| engine.set_goal(agent, "supply", warband::Context::EMPTY, None)),
        ("orders", |engine, agent| engine.order(&[agent], "raid", Default::default()).map(drop)),
        ("census", |engine, agent| engine.despawn(agent)),
    ];
    assert_eq!(ours.differences(&ours.clone()), []);
    for (part, meddle) in meddlings {
        let mut theirs = ours.clone();
        meddle(&mut theirs, agent).unwrap();
        let differences = ours.differences(&theirs);
        let named = differences.iter().find(|difference| difference.part == part).unwrap();
        assert!(named.entities.contains(&agent) && (named.entities.len() == 1 || part == "orders"), "{named}");
        let by_checksum = ours.checksums().zip(theirs.checksums()).filter(|(ours, theirs)| ours != theirs);
        assert!(by_checksum.map(|(ours, _)| ours.0).eq(differences.iter().map(|difference| difference.part)));
        assert_ne!(ours.checksum(), theirs.checksum());
    }
}

#[test]
fn peers_that_are_configured_differently_are_told_so() {
    let scenario = every_part();
    let [ours, theirs] =
        [1, 2].map(|seed| Engine::new(scenario.specs().clone(), scenario.with_seed(seed).config().clone()));
    assert_eq!(ours.differences(&theirs), [Difference { part: "config", entities: vec![] }]);
    assert!(ours.entity_checksums("memroy").err().unwrap().to_string().contains("memory"));
}
