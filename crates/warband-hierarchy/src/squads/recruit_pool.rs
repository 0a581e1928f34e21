//! An owner's members as recruits: who fits each line of a composition, who is near, and who has been taken.

use warband_core::{Entity, Footprint, Vec2, math};
use warband_expr::Scope;
use warband_space::{Found, Neighbours};
use warband_world::KindId;

use crate::HierarchyReader;
use crate::command::CommandRulesByKind;
use crate::membership::is_tagged;

/// Whom a list holds: those who fit one line of a kind of squad's composition or, with no line, the squads of that kind.
pub(super) type RecruitListKey = (KindId, Option<usize>);

/// One owner's members, each known by its rank.
#[derive(Default)]
pub(super) struct RecruitPool {
    owner: Entity,
    taken: Vec<bool>,
    /// The first `used` are of this owner. The rest keep their memory.
    lists: Vec<RecruitList>,
    used: usize,
    found: Vec<Found>,
}

#[derive(Default)]
struct RecruitList {
    wanted: RecruitListKey,
    /// By rank. 0 for those who are not on the list.
    scores: Vec<f32>,
    /// How many on the list have not been taken.
    left: u32,
    index: Neighbours,
    /// By rank, and empty if the game has no footprints.
    footprints: Vec<Footprint>,
    /// The furthest that any of those reaches from its middle.
    max_radius: f32,
}

/// A member that could be taken.
#[derive(Clone, Copy)]
pub(super) struct RecruitCandidate {
    pub(super) rank: usize,
    /// Its score, lessened by distance.
    pub(super) value: f32,
}

/// Where an entity is. Those that are nowhere count as being at the origin, as long as distance is no limit.
pub(super) fn recruiting_position(entity: Entity, within: f32, reader: &HierarchyReader<'_>) -> Vec2 {
    let at = reader.position_of(entity);
    if at.is_missing() && within == f32::INFINITY { Vec2::ZERO } else { at }
}

impl RecruitPool {
    pub(super) fn open(&mut self, owner: Entity, size: usize) {
        (self.owner, self.used) = (owner, 0);
        self.taken.clear();
        self.taken.resize(size, false);
    }

    /// The number of a list, which is made when it is first wanted.
    pub(super) fn list(
        &mut self,
        wanted: RecruitListKey,
        commands: &CommandRulesByKind,
        reader: &HierarchyReader<'_>,
    ) -> usize {
        if let Some(known) = self.lists[..self.used].iter().position(|list| list.wanted == wanted) {
            return known;
        }
        let entities = reader.entities;
        let command = commands.of(wanted.0);
        let line = command.zip(wanted.1).map(|(command, line)| &command.composition[line]);
        let score = |(&member, &is_taken): (&Entity, &bool)| match line {
            _ if is_taken => 0.0,
            Some(line) if is_tagged(member, line.tag, entities) => {
                line.score.map_or(1.0, |score| commands.score(score, reader, &Scope::of(member)))
            }
            Some(_) => 0.0,
            None => f32::from(entities.slot(member).is_some_and(|slot| entities.kind_id(slot) == wanted.0)),
        };
        self.lists.resize_with(self.lists.len().max(self.used + 1), RecruitList::default);
        let list = &mut self.lists[self.used];
        let members = reader.membership.members(self.owner, entities);
        list.wanted = wanted;
        list.scores.clear();
        list.scores.extend(members.iter().zip(&self.taken).map(score));
        let within = command.map_or(f32::INFINITY, |command| command.within(reader));
        let listed = (0..).zip(members).zip(&list.scores).filter(|(_, score)| **score > 0.0);
        list.index
            .rebuild(listed.map(|((rank, &member), _)| (Entity(rank), recruiting_position(member, within, reader), 1)));
        list.footprints.clear();
        if reader.footprint.is_some() {
            let footprint = |&member| reader.footprint_at(member, recruiting_position(member, within, reader));
            list.footprints.extend(members.iter().map(footprint));
        }
        list.max_radius = list.footprints.iter().map(|it| it.half_size.length()).fold(0.0, math::max);
        list.left = list.scores.iter().filter(|&&score| score > 0.0).count() as u32;
        self.used += 1;
        self.used - 1
    }

    pub(super) fn left(&self, list: usize) -> u32 {
        self.lists[list].left
    }

    pub(super) fn is_free(&self, rank: usize) -> bool {
        !self.taken[rank]
    }

    pub(super) fn is_on(&self, list: usize, rank: usize) -> bool {
        self.is_free(rank) && self.lists[list].scores[rank] > 0.0
    }

    /// Marks a member as taken, or as free again.
    pub(super) fn set_taken(&mut self, rank: usize, is_taken: bool) {
        self.taken[rank] = is_taken;
        for list in self.lists[..self.used].iter_mut().filter(|list| list.scores[rank] > 0.0) {
            list.left = if is_taken { list.left - 1 } else { list.left + 1 };
        }
    }

    /// Up to `count` of a list's free members that `suit`, nearest first.
    pub(super) fn nearest(
        &mut self,
        list: usize,
        (centre, within): (Vec2, f32),
        count: usize,
        suits: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = RecruitCandidate> {
        let list = &self.lists[list];
        let taken = &self.taken;
        let count = count.min(list.left as usize);
        let is_wanted = |id: Entity| !taken[id.index()] && suits(id.index());
        let to_edge = move |id: Entity| list.footprints.get(id.index()).map(|footprint| footprint.distance(centre));
        let passes = |id| is_wanted(id) && to_edge(id).is_none_or(|distance| distance <= within);
        list.index.nearest(centre, within + list.max_radius, count, 1, |it| passes(it.id), &mut self.found);
        self.found.iter().map(move |found| {
            let rank = found.id.index();
            let distance = to_edge(found.id).unwrap_or_else(|| found.distance_squared.sqrt());
            RecruitCandidate { rank, value: list.scores[rank] / (1.0 + distance) }
        })
    }
}
