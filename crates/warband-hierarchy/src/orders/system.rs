//! The orders' turn in the tick, and their saved state.

use crate::OrderCommit;
use serde_json::json;
use warband_core::{BySlot, Entity, Name, Schedule, Slot};
use warband_expr::Key;
use warband_utility::TemplateId;
use warband_world::{
    Commit, Event, Offer, Offers, Outcome, Reason, Renumbering, Started, Stopped, System, SystemId, WorldReader,
    decode, encode,
};

use super::{Book, Desk, Held, HeldOrder, OrderState, Orders, Stage, Terms, TermsId};

/// The name and goal of each definition, the desks, and the book.
type Saved = (Vec<(Name, Name)>, Vec<(Slot, Desk)>, Book);

impl Orders {
    /// An action that an order offered has started.
    fn hear_start(&mut self, started: &Started, commit: &Commit<'_>) {
        if let Some(slot) = commit.entities.slot(started.agent) {
            let desk = &mut self.desks[slot];
            desk.working = desk.working.saturating_add(1);
        }
    }

    /// An action that an order offered has stopped.
    fn hear_stop(&mut self, stopped: &Stopped, commit: &mut OrderCommit<'_>) {
        let Some(slot) = commit.entities.slot(stopped.agent) else { return };
        let desk = &mut self.desks[slot];
        desk.working = desk.working.saturating_sub(1);
        if self.desks[slot].in_force().is_some_and(|order| self.origin(order) == stopped.origin) {
            match stopped.reason {
                Reason::TargetGone => self.book.checks.hasten(slot, commit.now),
                reason => self.note_attempt(slot, reason.outcome(), commit),
            }
        }
    }

    /// One attempt at the order in force has ended.
    pub(super) fn note_attempt(&mut self, slot: Slot, outcome: Outcome, commit: &mut OrderCommit<'_>) {
        let order = &mut self.desks[slot].orders[0];
        let (id, terms) = (order.id, &self.terms[usize::from(order.terms)]);
        match outcome {
            Outcome::Cancelled => return,
            Outcome::Done if terms.done.is_none() => return self.end(slot, id, OrderState::Done, false, commit),
            Outcome::Done => order.failures = 0,
            Outcome::Failed => order.failures = order.failures.saturating_add(1),
        }
        self.book.checks.hasten(slot, commit.now);
    }

    /// Builds the indexes and counts that a save leaves out.
    fn reindex(&mut self, renumbering: &Renumbering) {
        for (id, mut batch) in std::mem::take(&mut self.book.batches) {
            if let Some(call) = &mut batch.call {
                call.ticket.channel = renumbering.channel(call.ticket.channel).unwrap_or(call.ticket.channel);
            }
            self.file(id, batch);
        }
        let held = self.desks.filled().flat_map(|(_, desk)| &desk.orders).map(|order| order.id);
        let ends = self.book.reports.values().flatten().filter(|report| report.state != OrderState::Accepted);
        held.chain(ends.map(|report| report.id)).collect::<Vec<_>>().into_iter().for_each(|id| self.count_open(id, 1));
    }

    /// Has restored desks refer to the definitions in force, and withdraws the orders that have none.
    fn take_on_terms(&mut self, old: &[(Name, Name)], commit: &mut OrderCommit<'_>) {
        let renumbered: Vec<_> = old.iter().map(|&(name, goal)| Some((self.terms_named(name)?, goal))).collect();
        let renumber = |terms: TermsId| renumbered.get(usize::from(terms)).copied().flatten();
        let (mut gone, mut in_force) = (Vec::new(), Vec::new());
        for (slot, desk) in self.desks.iter_mut() {
            let reported = desk.reported.and(renumber(desk.reported_terms));
            (desk.reported, desk.reported_terms) =
                (reported.and(desk.reported), reported.map_or(0, |(terms, _)| terms));
            in_force.extend(desk.in_force().and_then(|order| renumber(order.terms)).map(|(_, goal)| (slot, goal)));
            for order in &mut desk.orders {
                order.terms = renumber(order.terms).map_or(TermsId::MAX, |(terms, _)| terms);
                gone.extend((order.terms == TermsId::MAX).then_some((slot, order.id)));
            }
            desk.orders.shrink_to_fit();
        }
        gone.into_iter().for_each(|(slot, id)| self.end(slot, id, OrderState::Withdrawn, true, commit));
        in_force.into_iter().for_each(|(slot, goal)| self.refit(slot, goal, commit));
    }

