//! Finds the side and the name under which an entity's events are counted.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use warband::{Entity, Event};

use super::{FREE, GENERATIONS, World, id};
use crate::game::Tallied;
use crate::game::counters::{ANY, CountScopes};

/// The scopes of entities that the engine reports on and that have no row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RowlessScopes {
    /// The squads that the engine has made, each with the name of its kind.
    squads: BTreeMap<Entity, (Entity, CountScopes)>,
    /// The dead whose rows were reused since the last report. The next one says that their actions stopped.
    replaced: BTreeMap<Entity, CountScopes>,
}

impl RowlessScopes {
    pub(super) fn all(&self) -> impl Iterator<Item = &CountScopes> {
        self.squads.values().map(|(_, scopes)| scopes).chain(self.replaced.values())
    }
}

impl World {
    /// A count for one side or named entity. Missing for any other.
    pub(in crate::game) fn count_for(&self, topic: Tallied, subject: Option<Entity>, by: Entity) -> Option<u64> {
        Some(self.state.counters.in_scope(topic, subject.unwrap_or(ANY), self.name_index(by)?))
    }

    pub(crate) fn count_event(&mut self, event: &Event) {
        let scopes = self.scopes(event.agent());
        self.state.counters.count_event(event, scopes);
    }

    /// Counts something under an entity's kind.
    pub(crate) fn count(&mut self, topic: Tallied, of: Entity, amount: i64) {
        if let Some(kind) = self.kind_name(of).some().filter(|_| self.side(of) != of) {
            self.state.counters.add(topic, kind, self.state.rows[of.index()].scopes, amount);
        }
    }

    /// Counts an attack, which a squad that the engine made can make too.
    pub(crate) fn count_hit(&mut self, by: Entity) {
        match self.rowless.squads.get(&by) {
            Some(&(kind, scopes)) => self.state.counters.add(Tallied::Hits, kind, scopes, 1),
            None => self.count(Tallied::Hits, by, 1),
        }
    }

    /// The squads that the engine has made, as far as its reports have told.
    pub(crate) fn squads(&self) -> impl Iterator<Item = Entity> + '_ {
        self.rowless.squads.keys().copied()
    }

    /// Notes the present side of a squad that the engine made. It counts under its own kind and not under `'any'`,
    /// where its members are counted already.
    pub(crate) fn track_squad(&mut self, squad: Entity, kind: Entity, side: Entity) {
        let scopes = [None, self.name_index(side)];
        let counters = &mut self.state.counters;
        match self.rowless.squads.insert(squad, (kind, scopes)) {
            Some((_, old)) if old == scopes => return,
            Some((_, old)) => counters.add_to_subject(Tallied::Alive, kind, old, -1),
            None => counters.add_to_subject(Tallied::Spawned, kind, scopes, 1),
        }
        counters.add_to_subject(Tallied::Alive, kind, scopes, 1);
    }

    pub(crate) fn is_tracked(&self, squad: Entity) -> bool {
        self.rowless.squads.contains_key(&squad)
    }

    /// Forgets those who have no more events to come, once a report has been counted.
    pub(crate) fn forget_departed(&mut self, disbanded: &[Entity]) {
        self.rowless.replaced.clear();
        for (kind, scopes) in disbanded.iter().filter_map(|squad| self.rowless.squads.remove(squad)) {
            self.state.counters.add_to_subject(Tallied::Alive, kind, scopes, -1);
        }
    }

    /// Keeps the scopes of the last entity in a free row, which is about to be reused.
    pub(super) fn keep_scopes_of(&mut self, row: usize) {
        self.rowless.replaced.insert(self.last_in(row), self.state.rows[row].scopes);
    }

    /// Who is in a row, or was last if it is free.
    fn last_in(&self, row: usize) -> Entity {
        match self.state.generations[row] {
            generation if generation & FREE == 0 => id(row, generation),
            next => id(row, ((next & !FREE) + GENERATIONS - 1) % GENERATIONS),
        }
    }

    fn scopes(&self, of: Entity) -> CountScopes {
        if of.index() < self.state.rows.len() && self.last_in(of.index()) == of {
            return self.state.rows[of.index()].scopes;
        }
        let of_squad = self.rowless.squads.get(&of).map(|(_, scopes)| scopes);
        of_squad.or_else(|| self.rowless.replaced.get(&of)).copied().unwrap_or_default()
    }
}
