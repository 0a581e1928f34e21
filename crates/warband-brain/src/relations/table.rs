use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;
use warband_core::{Entity, Schedule, Tick};

/// One holder's attitudes, in order of whom they are about.
#[derive(Clone, Copy, Default)]
pub(super) struct AttitudeRow<'a>(pub(super) &'a [(Entity, f32)]);

impl AttitudeRow<'_> {
    #[inline]
    pub(super) fn get(self, about: Entity) -> Option<f32> {
        self.0.binary_search_by_key(&about, |entry| entry.0).ok().map(|index| self.0[index].1)
    }
}

/// Attitudes by holder.
#[derive(Clone, Default)]
pub(super) struct AttitudeTable(HashMap<Entity, Vec<(Entity, f32)>>);

impl AttitudeTable {
    #[inline]
    pub(super) fn row(&self, holder: Entity) -> AttitudeRow<'_> {
        AttitudeRow(self.0.get(&holder).map_or(&[], Vec::as_slice))
    }

    pub(super) fn set(&mut self, holder: Entity, about: Entity, number: f32) {
        let row = self.0.entry(holder).or_default();
        match row.binary_search_by_key(&about, |entry| entry.0) {
            Ok(index) => row[index].1 = number,
            Err(index) => row.insert(index, (about, number)),
        }
    }

    pub(super) fn remove(&mut self, holder: Entity, about: Entity) {
        let Some(row) = self.0.get_mut(&holder) else { return };
        if let Ok(index) = row.binary_search_by_key(&about, |entry| entry.0) {
            row.remove(index);
        }
        if row.is_empty() {
            self.0.remove(&holder);
        }
    }
}

/// Attitudes that one entity holds about one other or one side, each until a tick.
#[derive(Clone, Default)]
pub(super) struct AttitudeOverrides {
    table: AttitudeTable,
    /// When each ends, by whom it is about and then by holder.
    terms: BTreeMap<(Entity, Entity), Tick>,
    /// Those that do end, soonest first.
    endings: BTreeSet<(Tick, Entity, Entity)>,
}

impl AttitudeOverrides {
    #[inline]
    pub(super) fn row(&self, holder: Entity) -> AttitudeRow<'_> {
        self.table.row(holder)
    }

    pub(super) fn any_ends(&self) -> bool {
        !self.endings.is_empty()
    }

    pub(super) fn set(&mut self, holder: Entity, about: Entity, number: f32, until: Tick) {
        self.remove(holder, about);
        self.table.set(holder, about, number);
        self.terms.insert((about, holder), until);
        if until != Schedule::NEVER {
            self.endings.insert((until, holder, about));
        }
    }

    pub(super) fn remove(&mut self, holder: Entity, about: Entity) {
        if let Some(until) = self.terms.remove(&(about, holder)) {
            self.endings.remove(&(until, holder, about));
            self.table.remove(holder, about);
        }
    }

    /// Removes one that has ended by `now`, and gives its holder.
    pub(super) fn pop_ended(&mut self, now: Tick) -> Option<Entity> {
        let &(_, holder, about) = self.endings.first().filter(|ending| ending.0 <= now)?;
        self.remove(holder, about);
        Some(holder)
    }

    /// Removes those that an entity holds, and those about it.
    pub(super) fn remove_all(&mut self, entity: Entity) {
        while let Some(&(about, _)) = self.row(entity).0.last() {
            self.remove(entity, about);
        }
        while let Some((&(_, holder), _)) = self.terms.range(crate::tables::under(entity)).next() {
            self.remove(holder, entity);
        }
    }

    /// Each holder, whom it is about, the number, and when it ends.
    pub(super) fn all(&self) -> Vec<(Entity, Entity, f32, Tick)> {
        let entry = |(&(about, holder), &until)| Some((holder, about, self.row(holder).get(about)?, until));
        self.terms.iter().filter_map(entry).collect()
    }
}
