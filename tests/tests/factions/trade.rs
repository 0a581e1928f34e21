//! Offers are settled in full or not at all.

use warband::{Attitude, Entity, Random};

use crate::realm::{Books, Realm};

fn seller(realm: &mut Realm, grain: f32, prices: &[f32]) -> Entity {
    let seller = realm.spawn("province", Books { grain, ..Books::default() });
    for &price in prices {
        realm.spawn("stall", Books { price, lots: 1.0, side: Some(seller), ..Books::default() });
    }
    seller
}

fn buyer(realm: &mut Realm, gold: f32) -> Entity {
    realm.spawn("importer", Books { gold, ..Books::default() })
}

fn stocks(realm: &Realm, of: Entity) -> (f32, f32) {
    (realm.books[of].gold, realm.books[of].grain)
}

#[test]
fn a_buyer_takes_the_cheapest_offer() {
    let mut realm = Realm::new(1);
    let (seller, buyer) = (seller(&mut realm, 50.0, &[18.0, 12.0, 25.0]), buyer(&mut realm, 40.0));
    realm.run(50);
    assert_eq!([stocks(&realm, buyer), stocks(&realm, seller)], [(28.0, 10.0), (12.0, 40.0)]);
}

#[test]
fn one_offer_or_one_load_of_grain_goes_to_one_of_two_buyers() {
    for (grain, prices) in [(50.0, &[15.0][..]), (19.0, &[15.0, 15.0])] {
        let mut realm = Realm::new(1);
        let seller = seller(&mut realm, grain, prices);
        let buyers = [buyer(&mut realm, 20.0), buyer(&mut realm, 20.0)];
        realm.run(100);
        let after = buyers.map(|buyer| stocks(&realm, buyer));
        assert!(after.contains(&(5.0, 10.0)) && after.contains(&(20.0, 0.0)), "{after:?}");
        assert_eq!(stocks(&realm, seller), (15.0, grain - 10.0));
    }
}

#[test]
fn a_refused_trade_holds_nothing_back_and_is_tried_again() {
    let mut realm = Realm::new(1);
    let (_, buyer) = (seller(&mut realm, 10.0, &[15.0]), buyer(&mut realm, 20.0));
    realm.refuses = true;
    realm.run(3);
    assert_eq!((realm.count("buy"), realm.engine.claims().count(), stocks(&realm, buyer)), (1, 0, (20.0, 0.0)));
    realm.refuses = false;
    realm.run(200);
    assert_eq!(stocks(&realm, buyer), (5.0, 10.0));
}

#[test]
fn enemies_do_not_trade() {
    let mut realm = Realm::new(1);
    let (seller, buyer) = (seller(&mut realm, 10.0, &[15.0]), buyer(&mut realm, 20.0));
    realm.engine.set_sides(seller, buyer, Attitude::Hostile).unwrap();
    realm.run(50);
    assert_eq!(stocks(&realm, buyer), (20.0, 0.0));
}

#[test]
fn in_a_crowded_market_nobody_is_overdrawn_and_no_lot_is_sold_twice() {
    let mut trades = 0;
    for seed in 0..20 {
        let draw = |key: u64, most| Random::new(seed).with(key).below(most) as f32;
        let mut realm = Realm::new(seed);
        for key in 0..3 {
            seller(&mut realm, draw(key, 30), &[10.0 + draw(10 + key, 12), 10.0 + draw(20 + key, 12), 20.0]);
        }
        (0..8).for_each(|key| _ = buyer(&mut realm, draw(30 + key, 50)));
        for _ in 0..60 {
            realm.run(1);
            assert!(realm.books.iter().all(|it| it.gold >= 0.0 && it.grain >= 0.0 && it.lots >= 0.0), "seed {seed}");
        }
        trades += realm.count("buy");
    }
    assert!(trades > 20, "only {trades} trades");
}
