//! `warband tune`: searches for the values of parameters that give the best result, and tests them on other seeds.

mod command;
mod evaluator;
mod held_out;
mod html_file;
mod plan;
mod range;
mod report;
mod runs;
mod scenario;
mod search;
mod values_file;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use warband::Tick;

use self::evaluator::Evaluator;
use self::held_out::HeldOutTest;
use self::plan::{Method, TuneAim, TunePlan};
use self::range::ParameterRange;
use self::report::TuneReport;
use self::runs::TuneRuns;
use self::search::SearchSchedule;
use self::values_file::ValuesFile;
use crate::destination::{self, Destinations, canonical};
use crate::error::{CliError, print, print_to_stderr};
use crate::experiment::MAX_RUNS;
use crate::experiment::axis::{SweepAxis, number};
use crate::setup::{assignment, thread_pool};

#[derive(clap::Args)]
pub(crate) struct TuneArguments {
    /// A scenario file
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    scenario: Option<PathBuf>,
    /// In place of a scenario: a program and its arguments, which reads a seed and parameters and prints JSON
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
    /// A parameter to tune, and its range; may be given more than once
    #[arg(long = "param", value_name = "NAME=LOW..HIGH[:STEP]", required = true)]
    ranges: Vec<ParameterRange>,
    #[command(flatten)]
    aim: AimArguments,
    /// Score against each of some values of a parameter, such as opponents or maps; several make a grid
    #[arg(long = "vary", value_name = "NAME=VALUES")]
    axes: Vec<SweepAxis>,
    /// Set a parameter, or the starting value of one that is tuned; may be given more than once
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    sets: Vec<(String, String)>,
    /// The most runs that the search makes
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..=MAX_RUNS))]
    runs: u64,
    /// The runs on unseen seeds of the starting values, of the tuned ones, and of each parameter put back
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u64).range(2..=100_000))]
    test_runs: u64,
    /// How candidates are proposed
    #[arg(long, default_value = "guided")]
    method: Method,
    /// The first seed [default: the scenario's, or 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Use this Moving AI map instead of the scenario's
    #[arg(long, value_name = "FILE", conflicts_with = "command")]
    map: Option<PathBuf>,
    /// Stop each run of the scenario at this tick
    #[arg(long, value_name = "N", conflicts_with = "command", value_parser = clap::value_parser!(u32).range(..=1_000_000_000))]
    ticks: Option<Tick>,
    /// End a run of the command after this long, and count it as failed
    #[arg(long, value_name = "SECONDS", default_value_t = 600.0, conflicts_with = "scenario", value_parser = seconds)]
    timeout: f64,
    /// Make this many runs at a time; results are the same with any number [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Write the values to this spec file
    #[arg(long, value_name = "FILE")]
    values: Option<PathBuf>,
    /// Keep each run in this JSON Lines file; runs that it already has are not run again
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write a report with charts to this HTML file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print one JSON object instead of the tables
    #[arg(long)]
    json: bool,
    /// For a cluster's driver: print each batch of runs, and read their results from stdin
    #[arg(long)]
    driven: bool,
    /// For a cluster's worker: read a batch from stdin, make its runs on one thread, and print their results
    #[arg(long, conflicts_with = "driven")]
    worker: bool,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct AimArguments {
    /// The outcome whose rate, or the metric whose mean, is to be as high as it can be
    #[arg(long, value_name = "MEASURE")]
    maximize: Option<String>,
    /// The same, as low as it can be
    #[arg(long, value_name = "MEASURE")]
    minimize: Option<String>,
    /// The same, as near as it can be to a value, as in "red wins=30%"
    #[arg(long, value_name = "MEASURE=VALUE", value_parser = target)]
    target: Option<(String, f64)>,
}

impl AimArguments {
    fn chosen(&self) -> (String, TuneAim) {
        (self.maximize.clone().map(|measure| (measure, TuneAim::Maximize)))
            .or(self.minimize.clone().map(|measure| (measure, TuneAim::Minimize)))
            .or(self.target.clone().map(|(measure, value)| (measure, TuneAim::Target(value))))
            .expect("one is required")
    }
}

