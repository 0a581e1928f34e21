//! Serves the page from inside a running game.

use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use serde_json::{Value as Json, json};
use warband::loader::Document;
use warband::recording::Recorder;
use warband::{Engine, Error, Problem, Tick, World};

use crate::session::Session;
use crate::{Files, RecordedGame, Server};

/// How far back the page can go.
const KEPT_SECONDS: f32 = 60.0;
/// How long a drop waits for the port to be free. The server may be held up by a browser that has stopped reading.
const STOP_WAIT: Duration = Duration::from_secs(1);

/// The viewer's page for a running game, until this is dropped.
///
/// It works from a recording of the last minute, on a thread of its own, so it never reads the game's world.
pub struct LiveViewer {
    address: String,
    /// Its thread owns it.
    server: Weak<Server>,
    link: GameLink,
    /// Disconnects when the server's thread has freed the port.
    serving: Mutex<Receiver<()>>,
}

/// What the game's thread and the server's share.
#[derive(Clone)]
pub(crate) struct GameLink {
    pub(crate) recorder: Recorder,
    swap: Arc<Mutex<Swap>>,
}

/// How far the latest swap of specs has got.
enum Swap {
    NotAsked,
    Waiting(Vec<Document>),
    /// The first tick under the new specs.
    Done(Tick),
    Refused(String),
}

impl LiveViewer {
    /// Listens on a port of 127.0.0.1, where 0 is any that is free. With none it takes 7313, or any if that is taken.
    pub fn start<W, C>(engine: &mut Engine<W, C>, port: Option<u16>) -> Result<Self, Error>
    where
        W: World + ?Sized,
        C: Send + Sync + 'static,
    {
        let server = Arc::new(Server::listen(port).map_err(|error| {
            Problem::new(format!("the viewer cannot listen on port {}: {error}", port.unwrap_or_default()))
        })?);
        let recorder = Recorder::last_seconds(KEPT_SECONDS)?;
        let link = GameLink { recorder, swap: Arc::new(Mutex::new(Swap::NotAsked)) };
        let (is_serving, serving) = channel();
        let viewer = Self {
            address: server.address(),
            server: Arc::downgrade(&server),
            link: link.clone(),
            serving: serving.into(),
        };
        let serve = move || {
            // The game's pool is left to the game.
            warband::on_this_thread(|| server.serve_when_ready(|| link.open_session()));
            server.close();
            drop(is_serving);
        };
        let thread = std::thread::Builder::new().name("warband-view".to_owned());
        thread.spawn(serve).map_err(|error| Problem::new(format!("the viewer cannot start its thread: {error}")))?;
        viewer.watch(engine).map(|()| viewer)
    }

    /// The page's address, to open in a browser.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// Shows another engine in place of the last, as when the game starts a new match.
    pub fn watch<W, C>(&self, engine: &mut Engine<W, C>) -> Result<(), Error>
    where
        W: World + ?Sized,
        C: Send + Sync + 'static,
    {
        engine.record(&self.link.recorder)
    }

    /// Reloads the engine if the page has asked for it, and gives whether it did. Call it between ticks.
    ///
    /// The engine gets what its specs' files hold now, with the page's edits on top. Errors show on the page, and leave
    /// the engine as it is. A game that never calls this can only be watched.
    pub fn swap_specs<W, C>(&self, engine: &mut Engine<W, C>) -> bool
    where
        W: World + ?Sized,
        C: Send + Sync + 'static,
    {
        let mut swap = self.link.swap();
        let Swap::Waiting(edits) = &*swap else { return false };
        let specs = engine.specs().edited(edits).map_err(|errors| errors.to_string());
        let reloaded = specs.and_then(|specs| engine.reload(specs).map_err(|error| error.to_string()));
        *swap = reloaded.map_or_else(Swap::Refused, |()| Swap::Done(engine.now()));
        matches!(*swap, Swap::Done(_))
    }
}

impl Drop for LiveViewer {
    fn drop(&mut self) {
        // It has no file, so there is nothing that could fail to be written.
        let _ = self.link.recorder.stop();
        self.server.upgrade().into_iter().for_each(|server| server.stop());
        let _ = self.serving.get_mut().map(|serving| serving.recv_timeout(STOP_WAIT));
    }
}

impl std::fmt::Debug for LiveViewer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LiveViewer").field("address", &self.address).finish_non_exhaustive()
    }
}

impl GameLink {
    pub(crate) fn ask_for_swap(&self, edits: Result<Vec<Document>, String>) {
        *self.swap() = edits.map_or_else(Swap::Refused, Swap::Waiting);
    }

    pub(crate) fn swap_status(&self) -> Json {
        match &*self.swap() {
            Swap::NotAsked => json!({"state": "not_asked"}),
            Swap::Waiting(_) => json!({"state": "waiting"}),
            Swap::Done(tick) => json!({"state": "done", "tick": tick}),
            Swap::Refused(error) => json!({"state": "refused", "error": error}),
        }
    }

    fn swap(&self) -> MutexGuard<'_, Swap> {
        self.swap.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn open_session(&self) -> Result<Session<Restarts>, Error> {
        let restarts = Restarts { recorder: self.recorder.clone(), last_tick: 0 };
        Ok(Session::new(RecordedGame::live(&self.recorder)?, restarts, Some(self.clone())))
    }
}

/// Starts the page afresh when the game has gone back in time, as to a saved game or a new match.
struct Restarts {
    recorder: Recorder,
    last_tick: Tick,
}

impl Files for Restarts {
    type Game = RecordedGame;

    fn reload(&mut self) -> Option<Result<RecordedGame, String>> {
        let tick = match self.recorder.recording() {
            Ok(recording) => *recording.ticks().end(),
            Err(error) => return Some(Err(error.to_string())),
        };
        let has_gone_back = tick < std::mem::replace(&mut self.last_tick, tick);
        has_gone_back.then(|| RecordedGame::live(&self.recorder).map_err(|error| error.to_string()))
    }
}
