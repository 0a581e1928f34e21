//! The tree of owners.

mod inputs;
mod part;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use warband_behavior::{Census, KindId, Private};
use warband_core::{Entity, Schedule, Scratch, Slot, Tick, Vec2};
use warband_expr::Address;

pub(crate) use self::inputs::is_tagged;

/// The part that knows who owns whom, and each member's rank, role and target. [`Staff`](crate::Staff) changes it.
#[derive(Clone, Default)]
pub struct Membership {
    tree: Tree,
    /// The game's attribute `side`.
    side: Option<Address>,
    survey: Scratch<Private<part::Survey>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Tree {
    /// By slot, as far as the last that has ever had an owner or a member.
    links: Vec<Link>,
    /// When the centre of each squad that the engine made is next found.
    surveys: Schedule,
    /// How many of those there are.
    #[serde(skip)]
    made: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Link {
    pub(crate) owner: Entity,
    /// Its place among the owner's members.
    pub(crate) rank: u32,
    pub(crate) role: Entity,
    pub(crate) assigned: Entity,
    group: Option<Box<Group>>,
}

/// What an owner has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Group {
    /// A leader comes first. The last takes the place of one that leaves, so that the others keep their ranks.
    members: Vec<Entity>,
    pub(crate) has_leader: bool,
    /// When it last lost a leader.
    pub(crate) bereaved: Option<Tick>,
    /// The squad that was last formed under it.
    pub(crate) recruited: Entity,
    /// Changes whenever its members, their roles or its leader do.
    pub(crate) version: u32,
    /// The mean position of the units below it.
    centre: Option<Vec2>,
    /// How many members are of each kind, in order of kind.
    #[serde(skip)]
    kinds: SmallVec<[(KindId, u32); 4]>,
}

static LONER: Link = Link { owner: Entity::NONE, rank: 0, role: Entity::NONE, assigned: Entity::NONE, group: None };

impl Membership {
    /// An entity's owner.
    #[inline]
    pub fn owner(&self, of: Entity, census: &Census) -> Option<Entity> {
        self.link(of, census).owner.some()
    }

    /// An entity's owner, that one's owner, and so on to the top.
    #[inline]
    pub fn superiors<'a>(&'a self, of: Entity, census: &'a Census) -> impl Iterator<Item = Entity> + 'a {
        std::iter::successors(self.owner(of, census), |&owner| self.owner(owner, census))
    }

    /// The entity at the top of an entity's chain of command, which is itself if it has no owner.
    #[inline]
    pub fn faction(&self, of: Entity, census: &Census) -> Entity {
        self.superiors(of, census).last().unwrap_or(of)
    }

    /// Whether `entity` is `commander` or is anywhere below it.
    pub fn commands(&self, commander: Entity, entity: Entity, census: &Census) -> bool {
        entity == commander
            || (!self.members(commander, census).is_empty() && self.superiors(entity, census).any(|it| it == commander))
    }

    /// Those that an entity owns directly, in order of rank.
    #[inline]
    pub fn members(&self, of: Entity, census: &Census) -> &[Entity] {
        self.group(of, census).map_or(&[], |group| &group.members)
    }

    /// Everybody below an entity, each before its own members.
    pub fn below<'a>(&'a self, of: Entity, census: &'a Census) -> impl Iterator<Item = Entity> + 'a {
        let mut open = SmallVec::<[_; 4]>::from_elem(self.members(of, census).iter(), 1);
        std::iter::from_fn(move || {
            loop {
                if let Some(&member) = open.last_mut()?.next() {
                    open.extend(self.group(member, census).map(|group| group.members.iter()));
                    return Some(member);
                }
                open.pop();
            }
        })
    }

    /// Whether an entity is a squad or faction: its kind has a `command`, the engine made it, or it has had members.
    #[inline]
    pub(crate) fn is_commander(&self, entity: Entity, census: &Census) -> bool {
        self.group(entity, census).is_some()
    }

    /// A squad's leader.
    #[inline]
    pub fn leader(&self, of: Entity, census: &Census) -> Option<Entity> {
        self.group(of, census).filter(|group| group.has_leader)?.members.first().copied()
    }

