//! The plugin and its builder methods.

use std::sync::Arc;

use bevy_app::{App, FixedUpdate, Plugin, PreStartup, PreUpdate};
use bevy_asset::{AssetApp, AssetPath, AssetServer};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use warband::{Config, GroundPlane, Signature, SpecSet, TickRate, Value};

use crate::assets::{self, BaseSpecs, SpecLoader};
use crate::components::{ChangedEntities, DisablingComponents, observe_changes};
use crate::inputs::{InputColumn, register_global};
use crate::{
    Brain, Call, Datum, Fault, MemberOf, Members, Notice, Registry, SmartObject, SpecFile, SpecFiles, Steer,
    UpdateCall, Warband, WarbandId, recording, sync, tick,
};

/// The plugin's systems, in `FixedUpdate` or [the game's schedule](WarbandPlugin::in_schedule). Systems that read its messages go after them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WarbandSystems;

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct GatherInputs;

type AddGatherSystem = Box<dyn Fn(&mut App, InternedScheduleLabel) + Send + Sync>;

/// Runs one tick of the engine in each fixed step. Add it after Bevy's own plugins.
#[derive(Default)]
#[must_use]
pub struct WarbandPlugin {
    config: Config,
    registry: Registry,
    handlers: Vec<&'static str>,
    gather_systems: Vec<AddGatherSystem>,
    assets: Vec<AssetPath<'static>>,
    specs: Option<SpecSet>,
    schedule: Option<(InternedScheduleLabel, TickRate)>,
}

impl WarbandPlugin {
    /// Adds a file of specs as an asset, which is reloaded whenever Bevy reloads it.
    pub fn asset(mut self, path: impl Into<AssetPath<'static>>) -> Self {
        self.assets.push(path.into());
        self
    }

    /// Sets the specs that are not assets, such as texts built into the game, and the values of parameters.
    pub fn specs(mut self, specs: SpecSet) -> Self {
        self.specs = Some(specs);
        self
    }

    /// Sets the seed and budgets. The rate is replaced by that of `Time<Fixed>` when the first specs are loaded.
    pub fn config(mut self, config: Config) -> Self {
        self.config = config;
        self
    }

    /// Ticks once in each run of this schedule instead of `FixedUpdate`, as rollback crates need. The game says how many
    /// runs make a second, and `Time<Fixed>` is not read.
    pub fn in_schedule(mut self, schedule: impl ScheduleLabel, ticks_per_second: u32) -> Self {
        self.schedule = Some((schedule.intern(), TickRate(ticks_per_second)));
        self
    }

    /// Says where entities are, which gives distances, neighbours and the stock motions.
    pub fn position<C: Component>(self, read: impl Fn(&C) -> [f32; 2] + Send + Sync + 'static) -> Self {
        self.input("position", read)
    }

    /// The same for a 3D game, from its own vectors, such as a `Transform`'s `translation`.
    pub fn position_3d<C: Component, V: Into<[f32; 3]>>(
        self,
        plane: GroundPlane,
        read: impl Fn(&C) -> V + Send + Sync + 'static,
    ) -> Self {
        self.input("position", move |component: &C| plane.project(read(component)))
    }

    /// An attribute that specs read as `target.name`. It is missing for entities without the component.
    pub fn input<C: Component, T: Datum>(self, name: &str, read: impl Fn(&C) -> T + Send + Sync + 'static) -> Self {
        self.column(name, Value::Missing, read)
    }

    /// An attribute that says whether an entity has a component.
    pub fn marker<C: Component>(self, name: &str) -> Self {
        self.column(name, Value::Bool(false), |_: &C| true)
    }

    /// An input of the whole world, such as the time of day. It is missing while the resource is.
    pub fn resource<R: Resource, T: Datum>(
        mut self,
        name: &str,
        read: impl Fn(&R) -> T + Send + Sync + 'static,
    ) -> Self {
        register_global(&mut self.registry, name, move |world| world.get_resource().map(&read));
        self
    }

    /// Something that the game can carry out, with any arguments. It comes as [`Call`] messages.
    pub fn handler(self, name: &'static str) -> Self {
        self.handler_with(name, |signature| signature)
    }

    /// A handler with parameters, against which specs are checked.
    pub fn handler_with(mut self, name: &'static str, params: impl FnOnce(&mut Signature) -> &mut Signature) -> Self {
        params(self.registry.declare_handler(name));
        self.handlers.push(name);
        self
    }

