//! Finds, among one owner's members, those that squads have asked for and those that make new squads.

use hashbrown::HashSet;
use smallvec::SmallVec;
use warband_core::{AUCTION_ROUNDS, Auction, Entity, Name, Random, Vec2};
use warband_expr::Scope;
use warband_world::KindId;

use super::recruit_pool::{RecruitCandidate, RecruitPool, recruiting_position};
use super::{RaiseProgress, RecruitQueue, RecruitRequest, SquadChange, SquadNeed, Squads};
use crate::command::{CommandRules, CommandRulesByKind};
use crate::{HierarchyReader, SquadCommit};

/// However few members an owner has, it deals with this many requests in a tick.
const LEAST_REQUESTS: usize = 512;
/// However few members an owner has, it may look at this many recruits in a tick.
const LEAST_BUDGET: usize = 1024;
/// The part of its members that a larger owner may look at, or hear requests from, in a tick.
const BUDGET_SHARE: usize = 16;

/// How many candidates are weighed for each place.
const CHOICE: usize = 3;
const TIE_BREAK: u64 = Name::new("muster").key();

/// Changes that have been worked out from the world, for [`Squads::carry_out`].
#[derive(Debug, Default)]
pub struct Recruitment(pub(super) Vec<SquadChange>);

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
        self.find(Some(owner), SquadNeed::Squad(name, near), reader)
    }

    /// Looks for the members that a squad lacks.
    pub fn find_reinforcements(&self, squad: Entity, reader: &HierarchyReader<'_>) -> Recruitment {
        self.find(self.supplier(squad, reader), SquadNeed::Members(squad), reader)
    }

    /// Makes the changes. Gives the squad that was formed, or the members that were found.
    pub fn carry_out(&mut self, recruitment: Recruitment, commit: &mut SquadCommit<'_>) -> Vec<Entity> {
        let mut found = Vec::new();
        for change in recruitment.0 {
            match change {
                SquadChange::Form { .. } => found.push(Entity::made(self.schedule.made)),
                SquadChange::Reinforce { member, .. } => found.push(member),
                _ => {}
            }
            self.apply(change, commit);
        }
        found
    }

    /// The nearest superior that has members of a tag which a squad lacks.
    pub(super) fn supplier(&self, squad: Entity, reader: &HierarchyReader<'_>) -> Option<Entity> {
        let membership = reader.membership;
        let entities = reader.entities;
        let command = self.commands.of(entities.kind_id(entities.slot(squad)?))?;
        let gaps = gaps(squad, command, reader);
        let lacking = || command.composition.iter().zip(&gaps).filter(|(_, gap)| **gap > 0);
        lacking().next()?;
        membership
            .superiors(squad, entities)
            .find(|&it| lacking().any(|(line, _)| membership.count(it, line.tag, entities) > 0))
    }

    fn find(&self, owner: Option<Entity>, need: SquadNeed, reader: &HierarchyReader<'_>) -> Recruitment {
        let mut pool = RecruitPool::default();
        let mut changes = Vec::new();
        if let Some(owner) = owner {
            let request = RecruitRequest { need, weight: 1.0, ticket: None };
            Recruiter::new(owner, &self.commands, reader, &mut pool, &mut changes).serve(&[request]);
        }
        Recruitment(changes)
    }
}

/// How many members each line of a squad's composition lacks.
fn gaps(squad: Entity, command: &CommandRules, reader: &HierarchyReader<'_>) -> SmallVec<[u32; 4]> {
    let entities = reader.entities;
    let mut spare = SmallVec::<[_; 8]>::from_slice(reader.membership.kinds(squad, entities));
    let gap = |line: &crate::command::CompositionLine| {
        let suited = spare.iter_mut().filter(|(kind, _)| entities.rules().kind(*kind).has_tag(line.tag));
        suited.fold(line.count, |gap, (_, spare)| {
            let filled = gap.min(*spare);
            *spare -= filled;
            gap - filled
        })
    };
    command.composition.iter().map(gap).collect()
}

/// One owner's recruiting in one tick. No other owner recruits from the same members.
pub(super) struct Recruiter<'a> {
    owner: Entity,
    members: &'a [Entity],
    commands: &'a CommandRulesByKind,
    reader: &'a HierarchyReader<'a>,
    pool: &'a mut RecruitPool,
    changes: &'a mut Vec<SquadChange>,
    /// The squads that it has given members, and the kinds of those that it has formed.
    reinforced: HashSet<Entity>,
    formed: Vec<KindId>,
}

