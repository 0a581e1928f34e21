//! The staff's turn in the tick, and its saved state.

use super::SquadIntent;
use crate::HierarchyReader;
use crate::SquadCommit;
use warband_brain::Memory;
use warband_core::{Entity, Name, Schedule, Slot, Tick, parallel};
use warband_world::{Commit, Event, Renumbering, Stopped, System, SystemId, decode, encode};

use super::briefing::Briefings;
use super::pool::Pool;
use super::recruitment::Drafter;
use super::{Move, Squads};

/// The fewest reviews, and the fewest drafts, that are worth a thread.
const LEAST_REVIEWS: usize = 32;
const LEAST_DRAFTS: usize = 4;

/// The changes to squads that were worked out in this tick.
#[derive(Default)]
pub struct SquadChanges {
    due: Vec<Slot>,
    shares: Vec<Share>,
    briefings: Briefings,
}

#[derive(Default)]
struct Share {
    pool: Pool,
    moves: Vec<Move>,
    next_reviews: Vec<(Slot, Tick)>,
}

impl Squads {
    /// Gives an entity of a kind that has a `command` what it lacks of one.
    fn commission(&mut self, slot: Slot, entity: Entity, commit: &mut SquadCommit<'_>) {
        let Some(doctrine) = self.doctrines.of(commit.entities.kind_id(slot)) else { return };
        if doctrine.share.is_some() && self.agenda.briefings.get(slot) == Schedule::NEVER {
            self.agenda.briefings.set(slot, commit.now);
        }
        if self.agenda.reviews.get(slot) == Schedule::NEVER {
            // The game may spawn hundreds of factions at once, which must not all recruit in one tick.
            let first = Schedule::staggered(slot, commit.now, doctrine.period.min(commit.rules().config.rate.0 / 2));
            self.agenda.reviews.set(slot, if entity.is_made() { commit.now } else { first });
            commit.membership.regroup(slot);
        }
    }

    /// Takes away the roles and targets that the specs no longer give out.
    fn demote(&mut self, slot: Slot, member: Entity, commit: &mut SquadCommit<'_>) {
        let (tree, entities) = (&*commit.membership, commit.entities);
        let (role, assigned) = (tree.role(member, entities), tree.assigned(member, entities));
        let doctrine = tree.owner_slot(slot).and_then(|owner| self.doctrines.of(entities.kind_id(owner)));
        let has_role = doctrine.is_some_and(|doctrine| doctrine.roles.iter().any(|known| Some(known.name) == role));
        let has_targets = doctrine.is_some_and(|doctrine| doctrine.targets.is_some());
        if role.is_some() && !has_role {
            self.apply(Move::Role { member, role: Name::NONE }, commit);
        }
        if assigned.is_some() && !has_targets {
            self.apply(Move::Target { member, target: Entity::NONE }, commit);
        }
    }
}

impl Squads {
    /// Takes on what [`System::save`] wrote.
    pub fn restore(
        &mut self,
        saved: &[u8],
        renumbering: &Renumbering,
        commit: &mut SquadCommit<'_>,
    ) -> Result<(), String> {
        self.agenda = decode(saved)?;
        let entities = commit.entities;
        if self.agenda.reviews.slots().max(self.agenda.briefings.slots()) > entities.roster().entities().len() {
            return Err("its reviews do not match the census".to_owned());
        }
        let requests = self.agenda.drafts.values_mut().flat_map(|draft| &mut draft.requests);
        for ticket in requests.filter_map(|request| request.ticket.as_mut()) {
            ticket.channel = renumbering.channel(ticket.channel).unwrap_or(ticket.channel);
        }
        for (slot, entity) in entities.roster().iter() {
            self.commission(slot, entity, commit);
            self.demote(slot, entity, commit);
            if entity.is_made() && entities.kind(slot).tags.is_empty() {
                self.disband(entity, commit);
            }
        }
        Ok(())
    }

    /// Whether it has any work in a tick.
    pub fn is_active(&self) -> bool {
        !self.doctrines.is_empty() || !self.agenda.drafts.is_empty()
    }

