//! The engine as a resource.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use warband::{Borrowed, Config, Error, Report, SpecSet, Specs, TickRate};

use crate::ids::IdMap;
use crate::inputs::InputColumn;
use crate::{Fault, Id, Registry, View};

/// The engine over a Bevy world.
pub type Engine = warband::Engine<Borrowed<View<'static>>>;

/// The engine as a resource. It derefs to [`Engine`], and converts between the engine's ids and Bevy's entities.
///
/// The plugin keeps the engine in sync with the components, so leave `tick`, `spawn`, `despawn` and `set_owner` to it.
#[derive(Resource)]
pub struct Warband {
    pub(crate) engine: Engine,
    pub(crate) ids: IdMap,
    pub(crate) columns: Vec<InputColumn>,
    pub(crate) handlers: Vec<&'static str>,
    pub(crate) report: Option<Report>,
    /// Whether a snapshot was restored since the engine was last synced with the components.
    pub(crate) is_restored: bool,
    /// Whether the specs have changed since the last sync, which may have added or removed any entity's brain.
    pub(crate) specs_changed: bool,
    /// Whether the tick rate is that of `Time<Fixed>`.
    pub(crate) follows_fixed_time: bool,
    registry: Registry,
    pending_specs: Option<SpecSet>,
    is_ready: bool,
}

impl Warband {
    pub(crate) fn new(mut registry: Registry, config: Config, columns: usize, handlers: Vec<&'static str>) -> Self {
        registry.row_ids(|view| view.ids.row_ids());
        let nothing = Specs::parse("{}", &registry).expect("empty specs have no errors");
        Self {
            engine: Engine::new(nothing, config),
            ids: IdMap::default(),
            columns: vec![InputColumn::default(); columns],
            handlers,
            report: None,
            is_restored: false,
            specs_changed: false,
            follows_fixed_time: true,
            registry,
            pending_specs: None,
            is_ready: false,
        }
    }

    /// Whether specs are loaded. Until then nothing ticks and no entity is in the engine, but it can be given a map.
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    /// Swaps in specs before the next tick. If they have errors, a [`Fault`] says so and the current ones stay.
    pub fn load(&mut self, specs: SpecSet) {
        self.pending_specs = Some(specs);
    }

    /// Restores a snapshot. At the next tick, each entity continues as the saved agent with the same [`WarbandId`] and
    /// brain. Other entities start afresh, and saved ids that no entity has are despawned.
    ///
    /// [`WarbandId`]: crate::WarbandId
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), Error> {
        if !self.is_ready {
            return Err(Error::Snapshot("the specs have not loaded yet".to_owned()));
        }
        self.engine.restore(saved).inspect(|()| self.is_restored = true)
    }

    /// The id that an entity has, from the first tick after it was given a brain, object or id.
    pub fn id(&self, entity: Entity) -> Option<Id> {
        self.ids.id(entity)
    }

    /// The entity that has an id. Names and the squads that the engine makes have none.
    pub fn entity(&self, id: Id) -> Option<Entity> {
        self.ids.entity(id)
    }

    /// The world as `explain`, `why_not` and `inspect` take it. Inputs from components are as in the last tick.
    pub fn view<'w>(&'w self, world: &'w World) -> View<'w> {
        View { world, ids: &self.ids, columns: &self.columns }
    }

    /// All that the last tick produced, every event included.
    pub fn report(&self) -> Option<&Report> {
        self.report.as_ref()
    }

    /// Rebuilds the engine with the rate of the fixed step. It does nothing once specs are loaded.
    pub(crate) fn set_rate(&mut self, rate: TickRate) -> Result<(), Fault> {
        if self.is_ready || self.engine.config().rate.0 == rate.0.clamp(1, 1000) {
            return Ok(());
        }
        let specs = self.engine.specs().clone();
        let config = self.engine.config().clone();
        let unused = Engine::new(specs.clone(), config.clone()).checksum();
        if std::mem::replace(&mut self.engine, Engine::new(specs, Config { rate, ..config })).checksum() == unused {
            return Ok(());
        }
        let reason =
            "`Time<Fixed>` changed after the engine was given a map or other state, which is lost: set it first";
        Err(Fault::Engine(reason.to_owned()))
    }

    /// Applies the specs that `load` was last given, if any.
    pub(crate) fn apply_pending_specs(&mut self) -> Result<(), Fault> {
        let Some(set) = self.pending_specs.take() else { return Ok(()) };
        let specs = Specs::from_set(set, &self.registry).map_err(Fault::Specs)?;
        self.engine.reload(specs).map_err(|error| Fault::Engine(error.to_string()))?;
        self.is_ready = true;
        self.specs_changed = true;
        Ok(())
    }
}

impl Deref for Warband {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.engine
    }
}

impl DerefMut for Warband {
    fn deref_mut(&mut self) -> &mut Engine {
        &mut self.engine
    }
}
