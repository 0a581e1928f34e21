use serde_json::json;
use warband_behavior::{Intents, Part, Phase, Post, Renumbering, Rules, decode, encode};
use warband_core::{Entity, Slot};
use warband_expr::{Reader, Word};

use super::{Accord, Book, Diplomacy, bounded};

impl Diplomacy {
    /// An entity's accords, and whom each is with.
    fn accords_of(&self, entity: Entity) -> impl Iterator<Item = (Entity, Accord)> {
        self.book.sides.keys().filter_map(move |&other| Some((other, self.accord(entity, other)?)))
    }
}

impl Part for Diplomacy {
    fn save(&self) -> Vec<u8> {
        encode(&(&self.book, &self.newcomers))
    }

    fn restore(&mut self, saved: &[u8], _: &Renumbering, post: &mut Post<'_>) -> Result<(), String> {
        let (Book { sides, accords, sways }, newcomers): (Book, Vec<Entity>) = decode(saved)?;
        post.census.roster().iter().for_each(|(slot, entity)| self.spawned(slot, entity, post));
        self.newcomers.retain(|party| !sides.contains_key(party) || newcomers.contains(party));
        self.book.sides.iter_mut().for_each(|(party, side)| *side = *sides.get(party).unwrap_or(side));
        for ([a, b], accord) in accords {
            if a < b && self.is_party(a) && self.is_party(b) {
                self.book.accords.insert([a, b], Accord { goodwill: bounded(accord.goodwill, 1.0), ..accord });
            }
        }
        self.book.sways = sways;
        self.book.sways.retain(|&[a, b], by| a < b && by.is_finite());
        Ok(())
    }

    fn save_one(&self, _: Slot, entity: Entity) -> Vec<u8> {
        encode(&self.accords_of(entity).collect::<Vec<_>>())
    }

    fn inspect(&self, _: Slot, entity: Entity, _: &Reader<'_>) -> serde_json::Value {
        let show = |(other, Accord { stance, since, goodwill }): (Entity, Accord)| json!({"with": other, "stance": stance, "since": since, "goodwill": goodwill});
        let all: Vec<_> = self.accords_of(entity).map(show).collect();
        if all.is_empty() { serde_json::Value::Null } else { all.into() }
    }

    fn prepare(&mut self, rules: &Rules) {
        self.side = rules.program.vocabulary().get(Word::Input, "side").map(|signature| signature.address);
    }

    fn is_active(&self) -> bool {
        !self.book.sides.is_empty()
    }

    fn spawned(&mut self, slot: Slot, entity: Entity, post: &mut Post<'_>) {
        if self.policies.contains_key(&post.census.kind_id(slot)) {
            self.book.sides.insert(entity, entity);
            self.newcomers.insert(entity);
        }
    }

    fn despawned(&mut self, _: Slot, entity: Entity, _: &mut Post<'_>) {
        if self.book.sides.remove(&entity).is_some() {
            self.book.accords.retain(|pair, _| !pair.contains(&entity));
            self.book.sways.retain(|pair, _| !pair.contains(&entity));
            self.newcomers.remove(&entity);
        }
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
