//! Products whose data comes from the game.

use warband_expr::World;
use warband_hierarchy::Recipe;

use crate::{Engine, Error};

impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// Replaces what a product of the specs costs, takes, requires and provides, for every faction. It is kept in
    /// snapshots and across reloads. A purchase that is under way keeps the reservation that it has.
    pub fn set_product(&mut self, product: &str, recipe: &Recipe) -> Result<(), Error> {
        Ok(self.state.systems.production.set_recipe(product, recipe, self.state.entities.rules())?)
    }
}
