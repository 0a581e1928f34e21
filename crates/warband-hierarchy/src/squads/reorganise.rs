//! Changes of owner, and all that follows from them.

use warband_core::{Entity, Name, Problem, Schedule, Slot, Tick};
use warband_expr::Context;
use warband_world::{KindId, Request, Ticket};

use super::{RaiseProgress, RecruitQueue, RecruitRequest, SquadNeed, Squads};
use crate::SquadCommit;

/// A change that was decided while the world was being read.
#[derive(Clone, Debug)]
pub(super) enum SquadChange {
    Form {
        kind: KindId,
        owner: Entity,
        members: Vec<Entity>,
    },
    Reinforce {
        squad: Entity,
        member: Entity,
    },
    Transfer {
        member: Entity,
        owner: Entity,
        ticket: Ticket,
    },
    Merge {
        from: Entity,
        into: Entity,
        ticket: Option<Ticket>,
    },
    Split {
        squad: Entity,
        members: Vec<Entity>,
    },
    Disband(Entity),
    Promote {
        squad: Entity,
        member: Entity,
    },
    Role {
        member: Entity,
        role: Name,
    },
    Target {
        member: Entity,
        target: Entity,
    },
    Ask {
        supplier: Entity,
        request: RecruitRequest,
    },
    Raise(Entity),
    /// An owner has dealt with this many requests, and has come this far in raising squads.
    Recruited {
        owner: Entity,
        served: usize,
        raising: Option<RaiseProgress>,
    },
    Finish(Ticket, Result<(), &'static str>),
}

pub(super) struct PendingSquad {
    squad: Entity,
    owner: Entity,
    members: Vec<Entity>,
    /// The squad that it splits from.
    parent: Option<Entity>,
}

fn notify(agent: Entity, what: &'static str, about: Entity, commit: &mut SquadCommit<'_>) {
    let kind = commit.entities.slot(agent).and_then(|slot| commit.entities.kind(slot).tags.first().copied());
    commit.notify(agent, what, kind.unwrap_or_default(), about.into());
}

impl Squads {
    /// Gives an entity another owner, or none. A squad that the engine made is despawned with its last member's
    /// leaving.
    pub fn set_owner(
        &mut self,
        member: Entity,
        owner: Option<Entity>,
        commit: &mut SquadCommit<'_>,
    ) -> Result<(), Problem> {
        let slot =
            |entity| commit.entities.slot(entity).ok_or_else(|| Problem::new(format!("{entity} is not in the engine")));
        let (slot, new) = (slot(member)?, owner.map(slot).transpose()?);
        if let Some(owner) = owner.filter(|&owner| commit.membership.commands(member, owner, commit.entities)) {
            return Err(Problem::new(format!("{member} commands {owner}, and so cannot be its member")));
        }
        let old = self.relink(slot, new, commit);
        if let Some(old) =
            old.filter(|&old| old.is_made() && commit.membership.members(old, commit.entities).is_empty())
        {
            commit.request(Request::Despawn(old));
        }
        Ok(())
    }

    /// Makes a squad of these members, which must not command its owner. It is there once the engine has handled its requests.
    pub fn form(
        &mut self,
        kind: KindId,
        owner: Option<Entity>,
        members: Vec<Entity>,
        commit: &mut SquadCommit<'_>,
    ) -> Entity {
        self.request_squad(kind, owner.unwrap_or_default(), members, None, commit)
    }

    /// Makes a squad of the same kind and owner as `squad`, of these of its members.
    pub fn split(&mut self, squad: Entity, members: Vec<Entity>, commit: &mut SquadCommit<'_>) -> Entity {
        let kind = commit.entities.slot(squad).map_or(KindId::NONE, |slot| commit.entities.kind_id(slot));
        let owner = commit.membership.owner(squad, commit.entities).unwrap_or_default();
        self.request_squad(kind, owner, members, Some(squad), commit)
    }

    /// Moves every member of one squad to another.
    pub fn merge(&mut self, from: Entity, into: Entity, commit: &mut SquadCommit<'_>) -> Result<(), Problem> {
        if commit.entities.slot(into).is_none() || commit.membership.commands(from, into, commit.entities) {
            return Err(Problem::new(format!("{from} can only merge into a squad that it does not command")));
        }
        notify(from, "squad_merged", into, commit);
        self.dissolve(from, Some(into), commit);
        Ok(())
    }

