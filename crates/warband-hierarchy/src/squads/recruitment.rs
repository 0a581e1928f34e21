//! Finds, among one owner's members, those that squads have asked for and those that make new squads.

use crate::HierarchyReader;
use crate::SquadCommit;
use warband_world::{KindId, Status};

use hashbrown::HashSet;
use smallvec::SmallVec;
use warband_core::{AUCTION_ROUNDS, Auction, Entity, Name, Random, Vec2};
use warband_expr::Scope;

use super::pool::{Candidate, Pool, whereabouts};
use super::{Cursor, Draft, Move, Need, Requisition, Squads};
use crate::doctrine::{Doctrine, Doctrines};

/// However few members an owner has, it deals with this many requests in a tick.
const LEAST_REQUESTS: usize = 512;
/// However few members an owner has, it may look at this many recruits in a tick.
const LEAST_BUDGET: usize = 1024;
/// The part of its members that a larger owner may look at, or hear requests from, in a tick.
const BUDGET_SHARE: usize = 16;

/// How many candidates are weighed for each place.
const CHOICE: usize = 3;
const TIE_BREAK: u64 = Name::new("muster").key();

/// Changes that have been worked out from the world, for [`Staff::carry_out`].
#[derive(Debug, Default)]
pub struct Recruitment(pub(super) Vec<Move>);

impl Squads {
    /// Looks among an owner's members for a squad of a kind, near a place or anywhere.
    pub fn find_squad(
        &self,
        owner: Entity,
        kind: KindId,
        near: Option<Vec2>,
        reader: &HierarchyReader<'_>,
    ) -> Recruitment {
        let name = reader.entities.rules().kind(kind).tags.first().copied().unwrap_or_default();
        self.find(Some(owner), Need::Squad(name, near), reader)
    }

    /// Looks for the members that a squad lacks.
    pub fn find_reinforcements(&self, squad: Entity, reader: &HierarchyReader<'_>) -> Recruitment {
        self.find(self.supplier(squad, reader), Need::Members(squad), reader)
    }

    /// Makes the changes. Gives the squad that was formed, or the members that were found.
    pub fn carry_out(&mut self, recruitment: Recruitment, commit: &mut SquadCommit<'_>) -> Vec<Entity> {
        let mut found = Vec::new();
        for change in recruitment.0 {
            match change {
                Move::Form { .. } => found.push(Entity::made(self.agenda.made)),
                Move::Reinforce { member, .. } => found.push(member),
                _ => {}
            }
            self.apply(change, commit);
        }
        found
    }

    /// The nearest superior that has members of a tag which a squad lacks.
    pub(super) fn supplier(&self, squad: Entity, reader: &HierarchyReader<'_>) -> Option<Entity> {
        let (tree, entities) = (reader.membership, reader.entities);
        let doctrine = self.doctrines.of(entities.kind_id(entities.slot(squad)?))?;
        let gaps = gaps(squad, doctrine, reader);
        let lacking = || doctrine.posts.iter().zip(&gaps).filter(|(_, gap)| **gap > 0);
        lacking().next()?;
        tree.superiors(squad, entities).find(|&it| lacking().any(|(post, _)| tree.count(it, post.tag, entities) > 0))
    }

    fn find(&self, owner: Option<Entity>, need: Need, reader: &HierarchyReader<'_>) -> Recruitment {
        let (mut pool, mut moves) = (Pool::default(), Vec::new());
        if let Some(owner) = owner {
            let requisition = Requisition { need, weight: 1.0, ticket: None };
            Drafter::new(owner, &self.doctrines, reader, &mut pool, &mut moves).serve(&[requisition]);
        }
        Recruitment(moves)
    }
}

