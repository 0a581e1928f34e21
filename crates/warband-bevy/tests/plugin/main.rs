//! The plugin in a headless app.

mod assets;
mod entities;
mod inputs;
mod movement;
mod recording;
mod squads;
#[cfg(feature = "view")]
mod view;

use bevy_app::{App, FixedUpdate};
use bevy_ecs::prelude::*;
use bevy_time::TimePlugin;
use warband_bevy::prelude::*;
use warband_bevy::warband::SpecSet;
use warband_bevy::{Fault, Start};

fn app_with(plugin: WarbandPlugin, specs: &str) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, plugin.handler("work").specs(SpecSet::new().text("specs", specs))));
    app
}

fn drain<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

fn faults(app: &mut App) -> Vec<String> {
    drain::<Fault>(app).iter().map(Fault::to_string).collect()
}

/// Runs a fixed step in which nothing must go wrong.
#[track_caller]
fn step(app: &mut App) -> Vec<Call> {
    assert_eq!(failing_step(app), [""; 0]);
    drain(app)
}

fn failing_step(app: &mut App) -> Vec<String> {
    app.world_mut().run_schedule(FixedUpdate);
    faults(app)
}

#[track_caller]
fn only_start(calls: Vec<Call>) -> Start {
    let [Call::Start(start)] = &calls[..] else { panic!("expected one start, not {calls:?}") };
    start.clone()
}

fn warband(app: &mut App) -> Mut<'_, Warband> {
    app.world_mut().resource_mut()
}
