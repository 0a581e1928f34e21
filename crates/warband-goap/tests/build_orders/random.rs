//! Random small games, against a plain search of every order in the plain game.

use std::ops::Range;

use warband_core::Random;
use warband_goap::build_order::*;

use crate::search;
use crate::simulator::{PlainGame, assert_replays};

const NAMES: [&str; 4] = ["a", "b", "c", "d"];
/// Where the planner finds no order, the plain search looks this far for one.
const HORIZON: u32 = 16;

struct GameDice(Random);

impl GameDice {
    fn roll(&mut self, range: Range<u32>) -> u32 {
        self.0 = self.0.with(0);
        range.start + self.0.below(range.len() as u32)
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.roll(0..count) == 0
    }

    fn name(&mut self) -> String {
        NAMES[self.roll(0..4) as usize].to_owned()
    }

    /// One time in `count`, an entry for `name`, or for any product if that is empty.
    fn entry(&mut self, count: u32, name: &str, amount: Range<u32>) -> Option<(String, u32)> {
        let name = if name.is_empty() { self.name() } else { name.to_owned() };
        self.one_in(count).then(|| (name, self.roll(amount)))
    }

    fn names(&mut self, chances: &[u32]) -> Vec<String> {
        chances.iter().filter_map(|&count| self.entry(count, "", 0..1)).map(|entry| entry.0).collect()
    }

    fn product(&mut self, has_eggs: bool) -> BuildProductDef {
        let mut product = BuildProductDef { time: Some(self.roll(1..7)), ..Default::default() };
        let cost = [self.entry(1, "gold", 4..12), self.entry(4, "wood", 1..5), self.entry(2, "food", 1..3)];
        product.cost.extend(cost.into_iter().flatten());
        let provides = [self.entry(3, "food", 1..5), self.entry(10, "wood", 1..6), self.entry(10, "", 1..2)];
        product.provides.extend(provides.into_iter().flatten());
        product.maker.0 = self.names(&[2, 6]);
        product.requires.0 = self.names(&[4]);
        product.counts_as.0 = self.names(&[6]);
        product.occupies.extend(self.entry(8, "", 1..3));
        product.uses_up.extend(self.entry(5, "", 1..3));
        product.uses_up.extend(self.entry(2, "egg", 1..2).filter(|_| has_eggs));
        product
    }

    fn rules(&mut self) -> BuildRulesDef {
        let has_eggs = self.one_in(3);
        let mut rules = BuildRulesDef { supply: vec!["food".into()], ..Default::default() };
        rules.resources = vec!["gold".into(), "wood".into()];
        rules.products.extend(NAMES.map(|name| (name.to_owned(), self.product(has_eggs))));
        if has_eggs {
            let first_after = self.one_in(2).then_some(1);
            let spawns =
                BuildSpawnDef { product: "egg".into(), every: self.roll(2..8), up_to: self.roll(1..3), first_after };
            rules.products.get_mut("b").unwrap().spawns = Some(spawns);
            rules.products.insert("egg".into(), BuildProductDef::default());
        }
        let worker = Some("a".to_owned());
        let at = self.entry(1, "", 1..3).into_iter().collect();
        rules.income = vec![
            BuildIncomeDef {
                yields: [("wood".into(), 0.7)].into(),
                worker: worker.clone().filter(|_| self.one_in(2)),
                at,
            },
            BuildIncomeDef {
                yields: [("gold".into(), f64::from(self.roll(3..12)) / 10.0)].into(),
                worker,
                at: [].into(),
            },
        ];
        rules
    }

    fn request(&mut self) -> BuildRequest {
        let mut request = BuildRequest::default();
        request
            .start
            .stock
            .extend([("gold".into(), self.roll(0..12).into()), ("food".into(), self.roll(3..12).into())]);
        request.start.has.extend([("a".into(), self.roll(1..4)), ("b".into(), 1)]);
        request.start.has.extend(self.entry(2, "c", 1..2));
        let goal = [self.entry(1, "", 2..5), self.entry(2, "d", 1..3), self.entry(8, "gold", 10..40)];
        request.goal.extend(goal.into_iter().flatten());
        request
    }
}