/// How many members each of a squad's posts lacks.
fn gaps(squad: Entity, doctrine: &Doctrine, reader: &HierarchyReader<'_>) -> SmallVec<[u32; 4]> {
    let entities = reader.entities;
    let mut spare = SmallVec::<[_; 8]>::from_slice(reader.membership.kinds(squad, entities));
    let gap = |post: &crate::doctrine::Post| {
        let suited = spare.iter_mut().filter(|(kind, _)| entities.rules().kind(*kind).has_tag(post.tag));
        suited.fold(post.count, |gap, (_, spare)| {
            let filled = gap.min(*spare);
            *spare -= filled;
            gap - filled
        })
    };
    doctrine.posts.iter().map(gap).collect()
}

/// One owner's draft in one tick. No other draws on the same members.
pub(super) struct Drafter<'a> {
    owner: Entity,
    members: &'a [Entity],
    doctrines: &'a Doctrines,
    reader: &'a HierarchyReader<'a>,
    pool: &'a mut Pool,
    moves: &'a mut Vec<Move>,
    /// The squads that it has given members, and the kinds of those that it has formed.
    reinforced: HashSet<Entity>,
    formed: Vec<KindId>,
}

/// One post of a squad that wants members.
struct Vacancy {
    request: usize,
    squad: Entity,
    list: usize,
    area: (Vec2, f32),
    gap: u32,
}

impl<'a> Drafter<'a> {
    pub(super) fn new(
        owner: Entity,
        doctrines: &'a Doctrines,
        reader: &'a HierarchyReader<'a>,
        pool: &'a mut Pool,
        moves: &'a mut Vec<Move>,
    ) -> Self {
        let members = reader.membership.members(owner, reader.entities);
        pool.open(owner, members.len());
        Self { owner, members, doctrines, reader, pool, moves, reinforced: HashSet::new(), formed: Vec::new() }
    }

    pub(super) fn draft(&mut self, draft: &Draft) {
        let served = draft.requests.len().min(LEAST_REQUESTS.max(self.members.len() / BUDGET_SHARE));
        self.serve(&draft.requests[..served]);
        let raising = draft.raising.and_then(|cursor| self.raise(cursor));
        self.moves.push(Move::Drafted { owner: self.owner, served, raising });
    }

    fn serve(&mut self, requests: &[Requisition]) {
        let mut is_met = self.reinforce(requests);
        let mut auction = Auction::default();
        requests.iter().enumerate().for_each(|(at, request)| auction.bid(request.weight, self.luck(at as u64), at));
        for at in auction.close_round() {
            match requests[at].need {
                Need::Squad(kind, near) => is_met[at] = self.recruit(kind, near).is_some(),
                Need::Merger(squad) => is_met[at] = self.merge(squad).is_some(),
                Need::Members(_) => {}
            }
        }
        let finish = |(request, is_met): (&Requisition, bool)| {
            Some(Move::Finish(request.ticket?, if is_met { Status::Done } else { Status::Failed }))
        };
        self.moves.extend(requests.iter().zip(is_met).filter_map(finish));
    }

    /// Gives members to the squads that bid highest for them. Gives whether each request got any.
    fn reinforce(&mut self, requests: &[Requisition]) -> Vec<bool> {
        let (mut vacancies, mut is_met) = (self.vacancies(requests), vec![false; requests.len()]);
        let mut auction = Auction::default();
        for _ in 0..AUCTION_ROUNDS {
            for (at, vacancy) in vacancies.iter().enumerate().filter(|(_, vacancy)| vacancy.gap > 0) {
                let (weight, luck) = (requests[vacancy.request].weight, self.luck(vacancy.squad.0));
                let found = self.pool.nearest(vacancy.list, vacancy.area, vacancy.gap as usize * CHOICE, |_| true);
                found.for_each(|it| auction.bid(it.value * weight, luck, (at, it.rank)));
            }

            let mut has_lost = vec![false; vacancies.len()];
            for (at, rank) in auction.close_round() {
                let vacancy = &mut vacancies[at];
                has_lost[at] |= !self.pool.is_free(rank);
                if vacancy.gap > 0 && self.pool.is_free(rank) {
                    self.pool.set_taken(rank, true);
                    (vacancy.gap, is_met[vacancy.request]) = (vacancy.gap - 1, true);
                    self.reinforced.insert(vacancy.squad);
                    self.moves.push(Move::Reinforce { squad: vacancy.squad, member: self.members[rank] });
                }
            }
            let mut has_lost = has_lost.into_iter();
            vacancies.retain(|_| has_lost.next() == Some(true));
        }
        is_met
    }