    fn is_sound(&self, old_terms: &[(Name, Name)], slots: usize) -> bool {
        let Book { checks, batches, .. } = &self.book;
        let is_priority = |priority: f32| priority.is_finite() && priority > 0.0;
        let is_sound = |order: &Held| {
            let named = batches.get(&order.id).zip(old_terms.get(usize::from(order.terms)));
            named.is_some_and(|(batch, &(name, _))| batch.name == name) && is_priority(order.priority)
        };
        checks.slots() <= slots
            && self.desks.filled().flat_map(|(_, desk)| &desk.orders).all(is_sound)
            && batches.values().all(|batch| batch.issue.priority.is_none_or(is_priority))
    }
}

impl Orders {
    /// Takes on what [`System::save`] wrote.
    pub fn restore(
        &mut self,
        saved: &[u8],
        renumbering: &Renumbering,
        commit: &mut OrderCommit<'_>,
    ) -> Result<(), String> {
        let (old_terms, desks, book): Saved = decode(saved)?;
        (self.desks, self.book) = (BySlot::restore(desks, commit.entities.roster())?, book);
        if !self.is_sound(&old_terms, commit.entities.roster().entities().len()) {
            return Err("its orders do not match their issuers and receivers".to_owned());
        }
        self.reindex(renumbering);
        self.take_on_terms(&old_terms, commit);
        Ok(())
    }

    /// Why no order offers an action, or which one forbids it, as a sentence for a designer.
    pub fn why_not(&self, slot: Slot, action: TemplateId, reader: &WorldReader<'_>) -> Option<String> {
        let held = &self.desks[slot].orders;
        let name = |name| reader.program.text(name).unwrap_or_default();
        let offers = |terms: &Terms| terms.actions.contains(&action);
        if let Some(order) =
            held.first().filter(|it| it.stage == Stage::InForce && self.terms(it).forbid.contains(&action))
        {
            return Some(format!("the order `{}` forbids it", name(self.name_of(order))));
        }
        match held.iter().find(|order| offers(self.terms(order))) {
            Some(order) if order.stage == Stage::InForce => None,
            Some(order) if order.stage == Stage::Arrived => {
                Some(format!("the order `{}` waits behind another", name(self.name_of(order))))
            }
            Some(order) => Some(format!("the order `{}` is still on its way", name(self.name_of(order)))),
            None => {
                let mut names: Vec<_> =
                    self.terms.iter().filter(|terms| offers(terms)).map(|terms| name(terms.name)).collect();
                names.sort_unstable();
                (!names.is_empty()).then(|| format!("it has not been given the order `{}`", names.join("` or `")))
            }
        }
    }

    /// Whether any order has ever been given.
    pub fn is_active(&self) -> bool {
        self.book.issued > 0
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, slot: Slot) {
        self.desks.take(slot);
        self.book.checks.set(slot, Schedule::NEVER);
    }

    /// Offers and forbids what the order in force says.
    pub fn offer(&self, slot: Slot, reader: &WorldReader<'_>, offers: &mut Offers) {
        let Some(order) = self.desks[slot].in_force() else { return };
        let (terms, origin) = (self.terms(order), self.origin(order));
        offers.forbidden.extend(&terms.forbid);
        if !order.has_lost_its_target(reader.entities) {
            let offer = |&action| Offer { priority: Some(order.priority), ..Offer::new(action, order.context, origin) };
            offers.offered.extend(terms.actions.iter().map(offer));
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
        let terms: Vec<_> = self.terms.iter().map(|terms| (terms.name, terms.goal)).collect();
        encode(&(terms, &self.desks, &self.book))
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&(&self.desks[slot], self.book.checks.get(slot)))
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
