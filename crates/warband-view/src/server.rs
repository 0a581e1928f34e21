//! Listens on loopback.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use warband::Error;

use crate::session::Session;
use crate::{Files, http};

/// Tried first, so that a page that is left open finds the next viewer.
const DEFAULT_PORT: u16 = 7313;

/// Serves the viewer's page on 127.0.0.1.
pub struct Server {
    http: tiny_http::Server,
    port: u16,
}

impl Server {
    /// Listens on a port, where 0 is any that is free. With none it takes 7313, or any if that is taken.
    pub fn listen(port: Option<u16>) -> io::Result<Self> {
        let addresses =
            [port.unwrap_or(DEFAULT_PORT), port.unwrap_or(0)].map(|port| (Ipv4Addr::LOCALHOST, port).into());
        let listener = TcpListener::bind(&addresses[..])?;
        // Connections inherit this. Without it a frame can wait 40 ms for its header to be acknowledged.
        socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
        let port = listener.local_addr()?.port();
        Ok(Self { http: tiny_http::Server::from_listener(listener, None).map_err(io::Error::other)?, port })
    }

    /// The page's address.
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Shows a game, and whatever its files later hold, for as long as connections are taken.
    pub fn serve<F: Files>(&self, game: F::Game, files: F) {
        let mut session = Session::new(game, files, None);
        self.http.incoming_requests().for_each(|request| http::answer(request, self.port, Ok(&mut session)));
    }

    /// The same for a game that may have nothing to show yet. Until it has, the page shows why `open` fails.
    pub(crate) fn serve_when_ready<F: Files>(&self, open: impl Fn() -> Result<Session<F>, Error>) {
        let mut session = None;
        for request in self.http.incoming_requests() {
            let opened = session.take().map_or_else(&open, Ok).map(|opened| session.insert(opened));
            http::answer(request, self.port, opened);
        }
    }

    /// Ends the serving, once the request in hand is answered.
    pub(crate) fn stop(&self) {
        self.http.unblock();
    }

    /// Drops it, and waits up to a second for the port to be free, which `tiny_http` leaves to another thread.
    pub(crate) fn close(self: Arc<Self>) {
        let address = (Ipv4Addr::LOCALHOST, self.port);
        drop(self);
        for _ in (0..200).take_while(|_| TcpListener::bind(address).is_err()) {
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}
