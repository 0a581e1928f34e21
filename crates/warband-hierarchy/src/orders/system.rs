//! The orders' turn in the tick, and their saved state.

use serde_json::json;
use warband_core::{BySlot, Entity, Name, Schedule, Slot};
use warband_expr::Key;
use warband_utility::TemplateId;
use warband_world::{
    Commit, Event, Offer, Offers, Outcome, Renumbering, Started, Stopped, System, SystemId, WorldReader, decode, encode,
};

use super::{
    CompiledOrder, HeldOrder, IssuedOrders, OrderDefId, OrderQueue, OrderStage, OrderState, OrderStateReport, Orders,
    QueuedOrder, ReasonedReport,
};
use crate::OrderCommit;

/// The name and goal of each definition, each receiver's queue, and the issued orders.
type SavedOrders<R = ReasonedReport> = (Vec<(Name, Name)>, Vec<(Slot, OrderQueue)>, IssuedOrders<R>);

impl Orders {
    /// An action that an order offered has started.
    fn hear_start(&mut self, started: &Started, commit: &Commit<'_>) {
        if let Some(slot) = commit.entities.slot(started.agent) {
            let queue = &mut self.queues[slot];
            queue.working = queue.working.saturating_add(1);
        }
    }

    /// An action that an order offered has stopped.
    fn hear_stop(&mut self, stopped: &Stopped, commit: &mut OrderCommit<'_>) {
        let Some(slot) = commit.entities.slot(stopped.agent) else { return };
        let queue = &mut self.queues[slot];
        queue.working = queue.working.saturating_sub(1);
        if self.queues[slot].in_force().is_some_and(|order| self.origin(order) == stopped.origin) {
            self.note_attempt(slot, stopped.reason.outcome(), commit);
        }
        let queue = &self.queues[slot];
        if let Some(order) = queue.in_force().filter(|order| order.target_status.is_gone() && queue.working == 0) {
            self.end(slot, order.id, OrderState::Failed, false, commit);
        }
    }

    /// One attempt at the order in force has ended.
    pub(super) fn note_attempt(&mut self, slot: Slot, outcome: Outcome, commit: &mut OrderCommit<'_>) {
        let order = &mut self.queues[slot].orders[0];
        let id = order.id;
        let definition = &self.definitions[usize::from(order.definition)];
        match outcome {
            Outcome::Cancelled => return,
            Outcome::Done if definition.done.is_none() => return self.end(slot, id, OrderState::Done, false, commit),
            Outcome::Done => order.failures = 0,
            Outcome::Failed => order.failures = order.failures.saturating_add(1),
        }
        self.issued.checks.hasten(slot, commit.now);
    }

    /// Builds the indexes and counts that a save leaves out.
    fn reindex(&mut self, renumbering: &Renumbering) {
        for (id, mut batch) in std::mem::take(&mut self.issued.batches) {
            if let Some(call) = &mut batch.call {
                call.ticket.channel = renumbering.channel(call.ticket.channel).unwrap_or(call.ticket.channel);
            }
            self.insert_batch(id, batch);
        }
        let held = self.queues.filled().flat_map(|(_, queue)| &queue.orders).map(|order| order.id);
        let ends = self
            .issued
            .reports
            .values()
            .flatten()
            .map(|(report, _)| report)
            .filter(|it| it.state != OrderState::Accepted);
        held.chain(ends.map(|report| report.id)).collect::<Vec<_>>().into_iter().for_each(|id| self.count_open(id, 1));
    }

    /// Has restored queues refer to the definitions in force, and withdraws the orders that have none.
    fn renumber_definitions(&mut self, old: &[(Name, Name)], commit: &mut OrderCommit<'_>) {
        let renumbered: Vec<_> = old.iter().map(|&(name, goal)| Some((self.definition_named(name)?, goal))).collect();
        let renumber = |definition: OrderDefId| renumbered.get(usize::from(definition)).copied().flatten();
        let mut gone = Vec::new();
        let mut in_force = Vec::new();
        for (slot, queue) in self.queues.iter_mut() {
            let reported = queue.reported.and(renumber(queue.reported_order));
            (queue.reported, queue.reported_order) =
                (reported.and(queue.reported), reported.map_or(0, |(definition, _)| definition));
            in_force
                .extend(queue.in_force().and_then(|order| renumber(order.definition)).map(|(_, goal)| (slot, goal)));
            for order in &mut queue.orders {
                order.definition = renumber(order.definition).map_or(OrderDefId::MAX, |(definition, _)| definition);
                gone.extend((order.definition == OrderDefId::MAX).then_some((slot, order.id)));
            }
            queue.orders.shrink_to_fit();
        }
        gone.into_iter().for_each(|(slot, id)| self.end(slot, id, OrderState::Withdrawn, true, commit));
        in_force.into_iter().for_each(|(slot, goal)| self.refit(slot, goal, commit));
    }

    fn is_sound(&self, old_definitions: &[(Name, Name)], slots: usize) -> bool {
        let IssuedOrders { checks, batches, .. } = &self.issued;
        let is_priority = |priority: f32| priority.is_finite() && priority > 0.0;
        let is_sound = |order: &QueuedOrder| {
            let named = batches.get(&order.id).zip(old_definitions.get(usize::from(order.definition)));
            named.is_some_and(|(batch, &(name, _))| batch.name == name) && is_priority(order.priority)
        };
        checks.slots() <= slots
            && self.queues.filled().flat_map(|(_, queue)| &queue.orders).all(is_sound)
            && batches.values().all(|batch| batch.issue.priority.is_none_or(is_priority))
    }

