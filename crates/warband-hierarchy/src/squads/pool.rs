//! An owner's members as recruits: who can fill each post, who is near, and who has been taken.

use crate::HierarchyReader;
use warband_core::{Entity, Vec2};
use warband_expr::Scope;
use warband_space::{Found, Neighbours};
use warband_world::KindId;

use crate::doctrine::Doctrines;
use crate::membership::is_tagged;

/// Whom a list holds: those who can fill one post of a kind of squad, or with no post the squads of that kind.
pub(super) type Wanted = (KindId, Option<usize>);

/// Members are known by their ranks.
#[derive(Default)]
pub(super) struct Pool {
    owner: Entity,
    taken: Vec<bool>,
    /// The first `used` are of this owner. The rest keep their memory.
    lists: Vec<List>,
    used: usize,
    found: Vec<Found>,
}

#[derive(Default)]
struct List {
    wanted: Wanted,
    /// By rank. 0 for those who are not on the list.
    merits: Vec<f32>,
    /// How many on the list have not been taken.
    left: u32,
    index: Neighbours,
}

/// A member that could be taken.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) rank: usize,
    /// Its score, lessened by distance.
    pub(super) value: f32,
}

/// Where an entity is. Those that are nowhere count as being at the origin, as long as distance is no limit.
pub(super) fn whereabouts(entity: Entity, within: f32, reader: &HierarchyReader<'_>) -> Vec2 {
    let at = reader.position_of(entity);
    if at.is_missing() && within == f32::INFINITY { Vec2::ZERO } else { at }
}

impl Pool {
    pub(super) fn open(&mut self, owner: Entity, size: usize) {
        (self.owner, self.used) = (owner, 0);
        self.taken.clear();
        self.taken.resize(size, false);
    }

    /// The number of a list, which is made when it is first wanted.
    pub(super) fn list(&mut self, wanted: Wanted, doctrines: &Doctrines, reader: &HierarchyReader<'_>) -> usize {
        if let Some(known) = self.lists[..self.used].iter().position(|list| list.wanted == wanted) {
            return known;
        }
        let (entities, doctrine) = (reader.entities, doctrines.of(wanted.0));
        let post = doctrine.zip(wanted.1).map(|(doctrine, post)| &doctrine.posts[post]);
        let merit = |(&member, &is_taken): (&Entity, &bool)| match post {
            _ if is_taken => 0.0,
            Some(post) if is_tagged(member, post.tag, entities) => {
                post.score.map_or(1.0, |score| doctrines.score(score, reader, &Scope::of(member)))
            }
            Some(_) => 0.0,
            None => f32::from(entities.slot(member).is_some_and(|slot| entities.kind_id(slot) == wanted.0)),
        };
        self.lists.resize_with(self.lists.len().max(self.used + 1), List::default);
        let (list, members) = (&mut self.lists[self.used], reader.membership.members(self.owner, entities));
        list.wanted = wanted;
        list.merits.clear();
        list.merits.extend(members.iter().zip(&self.taken).map(merit));
        let within = doctrine.map_or(f32::INFINITY, |doctrine| doctrine.within);
        let listed = (0..).zip(members).zip(&list.merits).filter(|(_, merit)| **merit > 0.0);
        list.index.rebuild(listed.map(|((rank, &member), _)| (Entity(rank), whereabouts(member, within, reader), 1)));
        list.left = list.merits.iter().filter(|&&merit| merit > 0.0).count() as u32;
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
        self.is_free(rank) && self.lists[list].merits[rank] > 0.0
    }

    /// Marks a member as taken, or as free again.
    pub(super) fn set_taken(&mut self, rank: usize, is_taken: bool) {
        self.taken[rank] = is_taken;
        for list in self.lists[..self.used].iter_mut().filter(|list| list.merits[rank] > 0.0) {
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
    ) -> impl Iterator<Item = Candidate> {
        let (list, taken) = (&self.lists[list], &self.taken);
        let count = count.min(list.left as usize);
        let is_wanted = |id: Entity| !taken[id.index()] && suits(id.index());
        list.index.nearest(centre, within, count, 1, |it| is_wanted(it.id), &mut self.found);
        self.found.iter().map(|found| {
            let rank = found.id.index();
            Candidate { rank, value: list.merits[rank] / (1.0 + found.distance_squared.sqrt()) }
        })
    }
}