/// Every game of these seeds whose rules are valid.
fn games(seeds: Range<u64>) -> impl Iterator<Item = (String, BuildRulesDef, BuildRequest)> {
    let game = |seed| {
        let mut dice = GameDice(Random::new(seed));
        (format!("seed {seed}"), dice.rules(), dice.request())
    };
    seeds.map(game).filter(|(_, rules, _)| BuildRules::new(rules).is_ok())
}

struct PlainOrderSearch<'a> {
    rules: &'a BuildRulesDef,
    request: &'a BuildRequest,
    limit: u32,
    /// The soonest finish by `limit`, and the fewest steps that reach it.
    best: Option<(u32, usize)>,
    orders_left: u32,
}

impl PlainOrderSearch<'_> {
    fn visit(&mut self, game: &PlainGame, steps: usize) {
        self.orders_left -= 1;
        let found = game.clone().finish_by(&self.request.goal, self.limit).map(|finish| (finish, steps));
        self.best = self.best.into_iter().chain(found).min();
        for (name, product) in &self.rules.products {
            let Some(latest) = product.time.and_then(|time| self.limit.checked_sub(time)) else { continue };
            let mut next = game.clone();
            if self.orders_left > 0 && next.start_by(name, latest).is_some() {
                self.visit(&next, steps + 1);
            }
        }
    }
}

fn compare_with_every_order(seeds: Range<u64>) {
    let [mut solved, mut unreachable, mut long] = [0; 3];
    for (label, rules, request) in games(seeds.clone()) {
        let mut search = search(&rules, &request);
        search.advance(200_000);
        let limit = search.finish().unwrap_or(HORIZON);
        if search.finish().is_some() {
            assert_replays(&rules, &search, &label);
        }
        let mut plain = PlainOrderSearch { rules: &rules, request: &request, limit, best: None, orders_left: 2000 };
        plain.visit(&PlainGame::new(&rules, &request.start), 0);
        if plain.orders_left == 0 {
            continue;
        }
        let ours = |search: &BuildSearch| search.order().map(|order| (order.finish, order.steps.len()));
        if plain.best.is_some() {
            assert_eq!(search.advance(50_000_000), BuildStatus::Soonest, "{label}");
        }
        assert_eq!(ours(&search), plain.best, "{label}");
        assert_eq!(search.explain().is_empty(), search.status() != BuildStatus::Unreachable, "{label}");
        solved += u64::from(plain.best.is_some());
        long += u64::from(plain.best.is_some_and(|(_, steps)| steps >= 4));
        unreachable += u64::from(search.status() == BuildStatus::Unreachable);
    }
    let count = seeds.end - seeds.start;
    assert!(solved > count / 4 && long > count / 25 && unreachable > count / 25, "{solved} {long} {unreachable}");
}

#[test]
fn small_games_get_the_soonest_of_all_orders() {
    compare_with_every_order(0..400);
}

#[test]
#[ignore = "slow"]
fn many_small_games_get_the_soonest_of_all_orders() {
    compare_with_every_order(400..20_000);
}

/// With goals too large to prove, the orders are those of the draft and of annealing.
#[test]
fn long_orders_replay_and_are_taken_up_from_any_step() {
    let mut repaired = 0;
    for (label, rules, mut request) in games(0..150) {
        request.goal.values_mut().for_each(|count| *count *= 5);
        let mut search = search(&rules, &request);
        for work in [0, 30_000] {
            search.advance(work);
            search.finish().inspect(|_| assert_replays(&rules, &search, &label));
        }
        let Some(order) = search.order() else { continue };
        let mut game = PlainGame::new(&rules, &request.start);
        for (started, step) in (1..).zip(&order.steps) {
            game.start_by(&step.product, order.finish);
            let start = game.observe();
            // A start does not say which of several spawners holds the oldest product.
            let is_exact = start.spawners.len() <= 1;
            let rest = search.repair(start, started).unwrap();
            assert_replays(&rules, &rest, &label);
            assert!(!is_exact || game.now + rest.finish().unwrap() <= order.finish, "{label}, after {started} steps");
            repaired += 1;
        }
    }
    assert!(repaired > 500, "{repaired}");
}
