//! Each heavy method alone, on cases so small that lighter ones would otherwise settle them first.

#[path = "../../../tests/planner/families.rs"]
mod families;

use super::*;
use crate::reference::Case;
use crate::{ActionId, Outcome, Plan};

/// Solves a case in one lane, after `rounds` of tables. Also says whether operators were fused.
fn solve(case: &Case, lane: Lane, rounds: u32) -> (Outcome, bool) {
    let (domain, request) = case.prepare();
    let (mut light, mut heavy, work) = (Light::default(), Heavy::default(), &mut 0);
    if domain.holds(&request.goal, &request.start) {
        return (Outcome::Found(Plan::new(&domain, &request, Default::default())), false);
    } else if !light.task.prepare(&domain, &request, work) {
        return (Outcome::Unreachable, false);
    }
    light.goal_count.prepare(&domain.0, &light.task);
    let is_fused = light.task.analyse(&domain.0, &mut heavy.outline);
    let (task, leg) = (&light.task, Leg { stop: u64::MAX, memory: u64::MAX });
    let prices = Prices::new(task, &heavy.outline, work);
    heavy.landmarks.prepare(task, &heavy.outline, prices.clone());
    heavy.tables.prepare(task, prices);
    for round in 0..rounds {
        if round == 0 {
            heavy.tables.begin_sketch(task)
        } else {
            heavy.tables.begin_round(task)
        }
        while heavy.tables.is_building() {
            heavy.build(task, leg, work);
        }
    }
    [&mut light.search, &mut heavy.search].into_iter().for_each(|search| search.start(task, 1.0));
    heavy.run(&mut light, lane, leg, work);
    let operators = if lane == Lane::Tables { &light.search } else { &heavy.search }.plan_backwards();
    let backwards: Vec<ActionId> = operators.flat_map(|operator| light.task.actions_backwards(operator)).collect();
    let plan = Plan::new(&domain, &request, backwards.into_iter().rev().collect());
    (if plan.steps().is_empty() { Outcome::Unreachable } else { Outcome::Found(plan) }, is_fused)
}

fn check(seeds: u64) {
    use families::{delivery, dungeon, economy, hoard, tangle, workshop};
    let all = [
        (tangle as fn(u64) -> Case, 10),
        (economy, 1),
        (hoard, 2),
        (dungeon, 2),
        (workshop, 2),
        (|seed| delivery(seed, 4, 2), 1),
    ];
    let mut fused = 0;
    for (family, (make, times)) in all.into_iter().enumerate() {
        for (seed, case) in (0..seeds * times).map(|seed| (seed, make(seed))) {
            let ((domain, _), cheapest) = (case.prepare(), case.cheapest());
            for (lane, rounds) in [(Lane::Landmarks, 0), (Lane::Tables, 0), (Lane::Tables, 1 + seed as u32 % 3)] {
                let (outcome, is_fused) = solve(&case, lane, rounds);
                case.judge(
                    &domain,
                    &outcome,
                    cheapest,
                    1.0,
                    &format!("family {family}, seed {seed}, {lane:?}, {rounds}"),
                );
                fused += u64::from(is_fused);
            }
        }
    }
    assert!(fused > seeds, "too few cases have steps that can wait");
}

#[test]
fn each_lane_alone_finds_the_cheapest_plan() {
    check(30);
}

#[test]
#[ignore = "slow suite"]
fn each_lane_alone_finds_the_cheapest_plan_of_many_more() {
    check(400);
}
