//! Which Bevy entity has which of the engine's ids.

use std::collections::BTreeMap;

use bevy_ecs::entity::{Entity, EntityHashMap};

use crate::Id;

/// The low 32 bits of an id, which are its row in every column, are below this.
const MAX_ROWS: usize = 1 << 24;

/// The generation of an unused row. No game id has this in its high 32 bits.
const VACANT: u32 = u32::MAX;

/// It is `pub` only because a hidden method of the public `Datum` trait takes it.
#[derive(Default)]
pub struct IdMap {
    /// The latest id of each row, and the entity that has it now, if any.
    rows: Vec<(Id, Option<Entity>)>,
    /// The high 32 bits of each row's id, or `VACANT`. Every read of an input checks this, so it is a compact copy.
    generations: Vec<u32>,
    by_entity: EntityHashMap<Id>,
    /// Rows that were free when they were put here. The game may have taken one since.
    free: Vec<u32>,
    /// The entities removed since the last tick. The next tick still reports their calls as stopped.
    removed: BTreeMap<Id, Entity>,
}

impl IdMap {
    pub(crate) fn rows(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub(crate) fn id(&self, entity: Entity) -> Option<Id> {
        self.by_entity.get(&entity).copied()
    }

    #[inline]
    pub(crate) fn entity(&self, id: Id) -> Option<Entity> {
        self.rows.get(id.index()).filter(|row| row.0 == id)?.1
    }

    /// Whether an entity has this id now. `id` must be a game id, not a name.
    #[inline(always)]
    pub(crate) fn is_live(&self, id: Id) -> bool {
        self.generations.get(id.0 as u32 as usize) == Some(&((id.0 >> 32) as u32))
    }

    /// Like `entity`, but also finds an entity that was removed since the last tick.
    pub(crate) fn entity_or_removed(&self, id: Id) -> Option<Entity> {
        self.removed.get(&id).copied().or_else(|| self.entity(id))
    }

    pub(crate) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.rows.iter().filter_map(|row| row.1)
    }

    /// Gives an entity the id that the game chose, or says why it cannot have it.
    pub(crate) fn claim(&mut self, entity: Entity, id: Id) -> Result<(), String> {
        if id.index() >= MAX_ROWS {
            return Err(format!(
                "an id must be below 0xFFFE << 48 and its low 32 bits below {MAX_ROWS}, not {:#x}",
                id.0
            ));
        }
        if let Some(&(held, Some(holder))) = self.rows.get(id.index()) {
            return Err(format!("id {id} has the same low 32 bits as id {held}, which {holder} has"));
        }
        self.free.extend((self.rows.len() as u32..id.index() as u32).rev());
        self.assign(entity, id);
        Ok(())
    }

    /// Gives an entity a free id. A reused row gets the next generation, so the row's old id stays stale.
    pub(crate) fn allocate(&mut self, entity: Entity) -> Id {
        let mut free = std::iter::from_fn(|| self.free.pop()).map(|row| (row, self.rows[row as usize]));
        let id = match free.find(|(_, (_, holder))| holder.is_none()) {
            Some((row, (last, _))) => (((last.0 >> 32) + 1) % (1 << 31)) << 32 | u64::from(row),
            None => self.rows.len() as u64,
        };
        self.assign(entity, id.into());
        id.into()
    }

    pub(crate) fn release(&mut self, entity: Entity) {
        if let Some(id) = self.by_entity.remove(&entity) {
            self.rows[id.index()].1 = None;
            self.generations[id.index()] = VACANT;
            self.free.push(id.index() as u32);
            self.removed.insert(id, entity);
        }
    }

    pub(crate) fn tick_ended(&mut self) {
        self.removed.clear();
        // If the game chooses every id, nothing pops the free list. Rebuild it so that it cannot grow without limit.
        if self.free.len() > 2 * self.rows.len() {
            self.free = (0..self.rows.len() as u32).rev().filter(|&row| self.rows[row as usize].1.is_none()).collect();
        }
    }

    fn assign(&mut self, entity: Entity, id: Id) {
        self.rows.resize(self.rows.len().max(id.index() + 1), (Id::NONE, None));
        self.generations.resize(self.rows.len(), VACANT);
        self.rows[id.index()] = (id, Some(entity));
        self.generations[id.index()] = (id.0 >> 32) as u32;
        self.by_entity.insert(entity, id);
    }
}
