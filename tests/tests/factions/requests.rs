//! Purchases that actions ask production for.

use crate::production::{TREE, wanting};
use crate::works::{FACTION, Works, load_faction};

/// A faction with these wants, whose whole life is to buy some products one after another and then wait.
fn scripted(list: &[&str], until: &str, wants: &str, gold: f32, members: &[&str]) -> Works {
    let buy =
        |name| format!(r#"{{"handler": "production.purchase", "args": {{"product": "{name}", "until": "{until}"}}}}"#);
    let steps = list.iter().map(buy).collect::<Vec<_>>().join(", ");
    let faction = format!(r#""production": {{{}}}, "do": [{steps}, "wait"]"#, wanting(wants));
    Works::of(load_faction(TREE, &faction), gold, members)
}

#[test]
fn a_list_of_purchases_is_bought_in_order_with_its_prerequisites_and_before_any_want() {
    let workers = r#""workers": {"products": "worker", "count": 99}"#;
    for (list, wants, gold) in [(&["spear"][..], workers, 85.0), (&["spear", "forge"], "", 135.0)] {
        let mut works = scripted(list, "ordered", wants, gold, &["hall", "worker"]);
        works.run_beside_restored(30);
        let made: Vec<_> = works.made.iter().map(|(name, _)| name.as_str()).collect();
        assert_eq!((made, works.land.gold, works.engine.claims().count()), ([&["barracks"], list].concat(), 0.0, 0));
    }
}

#[test]
fn a_call_is_done_at_the_stage_that_it_names() {
    let third_farm = |until| {
        let mut works = scripted(&["farm"; 3], until, "", 90.0, &["worker"; 3]);
        works.run(25, 0.0);
        works.times("farm")[2]
    };
    // A farm takes 6 s.
    assert!(third_farm("queued") < 8.0 && third_farm("ordered") < 8.0 && third_farm("made") > 18.0);
}

#[test]
fn an_explanation_says_what_a_call_saves_for_and_a_call_that_cannot_be_served_says_why() {
    let mut works = scripted(&["barracks"], "made", "", 20.0, &["worker"]);
    works.run(2, 0.0);
    assert_eq!(works.report()["saving_for"], "barracks");
    works.engine.despawn(works.all("worker")[0]).unwrap();
    works.run(2, 0.0);
    assert_eq!(works.engine.failures(FACTION)[0].why, "there is no maker, and none can be bought");
}

#[test]
fn a_call_that_does_not_say_what_to_buy_is_an_error() {
    for args in [r#""order": "produce""#, r#""product": "farm", "maker": "hall""#, ""] {
        let faction = format!(
            r#""production": {{{}}}, "do": {{"handler": "production.purchase", "args": {{{args}}}}}"#,
            wanting("")
        );
        assert!(load_faction(TREE, &faction).unwrap_err().contains("either a `product`, or an `order` and a `maker`"));
    }
}
