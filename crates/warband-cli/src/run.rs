//! `warband run`: runs a scenario and judges it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use atomic_write_file::AtomicWriteFile;
use indicatif::{ProgressBar, ProgressStyle};
use warband::{Error, Tick};
use warband_sim::{Options, Save, Simulation};

use crate::failure::{Failure, in_file, print};
use crate::setup::Setup;
use crate::summary::{Summary, TickTimes};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    setup: Setup,
    /// Stop at this tick, also after --resume; expectations that are not yet due are skipped
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000_000))]
    ticks: Option<Tick>,
    /// Save the engine and the game to this file on stopping
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Carry on from a saved file, with the seed, map and parameters that it was run with
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Print one JSON object instead of the summary
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    arguments.setup.on_threads(|| {
        let in_scenario = |error| in_file(&arguments.setup.scenario, error);
        let mut simulation = match &arguments.resume {
            Some(path) => resume(arguments, path)?,
            None => Simulation::new(&arguments.setup.load(Options::default())?).map_err(in_scenario)?,
        };
        // Better to learn now than after a long run that the file cannot be written.
        arguments.save.as_ref().map(|path| open_save(path, &simulation)).transpose()?;
        let stop = arguments.ticks.unwrap_or(simulation.scenario().ticks());
        let times = advance(&mut simulation, stop).map_err(in_scenario)?;
        let saved = arguments.save.as_ref().map_or(Ok(()), |path| save(path, &simulation));
        let summary = Summary::new(&arguments.setup.scenario, &simulation, &times);
        print(&if arguments.json { summary.json().to_string() } else { summary.to_string() })?;
        saved.map(|()| ExitCode::from(u8::from(summary.has_failed())))
    })
}

fn resume(arguments: &Arguments, path: &Path) -> Result<Simulation, Failure> {
    let bytes = std::fs::read(path).map_err(|error| in_file(path, format!("cannot read the file: {error}")))?;
    let save = Save::open(&bytes).map_err(|error| in_file(path, error))?;
    let scenario = match arguments.setup.load(save.options().clone()) {
        // The saved parameters mean nothing to another scenario, and that is the thing to tell.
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

/// Steps to the tick `stop` or an outcome. The bar is drawn only if stderr is a terminal.
fn advance(simulation: &mut Simulation, stop: Tick) -> Result<TickTimes, Error> {
    let style = ProgressStyle::with_template("{bar:40} tick {pos}/{len}, {eta} left").expect("the template is sound");
    let bar = ProgressBar::new(stop.into()).with_style(style).with_position(simulation.now().into());
    let mut times = TickTimes::default();
    while simulation.now() < stop && simulation.outcome().is_none() {
        let start = Instant::now();
        simulation.step()?;
        times.push(start.elapsed());
        bar.inc(1);
    }
    bar.finish_and_clear();
    Ok(times)
}

/// A file that takes the place of `path` only once it is committed.
fn open_save(path: &Path, simulation: &Simulation) -> Result<AtomicWriteFile, Failure> {
    let real = path.canonicalize().ok();
    if real.is_some() && simulation.scenario().files().iter().any(|file| file.canonicalize().ok() == real) {
        return Err(in_file(path, "this is one of the scenario's own files: save to another"));
    }
    if path.exists() && !path.is_file() {
        return Err(in_file(path, "cannot save: this is not a plain file"));
    }
    AtomicWriteFile::open(real.as_deref().unwrap_or(path))
        .map_err(|error| in_file(path, format!("cannot save: {error}")))
}

fn save(path: &Path, simulation: &Simulation) -> Result<(), Failure> {
    let (bytes, mut file) = (simulation.save(), open_save(path, simulation)?);
    file.write_all(&bytes).and_then(|()| file.commit()).map_err(|error| in_file(path, format!("cannot save: {error}")))
}
