//! Changes of owner, and all that follows from them.

use warband_behavior::{Census, KindId, Post, Request, Status, Ticket};
use warband_core::{Entity, Problem, Schedule, Slot, Tick};
use warband_expr::Context;

use super::{Cursor, Draft, Need, Requisition, Staff};
use crate::{Membership, Orders};

/// A change that was decided while the world was being read.
#[derive(Clone, Debug)]
pub(super) enum Move {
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
        role: Entity,
    },
    Target {
        member: Entity,
        target: Entity,
    },
    Ask {
        supplier: Entity,
        requisition: Requisition,
    },
    Raise(Entity),
    /// An owner's draft has dealt with this many requests, and come this far.
    Drafted {
        owner: Entity,
        served: usize,
        raising: Option<Cursor>,
    },
    Finish(Ticket, Status),
}

pub(super) struct Newborn {
    squad: Entity,
    owner: Entity,
    members: Vec<Entity>,
    /// The squad that it splits from.
    parent: Option<Entity>,
}

/// Reads the tree.
fn tree<T>(post: &Post<'_>, read: impl FnOnce(&Membership, &Census) -> T) -> T {
    read(post.get(), post.census)
}

fn notify(agent: Entity, what: &'static str, about: Entity, post: &mut Post<'_>) {
    let kind = post.census.slot(agent).and_then(|slot| post.census.kind(slot).tags.first().copied());
    post.notify(agent, what, kind.unwrap_or_default(), about.into());
}

impl Staff {
    /// Gives an entity another owner, or none. A squad that the engine made is despawned with its last member's leaving.
    pub fn set_owner(&mut self, member: Entity, owner: Option<Entity>, post: &mut Post<'_>) -> Result<(), Problem> {
        let slot =
            |entity| post.census.slot(entity).ok_or_else(|| Problem::new(format!("{entity} is not in the engine")));
        let (slot, new) = (slot(member)?, owner.map(slot).transpose()?);
        if let Some(owner) = owner.filter(|&owner| tree(post, |tree, census| tree.commands(member, owner, census))) {
            return Err(Problem::new(format!("{member} commands {owner}, and so cannot be its member")));
        }
        let old = self.relink(slot, new, post);
        if let Some(old) =
            old.filter(|&old| old.is_made() && tree(post, |tree, census| tree.members(old, census).is_empty()))
        {
            post.request(Request::Despawn(old));
        }
        Ok(())
    }

    /// Makes a squad of these members, which must not command its owner. It is there once the part's call returns.
    pub fn form(&mut self, kind: KindId, owner: Option<Entity>, members: Vec<Entity>, post: &mut Post<'_>) -> Entity {
        self.conceive(kind, owner.unwrap_or_default(), members, None, post)
    }

    /// Makes a squad of the same kind and owner as `squad`, of these of its members.
    pub fn split(&mut self, squad: Entity, members: Vec<Entity>, post: &mut Post<'_>) -> Entity {
        let kind = post.census.slot(squad).map_or(KindId::NONE, |slot| post.census.kind_id(slot));
        let owner = tree(post, |tree, census| tree.owner(squad, census).unwrap_or_default());
        self.conceive(kind, owner, members, Some(squad), post)
    }

    /// Moves every member of one squad to another.
    pub fn merge(&mut self, from: Entity, into: Entity, post: &mut Post<'_>) -> Result<(), Problem> {
        if post.census.slot(into).is_none() || tree(post, |tree, census| tree.commands(from, into, census)) {
            return Err(Problem::new(format!("{from} can only merge into a squad that it does not command")));
        }
        notify(from, "squad_merged", into, post);
        self.dissolve(from, Some(into), post);
        Ok(())
    }

    /// Returns a squad's members to its owner.
    pub fn disband(&mut self, squad: Entity, post: &mut Post<'_>) {
        if squad.is_games() {
            notify(squad, "squad_disbanded", Entity::NONE, post);
        }
        let owner = tree(post, |tree, census| tree.owner(squad, census));
        self.dissolve(squad, owner, post);
    }