    /// Returns a squad's members to its owner.
    pub fn disband(&mut self, squad: Entity, commit: &mut SquadCommit<'_>) {
        if squad.is_games() {
            notify(squad, "squad_disbanded", Entity::NONE, commit);
        }
        let owner = commit.membership.owner(squad, commit.entities);
        self.dissolve(squad, owner, commit);
    }

    /// Makes one of a squad's members its leader.
    pub fn promote(&mut self, squad: Entity, member: Entity, commit: &mut SquadCommit<'_>) -> Result<(), Problem> {
        let found = commit.entities.slot(squad).zip(commit.membership.rank_under(squad, member, commit.entities));
        let (slot, rank) = found.ok_or_else(|| Problem::new(format!("{member} is not a member of {squad}")))?;
        commit.membership.promote(slot, rank, commit.entities);
        notify(squad, "leader_chosen", member, commit);
        commit.request(Request::RunTrackers(squad));
        Ok(())
    }

    pub(super) fn apply(&mut self, change: SquadChange, commit: &mut SquadCommit<'_>) {
        match change {
            SquadChange::Form { kind, owner, members } => drop(self.form(kind, Some(owner), members, commit)),
            SquadChange::Reinforce { squad, member } => {
                if self.set_owner(member, Some(squad), commit).is_ok() {
                    notify(squad, "squad_reinforced", member, commit);
                }
            }
            SquadChange::Transfer { member, owner, ticket } => {
                let result = self.set_owner(member, Some(owner), commit);
                commit.request(Request::end(ticket, result.map_err(|_| "the owner cannot take that member")));
            }
            SquadChange::Merge { from, into, ticket } => {
                let result = self.merge(from, into, commit).map_err(|_| "it cannot merge with its target");
                commit.buffer.requests.extend(ticket.map(|ticket| Request::end(ticket, result)));
            }
            SquadChange::Split { squad, members } => drop(self.split(squad, members, commit)),
            SquadChange::Disband(squad) => self.disband(squad, commit),
            SquadChange::Promote { squad, member } => drop(self.promote(squad, member, commit)),
            SquadChange::Role { member, role } => set_role(member, role, commit),
            SquadChange::Target { member, target } => set_target(member, target, commit),
            SquadChange::Ask { supplier, request } => self.ask(supplier, request, commit),
            SquadChange::Raise(owner) => {
                let queue = self.recruit_queue(owner, commit.now);
                queue.raising.get_or_insert(RaiseProgress { raise: 0, rank: u32::MAX });
            }
            SquadChange::Recruited { owner, served, raising } => {
                let queue = self.recruit_queue(owner, commit.now);
                queue.requests.drain(..served.min(queue.requests.len()));
                queue.raising = raising;
                if queue.requests.is_empty() && raising.is_none() {
                    self.schedule.recruit_queues.remove(&owner);
                }
            }
            SquadChange::Finish(ticket, result) => commit.request(Request::end(ticket, result)),
        }
    }

    /// Gives a squad that has just been spawned its owner and members.
    pub(super) fn fill_new_squad(&mut self, slot: Slot, squad: Entity, commit: &mut SquadCommit<'_>) {
        let Some(pending) = std::iter::from_fn(|| self.pending.pop_front()).find(|pending| pending.squad == squad)
        else {
            return;
        };
        if let Some(owner) = commit.entities.slot(pending.owner) {
            self.relink(slot, Some(owner), commit);
            commit.membership.change_group(owner).recruited = squad;
        }
        let wanted = pending.members.len();
        let joined = pending.members.into_iter().filter(|&it| self.set_owner(it, Some(squad), commit).is_ok()).count();
        match pending.parent {
            _ if joined == 0 && wanted > 0 => commit.request(Request::Despawn(squad)),
            Some(parent) => notify(parent, "squad_split", squad, commit),
            None => notify(squad, "squad_formed", pending.owner, commit),
        }
    }

    /// An entity is being despawned. Its members go to its owner.
    pub(super) fn remove_from_hierarchy(&mut self, slot: Slot, entity: Entity, commit: &mut SquadCommit<'_>) {
        commit.with_orders(|orders, commit| orders.retire(slot, entity, commit));
        let owner = commit.membership.owner(entity, commit.entities);
        let members = commit.membership.members(entity, commit.entities).to_vec();
        if entity.is_made() {
            notify(entity, "squad_disbanded", Entity::NONE, commit);
        }
        self.move_all(entity, &members, owner, commit);
        if owner.is_some() {
            let _ = self.set_owner(entity, None, commit);
        }
        let waiting = self.schedule.recruit_queues.remove(&entity).into_iter().flat_map(|queue| queue.requests);
        commit.buffer.requests.extend(
            waiting.filter_map(|request| Some(Request::Fail(request.ticket?, "whoever was to supply it is gone"))),
        );
    }

