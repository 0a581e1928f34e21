//! Funds and unit limits, with orders in flight.

use warband::Entity;

use crate::realm::{Books, PRICE, Realm};

fn nation(kind: &str, gold: f32, limit: f32, factories: usize) -> (Realm, Entity, Vec<Entity>) {
    let mut realm = Realm::new(1);
    let nation = realm.spawn(kind, Books { gold, limit, ..Books::default() });
    let factories = (0..factories).map(|_| realm.factory(nation)).collect();
    (realm, nation, factories)
}

#[test]
fn with_a_limit_of_one_and_two_idle_factories_one_unit_is_ordered() {
    let (mut realm, nation, _) = nation("nation", 1000.0, 1.0, 2);
    realm.run(300);
    assert_eq!((realm.count("make_tank"), realm.books[nation].tanks, realm.books[nation].gold), (1, 1.0, 950.0));
}

#[test]
fn with_funds_for_one_and_two_idle_factories_one_unit_is_ordered() {
    let (mut realm, nation, _) = nation("nation", 99.0, 10.0, 2);
    realm.run(300);
    assert_eq!((realm.count("make_tank"), realm.books[nation].gold), (1, 49.0));
}

#[test]
fn with_funds_and_room_for_two_both_factories_work_at_once() {
    let (mut realm, nation, _) = nation("nation", 100.0, 2.0, 2);
    realm.run(18);
    assert_eq!((realm.count("make_tank"), realm.books[nation].tanks), (2, 0.0));
    assert_eq!((realm.claimed(nation, "funds"), realm.claimed(nation, "room")), (2.0 * PRICE, 2.0));
}

#[test]
fn the_funds_and_room_of_a_lost_factorys_order_go_to_the_next() {
    let (mut realm, nation, factories) = nation("nation", PRICE, 1.0, 2);
    realm.run(10);
    let busy = factories.into_iter().find(|&it| !realm.engine.orders(it).is_empty()).unwrap();
    realm.engine.despawn(busy).unwrap();
    realm.run(100);
    assert_eq!((realm.count("make_tank"), realm.books[nation].tanks, realm.books[nation].gold), (2, 1.0, 0.0));
}

#[test]
fn a_plan_saves_up_and_raises_the_limit_before_it_orders_a_unit() {
    let (mut realm, nation, _) = nation("builder", 0.0, 0.0, 1);
    while realm.books[nation].tanks == 0.0 && realm.engine.now() < 1000 {
        realm.books[nation].gold += 1.0;
        realm.run(1);
        assert!(realm.books[nation].gold >= 0.0);
    }
    assert_eq!(realm.started[0], "save");
    realm.started.retain(|action| action.starts_with("make"));
    assert_eq!(realm.started, ["make_depot", "make_tank"]);
}

#[test]
fn an_easy_opponent_arms_more_slowly() {
    let [hard, easy] = ["nation", "novice"].map(|kind| {
        let (mut realm, nation, _) = nation(kind, 5000.0, 100.0, 2);
        realm.run(300);
        realm.books[nation].tanks
    });
    assert!(easy > 0.0 && hard >= 2.0 * easy, "{hard} against {easy}");
}
