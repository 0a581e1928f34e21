use std::collections::{BTreeMap, BTreeSet};
use warband_world::{Commit, Rules, System, SystemId, WorldReader, decode, encode};

use serde_json::json;
use warband_core::{Entity, Slot};
use warband_expr::Word;

use super::{Accord, Diplomacy, Pair, Round, Sway, bounded};

/// Each faction with its side and the accords in which it comes first; the round; the sways; the newcomers.
type Saved = (Vec<(Entity, Entity, Vec<(Entity, Accord)>)>, Round, BTreeMap<Pair, f32>, BTreeSet<Entity>);

impl Diplomacy {
    /// Takes on what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8], commit: &mut Commit<'_>) -> Result<(), String> {
        let (parties, round, mut sways, newcomers): Saved = decode(saved)?;
        commit.entities.roster().iter().for_each(|(slot, entity)| self.spawned(slot, entity, commit));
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

    /// Finds the game's attribute `side`, once every spec is compiled.
    pub fn prepare(&mut self, rules: &Rules) {
        self.side = rules.program.vocabulary().get(Word::Input, "side").map(|signature| signature.address);
    }

    /// Whether there is any faction.
    pub fn is_active(&self) -> bool {
        !self.book.roll().is_empty()
    }

    /// Adds an entity as a faction, if its kind has `diplomacy`.
    pub fn spawned(&mut self, slot: Slot, entity: Entity, commit: &mut Commit<'_>) {
        if self.policies.contains_key(&commit.entities.kind_id(slot)) {
            if !self.is_active() {
                self.round = Round::default();
            }
            self.book.add(entity);
            self.newcomers.insert(entity);
        }
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, entity: Entity) {
        if self.book.remove(entity) {
            self.sways.retain(|pair, _| !pair.contains(&entity));
            self.newcomers.remove(&entity);
        }
    }

    /// Makes a change that a handler asked for.
    pub fn apply(&mut self, Sway { between: [a, b], by }: Sway) {
        self.sway(a, b, by);
    }
}

impl System for Diplomacy {
    fn id(&self) -> SystemId {
        SystemId::Diplomacy
    }

    fn save(&self) -> Vec<u8> {
        let parties = self.book.roll().iter().map(|&party| (party, self.book.side(party), self.book.led_by(party)));
        encode(&(parties.collect::<Vec<_>>(), self.round, &self.sways, &self.newcomers))
    }

    fn save_entity(&self, _: Slot, entity: Entity) -> Vec<u8> {
        encode(&self.book.accords(entity))
    }

    fn inspect(&self, _: Slot, entity: Entity, _: &WorldReader<'_>) -> serde_json::Value {
        let show = |(other, Accord { stance, since, goodwill }): (Entity, Accord)| json!({"with": other, "stance": stance, "since": since, "goodwill": goodwill});
        let all: Vec<_> = self.book.accords(entity).iter().copied().map(show).collect();
        if all.is_empty() { serde_json::Value::Null } else { all.into() }
    }
}
