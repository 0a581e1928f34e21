//! The orders' turn in the tick, and their saved state.

use serde_json::json;
use warband_behavior::{
    Census, Event, Intents, Numbered, Offer, Offers, Outcome, Part, Phase, Post, Reason, Renumbering, Started, Stopped,
    decode, encode,
};
use warband_core::{BySlot, Entity, Schedule, Slot};
use warband_expr::{Key, Reader};
use warband_utility::TemplateId;

use super::{Book, Desk, Held, HeldOrder, OrderState, Orders, Stage, Terms, TermsId};
use crate::Membership;

/// The name and goal of each definition, the desks, and the book.
type Saved = (Vec<(Entity, Entity)>, Vec<(Slot, Desk)>, Book);

impl Orders {
    /// An action that an order offered has started.
    fn hear_start(&mut self, started: &Started, post: &Post<'_>) {
        if let Some(slot) = post.census.slot(started.agent) {
            let desk = &mut self.desks[slot];
            desk.working = desk.working.saturating_add(1);
        }
    }

    /// An action that an order offered has stopped.
    fn hear_stop(&mut self, stopped: &Stopped, post: &mut Post<'_>) {
        let Some(slot) = post.census.slot(stopped.agent) else { return };
        let desk = &mut self.desks[slot];
        desk.working = desk.working.saturating_sub(1);
        if self.desks[slot].in_force().is_some_and(|order| self.origin(order) == stopped.origin) {
            match stopped.reason {
                Reason::TargetGone => self.book.checks.hasten(slot, post.now),
                reason => self.note_attempt(slot, reason.outcome(), post),
            }
        }
    }

    /// One attempt at the order in force has ended.
    pub(super) fn note_attempt(&mut self, slot: Slot, outcome: Outcome, post: &mut Post<'_>) {
        let order = &mut self.desks[slot].orders[0];
        let (id, terms) = (order.id, &self.terms[usize::from(order.terms)]);
        match outcome {
            Outcome::Cancelled => return,
            Outcome::Done if terms.done.is_none() => return self.end(slot, id, OrderState::Done, false, post),
            Outcome::Done => order.failures = 0,
            Outcome::Failed => order.failures = order.failures.saturating_add(1),
        }
        self.book.checks.hasten(slot, post.now);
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
    fn take_on_terms(&mut self, old: &[(Entity, Entity)], post: &mut Post<'_>) {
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
        gone.into_iter().for_each(|(slot, id)| self.end(slot, id, OrderState::Withdrawn, true, post));
        in_force.into_iter().for_each(|(slot, goal)| self.refit(slot, goal, post));
    }

    fn is_sound(&self, old_terms: &[(Entity, Entity)], slots: usize) -> bool {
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

impl Numbered for Orders {
    const NAME: &'static str = "orders";
    const SOURCE: u8 = Membership::SOURCE + 1;
}

impl Part for Orders {
    fn save(&self) -> Vec<u8> {
        let terms: Vec<_> = self.terms.iter().map(|terms| (terms.name, terms.goal)).collect();
        encode(&(terms, &self.desks, &self.book))
    }

    fn restore(&mut self, saved: &[u8], renumbering: &Renumbering, post: &mut Post<'_>) -> Result<(), String> {
        let (old_terms, desks, book): Saved = decode(saved)?;
        (self.desks, self.book) = (BySlot::restore(desks, post.census.roster())?, book);
        if !self.is_sound(&old_terms, post.census.roster().entities().len()) {
            return Err("its orders do not match their issuers and receivers".to_owned());
        }
        self.reindex(renumbering);
        self.take_on_terms(&old_terms, post);
        Ok(())
    }

    fn save_one(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&(&self.desks[slot], self.book.checks.get(slot)))
    }

    fn inspect(&self, _: Slot, entity: Entity, reader: &Reader<'_>) -> serde_json::Value {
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
        let held = self.held(entity, Census::of(reader));
        if held.is_empty() { serde_json::Value::Null } else { held.iter().map(show).collect() }
    }

    fn why_not(&self, slot: Slot, _: Entity, action: TemplateId, reader: &Reader<'_>) -> Option<String> {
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

    fn is_active(&self) -> bool {
        self.book.issued > 0
    }

    fn despawned(&mut self, slot: Slot, _: Entity, _: &mut Post<'_>) {
        self.desks.take(slot);
        self.book.checks.set(slot, Schedule::NEVER);
    }

    fn shed(&mut self) {
        self.checks.shed();
    }

    fn study(&self, phase: Phase<'_>, reader: &Reader<'_>) {
        if let Phase::Orient = phase {
            self.check_all(reader);
        }
    }

    fn commit(&mut self, phase: Phase<'_>, post: &mut Post<'_>) {
        match phase {
            Phase::Observe => self.deliver(post),
            Phase::Orient => self.apply_checks(post),
            Phase::Deliberate(_) => {}
            Phase::Conclude => self.hear_verdicts(post),
        }
    }

    fn offer(&self, slot: Slot, _: Entity, reader: &Reader<'_>, offers: &mut Offers) {
        let Some(order) = self.desks[slot].in_force() else { return };
        let (terms, origin) = (self.terms(order), self.origin(order));
        offers.forbidden.extend(&terms.forbid);
        if !order.has_lost_its_target(Census::of(reader)) {
            let offer = |&action| Offer { priority: Some(order.priority), ..Offer::new(action, order.context, origin) };
            offers.offered.extend(terms.actions.iter().map(offer));
        }
    }

    fn obey(&mut self, intents: &mut Intents, post: &mut Post<'_>) {
        intents.list().drain(..).for_each(|intent| self.carry_out(intent, post));
    }

    fn hear(&mut self, events: &[Event], post: &mut Post<'_>) {
        for event in events {
            match event {
                Event::Started(started) if started.origin.source == Self::SOURCE => self.hear_start(started, post),
                Event::Stopped(stopped) if stopped.origin.source == Self::SOURCE => self.hear_stop(stopped, post),
                _ => {}
            }
        }
    }
}
