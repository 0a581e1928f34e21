//! The factions, and the accords between them.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use warband_core::Entity;

use super::{Accord, FactionPair};

#[derive(Clone, Default)]
pub(super) struct Factions {
    entries: HashMap<Entity, FactionEntry>,
    all: BTreeSet<Entity>,
    /// Each side, and then a faction that is on it.
    by_side: BTreeSet<[Entity; 2]>,
}

#[derive(Clone)]
struct FactionEntry {
    /// Its `side` when it was last looked at.
    side: Entity,
    /// In order of the other faction, which has a copy.
    accords: Vec<(Entity, Accord)>,
}

impl Factions {
    #[inline]
    pub(super) fn has(&self, faction: Entity) -> bool {
        self.entries.contains_key(&faction)
    }

    /// Every faction.
    pub(super) fn all(&self) -> &BTreeSet<Entity> {
        &self.all
    }

    pub(super) fn side(&self, faction: Entity) -> Entity {
        self.entries.get(&faction).map_or(faction, |faction| faction.side)
    }

    /// The first faction that is on a side.
    pub(super) fn faction_on(&self, side: Entity) -> Option<Entity> {
        self.by_side.range([side, Entity(0)]..).next().filter(|first| first[0] == side).map(|first| first[1])
    }

    /// A faction's accords, in order of whom each is with.
    #[inline]
    pub(super) fn accords(&self, faction: Entity) -> &[(Entity, Accord)] {
        self.entries.get(&faction).map_or(&[], |faction| &faction.accords)
    }

    /// The accords in which a faction comes first.
    pub(super) fn led_by(&self, faction: Entity) -> &[(Entity, Accord)] {
        let accords = self.accords(faction);
        &accords[accords.partition_point(|&(other, _)| other < faction)..]
    }

    #[inline]
    pub(super) fn accord(&self, faction: Entity, other: Entity) -> Option<Accord> {
        let accords = self.accords(faction);
        place(accords, other).ok().map(|at| accords[at].1)
    }

    /// Adds a faction, as its own side.
    pub(super) fn add(&mut self, faction: Entity) {
        self.entries.insert(faction, FactionEntry { side: faction, accords: Vec::new() });
        self.all.insert(faction);
        self.by_side.insert([faction, faction]);
    }

    /// Removes a faction and its accords. Gives whether it was one.
    pub(super) fn remove(&mut self, faction: Entity) -> bool {
        let Some(FactionEntry { side, accords }) = self.entries.remove(&faction) else { return false };
        for (other, _) in accords {
            if let Some(other) = self.entries.get_mut(&other) {
                other.accords.retain(|&(with, _)| with != faction);
            }
        }
        self.by_side.remove(&[side, faction]);
        self.all.remove(&faction)
    }

    pub(super) fn set_side(&mut self, faction: Entity, side: Entity) {
        if let Some(known) = self.entries.get_mut(&faction) {
            self.by_side.remove(&[std::mem::replace(&mut known.side, side), faction]);
            self.by_side.insert([side, faction]);
        }
    }

    /// Records the accord of two factions, and gives the one that they had.
    pub(super) fn set_accord(&mut self, [a, b]: FactionPair, accord: Accord) -> Option<Accord> {
        let mut record = |faction, other| {
            let accords = &mut self.entries.get_mut(&faction)?.accords;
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
