//! Which row of the game's columns belongs to an id.

use hashbrown::HashMap;
use warband_core::{Entity, Roster};

/// A row past the end of every column.
const NO_ROW: usize = u32::MAX as usize;

/// What says whether the row at an id's [index](Entity::index) is that id's. Columns are read in place only for such ids.
#[derive(Clone, Copy, Debug)]
pub enum RowOwners<'a> {
    /// Nothing: every id reads the row at its index.
    Unchecked,
    /// The entities in an engine. An id has no row if another with its index has taken its place.
    Spawned(&'a Roster),
    /// The game's [list of each row's id](crate::Inputs::row_ids).
    Listed(&'a [Entity]),
}

impl RowOwners<'_> {
    /// Whether what a column has at an id's index, if anything, is right for it.
    #[inline(always)]
    pub(crate) fn is_at_its_index(self, id: Entity) -> bool {
        match self {
            Self::Unchecked => true,
            Self::Spawned(roster) => !roster.is_displaced(id),
            Self::Listed(ids) => ids.get(id.index()) == Some(&id) || !id.is_games(),
        }
    }

    /// The row of an id. `index` is asked for only if that is not at the id's index.
    #[inline(always)]
    pub(crate) fn row<'i>(self, id: Entity, index: impl FnOnce() -> Option<&'i RowIndex>) -> usize {
        if self.is_at_its_index(id) { id.index() } else { index().map_or(NO_ROW, |index| index.row(id)) }
    }

    /// Whether each of these ids is at its index.
    #[inline]
    pub fn are_at_their_indices(self, ids: &[Entity]) -> bool {
        match self {
            Self::Unchecked => true,
            Self::Spawned(_) => ids.iter().all(|&id| self.is_at_its_index(id)),
            Self::Listed(listed) => ids.iter().all(|&id| RowOwners::Listed(listed).is_at_its_index(id)),
        }
    }
}

/// The rows of the listed ids that are not at their index. It is kept from tick to tick so that only the rows that have
/// changed are hashed again, and it gives the same answers as one that was made afresh.
#[derive(Clone, Default)]
pub struct RowIndex {
    /// The list that `rows` was made from, or nothing if every id was at its index.
    ids: Vec<Entity>,
    rows: HashMap<Entity, u32>,
    /// A guess at the row of each id, by its low bits, which spares most ids the hash table. Its length is a power of
    /// two, or 0 while there are repeats.
    guesses: Vec<u32>,
    /// Whether an id was listed twice. Its first row counts.
    has_repeats: bool,
}

impl RowIndex {
    #[inline(always)]
    fn row(&self, id: Entity) -> usize {
        match self.guesses.get(id.index() & self.guesses.len().wrapping_sub(1)) {
            Some(&row) if self.ids.get(row as usize) == Some(&id) => row as usize,
            _ => self.look_up(id),
        }
    }

    #[inline(never)]
    fn look_up(&self, id: Entity) -> usize {
        self.rows.get(&id).map_or(NO_ROW, |&row| row as usize)
    }

    pub(crate) fn update(&mut self, ids: &[Entity]) {
        if self.ids == ids {
            return;
        }
        let is_moved = |&(row, id): &(u32, &Entity)| id.index() != row as usize && id.is_games();
        if !(0..).zip(ids).any(|entry| is_moved(&entry)) {
            return *self = Self::default();
        }
        let is_changed = |list: &[Entity], &(row, id): &(u32, &Entity)| list.get(row as usize) != Some(id);
        for (_, id) in (0..).zip(&self.ids).filter(|entry| is_changed(ids, entry) && is_moved(entry)) {
            self.rows.remove(id);
        }
        for (row, &id) in (0..).zip(ids).filter(|entry| is_changed(&self.ids, entry) && is_moved(entry)) {
            self.has_repeats |= self.rows.insert(id, row).is_some();
        }
        if self.has_repeats {
            self.rows.clear();
            self.has_repeats = false;
            for (row, &id) in (0..).zip(ids).filter(is_moved) {
                self.has_repeats |= *self.rows.entry(id).or_insert(row) != row;
            }
        }
        ids.clone_into(&mut self.ids);
        self.guesses.resize(if self.has_repeats { 0 } else { (2 * ids.len()).next_power_of_two() }, 0);
        if let Some(mask) = self.guesses.len().checked_sub(1) {
            (0..).zip(ids).filter(is_moved).for_each(|(row, id)| self.guesses[id.index() & mask] = row);
        }
    }
}

#[cfg(test)]
mod tests {
    use warband_core::Random;

    use super::*;

    #[test]
    fn an_index_that_is_kept_up_to_date_agrees_with_a_search_of_the_list() {
        let mut index = RowIndex::default();
        let mut ids = Vec::new();
        let id = |number: u32| Entity((-2 - i64::from(number)) as u64);
        for draw in (0..3000).map(Random::new) {
            for draw in (0..draw.below(4)).map(|key| draw.with(key.into())) {
                let row = draw.with(1).below(ids.len() as u32) as usize;
                match draw.below(4) {
                    0 | 1 if !ids.is_empty() => _ = ids.swap_remove(row),
                    2 => ids.push(Entity::NONE),
                    _ => ids.push(id(draw.with(2).below(40))),
                }
            }
            index.update(&ids);
            for id in (0..40).map(id) {
                assert_eq!(index.row(id), ids.iter().position(|&listed| listed == id).unwrap_or(NO_ROW));
            }
        }
    }
}
