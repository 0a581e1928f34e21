//! Budgets, saving, repair and explanations.

use serde_json::json;
use warband_goap::build_order::*;

use crate::simulator::{PlainGame, assert_replays};
use crate::{kingdom, opening, read, search};

#[test]
fn there_is_a_good_order_at_once_and_more_work_only_improves_it() {
    let rules = read(kingdom());
    let mut search = search(&rules, &opening(json!({"knight": 4, "soldier": 6})));
    let mut finishes = Vec::new();
    for work in [0, 10_000, 100_000, 1_000_000] {
        assert_eq!(search.advance(work), BuildStatus::Found);
        assert_replays(&rules, &search, "knights");
        finishes.push(search.finish().unwrap());
    }
    assert!(finishes.is_sorted_by(|earlier, later| earlier >= later), "{finishes:?}");
    assert!(finishes[3] < finishes[0] && finishes[0] < finishes[3] * 5 / 4, "{finishes:?}");
}

#[test]
fn slices_and_saves_do_not_change_the_search() {
    let rules = read(kingdom());
    let request = opening(json!({"knight": 3}));
    let outcome = |search: &BuildSearch| (search.order(), search.work(), search.status());
    let mut whole = search(&rules, &request);
    whole.advance(210_000);
    for slice in [7, 1000, 70_000] {
        let mut sliced = search(&rules, &request);
        while sliced.work_granted() < 70_000 {
            sliced.advance(slice);
            assert!(sliced.work() < sliced.work_granted().max(20_000) + 2000, "it overran by more than a trial");
        }
        let saved = postcard::to_extend(&(sliced.request(), sliced.work_granted()), Vec::new()).unwrap();
        let (request, work): (BuildRequest, u64) = postcard::from_bytes(&saved).unwrap();
        let mut restored = search(&rules, &request);
        restored.advance(work);
        assert_eq!(outcome(&restored), outcome(&sliced));
        for search in [&mut sliced, &mut restored] {
            search.advance(140_000);
            assert_eq!(outcome(search), outcome(&whole));
        }
    }
}

/// The figures change with the search, but must be the same on every target and in every profile.
#[test]
fn every_target_finds_the_same_order() {
    let mut search = search(&read(kingdom()), &opening(json!({"knight": 4, "soldier": 6})));
    search.advance(300_000);
    let starts: u32 = search.order().unwrap().steps.iter().map(|step| step.start).sum();
    assert_eq!((search.finish(), starts, search.work()), (Some(305), 5619, 300_041));
}

#[test]
fn a_lost_building_or_worker_is_made_good() {
    let rules = read(kingdom());
    let request = opening(json!({"knight": 3, "soldier": 3}));
    let mut search = search(&rules, &request);
    search.advance(200_000);
    let order = search.order().unwrap();
    let started = order.steps.iter().position(|step| step.product == "soldier").unwrap();
    let mut game = PlainGame::new(&rules, &request.start);
    order.steps[..started].iter().for_each(|step| drop(game.start_by(&step.product, order.finish)));
    (0..60).for_each(|_| game.tick());
    for lost in ["barracks", "mine", "peasant"] {
        let mut start = game.observe();
        start.has.insert(lost.to_owned(), u32::from(lost == "peasant"));
        start.stock.clear();
        start.stock.insert("gold".to_owned(), 10.0);
        let repaired = search.repair(start, started).unwrap();
        assert_replays(&rules, &repaired, lost);
        assert!(repaired.order().unwrap().steps.iter().any(|step| step.product == lost), "{lost}");
    }
}

#[test]
fn steps_that_the_goal_does_not_need_are_dropped_from_a_given_order() {
    let mut request = opening(json!({"farm": 1}));
    request.order = ["mine", "farm", "knight", "farm"].map(String::from).into();
    let mut search = search(&read(kingdom()), &request);
    assert_eq!(search.advance(1_000_000), BuildStatus::Soonest);
    // Three peasants gather the 10 gold that is lacking in 4 units of time.
    let farm = BuildStep { product: "farm".into(), maker: Some("peasant".into()), start: 4, finish: 24 };
    assert_eq!(search.order(), Some(BuildOrder { steps: vec![farm], finish: 24 }));
}

