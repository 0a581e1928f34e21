//! How the kit joins the tick.

use serde_json::json;
use warband_core::{Entity, Schedule, Slot, Value};
use warband_expr::{Context, Reader, Source};
use warband_utility::TemplateId;

use super::{COUNT_OF, GRANT, Grant, HAS, Held, Kit, Term, action_named, members};
use crate::{
    ActionTracker, Census, Handlers, Intents, Numbered, Offer, Offers, Origin, Part, Phase, Post, Renumbering, Status,
    decode, encode,
};

const ORIGIN: Origin = Origin { source: Kit::SOURCE, key: 0 };

impl Numbered for Kit {
    const NAME: &'static str = "kit";
    const SOURCE: u8 = 4;
}

impl Kit {
    /// Seconds until what was granted for a time ends, or 0.
    fn remaining(&self, slot: Slot, name: Entity, reader: &Reader<'_>) -> f32 {
        let until = |name| self.holding(slot, name, Term::Lent).map_or(0, |held| held.until);
        let until = members(name, Census::of(reader).rules()).map(until).min().unwrap_or(0);
        reader.rate.seconds(until.saturating_sub(reader.now))
    }

    fn expire(&mut self, post: &mut Post<'_>) {
        let now = post.now;
        while let Some((_, entity)) = self.endings.first().copied().filter(|ending| ending.0 <= now) {
            self.endings.pop_first();
            let Some(slot) = post.census.slot(entity) else { continue };
            while let Some(at) = self.held(slot).iter().position(|held| held.until <= now) {
                let Held { name, term, count, .. } = self.held[slot.index()].remove(at);
                self.report(entity, if term == Term::Lent { "expired" } else { "regained" }, name, count, post);
            }
        }
    }
}

impl Source for Kit {
    fn input(&self, index: u32, args: &[Value], reader: &Reader<'_>) -> Value {
        let (census, name) = (Census::of(reader), args[1].id());
        match (census.slot(args[0].id()), index) {
            (None, _) => Value::Missing,
            (Some(slot), HAS) => (self.count_of(slot, name, census) > 0).into(),
            (Some(slot), COUNT_OF) => (self.count_of(slot, name, census) as f32).into(),
            (Some(slot), _) => self.remaining(slot, name, reader).into(),
        }
    }
}

impl Handlers for Kit {
    fn handle(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Intents) -> Status {
        let (reader, [name, of, count, seconds]) = (tracker.reader(), [0, 1, 2, 3].map(|at| tracker.arg_at(at)));
        let (census, lasts) = (Census::of(reader), seconds.some().map(|seconds| reader.rate.ticks(seconds.number())));
        let grant = Grant { of: of.id(), name: name.id(), count: count.number() as u32, lasts };
        let is_known = reader.program.text(grant.name).is_some_and(|name| Self::find(name, census.rules()).is_ok());
        if !is_known || census.slot(grant.of).is_none() || count.some().is_none() {
            return Status::Failed;
        }
        intents.list().push((index == GRANT, grant));
        Status::Done
    }
}

impl Part for Kit {
    fn save(&self) -> Vec<u8> {
        encode(&(&self.held, &self.changing))
    }

    fn restore(&mut self, saved: &[u8], _: &Renumbering, post: &mut Post<'_>) -> Result<(), String> {
        (self.held, self.changing) = decode(saved)?;
        let rules = post.rules();
        let is_gone =
            |held: &mut Held| rules.program.text(held.name).is_none_or(|name| Self::find(name, rules).is_err());
        for (slot, held) in (0..).map(Slot).zip(&mut self.held) {
            let entity = post.census.entity(slot);
            held.extract_if(.., is_gone).for_each(|gone| post.notify(entity, "kit_dropped", gone.name, Context::EMPTY));
            self.endings
                .extend(held.iter().filter(|held| held.until != Schedule::NEVER).map(|held| (held.until, entity)));
        }
        Ok(())
    }

    fn save_one(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&self.held(slot))
    }

    fn inspect(&self, slot: Slot, _: Entity, reader: &Reader<'_>) -> serde_json::Value {
        let census = Census::of(reader);
        let shown = self.names(slot, census).map(|name| {
            let seconds = Some(self.remaining(slot, name, reader)).filter(|&seconds| seconds > 0.0);
            let text = reader.program.text(name).unwrap_or_default().to_owned();
            (text, json!({"count": self.count(slot, name, census), "seconds": seconds}))
        });
        Some(shown.collect::<serde_json::Map<_, _>>()).filter(|shown| !shown.is_empty()).into()
    }

    fn why_not(&self, slot: Slot, _: Entity, action: TemplateId, reader: &Reader<'_>) -> Option<String> {
        let (census, name) = (Census::of(reader), Census::of(reader).rules().action(action).name);
        let blocks = |held: &Entity| self.catalogue.entries.get(held).is_some_and(|entry| entry.blocks.contains(&name));
        if let Some(blocker) = self.names(slot, census).filter(blocks).find(|&held| self.direct(slot, held, census) > 0)
        {
            return Some(format!("`{}` blocks it", reader.program.text(blocker)?));
        }
        if self.forbids(slot, action, census) {
            return Some("it has been revoked".to_owned());
        }
        let givers = self.catalogue.entries.iter().filter(|(_, entry)| entry.gives.contains(&name));
        let giver = givers.filter_map(|(&giver, _)| reader.program.text(giver)).min()?;
        (self.count(slot, name, census) == 0).then(|| format!("it comes with `{giver}`, which the agent lacks"))
    }

    fn is_active(&self) -> bool {
        !(self.held.is_empty() && self.catalogue.by_kind.is_empty())
    }

    fn despawned(&mut self, slot: Slot, _: Entity, _: &mut Post<'_>) {
        self.held.get_mut(slot.index()).into_iter().for_each(Vec::clear);
    }

    fn commit(&mut self, phase: Phase<'_>, post: &mut Post<'_>) {
        if let Phase::Observe = phase {
            self.expire(post);
            self.changed.clear();
            self.changed.append(&mut self.changing);
        }
    }

    fn offer(&self, slot: Slot, _: Entity, reader: &Reader<'_>, offers: &mut Offers) {
        let census = Census::of(reader);
        if self.is_plain(slot, census) {
            return;
        }
        let of_entries = self.entries(slot, census).flat_map(|entry| entry.gives.iter().chain(&entry.blocks).copied());
        let first = offers.offered.len();
        for name in self.names(slot, census).chain(of_entries) {
            let Some(template) = action_named(name, census.rules()) else { continue };
            let is_offered = offers.offered[first..].iter().any(|offer| offer.template == template);
            if self.forbids(slot, template, census) {
                offers.forbidden.push(template);
            } else if !is_offered
                && !census.kind(slot).actions.contains(&template)
                && self.count(slot, name, census) > 0
            {
                offers.offered.push(Offer::new(template, Context::EMPTY, ORIGIN));
            }
        }
    }

    fn obey(&mut self, intents: &mut Intents, post: &mut Post<'_>) {
        for (is_grant, grant) in intents.list::<(bool, Grant)>().drain(..) {
            if is_grant { self.grant(grant, post) } else { self.revoke(grant, post) }
        }
    }
}