    /// Starts the reviews of a new commander, and gives a new squad its members.
    pub fn spawned(&mut self, slot: Slot, entity: Entity, commit: &mut SquadCommit<'_>) {
        self.commission(slot, entity, commit);
        if entity.is_made() {
            self.christen(slot, entity, commit);
        }
    }

    /// Gives the members of an entity that is leaving to its owner, and ends its orders.
    pub fn despawned(&mut self, slot: Slot, entity: Entity, commit: &mut SquadCommit<'_>) {
        self.strike_off(slot, entity, commit);
        self.agenda.reviews.set(slot, Schedule::NEVER);
        self.agenda.briefings.set(slot, Schedule::NEVER);
    }

    /// Frees its buffers.
    pub fn shed(&mut self) {
        self.newborn.shed();
    }

    /// Works out who tells whom what, and which members each owner gives to the squads that want them. This comes
    /// before the reviews, so that a new squad has its leader and roles before it thinks.
    pub fn recruit_all(
        &self,
        reader: &HierarchyReader<'_>,
        SquadChanges { due, shares, briefings }: &mut SquadChanges,
    ) {
        self.agenda.briefings.due(reader.now, due);
        due.iter().for_each(|&slot| self.plan_briefing(slot, reader, briefings));
        let drafts = self.agenda.drafts.iter().filter(|(_, draft)| draft.due <= reader.now);
        due.clear();
        due.extend(drafts.filter_map(|(&owner, _)| reader.entities.slot(owner)));
        parallel::map(due, LEAST_DRAFTS, shares, |due, Share { pool, moves, .. }| {
            for owner in due.iter().map(|&slot| reader.entities.entity(slot)) {
                Drafter::new(owner, &self.doctrines, reader, pool, moves).draft(&self.agenda.drafts[&owner]);
            }
        });
    }

    /// Works out the leaders, roles, targets, mergers and splits of the commanders whose review is due.
    pub fn review_all(&self, reader: &HierarchyReader<'_>, SquadChanges { due, shares, .. }: &mut SquadChanges) {
        self.agenda.reviews.due(reader.now, due);
        parallel::map(due, LEAST_REVIEWS, shares, |due, Share { moves, next_reviews, .. }| {
            next_reviews.extend(due.iter().map(|&slot| (slot, self.review(slot, reader, moves))));
        });
    }

    /// Passes on the knowledge that [`recruit_all`](Self::recruit_all) found to be due.
    pub fn share_knowledge(&mut self, changes: &mut SquadChanges, memory: &mut Memory, commit: &Commit<'_>) {
        self.brief(&mut changes.briefings, memory, commit);
    }

    /// Makes the changes that were worked out.
    pub fn reorganise(&mut self, SquadChanges { shares, .. }: &mut SquadChanges, commit: &mut SquadCommit<'_>) {
        for (slot, next) in shares.iter_mut().flat_map(|share| share.next_reviews.drain(..)) {
            self.agenda.reviews.set(slot, next);
        }
        shares.iter_mut().flat_map(|share| share.moves.drain(..)).for_each(|change| self.apply(change, commit));
    }

    /// A member whose target has gone need not wait for the next review to get another.
    pub fn hear(&mut self, events: &[Event], commit: &mut SquadCommit<'_>) {
        if !self.doctrines.has_targets() {
            return;
        }
        let (tree, entities) = (&*commit.membership, commit.entities);
        for event in events {
            let Event::Stopped(Stopped { agent, context, .. }) = event else { continue };
            if tree.assigned(*agent, entities) == Some(context.target)
                && entities.slot(context.target).is_none()
                && let Some(squad) = entities.slot(*agent).and_then(|slot| tree.owner_slot(slot))
            {
                self.review_soon(squad, commit);
            }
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
        encode(&self.agenda)
    }

    fn save_entity(&self, slot: Slot, entity: Entity) -> Vec<u8> {
        encode(&(self.agenda.reviews.get(slot), self.agenda.briefings.get(slot), self.agenda.drafts.get(&entity)))
    }
}