    /// Like [`handler_with`](Self::handler_with), with an [`UpdateCall`] message whenever a call's arguments change.
    pub fn handler_with_updates(
        self,
        name: &'static str,
        params: impl FnOnce(&mut Signature) -> &mut Signature,
    ) -> Self {
        let mut plugin = self.handler_with(name, params);
        plugin.registry.request_updates(name).expect("it was declared just now, with no callback");
        plugin
    }

    /// Declares `move` with the stock parameters and updates, for a game that moves its units itself.
    pub fn own_move(mut self) -> Self {
        self.registry.declare_move();
        self.handlers.push("move");
        self
    }

    /// Registers relations, fetchers and curves, whose closures can read the whole world.
    pub fn register(mut self, register: impl FnOnce(&mut Registry)) -> Self {
        register(&mut self.registry);
        self
    }

    fn column<C: Component, T: Datum>(
        mut self,
        name: &str,
        default: Value,
        read: impl Fn(&C) -> T + Send + Sync + 'static,
    ) -> Self {
        let index = self.gather_systems.len();
        let read = Arc::new(read);
        InputColumn::register(&mut self.registry, name, T::TYPE, index);
        self.gather_systems.push(Box::new(move |app, schedule| {
            let read = read.clone();
            let gather = move |all: Query<(&WarbandId, &C)>, warband: ResMut<Warband>| {
                let Warband { ids, columns, .. } = warband.into_inner();
                columns[index].gather(ids, default, all.iter().map(|(id, component)| (id.id(), read(component))));
            };
            app.add_systems(schedule, gather.in_set(GatherInputs).ambiguous_with(GatherInputs));
        }));
        self
    }

    fn add_assets(&self, app: &mut App) {
        let Some(server) = app.world().get_resource::<AssetServer>().cloned() else {
            assert!(self.assets.is_empty(), "to load specs as assets, add `AssetPlugin` before `WarbandPlugin`");
            return;
        };
        app.init_asset::<SpecFile>().register_asset_loader(SpecLoader);
        app.insert_resource(SpecFiles(self.assets.iter().map(|path| server.load(path)).collect()))
            .insert_resource(BaseSpecs(self.specs.clone().unwrap_or_default()))
            .add_systems(PreUpdate, (assets::reload_changed_files, assets::report_failures));
    }
}

impl Plugin for WarbandPlugin {
    fn build(&self, app: &mut App) {
        let (schedule, rate) = self.schedule.unwrap_or((FixedUpdate.intern(), self.config.rate));
        let config = Config { rate, ..self.config.clone() };
        let mut warband = Warband::new(self.registry.clone(), config, self.gather_systems.len(), self.handlers.clone());
        warband.follows_fixed_time = self.schedule.is_none();
        if let Some(specs) = self.specs.clone().filter(|_| self.assets.is_empty()) {
            warband.load(specs);
        }
        let world = app.world_mut();
        let present = world.query_filtered::<Entity, With<WarbandId>>().iter(world).collect();
        app.insert_resource(warband).insert_resource(ChangedEntities(present));
        app.add_message::<Call>()
            .add_message::<Steer>()
            .add_message::<UpdateCall>()
            .add_message::<Notice>()
            .add_message::<Fault>();
        app.register_type::<Brain>().register_type::<SmartObject>().register_type::<WarbandId>();
        app.register_type::<MemberOf>().register_type::<Members>();
        let member_of = app.world_mut().register_component::<MemberOf>();
        observe_changes(app.world_mut(), member_of);
        app.init_resource::<DisablingComponents>();
        DisablingComponents::observe_new(app.world_mut());

        let is_ready = |warband: Res<Warband>| warband.is_ready();
        app.configure_sets(
            schedule,
            GatherInputs.in_set(WarbandSystems).after(sync::sync_engine).before(recording::record),
        );
        let run_tick = (recording::record, tick::tick).chain().run_if(is_ready);
        app.add_systems(schedule, (sync::sync_engine, run_tick).chain().in_set(WarbandSystems));
        #[cfg(feature = "view")]
        app.add_systems(
            schedule,
            crate::view::serve
                .run_if(is_ready)
                .in_set(WarbandSystems)
                .after(sync::sync_engine)
                .after(GatherInputs)
                .before(recording::record),
        );
        app.add_systems(PreStartup, sync::sync_tick_rate);
        self.gather_systems.iter().for_each(|add| add(app, schedule));
        self.add_assets(app);
    }
}
