use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use warband_behavior::{Intents, Part, Phase, Post, Renumbering, Rules, decode, encode};
use warband_core::{Entity, Slot};
use warband_expr::{Reader, Word};

use super::{Accord, Diplomacy, Pair, Round, bounded};

/// Each faction with its side and the accords in which it comes first; the round; the sways; the newcomers.
type Saved = (Vec<(Entity, Entity, Vec<(Entity, Accord)>)>, Round, BTreeMap<Pair, f32>, BTreeSet<Entity>);

impl Part for Diplomacy {
    fn save(&self) -> Vec<u8> {
        let parties = self.book.roll().iter().map(|&party| (party, self.book.side(party), self.book.led_by(party)));
        encode(&(parties.collect::<Vec<_>>(), self.round, &self.sways, &self.newcomers))
    }

    fn restore(&mut self, saved: &[u8], _: &Renumbering, post: &mut Post<'_>) -> Result<(), String> {
        let (parties, round, mut sways, newcomers): Saved = decode(saved)?;
        post.census.roster().iter().for_each(|(slot, entity)| self.spawned(slot, entity, post));
        for (party, side, accords) in parties {
            if !newcomers.contains(&party) {
                self.newcomers.remove(&party);
            }
            self.book.set_side(party, side);
            for (other, accord) in accords {
                if party < other && self.is_party(party) && self.is_party(other) {
                    self.book.set_accord([party, other], Accord { goodwill: bounded(accord.goodwill, 1.0), ..accord });
                }
            }
        }
        sways.retain(|&[a, b], by| a < b && by.is_finite());
        (self.round, self.sways) = (round, sways);
        Ok(())
    }

    fn save_one(&self, _: Slot, entity: Entity) -> Vec<u8> {
        encode(&self.book.accords(entity))
    }

    fn inspect(&self, _: Slot, entity: Entity, _: &Reader<'_>) -> serde_json::Value {
        let show = |(other, Accord { stance, since, goodwill }): (Entity, Accord)| json!({"with": other, "stance": stance, "since": since, "goodwill": goodwill});
        let all: Vec<_> = self.book.accords(entity).iter().copied().map(show).collect();
        if all.is_empty() { serde_json::Value::Null } else { all.into() }
    }

    fn prepare(&mut self, rules: &Rules) {
        self.side = rules.program.vocabulary().get(Word::Input, "side").map(|signature| signature.address);
    }

    fn is_active(&self) -> bool {
        !self.book.roll().is_empty()
    }

    fn spawned(&mut self, slot: Slot, entity: Entity, post: &mut Post<'_>) {
        if self.policies.contains_key(&post.census.kind_id(slot)) {
            if !self.is_active() {
                self.round = Round::default();
            }
            self.book.add(entity);
            self.newcomers.insert(entity);
        }
    }

    fn despawned(&mut self, _: Slot, entity: Entity, _: &mut Post<'_>) {
        if self.book.remove(entity) {
            self.sways.retain(|pair, _| !pair.contains(&entity));
            self.newcomers.remove(&entity);
        }
    }

    fn shed(&mut self) {
        self.findings.shed();
    }

    fn study(&self, phase: Phase<'_>, reader: &Reader<'_>) {
        if let Phase::Observe = phase {
            self.survey(reader);
        }
    }

    fn commit(&mut self, phase: Phase<'_>, post: &mut Post<'_>) {
        if let Phase::Observe = phase {
            self.ratify(post);
        }
    }

    fn obey(&mut self, intents: &mut Intents, _: &mut Post<'_>) {
        intents.list().drain(..).for_each(|(a, b, by): (Entity, Entity, f32)| self.sway(a, b, by));
    }
}
