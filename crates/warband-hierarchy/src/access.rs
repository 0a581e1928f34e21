//! What orders and squads may read and change, besides their own state.

use std::ops::{Deref, DerefMut};

use warband_brain::Goals;
use warband_objects::Claims;
use warband_world::{Commit, WorldReader};

use crate::{Membership, Orders, Production};

/// What orders and squads read.
#[derive(Clone, Copy)]
pub struct HierarchyReader<'a> {
    /// The world.
    pub world: &'a WorldReader<'a>,
    /// Who owns whom.
    pub membership: &'a Membership,
}

impl<'a> Deref for HierarchyReader<'a> {
    type Target = WorldReader<'a>;

    #[inline(always)]
    fn deref(&self) -> &WorldReader<'a> {
        self.world
    }
}

/// What a change to orders reaches.
pub struct OrderCommit<'a> {
    /// The engine.
    pub engine: Commit<'a>,
    /// Says who may order whom.
    pub membership: &'a Membership,
    /// Holds the claims that travel with an order.
    pub claims: &'a mut Claims,
    /// Takes the goal that an order gives.
    pub goals: &'a mut Goals,
    /// Hears how its own orders end.
    pub production: &'a mut Production,
}

impl<'a> Deref for OrderCommit<'a> {
    type Target = Commit<'a>;

    #[inline(always)]
    fn deref(&self) -> &Commit<'a> {
        &self.engine
    }
}

impl DerefMut for OrderCommit<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.engine
    }
}

/// What a change to squads reaches: the tree of owners, and the orders that depend on it.
pub struct SquadCommit<'a> {
    /// The engine.
    pub engine: Commit<'a>,
    /// Who owns whom.
    pub membership: &'a mut Membership,
    /// Withdraws the orders of former superiors.
    pub orders: &'a mut Orders,
    /// For those orders.
    pub claims: &'a mut Claims,
    /// For those orders.
    pub goals: &'a mut Goals,
    /// For those orders.
    pub production: &'a mut Production,
}

impl<'a> Deref for SquadCommit<'a> {
    type Target = Commit<'a>;

    #[inline(always)]
    fn deref(&self) -> &Commit<'a> {
        &self.engine
    }
}

impl DerefMut for SquadCommit<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.engine
    }
}

impl SquadCommit<'_> {
    /// Changes the orders.
    pub fn with_orders<T>(&mut self, change: impl FnOnce(&mut Orders, &mut OrderCommit<'_>) -> T) -> T {
        let Self { engine, membership, orders, claims, goals, production } = self;
        change(orders, &mut OrderCommit { engine: engine.reborrow(), membership, claims, goals, production })
    }
}
