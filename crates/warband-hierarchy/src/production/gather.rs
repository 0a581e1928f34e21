//! The last part of a review: sharing the workers among resources and sources.

use smallvec::SmallVec;
use warband_core::{Entity, math};
use warband_expr::{Context, Contexts, Scope};

use super::economy::Banned;
use super::products::ResourceId;
use super::review::{EconomyDecision, EconomyReview};
use super::survey::{EconomyMember, Gathering};

/// A worker changes resource only if it is needed this many times as much for the other.
const HYSTERESIS: f32 = 2.0;
/// Seconds for which a worker stays with a resource, so that it brings something back.
const TENURE: f32 = 12.0;
/// A worker that has failed at this many sources lately is left alone until one of the failures is old.
const ATTEMPTS: usize = 4;
/// What every resource's demand counts as at least, so that workers spread evenly while nothing is needed.
const LEAST_DEMAND: f32 = 1e-3;

/// A source, and how many more workers it has room for.
#[derive(Clone, Copy)]
pub(super) struct OpenSource {
    resource: ResourceId,
    entity: Entity,
    room: u32,
}

/// How many workers each resource has.
type Headcounts = SmallVec<[u32; 8]>;

impl EconomyReview<'_> {
    pub(super) fn share_workers(&mut self) {
        if self.policy.is_worker.is_unused() {
            return;
        }
        self.list_sources();
        let mut counts: Headcounts = self.table.resources.iter().map(|_| 0).collect();
        let mut unplaced = SmallVec::<[usize; 32]>::new();
        for at in 0..self.scratch.members.len() {
            let member = self.scratch.members[at];
            match member.gathers.and_then(|it| self.find_source(&it)).filter(|&it| self.scratch.sources[it].room > 0) {
                _ if member.makes.is_some() => {}
                Some(source) => self.take_place(source, &mut counts),
                None if self.policy.is_worker[member.kind] => unplaced.push(at),
                None => {}
            }
        }
        let mut has_idle_workers = false;
        for at in unplaced {
            let old = self.scratch.members[at].gathers.take();
            if !self.is_full() && !self.place(at, &mut counts, 0.0) {
                has_idle_workers |= self.scratch.members[at].priority == 0.0;
                self.decisions.extend(old.map(|it| EconomyDecision::Withdraw(it.order)));
            }
        }
        self.move_a_worker(&mut counts);
        for (resource, account) in self.economy.accounts.iter_mut().enumerate() {
            let has_room = self.scratch.sources.iter().any(|source| source.resource == resource && source.room > 0);
            account.lacks_sources = !has_room && (counts[resource] == 0 || has_idle_workers);
        }
    }

    pub(super) fn list_sources(&mut self) {
        let (world, sources) = (self.reader.world, &mut self.scratch.sources);
        sources.clear();
        for resource in 0..self.table.resources.len() {
            let Some(rule) = self.policy.gathering(resource) else { continue };
            Contexts::with_spare(|listed| {
                rule.sources.iter().for_each(|fetch| fetch.run(world, &Scope::of(self.commander), listed));
                sources.extend(listed.iter().filter(|context| context.target != Entity::NONE).map(|context| {
                    let capacity = |capacity| world.number(capacity, &Scope::new(self.commander, context)) as u32;
                    OpenSource { resource, entity: context.target, room: rule.capacity.map_or(u32::MAX, capacity) }
                }));
            });
        }
        sources.sort_unstable_by_key(|source| (source.resource, source.entity, source.room));
        sources.dedup_by_key(|source| (source.resource, source.entity));
    }

    /// How many more workers the listed sources of a resource have room for.
    pub(super) fn room(&self, resource: ResourceId) -> u32 {
        self.scratch.sources.iter().filter(|it| it.resource == resource).fold(0, |sum, it| sum.saturating_add(it.room))
    }

    fn find_source(&self, gathering: &Gathering) -> Option<usize> {
        let key = (gathering.resource, gathering.source);
        self.scratch.sources.binary_search_by_key(&key, |source| (source.resource, source.entity)).ok()
    }

    fn take_place(&mut self, source: usize, counts: &mut Headcounts) {
        let source = &mut self.scratch.sources[source];
        source.room -= 1;
        counts[source.resource] += 1;
    }

    /// How much a resource needs its `nth` worker, counting from 0.
    fn need(&self, resource: ResourceId, nth: u32) -> f32 {
        math::max(self.economy.accounts[resource].demand, LEAST_DEMAND) / (nth as f32 + 0.5)
    }

    fn can_gather(&self, member: &EconomyMember, resource: ResourceId) -> bool {
        let kind = self.reader.world.entities.rules().kind(member.kind);
        (self.policy.gathering(resource))
            .is_some_and(|rule| kind.has_tag(rule.workers) && member.priority < self.reader.orders.priority(rule.order))
    }

    /// Sends a member to the nearest source with room, of the resource that needs it most and more than `least`.
    /// Gives whether there is one.
    fn place(&mut self, at: usize, counts: &mut Headcounts, least: f32) -> bool {
        let (world, member) = (self.reader.world, self.scratch.members[at]);
        let failed = |banned| match banned {
            Banned::Source { worker, source } if worker == member.entity => Some(source),
            _ => None,
        };
        let failed: SmallVec<[_; ATTEMPTS]> = self.economy.banned(self.now).filter_map(failed).collect();
        let need = |resource: ResourceId| self.need(resource, counts[resource]);
        let suits = |&resource: &ResourceId| need(resource) > least && self.can_gather(&member, resource);
        let mut resources: SmallVec<[_; 8]> = (0..counts.len()).filter(suits).collect();
        resources.sort_by(|&a, &b| need(b).total_cmp(&need(a)));
        let nearest = |resource: ResourceId| {
            let here = world.position_of(member.entity);
            let sources = self.scratch.sources.iter().enumerate();
            let open = sources.filter(|(_, it)| it.resource == resource && it.room > 0 && !failed.contains(&it.entity));
            open.min_by_key(|(_, it)| math::canonical(here.distance(world.position_of(it.entity))).to_bits())
        };
        let found = resources.into_iter().filter(|_| failed.len() < ATTEMPTS).find_map(nearest);
        let Some((source, &OpenSource { resource, entity, .. })) = found else { return false };
        let order = self.policy.gathering(resource).expect("it has sources").order;
        let context = Context { item: self.table.resources[resource].id(), ..entity.into() };
        self.decisions.push(EconomyDecision::Gather { worker: member.entity, order, context });
        self.take_place(source, counts);
        true
    }

    /// Takes the worker that has been longest with the resource that needs one least, if another needs it much more.
    fn move_a_worker(&mut self, counts: &mut Headcounts) {
        let settled = self.now.saturating_sub(self.reader.world.rate.ticks(TENURE));
        let members = self.scratch.members.iter().enumerate().filter(|(_, member)| member.makes.is_none());
        let spare = members.filter_map(|(at, member)| {
            let gathering = member.gathers.filter(|it| it.since < settled)?;
            Some((self.need(gathering.resource, counts[gathering.resource].checked_sub(1)?), gathering.since, at))
        });
        if let Some((need, _, at)) = spare.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))) {
            self.place(at, counts, need * HYSTERESIS);
        }
    }
}
