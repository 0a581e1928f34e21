//! The stock army beats opponents with simple habits, in `scenarios/mirror-match.json`.

use std::path::Path;

use rayon::prelude::*;
use warband_sim::{Scenario, Standing};
use warband_tests::corpus;

use crate::{file, options, play};

/// The habits of each opponent.
const RUNGS: [&str; 6] = [
    "",
    "focus=true",
    "pack=true gather=35",
    "pack=true gather=35 focus=true",
    "pack=true gather=200",
    "pack=true gather=200 focus=true hold=true step_back=true",
];
const STAYS_HOME: &str = "pack=true gather=9999 focus=true hold=true";

/// How many matches red and blue win. Red starts in the east on odd seeds.
fn wins(path: &Path, sets: &str, map: Option<&Path>, seeds: u64) -> [usize; 2] {
    let scenarios = [false, true].map(|swap| {
        let mut options = options(&format!("swap={swap} {sets}"));
        map.inspect(|map| options.load_map(map).unwrap());
        Scenario::load(path, &options).unwrap_or_else(|errors| panic!("{errors}"))
    });
    let outcome = |seed| play(&scenarios[seed as usize % 2].with_seed(seed)).outcome().map(str::to_owned);
    let outcomes: Vec<_> = (1..=seeds).into_par_iter().filter_map(outcome).collect();
    let wins = ["red wins", "blue wins"].map(|win| outcomes.iter().filter(|outcome| *outcome == win).count());
    println!("{sets} on {map:?}: {wins:?} of {seeds}");
    wins
}

fn mirror_match(sets: &str, seeds: u64) -> [usize; 2] {
    wins(&file("scenarios/mirror-match.json"), sets, None, seeds)
}

#[test]
fn it_wins_from_either_end_in_either_colour() {
    assert_eq!(mirror_match(RUNGS[3], 2), [2, 0]);
    assert_eq!(mirror_match("red=naive blue=coordinated", 2), [0, 2]);
}

#[test]
fn the_scenario_fails_when_the_wrong_side_wins() {
    let simulation = play(&Scenario::load(file("scenarios/mirror-match.json"), &options("handicap=40")).unwrap());
    assert_eq!(simulation.outcome(), Some("blue wins"));
    assert_eq!(simulation.verdicts()[0].standing, Standing::Failed);
}

#[test]
#[ignore = "slow suite"]
fn it_wins_four_in_five_on_each_rung_of_the_ladder_of_the_corpus() {
    let ladder = corpus().join("cases/ladder.json");
    for (rung, swap) in RUNGS.iter().flat_map(|rung| [(rung, false), (rung, true)]) {
        assert!(wins(&ladder, &format!("{rung} swap={swap}"), None, 100)[0] >= 80, "{rung}");
    }
    assert!(wins(&ladder, STAYS_HOME, None, 100)[1] < 10);
}

#[test]
#[ignore = "slow suite"]
fn it_wins_four_in_five_with_other_sizes_and_mixes() {
    for army in ["soldiers=4 gold=0", "soldiers=60", "soldiers=8 spearmen=8", "soldiers=6 spearmen=6 riders=6"] {
        let won: usize = RUNGS.iter().map(|rung| mirror_match(&format!("{army} {rung}"), 10)[0]).sum();
        assert!(won >= 48, "{army}");
    }
}

#[test]
#[ignore = "slow suite"]
fn it_wins_four_in_five_on_the_maps_of_the_corpus() {
    for name in ["Aftershock", "BigGameHunters", "brc202d"] {
        let map = corpus().join(format!("maps/{name}.map"));
        let won = RUNGS.iter().map(|rung| wins(&file("scenarios/mirror-match.json"), rung, Some(&map), 10)[0]);
        assert!(won.sum::<usize>() >= 48, "on {name}");
    }
}

#[test]
#[ignore = "slow suite"]
fn equal_doctrines_split_about_evenly() {
    for sides in ["blue=coordinated", "red=naive"] {
        assert!(mirror_match(sides, 200).iter().all(|wins| (75..=125).contains(wins)), "{sides}");
    }
}