    fn vacancies(&mut self, requests: &[Requisition]) -> Vec<Vacancy> {
        let (tree, entities) = (self.reader.membership, self.reader.entities);
        let (mut vacancies, mut seen) = (Vec::new(), HashSet::new());
        // A squad that has asked twice is served once, for the call that waits if there is one.
        let calls_first = [true, false].into_iter().flat_map(|waits| {
            requests.iter().enumerate().filter(move |(_, request)| request.ticket.is_some() == waits)
        });
        for (request, requisition) in calls_first {
            let Need::Members(squad) = requisition.need else { continue };
            let Some((kind, doctrine)) = self.doctrine_of(squad) else { continue };
            if !(tree.commands(self.owner, squad, entities) && seen.insert(squad)) {
                continue;
            }
            let area = (whereabouts(squad, doctrine.within, self.reader), doctrine.within);
            for (post, gap) in gaps(squad, doctrine, self.reader).into_iter().enumerate().filter(|&(_, gap)| gap > 0) {
                let list = self.pool.list((kind, Some(post)), self.doctrines, self.reader);
                vacancies.push(Vacancy { request, squad, list, area, gap });
            }
        }
        vacancies
    }

    /// Has a squad join the nearest of its kind that has room. Each takes part in one merger a tick.
    fn merge(&mut self, squad: Entity) -> Option<()> {
        let (tree, entities, members) = (self.reader.membership, self.reader.entities, self.members);
        let (kind, doctrine) = self.doctrine_of(squad)?;
        let rank =
            Some(tree.rank_under(self.owner, squad, entities)? as usize).filter(|&rank| self.pool.is_free(rank))?;
        let size = |it| tree.members(it, entities).len();
        let is_as_it_was = |rank: usize| !self.reinforced.contains(&members[rank]);
        is_as_it_was(rank).then_some(())?;
        let has_room =
            |other| other != rank && is_as_it_was(other) && size(members[other]) + size(squad) <= doctrine.room;
        let list = self.pool.list((kind, None), self.doctrines, self.reader);
        let area = (whereabouts(squad, doctrine.within, self.reader), doctrine.within);
        let other = self.pool.nearest(list, area, 1, has_room).next()?.rank;

        [rank, other].into_iter().for_each(|rank| self.pool.set_taken(rank, true));
        self.moves.push(Move::Merge { from: squad, into: members[other], ticket: None });
        Some(())
    }

    fn recruit(&mut self, name: Name, near: Option<Vec2>) -> Option<()> {
        let kind = self.reader.entities.rules().kind_named(name)?;
        match near {
            Some(place) => self.gather(kind, place),
            None => (self.sweep(kind, &mut self.members.len(), 1, &mut { usize::MAX }) == 1).then_some(()),
        }
    }

    /// Forms squads for as long as the budget lasts. Gives how far it came, unless it came to the end.
    fn raise(&mut self, mut cursor: Cursor) -> Option<Cursor> {
        let (tree, entities) = (self.reader.membership, self.reader.entities);
        let (_, doctrine) = self.doctrine_of(self.owner)?;
        let mut budget = LEAST_BUDGET.max(self.members.len() / BUDGET_SHARE);
        loop {
            let raise = doctrine.raises.get(cursor.raise as usize)?;
            let limit = raise.limit.map_or(f32::INFINITY, |limit| self.reader.number(limit, &Scope::of(self.owner)));
            let had = tree
                .kinds(self.owner, entities)
                .iter()
                .filter(|(kind, _)| *kind == raise.kind)
                .map(|&(_, count)| count);
            let new = self.formed.iter().filter(|&&kind| kind == raise.kind).count();
            let wanted = (limit as u32).saturating_sub(had.sum::<u32>() + new as u32);
            let mut rank = self.members.len().min(cursor.rank as usize);
            self.sweep(raise.kind, &mut rank, wanted, &mut budget);
            if budget == 0 {
                return Some(Cursor { rank: rank as u32, ..cursor });
            }
            cursor = Cursor { raise: cursor.raise + 1, rank: u32::MAX };
        }
    }