/// One line of a squad's composition that lacks members.
struct Vacancy {
    request: usize,
    squad: Entity,
    list: usize,
    area: (Vec2, f32),
    gap: u32,
}

impl<'a> Recruiter<'a> {
    pub(super) fn new(
        owner: Entity,
        commands: &'a CommandRulesByKind,
        reader: &'a HierarchyReader<'a>,
        pool: &'a mut RecruitPool,
        changes: &'a mut Vec<SquadChange>,
    ) -> Self {
        let members = reader.membership.members(owner, reader.entities);
        pool.open(owner, members.len());
        Self { owner, members, commands, reader, pool, changes, reinforced: HashSet::new(), formed: Vec::new() }
    }

    pub(super) fn serve_queue(&mut self, queue: &RecruitQueue) {
        let served = queue.requests.len().min(LEAST_REQUESTS.max(self.members.len() / BUDGET_SHARE));
        let mut requests = queue.requests[..served].to_vec();
        if queue.raising.is_some_and(|progress| progress.raise == 0 && progress.rank == u32::MAX) {
            self.request_reinforcements(&mut requests);
        }
        self.serve(&requests);
        let raising = queue.raising.and_then(|cursor| self.raise(cursor));
        self.changes.push(SquadChange::Recruited { owner: self.owner, served, raising });
    }

    /// Has each of the owner's squads that reinforces ask for what it lacks, if a new squad might otherwise take that.
    fn request_reinforcements(&self, requests: &mut Vec<RecruitRequest>) {
        let Some((_, own)) = self.command_of(self.owner) else { return };
        let mut raised = own.raises.iter().filter_map(|raise| self.commands.of(raise.kind));
        if !raised.any(|command| self.has_members_for(command)) {
            return;
        }
        let reinforces = |&&squad: &&Entity| {
            self.command_of(squad).is_some_and(|(_, command)| {
                gaps(squad, command, self.reader).iter().any(|&gap| gap > 0)
                    && self.reader.holds(command.reinforce, &Scope::of(squad))
            })
        };
        let request = |&squad| RecruitRequest { need: SquadNeed::Members(squad), weight: 1.0, ticket: None };
        requests.extend(self.members.iter().filter(reinforces).map(request));
    }

    /// Whether the owner has as many members of each tag as the smallest squad of a kind needs.
    fn has_members_for(&self, command: &CommandRules) -> bool {
        let count = |tag| self.reader.membership.count(self.owner, tag, self.reader.entities);
        command.composition.iter().all(|line| count(line.tag) >= line.least)
    }

    /// Whether a kind is that of the owner or of one of its superiors.
    fn is_in_chain_of_command(&self, kind: KindId) -> bool {
        let chain = self.reader.membership.superiors(self.owner, self.reader.entities).chain([self.owner]);
        chain.filter_map(|commander| self.command_of(commander)).any(|(its_kind, _)| its_kind == kind)
    }

    fn serve(&mut self, requests: &[RecruitRequest]) {
        let mut is_met = self.reinforce(requests);
        let mut auction = Auction::default();
        requests
            .iter()
            .enumerate()
            .for_each(|(at, request)| auction.bid(request.weight, self.tie_break(at as u64), at));
        for at in auction.close_round() {
            match requests[at].need {
                SquadNeed::Squad(kind, near) => is_met[at] = self.recruit(kind, near).is_some(),
                SquadNeed::Merger(squad) => is_met[at] = self.merge(squad).is_some(),
                SquadNeed::Members(_) => {}
            }
        }
        let finish = |(request, is_met): (&RecruitRequest, bool)| {
            let why = match request.need {
                SquadNeed::Merger(_) => "there is no squad to merge with",
                _ => "too few suitable units are free",
            };
            Some(SquadChange::Finish(request.ticket?, if is_met { Ok(()) } else { Err(why) }))
        };
        self.changes.extend(requests.iter().zip(is_met).filter_map(finish));
    }

