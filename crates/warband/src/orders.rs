//! Orders from the game or a player.

use warband_core::{Entity, Name, Problem};
use warband_expr::World;
use warband_hierarchy::{HeldOrder, Issue, OrderId};

use crate::recording::Call;
use crate::{Engine, Error};

impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// Gives an order of the specs to each receiver. Reports then tell of it in notices such as `order_done`.
    pub fn order(&mut self, receivers: &[Entity], order: &str, issue: Issue) -> Result<OrderId, Error> {
        self.log(|| Call::Order(receivers.into(), order, issue));
        let name = Name::new(order);
        if !self.state.systems.orders.is_defined(name) {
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
        for &receiver in receivers {
            self.state.announce_despawns_to(self.state.slot(receiver)?);
        }
        Ok(self.state.commit_orders(|orders, commit| orders.issue(name, receivers, issue, commit)))
    }

    /// Takes an order back from all who still hold it.
    pub fn withdraw(&mut self, order: OrderId) {
        self.log(|| Call::Withdraw(order));
        self.state.commit_orders(|orders, commit| orders.withdraw(order, commit));
    }

    /// Takes back every order that a receiver holds, whoever gave it.
    pub fn withdraw_all(&mut self, receiver: Entity) -> Result<(), Error> {
        self.log(|| Call::WithdrawAll(receiver));
        self.check_present([receiver])?;
        while let Some(id) = self.orders(receiver).last().map(|order| order.id) {
            self.state.commit_orders(|orders, commit| orders.withdraw_from(receiver, id, commit));
        }
        Ok(())
    }

    /// The orders that a receiver holds, in the order that they were given. Only the first can be in force.
    pub fn orders(&self, receiver: Entity) -> Vec<HeldOrder> {
        self.state.systems.orders.held(receiver, &self.state.entities)
    }
}