#[test]
fn an_unreachable_goal_is_traced_to_its_cause() {
    let explain = |start, goal| {
        let mut search = search(&read(kingdom()), &read(json!({"start": start, "goal": goal})));
        assert_eq!(search.advance(1_000_000), BuildStatus::Unreachable);
        search.explain()
    };
    assert_eq!(
        explain(json!({"has": {"peasant": 3}, "stock": {"food": 9}}), json!({"soldier": 1})),
        [
            "`soldier` needs `barracks`",
            "`barracks` needs `hall`",
            "there is too little `hall`, and nothing provides it"
        ]
    );
    assert_eq!(
        explain(json!({"has": {"hall": 1}}), json!({"peasant": 1})),
        [
            "`peasant` needs `gold`",
            "income of `gold` needs `peasant`",
            "so there must be more `peasant` before there can be more"
        ]
    );
    assert_eq!(
        explain(json!({"has": {"barracks": 1}, "stock": {"gold": 130, "food": 9}}), json!({"soldier": 3})),
        ["every order runs out of something that cannot be replaced"]
    );
}

#[test]
fn the_largest_numbers_neither_overflow_nor_hang() {
    let rules = json!({
        "resources": ["gold", "dust"],
        "income": [{"yields": {"gold": 1e6}, "at": {"bank": 10_000}}, {"yields": {"dust": 1e-6}}],
        "products": {
            "bank": {"cost": {"gold": 1_000_000_000}, "time": 2_000_000_000, "maker": "mint", "provides": {"bank": 10_000}},
            "mint": {},
            "relic": {"cost": {"dust": 1_000_000_000}, "time": u32::MAX}
        }
    });
    let finish = |goal| {
        let request =
            json!({"start": {"has": {"bank": 10_000, "mint": 1}}, "goal": goal, "order": ["bank", "bank", "bank"]});
        let mut search = search(&read(rules.clone()), &read(request));
        search.advance(100_000);
        search.finish()
    };
    assert_eq!(finish(json!({"dust": 4100, "gold": 1_000_000_000})), Some(4_100_000_000));
    assert_eq!(finish(json!({"dust": 1_000_000_000})), None);
    assert_eq!(finish(json!({"relic": 1})), None);
}

#[test]
fn a_long_order_and_a_deep_tree_are_drafted_at_once() {
    let rules = read(kingdom());
    assert_replays(&rules, &search(&rules, &opening(json!({"soldier": 500}))), "army");
    let level = |depth: u32| {
        let requires = (depth < 199).then(|| format!("{:03}", depth + 1));
        (format!("{depth:03}"), json!({"time": 2, "requires": Vec::from_iter(requires)}))
    };
    let tree = json!({"products": (0..200).map(level).collect::<serde_json::Map<_, _>>()});
    assert_eq!(search(&read(tree), &read(json!({"goal": {"000": 1}}))).finish(), Some(400));
}

/// The search lets steps overtake each other, and must report the finish of the order that comes of it.
#[test]
fn every_improvement_finishes_when_it_says() {
    // Where buildings use up workers, a step that starts sooner can make the order finish later.
    let mut rules = kingdom();
    for building in ["farm", "barracks", "stable"] {
        rules["products"][building]["uses_up"] = json!({"peasant": 1});
    }
    let rules = read(rules);
    for count in 0..48 {
        let mut search = search(&rules, &opening(json!({"knight": 1 + count % 4, "soldier": count / 4})));
        let mut checked = None;
        while search.work() < 300_000 {
            if search.finish() != checked {
                assert_replays(&rules, &search, &format!("goal {count}"));
                checked = search.finish();
            }
            search.advance(100);
        }
    }
}