    /// Gives members to the squads that bid highest for them. Gives whether each request got any.
    fn reinforce(&mut self, requests: &[RecruitRequest]) -> Vec<bool> {
        let (mut vacancies, mut is_met) = (self.vacancies(requests), vec![false; requests.len()]);
        let mut auction = Auction::default();
        for _ in 0..AUCTION_ROUNDS {
            for (at, vacancy) in vacancies.iter().enumerate().filter(|(_, vacancy)| vacancy.gap > 0) {
                let weight = requests[vacancy.request].weight;
                let tie_break = self.tie_break(vacancy.squad.0);
                let found = self.pool.nearest(vacancy.list, vacancy.area, vacancy.gap as usize * CHOICE, |_| true);
                found.for_each(|it| auction.bid(it.value * weight, tie_break, (at, it.rank)));
            }

            let mut has_lost = vec![false; vacancies.len()];
            for (at, rank) in auction.close_round() {
                let vacancy = &mut vacancies[at];
                has_lost[at] |= !self.pool.is_free(rank);
                if vacancy.gap > 0 && self.pool.is_free(rank) {
                    self.pool.set_taken(rank, true);
                    (vacancy.gap, is_met[vacancy.request]) = (vacancy.gap - 1, true);
                    self.reinforced.insert(vacancy.squad);
                    self.changes.push(SquadChange::Reinforce { squad: vacancy.squad, member: self.members[rank] });
                }
            }
            let mut has_lost = has_lost.into_iter();
            vacancies.retain(|_| has_lost.next() == Some(true));
        }
        is_met
    }

    fn vacancies(&mut self, requests: &[RecruitRequest]) -> Vec<Vacancy> {
        let membership = self.reader.membership;
        let entities = self.reader.entities;
        let mut vacancies = Vec::new();
        let mut seen = HashSet::new();
        // A squad that has asked twice is served once, for the call that waits if there is one.
        let calls_first = [true, false].into_iter().flat_map(|waits| {
            requests.iter().enumerate().filter(move |(_, request)| request.ticket.is_some() == waits)
        });
        for (request, asked) in calls_first {
            let SquadNeed::Members(squad) = asked.need else { continue };
            let Some((kind, command)) = self.command_of(squad) else { continue };
            if !(membership.commands(self.owner, squad, entities) && seen.insert(squad)) {
                continue;
            }
            let area =
                (recruiting_position(squad, command.within(self.reader), self.reader), command.within(self.reader));
            for (line, gap) in gaps(squad, command, self.reader).into_iter().enumerate().filter(|&(_, gap)| gap > 0) {
                let list = self.pool.list((kind, Some(line)), self.commands, self.reader);
                vacancies.push(Vacancy { request, squad, list, area, gap });
            }
        }
        vacancies
    }

    /// Has a squad join the nearest of its kind that has room. Each takes part in one merger a tick.
    fn merge(&mut self, squad: Entity) -> Option<()> {
        let membership = self.reader.membership;
        let entities = self.reader.entities;
        let members = self.members;
        let (kind, command) = self.command_of(squad)?;
        let rank = Some(membership.rank_under(self.owner, squad, entities)? as usize)
            .filter(|&rank| self.pool.is_free(rank))?;
        let size = |it| membership.members(it, entities).len();
        let is_as_it_was = |rank: usize| !self.reinforced.contains(&members[rank]);
        is_as_it_was(rank).then_some(())?;
        let has_room =
            |other| other != rank && is_as_it_was(other) && size(members[other]) + size(squad) <= command.room;
        let list = self.pool.list((kind, None), self.commands, self.reader);
        let area = (recruiting_position(squad, command.within(self.reader), self.reader), command.within(self.reader));
        let other = self.pool.nearest(list, area, 1, has_room).next()?.rank;

        [rank, other].into_iter().for_each(|rank| self.pool.set_taken(rank, true));
        self.changes.push(SquadChange::Merge { from: squad, into: members[other], ticket: None });
        Some(())
    }

    fn recruit(&mut self, name: Name, near: Option<Vec2>) -> Option<()> {
        let kind = self.reader.entities.rules().kind_named(name)?;
        match near {
            Some(place) => self.form_squad_at(kind, place),
            None => (self.form_squads(kind, &mut self.members.len(), 1, &mut { usize::MAX }) == 1).then_some(()),
        }
    }

