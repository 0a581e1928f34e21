//! Random domains, against `pathfinding::dijkstra`.

use std::ops::Range;

use warband_goap::{ActionId, Outcome, Planner, Search};

use crate::families::{CaseRng, delivery, dungeon, economy, hoard, tangle, workshop};
use crate::reference::PlanningCase;

/// Checks the cheapest plan, a bounded one, and the same in slices from a search that has served other domains.
fn check(family: impl Fn(u64) -> PlanningCase, seeds: Range<u64>) {
    let (mut search, mut found) = (None, 0);
    for seed in seeds.clone() {
        let case = family(seed);
        let label = format!("seed {seed}");
        let (domain, request) = case.prepare();
        let cheapest = case.cheapest();
        let mut planner = Planner::new(&domain);
        for factor in [1.0, 1.25, 3.0] {
            let request = request.clone().with_factor(factor);
            let outcome = planner.plan(&request);
            case.assert_outcome(&domain, &outcome, cheapest, factor, &label);
            let search = search.get_or_insert_with(|| Search::new(&domain, request.clone()));
            search.restart(&domain, domain.narrow(&request));
            while search.advance(1 + seed % 97) > 0 {}
            assert_eq!((search.outcome(), search.work()), (Some(&outcome), planner.work()), "{label}");
        }
        assert_eq!(domain.explain(&request).is_some(), cheapest.is_none(), "{label}");
        found += u64::from(cheapest.is_some());
    }
    assert!(found * 4 > seeds.end - seeds.start, "too few cases have a plan to test anything");
}

#[test]
fn tangled_domains_get_the_cheapest_plan_however_sliced() {
    check(tangle, 0..600);
}

#[test]
fn economies_get_the_cheapest_plan_however_sliced() {
    check(economy, 0..30);
    check(hoard, 0..30);
}

#[test]
fn deliveries_get_the_cheapest_plan_however_sliced() {
    check(|seed| delivery(seed, 5, 3), 0..16);
}

#[test]
fn dungeons_and_workshops_get_the_cheapest_plan_however_sliced() {
    check(dungeon, 0..60);
    check(workshop, 0..120);
}

#[test]
#[ignore = "slow suite"]
fn many_more_domains_get_the_cheapest_plan() {
    check(tangle, 600..10_000);
    check(economy, 30..400);
    check(hoard, 30..400);
    check(dungeon, 60..2000);
    check(workshop, 120..4000);
    check(|seed| delivery(seed, 5, 4), 16..60);
}

#[test]
fn a_requests_costs_and_switches_act_as_if_declared() {
    for seed in 0..400 {
        let mut case = tangle(seed);
        let mut rng = CaseRng(!seed);
        let (domain, mut request) = case.prepare();
        let mut ids = (0..).map(ActionId);
        case.definition.actions.retain_mut(|action| {
            let id = ids.next().unwrap();
            let cost = rng.roll(0, 24) as f64 / 4.0;
            if rng.one_in(2) {
                request.set_cost(id, cost);
                action.cost = action.cost.max(cost);
            }
            let is_off = rng.one_in(6);
            is_off.then(|| request.switch_off(id));
            !is_off
        });
        let mut planner = Planner::new(&domain);
        let (outcome, work): (Outcome, u64) = (planner.plan(&request), planner.work());
        case.assert_outcome(&domain, &outcome, case.cheapest(), 1.0, &format!("seed {seed}"));
        assert_eq!((planner.plan(&domain.narrow(&request)), planner.work()), (outcome, work), "seed {seed}");
        assert_eq!(domain.narrow(&domain.narrow(&request)), domain.narrow(&request), "seed {seed}");
    }
}
