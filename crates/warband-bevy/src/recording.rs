//! Recording a game, with its entities' `Name`s.

use bevy_ecs::prelude::*;
use warband::recording::Recorder;

use crate::{Fault, Id, Warband, WarbandId};

/// Insert this resource to record from the next tick on. Removing or replacing it [stops](Recorder::stop) its recorder.
///
/// Recordings call each entity by its `Name`. If the recorder cannot go on, as when the disk is full, a [`Fault`] says so.
#[derive(Resource, Clone, Debug)]
pub struct FlightRecorder(pub Recorder);

/// What the plugin knows of recording from the last tick.
#[derive(Default)]
pub(crate) struct RecordingState {
    recorder: Option<Recorder>,
    was_recording: bool,
    has_reported_failure: bool,
}

/// Runs before each tick.
pub(crate) fn record(
    resource: Option<Res<FlightRecorder>>,
    mut warband: ResMut<Warband>,
    named: Query<(Ref<WarbandId>, Ref<Name>)>,
    mut state: Local<RecordingState>,
    mut commands: Commands,
) {
    let mut report = |error: warband::Error| {
        commands.queue(move |world: &mut World| Fault::Engine(error.to_string()).report(world));
    };
    let recorder = resource.as_ref().map(|resource| &resource.0);
    if recorder != state.recorder.as_ref() {
        let old = std::mem::replace(&mut *state, RecordingState { recorder: recorder.cloned(), ..Default::default() });
        let stopped = old.recorder.map(|it| it.stop()).filter(|_| !old.has_reported_failure);
        let started = recorder.map(|recorder| warband.record(recorder));
        stopped.into_iter().chain(started).filter_map(Result::err).for_each(&mut report);
    } else if let Some(Err(error)) = recorder.filter(|_| !state.has_reported_failure).map(Recorder::check) {
        state.has_reported_failure = true;
        report(error);
    }
    let was_recording = std::mem::replace(&mut state.was_recording, warband.is_recording());
    if state.was_recording {
        let renamed = named.iter().filter(|(id, name)| !was_recording || id.is_changed() || name.is_changed());
        renamed.for_each(|(id, name)| warband.set_name(id.id(), name.as_str()).unwrap_or_else(&mut report));
    }
}

impl Warband {
    /// For an entity whose brain has changed, since the engine forgets a name on a despawn.
    pub(crate) fn name_again(&mut self, world: &World, entity: Entity, id: Id) {
        // A name that is too long is reported when it is given.
        _ = world.get::<Name>(entity).map(|name| self.set_name(id, name.as_str()));
    }
}
