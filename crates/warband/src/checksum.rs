//! Telling whether two engines are in the same state, and where they are not.

use std::fmt;

use serde::Serialize;
use warband_core::{Entity, Problem, Slot};
use warband_expr::World;
use warband_world::{System, encode};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::snapshot::{ENTITIES, TRACKERS};
use crate::state::EngineState;
use crate::{Engine, Error};

/// A part in which two engines differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    /// The part's name, such as `trackers` or `memory`.
    pub part: &'static str,
    /// Whose share of it differs, in order of id. Empty if the difference is in what belongs to nobody, such as the map.
    pub entities: Vec<Entity>,
}

impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// A hash of the whole state, which peers in lockstep can compare.
    pub fn checksum(&self) -> u64 {
        self.checksums().fold(0, |whole, (_, part)| xxh3_64_with_seed(&part.to_le_bytes(), whole))
    }

    /// Each part's name and a hash of its state.
    pub fn checksums(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.state.sections().map(|section| (section.name, xxh3_64(&section.bytes)))
    }

    /// Each entity and a hash of its share of one part.
    pub fn entity_checksums(&self, part: &str) -> Result<impl Iterator<Item = (Entity, u64)>, Error> {
        let parts =
            || [ENTITIES, TRACKERS].into_iter().chain(self.state.systems.all().map(|system| system.id().name()));
        let part = parts().find(|&name| name == part).ok_or_else(|| Problem::unknown("part", part, parts()))?;
        let roster = self.state.entities.roster().iter();
        Ok(roster.map(move |(slot, entity)| (entity, xxh3_64(&self.state.share(part, slot, entity)))))
    }

    /// Where its snapshot would differ from another engine's, such as one restored from a peer's snapshot.
    pub fn differences(&self, other: &Self) -> Vec<Difference> {
        let [ours, theirs] = [&self.state, &other.state].map(|state| state.settings().chain(state.sections()));
        let differing = ours.zip(theirs).filter(|(ours, theirs)| ours.bytes != theirs.bytes);
        let difference = |part| {
            let [ours, theirs] = [self, other].map(|engine| engine.entity_checksums(part).into_iter().flatten());
            Difference::between(part, ours, theirs)
        };
        differing.map(|(section, _)| difference(section.name)).collect()
    }
}

impl Difference {
    /// Compares two lists of [checksums by entity](Engine::entity_checksums), such as peers have sent each other.
    pub fn between(
        part: &'static str,
        ours: impl IntoIterator<Item = (Entity, u64)>,
        theirs: impl IntoIterator<Item = (Entity, u64)>,
    ) -> Self {
        let mut all: Vec<_> = ours.into_iter().chain(theirs).collect();
        all.sort_unstable();
        let runs = all.chunk_by(|a, b| a.0 == b.0);
        Self { part, entities: runs.filter(|run| !matches!(run, [a, b] if a == b)).map(|run| run[0].0).collect() }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.entities[..] {
            [] => write!(f, "`{}` differs", self.part),
            [only] => write!(f, "`{}` differs for entity {only}", self.part),
            [first, ref rest @ ..] => write!(f, "`{}` differs for entity {first} and {} more", self.part, rest.len()),
        }
    }
}

impl EngineState {
    /// One entity's share of a part.
    fn share(&self, part: &str, slot: Slot, entity: Entity) -> Vec<u8> {
        let trackers = &self.trackers;
        match part {
            ENTITIES => self.entities.save_entity(slot, entity),
            TRACKERS => encode(&(
                &trackers.agents[slot],
                trackers.paces[slot],
                trackers.thinks.get(slot),
                trackers.acts.get(slot),
            )),
            _ => self
                .systems
                .all()
                .into_iter()
                .filter(|it| it.id().name() == part)
                .flat_map(|it| it.save_entity(slot, entity))
                .collect(),
        }
    }
}
