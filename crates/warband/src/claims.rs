//! Listing the claims that agents hold.

use warband_core::Entity;
use warband_expr::World;

use crate::Engine;

/// A reservation that an agent holds on a slot or a quantity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Claim<'a> {
    /// Who holds it.
    pub holder: Entity,
    /// Whose slot or quantity it is.
    pub owner: Entity,
    /// Its name.
    pub name: &'a str,
    /// How much is held.
    pub amount: f32,
}

/// SmartObjects.
impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// Every claim that is held, in order of holder.
    pub fn claims(&self) -> impl Iterator<Item = Claim<'_>> {
        let all = self.state.systems.claims.all();
        all.map(|(holder, owner, name, amount)| Claim {
            holder: holder.agent,
            owner,
            name: self.text(name.id()),
            amount,
        })
    }
}
