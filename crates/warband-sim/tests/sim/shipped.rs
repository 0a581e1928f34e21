//! Every scenario that the project ships. `WARBAND_SCENARIO=NAME` picks those whose file name contains NAME.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use warband_sim::{Options, Save, Scenario, Simulation, Standing};

use crate::on_threads;

/// The most work that a quick test gives one scenario, in ticks times units.
const QUICK: u64 = 1_500_000;
/// The same for the slow suite.
const SLOW: u64 = 2_000_000_000;

fn scenarios() -> Vec<(PathBuf, Scenario)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let listed = std::fs::read_dir(root.join("scenarios")).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = listed.filter(|path| path.extension().is_some_and(|end| end == "json")).collect();
    files.sort();
    files.push(root.join("crates/warband-cli/starter/scenario.json"));
    let wanted = std::env::var("WARBAND_SCENARIO").unwrap_or_default();
    files.retain(|path| path.file_name().unwrap().to_string_lossy().contains(&wanted));
    assert!(!files.is_empty(), "no scenario's name contains `{wanted}`");
    files.into_iter().map(|path| (path.clone(), Scenario::load(path, &Options::default()).unwrap())).collect()
}

fn advance(mut simulation: Simulation, stop: u64) -> Simulation {
    while !simulation.is_over() && u64::from(simulation.now()) < stop {
        simulation.step().unwrap();
    }
    simulation
}

/// A large scenario gets fewer seeds, and if need be is stopped early.
fn pass_on_seeds(most: u64, budget: u64) {
    let mut failures = Vec::new();
    for (path, scenario) in scenarios() {
        let ticks = budget / Simulation::new(&scenario).unwrap().units().max(1);
        let seeds = (ticks / u64::from(scenario.ticks().max(1))).clamp(1, most);
        let failed = (1..=seeds).into_par_iter().flat_map_iter(|seed| {
            let verdicts = advance(Simulation::new(&scenario.with_seed(seed)).unwrap(), ticks).verdicts();
            let failed = verdicts.into_iter().filter(|verdict| verdict.standing == Standing::Failed);
            failed.map(move |verdict| format!("seed {seed}: {verdict:?}"))
        });
        failures.extend(failed.collect::<Vec<_>>().into_iter().map(|line| format!("{}, {line}", path.display())));
        println!("{}: {seeds} seeds", path.display());
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_scenario_passes_on_a_few_seeds() {
    pass_on_seeds(3, QUICK);
}

#[test]
#[ignore = "slow suite"]
fn every_scenario_passes_on_200_seeds() {
    pass_on_seeds(200, SLOW);
}

#[test]
fn every_scenario_is_the_same_on_any_threads_and_across_a_save() {
    for (path, scenario) in scenarios() {
        let start = Simulation::new(&scenario).unwrap();
        let unbroken = on_threads(1, || advance(start.clone(), (QUICK / 8 / start.units().max(1)).min(1500)));
        let stop = u64::from(unbroken.now());
        let saved = on_threads(2, || advance(start.clone(), stop * 2 / 3).save());
        let resumed = Simulation::resume(&scenario, Save::open(&saved).unwrap()).unwrap();
        let resumed = on_threads(8, || advance(resumed, stop));
        assert_eq!(resumed.checksum(), unbroken.checksum(), "{}", path.display());
        assert_eq!(resumed.verdicts(), unbroken.verdicts(), "{}", path.display());
    }
}

#[test]
fn every_notice_that_a_scenario_produces_can_be_named_and_a_misspelt_one_cannot() {
    let load = |notice: &str| {
        let text = format!(r#"{{"metrics": {{"count": "noticed('{notice}')"}}}}"#);
        Scenario::parse("a.json", &text, &Options::default()).map(drop).map_err(|errors| errors.to_string())
    };
    let produced = scenarios().into_par_iter().flat_map_iter(|(_, scenario)| {
        let start = Simulation::new(&scenario).unwrap();
        let stop = (QUICK / 8 / start.units().max(1)).min(1500);
        advance(start, stop).world().tally().notices().map(|(name, _)| name.to_owned()).collect::<Vec<_>>()
    });
    produced.collect::<BTreeSet<_>>().iter().for_each(|notice| assert_eq!(load(notice), Ok(())));
    assert!(load("plan_fuond").unwrap_err().contains("did you mean `plan_found`"));
}

#[test]
fn profiling_changes_no_scenario() {
    scenarios().into_par_iter().for_each(|(path, scenario)| {
        let (mut profiled, mut profile) = (Simulation::new(&scenario).unwrap(), warband::Profile::default());
        let plain = advance(profiled.clone(), (QUICK / 32 / profiled.units().max(1)).min(300));
        while profiled.now() < plain.now() {
            profiled.step_profiled(&mut profile).unwrap();
        }
        assert_eq!(profiled.checksum(), plain.checksum(), "{}", path.display());
        assert!(profile.phases().iter().any(|cost| cost.name == "decide"));
    });
}

#[test]
fn the_colony_fails_without_any_one_of_the_features_for_jobs() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let read = |path: &str| std::fs::read_to_string(root.join(path)).unwrap();
    let specs = read("specs/colony/colony.json");
    let failures = |specs: String| {
        let text =
            read("scenarios/colony.json").replace(r#""specs": "../specs/colony""#, &format!("\"define\":\n{specs}"));
        let scenario = Scenario::parse("colony.json", &text, &Options::default()).unwrap();
        let verdicts = advance(Simulation::new(&scenario).unwrap(), u64::MAX).verdicts();
        verdicts.into_iter().filter(|it| it.standing == Standing::Failed).map(|it| it.name).collect::<Vec<_>>()
    };
    assert_eq!(failures(specs.clone()), [""; 0]);
    for (feature, without, failure) in [
        (r#""bill","#, "", "no bench gets more than its bill needs"),
        (r#""claims": "haul","#, "", "each bill and each heap is planned once"),
        (r#""self.hauling""#, "3", "colonists keep to their work priorities"),
        (r#""resume": true, "steps""#, r#""steps""#, "no load is left in anyone's hands"),
        (r#""resume": true, "handler""#, r#""handler""#, "the guard finishes a round between drinks"),
    ] {
        let mut specs = specs.replace(feature, without);
        if feature == r#""bill","# {
            // The scenario reads the claim, so some action must still name it.
            specs = specs.replace(r#""assemble": {"#, r#""assemble": {"claims": "bill","#);
        }
        let failed = failures(specs);
        assert!(failed.iter().any(|name| name == failure), "without {feature}: {failed:?}");
    }
}
