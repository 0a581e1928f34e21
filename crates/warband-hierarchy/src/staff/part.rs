//! The staff's turn in the tick, and its saved state.

use warband_behavior::{Census, Event, Intents, Numbered, Part, Phase, Post, Renumbering, Stopped, decode, encode};
use warband_core::{Entity, Schedule, Slot, Tick, parallel};
use warband_expr::{Reader, Source};

use super::briefing::Briefings;
use super::muster::Drafter;
use super::pool::Pool;
use super::{Move, Staff};
use crate::{Membership, Orders};

/// The fewest reviews, and the fewest drafts, that are worth a thread.
const LEAST_REVIEWS: usize = 32;
const LEAST_DRAFTS: usize = 4;

#[derive(Default)]
pub(super) struct Work {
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

impl Staff {
    /// Gives an entity of a kind that has a `command` what it lacks of one.
    fn commission(&mut self, slot: Slot, entity: Entity, post: &mut Post<'_>) {
        let Some(doctrine) = self.doctrines.of(post.census.kind_id(slot)) else { return };
        if doctrine.share.is_some() && self.agenda.briefings.get(slot) == Schedule::NEVER {
            self.agenda.briefings.set(slot, post.now);
        }
        if self.agenda.reviews.get(slot) == Schedule::NEVER {
            // The game may spawn hundreds of factions at once, which must not all recruit in one tick.
            let first = Schedule::staggered(slot, post.now, doctrine.period.min(post.rules().config.rate.0 / 2));
            self.agenda.reviews.set(slot, if entity.is_made() { post.now } else { first });
            post.with(|tree: &mut Membership, _| _ = tree.regroup(slot));
        }
    }

    /// Takes away the roles and targets that the specs no longer give out.
    fn demote(&mut self, slot: Slot, member: Entity, post: &mut Post<'_>) {
        let (tree, census) = (post.get::<Membership>(), post.census);
        let (role, assigned) = (tree.role(member, census), tree.assigned(member, census));
        let doctrine = tree.owner_slot(slot).and_then(|owner| self.doctrines.of(census.kind_id(owner)));
        let has_role = doctrine.is_some_and(|doctrine| doctrine.roles.iter().any(|known| Some(known.name) == role));
        let has_targets = doctrine.is_some_and(|doctrine| doctrine.targets.is_some());
        if role.is_some() && !has_role {
            self.apply(Move::Role { member, role: Entity::NONE }, post);
        }
        if assigned.is_some() && !has_targets {
            self.apply(Move::Target { member, target: Entity::NONE }, post);
        }
    }
}

impl Numbered for Staff {
    const NAME: &'static str = "staff";
    const SOURCE: u8 = Orders::SOURCE + 1;
}

impl Source for Staff {}

impl Part for Staff {
    fn save(&self) -> Vec<u8> {
        encode(&self.agenda)
    }

    fn restore(&mut self, saved: &[u8], renumbering: &Renumbering, post: &mut Post<'_>) -> Result<(), String> {
        self.agenda = decode(saved)?;
        let census = post.census;
        if self.agenda.reviews.slots().max(self.agenda.briefings.slots()) > census.roster().entities().len() {
            return Err("its reviews do not match the census".to_owned());
        }
        let requests = self.agenda.drafts.values_mut().flat_map(|draft| &mut draft.requests);
        for ticket in requests.filter_map(|request| request.ticket.as_mut()) {
            ticket.channel = renumbering.channel(ticket.channel).unwrap_or(ticket.channel);
        }
        for (slot, entity) in census.roster().iter() {
            self.commission(slot, entity, post);
            self.demote(slot, entity, post);
            if entity.is_made() && census.kind(slot).tags.is_empty() {
                self.disband(entity, post);
            }
        }
        Ok(())
    }

    fn save_one(&self, slot: Slot, entity: Entity) -> Vec<u8> {
        encode(&(self.agenda.reviews.get(slot), self.agenda.briefings.get(slot), self.agenda.drafts.get(&entity)))
    }

    fn is_active(&self) -> bool {
        !self.doctrines.is_empty() || !self.agenda.drafts.is_empty()
    }

    fn spawned(&mut self, slot: Slot, entity: Entity, post: &mut Post<'_>) {
        self.commission(slot, entity, post);
        if entity.is_made() {
            self.christen(slot, entity, post);
        }
    }

    fn despawned(&mut self, slot: Slot, entity: Entity, post: &mut Post<'_>) {
        self.strike_off(slot, entity, post);
        self.agenda.reviews.set(slot, Schedule::NEVER);
        self.agenda.briefings.set(slot, Schedule::NEVER);
    }

    fn shed(&mut self) {
        (self.newborn, self.work) = Default::default();
    }

    // Drafts come first, so that a new squad has its leader and roles before it thinks.
    fn study(&self, phase: Phase<'_>, reader: &Reader<'_>) {
        let (census, Work { due, shares, briefings }) = (Census::of(reader), &mut *self.work.lock());
        match phase {
            Phase::Observe => {
                self.agenda.briefings.due(reader.now, due);
                due.iter().for_each(|&slot| self.plan_briefing(slot, reader, briefings));
                let drafts = self.agenda.drafts.iter().filter(|(_, draft)| draft.due <= reader.now);
                due.clear();
                due.extend(drafts.filter_map(|(&owner, _)| census.slot(owner)));
                parallel::map(due, LEAST_DRAFTS, shares, |due, Share { pool, moves, .. }| {
                    for owner in due.iter().map(|&slot| census.entity(slot)) {
                        Drafter::new(owner, &self.doctrines, reader, pool, moves).draft(&self.agenda.drafts[&owner]);
                    }
                });
            }
            Phase::Orient => {
                self.agenda.reviews.due(reader.now, due);
                parallel::map(due, LEAST_REVIEWS, shares, |due, Share { moves, next_reviews, .. }| {
                    next_reviews.extend(due.iter().map(|&slot| (slot, self.review(slot, reader, moves))));
                });
            }
            _ => {}
        }
    }

    fn commit(&mut self, _: Phase<'_>, post: &mut Post<'_>) {
        let mut work = std::mem::take(self.work.get_mut());
        let Work { shares, briefings, .. } = &mut work;
        self.brief(briefings, post);
        for (slot, next) in shares.iter_mut().flat_map(|share| share.next_reviews.drain(..)) {
            self.agenda.reviews.set(slot, next);
        }
        shares.iter_mut().flat_map(|share| share.moves.drain(..)).for_each(|change| self.apply(change, post));
        *self.work.get_mut() = work;
    }

    /// A member whose target has gone need not wait for the next review to get another.
    fn hear(&mut self, events: &[Event], post: &mut Post<'_>) {
        if !self.doctrines.has_targets() {
            return;
        }
        let (tree, census) = (post.get::<Membership>(), post.census);
        for event in events {
            let Event::Stopped(Stopped { agent, context, .. }) = event else { continue };
            if tree.assigned(*agent, census) == Some(context.target)
                && census.slot(context.target).is_none()
                && let Some(squad) = census.slot(*agent).and_then(|slot| tree.owner_slot(slot))
            {
                self.review_soon(squad, post);
            }
        }
    }

    fn obey(&mut self, intents: &mut Intents, post: &mut Post<'_>) {
        intents.list().drain(..).for_each(|change| self.apply(change, post));
    }
}
