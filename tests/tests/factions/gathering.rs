//! How production shares out its workers, and how a whole economy stands up to losses.

use warband::space::Area;
use warband::{Config, Engine, Entity, Random, Vec2};
use warband_tests::on_threads;

use crate::production::TREE;
use crate::works::Works;

fn gathering(wants: &str) -> String {
    format!(
        r#""wants": {{{wants}}}, "resources": {{
            "gold": {{"stock": "self.gold", "workers": "worker", "capacity": 4, "sources": {{"fetch": "by_tag", "tag": "mine"}}}},
            "wood": {{"stock": "self.wood", "workers": "worker", "sources": {{"fetch": "by_tag", "tag": "tree"}}}},
            "supply": {{}}
        }}"#
    )
}

fn workers_at(works: &Works, source: Entity) -> usize {
    let orders = works.all("worker").into_iter().flat_map(|worker| works.engine.orders(worker));
    orders.filter(|order| order.context.target == source).count()
}

#[test]
fn workers_follow_the_prices_of_what_is_being_bought() {
    let products = r#"
        "spear": {"cost": {"gold": 90, "wood": 30}, "time": 1, "maker": "barracks"},
        "bow": {"cost": {"gold": 30, "wood": 90}, "time": 1, "maker": "barracks"}
    "#;
    let wants = r#""army": {"count": 999, "products": {"spear": "time < 200", "bow": "time >= 200"}}"#;
    let members = [&["barracks", "mine", "mine", "tree"][..], &["worker"; 8]].concat();
    let mut works = Works::new(products, &gathering(wants), 0.0, &members);
    works.run(400, 0.0);
    // Eight workers bring in about 18 a second, which in 200 s pays for 30 if none of it is of the wrong kind.
    let made = [works.count("spear"), works.count("bow")];
    assert!(made.iter().all(|&count| count >= 27), "{made:?}");
    assert!(works.land.gold + works.land.wood < 300.0);
}

#[test]
fn workers_fill_the_nearest_source_and_move_on_when_it_goes_or_fails_them() {
    let mut works = Works::new("", &gathering(""), 0.0, &["worker"; 5]);
    let [near, next, far] = [18.0, 22.0, 28.0].map(|x| works.add_at("mine", Vec2::new(x, 16.0)));
    works.run(2, 0.0);
    assert_eq!([near, next, far].map(|mine| workers_at(&works, mine)), [4, 1, 0]);
    works.engine.despawn(near).unwrap();
    works.run(2, 0.0);
    assert_eq!([next, far].map(|mine| workers_at(&works, mine)), [4, 1]);
    works.broken.push(next);
    works.run(15, 0.0);
    assert_eq!(workers_at(&works, far), 4);
}

#[test]
fn a_product_that_brings_income_is_bought_once_when_there_is_no_source() {
    let products = r#"
        "spear": {"cost": {"gold": 10}, "time": 1, "maker": "barracks"},
        "mine": {"cost": {"wood": 20}, "time": 5, "maker": "worker", "income": "gold"}
    "#;
    let wants = r#""army": {"products": "spear", "count": 5}"#;
    let mut works = Works::new(products, &gathering(wants), 0.0, &["barracks", "tree", "worker", "worker"]);
    works.run(60, 0.0);
    assert_eq!((works.count("mine"), works.count("spear")), (1, 5));
}

const WANTS: &str = r#"
    "hall": {"priority": 4, "products": "hall"},
    "workers": {"priority": 3, "products": "worker", "count": 6},
    "army": {"count": 6, "products": {"spear": 2, "knight": 1}}
"#;

/// Kills a member, takes its orders away, makes the game refuse its work, or blocks some ground.
fn upset(works: &mut Works, random: Random) {
    let members: Vec<_> = works.engine.members(crate::works::FACTION).to_vec();
    let member = members[random.with(1).below(members.len() as u32) as usize];
    let is_vital = matches!(works.engine.kind(member), Some("mine" | "hall"));
    match random.below(12) {
        0 if !is_vital && (works.engine.kind(member) != Some("worker") || works.count("worker") > 1) => {
            works.engine.despawn(member).unwrap();
        }
        1 => works.engine.withdraw_all(member).unwrap(),
        2 => works.broken = vec![member],
        3 => works.blocked = Area::around(works.land.positions[member], 6, 6),
        _ => {}
    }
}

/// The game panics if the faction is ever overdrawn or builds on a building.
fn survives_upsets(seeds: std::ops::Range<u64>) {
    let mut failures = 0;
    for seed in seeds.clone() {
        let mut works = Works::new(TREE, &gathering(WANTS), 50.0, &["hall", "worker", "worker", "mine", "mine"]);
        let mut restored = works.clone();
        for second in 0..120 {
            let saved = restored.engine.save();
            restored.engine = Engine::new(restored.engine.specs().clone(), Config::default());
            restored.engine.restore(&saved).unwrap();
            for it in [&mut works, &mut restored] {
                upset(it, Random::new(seed).with(second));
                // An odd number of ticks, so that the saves fall at every point between two reviews.
                (0..7).for_each(|_| it.tick());
            }
            assert_eq!(restored.engine.differences(&works.engine), [], "seed {seed}");
            let counts = [works.count("worker"), works.count("spear") + works.count("knight"), works.count("steel")];
            assert!(counts[0] <= 6 && counts[1] <= 6 && counts[2] <= 1, "seed {seed}: it has too many: {counts:?}");
        }
        failures += works.notices.iter().filter(|it| it.contains("failed")).count();
        (works.broken, works.blocked) = Default::default();
        works.run(180, 0.0);
        assert_eq!(["worker", "spear", "knight"].map(|it| works.count(it)), [6, 4, 2], "seed {seed}");
        assert_eq!(works.engine.claims().count(), 0, "seed {seed}");
    }
    assert!(failures >= seeds.count(), "only {failures} purchases were upset");
}

#[test]
fn an_economy_never_overspends_or_overbuys_and_recovers_from_every_loss() {
    survives_upsets(0..4);
}

#[test]
#[ignore = "slow suite"]
fn an_economy_never_overspends_or_overbuys_and_recovers_on_many_seeds() {
    survives_upsets(4..300);
}

#[test]
fn many_economies_are_the_same_on_any_threads() {
    let checksum = |threads| {
        let mut works = Works::new(TREE, &gathering(WANTS), 500.0, &["mine"]);
        for _ in 0..64 {
            let [faction, hall, worker] = ["faction", "hall", "worker"].map(|kind| works.add(kind));
            works.engine.set_owner(faction, None).unwrap();
            [hall, worker].into_iter().for_each(|it| works.engine.set_owner(it, Some(faction)).unwrap());
        }
        on_threads(threads, || works.run(3, 0.0));
        assert!(works.engine.claims().count() >= 128);
        works.engine.checksum()
    };
    assert_eq!(checksum(1), checksum(4));
}
