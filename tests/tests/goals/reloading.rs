//! New specs under running plans.

use warband::{Context, Specs};
use warband_tests::{Field, Trial};

use crate::churn::{WORLDS, meddle};
use crate::plans::{CHAIN, without_grace};
use crate::{budget, report, started, told};

fn reload(trial: &mut Trial, json: &str) {
    trial.engine.reload(Specs::parse(json, &Field::registry()).unwrap()).unwrap();
}

#[test]
fn a_plan_goes_on_under_specs_that_number_everything_differently() {
    let mut trial = Trial::new(CHAIN);
    let unit = trial.spawn("unit", [0.0, 0.0]);
    trial.tick();
    let json = without_grace()
        .replace(r#""facts": {"#, r#""facts": {"new": "bool", "#)
        .replacen(r#""actions": {"#, r#""actions": {"novel": {"effects": {"new": true}, "do": "done"},"#, 1)
        .replacen(r#""goals": {"#, r#""goals": {"other": {"wants": {"new": true}},"#, 1);
    reload(&mut trial, &json);
    trial.field.set(unit, "a", 1.0);
    trial.run(20);
    assert_eq!(started(&trial, unit), ["first", "second"]);
    assert_eq!(told(&trial, unit), ["plan_found finish"]);
}

#[test]
fn a_plan_whose_steps_changed_or_went_is_made_anew() {
    let needs_nothing = CHAIN.replace(r#""preconditions": {"two": true}, "#, "");
    let renamed = CHAIN.replace(r#""second""#, r#""middle""#);
    let taken_away = CHAIN.replace(r#"["first", "second", "third","#, r#"["first", "third","#);
    for (json, doing) in [(needs_nothing, "third"), (renamed, "middle"), (taken_away, "idle")] {
        let mut trial = Trial::new(CHAIN);
        let unit = trial.spawn("unit", [0.0, 0.0]);
        trial.field.set(unit, "a", 1.0);
        trial.tick();
        reload(&mut trial, &json);
        trial.run(20);
        assert_eq!(trial.doing(unit), [doing]);
    }
}

#[test]
fn a_goal_that_went_is_dropped_by_name() {
    let mut trial = Trial::new(CHAIN);
    let [own, ordered] = [(); 2].map(|()| trial.spawn("unit", [0.0, 0.0]));
    trial.engine.set_goal(ordered, "finish", Context::EMPTY, None).unwrap();
    trial.tick();
    reload(&mut trial, &CHAIN.replace(r#""finish": {"wants": {"three": true}}"#, "").replace(r#""finish""#, ""));
    trial.run(2);
    for unit in [own, ordered] {
        assert_eq!(trial.doing(unit), ["idle"]);
        assert_eq!(told(&trial, unit), ["plan_found finish", "plan_dropped finish"]);
    }
}

#[test]
fn a_search_under_way_starts_over_when_its_domain_changes() {
    let mut trial = budget::with_budget(2_000, 10_000_000);
    let unit = budget::solver(&mut trial, 0);
    trial.tick();
    reload(&mut trial, &budget::puzzle().replace(r#""x": 50, "y": 40, "z": 45"#, r#""x": 27, "y": 17, "z": 21"#));
    trial.run(30);
    assert_eq!(report(&trial, unit, "solve").plan, ["pour0"]);
}

#[test]
fn any_specs_can_replace_any_others() {
    for (seed, (json, kinds, goals)) in (0..).zip(WORLDS) {
        let mut before = Trial::new(json);
        for _ in 0..200 {
            meddle(&mut before, seed, kinds, goals);
            before.tick();
        }
        for (other, ..) in WORLDS {
            let mut trial = before.clone();
            reload(&mut trial, other);
            trial.run_beside_restored(30, |_| {});
            trial.engine.entities().for_each(|agent| drop(trial.engine.goals(&trial.field, agent).unwrap()));
        }
    }
}
