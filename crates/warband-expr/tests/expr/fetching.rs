//! What a `contexts` definition lists.

use serde_json::{Value as Json, json};
use warband_core::{Entity, Problems};
use warband_expr::{Context, Contexts, Fetch, Names, Scope};

use crate::village::Village;

/// Entity 0's contexts. It also checks that fetching for many agents gives each the list that it gets alone.
fn contexts(def: Json) -> Vec<Context> {
    let mut village = Village::new();
    let mut problems = Problems::default();
    let fetch =
        Fetch::compile(&serde_json::from_value(def).unwrap(), Names::AGENT, &mut village.program, &mut problems);
    assert_eq!(problems.into_vec(), []);
    let agents = [2, 4, 0].map(Entity);
    let mut together = Contexts::default();
    let mut ends = Vec::new();
    village.read(|reader| {
        fetch.run_each(reader, &agents, usize::MAX, &mut together, &mut ends);
        let alone = agents.map(|agent| {
            let mut list = Contexts::default();
            fetch.run(reader, &Scope::of(agent), &mut list);
            list.iter().collect::<Vec<_>>()
        });
        assert_eq!((together.iter().collect::<Vec<_>>(), ends[0] as usize), (alone.concat(), alone[0].len()));
        alone[2].clone()
    })
}

fn targets(def: Json) -> Vec<u64> {
    contexts(def).iter().map(|context| context.target.0).collect()
}

#[test]
fn within_where_and_nearest_narrow_a_list_in_that_order() {
    assert_eq!(targets(json!("elders")), [1, 2, 3, 4, 5]);
    assert_eq!(targets(json!({"fetch": "elders", "within": 5})), [1, 2, 4]);
    assert_eq!(targets(json!({"fetch": "elders", "where": "target.armed"})), [2, 3]);
    assert_eq!(targets(json!({"fetch": "elders", "nearest": 3})), [2, 4, 1]);
    assert_eq!(targets(json!({"fetch": "elders", "where": "target.health > 0", "nearest": 1})), [1]);
    assert_eq!(targets(json!({"fetch": "elders", "around": [8, 6], "nearest": 2})), [5, 1]);
    assert_eq!(targets(json!({"fetch": "elders", "of": "self.friend"})), [2, 3, 4, 5]);
}

#[test]
fn each_pairs_every_item_with_every_target() {
    let def = json!({"fetch": "elders", "nearest": 2, "as": "item", "each": {"fetch": "elders", "where": "target.age > item.age"}});
    let pairs: Vec<_> = contexts(def).iter().map(|context| (context.item.0, context.target.0)).collect();
    assert_eq!(pairs, [(2, 3), (2, 4), (2, 5), (4, 5)]);
}

#[test]
fn a_context_whose_computed_key_is_missing_is_dropped() {
    assert_eq!(targets(json!({"fetch": "elders", "amount": "target.health"})), [1, 3, 4, 5]);
    assert_eq!(targets(json!({"target": "self.friend"})), [1]);
}

#[test]
fn a_games_fetcher_that_clears_its_list_leaves_other_agents_lists_alone() {
    assert_eq!(targets(json!("newest")), [0; 0]);
    assert_eq!(contexts(json!({"fetch": "newest", "of": "self.friend"}))[0].amount, 0.0);
}
