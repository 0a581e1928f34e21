//! `warband view`: serves a page that plays a scenario or a recording, and explains its agents.

mod file_watcher;
mod recording;
pub(crate) mod scenario;

use std::path::PathBuf;
use std::process::ExitCode;

use warband::recording::{Playback, Recording};
use warband::{Problem, SpecSet};
use warband_view::{Files, RecordedGame, Server};

use self::recording::EditedFiles;
use self::scenario::ScenarioFiles;
use crate::error::{CliError, in_file, print, print_to_stderr};
use crate::setup::ScenarioSetup;

#[derive(clap::Args)]
#[command(mut_arg("scenario", |file| file.value_name("FILE").help("A scenario, or a recording of any game")))]
pub(crate) struct ViewArguments {
    #[command(flatten)]
    setup: ScenarioSetup,
    /// For a recording: show which decisions the definitions in this file or folder would change; may be repeated
    #[arg(long, value_name = "PATH")]
    specs: Vec<PathBuf>,
    /// Play a recording although its game had budgets far above the defaults
    #[arg(long)]
    trust: bool,
    /// Listen on this port of 127.0.0.1; 0 is any that is free [default: 7313, or any if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

pub(crate) fn run(arguments: &ViewArguments) -> Result<ExitCode, CliError> {
    let view = if Recording::is_one(&arguments.setup.scenario) { view_recording } else { view_scenario };
    arguments.setup.on_threads(|| view(arguments))
}

fn view_scenario(arguments: &ViewArguments) -> Result<ExitCode, CliError> {
    if arguments.trust || !arguments.specs.is_empty() {
        let problem = Problem::new("`--specs` and `--trust` are for recordings");
        return Err(problem.help("edit the scenario's own files, or record it with `warband run --record`").into());
    }
    let mut files = ScenarioFiles::new(&arguments.setup);
    let game = files.load()?;
    serve(game, files, arguments.port, " Saving a spec runs the scenario again.")
}

fn view_recording(arguments: &ViewArguments) -> Result<ExitCode, CliError> {
    arguments.setup.refuse_scenario_options()?;
    let path = &arguments.setup.scenario;
    let recording = Recording::open(path).map(|it| if arguments.trust { it.trusted() } else { it });
    let playback = recording.and_then(Playback::new).map_err(|error| in_file(path, error))?;
    if !arguments.specs.is_empty() {
        playback.with_edits(&[SpecSet::new().paths(&arguments.specs).load()])?;
    }
    let game = RecordedGame::new(&path.file_stem().unwrap_or_default().to_string_lossy(), playback);
    serve(game, EditedFiles::new(&arguments.specs), arguments.port, "")
}

fn serve<F: Files>(game: F::Game, files: F, port: Option<u16>, hint: &str) -> Result<ExitCode, CliError> {
    let server = Server::listen(port).map_err(|error| {
        let port = port.unwrap_or_default();
        Problem::new(format!("cannot listen on port {port}: {error}")).help("choose another with `--port`")
    })?;
    print(&server.address())?;
    print_to_stderr(format_args!("Open that address in a browser.{hint} Ctrl-C stops the viewer."));
    server.serve(game, files);
    Err(Problem::new("the server has stopped taking connections").into())
}
