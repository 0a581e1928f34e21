//! The scenarios in `situations/`, each of which states on its first line one promise of the stock army.

use rayon::prelude::*;
use warband_sim::{Options, Scenario, Standing};

use crate::{file, play};

fn assert_all_pass(seeds: u64) {
    let listed = file("tests/tests/armies/situations").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = listed.filter(|path| path.is_file()).collect();
    let faults = paths.par_iter().flat_map_iter(|path| {
        let scenario = Scenario::load(path, &Options::default()).unwrap_or_else(|errors| panic!("{errors}"));
        (1..=seeds).flat_map(move |seed| {
            let verdicts = play(&scenario.with_seed(seed)).verdicts();
            assert!(!verdicts.is_empty(), "{} expects nothing", path.display());
            let unmet = verdicts.into_iter().filter(|verdict| verdict.standing != Standing::Passed);
            unmet.map(move |verdict| format!("{}, seed {seed}: {verdict:?}", path.display()))
        })
    });
    let faults: Vec<_> = faults.collect();
    assert!(paths.len() > 5 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_situation_passes() {
    assert_all_pass(1);
}

#[test]
#[ignore = "slow suite"]
fn every_situation_passes_on_20_seeds() {
    assert_all_pass(20);
}