    /// Forms squads for as long as the budget lasts. Gives how far it came, unless it came to the end.
    fn raise(&mut self, mut cursor: RaiseProgress) -> Option<RaiseProgress> {
        let membership = self.reader.membership;
        let entities = self.reader.entities;
        let (_, command) = self.command_of(self.owner)?;
        let mut budget = LEAST_BUDGET.max(self.members.len() / BUDGET_SHARE);
        loop {
            let raise = command.raises.get(cursor.raise as usize)?;
            let limit = raise.limit.map_or(f32::INFINITY, |limit| self.reader.number(limit, &Scope::of(self.owner)));
            let had = membership
                .kinds(self.owner, entities)
                .iter()
                .filter(|(kind, _)| *kind == raise.kind)
                .map(|&(_, count)| count);
            let new = self.formed.iter().filter(|&&kind| kind == raise.kind).count();
            let wanted = (limit as u32).saturating_sub(had.sum::<u32>() + new as u32);
            let mut rank = self.members.len().min(cursor.rank as usize);
            self.form_squads(raise.kind, &mut rank, wanted, &mut budget);
            if budget == 0 {
                return Some(RaiseProgress { rank: rank as u32, ..cursor });
            }
            cursor = RaiseProgress { raise: cursor.raise + 1, rank: u32::MAX };
        }
    }

    /// Tries each member below `rank` as the start of a squad. Gives how many squads were formed.
    fn form_squads(&mut self, kind: KindId, rank: &mut usize, wanted: u32, budget: &mut usize) -> u32 {
        let Some(command) = self.commands.of(kind) else { return 0 };
        let has_enough = self.has_members_for(command);
        let Some(first) =
            command.composition.iter().position(|line| line.least > 0).filter(|_| has_enough && wanted > 0)
        else {
            return 0;
        };
        let starters = self.pool.list((kind, Some(first)), self.commands, self.reader);
        let size = command.composition.iter().map(|line| line.count as usize).fold(0, usize::saturating_add);
        let mut formed = 0;
        while *rank > 0 && formed < wanted && *budget > 0 {
            *rank -= 1;
            if !self.pool.is_on(starters, *rank) {
                continue;
            }
            if !self.has_enough(kind, command) {
                break;
            }
            let centre = recruiting_position(self.members[*rank], command.within(self.reader), self.reader);
            formed += u32::from(self.form_squad_at(kind, centre).is_some());
            *budget = budget.saturating_sub(size);
        }
        formed
    }

    fn has_enough(&mut self, kind: KindId, command: &CommandRules) -> bool {
        command.composition.iter().enumerate().all(|(index, line)| {
            let list = self.pool.list((kind, Some(index)), self.commands, self.reader);
            self.pool.left(list) >= line.least
        })
    }

    /// Forms a squad of the best recruits around a place, if there are enough.
    fn form_squad_at(&mut self, kind: KindId, centre: Vec2) -> Option<()> {
        let command = self.commands.of(kind).filter(|command| !command.composition.is_empty())?;
        // Every list is made before anybody is taken, since they may yet be put back.
        let lists: SmallVec<[usize; 4]> = (0..command.composition.len())
            .map(|line| self.pool.list((kind, Some(line)), self.commands, self.reader))
            .collect();
        let mut ranks = SmallVec::<[usize; 16]>::new();
        for (line, list) in command.composition.iter().zip(lists) {
            let weighed = (line.count as usize).saturating_mul(if line.score.is_some() { CHOICE } else { 1 });
            let mut found: SmallVec<[RecruitCandidate; 32]> =
                self.pool.nearest(list, (centre, command.within(self.reader)), weighed, |_| true).collect();
            if found.len() < line.least as usize {
                ranks.into_iter().for_each(|rank| self.pool.set_taken(rank, false));
                return None;
            }
            found.sort_by(|a, b| b.value.total_cmp(&a.value));
            for RecruitCandidate { rank, .. } in found.into_iter().take(line.count as usize) {
                self.pool.set_taken(rank, true);
                ranks.push(rank);
            }
        }
        // Such a squad would do the same with the same members, without end.
        if ranks.len() == self.members.len() && self.is_in_chain_of_command(kind) {
            ranks.into_iter().for_each(|rank| self.pool.set_taken(rank, false));
            return None;
        }
        let members: Vec<Entity> = ranks.into_iter().map(|rank| self.members[rank]).collect();
        self.formed.push(kind);
        self.changes.push(SquadChange::Form { kind, owner: self.owner, members });
        Some(())
    }

    fn command_of(&self, entity: Entity) -> Option<(KindId, &'a CommandRules)> {
        let entities = self.reader.entities;
        let kind = entities.kind_id(entities.slot(entity)?);
        Some((kind, self.commands.of(kind)?))
    }

    fn tie_break(&self, key: u64) -> Random {
        self.reader.random(self.owner, TIE_BREAK).with(key)
    }
}
