//! The owners and orders that a scenario gives.

use warband::{Context, Entity, Error, Issue, Key};

use super::Simulation;
use crate::script::{GivenOrder, Quantity};

impl Simulation {
    /// An owner that is missing or has gone leaves the member with none.
    pub(super) fn assign_owner(&mut self, member: Entity, owner: &Quantity) -> Result<(), Error> {
        let owner = self.value(owner, member).id();
        match self.engine.kind(owner) {
            None if self.world.entities().any(|entity| entity == owner) => Err(Error::NotSpawned(owner)),
            kind => self.engine.set_owner(member, kind.is_some().then_some(owner)),
        }
    }

    pub(super) fn give_orders(&mut self, receiver: Entity, orders: &[GivenOrder]) -> Result<(), Error> {
        for (index, order) in orders.iter().enumerate() {
            let keys = Key::ALL.into_iter().zip(&order.keys).filter_map(|(key, value)| Some((key, value.as_ref()?)));
            let context =
                keys.fold(Context::EMPTY, |context, (key, value)| context.with(key, self.value(value, receiver)));
            let issue = Issue { context, issuer: None, priority: order.priority, queue: order.queue || index > 0 };
            self.engine.order(&[receiver], &order.name, issue)?;
        }
        Ok(())
    }
}
