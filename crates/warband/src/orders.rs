//! Orders from the game or a player.

use warband_core::{Entity, Problem};
use warband_expr::World;
use warband_hierarchy::{HeldOrder, Issue, OrderId, Orders};

use crate::{Engine, Error};

impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// Gives an order of the specs to each receiver. Reports then tell of it in notices such as `order_done`.
    pub fn order(&mut self, receivers: &[Entity], order: &str, issue: Issue) -> Result<OrderId, Error> {
        let name = Entity::named(order);
        if !self.state.part::<Orders>().is_defined(name) {
            return Err(
                Problem::unknown("order", order, self.specs.definitions().orders.keys().map(String::as_str)).into()
            );
        }
        self.check_present(receivers.iter().copied().chain(issue.issuer))?;
        if let Some(priority) = issue.priority.filter(|priority| !(priority.is_finite() && *priority > 0.0)) {
            return Err(Error::invalid(format!("an order's priority must be above 0, not {priority}")));
        }
        if let Some(issuer) = issue.issuer
            && let Some(other) = receivers.iter().find(|&&receiver| !self.can_order(issuer, receiver))
        {
            return Err(Error::invalid(format!("{issuer} does not command {other}")));
        }
        Ok(self.state.change(|orders: &mut Orders, post| orders.issue(name, receivers, issue, post)))
    }

    /// Takes an order back from all who still hold it.
    pub fn withdraw(&mut self, order: OrderId) {
        self.state.change(|orders: &mut Orders, post| orders.withdraw(order, post));
    }

    /// Takes back every order that a receiver holds, whoever gave it.
    pub fn withdraw_all(&mut self, receiver: Entity) -> Result<(), Error> {
        self.check_present([receiver])?;
        while let Some(id) = self.orders(receiver).last().map(|order| order.id) {
            self.state.change(|orders: &mut Orders, post| orders.withdraw_from(receiver, id, post));
        }
        Ok(())
    }

    /// The orders that a receiver holds, in the order that they were given. Only the first can be in force.
    pub fn orders(&self, receiver: Entity) -> Vec<HeldOrder> {
        self.state.part::<Orders>().held(receiver, &self.state.census)
    }
}
