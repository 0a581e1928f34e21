//! `warband run`: runs a scenario and checks its expectations.

mod order_flips;
mod profile;
mod repetition;
mod smells;
mod symptoms;
mod trace;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use warband::recording::Recorder;
use warband::{Entity, Profile, Tick};
use warband_sim::{Options, Save, Simulation};

pub(crate) use self::profile::ProfileTables;
pub(crate) use self::smells::Smell;
pub(crate) use self::symptoms::FailureCount;
use self::symptoms::SymptomDetector;
use self::trace::Trace;
use crate::destination::{self, Destinations};
use crate::error::{CliError, in_file, print};
use crate::setup::ScenarioSetup;
use crate::summary::{Observations, Summary, TickTimes};

#[derive(clap::Args)]
pub(crate) struct RunArguments {
    #[command(flatten)]
    setup: ScenarioSetup,
    /// Stop at this tick, also after --resume; expectations that are not yet due are skipped
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000_000))]
    ticks: Option<Tick>,
    /// Save the engine and the game to this file on stopping
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Carry on from a saved file, with the seed, map and parameters that it was run with
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Write every event to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Write a recording to this file, for `warband view` and `warband explain`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Also record what every agent would read in the ticks in which it does not think; slower, and larger
    #[arg(long, requires = "record")]
    thorough: bool,
    /// Show where the time goes, by phase, input and fetcher
    #[arg(long)]
    profile: bool,
    /// Print one JSON object instead of the summary
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &RunArguments) -> Result<ExitCode, CliError> {
    arguments.setup.on_threads(|| {
        let in_scenario = |error| in_file(&arguments.setup.scenario, error);
        let mut simulation = match &arguments.resume {
            Some(path) => resume(arguments, path)?,
            None => Simulation::new(&arguments.setup.load(Options::default())?).map_err(in_scenario)?,
        };
        reserve_files(arguments, &simulation)?;
        let recorder = start_recording(&mut simulation, arguments)?;
        let observations = advance(&mut simulation, arguments)?;
        let recorded = recorder.map_or(Ok(()), |recorder| stop_recording(&mut simulation, &recorder));
        let save = |path| destination::replace(path, |file| file.write_all(&simulation.save()));
        let saved = arguments.save.as_deref().map_or(Ok(()), save);
        let summary = Summary::new(&arguments.setup.scenario, &simulation, &observations);
        print(&if arguments.json { summary.json().to_string() } else { summary.to_string() })?;
        saved.and(recorded).map(|()| ExitCode::from(u8::from(summary.has_failed())))
    })
}

fn resume(arguments: &RunArguments, path: &Path) -> Result<Simulation, CliError> {
    let bytes = std::fs::read(path).map_err(|error| in_file(path, format!("cannot read the file: {error}")))?;
    let save = Save::open(&bytes).map_err(|error| in_file(path, error))?;
    let scenario = match arguments.setup.load(save.options().clone()) {
        // Another scenario does not have the saved parameters. It is loaded without them, so that the error says
        // that the save is of another scenario, and not that a parameter is unknown.
        Err(failure) => {
            arguments.setup.load(Options::default()).ok().filter(|other| !save.is_of(other)).ok_or(failure)?
        }
        Ok(scenario) => scenario,
    };
    let simulation = Simulation::resume(&scenario, save).map_err(|error| in_file(path, error))?;
    match arguments.ticks {
        Some(stop) if stop < simulation.now() => {
            Err(in_file(path, format!("it was saved at tick {}, which is past `--ticks {stop}`", simulation.now())))
        }
        _ => Ok(simulation),
    }
}

/// Better to learn now than after a long run that a file cannot be written.
fn reserve_files(arguments: &RunArguments, simulation: &Simulation) -> Result<(), CliError> {
    let own = simulation.scenario().files().iter().chain(&arguments.setup.map);
    let mut destinations = Destinations::beside(own.map(PathBuf::as_path));
    destinations.reserve(arguments.save.as_deref())?;
    destinations.protect(arguments.resume.as_deref(), "the save to resume");
    destinations.reserve(arguments.trace.as_deref())?;
    destinations.reserve(arguments.record.as_deref())
}

fn start_recording(simulation: &mut Simulation, arguments: &RunArguments) -> Result<Option<Recorder>, CliError> {
    let Some(path) = &arguments.record else { return Ok(None) };
    if !has_ticks_to_run(simulation, arguments) {
        return Err(in_file(path, format!("there is nothing to record: the run stops at tick {}", simulation.now())));
    }
    let recorder = Recorder::to_file(path)?;
    let recorder = if arguments.thorough { recorder.thorough() } else { recorder };
    simulation.record(&recorder)?;
    Ok(Some(recorder))
}

fn stop_recording(simulation: &mut Simulation, recorder: &Recorder) -> Result<(), CliError> {
    if let Some(note) = simulation.outcome().map(|outcome| format!("the run ends with `{outcome}`")) {
        simulation.engine_mut().0.note(Entity::NONE, &note)?;
    }
    Ok(recorder.stop()?)
}

fn last_tick(simulation: &Simulation, arguments: &RunArguments) -> Tick {
    arguments.ticks.unwrap_or(simulation.scenario().ticks())
}

fn has_ticks_to_run(simulation: &Simulation, arguments: &RunArguments) -> bool {
    simulation.now() < last_tick(simulation, arguments) && simulation.outcome().is_none()
}

/// Steps to the last tick or an outcome. The bar is drawn only if stderr is a terminal.
fn advance(simulation: &mut Simulation, arguments: &RunArguments) -> Result<Observations, CliError> {
    let first = simulation.now();
    let stop = last_tick(simulation, arguments);
    let style = ProgressStyle::with_template("{bar:40} tick {pos}/{len}, {eta} left").expect("the template is sound");
    let bar = ProgressBar::new(stop.into()).with_style(style).with_position(first.into());
    let mut times = TickTimes::default();
    let mut detector = SymptomDetector::default();
    let mut trace = arguments.trace.as_deref().map(Trace::create).transpose()?;
    let mut profile = arguments.profile.then(Profile::default);
    while has_ticks_to_run(simulation, arguments) {
        let start = Instant::now();
        let report = match &mut profile {
            Some(profile) => simulation.step_profiled(profile),
            None => simulation.step(),
        };
        times.push(start.elapsed());
        let report = report.map_err(|error| in_file(&arguments.setup.scenario, error))?;
        detector.observe(simulation, &report);
        trace.as_mut().map_or(Ok(()), |trace| trace.write(simulation, &report))?;
        bar.inc(1);
    }
    bar.finish_and_clear();
    trace.map_or(Ok(()), Trace::finish)?;
    let timings = profile.map(|profile| ProfileTables::new(&profile, times.total(), simulation.now() - first));
    let smells = smells::find(&detector, simulation);
    Ok(Observations { times, smells, failures: detector.into_failures(), timings })
}
