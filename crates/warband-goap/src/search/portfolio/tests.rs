//! Tests each strategy of the portfolio alone, on cases so small that the plain search would otherwise solve them
//! first.

#[path = "../../../tests/planner/families.rs"]
mod families;

use super::*;
use crate::reference::PlanningCase;
use crate::{ActionId, Outcome, Plan};

/// Solves a case with one strategy, after `rounds` of tables. Also says whether operators were fused.
fn solve(case: &PlanningCase, strategy: SearchStrategy, rounds: u32) -> (Outcome, bool) {
    let (domain, request) = case.prepare();
    let mut forward = ForwardSearch::default();
    let mut portfolio = Portfolio::default();
    let work = &mut 0;
    if domain.holds(&request.goal, &request.start) {
        return (Outcome::Found(Plan::new(&domain, &request, Default::default())), false);
    } else if !forward.task.prepare(&domain, &request, work) {
        return (Outcome::Unreachable, false);
    }
    forward.goal_count.prepare(&domain.0, &forward.task);
    let is_fused = forward.task.analyse(&domain.0, &mut portfolio.structure);
    let task = &forward.task;
    let slice = SearchSlice { stop: u64::MAX, memory: u64::MAX };
    let potentials = Potentials::new(task, &portfolio.structure, work);
    portfolio.landmarks.prepare(task, &portfolio.structure, potentials.clone());
    portfolio.tables.prepare(task, potentials);
    for round in 0..rounds {
        if round == 0 {
            portfolio.tables.begin_goal_table(task)
        } else {
            portfolio.tables.begin_round(task)
        }
        while portfolio.tables.is_building() {
            portfolio.build(task, slice, work);
        }
    }
    [&mut forward.search, &mut portfolio.search].into_iter().for_each(|search| search.start(task, 1.0));
    portfolio.run(&mut forward, strategy, slice, work);
    let operators =
        if strategy == SearchStrategy::PdbSums { &forward.search } else { &portfolio.search }.plan_backwards();
    let backwards: Vec<ActionId> = operators.flat_map(|operator| forward.task.actions_backwards(operator)).collect();
    let plan = Plan::new(&domain, &request, backwards.into_iter().rev().collect());
    (if plan.steps().is_empty() { Outcome::Unreachable } else { Outcome::Found(plan) }, is_fused)
}

fn check(seeds: u64) {
    use families::{delivery, dungeon, economy, hoard, tangle, workshop};
    let all = [
        (tangle as fn(u64) -> PlanningCase, 10),
        (economy, 1),
        (hoard, 2),
        (dungeon, 2),
        (workshop, 2),
        (|seed| delivery(seed, 4, 2), 1),
    ];
    let mut fused = 0;
    for (family, (make, times)) in all.into_iter().enumerate() {
        for (seed, case) in (0..seeds * times).map(|seed| (seed, make(seed))) {
            let (domain, _) = case.prepare();
            let cheapest = case.cheapest();
            for (strategy, rounds) in [
                (SearchStrategy::LmCut, 0),
                (SearchStrategy::PdbSums, 0),
                (SearchStrategy::PdbSums, 1 + seed as u32 % 3),
            ] {
                let (outcome, is_fused) = solve(&case, strategy, rounds);
                case.assert_outcome(
                    &domain,
                    &outcome,
                    cheapest,
                    1.0,
                    &format!("family {family}, seed {seed}, {strategy:?}, {rounds}"),
                );
                fused += u64::from(is_fused);
            }
        }
    }
    assert!(fused > seeds, "too few cases have steps that can wait");
}

#[test]
fn each_strategy_alone_finds_the_cheapest_plan() {
    check(30);
}

#[test]
#[ignore = "slow suite"]
fn each_strategy_alone_finds_the_cheapest_plan_of_many_more() {
    check(400);
}
