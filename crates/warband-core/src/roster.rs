use hashbrown::HashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Entity;

/// An entity's row in the engine's own columns. Rows are reused, so anything kept across ticks holds an [`Entity`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Slot(pub u32);

impl Slot {
    /// The row as an index.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Makes a plain column of slots at least `len` long. It takes a sixteenth more room at a time, where `resize` doubles.
#[inline]
pub fn lengthen<T: Clone>(column: &mut Vec<T>, len: usize, value: T) {
    if len > column.capacity() {
        column.reserve_exact(len + len / 16 - column.len());
    }
    column.resize(len.max(column.len()), value);
}

/// Gives each entity a dense [`Slot`]. A restored roster hands out the same slots as the original would.
#[derive(Clone, Debug, Default)]
pub struct Roster {
    entities: Vec<Entity>,
    free: Vec<Slot>,
    /// A guess at the slot of each id, by its low bits, which spares dense ids the hash table.
    guesses: Vec<u32>,
    /// The entities whose guess is taken by another.
    others: HashMap<Entity, Slot>,
    /// How many ids with bits above the low 32 have each [index](Entity::index).
    wide: HashMap<u32, u32>,
}

impl Roster {
    /// Adds an entity. Gives `None` if it is there already, or is [`Entity::NONE`].
    pub fn insert(&mut self, entity: Entity) -> Option<Slot> {
        if entity == Entity::NONE || self.slot(entity).is_some() {
            return None;
        }
        let slot = self.free.pop().unwrap_or_else(|| {
            let slots = self.entities.len() + 1;
            lengthen(&mut self.entities, slots, Entity::NONE);
            Slot(self.entities.len() as u32 - 1)
        });
        self.entities[slot.index()] = entity;
        if self.entities.len() > self.guesses.len() / 4 * 3 {
            self.reindex();
        } else {
            self.index(entity, slot);
        }
        self.count_wide(entity, 1);
        Some(slot)
    }

    /// Removes an entity, and gives the slot that it had.
    pub fn remove(&mut self, entity: Entity) -> Option<Slot> {
        let slot = self.slot(entity)?;
        if self.others.remove(&entity).is_none() {
            let guess = self.guess(entity);
            self.guesses[guess] = u32::MAX;
        }
        self.entities[slot.index()] = Entity::NONE;
        self.free.push(slot);
        self.count_wide(entity, -1);
        Some(slot)
    }

    /// The slot of an entity that is present.
    #[inline]
    pub fn slot(&self, entity: Entity) -> Option<Slot> {
        let guess = *self.guesses.get(self.guess(entity))?;
        if self.entities.get(guess as usize) == Some(&entity) {
            return Some(Slot(guess));
        }
        self.others.get(&entity).copied()
    }

    /// Whether any id that is present has bits above its [index](Entity::index), such as a generation.
    pub fn has_wide_ids(&self) -> bool {
        !self.wide.is_empty()
    }

    /// Whether an id is absent, and another with the same [index](Entity::index) is present.
    #[inline]
    pub fn is_displaced(&self, entity: Entity) -> bool {
        let index = entity.0 as u32;
        self.slot(entity).is_none()
            && entity.is_indexable()
            && (self.wide.contains_key(&index) || self.slot(Entity(index.into())).is_some())
    }

    /// The entity in a slot, or [`Entity::NONE`].
    #[inline]
    pub fn entity(&self, slot: Slot) -> Entity {
        self.entities.get(slot.index()).copied().unwrap_or(Entity::NONE)
    }

    /// Who is in a slot that a snapshot names.
    pub fn occupant(&self, slot: Slot) -> Result<Entity, String> {
        self.entity(slot).some().ok_or_else(|| "it has state for an empty slot".to_owned())
    }

    /// The entity in each slot, with [`Entity::NONE`] in those that are free.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// The entities present, in the order of their slots.
    pub fn iter(&self) -> impl Iterator<Item = (Slot, Entity)> + '_ {
        (0..).map(Slot).zip(self.entities.iter().copied()).filter(|&(_, entity)| entity != Entity::NONE)
    }

    /// How many entities are present.
    pub fn len(&self) -> usize {
        self.entities.len() - self.free.len()
    }

    /// Whether no entity is present.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    fn guess(&self, entity: Entity) -> usize {
        // The engine's own ids count down from the table's end, away from the game's.
        let low = if entity.is_games() { entity.0 } else { !entity.0 };
        low as usize & self.guesses.len().wrapping_sub(1)
    }

    fn index(&mut self, entity: Entity, slot: Slot) {
        let guess = self.guess(entity);
        if self.guesses[guess] == u32::MAX {
            self.guesses[guess] = slot.0;
        } else {
            self.others.insert(entity, slot);
        }
    }

    fn count_wide(&mut self, entity: Entity, change: i32) {
        if entity.is_indexable() && entity.0 > u32::MAX.into() {
            let count = self.wide.entry(entity.0 as u32).or_default();
            *count = count.saturating_add_signed(change);
            if *count == 0 {
                self.wide.remove(&(entity.0 as u32));
            }
        }
    }

    fn reindex(&mut self) {
        self.guesses = vec![u32::MAX; (self.entities.len() / 3 * 4 + 4).next_power_of_two()];
        self.others.clear();
        for (slot, entity) in self.iter().collect::<Vec<_>>() {
            self.index(entity, slot);
        }
    }
}

impl Serialize for Roster {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.entities, &self.free).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Roster {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (entities, free): (Vec<Entity>, Vec<Slot>) = Deserialize::deserialize(deserializer)?;
        let mut roster = Self { entities, free, ..Self::default() };
        roster.reindex();
        (0..roster.entities.len()).for_each(|slot| roster.count_wide(roster.entities[slot], 1));
        let mut free = roster.free.clone();
        free.sort_unstable();
        let empty = (0..roster.entities.len() as u32).map(Slot).filter(|&slot| roster.entity(slot) == Entity::NONE);
        let sound = empty.eq(free) && roster.iter().all(|(slot, entity)| roster.slot(entity) == Some(slot));
        if sound { Ok(roster) } else { Err(serde::de::Error::custom("the roster contradicts itself")) }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::Random;

    #[test]
    fn lookups_match_a_plain_map_when_ids_share_their_low_bits() {
        let mut roster = Roster::default();
        let mut plain = BTreeMap::new();
        for step in 0..20_000 {
            let draw = Random::new(step);
            let entity = Entity(u64::from(draw.below(8)) << 32 | u64::from(draw.with(1).below(64)));
            assert_eq!(roster.slot(entity), plain.get(&entity).copied());
            let shares_its_index = plain.keys().any(|other: &Entity| other.index() == entity.index());
            assert_eq!(roster.is_displaced(entity), shares_its_index && !plain.contains_key(&entity));
            match plain.remove(&entity) {
                Some(slot) => assert_eq!(roster.remove(entity), Some(slot)),
                None => assert_eq!(plain.insert(entity, roster.insert(entity).unwrap()), None),
            }
            assert_eq!(roster.len(), plain.len());
        }
    }
}
