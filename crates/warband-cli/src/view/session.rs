//! The scenario being viewed, which is loaded again when its files change.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::{Value as Json, json};
use warband::Error;
use warband_sim::Options;

use super::file_watcher::FileWatcher;
use super::replay::Replay;
use super::{details, frame};
use crate::error::CliError;
use crate::setup::Setup;

/// How long one request may simulate. A distant tick takes many, so the page can show progress or seek elsewhere.
const SLICE: Duration = Duration::from_millis(120);

pub(super) struct Session<'a> {
    setup: &'a Setup,
    watcher: FileWatcher,
    /// The latest version of the files that had no errors.
    replay: Replay,
    /// Tells replays apart, also those of an earlier viewer on the same port.
    version: u64,
    /// What is wrong with the files as they are now.
    error: Option<String>,
}

impl<'a> Session<'a> {
    pub(super) fn open(setup: &'a Setup) -> Result<Self, CliError> {
        let mut watcher = FileWatcher::new(&setup.scenario);
        watcher.add(setup.map.iter().cloned());
        let replay = load(setup, &mut watcher)?;
        let version = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
        Ok(Self { setup, watcher, replay, version, error: None })
    }

    /// What holds for the whole run, after loading again if a file has changed.
    pub(super) fn status(&mut self) -> Json {
        if self.watcher.has_changed() {
            self.reload();
        }
        let simulation = self.replay.simulation();
        let scenario = simulation.scenario();
        let world = simulation.world();
        let specs = scenario.specs().definitions();
        json!({
            "version": self.version,
            "error": self.error,
            "name": self.setup.scenario.file_stem().unwrap_or_default().to_string_lossy(),
            "description": scenario.definition().description,
            "seed": scenario.config().seed.to_string(),
            "rate": scenario.config().rate.0,
            "ticks": scenario.ticks(),
            "size": world.ground().size(),
            "places": world.places().collect::<Vec<_>>(),
            "influences": specs.influence.keys().collect::<Vec<_>>(),
            "actions": specs.actions.keys().collect::<Vec<_>>(),
        })
    }

    /// The tick asked for, or the one that was reached on the way there.
    pub(super) fn frame(&mut self, query: &frame::FrameQuery) -> Result<Vec<u8>, Error> {
        self.replay.seek(query.tick, Instant::now() + SLICE)?;
        Ok(frame::encode(&self.replay, self.version, query))
    }

    /// One agent at a tick, or null if the tick is too far off to reach in one request.
    pub(super) fn details(&mut self, query: &details::DetailsQuery) -> Result<Json, Error> {
        self.replay.seek(query.tick, Instant::now() + SLICE)?;
        if self.replay.simulation().now() != query.tick {
            return Ok(Json::Null);
        }
        let gather = |simulation: &_| details::gather(simulation, self.replay.history(), query);
        // If one of the next tick's events fails, the entity is shown as it is before them.
        self.replay.simulation().preview(gather).unwrap_or_else(|_| gather(self.replay.simulation()))
    }

    fn reload(&mut self) {
        match load(self.setup, &mut self.watcher) {
            Ok(replay) => (self.replay, self.version, self.error) = (replay, self.version + 1, None),
            Err(CliError::File(diagnostics)) => {
                self.watcher.add(diagnostics.iter().map(|diagnostic| diagnostic.file().into()));
                self.error = Some(diagnostics.to_string());
            }
            Err(CliError::Argument(problem)) => self.error = Some(format!("error: {problem}")),
            Err(CliError::Output(error)) => self.error = Some(format!("error: {error}")),
        }
    }
}

fn load(setup: &Setup, watcher: &mut FileWatcher) -> Result<Replay, CliError> {
    let scenario = setup.load(Options::default())?;
    let folder = setup.scenario.parent().unwrap_or(&setup.scenario);
    watcher
        .add(scenario.files().iter().cloned().chain(scenario.definition().specs.iter().map(|path| folder.join(path))));
    Ok(Replay::new(&scenario)?)
}
