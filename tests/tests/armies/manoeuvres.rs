//! Every stock manoeuvre works for any number, reach, speed and width of troopers, and at a solid building.

use rayon::prelude::*;
use warband_sim::{Scenario, Standing};

use crate::{file, options, play};

fn assert_all_work(squads: &[&str]) {
    let orders = ["advance", "bound", "assault", "hold", "retreat", "escort"];
    let settings: Vec<_> = squads.iter().flat_map(|squad| orders.map(|it| format!("order={it} {squad}"))).collect();
    let faults = settings.par_iter().flat_map_iter(|sets| {
        let scenario = Scenario::load(file("tests/tests/armies/manoeuvre.json"), &options(sets)).unwrap();
        let unmet = play(&scenario).verdicts().into_iter().filter(|verdict| verdict.standing != Standing::Passed);
        unmet.map(move |verdict| format!("{sets}: {verdict:?}"))
    });
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_manoeuvre_works_for_one_and_for_a_few() {
    assert_all_work(&["quick=1 slow=0", "quick=0 slow=1 squad_range=1.5", "", "squad_range=1.5"]);
}

#[test]
#[ignore = "slow suite"]
fn every_manoeuvre_works_for_two_hundred() {
    assert_all_work(&["quick=200 slow=0", "quick=150 slow=50", "quick=150 slow=50 squad_range=1.5"]);
}
