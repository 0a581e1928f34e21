//! Which Bevy entity has which of the engine's ids, and which row of the input columns.

use std::collections::{BTreeMap, HashMap};

use bevy_ecs::entity::{Entity, EntityHashMap};

use crate::Id;

/// An id gets the row at its low 32 bits, where the engine reads it in place, if that row is free and no further than
/// this past four rows for each entity. Any other id gets any free row, so that memory follows the population.
const SPARE_ROWS: usize = 4096;

/// It is `pub` only because a hidden method of the public `Datum` trait takes it.
#[derive(Default)]
pub struct IdMap {
    /// The id in each row, or `Id::NONE`.
    row_ids: Vec<Id>,
    rows: Vec<IdRow>,
    /// The rows of the ids that are not at their low 32 bits.
    moved: HashMap<Id, u32>,
    by_entity: EntityHashMap<Id>,
    /// Rows that were free when they were put here. The game may have taken one since.
    free: Vec<u32>,
    /// The entities removed since the last tick. The next tick still reports their calls as stopped.
    removed: BTreeMap<Id, Entity>,
}

#[derive(Clone, Copy, Default)]
struct IdRow {
    entity: Option<Entity>,
    /// The high 32 bits of the next automatic id.
    generation: u32,
}

impl IdMap {
    pub(crate) fn row_ids(&self) -> &[Id] {
        &self.row_ids
    }

    #[inline(always)]
    pub(crate) fn row(&self, id: Id) -> Option<usize> {
        if self.row_ids.get(id.index()) == Some(&id) {
            return Some(id.index());
        }
        self.moved.get(&id).map(|&row| row as usize)
    }

    #[inline]
    pub(crate) fn id(&self, entity: Entity) -> Option<Id> {
        self.by_entity.get(&entity).copied()
    }

    #[inline]
    pub(crate) fn entity(&self, id: Id) -> Option<Entity> {
        self.rows[self.row(id)?].entity
    }

    /// Like `entity`, but also finds an entity that was removed since the last tick.
    pub(crate) fn entity_or_removed(&self, id: Id) -> Option<Entity> {
        self.removed.get(&id).copied().or_else(|| self.entity(id))
    }

    pub(crate) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.rows.iter().filter_map(|row| row.entity)
    }

    /// Gives an entity the id that the game chose, or says why it cannot have it.
    pub(crate) fn claim(&mut self, entity: Entity, id: Id) -> Result<(), String> {
        if !id.is_games() {
            return Err(format!("id {:#x} is kept for the engine", id.0));
        }
        if let Some(holder) = self.entity(id) {
            return Err(format!("id {id} belongs to {holder}"));
        }
        let is_near = id.index() < 4 * self.by_entity.len() + SPARE_ROWS;
        if self.row_ids.get(id.index()).map_or(is_near, |&held| held == Id::NONE) {
            self.free.extend((self.rows.len() as u32..id.index() as u32).rev());
            self.assign(entity, id, id.index());
        } else {
            let row = self.free_row();
            self.moved.insert(id, row as u32);
            self.assign(entity, id, row);
        }
        Ok(())
    }

    /// Gives an entity a free id. A reused row gets the next generation, so the row's old id stays stale.
    pub(crate) fn allocate(&mut self, entity: Entity) -> Id {
        let row = self.free_row();
        let first = self.rows.get(row).map_or(0, |row| row.generation);
        let mut ids = (u64::from(first)..).map(|generation| Id::from(generation << 32 | row as u64));
        let id = ids.find(|id| !self.moved.contains_key(id)).expect("there are fewer entities than generations");
        self.assign(entity, id, row);
        id
    }

    pub(crate) fn release(&mut self, entity: Entity) {
        if let Some((id, row)) = self.by_entity.remove(&entity).and_then(|id| Some((id, self.row(id)?))) {
            self.row_ids[row] = Id::NONE;
            self.rows[row].entity = None;
            self.moved.remove(&id);
            self.free.push(row as u32);
            self.removed.insert(id, entity);
        }
    }

    pub(crate) fn tick_ended(&mut self) {
        self.removed.clear();
        // If the game chooses every id, nothing pops the free list. Rebuild it so that it cannot grow without limit.
        if self.free.len() > 2 * self.rows.len() {
            self.free =
                (0..self.rows.len() as u32).rev().filter(|&row| self.row_ids[row as usize] == Id::NONE).collect();
        }
    }

    fn free_row(&mut self) -> usize {
        let mut free = std::iter::from_fn(|| self.free.pop()).map(|row| row as usize);
        free.find(|&row| self.row_ids[row] == Id::NONE).unwrap_or(self.rows.len())
    }

    fn assign(&mut self, entity: Entity, id: Id, row: usize) {
        self.row_ids.resize(self.rows.len().max(row + 1), Id::NONE);
        self.rows.resize(self.row_ids.len(), IdRow::default());
        self.row_ids[row] = id;
        self.rows[row].entity = Some(entity);
        if row == id.index() {
            self.rows[row].generation = (((id.0 >> 32) + 1) % (1 << 31)) as u32;
        }
        self.by_entity.insert(entity, id);
    }
}
