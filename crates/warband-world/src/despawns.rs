//! The despawns that the engine has yet to announce, and how a system removes its references to them.
//!
//! A despawn frees the entity's own state at once. What other agents hold about it is removed for all of a tick's
//! despawns together, before that tick reads anything. By then the game may have spawned the id again and told an agent
//! about the new entity, so each despawn records what came before it.

mod references;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Slot, Tick, Value};
use warband_expr::Context;

use self::references::IdFilter;
pub use self::references::{ReferenceIndex, ReferenceSummary};
use crate::{Entities, System, SystemId, decode, encode};

/// How many messages and stimuli were waiting for the next tick at some moment.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct QueueLengths {
    /// Messages.
    pub messages: usize,
    /// Noises and reports of damage.
    pub stimuli: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Despawn {
    /// How many unannounced despawns came before it.
    number: u64,
    queues: QueueLengths,
}

/// The system that holds despawns until they are announced.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Despawns {
    /// The latest despawn of each id.
    unannounced: BTreeMap<Entity, Despawn>,
    count: u64,
    /// The agents that were told ahead of the others, and how many despawns there had been by then.
    told_early: BTreeMap<Entity, u64>,
    /// Those that commanded the despawned.
    commanders: BTreeSet<Entity>,
    /// The despawned that may still be remembered as ghosts, each with the tick from which none can be.
    ghosts: BTreeMap<Entity, Tick>,
    /// Whether the id of one of those has been spawned since the last announcement.
    has_reused_ghost: bool,
    #[serde(skip)]
    ghost_expiries: BTreeSet<(Tick, Entity)>,
    #[serde(skip)]
    filter: IdFilter,
}

/// Whether the target or item of an action, a goal or an order has been despawned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TargetStatus {
    /// It has not.
    #[default]
    Valid,
    /// It has if it is absent. Only snapshots without the section `despawns` hold this, and restoring one settles it.
    Unchecked,
    /// It has.
    Gone,
}

impl TargetStatus {
    /// Whether it has been despawned.
    #[inline(always)]
    pub fn is_gone(self) -> bool {
        self == Self::Gone
    }
}

impl Despawns {
    /// Records a despawn. If any kind remembers ghosts, `ghost_until` is the tick from which none can remember this one.
    pub fn record(&mut self, entity: Entity, queues: QueueLengths, ghost_until: Option<Tick>) {
        self.unannounced.insert(entity, Despawn { number: self.count, queues });
        self.count = self.count.saturating_add(1);
        self.filter.insert(entity);
        if let Some(until) = ghost_until.filter(|_| entity.is_games()) {
            self.ghosts.insert(entity, until);
            self.ghost_expiries.insert((until, entity));
        }
    }

    /// Records that these commanded an entity that is being despawned.
    pub fn record_commanders(&mut self, commanders: impl Iterator<Item = Entity>) {
        self.commanders.extend(commanders);
    }

    /// Agents may have made new references to a ghost, so the reuse of its id is announced as another despawn.
    pub fn spawned(&mut self, entity: Entity, queues: QueueLengths, now: Tick) {
        while let Some(&(_, ghost)) = self.ghost_expiries.first().filter(|&&(until, _)| until <= now) {
            self.ghost_expiries.pop_first();
            self.ghosts.remove(&ghost);
        }
        if let Some(until) = self.ghosts.remove(&entity) {
            self.ghost_expiries.remove(&(until, entity));
            self.has_reused_ghost = true;
            self.record(entity, queues, None);
        }
    }

    /// Whether there is anything to announce.
    pub fn is_active(&self) -> bool {
        self.count > 0
    }

    /// Whether an id that may be remembered as a ghost has been spawned again.
    pub fn has_reused_ghost(&self) -> bool {
        self.has_reused_ghost
    }

