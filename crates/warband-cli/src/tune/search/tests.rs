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

/// The true chances of the values that searches from 30 seeds end with.
fn chances(chance: fn(&[f64], usize) -> f64, flags: &str) -> Vec<f64> {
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
        let found = run(&plan, &Schedule::new(&plan).unwrap(), &mut evaluate).ok().unwrap();
        assert!(runs == found.runs && runs <= plan.budget && runs > plan.budget * 6 / 10, "{runs}");
        chance(&found.best, 1)
    };
    (0..30).map(search).collect()
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    crate::experiment::estimate::Estimate::mean(&values.into_iter().collect::<Vec<_>>()).unwrap().value
}

#[test]
fn it_finds_most_of_the_gain_and_more_than_random_search_does_in_four_times_the_runs() {
    let tuned = mean(chances(chance, "--maximize win --runs 1000"));
    let random = mean(chances(chance, "--maximize win --runs 4000 --method random"));
    assert!(tuned > 0.8 && tuned > random, "{tuned} {random}");
}

#[test]
fn it_leaves_a_start_near_which_every_game_is_lost() {
    let plateau: fn(&[f64], usize) -> f64 = |values, _| if values[0] > 0.65 && values[1] < 0.35 { 0.9 } else { 0.0 };
    let tuned = mean(chances(plateau, "--maximize win --runs 300"));
    assert!(tuned > 0.75, "{tuned}");
}

#[test]
fn the_surrogate_finds_the_bottom_of_a_bowl_however_hard_each_round_is() {
    let mut surrogate = Surrogate::new(3);
    for round in 0..5 {
        let draw = |at: u64| [0, 1, 2].map(|part| f64::from(Random::new(round).with(at).with(part).unit()));
        let places: Vec<_> = (0..12).map(draw).collect();
        let loss = |places: &[f64]| 100.0 * round as f64 + (places[0] - 0.3).powi(2) - places[1];
        surrogate.learn(&places.iter().map(|places| (&places[..], loss(places))).collect::<Vec<_>>(), 1000);
    }
    assert!((surrogate.best_place(0, 0.0, 1.0) - 0.3).abs() < 0.01);
    assert_eq!([surrogate.best_place(0, 0.5, 0.9), surrogate.best_place(1, 0.2, 0.7)], [0.5, 0.7]);
}

#[test]
fn it_comes_close_to_a_target_rate() {
    for target in [0.05, 0.3, 0.6] {
        let misses =
            chances(chance, &format!("--target win={target} --runs 2000")).into_iter().map(|it| (it - target).abs());
        let miss = mean(misses);
        assert!(miss < 0.04, "{target}: {miss}");
    }
}

#[test]
fn failing_never_beats_a_poor_result() {
    assert!(loss(Aim::Maximize, &[Some(1.0), None], 1.0) >= loss(Aim::Maximize, &[Some(1.0), Some(0.0)], 1.0));
    assert!(loss(Aim::Minimize, &[Some(5.0), None], 0.0) > loss(Aim::Minimize, &[Some(5.0), Some(5.0)], 0.0));
    assert!(loss(Aim::Target(3.0), &[None], 1.0) > loss(Aim::Target(3.0), &[Some(1e30)], 1.0));
}
