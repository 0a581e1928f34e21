//! `warband view`: serves a page that plays a scenario and explains its agents.

mod details;
mod file_watcher;
mod frame;
mod history;
mod http;
mod replay;
mod session;
mod snapshots;

use std::net::{Ipv4Addr, TcpListener};
use std::process::ExitCode;

use warband::Problem;

use self::session::Session;
use crate::error::{CliError, print, print_to_stderr};
use crate::setup::Setup;

/// Tried first, so that a page that is left open finds the next viewer.
const DEFAULT_PORT: u16 = 7313;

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
        let mut session = Session::open(&arguments.setup)?;
        let (server, port) = listen(arguments.port).map_err(|error| {
            let port = arguments.port.unwrap_or_default();
            Problem::new(format!("cannot listen on port {port}: {error}")).help("choose another with `--port`")
        })?;
        print(&format!("http://127.0.0.1:{port}/"))?;
        print_to_stderr(
            "Open that address in a browser. Saving a spec runs the scenario again. Ctrl-C stops the viewer.",
        );
        server.incoming_requests().for_each(|request| http::answer(request, port, &mut session));
        Err(Problem::new("the server has stopped taking connections").into())
    })
}

fn listen(port: Option<u16>) -> Result<(tiny_http::Server, u16), Box<dyn std::error::Error + Send + Sync>> {
    let addresses = [port.unwrap_or(DEFAULT_PORT), port.unwrap_or(0)].map(|port| (Ipv4Addr::LOCALHOST, port).into());
    let listener = TcpListener::bind(&addresses[..])?;
    // Connections inherit this. Without it a frame can wait 40 ms for its header to be acknowledged.
    socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
    let port = listener.local_addr()?.port();
    Ok((tiny_http::Server::from_listener(listener, None)?, port))
}
