//! Scenarios and saves. No checksum is compared, since mending a wrong result changes the course of a run.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use warband::{Event, Reason};
use warband_sim::{Options, Save, Scenario, Simulation, Standing};

use crate::{contents, files, releases};

/// The most work that a quick test gives one run, in ticks times units.
const QUICK: u64 = 300_000;

fn scenarios() -> Vec<PathBuf> {
    let of_release = |release: PathBuf| {
        let listed = ["scenarios", "manual/scenarios"].map(|folder| files(&release.join(folder), "json"));
        [listed.concat(), vec![release.join("starter/scenario.json")]].concat()
    };
    releases().into_iter().flat_map(of_release).collect()
}

fn saves() -> Vec<PathBuf> {
    releases().iter().flat_map(|release| files(&release.join("saves"), "save")).collect()
}

fn load(path: &Path, options: &Options) -> Scenario {
    Scenario::load(path, options).unwrap_or_else(|errors| panic!("{errors}"))
}

fn start(scenario: &Path) -> Simulation {
    Simulation::new(&load(scenario, &Options::default())).unwrap()
}

/// `saves/NAME.save` is of `scenarios/NAME.json`, or else of the starter.
fn resume(path: &Path) -> Simulation {
    let release = path.ancestors().nth(2).unwrap();
    let scenario = match path.file_stem().unwrap() {
        name if name == "starter" => release.join("starter/scenario.json"),
        name => release.join("scenarios").join(name).with_extension("json"),
    };
    let resumed = Save::open(&fs::read(path).unwrap())
        .and_then(|save| Simulation::resume(&load(&scenario, save.options()), save));
    resumed.unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// Runs each to its end, where every expectation must have passed. One that needs more than `work` is stopped there,
/// and none may have failed so far.
fn assert_all_pass(paths: Vec<PathBuf>, open: fn(&Path) -> Simulation, work: u64) {
    let faults = paths.par_iter().flat_map_iter(|path| {
        let mut simulation = open(path);
        let stop = u64::from(simulation.now()).saturating_add(work / simulation.units().max(1));
        while !simulation.is_over() && u64::from(simulation.now()) < stop {
            simulation.step().unwrap();
        }
        let is_over = simulation.is_over();
        let verdicts = simulation.verdicts().into_iter();
        let unmet =
            verdicts.filter(move |it| it.standing == Standing::Failed || is_over && it.standing != Standing::Passed);
        unmet.map(move |verdict| format!("{}: {verdict:?}", path.display()))
    });
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_scenario_loads_and_meets_its_expectations() {
    assert_all_pass(scenarios(), start, QUICK);
}

#[test]
fn every_save_runs_on_to_meet_its_expectations() {
    assert_all_pass(saves(), resume, QUICK);
}

#[test]
#[ignore = "slow suite"]
fn the_longest_scenarios_and_saves_meet_their_expectations_too() {
    assert_all_pass(scenarios(), start, u64::MAX);
    assert_all_pass(saves(), resume, u64::MAX);
}

#[test]
fn every_save_holds_what_it_held_in_its_own_release() {
    let mut written = Vec::new();
    for path in saves() {
        let held = contents::lines(&resume(&path));
        let list = path.with_extension("txt");
        if !list.exists() {
            fs::write(&list, held.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
            written.push(list.clone());
        }
        let listed = fs::read_to_string(list).unwrap();
        let lost: Vec<_> = listed.lines().filter(|line| !held.contains(*line)).collect();
        assert!(lost.is_empty(), "{} has lost:\n{}", path.display(), lost.join("\n"));
    }
    assert!(written.is_empty(), "these lists were missing, and have now been written: {written:?}");
}

#[test]
fn the_first_tick_after_a_save_reports_nothing_as_dropped() {
    let is_loss = |event: &&Event| match event {
        Event::Stopped(stopped) => stopped.reason == Reason::Redefined,
        Event::Notice(notice) => notice.what.ends_with("_dropped"),
        Event::Started(_) => false,
    };
    for path in saves() {
        assert_eq!(resume(&path).step().unwrap().events().find(is_loss), None, "{}", path.display());
    }
}

#[test]
fn between_them_the_saves_hold_every_sort_of_state() {
    let lists: Vec<_> = saves().iter().map(|path| fs::read_to_string(path.with_extension("txt")).unwrap()).collect();
    let held: BTreeSet<_> = lists.iter().flat_map(|list| list.lines()).flat_map(|it| it.split(' ').next()).collect();
    let lacking: Vec<_> = contents::SORTS.into_iter().filter(|sort| !held.contains(sort)).collect();
    assert!(lacking.is_empty(), "no save holds any of {lacking:?}");
}
