use std::collections::BTreeSet;
use std::ops::Range;
use warband_world::Channel;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;
use warband_core::{Entity, Name, Tick};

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
pub(crate) struct Ledger {
    /// In order of purpose, so those of actions come first.
    holdings: HashMap<Entity, ThinVec<Holding>>,
    /// Each resource, and an agent that holds some of it.
    claimants: BTreeSet<(Resource, Entity)>,
    totals: HashMap<Resource, i64>,
}

pub(crate) fn parts(amount: f32) -> i64 {
    ((f64::from(amount) * PARTS).round() as i64).clamp(0, MAX_PARTS)
}

pub(crate) fn amount(parts: i64) -> f32 {
    (parts as f64 / PARTS) as f32
}

impl Ledger {
    pub(crate) fn is_empty(&self) -> bool {
        self.holdings.is_empty()
    }

    /// Each agent's holdings, in order of agent.
    pub(crate) fn all(&self) -> Vec<(Entity, &[Holding])> {
        let mut all: Vec<_> = self.holdings.iter().map(|(&agent, holdings)| (agent, &holdings[..])).collect();
        all.sort_unstable_by_key(|&(agent, _)| agent);
        all
    }

    #[inline]
    pub(crate) fn of(&self, agent: Entity) -> &[Holding] {
        self.holdings.get(&agent).map_or(&[], ThinVec::as_slice)
    }

    #[inline]
    pub(crate) fn held_by(&self, holder: Holder) -> &[Holding] {
        let holdings = self.of(holder.agent);
        &holdings[span(holdings, holder.purpose)]
    }

    pub(crate) fn total(&self, resource: Resource) -> i64 {
        self.totals.get(&resource).copied().unwrap_or(0)
    }

    /// What is held of a resource, but for what this agent's actions hold.
    pub(crate) fn held_by_others(&self, resource: Resource, agent: Entity) -> i64 {
        let Some(total) = self.totals.get(&resource) else { return 0 };
        total - sum(self.of(agent).iter().take_while(|it| matches!(it.purpose, Purpose::Action(_))), resource)
    }

    /// Who holds some of what one entity owns, from the resource of this name on: the name, and the agent.
    pub(crate) fn claimants(&self, (owner, name): Resource) -> impl Iterator<Item = (Name, Entity)> + '_ {
        let from = self.claimants.range(((owner, name), Entity(0))..);
        from.take_while(move |(resource, _)| resource.0 == owner).map(|&((_, name), agent)| (name, agent))
    }

    pub(crate) fn add(&mut self, agent: Entity, holding: Holding) {
        if (1..=MAX_PARTS).contains(&holding.parts) {
            let holdings = self.holdings.entry(agent).or_insert_with(|| ThinVec::with_capacity(1));
            let at = span(holdings, holding.purpose).end;
            holdings.insert(at, holding);
            self.claimants.insert((holding.resource, agent));
            *self.totals.entry(holding.resource).or_default() += holding.parts;
        }
    }

    /// Removes what a holder holds, and gives it.
    pub(crate) fn release(&mut self, holder: Holder) -> Holdings {
        self.remove(holder.agent, |holdings| {
            let span = span(holdings, holder.purpose);
            holdings.drain(span).collect()
        })
    }

    /// Removes those of an agent's holdings that are `doomed`.
    pub(crate) fn release_if(&mut self, agent: Entity, doomed: impl Fn(&Holding) -> bool) {
        self.remove(agent, |holdings| {
            let removed = holdings.iter().copied().filter(&doomed).collect();
            holdings.retain(|holding| !doomed(holding));
            removed
        });
    }

    fn remove(&mut self, agent: Entity, take: impl FnOnce(&mut ThinVec<Holding>) -> Holdings) -> Holdings {
        let Some(holdings) = self.holdings.get_mut(&agent) else { return Holdings::new() };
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
            self.holdings.remove(&agent);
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
