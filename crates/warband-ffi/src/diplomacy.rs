//! Goodwill and stances between factions.

use warband::{Entity, Stance};

use crate::handles::{WbEngine, with_engine};
use crate::outputs::with_output;
use crate::result::WbResult;

/// How two factions stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum WbStance {
    /// They have no accord: one has no `diplomacy`, or no tick has run with both present.
    None = 0,
    /// They are hostile.
    War = 1,
    /// They are neutral, and lost goodwill cannot start a war yet.
    Truce = 2,
    /// They are neutral.
    Peace = 3,
    /// They are friendly.
    Alliance = 4,
}

/// What there is between two factions.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct WbAccord {
    /// How they stand.
    pub stance: WbStance,
    /// The tick in which that began.
    pub since: u32,
    /// How well they get on, from -1 to 1.
    pub goodwill: f32,
}

impl From<Stance> for WbStance {
    fn from(stance: Stance) -> Self {
        match stance {
            Stance::War => Self::War,
            Stance::Truce => Self::Truce,
            Stance::Peace => Self::Peace,
            Stance::Alliance => Self::Alliance,
        }
    }
}

/// How two factions stand, since which tick, and their goodwill from -1 to 1. Their order makes no difference.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_accord(engine: *mut WbEngine, faction: u64, other: u64, accord: *mut WbAccord) -> WbResult {
    with_output(engine, accord, "accord", |instance| {
        Ok(match instance.engine()?.accord(Entity(faction), Entity(other)) {
            Some(it) => WbAccord { stance: it.stance.into(), since: it.since, goodwill: it.goodwill },
            None => WbAccord { stance: WbStance::None, since: 0, goodwill: 0.0 },
        })
    })
}

/// Adds to the goodwill between two factions in the next tick, for an event such as a gift or a theft.
#[unsafe(no_mangle)]
pub extern "C" fn wb_sway(engine: *mut WbEngine, faction: u64, other: u64, by: f32) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.sway(Entity(faction), Entity(other), by)?))
}
