//! What production buys, and when.

use warband::space::{Area, Cell};
use warband::{Recipe, Vec2};

use crate::works::{Works, load};

pub(crate) const TREE: &str = r#"
    "worker": {"cost": {"gold": 20, "supply": 1}, "time": 4, "maker": "hall"},
    "hall": {"cost": {"gold": 200}, "time": 20, "maker": "worker", "provides": {"supply": 6}, "site": {"size": 3}},
    "farm": {"cost": {"gold": 30}, "time": 6, "maker": "worker", "provides": {"supply": 4}, "site": {}},
    "barracks": {"cost": {"gold": 60}, "time": 10, "maker": "worker", "site": {}},
    "forge": {"cost": {"gold": 50}, "time": 10, "maker": "worker", "requires": "barracks", "site": {}},
    "steel": {"cost": {"gold": 40}, "time": 20, "maker": "forge"},
    "spear": {"cost": {"gold": 25, "supply": 1}, "time": 4, "maker": "barracks"},
    "knight": {"cost": {"gold": 50, "supply": 2}, "time": 5, "maker": "barracks", "requires": "steel"}
"#;

pub(crate) fn wanting(wants: &str) -> String {
    format!(r#""resources": {{"gold": "self.gold", "wood": "self.wood", "supply": {{}}}}, "wants": {{{wants}}}"#)
}

#[test]
fn a_tech_tree_is_climbed_with_nothing_spare_and_no_time_lost() {
    let mut works = Works::new(TREE, &wanting(r#""army": {"products": "knight"}"#), 1000.0, &["hall", "worker"]);
    works.run(90, 0.0);
    let made: Vec<_> = works.made.iter().map(|(name, _)| name.as_str()).collect();
    assert_eq!((made, works.land.gold), (vec!["barracks", "forge", "steel", "knight"], 800.0));
    // The four take 45 s one after another.
    assert!((45.0..48.0).contains(&works.times("knight")[0]), "{:?}", works.made);
}

#[test]
fn supply_is_built_ahead_so_that_no_maker_waits_and_none_is_built_to_spare() {
    let wants = wanting(r#""army": {"products": "spear", "count": 24}"#);
    let mut works = Works::new(TREE, &wants, 5000.0, &["hall", "hall", "worker", "worker", "barracks", "barracks"]);
    works.run(90, 0.0);
    // 26 of supply take four farms beside the halls, and each barracks has twelve spears of 4 s to make.
    assert_eq!((works.count("spear"), works.count("farm")), (24, 4));
    assert!(works.times("spear")[23] < 12.0 * 4.5, "{:?}", works.made);
}

#[test]
fn lost_supply_is_rebuilt_by_all_builders_at_once() {
    let members = [&["barracks"][..], &["worker"; 6], &["spear"; 16]].concat();
    let mut works = Works::new(TREE, &wanting(r#""army": {"products": "spear", "count": 17}"#), 500.0, &members);
    works.run(13, 0.0);
    assert_eq!((works.count("farm"), works.count("spear")), (6, 17));
}

const RIVALS: &str = r#"
    "keep": {"cost": {"gold": 200}, "time": 30, "maker": "hall"},
    "spear": {"cost": {"gold": 30}, "time": 2, "maker": "barracks"},
    "bow": {"cost": {"wood": 10}, "time": 2, "maker": "forge"}
"#;
const KEEPS_FIRST: &str = r#"
    "spears": {"products": "spear", "count": 99},
    "bows": {"products": "bow", "count": 99},
    "keeps": {"priority": 2, "products": "keep", "count": 2}
"#;

#[test]
fn loads_of_income_are_saved_for_the_top_want_while_another_resource_is_spent() {
    for every in [1, 8, 25] {
        let mut works = Works::new(RIVALS, &wanting(KEEPS_FIRST), 0.0, &["hall", "barracks", "forge"]);
        works.land.wood = 30.0;
        for _ in 0..10 {
            works.run(every, 0.0);
            assert_eq!(works.report()["saving_for"], "keep");
            works.land.gold += 20.0;
        }
        works.run(32, 0.0);
        assert_eq!(["keep", "spear", "bow"].map(|it| works.count(it)), [1, 0, 3], "a load every {every} s");
    }
}

#[test]
fn a_surplus_is_spent_while_the_top_wants_maker_is_busy_and_delays_it_not_at_all() {
    let mut works = Works::new(RIVALS, &wanting(KEEPS_FIRST), 300.0, &["hall", "barracks"]);
    works.run(62, 10.0);
    assert_eq!(works.count("keep"), 2);
    // By the 30th second there has been 600 of gold, and the keeps take 400.
    assert!(works.times("spear").iter().filter(|&&it| it < 33.0).count() >= 6, "{:?}", works.made);
}

#[test]
fn savings_that_can_never_be_enough_go_to_lesser_wants() {
    let mut works = Works::new(RIVALS, &wanting(KEEPS_FIRST), 100.0, &["hall", "barracks"]);
    works.run(45, 0.0);
    assert_eq!(works.count("spear"), 3);
    assert_eq!(works.report()["waiting"][0]["waits_on"], "`gold`, of which none is coming in");
    assert_eq!(works.notices.iter().filter(|it| *it == "production_stalled keep").count(), 1);
}

#[test]
fn a_product_that_must_wait_keeps_its_share_of_the_army() {
    for (shares, expected) in
        [("1, \"knight\": 3", (2, 6)), ("1, \"knight\": 99", (0, 8)), ("1, \"knight\": 0", (8, 0))]
    {
        let wants = wanting(&format!(r#""army": {{"count": 8, "products": {{"spear": {shares}}}}}"#));
        let mut works = Works::new(TREE, &wants, 5000.0, &["hall", "worker", "barracks", "barracks"]);
        works.run(90, 0.0);
        assert_eq!((works.count("spear"), works.count("knight")), expected);
    }
}

#[test]
fn a_maker_that_is_used_up_is_replaced_and_an_upgrade_still_counts() {
    let products = r#"
        "larva": {"time": 1, "maker": "hall"},
        "spear": {"cost": {"gold": 10}, "time": 3, "maker": "larva", "uses_up": true},
        "hall": {"cost": {"gold": 100}, "time": 1, "maker": "worker"},
        "keep": {"cost": {"gold": 50}, "time": 5, "maker": "hall", "uses_up": true}
    "#;
    let wants =
        r#""keep": {"products": "keep"}, "hall": {"products": "hall"}, "army": {"products": "spear", "count": 4}"#;
    let mut works = Works::new(products, &wanting(wants), 500.0, &["hall", "worker", "larva"]);
    works.run(40, 0.0);
    assert_eq!(["keep", "hall", "spear", "larva"].map(|it| works.count(it)), [1, 0, 4, 0]);
    assert!(!works.notices.iter().any(|it| it.contains("failed")), "{:?}", works.notices);
}

#[test]
fn a_lost_builder_a_refusing_one_and_a_blocked_site_each_cost_one_attempt() {
    for upset in 0..3 {
        let wants = wanting(r#""barracks": {"products": "barracks"}"#);
        let mut works = Works::new(TREE, &wants, 60.0, &["worker", "worker"]);
        works.run(3, 0.0);
        let builder = works.all("worker")[0];
        let site = works.engine.orders(builder)[0].context.place;
        match upset {
            0 => works.engine.despawn(builder).unwrap(),
            1 => works.broken.push(builder),
            _ => works.blocked = Area::around(site, 2, 2),
        }
        works.run(25, 0.0);
        let outcomes: Vec<_> = works.notices.iter().filter(|it| !it.contains("started")).collect();
        assert_eq!(outcomes, ["production_failed barracks", "production_done barracks"], "upset {upset}");
        assert_eq!((works.land.gold, works.engine.claims().count()), (0.0, 0));
    }
}

#[test]
fn makers_that_are_called_away_do_not_pause_their_product() {
    let mut works = Works::new(TREE, &wanting(r#""farm": {"products": "farm"}"#), 30.0, &["worker"; 12]);
    for round in 0..10 {
        works.run(2, 0.0);
        let builder = works.all("worker").into_iter().find(|&it| !works.engine.orders(it).is_empty());
        works.engine.withdraw_all(builder.unwrap_or_else(|| panic!("nobody builds in round {round}"))).unwrap();
    }
    works.run(15, 0.0);
    assert_eq!((works.count("farm"), works.land.gold), (1, 0.0));
}

#[test]
fn a_product_that_always_fails_is_tried_ever_more_rarely_and_holds_nothing_back() {
    let mut works = Works::new(&RIVALS.replace("30,", "1,"), &wanting(KEEPS_FIRST), 220.0, &["hall", "barracks"]);
    works.broken = works.all("hall");
    works.run(20, 0.0);
    assert!(works.count("spear") > 0);
    works.land.gold += 10_000.0;
    works.run(300, 0.0);
    assert!(works.notices.iter().filter(|it| *it == "production_failed keep").count() < 16);
}

#[test]
fn buildings_fill_the_map_without_cutting_any_cell_off() {
    let products = r#""farm": {"time": 1, "maker": "worker", "site": {"size": 3, "range": 32}}"#;
    let mut works =
        Works::new(products, &wanting(r#""farms": {"products": "farm", "count": 999}"#), 0.0, &["worker"; 5]);
    works.run(30, 0.0);
    let ground = works.engine.map().unwrap().foot();
    let open: Vec<_> = ground.area().cells().filter(|&cell| ground.is_open(cell)).map(Cell::centre).collect();
    assert!(works.count("farm") > 35 && open.iter().all(|&it| ground.connected(it, Vec2::new(0.5, 0.5))));
    assert_eq!(works.report()["waiting"][0]["waits_on"], "a site: none is free and within a maker's reach");
}

#[test]
fn an_explanation_says_what_is_saved_for_and_what_each_purchase_waits_on() {
    let mut works =
        Works::new(TREE, &wanting(r#""army": {"products": "knight"}"#), 70.0, &["hall", "worker", "worker"]);
    works.run(12, 0.0);
    let text = works.engine.explain(&works.land, crate::works::FACTION).unwrap().to_string();
    for part in
        ["saving_for: forge", "waits_on 40 more `gold`", "`forge`, which makes it", "`steel`, which it requires"]
    {
        assert!(text.contains(part), "{part} is not in:\n{text}");
    }
    works.all("worker").into_iter().chain(works.all("hall")).for_each(|it| works.engine.despawn(it).unwrap());
    let waiting = works.report()["waiting"].to_string();
    assert!(waiting.contains("there is no `worker`, and none can be bought"), "{waiting}");
}

#[test]
fn a_recipe_from_the_game_is_followed_after_a_restore_and_a_reload() {
    let production = wanting(r#""army": {"products": "spear", "count": 9}"#);
    let mut works = Works::new(r#""spear": {}"#, &production, 25.0, &["forge"; 3]);
    works.run(2, 0.0);
    assert_eq!(works.report()["waiting"][0]["waits_on"], "a `maker`: none is named");
    let recipe =
        Recipe { cost: [("gold".into(), 10.0)].into(), time: 7.0, maker: ["forge"].into(), ..Recipe::default() };
    works.engine.set_product("spear", &recipe).unwrap();
    works.engine.restore(&works.engine.save()).unwrap();
    works.engine.reload(load(r#""bow": {}, "spear": {}"#, &production).unwrap()).unwrap();
    works.run(7, 0.0);
    assert_eq!(works.engine.claims().map(|claim| claim.amount).collect::<Vec<_>>(), [10.0, 10.0]);

    let error = |product, recipe| works.engine.clone().set_product(product, recipe).unwrap_err().to_string();
    assert!(error("spaer", &recipe).contains("did you mean `spear`"));
    let recipe = Recipe { time: f32::NAN, ..recipe.clone() };
    assert!(error("spear", &recipe).contains("time"));
}

#[test]
fn a_reload_withdraws_the_purchases_of_what_has_gone_and_keeps_the_rest() {
    let mut works = Works::new(RIVALS, &wanting(KEEPS_FIRST), 430.0, &["hall", "barracks"]);
    works.run(1, 0.0);
    assert_eq!(works.engine.claims().count(), 2);
    let spears = r#""spear": {"cost": {"gold": 30}, "time": 2, "maker": "barracks"}"#;
    works.engine.reload(load(spears, &wanting(r#""spears": {"products": "spear", "count": 3}"#)).unwrap()).unwrap();
    works.run(40, 0.0);
    assert_eq!((works.count("keep"), works.count("spear"), works.land.gold), (0, 3, 340.0));
    assert_eq!(works.engine.claims().count(), 0);
}

#[test]
fn mistakes_in_products_and_wants_are_errors() {
    for (products, wants, expected) in [
        (r#""spear": {"cost": {"glod": 1}}"#, "", "did you mean `gold`"),
        (r#""spear": {"cost": {"gold": -1}}"#, "", "`gold`"),
        (r#""spear": {"maker": "baracks"}"#, "", "did you mean `barracks`"),
        (r#""spear": {"requires": "steel"}"#, "", "unknown product `steel`"),
        (r#""magic": {}"#, "", "nothing tells how many of `magic`"),
        (r#""spear": {}"#, r#""army": {"products": "speer"}"#, "did you mean `spear`"),
        (r#""spear": {}"#, r#""army": {"products": {}}"#, "at least one product"),
    ] {
        let errors = load(products, &wanting(wants)).unwrap_err();
        assert!(errors.contains(expected), "{errors}");
    }
    assert!(load("", r#""resources": {"gold": {"workers": "worker"}}"#).unwrap_err().contains("needs `stock`"));
}
