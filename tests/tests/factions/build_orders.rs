//! Wants that are to be met soonest, for which production follows a planned build order.

use warband::{Vec2, math};

use crate::production::TREE;
use crate::works::{Works, load};

const RESOURCES: &str = r#""resources": {
    "gold": {"stock": "self.gold", "workers": "worker", "sources": {"fetch": "by_tag", "tag": "mine"}, "yields": 2},
    "wood": {"stock": "self.wood", "workers": "worker", "sources": {"fetch": "by_tag", "tag": "tree"}, "yields": 2},
    "supply": {}
}"#;

fn opening(products: &str, wants: &str) -> Works {
    let mut works = Works::new(products, &format!(r#"{RESOURCES}, "wants": {{{wants}}}"#), 20.0, &["hall", "worker"]);
    ["mine", "tree"].into_iter().for_each(|kind| _ = works.add_at(kind, Vec2::new(2.5, 2.5)));
    works
}

/// The second in which there are this many of a product.
fn finish(mut works: Works, product: &str, count: usize) -> f32 {
    while works.count(product) < count {
        assert!(works.seconds() < 2000.0, "{:?}", works.made);
        works.tick();
    }
    works.seconds()
}

/// The reference is the best that a designer can do with wants, by trying every count of workers and barracks.
#[test]
fn a_soonest_want_is_met_as_soon_as_with_the_best_counts_of_workers_and_makers() {
    let timber =
        TREE.replace(r#""gold": 60"#, r#""wood": 60"#).replace(r#""gold": 50, "s"#, r#""gold": 30, "wood": 20, "s"#);
    for (products, product, count) in [(TREE, "spear", 12), (TREE, "knight", 4), (&timber, "knight", 8)] {
        let army = format!(r#""products": "{product}", "count": {count}"#);
        let by_hand = |workers: usize, barracks: usize| {
            let wants = format!(
                r#""workers": {{"products": "worker", "count": {workers}}},
                   "barracks": {{"products": "barracks", "count": {barracks}}}, "army": {{{army}}}"#
            );
            finish(opening(products, &wants), product, count)
        };
        let counts = (2..=12).flat_map(|workers| [1, 2].map(|barracks| (workers, barracks)));
        let best = counts.map(|(workers, barracks)| by_hand(workers, barracks)).fold(f32::INFINITY, math::min);
        let planned = finish(opening(products, &format!(r#""army": {{{army}, "soonest": true}}"#)), product, count);
        println!("{count} {product}: planned {planned}, best by hand {best}, no further workers {}", by_hand(1, 1));
        assert!(planned <= best, "{count} {product}: {planned} s against {best} s");
    }
}

#[test]
fn a_build_order_is_explained_survives_a_restore_and_makes_up_for_losses() {
    let mut works = opening(TREE, r#""army": {"products": "knight", "count": 2, "soonest": true}"#);
    works.run_beside_restored(10);
    let order = works.report()["build_order"].to_string();
    assert!(order.contains(r#""forge""#) && order.ends_with(r#""knight"]"#), "{order}");
    while works.count("barracks") == 0 {
        works.tick();
    }
    for lost in [works.all("barracks")[0], works.all("worker")[0]] {
        works.engine.despawn(lost).unwrap();
    }
    works.run(150, 0.0);
    assert_eq!((works.count("knight"), works.engine.claims().count()), (2, 0));
    assert!(works.report()["build_order"].is_null());
}

#[test]
fn with_no_build_order_the_want_is_served_like_any_other_and_the_explanation_says_why() {
    let production = r#""resources": {"gold": "self.gold", "supply": {}},
        "wants": {"army": {"products": "spear", "count": 4, "soonest": true}}"#;
    let mut works = Works::new(TREE, production, 50.0, &["hall", "barracks"]);
    works.run(12, 0.0);
    assert_eq!(works.count("spear"), 2);
    assert!(works.report()["no_build_order"].is_string(), "{}", works.report());

    let production = format!(r#"{RESOURCES}, "wants": {{"army": {{"products": "spear", "soonest": true}}}}"#);
    assert!(load(TREE, &production.replace(r#", "yields": 2"#, "")).unwrap_err().contains("`gold` needs `yields`"));
}

#[test]
fn a_build_order_has_no_more_workers_than_the_sources_have_room_for() {
    let resources = RESOURCES.replace(r#""yields": 2"#, r#""yields": 2, "capacity": 3"#);
    let production =
        format!(r#"{resources}, "wants": {{"army": {{"products": "spear", "count": 12, "soonest": true}}}}"#);
    let mut works = Works::new(TREE, &production, 20.0, &["hall", "worker"]);
    works.add_at("mine", Vec2::new(2.5, 2.5));
    works.run(120, 0.0);
    // One more may pay for itself by building.
    assert!(works.count("spear") == 12 && (3..=4).contains(&works.count("worker")), "{:?}", works.made);
}