    /// Makes one of a squad's members its leader.
    pub fn promote(&mut self, squad: Entity, member: Entity, post: &mut Post<'_>) -> Result<(), Problem> {
        let found = post.census.slot(squad).zip(tree(post, |tree, census| tree.rank_under(squad, member, census)));
        let (slot, rank) = found.ok_or_else(|| Problem::new(format!("{member} is not a member of {squad}")))?;
        post.with(|tree: &mut Membership, post| tree.promote(slot, rank, post.census));
        notify(squad, "leader_chosen", member, post);
        post.request(Request::Nudge(squad));
        Ok(())
    }

    pub(super) fn apply(&mut self, change: Move, post: &mut Post<'_>) {
        let verdict = |result: Result<(), Problem>| if result.is_ok() { Status::Done } else { Status::Failed };
        match change {
            Move::Form { kind, owner, members } => drop(self.form(kind, Some(owner), members, post)),
            Move::Reinforce { squad, member } => {
                if self.set_owner(member, Some(squad), post).is_ok() {
                    notify(squad, "squad_reinforced", member, post);
                }
            }
            Move::Transfer { member, owner, ticket } => {
                let status = verdict(self.set_owner(member, Some(owner), post));
                post.request(Request::Finish(ticket, status));
            }
            Move::Merge { from, into, ticket } => {
                let status = verdict(self.merge(from, into, post));
                post.mail.requests.extend(ticket.map(|ticket| Request::Finish(ticket, status)));
            }
            Move::Split { squad, members } => drop(self.split(squad, members, post)),
            Move::Disband(squad) => self.disband(squad, post),
            Move::Promote { squad, member } => drop(self.promote(squad, member, post)),
            Move::Role { member, role } => cast(member, role, post),
            Move::Target { member, target } => aim(member, target, post),
            Move::Ask { supplier, requisition } => self.ask(supplier, requisition, post),
            Move::Raise(owner) => {
                let draft = self.draft(owner, post.now);
                draft.raising.get_or_insert(Cursor { raise: 0, rank: u32::MAX });
            }
            Move::Drafted { owner, served, raising } => {
                let draft = self.draft(owner, post.now);
                draft.requests.drain(..served.min(draft.requests.len()));
                draft.raising = raising;
                if draft.requests.is_empty() && raising.is_none() {
                    self.agenda.drafts.remove(&owner);
                }
            }
            Move::Finish(ticket, status) => post.request(Request::Finish(ticket, status)),
        }
    }

    /// A squad that was asked for has been spawned.
    pub(super) fn christen(&mut self, slot: Slot, squad: Entity, post: &mut Post<'_>) {
        let Some(born) = std::iter::from_fn(|| self.newborn.pop_front()).find(|born| born.squad == squad) else {
            return;
        };
        if let Some(owner) = post.census.slot(born.owner) {
            self.relink(slot, Some(owner), post);
            post.with(|tree: &mut Membership, _| tree.regroup(owner).recruited = squad);
        }
        let wanted = born.members.len();
        let joined = born.members.into_iter().filter(|&it| self.set_owner(it, Some(squad), post).is_ok()).count();
        match born.parent {
            _ if joined == 0 && wanted > 0 => post.request(Request::Despawn(squad)),
            Some(parent) => notify(parent, "squad_split", squad, post),
            None => notify(squad, "squad_formed", born.owner, post),
        }
    }

    /// An entity is being despawned. Its members go to its owner.
    pub(super) fn strike_off(&mut self, slot: Slot, entity: Entity, post: &mut Post<'_>) {
        post.with(|orders: &mut Orders, post| orders.retire(slot, entity, post));
        let (owner, members) =
            tree(post, |tree, census| (tree.owner(entity, census), tree.members(entity, census).to_vec()));
        if entity.is_made() {
            notify(entity, "squad_disbanded", Entity::NONE, post);
        }
        self.move_all(entity, &members, owner, post);
        if owner.is_some() {
            let _ = self.set_owner(entity, None, post);
        }
        let waiting = self.agenda.drafts.remove(&entity).into_iter().flat_map(|draft| draft.requests);
        post.mail.requests.extend(waiting.filter_map(|request| Some(Request::Finish(request.ticket?, Status::Failed))));
    }

