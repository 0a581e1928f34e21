//! The tree of owners.

mod inputs;
mod list;
mod system;

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use warband_brain::ChainOfCommand;
use warband_core::{BySlot, Entity, Name, Schedule, Slot, Tick, Vec2};
use warband_expr::Address;
use warband_world::{Entities, KindId};

pub(crate) use self::list::{MemberList, is_tagged};
pub use self::system::SquadCentres;

/// The system that knows who owns whom, and each member's rank, role and target. [`Squads`](crate::Squads) changes it.
#[derive(Clone, Default)]
pub struct Membership {
    tree: OwnerTree,
    /// The game's attribute `side`.
    side: Option<Address>,
}

#[derive(Clone, Default, Serialize)]
struct OwnerTree {
    links: BySlot<Option<OwnerLink>>,
    assignments: BySlot<Assignment>,
    groups: BySlot<Option<Box<MemberGroup>>>,
    /// When the centre of each squad that the engine made is next found.
    centre_updates: Schedule,
    /// How many of those there are.
    #[serde(skip)]
    made: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct OwnerLink {
    /// It cannot go stale, since an owner loses its members before its slot.
    owner: Slot,
    /// Its place among the owner's members, from 1, so that an `Option` of a link takes no more room.
    place: NonZeroU32,
}

impl OwnerLink {
    fn new(owner: Slot, rank: u32) -> Self {
        Self { owner, place: NonZeroU32::MIN.saturating_add(rank) }
    }

    #[inline]
    fn rank(self) -> u32 {
        self.place.get() - 1
    }
}

/// The role and target that a member's squad has given it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub(crate) role: Name,
    pub(crate) assigned: Entity,
}

/// The members of a commander. An entity is a commander if its kind has a `command`, the engine made it, or it has had members.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct MemberGroup {
    /// A leader comes first. The last takes the place of one that leaves, so that the others keep their ranks.
    members: Vec<Entity>,
    /// The first member, or [`Entity::NONE`].
    pub(crate) leader: Entity,
    /// When it last lost a leader.
    pub(crate) leader_lost_at: Option<Tick>,
    /// The squad that was last formed under it.
    pub(crate) recruited: Entity,
    /// Changes whenever its members, their roles or its leader do.
    pub(crate) version: u32,
    /// The mean position of the units below it.
    centre: Option<Vec2>,
    /// How many members are of each kind, in order of kind.
    #[serde(skip)]
    kinds: SmallVec<[(KindId, u32); 4]>,
    /// How many members are commanders. Most groups have none, which spares a look at each member.
    #[serde(skip)]
    subordinates: u32,
}

impl Membership {
    /// An entity's owner.
    #[inline]
    pub fn owner(&self, of: Entity, entities: &Entities) -> Option<Entity> {
        self.owner_slot(entities.slot(of)?).map(|owner| entities.entity(owner))
    }

    /// An entity's owner, that one's owner, and so on to the top.
    #[inline]
    pub fn superiors<'a>(&'a self, of: Entity, entities: &'a Entities) -> impl Iterator<Item = Entity> + 'a {
        let first = entities.slot(of).and_then(|slot| self.owner_slot(slot));
        std::iter::successors(first, |&owner| self.owner_slot(owner)).map(|owner| entities.entity(owner))
    }

    /// The entity at the top of an entity's chain of command, which is itself if it has no owner.
    #[inline]
    pub fn faction(&self, of: Entity, entities: &Entities) -> Entity {
        self.superiors(of, entities).last().unwrap_or(of)
    }

    /// Whether `entity` is `commander` or is anywhere below it.
    pub fn commands(&self, commander: Entity, entity: Entity, entities: &Entities) -> bool {
        entity == commander
            || (!self.members(commander, entities).is_empty()
                && self.superiors(entity, entities).any(|it| it == commander))
    }

    /// Those that an entity owns directly, in order of rank.
    #[inline]
    pub fn members(&self, of: Entity, entities: &Entities) -> &[Entity] {
        self.group(of, entities).map_or(&[], |group| &group.members)
    }

    /// Everybody below an entity, each before its own members.
    pub fn below<'a>(&'a self, of: Entity, entities: &'a Entities) -> impl Iterator<Item = Entity> + 'a {
        let enter = move |it| self.group(it, entities).map(|group| (group.members.iter(), group.subordinates > 0));
        let mut open: SmallVec<[_; 4]> = enter(of).into_iter().collect();
        std::iter::from_fn(move || {
            loop {
                let (members, has_subordinates) = open.last_mut()?;
                if let Some(&member) = members.next() {
                    if *has_subordinates && let Some(inner) = enter(member) {
                        open.push(inner);
                    }
                    return Some(member);
                }
                open.pop();
            }
        })
    }

    /// A squad's leader.
    #[inline]
    pub fn leader(&self, of: Entity, entities: &Entities) -> Option<Entity> {
        self.group(of, entities)?.leader.some()
    }

