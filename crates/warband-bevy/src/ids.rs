//! Which Bevy entity has which of the engine's ids.

use std::collections::BTreeMap;

use bevy_ecs::entity::{Entity, EntityHashMap};

use crate::Id;

/// The low 32 bits of an id, which are its row in every column, are below this.
const MAX_ROWS: usize = 1 << 24;

/// No id of the game's has this high half.
const VACANT: u32 = u32::MAX;

#[derive(Default)]
pub struct Ids {
    /// The latest id of each row, and who has it now.
    rows: Vec<(Id, Option<Entity>)>,
    /// The high half of each row's id, or `VACANT`. Every read of an input looks here, so it is kept small.
    marks: Vec<u32>,
    by_entity: EntityHashMap<Id>,
    /// Rows that were free when they were put here. The game may have taken one since.
    free: Vec<u32>,
    /// Who has gone since the last tick, whose calls have yet to be reported as stopped.
    departed: BTreeMap<Id, Entity>,
}

impl Ids {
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

    /// For one of the game's ids.
    #[inline(always)]
    pub(crate) fn is_held(&self, id: Id) -> bool {
        self.marks.get(id.0 as u32 as usize) == Some(&((id.0 >> 32) as u32))
    }

    /// Also finds one that has just gone.
    pub(crate) fn recall(&self, id: Id) -> Option<Entity> {
        self.departed.get(&id).copied().or_else(|| self.entity(id))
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
        self.seat(entity, id);
        Ok(())
    }

    /// Gives an entity a free id. One that takes over a row differs in its high bits, so an old id stays stale.
    pub(crate) fn allot(&mut self, entity: Entity) -> Id {
        let mut free = std::iter::from_fn(|| self.free.pop()).map(|row| (row, self.rows[row as usize]));
        let id = match free.find(|(_, (_, holder))| holder.is_none()) {
            Some((row, (last, _))) => (((last.0 >> 32) + 1) % (1 << 31)) << 32 | u64::from(row),
            None => self.rows.len() as u64,
        };
        self.seat(entity, id.into());
        id.into()
    }

    pub(crate) fn release(&mut self, entity: Entity) {
        if let Some(id) = self.by_entity.remove(&entity) {
            (self.rows[id.index()].1, self.marks[id.index()]) = (None, VACANT);
            self.free.push(id.index() as u32);
            self.departed.insert(id, entity);
        }
    }

    pub(crate) fn tick_ended(&mut self) {
        self.departed.clear();
        // A game that gives every id itself never takes from the list.
        if self.free.len() > 2 * self.rows.len() {
            self.free = (0..self.rows.len() as u32).rev().filter(|&row| self.rows[row as usize].1.is_none()).collect();
        }
    }

    fn seat(&mut self, entity: Entity, id: Id) {
        self.rows.resize(self.rows.len().max(id.index() + 1), (Id::NONE, None));
        self.marks.resize(self.rows.len(), VACANT);
        (self.rows[id.index()], self.marks[id.index()]) = ((id, Some(entity)), (id.0 >> 32) as u32);
        self.by_entity.insert(entity, id);
    }
}
