use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use warband_core::{Entity, Slot};
use warband_expr::Word;
use warband_world::{Commit, Rules, System, SystemId, WorldReader, decode, encode};

use super::{Accord, Diplomacy, FactionPair, ReviewRound, Sway, bounded};

/// Each faction with its side and the accords in which it comes first; the round; the sways; the newcomers.
type SavedDiplomacy =
    (Vec<(Entity, Entity, Vec<(Entity, Accord)>)>, ReviewRound, BTreeMap<FactionPair, f32>, BTreeSet<Entity>);

impl Diplomacy {
    /// Takes on what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8], commit: &mut Commit<'_>) -> Result<(), String> {
        let (entries, round, mut sways, newcomers): SavedDiplomacy = decode(saved)?;
        commit.entities.roster().iter().for_each(|(slot, entity)| self.spawned(slot, entity, commit));
        for (faction, side, accords) in entries {
            if !newcomers.contains(&faction) {
                self.newcomers.remove(&faction);
            }
            self.factions.set_side(faction, side);
            for (other, accord) in accords {
                if faction < other && self.is_faction(faction) && self.is_faction(other) {
                    self.factions
                        .set_accord([faction, other], Accord { goodwill: bounded(accord.goodwill, 1.0), ..accord });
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
        !self.factions.all().is_empty()
    }

    /// Adds an entity as a faction, if its kind has `diplomacy`.
    pub fn spawned(&mut self, slot: Slot, entity: Entity, commit: &mut Commit<'_>) {
        if self.policies[commit.entities.kind_id(slot)].is_some() {
            if !self.is_active() {
                self.round = ReviewRound::default();
            }
            self.factions.add(entity);
            self.newcomers.insert(entity);
        }
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, entity: Entity) {
        if self.factions.remove(entity) {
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
        let entries = self
            .factions
            .all()
            .iter()
            .map(|&faction| (faction, self.factions.side(faction), self.factions.led_by(faction)));
        encode(&(entries.collect::<Vec<_>>(), self.round, &self.sways, &self.newcomers))
    }

    fn save_entity(&self, _: Slot, entity: Entity) -> Vec<u8> {
        encode(&self.factions.accords(entity))
    }

    fn inspect(&self, _: Slot, entity: Entity, _: &WorldReader<'_>) -> serde_json::Value {
        let show = |(other, Accord { stance, since, goodwill }): (Entity, Accord)| json!({"with": other, "stance": stance, "since": since, "goodwill": goodwill});
        let all: Vec<_> = self.factions.accords(entity).iter().copied().map(show).collect();
        if all.is_empty() { serde_json::Value::Null } else { all.into() }
    }
}
