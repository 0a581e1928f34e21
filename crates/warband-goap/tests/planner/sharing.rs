//! The plan cache, and batches.

use serde_json::json;
use warband_goap::{Domain, PlanCache, Planner, Request};

use crate::definitions::domain;

fn woods() -> Domain {
    domain(json!({
        "facts": {"raining": "bool", "wood": {"min": 0, "max": 9}},
        "actions": [{"name": "chop", "effects": {"wood": {"add": 1}}}, {"name": "dance", "effects": {"raining": true}}],
    }))
}

fn wanting(domain: &Domain, wood: i64, raining: bool) -> Request {
    Request::new(domain.state([("raining", raining)]).unwrap(), domain.goal([("wood", wood)]).unwrap())
}

#[test]
fn agents_that_differ_only_in_what_does_not_matter_share_an_entry() {
    let domain = woods();
    let mut cache = PlanCache::new(&domain, 8);
    let outcome = cache.plan(&mut Planner::new(&domain), &wanting(&domain, 3, false));
    let mut other = wanting(&domain, 3, true);
    other.switch_off(domain.action("dance").unwrap());
    assert_eq!(cache.get(&other), Some(&outcome));
    other.set_cost(domain.action("chop").unwrap(), 2.0);
    assert_eq!(cache.get(&other), None);
}

#[test]
fn a_restored_cache_has_the_same_outcomes_and_evicts_in_the_same_order() {
    let domain = woods();
    let mut planner = Planner::new(&domain);
    let mut cache = PlanCache::new(&domain, 3);
    for wood in [1, 2, 3, 1, 4] {
        cache.plan(&mut planner, &wanting(&domain, wood, true));
    }
    let keys: Vec<Request> = cache.keys().cloned().collect();
    assert_eq!(keys, [3, 1, 4].map(|wood| wanting(&domain, wood, false)));
    let mut restored = PlanCache::restore(&domain, 3, &keys).unwrap();
    assert!(restored.keys().eq(&keys));
    for wood in 1..=4 {
        assert_eq!(restored.get(&wanting(&domain, wood, true)), cache.get(&wanting(&domain, wood, true)));
    }
}

#[test]
fn a_batch_answers_in_order_and_solves_equal_requests_once() {
    let domain = woods();
    let requests: Vec<Request> = (0..100).map(|agent| wanting(&domain, 1 + agent % 7, agent % 2 == 0)).collect();
    let outcomes = domain.plan_batch(&requests);
    let mut planner = Planner::new(&domain);
    assert_eq!(outcomes, requests.iter().map(|request| planner.plan(request)).collect::<Vec<_>>());
    assert!(std::ptr::eq(outcomes[0].plan().unwrap().steps(), outcomes[7].plan().unwrap().steps()));
}
