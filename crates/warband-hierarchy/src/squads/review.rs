//! A commander's regular look at its members.

use crate::HierarchyReader;
use crate::SquadCommit;
use warband_core::{Entity, Schedule, Slot, Tick};
use warband_expr::Scope;

use super::{Move, Need, Requisition, Squads};
use crate::doctrine::{Doctrine, Leader};

/// A review that a change calls for waits a tick for every so many members, since in a horde some change in every tick.
const MEMBERS_PER_WAIT: usize = 128;

impl Squads {
    /// Brings a commander's next review forward.
    pub(super) fn review_soon(&mut self, slot: Slot, commit: &SquadCommit<'_>) {
        let size = commit.membership.members(commit.entities.entity(slot), commit.entities).len();
        self.agenda.reviews.hasten(slot, commit.now.saturating_add((size / MEMBERS_PER_WAIT) as Tick));
    }

    /// Adds what a commander decides to `moves`. Gives when it is next to be reviewed.
    pub(super) fn review(&self, slot: Slot, reader: &HierarchyReader<'_>, moves: &mut Vec<Move>) -> Tick {
        let (tree, entities) = (reader.membership, reader.entities);
        let Some(doctrine) = self.doctrines.of(entities.kind_id(slot)) else { return Schedule::NEVER };
        let (squad, next) = (entities.entity(slot), Schedule::staggered(slot, reader.now, doctrine.period));
        let (size, holds) = (tree.members(squad, entities).len(), |expr| reader.holds(expr, &Scope::of(squad)));
        if size > 0 && holds(doctrine.disband) {
            moves.push(Move::Disband(squad));
        } else if size > 1 && holds(doctrine.split) {
            moves.push(Move::Split { squad, members: half(squad, reader) });
        } else {
            self.ask_for_members(squad, doctrine, reader, moves);
            let vacant_until = doctrine.leader.as_ref().and_then(|leader| self.elect(squad, leader, reader, moves));
            self.share_out_roles(squad, doctrine, reader, moves);
            self.share_out_targets(squad, doctrine, reader, moves);
            return vacant_until.map_or(next, |until| until.min(next));
        }
        next
    }

    fn ask_for_members(&self, squad: Entity, doctrine: &Doctrine, reader: &HierarchyReader<'_>, moves: &mut Vec<Move>) {
        let (tree, entities, scope) = (reader.membership, reader.entities, Scope::of(squad));
        let ask = |supplier, need| Move::Ask { supplier, requisition: Requisition { need, weight: 1.0, ticket: None } };
        if !doctrine.raises.is_empty() {
            moves.push(Move::Raise(squad));
        }
        if reader.holds(doctrine.reinforce, &scope) {
            moves.extend(self.supplier(squad, reader).map(|supplier| ask(supplier, Need::Members(squad))));
        }
        if !tree.members(squad, entities).is_empty() && reader.holds(doctrine.merge, &scope) {
            moves.extend(tree.owner(squad, entities).map(|owner| ask(owner, Need::Merger(squad))));
        }
    }

    /// Fills a vacant leadership. Gives when it can, if it cannot yet.
    fn elect(
        &self,
        squad: Entity,
        leader: &Leader,
        reader: &HierarchyReader<'_>,
        moves: &mut Vec<Move>,
    ) -> Option<Tick> {
        let (tree, entities) = (reader.membership, reader.entities);
        let group = tree.group(squad, entities).filter(|group| group.leader == Entity::NONE)?;
        let until = group.bereaved.map_or(0, |since| since.saturating_add(leader.succession));
        if reader.now < until {
            return Some(until);
        }
        let scored = tree
            .members(squad, entities)
            .iter()
            .map(|&it| (self.doctrines.score(leader.score, reader, &Scope::of(it)), it));
        let best =
            scored.filter(|&(score, _)| score > 0.0).reduce(|best, next| if next.0 > best.0 { next } else { best });
        moves.extend(best.map(|(_, member)| Move::Promote { squad, member }));
        None
    }
}

/// Half of a squad's members of each kind, without its leader.
pub(super) fn half(squad: Entity, reader: &HierarchyReader<'_>) -> Vec<Entity> {
    let (tree, entities) = (reader.membership, reader.entities);
    let mut members = tree.members(squad, entities).to_vec();
    let kind = |member: Entity| entities.slot(member).map(|slot| entities.kind_id(slot));
    let first_kind = members.first().map(|&first| kind(first));
    members.sort_by_key(|&member| (Some(kind(member)) != first_kind, kind(member)));
    members.into_iter().skip(1).step_by(2).collect()
}
