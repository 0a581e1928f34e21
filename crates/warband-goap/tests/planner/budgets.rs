//! Budgets, pauses and sizes.

use warband_goap::{
    ActionDef, Budget, Condition, Domain, DomainDef, FactDef, Limit, Outcome, Planner, Request, Search,
};

use crate::families::{delivery, economy};

#[test]
fn each_budget_ends_a_hard_search_and_says_which_it_was() {
    let (domain, request) = delivery(1, 12, 14).prepare();
    let mut planner = Planner::new(&domain);
    let little_work = request.clone().with_budget(Budget { work: 50_000, ..Budget::default() });
    assert_eq!(planner.plan(&little_work), Outcome::OutOfBudget(Limit::Work));
    assert!((50_000..55_000).contains(&planner.work()));
    let little_memory = request.with_budget(Budget { memory: 100_000, ..Budget::default() });
    assert_eq!(planner.plan(&little_memory), Outcome::OutOfBudget(Limit::Memory));
}

#[test]
fn scarce_memory_never_turns_into_a_wrong_answer() {
    let mut found = 0;
    for seed in 0..12 {
        let case = delivery(seed, 6, 4);
        let (domain, request) = case.prepare();
        let cheapest = Planner::new(&domain).plan(&request).plan().map(|plan| plan.cost());
        for memory in (0..8).map(|doublings| 2000 << doublings) {
            let outcome = Planner::new(&domain).plan(&request.clone().with_budget(Budget { memory, ..request.budget }));
            if outcome != Outcome::OutOfBudget(Limit::Memory) {
                case.assert_outcome(&domain, &outcome, cheapest, 1.0, &format!("seed {seed}, {memory} bytes"));
                found += 1;
            }
        }
    }
    assert!((12..80).contains(&found), "{found}");
}

#[test]
fn no_step_is_long_even_while_tables_are_built() {
    let (domain, request) = delivery(1, 12, 14).prepare();
    let mut search = Search::new(&domain, request.with_budget(Budget { work: 5_000_000, ..Budget::default() }));
    let longest = std::iter::from_fn(|| Some(search.advance(1)).filter(|&spent| spent > 0)).max();
    assert!(longest.unwrap() < 5_000, "{longest:?}");
}

#[test]
fn a_search_resumed_from_its_saved_request_and_work_goes_on_alike() {
    fn is_send<T: Send + Clone>(_: &T) {}
    for seed in 0..6 {
        let (domain, request) = economy(seed).prepare();
        let mut unbroken = Search::new(&domain, request);
        is_send(&unbroken);
        while unbroken.advance(1500) > 0 {
            let saved = postcard::to_stdvec(&(unbroken.request(), unbroken.work())).unwrap();
            let (request, work): (Request, u64) = postcard::from_bytes(&saved).unwrap();
            domain.check(&request).unwrap();
            let resumed = Search::resume(&domain, request, work);
            assert_eq!((resumed.work(), resumed.expanded()), (unbroken.work(), unbroken.expanded()));
            assert_eq!(resumed.outcome(), unbroken.outcome());
        }
    }
}

#[test]
fn a_damaged_request_is_refused_or_solved_but_never_panics() {
    let (domain, mut request) = economy(1).prepare();
    request.set_cost(domain.actions().last().unwrap(), 7.5);
    let saved = postcard::to_stdvec(&request).unwrap();
    let mut refused = 0;
    for bit in 0..saved.len() * 8 {
        let mut bytes = saved.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        let Ok(request) = postcard::from_bytes::<Request>(&bytes) else { continue };
        match domain.check(&request) {
            Ok(()) => drop(Planner::new(&domain).plan(&request)),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 10);
}

#[test]
fn a_chain_of_thousands_of_facts_is_planned_step_by_step() {
    let link = |number: usize| format!("link{number}");
    let mut definition = DomainDef::default().fact(link(0), FactDef::Flag);
    for number in 1..=2000 {
        let forge = ActionDef::new(link(number)).needs(link(number - 1), true).sets(link(number), true);
        definition = definition.fact(link(number), FactDef::Flag).action(forge);
    }
    let domain = Domain::new(&definition).unwrap();
    let request = Request::new(domain.state([(link(0), true)]).unwrap(), domain.goal([(link(2000), true)]).unwrap());
    assert_eq!(Planner::new(&domain).plan(&request).plan().unwrap().steps(), domain.actions().collect::<Vec<_>>());
}

#[test]
fn several_large_counters_take_work_in_proportion_to_the_plan() {
    let goods = ["wood", "stone", "gold", "food"];
    let gather = |domain: DomainDef, good: &str| {
        domain
            .fact(good, FactDef::counter(0, 1_000_000))
            .action(ActionDef::new(good).cost(2.0).needs("at", good).adds(good, 3))
    };
    let walk = ActionDef::new("go to <place>").cost(5.0).for_each("place", "at").sets("at", "<place>");
    let map = DomainDef::default().fact("at", FactDef::symbol(goods)).action(walk);
    let domain = Domain::new(&goods.into_iter().fold(map, gather)).unwrap();
    let goal = domain.goal(goods.map(|good| (good, Condition::at_least(1000)))).unwrap();
    let request =
        Request::new(domain.default_state(), goal).with_budget(Budget { work: 2_000_000, ..Budget::default() });
    assert_eq!(
        Planner::new(&domain).plan(&request).plan().map(|plan| plan.cost()),
        Some(4.0 * 334.0 * 2.0 + 3.0 * 5.0)
    );
}

#[test]
fn costs_of_wildly_different_sizes_still_give_the_cheapest_plan() {
    let definition = DomainDef::default()
        .fact("done", FactDef::Flag)
        .action(ActionDef::new("ruinous").cost(f64::MAX).sets("done", true))
        .action(ActionDef::new("small").cost(2e-12).sets("done", true))
        .action(ActionDef::new("smaller").cost(1e-12).sets("done", true));
    let domain = Domain::new(&definition).unwrap();
    let request = Request::new(domain.default_state(), domain.goal([("done", true)]).unwrap());
    assert_eq!(Planner::new(&domain).plan(&request).plan().unwrap().cost(), 1e-12);
}
