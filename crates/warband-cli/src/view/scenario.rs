//! A scenario as the viewer shows it, loaded again when its files change.

use std::path::PathBuf;

use serde_json::{Value as Json, json};
use warband::space::Grid;
use warband::{Entity, Error, Report, Value, Vec2};
use warband_sim::{Engine, GameCommand, Options, Save, Scenario, Simulation, World};
use warband_view::{Files, Game, Rehearsal};

use super::file_watcher::FileWatcher;
use crate::error::CliError;
use crate::setup::ScenarioSetup;

pub(super) struct ScenarioFiles<'a> {
    setup: &'a ScenarioSetup,
    watcher: Option<FileWatcher>,
}

impl<'a> ScenarioFiles<'a> {
    pub(super) fn new(setup: &'a ScenarioSetup) -> Self {
        Self { setup, watcher: None }
    }

    pub(super) fn load(&mut self) -> Result<ScenarioRun, CliError> {
        self.watcher = Some(FileWatcher::of(|| self.sought_paths())?);
        let scenario = self.setup.load(Options::default())?;
        Ok(ScenarioRun::new(self.setup, Simulation::new(&scenario)?))
    }

    fn sought_paths(&self) -> Vec<PathBuf> {
        let options = self.setup.options(Options::default()).unwrap_or_default();
        let mut paths = Scenario::sought_paths(&self.setup.scenario, &options);
        paths.extend(self.setup.map.clone());
        paths
    }
}

impl Files for ScenarioFiles<'_> {
    type Game = ScenarioRun;

    fn reload(&mut self) -> Option<Result<ScenarioRun, String>> {
        self.watcher.as_ref()?.has_changed().then(|| {
            self.load().map_err(|error| match error {
                CliError::File(diagnostics) => diagnostics.to_string(),
                CliError::Argument(problem) => format!("error: {problem}"),
                CliError::Output(error) => format!("error: {error}"),
            })
        })
    }
}

/// A run of the reference game.
pub(crate) struct ScenarioRun {
    name: String,
    simulation: Simulation,
}

impl ScenarioRun {
    pub(crate) fn new(setup: &ScenarioSetup, simulation: Simulation) -> Self {
        Self { name: setup.scenario.file_stem().unwrap_or_default().to_string_lossy().into_owned(), simulation }
    }

    fn with(&self, simulation: Simulation) -> Self {
        Self { name: self.name.clone(), simulation }
    }
}

impl Game for ScenarioRun {
    type World = World;
    type Command = GameCommand;

    fn engine(&self) -> &Engine {
        self.simulation.engine()
    }

    fn world(&self) -> &World {
        self.simulation.world()
    }

    fn about(&self) -> Json {
        let scenario = self.simulation.scenario();
        json!({
            "name": self.name,
            "description": scenario.definition().description,
            "ticks": scenario.ticks(),
            "source": "scenario",
            "places": self.world().places().collect::<Vec<_>>(),
        })
    }

    fn area(&self) -> Option<[Vec2; 2]> {
        Some([Vec2::ZERO, self.world().ground().size()])
    }

    fn entities(&self) -> Vec<Entity> {
        self.world().entities().collect()
    }

    fn contains(&self, entity: Entity) -> bool {
        self.world().contains(entity)
    }

    fn name(&self, of: Entity) -> Option<&str> {
        self.world().name(of)
    }

    fn named(&self, name: &str) -> Option<Entity> {
        self.world().named(name)
    }

    fn kind(&self, of: Entity) -> Option<&str> {
        self.world().kind(of)
    }

    fn side(&self, of: Entity) -> Entity {
        self.simulation.side(of)
    }

    fn position(&self, of: Entity) -> Vec2 {
        self.world().position(of)
    }

    fn attributes(&self) -> Vec<&str> {
        self.world().attributes().map(|(name, _)| name).collect()
    }

    fn attribute(&self, name: &str, of: &[Entity]) -> Vec<Option<Value>> {
        of.iter().map(|&entity| Some(self.world().attribute(entity, name))).collect()
    }

    fn grid(&self) -> Option<&Grid> {
        self.world().ground().grid()
    }

    fn describe(&self, value: Value) -> String {
        self.simulation.describe(value)
    }

    fn step(&mut self) -> Result<Report<GameCommand>, Error> {
        self.simulation.step()
    }

    fn rehearse(&self) -> Option<Rehearsal<Self>> {
        let mut simulation = (!self.is_over()).then(|| self.simulation.clone())?;
        let report = simulation.step().ok()?;
        Some((simulation.engine().clone(), report))
    }

    fn preview<T>(&self, ask: impl FnOnce(&Self) -> T) -> Result<T, Error> {
        self.simulation.preview(|simulation| ask(&self.with(simulation.clone())))
    }

    fn is_over(&self) -> bool {
        self.simulation.is_over()
    }

    fn outcome(&self) -> Option<&str> {
        self.simulation.outcome()
    }

    fn end_condition(&self) -> Option<String> {
        Some(self.simulation.scenario().definition().end.get(self.outcome()?)?.0.when.to_string())
    }

    fn metrics(&self) -> Vec<(String, Option<f32>)> {
        self.simulation.metrics().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    fn fork(&self) -> Result<Self, Error> {
        Ok(self.with(self.simulation.clone()))
    }

    fn save(&self) -> Vec<u8> {
        self.simulation.save()
    }

    fn resume(&self, saved: Option<&[u8]>) -> Result<Self, Error> {
        let scenario = self.simulation.scenario();
        Ok(self.with(match saved {
            Some(bytes) => Simulation::resume(scenario, Save::open(bytes)?)?,
            None => Simulation::new(scenario)?,
        }))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use warband_view::Replay;

    use super::*;

    const WANDERERS: &str = r#"{
        "define": {"actions": {"roam": {"do": "wander", "timeout": 1}}, "brains": {"deer": {"actions": ["roam"]}}},
        "ticks": 400,
        "spawns": [{"kind": "deer", "count": 5, "at": [50, 50], "scatter": 10}],
        "events": [{"at": 1, "every": 2, "do": {"spawn": {"kind": "deer", "at": [20, 20]}}}]
    }"#;

    #[test]
    fn any_order_of_seeks_gives_the_ticks_of_an_unbroken_run() {
        let scenario = Scenario::parse("deer.json", WANDERERS, &Options::default()).unwrap();
        let mut unbroken = Simulation::new(&scenario).unwrap();
        let mut checksums = vec![unbroken.checksum()];
        while !unbroken.is_over() {
            unbroken.step().unwrap();
            checksums.push(unbroken.checksum());
        }
        let mut replay =
            Replay::new(ScenarioRun { name: String::new(), simulation: Simulation::new(&scenario).unwrap() });
        for tick in [10, 9, 200, 64, 63, 129, 0, 399, 128, 9999, 1, 400] {
            // With no time at all, each call must still make progress.
            for _ in 0..=400 {
                replay.seek(tick, Instant::now()).unwrap();
            }
            assert_eq!(replay.game().simulation.checksum(), checksums[tick.min(400) as usize], "at {tick}");
        }
    }
}
