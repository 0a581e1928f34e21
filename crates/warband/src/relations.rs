//! Reading and setting attitudes between entities and between sides.

use warband_core::{Entity, Schedule};
use warband_expr::World;

use crate::error::within;
use crate::recording::Call;
use crate::{Engine, Error};

/// Relations. An attitude is an [`Attitude`](crate::Attitude), or a number from -1 to 1. A side is a faction's id, or
/// [`Entity::named`].
impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// How an entity or side regards another, from -1 to 1.
    pub fn attitude(&self, world: &W::View<'_>, of: Entity, to: Entity) -> f32 {
        self.read(world, |_, reader| self.state.systems.relations.outlook(of, reader).towards(to))
    }

    /// Overrides how one entity regards another, or a side: for good, or for some seconds.
    pub fn set_attitude(
        &mut self,
        of: Entity,
        to: Entity,
        attitude: impl Into<f32>,
        seconds: Option<f32>,
    ) -> Result<(), Error> {
        let attitude = attitude.into();
        self.log(|| Call::SetAttitude(of, to, attitude, seconds));
        self.state.slot(of)?;
        let number = within("an attitude", attitude, -1.0, 1.0)?;
        let seconds = seconds.map(|seconds| within("a time", seconds, 0.0, f32::MAX)).transpose()?;
        let until =
            seconds.map_or(Schedule::NEVER, |seconds| self.now().saturating_add(self.config().rate.ticks(seconds)));
        self.state.commit(|all, commit| all.relations.set(of, to, number, until, commit));
        Ok(())
    }

    /// Removes such an override.
    pub fn reset_attitude(&mut self, of: Entity, to: Entity) -> Result<(), Error> {
        self.log(|| Call::ResetAttitude(of, to));
        self.state.slot(of)?;
        self.state.commit(|all, commit| all.relations.reset(of, to, commit));
        Ok(())
    }

    /// Sets how two sides regard each other.
    pub fn set_sides(&mut self, side: Entity, other: Entity, attitude: impl Into<f32>) -> Result<(), Error> {
        let attitude = attitude.into();
        self.log(|| Call::SetSides(side, other, attitude));
        let number = within("an attitude", attitude, -1.0, 1.0)?;
        self.state.systems.relations.set_sides(side, other, number);
        Ok(())
    }

    /// Sets how one side regards another, and leaves the other's view as it is.
    pub fn set_sides_one_way(&mut self, side: Entity, other: Entity, attitude: impl Into<f32>) -> Result<(), Error> {
        let attitude = attitude.into();
        self.log(|| Call::SetSidesOneWay(side, other, attitude));
        let number = within("an attitude", attitude, -1.0, 1.0)?;
        self.state.systems.relations.set_side(side, other, number);
        Ok(())
    }

    /// Returns two sides to what the specs say of them.
    pub fn reset_sides(&mut self, side: Entity, other: Entity) {
        self.log(|| Call::ResetSides(side, other));
        self.state.systems.relations.reset_sides(side, other);
    }
}
