//! `warband view`: serves a page that plays a scenario and explains its agents.

mod file_watcher;
pub(crate) mod scenario;

use std::process::ExitCode;

use warband::Problem;
use warband_view::Server;

use self::scenario::ScenarioFiles;
use crate::error::{CliError, print, print_to_stderr};
use crate::setup::Setup;

#[derive(clap::Args)]
pub(crate) struct ViewArguments {
    #[command(flatten)]
    setup: Setup,
    /// Listen on this port of 127.0.0.1; 0 is any that is free [default: 7313, or any if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

pub(crate) fn run(arguments: &ViewArguments) -> Result<ExitCode, CliError> {
    arguments.setup.on_threads(|| {
        let mut files = ScenarioFiles::new(&arguments.setup);
        let game = files.load()?;
        let server = Server::listen(arguments.port).map_err(|error| {
            let port = arguments.port.unwrap_or_default();
            Problem::new(format!("cannot listen on port {port}: {error}")).help("choose another with `--port`")
        })?;
        print(&server.address())?;
        print_to_stderr(
            "Open that address in a browser. Saving a spec runs the scenario again. Ctrl-C stops the viewer.",
        );
        server.serve(game, files);
        Err(Problem::new("the server has stopped taking connections").into())
    })
}
