//! No funds are lost, whatever happens to those who hold the orders.

use warband::{Entity, Random};

use crate::realm::{Books, PRICE, Realm};

const GOLD: f32 = 4000.0;

fn of_kind(realm: &Realm, kind: &str) -> Vec<Entity> {
    realm.engine.entities().filter(|&it| realm.engine.kind(it) == Some(kind)).collect()
}

/// One random death, birth, merger, split, reassignment, withdrawal or reload.
fn upset(realm: &mut Realm, nations: [Entity; 2], random: Random) {
    let pick = |key: u64, list: &[Entity]| list.get(random.with(key).below(list.len().max(1) as u32) as usize).copied();
    let (factories, provinces) = (of_kind(realm, "factory"), of_kind(realm, "province"));
    let owner = pick(1, &[&provinces[..], &nations].concat()).unwrap();
    let nation = pick(2, &nations);
    match (random.below(11), pick(3, &factories), pick(4, &provinces), pick(5, &provinces)) {
        (0, Some(factory), ..) => realm.engine.despawn(factory).unwrap(),
        (1, Some(factory), ..) => realm.engine.set_owner(factory, Some(owner)).unwrap(),
        (2, Some(factory), ..) => _ = realm.engine.form_squad("province", nation, &[factory]).unwrap(),
        (3, _, Some(from), Some(into)) if from != into => realm.engine.merge(from, into).unwrap(),
        (4, _, Some(province), _) => realm.engine.set_owner(province, nation).unwrap(),
        (5, _, Some(province), _) => realm.engine.disband(province).unwrap(),
        (6, _, Some(province), _) if realm.engine.members(province).len() > 1 => {
            let first = realm.engine.members(province)[0];
            realm.engine.split(province, &[first]).unwrap();
        }
        (7, Some(factory), ..) => realm.engine.withdraw_all(factory).unwrap(),
        (8, ..) => realm.engine.restore(&realm.engine.save()).unwrap(),
        _ if factories.len() < 8 => _ = realm.factory(owner),
        _ => {}
    }
}

/// What is claimed is exactly what the orders that are really held, or that wait for a factory, will cost, and it is there to be spent.
fn audit(realm: &Realm, nation: Entity, seed: u64) {
    let held = realm.engine.entities().flat_map(|it| realm.engine.orders(it)).filter(|it| it.issuer == nation).count();
    let ordering = realm.engine.running(nation).filter(|running| running.action == "order_tank").count();
    let production = realm.engine.inspect(&realm.books, nation).unwrap().remove("production").unwrap_or_default();
    let listed = |key: &str| production[key].as_array().map_or(0, Vec::len);
    let ordering = ordering.max(usize::from(listed("waiting") > 0 || listed("making") > held));
    let (claimed, Books { gold, tanks, limit, .. }) = (realm.claimed(nation, "funds"), realm.books[nation]);
    let place = format!("seed {seed}, tick {}: {claimed} claimed for {held} orders", realm.engine.now());
    assert!((held..=held + ordering).any(|orders| orders as f32 * PRICE == claimed), "{place}");
    assert_eq!(realm.claimed(nation, "room") * PRICE, claimed, "{place}");
    assert!(gold >= 0.0 && tanks <= limit, "{place}");
}

fn no_funds_are_lost(seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let mut realm = Realm::new(seed);
        let nations = [(GOLD / 4.0, 1000.0), (GOLD, 20.0)];
        let nations = nations.map(|(gold, limit)| realm.spawn("nation", Books { gold, limit, ..Books::default() }));
        for tick in 0..400 {
            if tick % 2 == 0 {
                upset(&mut realm, nations, Random::new(seed).with(tick));
            }
            realm.run(1);
            nations.iter().for_each(|&nation| audit(&realm, nation, seed));
        }
        let made: f32 = nations.iter().map(|&nation| realm.books[nation].tanks).sum();
        assert!(realm.count("make_tank") > made as usize, "seed {seed}: no order was upset");

        // In the calm that follows, one spends its last coin and the other fills its last place.
        (0..6).for_each(|index| _ = realm.factory(nations[index % 2]));
        realm.run(600);
        assert_eq!(nations.map(|it| (realm.books[it].tanks, realm.books[it].gold)), [(20.0, 0.0), (20.0, 3000.0)]);
        assert_eq!(realm.engine.claims().count(), 0, "seed {seed}");
    }
}

#[test]
fn deaths_mergers_and_reassignments_lose_no_funds() {
    no_funds_are_lost(0..6);
}

#[test]
#[ignore = "slow suite"]
fn deaths_mergers_and_reassignments_lose_no_funds_on_many_seeds() {
    no_funds_are_lost(6..1000);
}
