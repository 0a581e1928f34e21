//! `warband mutate`: mutation testing, which finds the behaviour that a scenario's expectations leave unchecked.

mod mutation;
mod report;
mod trial;

use std::process::ExitCode;

use warband_sim::{Options, Scenario};

use self::mutation::{Mutation, MutationKind};
use self::report::{MutationFinding, MutationReport};
use self::trial::{MutationEffect, Trial, Usage};
use crate::error::{CliError, in_file, print, print_to_stderr};
use crate::experiment::workers;
use crate::setup::ScenarioSetup;
use crate::table::plain;

#[derive(clap::Args)]
pub(crate) struct MutateArguments {
    #[command(flatten)]
    setup: ScenarioSetup,
    /// Run this many seeds, counting up; a break is noticed if an expectation fails on any of them
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    seeds: u64,
    /// Break only things of these kinds
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    only: Vec<MutationKind>,
    /// Print one JSON object instead of the lists
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &MutateArguments) -> Result<ExitCode, CliError> {
    let MutateArguments { setup, only, .. } = arguments;
    setup.on_threads(|| {
        let options = setup.options(Options::default())?;
        let scenario = Scenario::load(&setup.scenario, &options)?;
        let document = Scenario::spec_document(&setup.scenario, &options)?;
        let originals = run_unbroken(&scenario, arguments)?;
        if let Some((seed, name)) = originals.iter().find_map(|(trial, _)| Some((trial.seed, trial.failure.as_ref()?)))
        {
            print_to_stderr(plain(&format!("`{name}` fails on seed {seed} with nothing broken: mend that first")));
            return Ok(ExitCode::FAILURE);
        }

        let mut all = Mutation::all(scenario.specs().definitions());
        all.retain(|mutation| only.is_empty() || only.contains(&mutation.kind()));
        let (used, unused): (Vec<_>, Vec<_>) =
            all.iter().partition(|mutation| originals.iter().any(|(_, usage)| usage.has(mutation)));
        let bar = workers::progress("mutant", 0, used.len());
        let mut findings = Vec::new();
        let jobs: Vec<_> = used.into_iter().enumerate().collect();
        let work = |(_, mutation): &(usize, &Mutation)| MutationEffect::of(mutation, &scenario, &originals);
        workers::run_all(&jobs, work, |&(index, mutation), effect| {
            bar.inc(1);
            findings.push((index, MutationFinding::new(mutation, effect?, &document)));
            Ok(())
        })?;
        drop(bar);
        findings.sort_by_key(|&(index, _)| index);

        let report = MutationReport {
            scenario: setup.scenario.display().to_string(),
            seeds: originals.iter().map(|(trial, _)| trial.seed).collect(),
            findings: findings.into_iter().map(|(_, finding)| finding).collect(),
            unused,
        };
        print(&if arguments.json { report.json().to_string() } else { report.to_string() })?;
        Ok(ExitCode::from(u8::from(report.has_unnoticed_action())))
    })
}

/// In order of seed.
fn run_unbroken(scenario: &Scenario, arguments: &MutateArguments) -> Result<Vec<(Trial, Usage)>, CliError> {
    let seeds: Vec<_> = (scenario.config().seed..=u64::MAX).take(arguments.seeds as usize).collect();
    let bar = workers::progress("run", 0, seeds.len());
    let mut originals = Vec::new();
    workers::run_all(
        &seeds,
        |&seed| Trial::unbroken(&scenario.with_seed(seed)),
        |seed, run| {
            bar.inc(1);
            originals.push(run.map_err(|error| in_file(&arguments.setup.scenario, format!("seed {seed}: {error}")))?);
            Ok(())
        },
    )?;
    originals.sort_by_key(|(trial, _)| trial.seed);
    Ok(originals)
}
