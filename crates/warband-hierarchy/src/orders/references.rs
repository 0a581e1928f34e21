//! Removes despawned entities from orders.

use warband_core::{Entity, Slot};
use warband_world::{Despawns, ReferenceScan};

use super::{OrderId, OrderStage, OrderState, Orders};
use crate::OrderCommit;

impl Orders {
    /// Fails a receiver's waiting orders that are about a despawned entity. One that is in force may count as done, which
    /// this tick's check decides.
    pub fn drop_references(&mut self, slot: Slot, scan: &mut ReferenceScan<'_>, commit: &mut OrderCommit<'_>) {
        for at in (0..self.queues[slot].orders.len()).rev() {
            let order = &mut self.queues[slot].orders[at];
            let Some(batch) = self.issued.batches.get_mut(&order.id) else { continue };
            let given = &mut batch.issue.context;
            if scan.is_about_gone(given) {
                given.target = Entity::GONE;
            }
            if !scan.update(&mut order.target_status, &[order.context.target, order.context.item, given.target]) {
                continue;
            }
            if order.stage == OrderStage::InForce {
                self.issued.checks.hasten(slot, commit.now);
                commit.engine.wake(commit.engine.entities.entity(slot));
            } else {
                let id = order.id;
                self.end(slot, id, OrderState::Failed, false, commit);
            }
        }
    }

    /// Removes the despawned as senders of reports, and as receivers of the orders that running calls keep up to date.
    pub fn drop_receivers(&mut self, despawns: &Despawns) {
        for (report, _) in
            self.issued.reports.values_mut().flatten().filter(|(report, _)| despawns.contains(report.from))
        {
            report.from = Entity::NONE;
        }
        for commander in despawns.commanders() {
            for (_, id) in self.index.by_issuer.range((commander, OrderId(0))..=(commander, OrderId(u64::MAX))) {
                if let Some(batch) = self.issued.batches.get_mut(id).filter(|batch| batch.call.is_some()) {
                    batch.receivers.retain(|&receiver| !despawns.contains(receiver));
                }
            }
        }
    }
}
