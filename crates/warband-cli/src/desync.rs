//! `warband desync`: finds where two machines' runs of one scenario first differ.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::json;
use warband::{Difference, Tick};
use warband_sim::{Options, Save, Simulation};

use crate::error::{CliError, in_file, print};
use crate::setup::ScenarioSetup;

/// The most entities that are named for one part, unless JSON is asked for.
const NAMED: usize = 5;

/// One line of a log: a number of ticks, and each part's checksum after them.
type LogLine = (Tick, BTreeMap<String, String>);

#[derive(clap::Args)]
pub(crate) struct DesyncArguments {
    #[command(flatten)]
    setup: ScenarioSetup,
    /// The other machine's log, to find the first tick and its parts; or its save, to find the agents
    /// [default: print this machine's log]
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// End the log at this tick
    #[arg(long, value_name = "N", conflicts_with = "against")]
    ticks: Option<Tick>,
    /// Print what was found as one JSON object
    #[arg(long, requires = "against")]
    json: bool,
}

/// How far the runs were compared, and where they differ there.
struct RunComparison {
    ours: Simulation,
    differences: Vec<Difference>,
    from_log: bool,
}

pub(crate) fn run(arguments: &DesyncArguments) -> Result<ExitCode, CliError> {
    let setup = &arguments.setup;
    setup.on_threads(|| {
        let Some(path) = &arguments.against else { return print_log(setup, arguments.ticks) };
        let bytes = std::fs::read(path).map_err(|error| in_file(path, format!("cannot read the file: {error}")))?;
        let is_save = bytes.starts_with(b"WARBAND");
        let comparison = if is_save { against_save(setup, path, &bytes) } else { against_log(setup, path, &bytes) }?;
        let json = || json!({"ticks": comparison.ours.now(), "differences": comparison.differences}).to_string();
        print(&if arguments.json { json() } else { comparison.text() })?;
        Ok(ExitCode::from(u8::from(!comparison.differences.is_empty())))
    })
}

fn start(setup: &ScenarioSetup, options: Options) -> Result<Simulation, CliError> {
    Simulation::new(&setup.load(options)?).map_err(|error| in_file(&setup.scenario, error))
}

fn advance(setup: &ScenarioSetup, simulation: &mut Simulation, stop: Tick) -> Result<(), CliError> {
    while simulation.now() < stop {
        simulation.step().map_err(|error| in_file(&setup.scenario, error))?;
    }
    Ok(())
}

fn checksums(simulation: &Simulation) -> impl Iterator<Item = (&'static str, String)> {
    simulation.checksums().map(|(part, checksum)| (part, format!("{checksum:016x}")))
}

fn print_log(setup: &ScenarioSetup, ticks: Option<Tick>) -> Result<ExitCode, CliError> {
    let mut simulation = start(setup, Options::default())?;
    for tick in 0..=ticks.unwrap_or(simulation.scenario().ticks()) {
        advance(setup, &mut simulation, tick)?;
        writeln!(std::io::stdout(), "{}", json!([tick, checksums(&simulation).collect::<BTreeMap<_, _>>()]))?;
        if simulation.outcome().is_some() {
            break;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn against_log(setup: &ScenarioSetup, path: &Path, log: &[u8]) -> Result<RunComparison, CliError> {
    let unreadable = |cause| in_file(path, format!("it is neither a saved run nor a log of checksums: {cause}"));
    let log = log.strip_prefix("\u{feff}".as_bytes()).unwrap_or(log);
    if log.trim_ascii().is_empty() {
        return Err(unreadable("it is empty".to_owned()));
    }
    let mut comparison =
        RunComparison { ours: start(setup, Options::default())?, differences: Vec::new(), from_log: true };
    for (due, entry) in (0..).zip(serde_json::Deserializer::from_slice(log).into_iter::<LogLine>()) {
        let (tick, theirs) = entry.map_err(|error| unreadable(error.to_string()))?;
        if tick != due {
            return Err(unreadable(format!("tick {tick} stands where tick {due} should")));
        }
        advance(setup, &mut comparison.ours, tick)?;
        let differing = checksums(&comparison.ours).filter(|(part, ours)| theirs.get(*part) != Some(ours));
        comparison.differences = differing.map(|(part, _)| Difference { part, entities: Vec::new() }).collect();
        if !comparison.differences.is_empty() {
            break;
        }
    }
    Ok(comparison)
}

fn against_save(setup: &ScenarioSetup, path: &Path, bytes: &[u8]) -> Result<RunComparison, CliError> {
    let save = Save::open(bytes).map_err(|error| in_file(path, error))?;
    let mut ours = start(setup, save.options().clone())?;
    let theirs = Simulation::resume(ours.scenario(), save).map_err(|error| in_file(path, error))?;
    advance(setup, &mut ours, theirs.now())?;
    Ok(RunComparison { differences: ours.differences(&theirs), ours, from_log: false })
}

impl RunComparison {
    fn text(&self) -> String {
        let ticks = self.ours.now();
        if self.differences.is_empty() {
            return format!("the runs agree after {ticks} ticks");
        }
        let mut lines =
            vec![format!("the runs {}differ after {ticks} ticks", if self.from_log { "first " } else { "" })];
        for Difference { part, entities } in &self.differences {
            let mut names: Vec<_> = entities.iter().take(NAMED).map(|&id| self.ours.describe(id.into())).collect();
            names.extend((entities.len() > NAMED).then(|| format!("and {} more", entities.len() - NAMED)));
            lines.push(format!("  {part:12}{}", names.join(", ")).trim_end().to_owned());
        }
        let next =
            format!("to name the agents, compare with the other machine's `warband run --ticks {ticks} --save FILE`");
        lines.extend(self.from_log.then_some(next));
        lines.join("\n")
    }
}
