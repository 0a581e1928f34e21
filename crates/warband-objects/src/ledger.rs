//! Who holds how much of each resource.

use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;
use warband_core::{BySlot, Entity, Name, Slot, Tick};
use warband_world::Channel;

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
    /// The order in flight that has this number. They are released when it ends.
    Order(u64),
}

/// A slot or quantity: its owner and its name.
pub(crate) type Resource = (Entity, Name);

/// What an agent holds of one resource, for one purpose.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Holding {
    pub(crate) purpose: Purpose,
    pub(crate) resource: Resource,
    pub(crate) parts: i64,
    pub(crate) since: Tick,
}

type Holdings = SmallVec<[Holding; 1]>;

/// Every claim, by agent and by resource.
#[derive(Clone, Debug, Default)]
pub(crate) struct ClaimLedger {
    /// Each agent's, in order of purpose, so those of actions come first.
    holdings: BySlot<ThinVec<Holding>>,
    /// Each resource with each agent that holds some of it, and that agent's slot.
    claimants: BTreeMap<(Resource, Entity), Slot>,
    totals: HashMap<Resource, i64>,
}

pub(crate) fn parts(amount: f32) -> i64 {
    ((f64::from(amount) * PARTS).round() as i64).clamp(0, MAX_PARTS)
}

pub(crate) fn amount(parts: i64) -> f32 {
    (parts as f64 / PARTS) as f32
}

impl ClaimLedger {
    pub(crate) fn is_empty(&self) -> bool {
        self.claimants.is_empty()
    }

    /// Each agent's holdings, in order of agent.
    pub(crate) fn all(&self) -> Vec<(Entity, &[Holding])> {
        let mut all: Vec<_> = self.claimants.iter().map(|(&(_, agent), &slot)| (agent, self.of(slot))).collect();
        all.sort_unstable_by_key(|&(agent, _)| agent);
        all.dedup_by_key(|&mut (agent, _)| agent);
        all
    }

    #[inline]
    pub(crate) fn of(&self, slot: Slot) -> &[Holding] {
        &self.holdings[slot]
    }

    #[inline]
    pub(crate) fn held_by(&self, slot: Slot, purpose: Purpose) -> &[Holding] {
        let holdings = self.of(slot);
        &holdings[span(holdings, purpose)]
    }

    pub(crate) fn total(&self, resource: Resource) -> i64 {
        self.totals.get(&resource).copied().unwrap_or(0)
    }

    /// How much of a resource is held, not counting what the actions of the agent in this slot hold.
    pub(crate) fn held_by_others(&self, resource: Resource, slot: Option<Slot>) -> i64 {
        let Some(total) = self.totals.get(&resource) else { return 0 };
        let own = slot.map_or(&[][..], |slot| self.of(slot));
        total - sum(own.iter().take_while(|it| matches!(it.purpose, Purpose::Action(_))), resource)
    }

    /// Who holds an entity's resources, from the resource of this name on: its name, the agent and the agent's slot.
    pub(crate) fn claimants(&self, (owner, name): Resource) -> impl Iterator<Item = (Name, Entity, Slot)> + '_ {
        let from = self.claimants.range(((owner, name), Entity(0))..);
        from.take_while(move |((resource, _), _)| resource.0 == owner)
            .map(|(&((_, name), agent), &slot)| (name, agent, slot))
    }

    pub(crate) fn add(&mut self, slot: Slot, agent: Entity, holding: Holding) {
        if (1..=MAX_PARTS).contains(&holding.parts) {
            let holdings = &mut self.holdings[slot];
            if holdings.is_empty() {
                holdings.reserve_exact(1);
            }
            let at = span(holdings, holding.purpose).end;
            holdings.insert(at, holding);
            self.claimants.insert((holding.resource, agent), slot);
            *self.totals.entry(holding.resource).or_default() += holding.parts;
        }
    }

    /// Removes what a holder holds, and gives it.
    pub(crate) fn release(&mut self, slot: Slot, holder: Holder) -> Holdings {
        self.remove(slot, holder.agent, |holdings| {
            let span = span(holdings, holder.purpose);
            holdings.drain(span).collect()
        })
    }

    /// Removes those of an agent's holdings that pass a test.
    pub(crate) fn release_if(&mut self, slot: Slot, agent: Entity, is_released: impl Fn(&Holding) -> bool) {
        self.remove(slot, agent, |holdings| {
            let removed = holdings.iter().copied().filter(&is_released).collect();
            holdings.retain(|holding| !is_released(holding));
            removed
        });
    }

    fn remove(&mut self, slot: Slot, agent: Entity, take: impl FnOnce(&mut ThinVec<Holding>) -> Holdings) -> Holdings {
        let Some(holdings) = self.holdings.get_mut(slot) else { return Holdings::new() };
        let removed = take(holdings);
        for &Holding { resource, parts, .. } in &removed {
            if holdings.iter().all(|other| other.resource != resource) {
                self.claimants.remove(&(resource, agent));
            }
            match self.totals.get(&resource).map_or(0, |total| total - parts) {
                0 => self.totals.remove(&resource),
                left => self.totals.insert(resource, left),
            };
        }
        if holdings.is_empty() {
            *holdings = ThinVec::new();
        }
        removed
    }
}

/// How much of a resource some holdings come to.
pub(crate) fn sum<'a>(holdings: impl IntoIterator<Item = &'a Holding>, resource: Resource) -> i64 {
    holdings.into_iter().filter(|it| it.resource == resource).map(|it| it.parts).sum()
}

#[inline]
fn span(holdings: &[Holding], purpose: Purpose) -> Range<usize> {
    holdings.partition_point(|it| it.purpose < purpose)..holdings.partition_point(|it| it.purpose <= purpose)
}
