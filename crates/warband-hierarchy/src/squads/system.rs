//! The squads' turn in the tick, and their saved state.

use warband_brain::Memory;
use warband_core::{Entity, Name, Schedule, Slot, Tick, parallel};
use warband_world::{Commit, ReferenceScan, Renumbering, System, SystemId, decode, encode};

use super::recruit_pool::RecruitPool;
use super::recruitment::Recruiter;
use super::shared_memory::MemoryExchanges;
use super::{SquadChange, SquadIntent, Squads};
use crate::{HierarchyReader, SquadCommit};

/// The fewest reviews, and the fewest owners that recruit, that are worth a thread.
const LEAST_REVIEWS: usize = 4;
const LEAST_RECRUITERS: usize = 4;

/// The changes to squads that were worked out in this tick.
#[derive(Default)]
pub struct SquadChanges {
    due: Vec<Slot>,
    shares: Vec<SquadThreadBuffer>,
    exchanges: MemoryExchanges,
}

#[derive(Default)]
struct SquadThreadBuffer {
    pool: RecruitPool,
    changes: Vec<SquadChange>,
    next_reviews: Vec<(Slot, Tick)>,
}

impl Squads {
    /// Schedules the reviews and memory exchanges of an entity whose kind has a `command`, unless it has them.
    fn start_commanding(&mut self, slot: Slot, entity: Entity, commit: &mut SquadCommit<'_>) {
        let Some(command) = self.commands.of(commit.entities.kind_id(slot)) else { return };
        if command.share.is_some() && self.schedule.exchanges.get(slot) == Schedule::NEVER {
            self.schedule.exchanges.set(slot, commit.now);
        }
        if self.schedule.reviews.get(slot) == Schedule::NEVER {
            // The game may spawn hundreds of factions at once, which must not all recruit in one tick.
            let first = Schedule::staggered(slot, commit.now, command.period.min(commit.rules().config.rate.0 / 2));
            self.schedule.reviews.set(slot, if entity.is_made() { commit.now } else { first });
            commit.membership.change_group(slot);
        }
    }

    /// Takes away the roles and targets that the specs no longer give out.
    fn drop_stale_assignment(&mut self, slot: Slot, member: Entity, commit: &mut SquadCommit<'_>) {
        let membership = &*commit.membership;
        let entities = commit.entities;
        let role = membership.role(member, entities);
        let assigned = membership.assigned(member, entities);
        let command = membership.owner_slot(slot).and_then(|owner| self.commands.of(entities.kind_id(owner)));
        let has_role = command.is_some_and(|command| command.roles.iter().any(|known| Some(known.name) == role));
        let has_targets = command.is_some_and(|command| command.targets.is_some());
        if role.is_some() && !has_role {
            self.apply(SquadChange::Role { member, role: Name::NONE }, commit);
        }
        if assigned.is_some() && !has_targets {
            self.apply(SquadChange::Target { member, target: Entity::NONE }, commit);
        }
    }

    /// Takes on what [`System::save`] wrote.
    pub fn restore(
        &mut self,
        saved: &[u8],
        renumbering: &Renumbering,
        commit: &mut SquadCommit<'_>,
    ) -> Result<(), String> {
        self.schedule = decode(saved)?;
        let entities = commit.entities;
        if self.schedule.reviews.slots().max(self.schedule.exchanges.slots()) > entities.roster().entities().len() {
            return Err("its reviews do not match the census".to_owned());
        }
        let requests = self.schedule.recruit_queues.values_mut().flat_map(|queue| &mut queue.requests);
        for ticket in requests.filter_map(|request| request.ticket.as_mut()) {
            ticket.channel = renumbering.channel(ticket.channel).unwrap_or(ticket.channel);
        }
        for (slot, entity) in entities.roster().iter() {
            self.start_commanding(slot, entity, commit);
            if let Some(command) = self.commands.of(entities.kind_id(slot)) {
                // The specs may have shortened these periods.
                self.schedule.reviews.hasten(slot, commit.now.saturating_add(command.period));
                if let Some(share) = &command.share {
                    self.schedule.exchanges.hasten(slot, commit.now.saturating_add(share.period));
                }
            }
            self.drop_stale_assignment(slot, entity, commit);
            if entity.is_made() && entities.kind(slot).tags.is_empty() {
                self.disband(entity, commit);
            }
        }
        Ok(())
    }

    /// Whether it has any work in a tick.
    pub fn is_active(&self) -> bool {
        !self.commands.is_empty() || !self.schedule.recruit_queues.is_empty()
    }

