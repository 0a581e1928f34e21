//! The factions, and the accords between them.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use warband_core::Entity;

use super::{Accord, Pair};

#[derive(Clone, Default)]
pub(super) struct Book {
    parties: HashMap<Entity, Party>,
    roll: BTreeSet<Entity>,
    /// Each side, and then a faction that is on it.
    by_side: BTreeSet<[Entity; 2]>,
}

#[derive(Clone)]
struct Party {
    /// Its `side` when it was last looked at.
    side: Entity,
    /// In order of the other faction, which has a copy.
    accords: Vec<(Entity, Accord)>,
}

impl Book {
    #[inline]
    pub(super) fn has(&self, party: Entity) -> bool {
        self.parties.contains_key(&party)
    }

    /// Every faction.
    pub(super) fn roll(&self) -> &BTreeSet<Entity> {
        &self.roll
    }

    pub(super) fn side(&self, party: Entity) -> Entity {
        self.parties.get(&party).map_or(party, |party| party.side)
    }

    /// The first faction that is on a side.
    pub(super) fn party_on(&self, side: Entity) -> Option<Entity> {
        self.by_side.range([side, Entity(0)]..).next().filter(|first| first[0] == side).map(|first| first[1])
    }

    /// A faction's accords, in order of whom each is with.
    #[inline]
    pub(super) fn accords(&self, party: Entity) -> &[(Entity, Accord)] {
        self.parties.get(&party).map_or(&[], |party| &party.accords)
    }

    /// The accords in which a faction comes first.
    pub(super) fn led_by(&self, party: Entity) -> &[(Entity, Accord)] {
        let accords = self.accords(party);
        &accords[accords.partition_point(|&(other, _)| other < party)..]
    }

    #[inline]
    pub(super) fn accord(&self, party: Entity, other: Entity) -> Option<Accord> {
        let accords = self.accords(party);
        place(accords, other).ok().map(|at| accords[at].1)
    }

    /// Adds a faction, as its own side.
    pub(super) fn add(&mut self, party: Entity) {
        self.parties.insert(party, Party { side: party, accords: Vec::new() });
        self.roll.insert(party);
        self.by_side.insert([party, party]);
    }

    /// Removes a faction and its accords. Gives whether it was one.
    pub(super) fn remove(&mut self, party: Entity) -> bool {
        let Some(Party { side, accords }) = self.parties.remove(&party) else { return false };
        for (other, _) in accords {
            if let Some(other) = self.parties.get_mut(&other) {
                other.accords.retain(|&(with, _)| with != party);
            }
        }
        self.by_side.remove(&[side, party]);
        self.roll.remove(&party)
    }

    pub(super) fn set_side(&mut self, party: Entity, side: Entity) {
        if let Some(known) = self.parties.get_mut(&party) {
            self.by_side.remove(&[std::mem::replace(&mut known.side, side), party]);
            self.by_side.insert([side, party]);
        }
    }

    /// Records the accord of two factions, and gives the one that they had.
    pub(super) fn set_accord(&mut self, [a, b]: Pair, accord: Accord) -> Option<Accord> {
        let mut record = |party, other| {
            let accords = &mut self.parties.get_mut(&party)?.accords;
            let at = place(accords, other).map_err(|at| accords.insert(at, (other, accord))).ok()?;
            Some(std::mem::replace(&mut accords[at].1, accord))
        };
        record(a, b);
        record(b, a)
    }
}

#[inline]
fn place(accords: &[(Entity, Accord)], other: Entity) -> Result<usize, usize> {
    accords.binary_search_by_key(&other, |&(with, _)| with)
}
