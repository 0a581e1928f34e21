//! What the engine's systems have in common: a number, a section of the snapshot, and a view for designers.

use warband_core::{Entity, Slot};

use crate::WorldReader;

/// One more than the greatest [`SystemId`].
pub const SOURCES: usize = SystemId::Production as usize + 1;

/// Who serves an input, runs a handler or offers an action. Snapshots hold these numbers, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[expect(missing_docs, reason = "each but the game is named after its system's type")]
pub enum SystemId {
    Game = 0,
    Entities = 1,
    BehaviorStates = 2,
    Variables = 3,
    Kit = 4,
    Proximity = 5,
    WorldMap = 6,
    Motion = 7,
    InfluenceMaps = 8,
    Claims = 9,
    Adverts = 10,
    Attention = 11,
    Needs = 12,
    Relations = 13,
    Memory = 14,
    Perception = 15,
    Inbox = 16,
    Goals = 17,
    Despawns = 18,
    Membership = 19,
    Orders = 20,
    Squads = 21,
    Diplomacy = 22,
    Production = 23,
}

impl SystemId {
    /// Its number in an [`Address`](warband_expr::Address) or an [`Origin`](crate::Origin).
    #[inline]
    pub const fn source(self) -> u8 {
        self as u8
    }

    /// Its name in snapshots, checksums and explanations.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Game => "game",
            Self::Entities => "census",
            Self::BehaviorStates => "bodies",
            Self::Variables => "variables",
            Self::Kit => "kit",
            Self::Proximity => "nearby",
            Self::WorldMap => "map",
            Self::Motion => "motion",
            Self::InfluenceMaps => "influence",
            Self::Claims => "claims",
            Self::Adverts => "adverts",
            Self::Attention => "attention",
            Self::Needs => "needs",
            Self::Relations => "relations",
            Self::Memory => "memory",
            Self::Perception => "senses",
            Self::Inbox => "inbox",
            Self::Goals => "goals",
            Self::Despawns => "despawns",
            Self::Membership => "membership",
            Self::Orders => "orders",
            Self::Squads => "staff",
            Self::Diplomacy => "diplomacy",
            Self::Production => "production",
        }
    }
}

/// Saving and inspecting one system's state. The engine calls all else that a system does by name, in `tick.rs`.
///
/// Each system also has a `restore`. It is called on a copy that is fresh from the specs, which may have changed since
/// the save; what they no longer have is dropped and reported. The bytes may be damaged, and nothing in them may make a
/// later call panic or hang.
#[allow(unused_variables)]
pub trait System {
    /// Which system it is.
    fn id(&self) -> SystemId;

    /// Everything that affects the future, in bytes that are the same on every target. See [`encode`](crate::encode).
    fn save(&self) -> Vec<u8> {
        Vec::new()
    }

    /// The version of what [`save`](Self::save) writes, from 1. A release that changes those bytes adds one to it, and
    /// an [`upgrade`](Self::upgrade).
    fn layout(&self) -> u32 {
        1
    }

    /// Turns what was saved in an earlier layout into the layout after it.
    fn upgrade(&self, layout: u32, saved: &[u8]) -> Result<Vec<u8>, String> {
        Err(format!("there never was a layout {layout}"))
    }

    /// The share of the state that is one entity's, so that a desync can name the entity.
    fn save_entity(&self, slot: Slot, entity: Entity) -> Vec<u8> {
        Vec::new()
    }

    /// What a designer would want to see of one entity, with names as text, or null.
    fn inspect(&self, slot: Slot, entity: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        serde_json::Value::Null
    }
}
