//! Fitting the times of restored orders to specs that may have shortened them.

use std::collections::BTreeMap;

use warband_core::{Name, Schedule, Tick};

use super::Orders;

impl Orders {
    /// Has no order or report wait longer than it would if it were sent at `now`.
    pub(super) fn retime(&mut self, now: Tick) {
        for (slot, queue) in self.queues.iter_mut() {
            for order in &mut queue.orders {
                let deadline = now.saturating_add(self.definitions[usize::from(order.definition)].expires);
                if deadline < order.deadline {
                    order.deadline = deadline;
                    self.issued.checks.hasten(slot, deadline);
                }
            }
            if let Some(order) = queue.in_force() {
                let definition = &self.definitions[usize::from(order.definition)];
                self.issued.checks.hasten(slot, now.saturating_add(definition.period.min(definition.refresh)));
            }
        }

        let mut in_transit = std::mem::take(&mut self.issued.in_transit);
        let mut reports = std::mem::take(&mut self.issued.reports);
        let arrival = |name: Name| {
            let definition = self.definition_named(name).map(|index| &self.definitions[usize::from(index)]);
            now.saturating_add(definition.map_or(0, |definition| definition.delay))
        };
        bring_forward(&mut in_transit, |(_, id)| {
            self.issued.batches.get(id).map_or(Schedule::NEVER, |batch| arrival(batch.name))
        });
        bring_forward(&mut reports, |(report, _)| arrival(report.name));
        self.issued.in_transit = in_transit;
        self.issued.reports = reports;
    }
}

/// Moves each item that is due after its `latest` tick to the end of that tick's list.
fn bring_forward<L, T>(by_tick: &mut BTreeMap<Tick, L>, latest: impl Fn(&T) -> Tick)
where
    L: Default + Extend<T> + IntoIterator<Item = T>,
{
    for (tick, list) in std::mem::take(by_tick) {
        // An empty list is kept too, so that a restored engine saves the same bytes.
        by_tick.entry(tick).or_default();
        for item in list {
            by_tick.entry(tick.min(latest(&item))).or_default().extend([item]);
        }
    }
}
