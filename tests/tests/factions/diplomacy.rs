//! Goodwill, and the stances that it leads to.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use warband::{Attitude, Config, Entity, Event, Stance};
use warband_tests::{Field, Trial};

const SPECS: &str = r#"{
    "brains": {
        "realm": {"diplomacy": {"drift": "self.a", "truce_lasts": 2}},
        "hawk": {"extends": "realm", "diplomacy": {"war": -0.2, "truce": 0.3, "alliance": 0.9}},
        "unit": {"actions": ["insult"]}
    },
    "actions": {
        "insult": {
            "contexts": "factions",
            "considerations": ["self.b > 0", "stance(target) == 'peace'"],
            "do": {"handler": "sway", "args": {"by": -0.2}},
            "cooldown": 1
        }
    }
}"#;

/// Two factions, each with a unit on its side.
fn neighbours(kinds: [&str; 2]) -> (Trial, [Entity; 2], [Entity; 2]) {
    let mut trial = Trial::new(SPECS);
    let factions = kinds.map(|kind| trial.spawn(kind, [0.0, 0.0]));
    let units = ["unit"; 2].map(|kind| trial.spawn(kind, [0.0, 0.0]));
    for (index, side) in ["north", "south"].map(Entity::named).into_iter().enumerate() {
        (trial.field.sides[factions[index]], trial.field.sides[units[index]]) = (side, side);
    }
    trial.run(1);
    (trial, factions, units)
}

fn news(trial: &Trial, of: Entity) -> Vec<(&str, Entity)> {
    let notices = trial.events.iter().filter_map(|(_, it)| if let Event::Notice(it) = it { Some(it) } else { None });
    notices.filter(|notice| notice.agent == of).map(|notice| (&*notice.what, notice.context.target)).collect()
}

fn sway(trial: &mut Trial, [a, b]: [Entity; 2], by: f32) -> Stance {
    trial.engine.sway(a, b, by).unwrap();
    trial.run(1);
    trial.engine.accord(b, a).unwrap().stance
}

#[test]
fn events_lead_through_war_truce_and_alliance_and_both_sides_are_told() {
    let (mut trial, factions @ [a, b], [ours, theirs]) = neighbours(["realm", "realm"]);
    for (by, wait, stance, attitude) in [
        (-0.4, 0, Stance::Peace, 0.0),
        (-0.2, 0, Stance::War, -1.0),
        (0.3, 0, Stance::War, -1.0),
        (0.3, 90, Stance::Truce, 0.0),
        (0.7, 0, Stance::Alliance, 1.0),
        (-0.4, 0, Stance::Alliance, 1.0),
        (-2.0, 0, Stance::War, -1.0),
    ] {
        assert_eq!(sway(&mut trial, factions, by), stance);
        let views = [(ours, theirs), (theirs, ours)].map(|(of, to)| trial.engine.attitude(&trial.field, of, to));
        assert_eq!(views, [attitude; 2], "in {stance:?}");
        trial.run(wait);
    }
    let story = ["war_declared", "truce_made", "peace_made", "alliance_formed", "alliance_ended", "war_declared"];
    assert_eq!((news(&trial, a), news(&trial, b)), (story.map(|it| (it, b)).into(), story.map(|it| (it, a)).into()));
}

#[test]
fn one_can_start_a_war_and_it_takes_both_to_end_it() {
    for kinds in [["realm", "hawk"], ["hawk", "realm"]] {
        let (mut trial, factions, _) = neighbours(kinds);
        let stances = [-0.25, 0.5, 0.25].map(|by| sway(&mut trial, factions, by));
        assert_eq!(stances, [Stance::War, Stance::War, Stance::Truce]);
    }
}

#[test]
fn a_truce_holds_for_its_term_whatever_happens() {
    let (mut trial, factions @ [a, b], _) = neighbours(["realm", "realm"]);
    assert_eq!([-1.0, 1.0, -1.0].map(|by| sway(&mut trial, factions, by)), [Stance::War, Stance::Truce, Stance::Truce]);
    trial.run(55);
    assert_eq!(trial.engine.accord(a, b).unwrap().stance, Stance::Truce);
    trial.run(35);
    assert_eq!(trial.engine.accord(a, b).unwrap().stance, Stance::War);
}