    /// The name of a member's role.
    pub fn role(&self, of: Entity, entities: &Entities) -> Option<Name> {
        self.tree.assignments[entities.slot(of)?].role.some()
    }

    /// The target that a member's squad has assigned to it.
    pub fn assigned(&self, of: Entity, entities: &Entities) -> Option<Entity> {
        self.tree.assignments[entities.slot(of)?].assigned.some()
    }

    /// How many of an owner's members have a tag.
    pub fn count(&self, of: Entity, tag: Name, entities: &Entities) -> u32 {
        let tagged = self.kinds(of, entities).iter().filter(|(kind, _)| entities.rules().kind(*kind).has_tag(tag));
        tagged.map(|(_, count)| count).sum()
    }

    /// Whether the engine has made any entity that is still there.
    pub fn has_made_any(&self) -> bool {
        self.tree.made > 0
    }

    pub(crate) fn kinds(&self, of: Entity, entities: &Entities) -> &[(KindId, u32)] {
        self.group(of, entities).map_or(&[], |group| &group.kinds)
    }

    /// A member's place among those of `owner`, if it is one of them.
    pub(crate) fn rank_under(&self, owner: Entity, member: Entity, entities: &Entities) -> Option<u32> {
        let link = self.tree.links[entities.slot(member)?]?;
        (entities.entity(link.owner) == owner).then_some(link.rank())
    }

    #[inline]
    pub(crate) fn owner_slot(&self, member: Slot) -> Option<Slot> {
        self.tree.links[member].map(|link| link.owner)
    }

    #[inline]
    pub(crate) fn group(&self, of: Entity, entities: &Entities) -> Option<&MemberGroup> {
        self.tree.groups[entities.slot(of)?].as_deref()
    }

    pub(crate) fn assignment_mut(&mut self, member: Slot) -> &mut Assignment {
        &mut self.tree.assignments[member]
    }

    /// An entity's group, which is made if it has none. Its version is raised, so that running orders follow the change.
    pub(crate) fn change_group(&mut self, slot: Slot) -> &mut MemberGroup {
        if self.tree.groups[slot].is_none()
            && let Some(Some(above)) = self.owner_slot(slot).and_then(|owner| self.tree.groups.get_mut(owner))
        {
            above.subordinates += 1;
        }
        let group = self.tree.groups[slot].get_or_insert_default();
        group.version = group.version.wrapping_add(1);
        group
    }

    /// Takes a member from its owner. Gives whether it was the leader.
    pub(crate) fn detach(&mut self, member: Slot, entities: &Entities, now: Tick) -> bool {
        let Some((owner, rank)) = self.tree.links.take(member).map(|link| (link.owner, link.rank())) else {
            return false;
        };
        self.tree.assignments.take(member);
        let group = self.change_group(owner);
        let was_leader = rank == 0 && std::mem::take(&mut group.leader) != Entity::NONE;
        group.leader_lost_at = was_leader.then_some(now).or(group.leader_lost_at);
        group.members.swap_remove(rank as usize);
        self.tally(member, owner, -1, entities);
        self.note_rank(owner, rank, entities);
        was_leader
    }

    /// Gives an owner a member that has none.
    pub(crate) fn attach(&mut self, member: Slot, owner: Slot, entities: &Entities) {
        let group = self.change_group(owner);
        let rank = group.members.len() as u32;
        group.members.push(entities.entity(member));
        self.tally(member, owner, 1, entities);
        self.tree.links[member] = Some(OwnerLink::new(owner, rank));
    }

    /// Makes the member of a rank the leader, which changes ranks with the first.
    pub(crate) fn promote(&mut self, squad: Slot, rank: u32, entities: &Entities) {
        let group = self.change_group(squad);
        group.members.swap(0, rank as usize);
        group.leader = group.members[0];
        self.note_rank(squad, 0, entities);
        self.note_rank(squad, rank, entities);
    }

    /// Counts a member in or out of its owner's group.
    fn tally(&mut self, member: Slot, owner: Slot, change: i32, entities: &Entities) {
        let kind = entities.kind_id(member);
        let is_commander = self.tree.groups[member].is_some();
        let Some(Some(group)) = self.tree.groups.get_mut(owner) else { return };
        let at = group.kinds.binary_search_by_key(&kind, |&(known, _)| known).unwrap_or_else(|at| {
            group.kinds.insert(at, (kind, 0));
            at
        });
        group.kinds[at].1 = group.kinds[at].1.saturating_add_signed(change);
        group.subordinates = group.subordinates.saturating_add_signed(change * i32::from(is_commander));
    }

    fn note_rank(&mut self, owner: Slot, rank: u32, entities: &Entities) {
        let member = self.tree.groups[owner].as_ref().and_then(|group| group.members.get(rank as usize));
        if let Some(slot) = member.and_then(|&member| entities.slot(member)) {
            self.tree.links[slot] = Some(OwnerLink::new(owner, rank));
        }
    }
}

impl ChainOfCommand for Membership {
    fn owner(&self, of: Entity, entities: &Entities) -> Option<Entity> {
        self.owner(of, entities)
    }
}
