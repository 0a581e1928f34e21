//! An engine with the scene that it reads. Specs are loaded when they are first needed, after scripts have declared
//! what the game offers.

use std::collections::{BTreeMap, HashMap};

use godot::prelude::*;
use warband::{Config, Engine, Entity, Registry, Report, Specs, Ticket, Value};

use crate::Fault;
use crate::call::WarbandCall;
use crate::entities::NodeBody;
use crate::recording::RecordingState;
use crate::scene::Scene;
use crate::spec_files::SpecSources;
use crate::values::Converter;

pub(crate) struct Host {
    pub(crate) engine: Engine<Scene>,
    pub(crate) scene: Scene,
    /// The seed that it was made with. A restored engine has that of its save.
    pub(crate) first_seed: u64,
    registry: Registry<Scene>,
    /// Where each handler's calls go, unless that is the agent's method or the signal.
    pub(crate) receivers: HashMap<String, Callable>,
    pub(crate) calls: BTreeMap<Ticket, Gd<WarbandCall>>,
    pub(crate) report: Option<Report>,
    /// The entities that wait for specs that have their kinds.
    waiting: Vec<(Entity, String)>,
    /// What the last attempt to load read, or why it could not. Nothing if declarations have changed since.
    attempted: Option<Result<SpecSources, String>>,
    pub(crate) has_specs: bool,
    pub(crate) recording: RecordingState,
    /// What went wrong, apart from what the current call returns.
    pub(crate) faults: Vec<String>,
}

impl Host {
    pub(crate) fn new(config: Config) -> Self {
        let mut registry = Registry::<Scene>::new();
        registry.positions(|scene| &scene.positions);
        let nothing = Specs::new(Default::default(), &registry).expect("empty specs have no errors");
        Self {
            first_seed: config.seed,
            engine: Engine::new(nothing, config),
            scene: Scene::default(),
            registry,
            receivers: HashMap::new(),
            calls: BTreeMap::new(),
            report: None,
            waiting: Vec::new(),
            attempted: None,
            has_specs: false,
            recording: RecordingState::default(),
            faults: Vec::new(),
        }
    }

    pub(crate) fn convert(&self) -> &Converter {
        &self.scene.godot.convert
    }

    pub(crate) fn variant(&self, value: impl Into<Value>) -> Variant {
        let value = value.into();
        let is_name = value.id().some().is_some_and(|id| !id.is_games());
        self.convert().variant(value, if is_name { self.engine.text(value.id()) } else { "" })
    }

    pub(crate) fn declared(&self) -> &Registry<Scene> {
        &self.registry
    }

    /// The registry, to declare something in. The specs are loaded again before they are next needed.
    pub(crate) fn registry(&mut self) -> &mut Registry<Scene> {
        self.attempted = None;
        &mut self.registry
    }

    pub(crate) fn needs_loading(&self) -> bool {
        self.attempted.is_none()
    }

    /// Loads specs, unless they are what was last tried. If they have errors, the current ones stay.
    pub(crate) fn load(&mut self, sources: Result<SpecSources, Fault>) {
        let sources = sources.map_err(|fault| fault.to_string());
        if self.attempted.as_ref() != Some(&sources) {
            let loaded = self.attempted.insert(sources).clone().and_then(|sources| self.swap_specs(&sources));
            self.faults.extend(loaded.err());
        }
    }

    fn swap_specs(&mut self, sources: &SpecSources) -> Result<(), String> {
        let specs = Specs::from_set(sources.to_set(), &self.registry).map_err(|errors| errors.to_string())?;
        specs.warnings().iter().for_each(|warning| godot_warn!("Warband: {warning}"));
        self.engine.reload(specs).map_err(|error| error.to_string())?;
        self.has_specs = true;
        for (id, kind) in std::mem::take(&mut self.waiting) {
            let spawned = self.spawn(id, kind);
            self.faults.extend(spawned.err().map(|fault| fault.to_string()));
        }
        Ok(())
    }

    pub(crate) fn add_node(&mut self, body: NodeBody) -> Result<Entity, Fault> {
        let kind = body.kind.clone();
        let id = self.scene.godot.convert.rows.add_node(body);
        self.spawn(id, kind).map(|()| id)
    }

    /// One whose kind the specs lack is tried again when they change.
    pub(crate) fn spawn(&mut self, id: Entity, kind: String) -> Result<(), Fault> {
        let spawned = (self.has_specs && !self.needs_loading()).then(|| self.engine.spawn(id, &kind));
        if matches!(spawned, None | Some(Err(warband::Error::Invalid(_)))) {
            self.waiting.push((id, kind));
        }
        self.name(id);
        spawned.transpose().map(drop).map_err(|error| format!("cannot add {}: {error}", self.variant(id)).into())
    }

    pub(crate) fn remove(&mut self, id: Entity) -> Result<(), Fault> {
        let is_node = self.convert().rows.body(id).is_some();
        self.scene.godot.convert.rows.remove_node(id);
        if is_node {
            self.scene.clear_row(id.index());
        }
        let waited = self.waiting.extract_if(.., |(waiting, _)| *waiting == id).count();
        self.engine.despawn(id).or_else(|error| if waited > 0 || is_node { Ok(()) } else { Err(error.into()) })
    }

    pub(crate) fn forget_waiting(&mut self) {
        self.waiting.clear();
    }

    /// Brings the scene up to date. A node that has gone is a despawn.
    pub(crate) fn gather(&mut self) -> Result<(), Fault> {
        self.scene.gather().into_iter().try_for_each(|id| self.remove(id))
    }
}
