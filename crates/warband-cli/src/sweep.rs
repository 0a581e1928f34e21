//! `warband sweep`: runs a scenario on many seeds and settings, and says how sure the results are.

mod baseline;
mod csv_file;
mod html_file;
mod journal;
mod plan;
mod report;
mod results;
mod text;
mod trend;
mod verdict;

use std::path::PathBuf;
use std::process::ExitCode;

use warband::{Problem, Tick};

use self::journal::RunJournal;
use self::plan::{Sweep, SweepShard};
use self::report::SweepReport;
use self::results::SweepResults;
use crate::destination::{self, Destinations};
use crate::error::{CliError, print};
use crate::experiment::MAX_RUNS;
use crate::experiment::axis::SweepAxis;
use crate::setup::ScenarioSetup;

#[derive(clap::Args)]
pub(crate) struct SweepArguments {
    #[command(flatten)]
    setup: ScenarioSetup,
    /// Run this many seeds, counting up from --seed or else from the scenario's
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=MAX_RUNS))]
    seeds: u64,
    /// Try a parameter at each of some values: a,b,c or FROM..TO[:STEP] or a JSON list; several make a grid
    #[arg(long = "vary", value_name = "NAME=VALUES")]
    axes: Vec<SweepAxis>,
    /// Compare with a baseline on the same seeds: other spec files or folders, or another scenario
    #[arg(long, value_name = "PATH")]
    against: Vec<PathBuf>,
    /// An outcome or metric of which more is better; the report opens with the first
    #[arg(long, value_name = "MEASURE")]
    maximize: Vec<String>,
    /// An outcome or metric of which less is better
    #[arg(long, value_name = "MEASURE")]
    minimize: Vec<String>,
    /// Stop each run at this tick
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000_000))]
    ticks: Option<Tick>,
    /// Run only the Kth of N shares, from 1, for `warband merge` to put together
    #[arg(long, value_name = "K/N", requires = "out")]
    shard: Option<SweepShard>,
    #[command(flatten)]
    outputs: Outputs,
}

#[derive(clap::Args)]
pub(crate) struct MergeArguments {
    /// Files that `warband sweep --out` wrote
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Report what there is, even if some runs are missing
    #[arg(long)]
    partial: bool,
    #[command(flatten)]
    outputs: Outputs,
}

#[derive(clap::Args)]
struct Outputs {
    /// Keep each run in this JSON Lines file; runs that it already has are not run again
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write a row for each run to this CSV file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a report with charts to this HTML file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print one JSON object instead of the tables
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &SweepArguments) -> Result<ExitCode, CliError> {
    let SweepArguments { setup, outputs, shard, .. } = arguments;
    setup.on_threads(|| {
        let sweep = Sweep::load(arguments)?;
        let mut results = SweepResults::new(sweep.plan.clone());
        let scenario_files = sweep.files();
        let inputs = scenario_files.chain(setup.map.as_deref());
        outputs.reserve(Destinations::beside(inputs), &[])?;
        let share: Vec<_> = sweep.plan.jobs().filter(|&job| shard.is_none_or(|it| it.has(job, &sweep.plan))).collect();
        let journal = outputs.out.as_deref().map(|path| RunJournal::open(path, &mut results)).transpose()?;
        let to_do: Vec<_> = share.iter().copied().filter(|&job| !results.has(job)).collect();
        sweep.run_all(&to_do, share.len(), |run| {
            journal.as_ref().map_or(Ok(()), |journal| journal.append(&run))?;
            Ok(results.add(run).map_err(Problem::new)?)
        })?;
        journal.map_or(Ok(()), |journal| journal.close(&results))?;
        outputs.report(&results)
    })
}

pub(crate) fn merge(MergeArguments { files, partial, outputs }: &MergeArguments) -> Result<ExitCode, CliError> {
    let mut results = journal::read_all(files)?;
    outputs.reserve(Destinations::default(), files)?;
    if let Some(path) = &outputs.out {
        RunJournal::open(path, &mut results)?.close(&results)?;
    }
    match results.plan.jobs().find(|&job| !results.has(job)) {
        Some(job) if !partial => {
            let have = results.len();
            let want = results.plan.runs();
            let first = results.plan.describe(job);
            let problem = Problem::new(format!("the files have {have} of {want} runs; the first missing is {first}"));
            Err(problem.help("name every shard's file and let each finish, or pass --partial").into())
        }
        _ => outputs.report(&results),
    }
}

impl Outputs {
    /// Better to learn now than after a long sweep that a file cannot be written. Only `--out` may be one of `merged`.
    fn reserve(&self, mut destinations: Destinations, merged: &[PathBuf]) -> Result<(), CliError> {
        destinations.reserve(self.out.as_deref())?;
        destinations.protect(merged.iter().map(PathBuf::as_path), "one of the files to merge");
        [&self.csv, &self.html].into_iter().try_for_each(|path| destinations.reserve(path.as_deref()))
    }

    fn report(&self, results: &SweepResults) -> Result<ExitCode, CliError> {
        let report = SweepReport::of(results);
        let write_csv = |path| destination::replace(path, |file| csv_file::write(results, file));
        let write_html =
            |path| destination::replace(path, |file| file.write_all(html_file::render(&report).as_bytes()));
        // Each output is tried, whether or not another has failed.
        let csv = self.csv.as_deref().map_or(Ok(()), write_csv);
        let html = self.html.as_deref().map_or(Ok(()), write_html);
        let printed = print(&if self.json { report.json().to_string() } else { text::tables(&report) });
        csv.and(html).and(printed)?;
        Ok(ExitCode::from(u8::from(report.has_failed())))
    }
}