    /// The [name](Entity::named) of a member's role.
    pub fn role(&self, of: Entity, census: &Census) -> Option<Entity> {
        self.link(of, census).role.some()
    }

    /// The target that a member's squad has assigned to it.
    pub fn assigned(&self, of: Entity, census: &Census) -> Option<Entity> {
        self.link(of, census).assigned.some()
    }

    /// How many of an owner's members have a tag.
    pub fn count(&self, of: Entity, tag: Entity, census: &Census) -> u32 {
        let tagged = self.kinds(of, census).iter().filter(|(kind, _)| census.rules().kind(*kind).has_tag(tag));
        tagged.map(|(_, count)| count).sum()
    }

    /// Whether the engine has made any entity that is still there.
    pub fn has_made_any(&self) -> bool {
        self.tree.made > 0
    }

    pub(crate) fn kinds(&self, of: Entity, census: &Census) -> &[(KindId, u32)] {
        self.group(of, census).map_or(&[], |group| &group.kinds)
    }

    #[inline]
    pub(crate) fn link(&self, of: Entity, census: &Census) -> &Link {
        census.slot(of).and_then(|slot| self.tree.links.get(slot.index())).unwrap_or(&LONER)
    }

    #[inline]
    pub(crate) fn group(&self, of: Entity, census: &Census) -> Option<&Group> {
        self.link(of, census).group.as_deref()
    }

    pub(crate) fn link_mut(&mut self, slot: Slot) -> &mut Link {
        let links = &mut self.tree.links;
        links.resize_with(links.len().max(slot.index() + 1), Link::default);
        &mut links[slot.index()]
    }

    /// An entity's group, which is made if it has none, to change in a way that orders must follow.
    pub(crate) fn regroup(&mut self, slot: Slot) -> &mut Group {
        let group = self.link_mut(slot).group.get_or_insert_default();
        group.version = group.version.wrapping_add(1);
        group
    }

    /// Takes a member from its owner. Gives whether it was the leader.
    pub(crate) fn detach(&mut self, member: Slot, census: &Census, now: Tick) -> bool {
        let link = self.link_mut(member);
        let Link { owner, rank, group, .. } = std::mem::take(link);
        link.group = group;
        let Some(owner) = census.slot(owner) else { return false };
        let group = self.regroup(owner);
        let was_leader = rank == 0 && std::mem::take(&mut group.has_leader);
        group.bereaved = was_leader.then_some(now).or(group.bereaved);
        group.members.swap_remove(rank as usize);
        group.tally(census.kind_id(member), -1);
        self.note_rank(owner, rank, census);
        was_leader
    }

    /// Gives an owner a member that has none.
    pub(crate) fn attach(&mut self, member: Slot, owner: Slot, census: &Census) {
        let group = self.regroup(owner);
        let rank = group.members.len() as u32;
        group.members.push(census.entity(member));
        group.tally(census.kind_id(member), 1);
        let link = self.link_mut(member);
        (link.owner, link.rank) = (census.entity(owner), rank);
    }

    /// Makes the member of a rank the leader, which changes ranks with the first.
    pub(crate) fn promote(&mut self, squad: Slot, rank: u32, census: &Census) {
        let group = self.regroup(squad);
        group.members.swap(0, rank as usize);
        group.has_leader = true;
        self.note_rank(squad, 0, census);
        self.note_rank(squad, rank, census);
    }

    fn note_rank(&mut self, owner: Slot, rank: u32, census: &Census) {
        let member = self.tree.links[owner.index()].group.as_ref().and_then(|group| group.members.get(rank as usize));
        if let Some(slot) = member.and_then(|&member| census.slot(member)) {
            self.link_mut(slot).rank = rank;
        }
    }
}

impl Group {
    fn tally(&mut self, kind: KindId, change: i32) {
        let at = self.kinds.binary_search_by_key(&kind, |&(known, _)| known).unwrap_or_else(|at| {
            self.kinds.insert(at, (kind, 0));
            at
        });
        self.kinds[at].1 = self.kinds[at].1.saturating_add_signed(change);
    }
}
