//! How the kit joins the tick.

use serde_json::json;
use warband_core::{BySlot, Entity, Name, Schedule, Slot, Value};
use warband_expr::Context;
use warband_utility::TemplateId;

use super::{COUNT_OF, HAS, Holding, HoldingKind, Kit, action_named, members};
use crate::{Commit, Offer, Offers, Origin, Renumbering, System, SystemId, SystemInputs, WorldReader, decode, encode};

const ORIGIN: Origin = Origin { source: SystemId::Kit.source(), key: 0 };

impl Kit {
    /// Seconds until what was granted for a time ends, or 0.
    fn remaining(&self, slot: Slot, name: Name, reader: &WorldReader<'_>) -> f32 {
        let until = |name| self.holding(slot, name, HoldingKind::Timed).map_or(0, |held| held.until);
        let until = members(name, reader.entities.rules()).map(until).min().unwrap_or(0);
        reader.rate.seconds(until.saturating_sub(reader.now))
    }

    fn expire(&mut self, commit: &mut Commit<'_>) {
        let now = commit.now;
        while let Some((_, entity)) = self.endings.first().copied().filter(|ending| ending.0 <= now) {
            self.endings.pop_first();
            let Some(slot) = commit.entities.slot(entity) else { continue };
            while let Some(at) = self.held(slot).iter().position(|held| held.until <= now) {
                let Holding { name, kind, count, .. } = self.held[slot].remove(at);
                self.report(
                    entity,
                    if kind == HoldingKind::Timed { "expired" } else { "regained" },
                    name,
                    count,
                    commit,
                );
            }
        }
    }

    /// Takes on what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8], renumbering: &Renumbering, commit: &mut Commit<'_>) -> Result<(), String> {
        let (held, changing) = decode(saved)?;
        self.held = BySlot::from_list(held);
        self.changing = changing;
        let rules = commit.rules();
        let is_gone =
            |held: &mut Holding| rules.program.text(held.name).is_none_or(|name| Self::find(name, rules).is_err());
        for (slot, held) in self.held.iter_mut().filter(|(_, held)| !held.is_empty()) {
            let entity = commit.entities.entity(slot);
            held.extract_if(.., is_gone)
                .for_each(|gone| commit.notify(entity, "kit_dropped", gone.name, Context::EMPTY));
            for timed in held.iter_mut().filter(|held| held.kind == HoldingKind::Timed) {
                // One with more time left than its entry ever gave was granted with `seconds` of its own.
                let left = u64::from(timed.until.saturating_sub(commit.now));
                if renumbering.former_time(timed.name, "seconds").is_some_and(|former| left <= former)
                    && let Some(lasts) = self.defs.entries.get(&timed.name).and_then(|entry| entry.lasts)
                {
                    timed.until = timed.until.min(commit.now.saturating_add(lasts));
                }
            }
            self.endings
                .extend(held.iter().filter(|held| held.until != Schedule::NEVER).map(|held| (held.until, entity)));
        }
        Ok(())
    }

    /// Why the kit forbids an action or does not give it, as a sentence for a designer.
    pub fn why_not(&self, slot: Slot, action: TemplateId, reader: &WorldReader<'_>) -> Option<String> {
        let entities = reader.entities;
        let name = reader.entities.rules().action(action).name;
        let blocks = |held: &Name| self.defs.entries.get(held).is_some_and(|entry| entry.blocks.contains(&name));
        if let Some(blocker) =
            self.names(slot, entities).filter(blocks).find(|&held| self.direct(slot, held, entities) > 0)
        {
            return Some(format!("`{}` blocks it", reader.program.text(blocker)?));
        }
        if self.forbids(slot, action, entities) {
            return Some("it has been revoked".to_owned());
        }
        let givers = self.defs.entries.iter().filter(|(_, entry)| entry.gives.contains(&name));
        let giver = givers.filter_map(|(&giver, _)| reader.program.text(giver)).min()?;
        (self.count(slot, name, entities) == 0).then(|| format!("it comes with `{giver}`, which the agent lacks"))
    }

    /// Whether it has any work in a tick.
    pub fn is_active(&self) -> bool {
        !(self.held.is_unused() && self.defs.by_kind.is_unused())
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, slot: Slot) {
        self.held.take(slot);
    }

    /// Ends what was granted or revoked for a time that is now up, and notes whose kit has [changed](Self::changed).
    pub fn begin_tick(&mut self, commit: &mut Commit<'_>) {
        self.expire(commit);
        self.changed.clear();
        self.changed.append(&mut self.changing);
    }

    /// Offers the actions that an agent's kit adds to its kind's, and forbids those that it takes away.
    pub fn offer(&self, slot: Slot, reader: &WorldReader<'_>, offers: &mut Offers) {
        let entities = reader.entities;
        if self.is_plain(slot, entities) {
            return;
        }
        let of_entries =
            self.entries(slot, entities).flat_map(|entry| entry.gives.iter().chain(&entry.blocks).copied());
        let first = offers.offered.len();
        for name in self.names(slot, entities).chain(of_entries) {
            let Some(template) = action_named(name, entities.rules()) else { continue };
            let is_offered = offers.offered[first..].iter().any(|offer| offer.template == template);
            if self.forbids(slot, template, entities) {
                offers.forbidden.push(template);
            } else if !is_offered
                && !entities.kind(slot).actions.contains(&template)
                && self.count(slot, name, entities) > 0
            {
                offers.offered.push(Offer::new(template, Context::EMPTY, ORIGIN));
            }
        }
    }
}

impl SystemInputs for Kit {
    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        let entities = reader.entities;
        let name = args[1].name();
        match (entities.slot(args[0].id()), index) {
            (None, _) => Value::Missing,
            (Some(slot), HAS) => (self.count_of(slot, name, entities) > 0).into(),
            (Some(slot), COUNT_OF) => (self.count_of(slot, name, entities) as f32).into(),
            (Some(slot), _) => self.remaining(slot, name, reader).into(),
        }
    }
}

impl System for Kit {
    fn id(&self) -> SystemId {
        SystemId::Kit
    }

    fn save(&self) -> Vec<u8> {
        encode(&(self.held.as_list(), &self.changing))
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&self.held(slot))
    }

    fn inspect(&self, slot: Slot, _: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        let entities = reader.entities;
        let shown = self.names(slot, entities).map(|name| {
            let seconds = Some(self.remaining(slot, name, reader)).filter(|&seconds| seconds > 0.0);
            let text = reader.program.text(name).unwrap_or_default().to_owned();
            (text, json!({"count": self.count(slot, name, entities), "seconds": seconds}))
        });
        Some(shown.collect::<serde_json::Map<_, _>>()).filter(|shown| !shown.is_empty()).into()
    }
}