    fn request_squad(
        &mut self,
        kind: KindId,
        owner: Entity,
        members: Vec<Entity>,
        parent: Option<Entity>,
        commit: &mut SquadCommit<'_>,
    ) -> Entity {
        let squad = Entity::made(self.schedule.made);
        self.schedule.made = self.schedule.made.wrapping_add(1);
        self.pending.push_back(PendingSquad { squad, owner, members, parent });
        commit.request(Request::Spawn(squad, kind));
        squad
    }

    fn dissolve(&mut self, squad: Entity, new_owner: Option<Entity>, commit: &mut SquadCommit<'_>) {
        let members = commit.membership.members(squad, commit.entities).to_vec();
        self.move_all(squad, &members, new_owner, commit);
        if squad.is_made() {
            commit.request(Request::Despawn(squad));
        }
    }

    /// Moves all of a squad's members out. This does not count as losing a leader.
    fn move_all(&mut self, squad: Entity, members: &[Entity], new_owner: Option<Entity>, commit: &mut SquadCommit<'_>) {
        let entities = commit.entities;
        if let Some(slot) = entities.slot(squad).filter(|_| !members.is_empty()) {
            commit.membership.change_group(slot).leader = Entity::NONE;
        }
        for slot in members.iter().filter_map(|&member| entities.slot(member)) {
            self.relink(slot, new_owner.and_then(|new_owner| entities.slot(new_owner)), commit);
        }
    }

    /// The one place where an owner changes. Gives the old owner, if there was another.
    fn relink(&mut self, slot: Slot, owner: Option<Slot>, commit: &mut SquadCommit<'_>) -> Option<Entity> {
        let entities = commit.entities;
        let member = commit.entities.entity(slot);
        let old = commit.membership.owner_slot(slot);
        let changed = [old, owner];
        if old == owner {
            return None;
        }
        let was_leader = commit.membership.detach(slot, entities, commit.now);
        owner.inspect(|&owner| commit.membership.attach(slot, owner, entities));
        changed.into_iter().flatten().for_each(|group| commit.membership.update_centre_soon(group, &commit.engine));
        for group in changed.into_iter().flatten() {
            if self.commands.of(entities.kind_id(group)).is_some_and(|command| command.depends_on_members()) {
                self.review_soon(group, commit);
            }
        }
        let old = entities.entity(old?);
        if was_leader {
            notify(old, "leader_lost", member, commit);
            commit.wake(old);
        }
        commit.with_orders(|orders, commit| orders.cut_off(member, commit));
        Some(old)
    }

    /// Routine requests wait for the supplier's next round of recruiting, so that squads that want the same member bid against each other.
    fn ask(&mut self, supplier: Entity, request: RecruitRequest, commit: &mut SquadCommit<'_>) {
        /// Seconds between an owner's routine rounds of recruiting.
        const RECRUIT_PERIOD: f32 = 0.5;
        let Some(slot) = commit.entities.slot(supplier) else { return };
        let routine = Schedule::staggered(slot, commit.now, commit.rules().config.rate.ticks(RECRUIT_PERIOD));
        let is_routine = request.ticket.is_none() && !matches!(request.need, SquadNeed::Squad(..));
        self.recruit_queue(supplier, if is_routine { routine } else { commit.now }).requests.push(request);
    }

    fn recruit_queue(&mut self, owner: Entity, due: Tick) -> &mut RecruitQueue {
        let queue = self.schedule.recruit_queues.entry(owner).or_insert(RecruitQueue {
            due,
            requests: Vec::new(),
            raising: None,
        });
        queue.due = queue.due.min(due);
        queue
    }
}

fn set_role(member: Entity, role: Name, commit: &mut SquadCommit<'_>) {
    let Some(slot) = commit.entities.slot(member) else { return };
    let Some(squad) = commit.membership.owner_slot(slot) else { return };
    let owner = commit.entities.entity(squad);
    commit.membership.assignment_mut(slot).role = role;
    commit.membership.change_group(squad);
    commit.notify(member, "role_assigned", role, Context::from(owner));
    commit.wake(member);
    commit.request(Request::RunTrackers(owner));
}

fn set_target(member: Entity, target: Entity, commit: &mut SquadCommit<'_>) {
    if let Some(slot) = commit.entities.slot(member) {
        commit.membership.assignment_mut(slot).assigned = target;
        commit.refer(slot, [target]);
        commit.wake(member);
    }
}
