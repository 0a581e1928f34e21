//! Who holds how much of each resource.

use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;
use warband_core::{BySlot, Entity, Name, Slot, Tick};
use warband_world::Channel;

use crate::total::Total;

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
    /// A task of a goal. They are released when it is no longer pursued.
    Goal {
        /// The index of its channel.
        channel: u8,
        /// The task's key.
        key: u64,
    },
}

/// A slot or quantity: its owner and its name.
pub(crate) type Resource = (Entity, Name);

/// What an agent holds of one resource, for one purpose.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Holding {
    pub(crate) purpose: Purpose,
    pub(crate) resource: Resource,
    pub(crate) amount: f32,
    pub(crate) since: Tick,
}

type Holdings = SmallVec<[Holding; 1]>;

/// Every claim, by agent and by resource.
#[derive(Clone, Debug, Default)]
pub(crate) struct ClaimLedger {
    /// Each agent's, in order of purpose, so those of actions come first and those of goals last.
    holdings: BySlot<ThinVec<Holding>>,
    /// Each resource with each agent that holds some of it, and that agent's slot.
    claimants: BTreeMap<(Resource, Entity), Slot>,
    /// How much of each resource is held: all that orders hold, and each agent's [`own_share`].
    totals: HashMap<Resource, Total>,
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

    pub(crate) fn total(&self, resource: Resource) -> Total {
        self.totals.get(&resource).copied().unwrap_or_default()
    }

    /// How much of a resource is held, not counting what the actions and goals of the agent in a slot hold.
    #[inline]
    pub(crate) fn held_by_others(&self, resource: Resource, slot: impl FnOnce() -> Option<Slot>) -> Total {
        let Some(&total) = self.totals.get(&resource) else { return Total::default() };
        match slot().map_or(&[][..], |slot| self.of(slot)) {
            own if own.iter().any(|holding| holding.resource == resource) => total - own_share(own, resource),
            _ => total,
        }
    }

    /// How much of a resource a new claim for this purpose must fit beside.
    pub(crate) fn held_against(&self, resource: Resource, slot: Slot, purpose: Purpose) -> Total {
        let others = self.held_by_others(resource, || Some(slot));
        let replaced = sum(self.held_by(slot, purpose), resource);
        match purpose {
            Purpose::Action(_) => others + held_by_actions(self.of(slot), resource) - replaced,
            Purpose::Order(_) => self.total(resource) - replaced,
            Purpose::Goal { channel, .. } => others + held_by_goals(self.of(slot), resource, Some(channel)),
        }
    }

    /// Who holds an entity's resources, from the resource of this name on: its name, the agent and the agent's slot.
    pub(crate) fn claimants(&self, (owner, name): Resource) -> impl Iterator<Item = (Name, Entity, Slot)> + '_ {
        let from = self.claimants.range(((owner, name), Entity(0))..);
        from.take_while(move |((resource, _), _)| resource.0 == owner)
            .map(|(&((_, name), agent), &slot)| (name, agent, slot))
    }

    /// Adds holdings of one agent. Those of no amount are left out.
    pub(crate) fn add(&mut self, slot: Slot, agent: Entity, added: impl IntoIterator<Item = Holding>) {
        for holding in added.into_iter().filter(|it| it.amount > 0.0 && it.amount.is_finite()) {
            let holdings = &mut self.holdings[slot];
            if holdings.is_empty() {
                holdings.reserve_exact(1);
            }
            let before = own_share(holdings, holding.resource);
            let at = span(holdings, holding.purpose).end;
            holdings.insert(at, holding);
            self.claimants.insert((holding.resource, agent), slot);
            let total = self.totals.entry(holding.resource).or_default();
            *total = *total + holding.order_share() + own_share(holdings, holding.resource) - before;
        }
    }

    /// Removes what a holder holds, and gives it.
    pub(crate) fn release(&mut self, slot: Slot, holder: Holder) -> Holdings {
        self.release_if(slot, holder.agent, |holding| holding.purpose == holder.purpose)
    }

    /// Removes those of an agent's holdings that pass a test, and gives them.
    pub(crate) fn release_if(&mut self, slot: Slot, agent: Entity, is_released: impl Fn(&Holding) -> bool) -> Holdings {
        let mut removed = Holdings::new();
        let Some(holdings) = self.holdings.get_mut(slot) else { return removed };
        let mut next = 0;
        while let Some(&holding) = holdings.get(next) {
            if !is_released(&holding) {
                next += 1;
                continue;
            }
            let resource = holding.resource;
            let before = own_share(holdings, resource);
            removed.push(holdings.remove(next));
            if holdings.iter().all(|other| other.resource != resource) {
                self.claimants.remove(&(resource, agent));
            }
            let total = self.totals.entry(resource).or_default();
            *total = *total - holding.order_share() + own_share(holdings, resource) - before;
            if *total == Total::default() {
                self.totals.remove(&resource);
            }
        }
        if holdings.is_empty() {
            *holdings = ThinVec::new();
        }
        removed
    }
}

impl Holding {
    fn order_share(&self) -> Total {
        if matches!(self.purpose, Purpose::Order(_)) { Total::of(self.amount) } else { Total::default() }
    }

    fn goal_channel(&self) -> Option<u8> {
        if let Purpose::Goal { channel, .. } = self.purpose { Some(channel) } else { None }
    }
}

/// What an agent's actions and goals hold of a resource together. Actions draw on what its goals hold.
#[inline]
fn own_share(holdings: &[Holding], resource: Resource) -> Total {
    held_by_actions(holdings, resource).max(held_by_goals(holdings, resource, None))
}

fn held_by_actions(holdings: &[Holding], resource: Resource) -> Total {
    sum(holdings.iter().take_while(|it| matches!(it.purpose, Purpose::Action(_))), resource)
}

/// The tasks on one channel are rivals or sub-goals of each other, so only the largest of their claims counts.
fn held_by_goals(holdings: &[Holding], resource: Resource, except_channel: Option<u8>) -> Total {
    let of_goals = &holdings[holdings.partition_point(|it| it.goal_channel().is_none())..];
    let largest = |of_channel: &[Holding]| {
        let tasks = of_channel.chunk_by(|a, b| a.purpose == b.purpose);
        tasks.map(|task| sum(task, resource)).fold(Total::default(), Total::max)
    };
    let channels = of_goals.chunk_by(|a, b| a.goal_channel() == b.goal_channel());
    channels.filter(|of_channel| of_channel[0].goal_channel() != except_channel).map(largest).sum()
}

/// How much of a resource some holdings come to.
fn sum<'a>(holdings: impl IntoIterator<Item = &'a Holding>, resource: Resource) -> Total {
    holdings.into_iter().filter(|it| it.resource == resource).map(|it| Total::of(it.amount)).sum()
}

#[inline]
fn span(holdings: &[Holding], purpose: Purpose) -> Range<usize> {
    holdings.partition_point(|it| it.purpose < purpose)..holdings.partition_point(|it| it.purpose <= purpose)
}
