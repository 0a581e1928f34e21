//! The run being viewed, which is loaded again when its files change.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::{Value as Json, json};
use warband::{Error, Tick};

use crate::replay::Replay;
use crate::{Files, Game, details, frame};

/// How long one request may simulate. A distant tick takes many, so the page can show progress or seek elsewhere.
const SLICE: Duration = Duration::from_millis(120);
/// The same while another tab, which has to wait that long, has been active within [`ACTIVE`].
const SHARED_SLICE: Duration = Duration::from_millis(20);
const ACTIVE: Duration = Duration::from_secs(1);

pub(crate) struct Session<F: Files> {
    files: F,
    /// The latest version of the files that had no errors.
    replay: Replay<F::Game>,
    /// Tells replays apart, also those of an earlier viewer on the same port.
    version: u64,
    /// What is wrong with the files as they are now.
    error: Option<String>,
    /// The tab that asked last, and when that last changed.
    turn: (u32, Option<Instant>),
}

impl<F: Files> Session<F> {
    pub(crate) fn new(game: F::Game, files: F) -> Self {
        let version = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
        Self { files, replay: Replay::new(game), version, error: None, turn: (0, None) }
    }

    /// What holds for the whole run, after loading again if a file has changed.
    pub(crate) fn status(&mut self) -> Json {
        match self.files.reload() {
            Some(Ok(game)) => (self.replay, self.version, self.error) = (Replay::new(game), self.version + 1, None),
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        let engine = self.replay.game().engine();
        let specs = engine.specs().definitions();
        let mut status = self.replay.game().about();
        status["version"] = self.version.into();
        status["error"] = json!(self.error);
        status["seed"] = engine.config().seed.to_string().into();
        status["rate"] = engine.config().rate.0.into();
        status["influences"] = specs.influence.keys().cloned().collect();
        status["orders"] = specs.orders.keys().cloned().collect();
        status["actions"] = specs.actions.keys().cloned().collect();
        status
    }

    /// The tick asked for, or the one that was reached on the way there.
    pub(crate) fn frame(&mut self, query: &frame::FrameQuery) -> Result<Vec<u8>, Error> {
        self.seek(query.tab, query.tick)?;
        Ok(frame::encode(&self.replay, self.version, query))
    }

    /// One agent at a tick, or null if the tick is too far off to reach in one request.
    pub(crate) fn details(&mut self, query: &details::DetailsQuery) -> Result<Json, Error> {
        self.seek(query.tab, query.tick)?;
        if self.replay.game().now() != query.tick {
            return Ok(Json::Null);
        }
        let gather = |game: &F::Game| details::gather(game, &self.replay, self.version, query);
        // If one of the next tick's events fails, the entity is shown as it is before them.
        self.replay.game().preview(gather).unwrap_or_else(|_| gather(self.replay.game()))
    }

    fn seek(&mut self, tab: u32, tick: Tick) -> Result<(), Error> {
        if tab != self.turn.0 {
            self.turn = (tab, Some(Instant::now()));
        }
        let is_shared = self.turn.1.is_some_and(|since| since.elapsed() < ACTIVE);
        self.replay.switch_to(tab)?;
        self.replay.seek(tick, Instant::now() + if is_shared { SHARED_SLICE } else { SLICE })
    }
}