    fn conceive(
        &mut self,
        kind: KindId,
        owner: Entity,
        members: Vec<Entity>,
        parent: Option<Entity>,
        post: &mut Post<'_>,
    ) -> Entity {
        let squad = Entity::made(self.agenda.made);
        self.agenda.made = self.agenda.made.wrapping_add(1);
        self.newborn.push_back(Newborn { squad, owner, members, parent });
        post.request(Request::Spawn(squad, kind));
        squad
    }

    fn dissolve(&mut self, squad: Entity, heir: Option<Entity>, post: &mut Post<'_>) {
        let members = tree(post, |tree, census| tree.members(squad, census).to_vec());
        self.move_all(squad, &members, heir, post);
        if squad.is_made() {
            post.request(Request::Despawn(squad));
        }
    }

    /// Empties a squad, which is not the loss of a leader.
    fn move_all(&mut self, squad: Entity, members: &[Entity], heir: Option<Entity>, post: &mut Post<'_>) {
        let census = post.census;
        if let Some(slot) = census.slot(squad).filter(|_| !members.is_empty()) {
            post.with(|tree: &mut Membership, _| tree.regroup(slot).leader = Entity::NONE);
        }
        for slot in members.iter().filter_map(|&member| census.slot(member)) {
            self.relink(slot, heir.and_then(|heir| census.slot(heir)), post);
        }
    }

    /// The one place where an owner changes. Gives the old owner, if there was another.
    fn relink(&mut self, slot: Slot, owner: Option<Slot>, post: &mut Post<'_>) -> Option<Entity> {
        let (census, member) = (post.census, post.census.entity(slot));
        let old = tree(post, |tree, _| tree.owner_slot(slot));
        let changed = [old, owner];
        if old == owner {
            return None;
        }
        let was_leader = post.with(|tree: &mut Membership, post| {
            let was_leader = tree.detach(slot, census, post.now);
            owner.inspect(|&owner| tree.attach(slot, owner, census));
            changed.into_iter().flatten().for_each(|group| tree.survey_soon(group, post));
            was_leader
        });
        for group in changed.into_iter().flatten() {
            if self.doctrines.of(census.kind_id(group)).is_some_and(|doctrine| doctrine.minds_its_members()) {
                self.review_soon(group, post);
            }
        }
        let old = census.entity(old?);
        if was_leader {
            notify(old, "leader_lost", member, post);
            post.wake(old);
        }
        post.with(|orders: &mut Orders, post| orders.cut_off(member, post));
        Some(old)
    }

    /// Routine requests wait for the supplier's next draft, so that those that contest a member meet there.
    fn ask(&mut self, supplier: Entity, requisition: Requisition, post: &mut Post<'_>) {
        /// Seconds between an owner's routine drafts.
        const DRAFT_PERIOD: f32 = 0.5;
        let Some(slot) = post.census.slot(supplier) else { return };
        let routine = Schedule::staggered(slot, post.now, post.rules().config.rate.ticks(DRAFT_PERIOD));
        let is_routine = requisition.ticket.is_none() && !matches!(requisition.need, Need::Squad(..));
        self.draft(supplier, if is_routine { routine } else { post.now }).requests.push(requisition);
    }

    fn draft(&mut self, owner: Entity, due: Tick) -> &mut Draft {
        let draft = self.agenda.drafts.entry(owner).or_insert(Draft { due, requests: Vec::new(), raising: None });
        draft.due = draft.due.min(due);
        draft
    }
}

fn cast(member: Entity, role: Entity, post: &mut Post<'_>) {
    let Some(slot) = post.census.slot(member) else { return };
    let Some(squad) = tree(post, |tree, _| tree.owner_slot(slot)) else { return };
    let owner = post.census.entity(squad);
    post.with(|tree: &mut Membership, _| {
        tree.posting_mut(slot).role = role;
        tree.regroup(squad);
    });
    post.notify(member, "role_assigned", role, Context::from(owner));
    post.wake(member);
    post.request(Request::Nudge(owner));
}

fn aim(member: Entity, target: Entity, post: &mut Post<'_>) {
    if let Some(slot) = post.census.slot(member) {
        post.with(|tree: &mut Membership, _| tree.posting_mut(slot).assigned = target);
        post.wake(member);
    }
}
