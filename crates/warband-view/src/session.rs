//! The run being viewed, which is loaded again when its files change.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::{Value as Json, json};
use warband::recording::Playback;
use warband::{Error, Problem, Tick};

use crate::edits::{self, Edits};
use crate::live::GameLink;
use crate::replay::Replay;
use crate::{Files, Game, RecordedGame, details, frame};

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
    edits: Edits,
    /// There while it shows a running game.
    link: Option<GameLink>,
}

impl<F: Files> Session<F> {
    pub(crate) fn new(game: F::Game, files: F, link: Option<GameLink>) -> Self {
        let version = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
        Self { files, replay: Replay::new(game), version, error: None, turn: (0, None), edits: Edits::default(), link }
    }

    /// What holds for the whole run, after loading again if a file has changed.
    pub(crate) fn status(&mut self) -> Json {
        match self.files.reload() {
            Some(Ok(game)) => (self.replay, self.version, self.error) = (Replay::new(game), self.version + 1, None),
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        match self.files.reload_edits() {
            Some(Ok(document)) => self.edits.set_files(vec![document]),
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
        status["edits"] = self.edits.status();
        status["swap"] = json!(self.link.as_ref().map(GameLink::swap_status));
        status
    }

    /// The tick asked for, or the one that was reached on the way there.
    pub(crate) fn frame(&mut self, query: &frame::FrameQuery) -> Result<Vec<u8>, Error> {
        self.seek(query.tab, query.tick)?;
        self.replay.survey();
        Ok(frame::encode(&self.replay, self.version, query))
    }

    /// One agent at a tick, or null if the tick is too far off to reach in one request.
    pub(crate) fn details(&mut self, query: &details::DetailsQuery) -> Result<Json, Error> {
        self.seek(query.tab, query.tick)?;
        if self.replay.game().now() != query.tick {
            return Ok(Json::Null);
        }
        // The page hears of errors in the edits from `what_if`.
        let edited =
            self.playback().ok().filter(|_| query.edited).and_then(|playback| self.edits.engine(playback).ok());
        let gather = |game: &F::Game| details::gather(game, &self.replay, edited.as_ref(), query);
        // If one of the next tick's events fails, the entity is shown as it is before them.
        let mut details = self.replay.game().preview(gather).unwrap_or_else(|_| gather(self.replay.game()))?;
        details["version"] = self.version.into();
        Ok(details)
    }

    /// The definitions at a tab's tick.
    pub(crate) fn definitions(&mut self, tab: u32) -> Result<Json, Error> {
        self.replay.switch_to(tab)?;
        Ok(edits::definitions(self.playback()?).map_err(Problem::new)?)
    }

    /// What the edits would change at a tab's tick.
    pub(crate) fn what_if(&mut self, tab: u32) -> Result<Json, Error> {
        self.replay.switch_to(tab)?;
        Ok(self.edits.what_if(self.playback()?, &self.replay))
    }

    pub(crate) fn edit(&mut self, name: &str, text: String) -> Result<Json, Error> {
        self.playback()?;
        self.edits.set_typed(name, text).map_err(Problem::new)?;
        Ok(self.status())
    }

    /// Asks the running game to take the edits on.
    pub(crate) fn swap(&mut self) -> Result<Json, Error> {
        self.link()?.ask_for_swap(self.edits.documents());
        Ok(self.status())
    }

    /// The running game's last minute, as a file.
    pub(crate) fn recording(&self) -> Result<Vec<u8>, Error> {
        self.link()?.recorder.to_bytes()
    }

    fn playback(&self) -> Result<&Playback, Problem> {
        let playback = self.replay.game().recorded().map(RecordedGame::playback);
        playback.ok_or_else(|| Problem::new("this is a scenario: edit its files"))
    }

    fn link(&self) -> Result<&GameLink, Problem> {
        self.link.as_ref().ok_or_else(|| Problem::new("this viewer shows no running game"))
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
