//! A scenario under way: the engine and the world, tick by tick.

mod agent_effects;
mod commands;
mod counting;
mod events;
mod expectations;
mod orders;
mod recording;
mod save;
mod spawn;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use warband::{Entity, Error, Problem, Profile, Random, Report, Tick, Value};

pub use self::expectations::{Standing, Verdict};
pub use self::save::Save;
use crate::script::Quantity;
use crate::{Engine, GameCommand, Scenario, World};

/// A scenario under way. A clone has the same future.
#[derive(Clone)]
pub struct Simulation {
    scenario: Scenario,
    engine: Engine,
    world: World,
    progress: ScriptProgress,
}

/// How far the scenario's script has come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct ScriptProgress {
    units: u64,
    decisions: u64,
    events: Vec<events::EventState>,
    expectations: Vec<expectations::ExpectationState>,
    outcome: Option<String>,
}

impl Simulation {
    /// The scenario at tick 0, with its sides and spawns made.
    pub fn new(scenario: &Scenario) -> Result<Self, Error> {
        let mut simulation = Self::empty(scenario);
        simulation.apply_mobilities()?;
        scenario.loaded.ground.grid().map_or(Ok(()), |grid| simulation.engine.set_map(grid.clone()))?;
        simulation.populate()?;
        simulation.follow_changes_of_side();
        simulation.update_map()?;
        Ok(simulation)
    }

    /// Runs one tick on the current rayon pool: the events that are due, the engine, its commands, and then the checks.
    ///
    /// It may be called after the run [is over](Self::is_over). It fails only if an event cannot be carried out.
    pub fn step(&mut self) -> Result<Report<GameCommand>, Error> {
        self.step_with(Engine::tick)
    }

    /// The same as [`step`](Self::step), and adds what the engine took to `profile`.
    pub fn step_profiled(&mut self, profile: &mut Profile) -> Result<Report<GameCommand>, Error> {
        self.step_with(|engine, world| engine.tick_profiled(world, profile))
    }

    fn step_with(
        &mut self,
        tick: impl FnOnce(&mut Engine, &World) -> Report<GameCommand>,
    ) -> Result<Report<GameCommand>, Error> {
        self.fire_events()?;
        self.update_map()?;
        let report = tick(&mut self.engine, &self.world);
        self.progress.decisions += report.decisions() as u64;
        self.count_events(&report);
        self.apply_commands(&report)?;
        self.world.steer(report.steering(), self.scenario.config.rate.seconds(1));
        self.remove_dead();
        self.update_map()?;
        self.follow_changes_of_side();
        self.check_expectations();
        self.check_end_conditions();
        Ok(report)
    }

    /// Lets `ask` see the game as the engine will in the next tick: after the events that are due. It changes nothing.
    pub fn preview<T>(&self, ask: impl FnOnce(&Self) -> T) -> Result<T, Error> {
        if self.progress.events.is_empty() {
            return Ok(ask(self));
        }
        let mut copy = self.clone();
        copy.fire_events()?;
        copy.update_map()?;
        Ok(ask(&copy))
    }

    /// Steps until the run is over.
    pub fn run(&mut self) -> Result<(), Error> {
        while !self.is_over() {
            self.step()?;
        }
        Ok(())
    }

    /// How many ticks have run.
    pub fn now(&self) -> Tick {
        self.engine.now()
    }

    /// Whether there is an outcome, or the scenario's time is up.
    pub fn is_over(&self) -> bool {
        self.progress.outcome.is_some() || self.now() >= self.scenario.ticks()
    }

    /// The name of the end condition that was met.
    pub fn outcome(&self) -> Option<&str> {
        self.progress.outcome.as_deref()
    }

    /// Each metric's present value.
    pub fn metrics(&self) -> impl Iterator<Item = (&str, Option<f32>)> {
        let metrics = self.scenario.loaded.script.metrics.iter();
        metrics.map(|(name, metric)| (name.as_str(), self.value(metric, Entity::NONE).some().map(Value::number)))
    }

    /// How many units there were at the start: entities with a brain and a position, sides apart.
    pub fn units(&self) -> u64 {
        self.progress.units
    }

    /// How many decisions agents have made.
    pub fn decisions(&self) -> u64 {
        self.progress.decisions
    }

    /// What it started from.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The entities, the map and the counts.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The engine.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// The engine, to give an order, and the world that it reads.
    pub fn engine_mut(&mut self) -> (&mut Engine, &World) {
        (&mut self.engine, &self.world)
    }

    /// A value as people read it: an id is given its name, or else its kind and number.
    pub fn describe(&self, value: Value) -> String {
        let Value::Id(id) = value else { return value.to_string() };
        match (self.world.name(id), self.world.kind(id).or(self.engine.kind(id)), self.engine.text(id)) {
            (Some(name), ..) => name.to_owned(),
            (_, Some(kind), _) => format!("{kind} #{id}"),
            (.., "") => value.to_string(),
            (.., text) => format!("'{text}'"),
        }
    }

    fn empty(scenario: &Scenario) -> Self {
        let loaded = &scenario.loaded;
        let progress = ScriptProgress {
            events: vec![events::EventState::default(); loaded.script.events.len()],
            expectations: vec![expectations::ExpectationState::default(); loaded.script.expectations.len()],
            ..ScriptProgress::default()
        };
        Self {
            engine: Engine::new(scenario.specs().clone(), scenario.config.clone()),
            world: World::new(Arc::clone(&loaded.symbols), loaded.ground.clone()),
            scenario: scenario.clone(),
            progress,
        }
    }

    /// Tells the world which terrain each kind can cross, from its `motion` in the specs.
    fn apply_mobilities(&mut self) -> Result<(), Error> {
        let specs = self.scenario.specs().definitions();
        let spec = |name| specs.brains.get(name).or(specs.objects.get(name));
        let kinds = self.scenario.loaded.script.kinds.iter();
        let mobilities = kinds.map(|kind| spec(&kind.spec).map(|spec| spec.motion.mobility).unwrap_or_default());
        self.world.set_mobilities(mobilities).map_err(|error| Problem::new(error.message).into())
    }

    fn update_map(&mut self) -> Result<(), Error> {
        let terrain_changes = self.world.state.ground.take_terrain_changes();
        terrain_changes.into_iter().try_for_each(|(area, terrain)| self.engine.set_terrain(area, terrain))
    }

    fn value(&self, quantity: &Quantity, agent: Entity) -> Value {
        match quantity {
            Quantity::Fixed(value) => *value,
            // Specs that were swapped in through `engine_mut` may lack it.
            Quantity::Read { name, .. } => self.engine.evaluate(&self.world, name, agent).unwrap_or_default(),
        }
    }

    fn values(&self, quantity: &Quantity, agents: &[Entity]) -> Vec<Value> {
        match quantity {
            Quantity::Fixed(value) => vec![*value; agents.len()],
            Quantity::Read { name, .. } => self.engine.evaluate_each(&self.world, name, agents).unwrap_or_default(),
        }
    }

    /// The game's random number for an entity and a purpose in this tick.
    fn random(&self, entity: Entity, purpose: &str) -> Random {
        Random::new(self.scenario.config.seed).with(Entity::named(purpose).0).with(self.now().into()).with(entity.0)
    }
}