    /// Starts the reviews of a new commander, and gives a new squad its members.
    pub fn spawned(&mut self, slot: Slot, entity: Entity, commit: &mut SquadCommit<'_>) {
        self.start_commanding(slot, entity, commit);
        if entity.is_made() {
            self.fill_new_squad(slot, entity, commit);
        }
    }

    /// Gives the members of an entity that is leaving to its owner, and ends its orders.
    pub fn despawned(&mut self, slot: Slot, entity: Entity, commit: &mut SquadCommit<'_>) {
        self.remove_from_hierarchy(slot, entity, commit);
        self.schedule.reviews.set(slot, Schedule::NEVER);
        self.schedule.exchanges.set(slot, Schedule::NEVER);
    }

    /// Frees its buffers.
    pub fn shed(&mut self) {
        self.pending.shed();
    }

    /// Works out who tells whom what, and which members each owner gives to the squads that want them. This comes
    /// before the reviews, so that a new squad has its leader and roles before it thinks.
    pub fn recruit_all(
        &self,
        reader: &HierarchyReader<'_>,
        SquadChanges { due, shares, exchanges }: &mut SquadChanges,
    ) {
        self.schedule.exchanges.due(reader.now, due);
        due.iter().for_each(|&slot| self.plan_exchange(slot, reader, exchanges));
        let recruit_queues = self.schedule.recruit_queues.iter().filter(|(_, queue)| queue.due <= reader.now);
        due.clear();
        due.extend(recruit_queues.filter_map(|(&owner, _)| reader.entities.slot(owner)));
        parallel::map(due, LEAST_RECRUITERS, shares, |due, SquadThreadBuffer { pool, changes, .. }| {
            for owner in due.iter().map(|&slot| reader.entities.entity(slot)) {
                Recruiter::new(owner, &self.commands, reader, pool, changes)
                    .serve_queue(&self.schedule.recruit_queues[&owner]);
            }
        });
    }

    /// Works out the leaders, roles, targets, mergers and splits of the commanders whose review is due.
    pub fn review_all(&self, reader: &HierarchyReader<'_>, SquadChanges { due, shares, .. }: &mut SquadChanges) {
        self.schedule.reviews.due(reader.now, due);
        parallel::map(due, LEAST_REVIEWS, shares, |due, SquadThreadBuffer { changes, next_reviews, .. }| {
            next_reviews.extend(due.iter().map(|&slot| (slot, self.review(slot, reader, changes))));
        });
    }

    /// Passes on the knowledge that [`recruit_all`](Self::recruit_all) found to be due.
    pub fn share_knowledge(&mut self, changes: &mut SquadChanges, memory: &mut Memory, commit: &mut Commit<'_>) {
        self.exchange_memories(&mut changes.exchanges, memory, commit);
    }

    /// Makes the changes that were worked out.
    pub fn reorganise(&mut self, SquadChanges { shares, .. }: &mut SquadChanges, commit: &mut SquadCommit<'_>) {
        for (slot, next) in shares.iter_mut().flat_map(|share| share.next_reviews.drain(..)) {
            self.schedule.reviews.set(slot, next);
        }
        shares.iter_mut().flat_map(|share| share.changes.drain(..)).for_each(|change| self.apply(change, commit));
    }

    /// Takes a despawned target from a member, whose squad need not wait for its next review to give it another.
    pub fn drop_references(&mut self, slot: Slot, scan: &mut ReferenceScan<'_>, commit: &mut SquadCommit<'_>) {
        let member = commit.entities.entity(slot);
        if let Some(squad) = commit.membership.owner_slot(slot)
            && commit.membership.assigned(member, commit.entities).is_some_and(|target| scan.is_gone(target))
        {
            self.apply(SquadChange::Target { member, target: Entity::NONE }, commit);
            self.review_soon(squad, commit);
        }
    }

    /// Does what a handler asked for.
    pub fn apply_intent(&mut self, SquadIntent(change): SquadIntent, commit: &mut SquadCommit<'_>) {
        self.apply(change, commit);
    }
}

impl System for Squads {
    fn id(&self) -> SystemId {
        SystemId::Squads
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.schedule)
    }

    fn save_entity(&self, slot: Slot, entity: Entity) -> Vec<u8> {
        encode(&(
            self.schedule.reviews.get(slot),
            self.schedule.exchanges.get(slot),
            self.schedule.recruit_queues.get(&entity),
        ))
    }
}
