//! War, truce and alliance. A pair of factions has one goodwill and one stance, so the two always agree.

mod def;
mod factions;

mod review;
mod system;
mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, Problems, Tick, math};
use warband_expr::Address;
use warband_world::{ByKind, Entities, KindId, Rules, WorldReader};

pub use self::def::DiplomacyDef;
use self::def::DiplomacyPolicy;
use self::factions::Factions;
pub use self::review::DiplomacyReview;
use self::review::ReviewRound;
pub use self::vocabulary::Sway;
use crate::Attitude;

/// How two factions stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stance {
    /// They are hostile.
    War,
    /// They are neutral, and lost goodwill cannot start a war yet.
    Truce,
    /// They are neutral.
    Peace,
    /// They are friendly.
    Alliance,
}

impl Stance {
    const ALL: [Self; 4] = [Self::War, Self::Truce, Self::Peace, Self::Alliance];

    /// Its name in files.
    pub const fn name(self) -> &'static str {
        ["war", "truce", "peace", "alliance"][self as usize]
    }

    /// Its name in expressions.
    fn id(self) -> Name {
        const IDS: [Name; 4] = [Name::new("war"), Name::new("truce"), Name::new("peace"), Name::new("alliance")];
        IDS[self as usize]
    }

    fn attitude(self) -> Attitude {
        [Attitude::Hostile, Attitude::Neutral, Attitude::Neutral, Attitude::Friendly][self as usize]
    }

    /// What both are told when this stance begins.
    fn notice(self) -> &'static str {
        ["war_declared", "truce_made", "peace_made", "alliance_formed"][self as usize]
    }
}

/// What there is between two factions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Accord {
    /// How they stand.
    pub stance: Stance,
    /// The tick in which that began.
    pub since: Tick,
    /// How well they get on, from -1 to 1.
    pub goodwill: f32,
}

impl Accord {
    /// The accord that follows from the attitude which the specs, the game or the handler `regard` have given two
    /// sides. If the attitude has changed, the goodwill is set to a value at which the new stance holds.
    fn given(attitude: Attitude, known: Option<Self>, now: Tick) -> Self {
        let stance = match (attitude, known) {
            (_, Some(accord)) if attitude == accord.stance.attitude() => return accord,
            (Attitude::Neutral, Some(Self { stance: Stance::War, .. })) => Stance::Truce,
            (Attitude::Neutral, _) => Stance::Peace,
            (Attitude::Hostile, _) => Stance::War,
            (Attitude::Friendly, _) => Stance::Alliance,
        };
        Self { stance, since: now, goodwill: stance.attitude().into() }
    }
}

/// Two factions, the lower id first.
type FactionPair = [Entity; 2];

fn pair(a: Entity, b: Entity) -> FactionPair {
    [a.min(b), a.max(b)]
}

/// The system that turns goodwill between factions into stances, and has their sides' attitudes follow.
#[derive(Clone, Default)]
pub struct Diplomacy {
    policies: Arc<ByKind<Option<DiplomacyPolicy>>>,
    /// The game's attribute.
    side: Option<Address>,
    factions: Factions,
    round: ReviewRound,
    /// Goodwill that has been gained or lost since the last tick.
    sways: BTreeMap<FactionPair, f32>,
    /// Factions that have come since the last tick.
    newcomers: BTreeSet<Entity>,
}

impl Diplomacy {
    /// Checks a kind's `diplomacy`.
    pub fn compile(&mut self, kind: KindId, def: &DiplomacyDef, rules: &mut Rules, problems: &mut Problems) {
        let policies = Arc::get_mut(&mut self.policies).expect("policies are compiled before they are shared");
        policies[kind] = Some(DiplomacyPolicy::compile(def, rules, problems));
    }

    /// Whether an entity is of a kind that has `diplomacy`.
    pub fn is_faction(&self, entity: Entity) -> bool {
        self.factions.has(entity)
    }

    /// What there is between two factions, from the first tick in which they had dealings.
    pub fn accord(&self, a: Entity, b: Entity) -> Option<Accord> {
        self.factions.accord(a, b)
    }

    /// Adds to two factions' goodwill at the start of the next tick.
    pub fn sway(&mut self, a: Entity, b: Entity, by: f32) {
        if a != b && self.is_faction(a) && self.is_faction(b) {
            *self.sways.entry(pair(a, b)).or_default() += bounded(by, FINITE);
        }
    }

    fn side_of(&self, entity: Entity, reader: &WorldReader<'_>) -> Entity {
        self.side.and_then(|side| reader.id_attribute(side, entity).some()).unwrap_or(entity)
    }
}

/// Who owns whom. The hierarchy, which is a later crate, provides it.
pub trait ChainOfCommand: Sync {
    /// An entity's owner.
    fn owner(&self, of: Entity, entities: &Entities) -> Option<Entity>;
}

/// Diplomacy, with what it needs to find the faction of a unit. It serves diplomacy's inputs, fetcher and handler.
#[derive(Clone, Copy)]
pub struct DiplomacyView<'a> {
    /// The accords.
    pub diplomacy: &'a Diplomacy,
    /// Who owns whom.
    pub owners: &'a dyn ChainOfCommand,
}

impl DiplomacyView<'_> {
    /// The faction that an entity is, is commanded by, or shares a side with.
    fn faction_of(&self, entity: Entity, reader: &WorldReader<'_>) -> Option<Entity> {
        let diplomacy = self.diplomacy;
        let mut chain = std::iter::successors(Some(entity.some()?), |&it| self.owners.owner(it, reader.entities));
        chain
            .find(|&it| diplomacy.is_faction(it))
            .or_else(|| diplomacy.factions.faction_on(diplomacy.side_of(entity, reader)))
    }
}

/// The bound of each drift and sway, which only keeps their sums finite. Goodwill is held in its range after the sum.
const FINITE: f32 = 1e20;

/// A missing number counts as 0.
fn bounded(number: f32, limit: f32) -> f32 {
    if number.is_nan() { 0.0 } else { math::clamp(number, -limit, limit) }
}
