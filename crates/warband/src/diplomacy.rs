//! Goodwill and stances between factions.

use warband_brain::Accord;
use warband_core::Entity;
use warband_expr::World;

use crate::recording::Call;
use crate::{Engine, Error};

impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// How two factions stand, from the first tick in which both were present. Their order makes no difference.
    pub fn accord(&self, faction: Entity, other: Entity) -> Option<Accord> {
        self.state.systems.diplomacy.accord(faction, other)
    }

    /// Adds to the goodwill between two factions in the next tick, for an event of the game's such as a gift or a
    /// theft.
    pub fn sway(&mut self, faction: Entity, other: Entity, by: f32) -> Result<(), Error> {
        self.log(|| Call::Sway(faction, other, by));
        self.check_present([faction, other])?;
        if let Some(it) = [faction, other].into_iter().find(|&it| !self.state.systems.diplomacy.is_faction(it)) {
            return Err(Error::invalid(format!("the kind of {it} has no `diplomacy`")));
        }
        if faction == other {
            return Err(Error::invalid(format!("{faction} has no goodwill with itself")));
        }
        if !by.is_finite() {
            return Err(Error::invalid(format!("goodwill must change by a finite number, not {by}")));
        }
        self.state.isolated(|state| state.systems.diplomacy.sway(faction, other, by));
        Ok(())
    }
}
