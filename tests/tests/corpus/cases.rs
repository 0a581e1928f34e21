//! Small scenarios that each showed a fault of the engine or the stock. Every one must pass on any seed.

use rayon::prelude::*;
use warband_sim::{Options, Scenario, Simulation, Standing};
use warband_tests::corpus;

const FOLDERS: [&str; 2] = ["engine", "armies"];

#[test]
#[cfg_attr(not(corpus), ignore = "needs WARBAND_CORPUS")]
fn every_case_of_the_corpus_passes_on_a_few_seeds() {
    FOLDERS.into_iter().for_each(|folder| assert_all_pass(folder, 3));
}

#[test]
#[ignore = "slow suite"]
fn every_case_of_the_corpus_passes_on_100_seeds() {
    FOLDERS.into_iter().for_each(|folder| assert_all_pass(folder, 100));
}

fn assert_all_pass(folder: &str, seeds: u64) {
    let listed = corpus().join("cases").join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = listed.filter(|path| path.extension().is_some_and(|ending| ending == "json")).collect();
    paths.sort();
    assert!(!paths.is_empty(), "the corpus has no cases");
    let runs = paths.par_iter().flat_map(|path| (1..=seeds).into_par_iter().map(move |seed| (path, seed)));
    let faults = runs.flat_map_iter(|(path, seed)| {
        let scenario = Scenario::load(path, &Options::default()).unwrap_or_else(|errors| panic!("{errors}"));
        let mut simulation = Simulation::new(&scenario.with_seed(seed)).unwrap();
        simulation.run().unwrap_or_else(|error| panic!("{}, seed {seed}: {error}", path.display()));
        let unmet = simulation.verdicts().into_iter().filter(|verdict| verdict.standing != Standing::Passed);
        unmet.map(move |verdict| format!("{}, seed {seed}: {} {:?}", path.display(), verdict.name, verdict.values))
    });
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
