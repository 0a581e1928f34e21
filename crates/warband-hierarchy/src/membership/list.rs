//! The lists of those whom an owner commands.

use std::slice::from_ref;

use smallvec::{SmallVec, smallvec};
use warband_core::{Entity, Name};
use warband_world::{Entities, KindId};

use super::{MemberGroup, Membership};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MemberList {
    Members,
    Subordinates,
    Units,
    Unassigned,
}

impl MemberList {
    /// In order of their fetchers.
    pub(super) const ALL: [Self; 4] = [Self::Members, Self::Subordinates, Self::Units, Self::Unassigned];
    pub(crate) const NAMES: [&str; 4] = ["members", "subordinates", "units", "unassigned"];

    pub(crate) fn named(name: Name) -> Option<Self> {
        Self::ALL.into_iter().find(|&list| Name::new(Self::NAMES[list as usize]) == name)
    }

    fn holds(self, is_commander: bool) -> bool {
        self == Self::Members || is_commander == (self == Self::Subordinates)
    }
}

impl Membership {
    /// Visits those on one of an owner's lists that have a tag, some at a time.
    pub(crate) fn list(
        &self,
        list: MemberList,
        tag: Name,
        of: Entity,
        entities: &Entities,
        mut visit: impl FnMut(&[Entity]),
    ) {
        let has_tag = |kind: KindId| has_tag(kind, tag, entities);
        let is_wholly_listed = |group: &MemberGroup| {
            (list == MemberList::Members || group.subordinates == 0 && list.holds(false))
                && group.kinds.iter().all(|&(kind, count)| count == 0 || has_tag(kind))
        };
        let Some(top) = self.group(of, entities) else { return };
        if is_wholly_listed(top) {
            return visit(&top.members);
        }
        let mut open: SmallVec<[_; 4]> = smallvec![top.members.iter()];
        while let Some(members) = open.last_mut() {
            let Some((member, slot)) = members.find_map(|member| Some((member, entities.slot(*member)?))) else {
                open.pop();
                continue;
            };
            match self.tree.groups[slot].as_deref() {
                Some(group) if list == MemberList::Units && is_wholly_listed(group) => visit(&group.members),
                Some(group) if list == MemberList::Units => open.push(group.members.iter()),
                group if list.holds(group.is_some()) && has_tag(entities.kind_id(slot)) => visit(from_ref(member)),
                _ => {}
            }
        }
    }
}

/// Whether an entity has a tag. Everybody has [`Name::NONE`].
pub(crate) fn is_tagged(entity: Entity, tag: Name, entities: &Entities) -> bool {
    entities.slot(entity).is_some_and(|slot| has_tag(entities.kind_id(slot), tag, entities))
}

#[inline]
fn has_tag(kind: KindId, tag: Name, entities: &Entities) -> bool {
    tag == Name::NONE || entities.rules().kind(kind).has_tag(tag)
}
