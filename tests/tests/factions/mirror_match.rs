//! Coordination wins. Odd seeds are played with the sides swapped.

use std::path::Path;

use rayon::prelude::*;
use warband_sim::{Options, Scenario, Simulation};
use warband_tests::corpus;

/// How many of the matches red and blue win.
fn wins([red, blue]: [&str; 2], map: Option<&Path>, seeds: u64) -> [usize; 2] {
    let scenarios = ["false", "true"].map(|swap| {
        let sets = [("red", red), ("blue", blue), ("swap", swap)].map(|(name, value)| (name.into(), value.into()));
        let mut options = Options { sets: sets.into(), ..Options::default() };
        map.inspect(|map| options.load_map(map).unwrap());
        Scenario::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("../scenarios/mirror-match.json"), &options).unwrap()
    });
    let play = |seed| {
        let mut simulation = Simulation::new(&scenarios[seed as usize % 2].with_seed(seed)).unwrap();
        simulation.run().unwrap();
        simulation.outcome().map(str::to_owned)
    };
    let outcomes: Vec<_> = (1..=seeds).into_par_iter().filter_map(play).collect();
    let wins = ["red wins", "blue wins"].map(|win| outcomes.iter().filter(|outcome| *outcome == win).count());
    println!("{red} against {blue} on {map:?}: {wins:?} of {seeds}");
    wins
}

/// The coordinated side is red in half of the matches, and blue in the rest.
fn coordinated_wins(map: Option<&Path>, matches: u64) -> usize {
    wins(["coordinated", "naive"], map, matches / 2)[0] + wins(["naive", "coordinated"], map, matches / 2)[1]
}

#[test]
fn coordination_wins_from_either_end_in_either_colour() {
    assert_eq!(coordinated_wins(None, 4), 4);
}

#[test]
#[ignore = "slow suite"]
fn coordination_wins_four_in_five_on_its_own_map() {
    assert!(coordinated_wins(None, 200) >= 160);
}

#[test]
#[ignore = "slow suite"]
fn coordination_wins_four_in_five_on_the_maps_of_the_corpus() {
    for name in ["Aftershock", "BigGameHunters", "brc202d"] {
        assert!(coordinated_wins(Some(&corpus().join(format!("maps/{name}.map"))), 200) >= 160, "on {name}");
    }
}

#[test]
#[ignore = "slow suite"]
fn equal_doctrines_split_about_evenly() {
    for doctrine in ["coordinated", "naive"] {
        assert!(wins([doctrine; 2], None, 200).iter().all(|wins| (75..=125).contains(wins)), "{doctrine}");
    }
}