    /// Those that commanded the despawned.
    pub fn commanders(&self) -> impl Iterator<Item = Entity> + '_ {
        self.commanders.iter().copied()
    }

    /// The slots that may refer to one of the despawned, in order.
    pub fn referrers<'a>(&'a self, index: &'a ReferenceIndex) -> impl Iterator<Item = Slot> + 'a {
        index.matching(&self.filter)
    }

    /// Whether an id has been despawned since the last announcement.
    #[inline]
    pub fn contains(&self, id: Entity) -> bool {
        self.get(id).is_some()
    }

    /// Whether an id in a queued message or stimulus is of a despawned entity. `was_queued` says whether the entry is
    /// within the lengths that the queues had at a despawn.
    pub fn is_gone(&self, id: Entity, entities: &Entities, was_queued: impl Fn(QueueLengths) -> bool) -> bool {
        self.get(id).is_some_and(|despawn| was_queued(despawn.queues) || entities.slot(id).is_none())
    }

    /// Begins to go through one agent's references.
    #[inline]
    pub fn scan<'a>(&'a self, agent: Entity, entities: &'a Entities) -> ReferenceScan<'a> {
        let told = self.told_early.get(&agent).copied().unwrap_or(0);
        ReferenceScan { despawns: self, entities, told, kept: ReferenceSummary::default() }
    }

    /// Records that an agent has been told of every despawn so far.
    pub fn mark_told(&mut self, agent: Entity) {
        self.told_early.insert(agent, self.count);
    }

    /// Records that everybody has.
    pub fn mark_announced(&mut self) {
        self.unannounced.clear();
        self.told_early.clear();
        self.commanders.clear();
        self.filter.clear();
        self.count = 0;
        self.has_reused_ghost = false;
    }

    /// Takes on what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), String> {
        *self = decode(saved)?;
        self.ghost_expiries = self.ghosts.iter().map(|(&ghost, &until)| (until, ghost)).collect();
        self.unannounced.keys().for_each(|&entity| self.filter.insert(entity));
        Ok(())
    }

    #[inline]
    fn get(&self, id: Entity) -> Option<&Despawn> {
        self.filter.may_contain(id).then(|| self.unannounced.get(&id))?
    }
}

impl System for Despawns {
    fn id(&self) -> SystemId {
        SystemId::Despawns
    }

    fn save(&self) -> Vec<u8> {
        encode(self)
    }
}

/// Goes through the ids that one agent holds. It says which are of despawned entities, and sums up the others.
pub struct ReferenceScan<'a> {
    despawns: &'a Despawns,
    entities: &'a Entities,
    /// How many of the despawns the agent had been told of before.
    told: u64,
    kept: ReferenceSummary,
}

impl ReferenceScan<'_> {
    /// Whether an id is of a despawned entity. If it is not, the agent counts as still holding it.
    #[inline(always)]
    pub fn is_gone(&mut self, id: Entity) -> bool {
        id != Entity::NONE && self.has_gone(id)
    }

    #[inline]
    fn has_gone(&mut self, id: Entity) -> bool {
        if !(id.is_games() || id.is_made()) {
            return id == Entity::GONE;
        }
        let despawn = self.despawns.get(id);
        let is_gone = despawn.is_some_and(|despawn| despawn.number >= self.told || self.entities.slot(id).is_none());
        if !is_gone {
            self.kept.insert(id);
        }
        is_gone
    }

    /// Whether a context's target or item is.
    #[inline]
    pub fn is_about_gone(&mut self, context: &Context) -> bool {
        self.is_gone(context.target) | self.is_gone(context.item)
    }

    /// Makes an id missing if it is. Gives whether it was.
    #[inline]
    pub fn clear(&mut self, id: &mut Entity) -> bool {
        self.is_gone(*id).then(|| *id = Entity::NONE).is_some()
    }

    /// The same for a context's target and item.
    #[inline]
    pub fn clear_context(&mut self, context: &mut Context) -> bool {
        self.clear(&mut context.target) | self.clear(&mut context.item)
    }

    /// The same for a value of any type.
    #[inline]
    pub fn clear_value(&mut self, value: &mut Value) -> bool {
        self.is_gone(value.id()).then(|| *value = Value::Missing).is_some()
    }

    /// Updates the status of something that is about these ids, and was begun on the first. Gives whether it has just
    /// become [`TargetStatus::Gone`].
    #[inline(always)]
    pub fn update(&mut self, status: &mut TargetStatus, ids: &[Entity]) -> bool {
        if status.is_gone() {
            return false;
        }
        let was_gone = *status == TargetStatus::Unchecked && self.entities.slot(ids[0]).is_none();
        let is_gone = was_gone || ids.iter().any(|&id| self.is_gone(id));
        *status = if is_gone { TargetStatus::Gone } else { TargetStatus::Valid };
        is_gone
    }

    /// The ids that the agent still holds.
    #[inline]
    pub fn finish(self) -> ReferenceSummary {
        self.kept
    }
}