#[test]
fn a_units_deeds_count_for_its_faction() {
    let (mut trial, [a, b], [ours, _]) = neighbours(["realm", "realm"]);
    trial.field.set(ours, "b", 1.0);
    trial.run(300);
    assert_eq!((trial.starts(ours).len(), trial.engine.accord(a, b).unwrap().stance), (3, Stance::War));
}

#[test]
fn a_war_that_the_game_decrees_is_taken_up() {
    let (mut trial, [a, b], _) = neighbours(["realm", "realm"]);
    trial.engine.set_sides(Entity::named("north"), Entity::named("south"), Attitude::Hostile).unwrap();
    trial.run(90);
    assert_eq!((news(&trial, a), news(&trial, b)), (vec![("war_declared", b)], vec![("war_declared", a)]));
}

#[test]
fn a_restored_run_equals_the_unbroken_one() {
    let (mut trial, [a, b], _) = neighbours(["realm", "hawk"]);
    trial.field.set(a, "a", 0.25);
    trial.run_beside_restored(400, |trial| match trial.engine.now() {
        10 => trial.engine.sway(a, b, -0.5).unwrap(),
        100 => _ = trial.spawn("realm", [0.0, 0.0]),
        390 => trial.engine.despawn(b).unwrap(),
        _ => {}
    });
    assert!(trial.notices("truce_made") == 2 && trial.notices("alliance_formed") == 4);
    assert_eq!(trial.engine.accord(a, b), None);
}

#[test]
fn among_many_factions_reviews_keep_to_a_budget_and_goodwill_drifts_as_fast() {
    let (reviews, mut registry) = (Arc::new(AtomicU32::new(0)), Field::registry());
    let counter = reviews.clone();
    registry.attribute("warmth", move |_, _| {
        counter.fetch_add(1, Ordering::Relaxed);
        0.01
    });
    let specs = r#"{"brains": {"realm": {"diplomacy": {"drift": "self.warmth"}}}}"#;
    let mut trial = Trial::with(specs, &registry, Config::default());
    let realms: Vec<_> = (0..150).map(|_| trial.spawn("realm", [0.0, 0.0])).collect();
    for _ in 0..300 {
        trial.tick();
        assert!(reviews.swap(0, Ordering::Relaxed) <= 2 * (137 + 150));
    }
    for (index, &realm) in realms.iter().enumerate().skip(1) {
        let goodwill = trial.engine.accord(realms[index / 2], realm).unwrap().goodwill;
        assert!((0.13..=0.21).contains(&goodwill), "{goodwill} after ten seconds at 0.02");
    }
    trial.run_beside_restored(3, |_| {});
}

#[test]
fn factions_with_contacts_deal_only_with_those_that_they_meet_or_sway() {
    let mut trial = Trial::new(
        r#"{"brains": {"realm": {"diplomacy": {"drift": -0.1, "contacts": {"fetch": "within", "range": 15}}}}}"#,
    );
    let [a, b, c, d] = [0.0, 10.0, 100.0, 200.0].map(|x| trial.spawn("realm", [x, 0.0]));
    let stances = |trial: &Trial| [b, c, d].map(|other| trial.engine.accord(a, other).map(|accord| accord.stance));
    trial.run(1);
    assert_eq!(stances(&trial), [Some(Stance::Peace), None, None]);
    trial.field.positions[c] = trial.field.positions[b];
    trial.run_beside_restored(130, |_| {});
    assert_eq!(stances(&trial), [Some(Stance::War), Some(Stance::War), None]);
    assert_eq!(sway(&mut trial, [a, d], 0.7), Stance::Alliance);
}

#[test]
fn nonsense_is_refused_with_its_cause() {
    let (mut trial, [a, b], [unit, _]) = neighbours(["realm", "realm"]);
    for (other, by, cause) in [(unit, 1.0, "has no `diplomacy`"), (a, 1.0, "with itself"), (b, f32::NAN, "finite")] {
        assert!(trial.engine.sway(a, other, by).unwrap_err().to_string().contains(cause));
    }
    assert!(Trial::errors(r#"{"brains": {"x": {"diplomacy": {"war": 0}}}}"#).contains("`war` must be below `truce`"));
}
