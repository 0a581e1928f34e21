//! The scorer's heap allocations.

use serde_json::json;
use warband_core::{Entity, Random};
use warband_utility::{Exclusion, ExtraCandidate, Round, Scorer, TemplateId};

use crate::arena::{Arena, ArenaGame, agents};
use crate::random_specs::SpecRng;

#[test]
fn a_warm_scorer_allocates_nothing() {
    let mut rng = SpecRng(Random::new(5));
    let defs = (0..40).map(|index| rng.template(index % 2 == 0, &[1.0, 2.0])).collect();
    let arena = Arena::new(ArenaGame::random(700, rng.0), defs);
    let mut scorer = Scorer::default();
    let bars = [Exclusion { row: 3, template: TemplateId(1), context: None }];
    let extras = [ExtraCandidate { row: 5, template: TemplateId(2), priority: 6.0, context: Entity(1).into() }];
    let round = Round { agents: &agents(700), bars: &bars, extras: &extras };
    for set in [arena.set(0.0), arena.set(0.3)] {
        arena.read(|reader| {
            let mut decide =
                || allocation_counter::measure(|| _ = scorer.decide(&set, &arena.templates, reader, round));
            assert!(decide().count_total > 0);
            assert_eq!(decide().count_total, 0);
        });
    }
}

#[test]
fn lists_of_a_million_take_the_memory_of_one_list_however_many_agents_and_factors() {
    let considerations = ["target.a ?? 0.5", "distance(target) ?? 0.5", "target.b ?? 0.5"];
    let template = |priority| json!({"priority": priority, "contexts": "million", "considerations": considerations});
    let arena = Arena::new(ArenaGame::with(&[0.0; 3]), json!([template(2), template(1)]));
    let heap =
        allocation_counter::measure(|| assert!(arena.decide(0.0, Round::of(&agents(3))).iter().all(Option::is_some)));
    assert!(heap.bytes_max < 14_000_000, "{} bytes, for lists of 8,000,000", heap.bytes_max);
}
