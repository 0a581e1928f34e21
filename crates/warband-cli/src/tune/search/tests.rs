//! The search on made-up games whose true chance of a win is known.

use clap::Parser;

use super::race::loss;
use super::surrogate::Surrogate;
use super::*;
use crate::tune::TuneArguments;

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    arguments: TuneArguments,
}

/// Six parameters, of which the last does nothing. It wins 90% at best, 13% at the start, and less in a later setting.
fn chance(values: &[f64], setting: usize) -> f64 {
    let best = [0.8, 0.25, 0.6, 1.0, 0.4];
    let distance: f64 = values.iter().zip(best).map(|(value, best)| (value - best).powi(2)).sum();
    (0.95 - 0.05 * setting as f64) * (-1.5 * distance).exp()
}

/// The true chances of the values that some searches, each from its own seed, end with.
fn chances(chance: fn(&[f64], usize) -> f64, searches: u64, flags: &str) -> Vec<f64> {
    let search = |repeat: u64| {
        let ranges = [0.2, 0.8, 0.2, 0.4, 0.8, 0.5].into_iter().enumerate();
        let ranges: String = ranges.map(|(at, start)| format!("--param p{at}=0..1 --set p{at}={start} ")).collect();
        let line = format!("tune {ranges} --vary foe=1,2,3 --seed {} {flags} -- game", repeat * 10_000);
        let plan = TunePlan::outline(&Line::parse_from(line.split_whitespace()).arguments).unwrap();
        let mut runs = 0;
        let mut evaluate = |_: &str, jobs: &[Job]| {
            runs += jobs.len();
            // As in a real game, a change to any value changes the luck too.
            let roll = |job: &Job| job.key().2.into_iter().fold(Random::new(job.seed), Random::with).unit();
            let wins = |job: &Job| f64::from(roll(job)) < chance(&job.values, job.setting);
            Ok(jobs.iter().map(|job| RunResult { value: wins(job).into(), ..RunResult::default() }).collect())
        };
        let found = run(&plan, &SearchSchedule::new(&plan).unwrap(), &mut evaluate).ok().unwrap();
        assert!(runs == found.runs && runs <= plan.budget && runs > plan.budget * 6 / 10, "{runs}");
        chance(&found.best, 1)
    };
    (0..searches).map(search).collect()
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    crate::experiment::estimate::Estimate::mean(&values.into_iter().collect::<Vec<_>>()).unwrap().value
}

/// Five parameters each have a cliff, on one side of which most games are lost, and the last does nothing.
fn cliffs(values: &[f64], setting: usize) -> f64 {
    let margins = [values[0] - 0.5, 0.4 - values[1], values[2] - 0.6, values[3] - 0.45, 0.55 - values[4]];
    (0.95 - 0.05 * setting as f64) * margins.map(|it| 1.0 - 0.8 / (1.0 + (15.0 * it).exp())).iter().product::<f64>()
}

#[test]
fn it_finds_most_of_the_gain_and_more_than_random_search_does_in_four_times_the_runs() {
    for (game, searches, runs) in [(cliffs as fn(&[f64], usize) -> f64, 30, 150), (chance, 8, 600)] {
        let tuned = mean(chances(game, searches, &format!("--maximize win --runs {runs}")));
        let random = mean(chances(game, searches, &format!("--maximize win --runs {} --method random", 4 * runs)));
        println!("{runs} runs: {tuned:.3}; random search in four times as many: {random:.3}");
        assert!(tuned > 0.75 && tuned > random, "{runs}: {tuned} {random}");
    }
}

#[test]
fn it_follows_a_ridge_along_which_two_parameters_must_move_together() {
    let ridge: fn(&[f64], usize) -> f64 =
        |values, _| 0.9 * (-25.0 * (values[0] - values[1]).powi(2) - 2.0 * (values[0] + values[1] - 1.5).powi(2)).exp();
    let tuned = mean(chances(ridge, 8, "--maximize win --runs 600"));
    assert!(tuned > 0.8, "{tuned}");
}

#[test]
fn it_leaves_a_start_near_which_every_game_is_lost() {
    let plateau: fn(&[f64], usize) -> f64 = |values, _| if values[0] > 0.65 && values[1] < 0.35 { 0.9 } else { 0.0 };
    let tuned = mean(chances(plateau, 12, "--maximize win --runs 300"));
    assert!(tuned > 0.75, "{tuned}");
}

#[test]
fn the_surrogate_finds_the_bottom_of_a_bowl_however_hard_each_round_is() {
    let mut surrogate = Surrogate::new(3);
    for round in 0..10 {
        let draw = |at: u64| [0, 1, 2].map(|part| f64::from(Random::new(round).with(at).with(part).unit()));
        let places: Vec<_> = (0..12).map(draw).collect();
        let loss = |places: &[f64]| 3.0 * (round % 3) as f64 + 4.0 * (places[0] - 0.3).powi(2) - places[1];
        surrogate.observe(places.iter().map(|places| (&places[..], loss(places))), 10);
        surrogate.fit();
    }
    let best = surrogate.best(Random::new(1));
    assert!((best[0] - 0.3).abs() < 0.1 && best[1] > 0.9, "{best:?}");
}

#[test]
fn it_comes_close_to_a_target_rate() {
    for target in [0.05, 0.3, 0.6] {
        let misses = chances(chance, 12, &format!("--target win={target} --runs 2000"))
            .into_iter()
            .map(|it| (it - target).abs());
        let miss = mean(misses);
        assert!(miss < 0.04, "{target}: {miss}");
    }
}

#[test]
fn failing_never_beats_a_poor_result() {
    assert!(loss(TuneAim::Maximize, &[Some(1.0), None], 1.0) >= loss(TuneAim::Maximize, &[Some(1.0), Some(0.0)], 1.0));
    assert!(loss(TuneAim::Minimize, &[Some(5.0), None], 0.0) > loss(TuneAim::Minimize, &[Some(5.0), Some(5.0)], 0.0));
    assert!(loss(TuneAim::Target(3.0), &[None], 1.0) > loss(TuneAim::Target(3.0), &[Some(1e30)], 1.0));
}