fn target(text: &str) -> Result<(String, f64), &'static str> {
    let (measure, value) = text.rsplit_once('=').unwrap_or_default();
    let value = value.strip_suffix('%').map_or_else(|| number(value), |percent| Some(number(percent)? / 100.0));
    Ok((measure.trim().to_owned(), value.ok_or("write MEASURE=VALUE, as in seconds=300 or \"red wins=30%\"")?))
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    number(text).filter(|&seconds| seconds > 0.0 && seconds <= 1e9).ok_or("give a number of seconds above 0")
}

pub(crate) fn run(arguments: &TuneArguments) -> Result<ExitCode, CliError> {
    let threads = if arguments.worker { 1 } else { arguments.threads.map_or(0, usize::from) };
    thread_pool(threads)?.install(|| {
        let mut plan = TunePlan::outline(arguments)?;
        let evaluator = Evaluator::new(arguments, &mut plan)?;
        plan.check_seeds()?;
        match arguments.worker {
            true => evaluator.serve(&plan.subject).map(|()| ExitCode::SUCCESS),
            false => tune(arguments, &plan, &evaluator),
        }
    })
}

fn tune(arguments: &TuneArguments, plan: &TunePlan, evaluator: &Evaluator) -> Result<ExitCode, CliError> {
    let schedule = SearchSchedule::new(plan)?;
    let values_file = reserve_files(arguments, plan, evaluator)?;
    let mut runs = TuneRuns::open(plan, evaluator, arguments.out.as_deref())?;
    let search = search::run(plan, &schedule, &mut |stage, jobs| runs.evaluate(stage, jobs))?;
    let test = HeldOutTest::run(plan, &search.best, &mut runs)?;
    let description = evaluator.scenario.as_ref().map_or("", |scenario| &scenario.description);
    let report = TuneReport { plan, description, search, test, runs: runs.close()? };

    // Each output is tried, whether or not another has failed.
    let values = values_file.map_or(Ok(()), |file| file.write(plan.subject.named(report.kept_values())));
    let write_html = |path| destination::replace(path, |file| file.write_all(html_file::render(&report).as_bytes()));
    let html = arguments.html.as_deref().map_or(Ok(()), write_html);
    let end_of_batches = if arguments.driven { "\n" } else { "" };
    let printed =
        print(&(end_of_batches.to_owned() + &if arguments.json { report.json().to_string() } else { report.text() }));
    values.and(html).and(printed)?;
    Ok(ExitCode::from(u8::from(!report.has_succeeded())))
}

/// Better to learn now than after a long search that a file cannot be written, or would have no effect.
fn reserve_files<'a>(
    arguments: &'a TuneArguments,
    plan: &TunePlan,
    evaluator: &Evaluator,
) -> Result<Option<ValuesFile<'a>>, CliError> {
    let scenario = evaluator.scenario.as_ref();
    let values = arguments.values.as_deref().map(|path| ValuesFile::new(path, &plan.subject, scenario)).transpose()?;
    let updated = values.as_ref().filter(|file| file.is_update).and(arguments.values.as_deref()).map(canonical);
    let inputs = scenario.iter().flat_map(|scenario| &scenario.files).chain(&arguments.map);
    let mut destinations =
        Destinations::beside(inputs.filter(|file| Some(canonical(file)) != updated).map(PathBuf::as_path));
    let named = arguments.command.iter().map(Path::new);
    destinations
        .protect(named.filter(|file| file.is_file() && Some(canonical(file)) != updated), "the command's own file");
    [&arguments.values, &arguments.out, &arguments.html]
        .into_iter()
        .try_for_each(|path| destinations.reserve(path.as_deref()))?;
    for name in values.iter().flat_map(|file| &file.overruled) {
        print_to_stderr(format_args!(
            "warning: the scenario itself sets `{name}`, and wins over any spec file: copy its value there, or \
             move the parameter to the specs"
        ));
    }
    Ok(values)
}
