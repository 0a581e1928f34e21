//! Recording a run, with the scenario's names and places.

use warband::recording::Recorder;
use warband::{Entity, Error};

use super::Simulation;

impl Simulation {
    /// Records from the next tick on. Entities have the scenario's names, and its places are marked.
    pub fn record(&mut self, recorder: &Recorder) -> Result<(), Error> {
        self.engine.record(recorder)?;
        self.world.places().try_for_each(|(name, at)| self.engine.mark(at, name))?;
        self.world.entities().collect::<Vec<_>>().into_iter().try_for_each(|entity| self.name_in_recordings(entity))
    }

    pub(super) fn name_in_recordings(&mut self, entity: Entity) -> Result<(), Error> {
        match self.world.name(entity) {
            Some(name) if self.engine.is_recording() => self.engine.set_name(entity, name),
            _ => Ok(()),
        }
    }
}