    /// Tries each member below `rank` as the start of a squad. Gives how many squads were formed.
    fn sweep(&mut self, kind: KindId, rank: &mut usize, wanted: u32, budget: &mut usize) -> u32 {
        let (tree, entities) = (self.reader.membership, self.reader.entities);
        let Some(doctrine) = self.doctrines.of(kind) else { return 0 };
        let has_enough = doctrine.posts.iter().all(|post| tree.count(self.owner, post.tag, entities) >= post.least);
        let Some(first) = doctrine.posts.iter().position(|post| post.least > 0).filter(|_| has_enough && wanted > 0)
        else {
            return 0;
        };
        let starters = self.pool.list((kind, Some(first)), self.doctrines, self.reader);
        let size = doctrine.posts.iter().map(|post| post.count as usize).fold(0, usize::saturating_add);
        let mut formed = 0;
        while *rank > 0 && formed < wanted && *budget > 0 {
            *rank -= 1;
            if !self.pool.is_on(starters, *rank) {
                continue;
            }
            if !self.has_enough(kind, doctrine) {
                break;
            }
            let centre = whereabouts(self.members[*rank], doctrine.within, self.reader);
            formed += u32::from(self.gather(kind, centre).is_some());
            *budget = budget.saturating_sub(size);
        }
        formed
    }

    fn has_enough(&mut self, kind: KindId, doctrine: &Doctrine) -> bool {
        doctrine.posts.iter().enumerate().all(|(index, post)| {
            let list = self.pool.list((kind, Some(index)), self.doctrines, self.reader);
            self.pool.left(list) >= post.least
        })
    }

    /// Forms a squad of the best recruits around a place, if there are enough.
    fn gather(&mut self, kind: KindId, centre: Vec2) -> Option<()> {
        let doctrine = self.doctrines.of(kind).filter(|doctrine| !doctrine.posts.is_empty())?;
        // Every list is made before anybody is taken, since they may yet be put back.
        let lists: SmallVec<[usize; 4]> = (0..doctrine.posts.len())
            .map(|post| self.pool.list((kind, Some(post)), self.doctrines, self.reader))
            .collect();
        let mut ranks = SmallVec::<[usize; 16]>::new();
        for (post, list) in doctrine.posts.iter().zip(lists) {
            let weighed = (post.count as usize).saturating_mul(if post.score.is_some() { CHOICE } else { 1 });
            let mut found: SmallVec<[Candidate; 32]> =
                self.pool.nearest(list, (centre, doctrine.within), weighed, |_| true).collect();
            if found.len() < post.least as usize {
                ranks.into_iter().for_each(|rank| self.pool.set_taken(rank, false));
                return None;
            }
            found.sort_by(|a, b| b.value.total_cmp(&a.value));
            for Candidate { rank, .. } in found.into_iter().take(post.count as usize) {
                self.pool.set_taken(rank, true);
                ranks.push(rank);
            }
        }
        let members: Vec<Entity> = ranks.into_iter().map(|rank| self.members[rank]).collect();
        self.formed.push(kind);
        self.moves.push(Move::Form { kind, owner: self.owner, members });
        Some(())
    }

    fn doctrine_of(&self, entity: Entity) -> Option<(KindId, &'a Doctrine)> {
        let entities = self.reader.entities;
        let kind = entities.kind_id(entities.slot(entity)?);
        Some((kind, self.doctrines.of(kind)?))
    }

    fn luck(&self, key: u64) -> Random {
        self.reader.random(self.owner, TIE_BREAK).with(key)
    }
}
