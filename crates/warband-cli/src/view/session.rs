//! The scenario being viewed, kept up with its files.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::{Value as Json, json};
use warband::Error;
use warband_sim::Options;

use super::replay::Replay;
use super::watch::Watch;
use super::{dossier, frame};
use crate::failure::Failure;
use crate::setup::Setup;

/// How long one request may simulate. A far tick takes many, so that the page shows progress and can change its mind.
const SLICE: Duration = Duration::from_millis(120);

pub(super) struct Session<'a> {
    setup: &'a Setup,
    watch: Watch,
    /// The latest version of the files that had no errors.
    replay: Replay,
    /// Tells replays apart, also those of an earlier viewer on the same port.
    version: u64,
    /// What is wrong with the files as they are now.
    error: Option<String>,
}

impl<'a> Session<'a> {
    pub(super) fn open(setup: &'a Setup) -> Result<Self, Failure> {
        let mut watch = Watch::new(&setup.scenario);
        watch.add(setup.map.iter().cloned());
        let replay = load(setup, &mut watch)?;
        let version = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
        Ok(Self { setup, watch, replay, version, error: None })
    }

    /// What holds for the whole run, after loading again if a file has changed.
    pub(super) fn status(&mut self) -> Json {
        if self.watch.has_changed() {
            self.reload();
        }
        let simulation = self.replay.simulation();
        let (scenario, world) = (simulation.scenario(), simulation.world());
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
    pub(super) fn frame(&mut self, query: &frame::Query) -> Result<Vec<u8>, Error> {
        self.replay.seek(query.tick, Instant::now() + SLICE)?;
        Ok(frame::encode(&self.replay, self.version, query))
    }

    /// One agent at a tick, or null if the tick is too far off to reach in one request.
    pub(super) fn dossier(&mut self, query: &dossier::Query) -> Result<Json, Error> {
        self.replay.seek(query.tick, Instant::now() + SLICE)?;
        if self.replay.simulation().now() != query.tick {
            return Ok(Json::Null);
        }
        let gather = |simulation: &_| dossier::gather(simulation, self.replay.history(), query);
        // The next tick's events may be what ends the run.
        self.replay.simulation().preview(gather).unwrap_or_else(|_| gather(self.replay.simulation()))
    }

    fn reload(&mut self) {
        match load(self.setup, &mut self.watch) {
            Ok(replay) => (self.replay, self.version, self.error) = (replay, self.version + 1, None),
            Err(Failure::File(diagnostics)) => {
                self.watch.add(diagnostics.iter().map(|diagnostic| diagnostic.file().into()));
                self.error = Some(diagnostics.to_string());
            }
            Err(Failure::Argument(problem)) => self.error = Some(format!("error: {problem}")),
            Err(Failure::Output(error)) => self.error = Some(format!("error: {error}")),
        }
    }
}

fn load(setup: &Setup, watch: &mut Watch) -> Result<Replay, Failure> {
    let scenario = setup.load(Options::default())?;
    let folder = setup.scenario.parent().unwrap_or(&setup.scenario);
    watch.add(scenario.files().iter().cloned().chain(scenario.definition().specs.iter().map(|path| folder.join(path))));
    Ok(Replay::new(&scenario)?)
}
