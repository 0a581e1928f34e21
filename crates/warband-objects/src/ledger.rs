use std::collections::BTreeMap;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use warband_behavior::{Channel, Origin};
use warband_core::{Entity, Tick};

/// Amounts are counted in whole parts of this size, so that totals do not depend on the order of their terms.
const PARTS: f64 = 4096.0;
/// The most that one claim counts for, in parts, which keeps every total far from overflow.
const MAX_PARTS: i64 = 1 << 40;

/// Who holds claims, and for what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Holder {
    /// The agent. Its claims are released when it is despawned.
    pub agent: Entity,
    /// What they are held for.
    pub purpose: Purpose,
}

/// What claims are held for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Purpose {
    /// The action on a channel. They are released when it stops.
    Action(Channel),
    /// Something of another part's, such as an order in flight, which that part releases.
    Other(Origin),
}

/// A slot or quantity: its owner and its name.
pub(crate) type Resource = (Entity, Entity);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Holding {
    pub(crate) since: Tick,
    pub(crate) claims: SmallVec<[(Resource, i64); 1]>,
}

/// Every claim, by holder and by resource.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ledger {
    holdings: BTreeMap<Holder, Holding>,
    by_resource: BTreeMap<(Resource, Holder), i64>,
    totals: HashMap<Resource, i64>,
}

const FIRST_PURPOSE: Purpose = Purpose::Action(Channel::MAIN);
const FIRST_HOLDER: Holder = Holder { agent: Entity(0), purpose: FIRST_PURPOSE };

pub(crate) fn parts(amount: f32) -> i64 {
    ((f64::from(amount) * PARTS).round() as i64).clamp(0, MAX_PARTS)
}

pub(crate) fn amount(parts: i64) -> f32 {
    (parts as f64 / PARTS) as f32
}

impl Ledger {
    pub(crate) fn holdings(&self) -> &BTreeMap<Holder, Holding> {
        &self.holdings
    }

    pub(crate) fn total(&self, resource: Resource) -> i64 {
        self.totals.get(&resource).copied().unwrap_or(0)
    }

    pub(crate) fn held(&self, resource: Resource, holder: Holder) -> i64 {
        self.by_resource.get(&(resource, holder)).copied().unwrap_or(0)
    }

    /// What is held of a resource, but for what this agent's actions hold.
    pub(crate) fn held_by_others(&self, resource: Resource, agent: Entity) -> i64 {
        let total = self.total(resource);
        if total == 0 {
            return 0;
        }
        let from = self.by_resource.range((resource, Holder { agent, purpose: FIRST_PURPOSE })..);
        let is_own = |key: &(Resource, Holder)| {
            key.0 == resource && key.1.agent == agent && matches!(key.1.purpose, Purpose::Action(_))
        };
        total - from.take_while(|(key, _)| is_own(key)).map(|(_, parts)| parts).sum::<i64>()
    }

    /// The claims on what one entity owns, from the resource of this name on.
    pub(crate) fn on(&self, owner: Entity, name: Entity) -> impl Iterator<Item = (Entity, Holder, i64)> + '_ {
        let from = self.by_resource.range(((owner, name), FIRST_HOLDER)..);
        from.take_while(move |((resource, _), _)| resource.0 == owner)
            .map(|(&((_, name), holder), &parts)| (name, holder, parts))
    }

    /// One agent's holdings.
    pub(crate) fn of(&self, agent: Entity) -> impl Iterator<Item = (&Holder, &Holding)> {
        self.holdings
            .range(Holder { agent, purpose: FIRST_PURPOSE }..)
            .take_while(move |(holder, _)| holder.agent == agent)
    }

    /// Gives a holder these claims in place of those it had.
    pub(crate) fn insert(&mut self, holder: Holder, mut holding: Holding) {
        self.remove(holder);
        holding.claims.retain(|(_, parts)| (1..=MAX_PARTS).contains(parts));
        for &(resource, parts) in &holding.claims {
            *self.by_resource.entry((resource, holder)).or_default() += parts;
            *self.totals.entry(resource).or_default() += parts;
        }
        if !holding.claims.is_empty() {
            self.holdings.insert(holder, holding);
        }
    }

    pub(crate) fn remove(&mut self, holder: Holder) -> Option<Holding> {
        let holding = self.holdings.remove(&holder)?;
        for &(resource, parts) in &holding.claims {
            self.by_resource.remove(&(resource, holder));
            match self.total(resource) - parts {
                0 => self.totals.remove(&resource),
                left => self.totals.insert(resource, left),
            };
        }
        Some(holding)
    }
}