    /// Takes on what [`System::save`] wrote.
    pub fn restore(
        &mut self,
        saved: &[u8],
        renumbering: &Renumbering,
        commit: &mut OrderCommit<'_>,
    ) -> Result<(), String> {
        let (old_definitions, queues, issued): SavedOrders = decode(saved)?;
        (self.queues, self.issued) = (BySlot::restore(queues, commit.entities.roster())?, issued);
        if !self.is_sound(&old_definitions, commit.entities.roster().entities().len()) {
            return Err("its orders do not match their issuers and receivers".to_owned());
        }
        self.reindex(renumbering);
        self.renumber_definitions(&old_definitions, commit);
        self.retime(commit.now);
        Ok(())
    }

    /// Why no order offers an action, or which one forbids it, as a sentence for a designer.
    pub fn why_not(&self, slot: Slot, action: TemplateId, reader: &WorldReader<'_>) -> Option<String> {
        let held = &self.queues[slot].orders;
        let name = |name| reader.program.text(name).unwrap_or_default();
        let offers = |definition: &CompiledOrder| definition.actions.contains(&action);
        if let Some(order) =
            held.first().filter(|it| it.stage == OrderStage::InForce && self.definition(it).forbid.contains(&action))
        {
            return Some(format!("the order `{}` forbids it", name(self.name_of(order))));
        }
        match held.iter().find(|order| offers(self.definition(order))) {
            Some(order) if order.stage == OrderStage::InForce => None,
            Some(order) if order.stage == OrderStage::Arrived => {
                Some(format!("the order `{}` waits behind another", name(self.name_of(order))))
            }
            Some(order) => Some(format!("the order `{}` is still on its way", name(self.name_of(order)))),
            None => {
                let mut names: Vec<_> = self
                    .definitions
                    .iter()
                    .filter(|definition| offers(definition))
                    .map(|definition| name(definition.name))
                    .collect();
                names.sort_unstable();
                (!names.is_empty()).then(|| format!("it has not been given the order `{}`", names.join("` or `")))
            }
        }
    }

    /// Whether any order has ever been given.
    pub fn is_active(&self) -> bool {
        self.issued.count > 0
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, slot: Slot) {
        self.queues.take(slot);
        self.issued.checks.set(slot, Schedule::NEVER);
    }

    /// Offers and forbids what the order in force says.
    pub fn offer(&self, slot: Slot, offers: &mut Offers) {
        let Some(order) = self.queues[slot].in_force() else { return };
        let definition = self.definition(order);
        let origin = self.origin(order);
        offers.forbidden.extend(&definition.forbid);
        if !order.target_status.is_gone() {
            let offer = |&action| Offer { priority: Some(order.priority), ..Offer::new(action, order.context, origin) };
            offers.offered.extend(definition.actions.iter().map(offer));
        }
    }

    /// Learns which of the actions that orders offered have started and stopped.
    pub fn hear(&mut self, events: &[Event], commit: &mut OrderCommit<'_>) {
        for event in events {
            match event {
                Event::Started(started) if started.origin.source == SystemId::Orders.source() => {
                    self.hear_start(started, commit)
                }
                Event::Stopped(stopped) if stopped.origin.source == SystemId::Orders.source() => {
                    self.hear_stop(stopped, commit)
                }
                _ => {}
            }
        }
    }
}

impl System for Orders {
    fn id(&self) -> SystemId {
        SystemId::Orders
    }

    fn save(&self) -> Vec<u8> {
        let definition: Vec<_> = self.definitions.iter().map(|definition| (definition.name, definition.goal)).collect();
        encode(&(definition, &self.queues, &self.issued))
    }

    fn layout(&self) -> u32 {
        2
    }

    /// In layout 1, a report on its way had no reason.
    fn upgrade(&self, layout: u32, saved: &[u8]) -> Result<Vec<u8>, String> {
        if layout != 1 {
            return Err(format!("there never was a layout {layout}"));
        }
        let (definitions, queues, issued): SavedOrders<OrderStateReport> = decode(saved)?;
        let IssuedOrders { checks, batches, count, in_transit, reports } = issued;
        let reasoned = |reports: Vec<_>| reports.into_iter().map(|report| (report, Name::NONE)).collect();
        let reports = reports.into_iter().map(|(tick, reports)| (tick, reasoned(reports))).collect();
        Ok(encode(&(definitions, queues, IssuedOrders { checks, batches, count, in_transit, reports })))
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&(&self.queues[slot], self.issued.checks.get(slot)))
    }

    fn inspect(&self, _: Slot, entity: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        let show = |order: &HeldOrder| {
            let key = |key: Key| Some((key.name().to_owned(), json!(order.context.get(key).some()?.to_string())));
            json!({
                "order": reader.program.text(order.name),
                "state": order.state,
                "issuer": order.issuer.some().map(|issuer| issuer.to_string()),
                "priority": order.priority,
                "since": order.since,
                "context": Key::ALL.into_iter().filter_map(key).collect::<serde_json::Map<_, _>>(),
            })
        };
        let held = self.held(entity, reader.entities);
        if held.is_empty() { serde_json::Value::Null } else { held.iter().map(show).collect() }
    }
}
