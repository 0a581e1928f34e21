//! War, truce and alliance. A pair of factions has one goodwill and one stance, so the two always agree.

mod def;
mod part;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use warband_behavior::{Census, KindId, Numbered, Post, Private, Rules};
use warband_brain::{Attitude, Relations};
use warband_core::{Entity, Problems, Scratch, Tick, math};
use warband_expr::{Address, Context, Reader, Scope};

pub use self::def::DiplomacyDef;
use self::def::Policy;
use crate::Membership;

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
    /// An accord that was stated instead of come to, with the goodwill that keeps it.
    fn stated(stance: Stance, since: Tick) -> Self {
        Self { stance, since, goodwill: stance.attitude().into() }
    }
}

/// Two factions, the lower id first.
type Pair = [Entity; 2];

fn pair(a: Entity, b: Entity) -> Pair {
    [a.min(b), a.max(b)]
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Book {
    /// Each faction, and the `side` that it had when last looked at.
    sides: BTreeMap<Entity, Entity>,
    accords: BTreeMap<Pair, Accord>,
    /// Goodwill that has been gained or lost since the last tick.
    sways: BTreeMap<Pair, f32>,
}

/// The part that turns goodwill between factions into stances, and has their sides' attitudes follow.
#[derive(Clone, Default)]
pub struct Diplomacy {
    policies: Arc<BTreeMap<KindId, Policy>>,
    /// The game's attribute.
    side: Option<Address>,
    book: Book,
    /// Factions that have come since the last tick.
    newcomers: BTreeSet<Entity>,
    findings: Scratch<Private<Findings>>,
}

#[derive(Default)]
struct Findings {
    sides: Vec<(Entity, Entity)>,
    accords: Vec<(Pair, Accord)>,
}

impl Diplomacy {
    /// Checks a kind's `diplomacy`.
    pub fn compile(&mut self, kind: KindId, def: &DiplomacyDef, rules: &mut Rules, problems: &mut Problems) {
        let policies = Arc::get_mut(&mut self.policies).expect("policies are compiled before they are shared");
        policies.insert(kind, Policy::compile(def, rules, problems));
    }

    /// Whether an entity is of a kind that has `diplomacy`.
    pub fn is_party(&self, entity: Entity) -> bool {
        self.book.sides.contains_key(&entity)
    }

    /// What there is between two factions, from the first tick in which both were present.
    pub fn accord(&self, a: Entity, b: Entity) -> Option<Accord> {
        self.book.accords.get(&pair(a, b)).copied()
    }

    /// Adds to two factions' goodwill at the start of the next tick.
    pub fn sway(&mut self, a: Entity, b: Entity, by: f32) {
        if a != b && self.is_party(a) && self.is_party(b) {
            *self.book.sways.entry(pair(a, b)).or_default() += bounded(by, 2.0);
        }
    }

    /// The faction that an entity is, is commanded by, or shares a side with.
    fn party_of(&self, entity: Entity, reader: &Reader<'_>) -> Option<Entity> {
        let mut chain =
            [entity.some()?].into_iter().chain(Membership::of(reader).superiors(entity, Census::of(reader)));
        chain.find(|&it| self.is_party(it)).or_else(|| {
            let side = self.side_of(entity, reader);
            self.book.sides.iter().find(|(_, its)| **its == side).map(|(&party, _)| party)
        })
    }

    fn side_of(&self, entity: Entity, reader: &Reader<'_>) -> Entity {
        self.side.and_then(|side| reader.attribute(side, entity).id().some()).unwrap_or(entity)
    }

    /// Reviews every pair once a second, and in between those that are new or have been swayed.
    fn survey(&self, reader: &Reader<'_>) {
        let drifts = reader.now.is_multiple_of(reader.rate.ticks(1.0).max(1));
        let (findings, parties) = (&mut *self.findings.lock(), || self.book.sides.keys().copied());
        let mut review = |pair: Pair| findings.accords.extend(self.review(pair, drifts, reader).map(|it| (pair, it)));
        if drifts || !self.newcomers.is_empty() {
            parties().flat_map(|a| parties().filter(move |&b| a < b).map(move |b| [a, b])).for_each(review);
            findings.sides.extend(parties().map(|party| (party, self.side_of(party, reader))));
        } else {
            self.book.sways.keys().for_each(|&pair| review(pair));
        }
    }

    fn review(&self, [a, b]: Pair, drifts: bool, reader: &Reader<'_>) -> Option<Accord> {
        let census = Census::of(reader);
        let view = |me, other: Entity| {
            Some((self.policies.get(&census.kind_id(census.slot(me)?))?, Scope::new(me, Context::from(other))))
        };
        let views = [view(a, b)?, view(b, a)?];
        let mut accord = self.as_stated([a, b], reader);
        let drift = |(policy, scope): &(&Policy, Scope<'_>)| bounded(reader.number(policy.drift, scope), 2.0);
        let drift = if drifts { drift(&views[0]) + drift(&views[1]) } else { 0.0 };
        accord.goodwill = bounded(accord.goodwill + drift + self.book.sways.get(&[a, b]).unwrap_or(&0.0), 1.0);
        let [ours, theirs] = views.map(|(policy, scope)| policy.wish(&accord, reader, &scope));
        // One can start a war or leave an alliance. It takes both to end a war or form an alliance.
        let stance = if (ours as u8) < (theirs as u8) { ours } else { theirs };
        Some(if stance == accord.stance { accord } else { Accord { stance, since: reader.now, ..accord } })
    }

    /// A pair's accord, after whatever the specs, the game or the handler `regard` have said of their sides.
    fn as_stated(&self, [a, b]: Pair, reader: &Reader<'_>) -> Accord {
        let relations = Relations::of(reader);
        let regard = |me, other| {
            let said = relations.between_sides(self.side_of(me, reader), self.side_of(other, reader));
            said.unwrap_or_else(|| relations.outlook(me, reader).towards(other))
        };
        let stance = match (Attitude::of(math::min(regard(a, b), regard(b, a))), self.accord(a, b)) {
            (attitude, Some(accord)) if attitude == accord.stance.attitude() => return accord,
            (Attitude::Neutral, Some(Accord { stance: Stance::War, .. })) => Stance::Truce,
            (Attitude::Neutral, _) => Stance::Peace,
            (Attitude::Hostile, _) => Stance::War,
            (Attitude::Friendly, _) => Stance::Alliance,
        };
        Accord::stated(stance, reader.now)
    }

    fn ratify(&mut self, post: &mut Post<'_>) {
        let (findings, Book { sides, accords, sways }) = (self.findings.get_mut(), &mut self.book);
        sides.extend(findings.sides.drain(..));
        for ([a, b], accord) in findings.accords.drain(..) {
            let attitude = accord.stance.attitude().into();
            post.with(|relations: &mut Relations, _| relations.set_sides(sides[&a], sides[&b], attitude));
            let was = accords.insert([a, b], accord).map(|was| was.stance).filter(|&was| was != accord.stance);
            for (was, (me, other)) in was.into_iter().flat_map(|was| [(was, (a, b)), (was, (b, a))]) {
                if was == Stance::Alliance {
                    post.notify(me, "alliance_ended", Entity::NONE, other.into());
                }
                if (was, accord.stance) != (Stance::Alliance, Stance::Peace) {
                    post.notify(me, accord.stance.notice(), Entity::NONE, other.into());
                }
                post.wake(me);
            }
        }
        sways.clear();
        self.newcomers.clear();
    }
}

impl Numbered for Diplomacy {
    const NAME: &'static str = "diplomacy";
    const SOURCE: u8 = 22;
}

/// A missing number counts as 0.
fn bounded(number: f32, limit: f32) -> f32 {
    if number.is_nan() { 0.0 } else { math::clamp(number, -limit, limit) }
}
