//! A commander's regular look at its members.

use warband_behavior::{Census, Numbered, Post};
use warband_core::{Entity, Schedule, Slot, Tick};
use warband_expr::{Reader, Scope};

use super::{Move, Need, Requisition, Staff};
use crate::Membership;
use crate::doctrine::{Doctrine, Leader};

/// A review that a change calls for waits a tick for every so many members, since in a horde some change in every tick.
const MEMBERS_PER_WAIT: usize = 128;

impl Staff {
    /// Brings a commander's next review forward.
    pub(super) fn review_soon(&mut self, slot: Slot, post: &Post<'_>) {
        let size = post.get::<Membership>().members(post.census.entity(slot), post.census).len();
        self.agenda.reviews.hasten(slot, post.now.saturating_add((size / MEMBERS_PER_WAIT) as Tick));
    }

    /// Adds what a commander decides to `moves`. Gives when it is next to be reviewed.
    pub(super) fn review(&self, slot: Slot, reader: &Reader<'_>, moves: &mut Vec<Move>) -> Tick {
        let (tree, census) = (Membership::of(reader), Census::of(reader));
        let Some(doctrine) = self.doctrines.of(census.kind_id(slot)) else { return Schedule::NEVER };
        let (squad, next) = (census.entity(slot), Schedule::staggered(slot, reader.now, doctrine.period));
        let (size, holds) = (tree.members(squad, census).len(), |expr| reader.holds(expr, &Scope::of(squad)));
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

    fn ask_for_members(&self, squad: Entity, doctrine: &Doctrine, reader: &Reader<'_>, moves: &mut Vec<Move>) {
        let (tree, census, scope) = (Membership::of(reader), Census::of(reader), Scope::of(squad));
        let ask = |supplier, need| Move::Ask { supplier, requisition: Requisition { need, weight: 1.0, ticket: None } };
        if !doctrine.raises.is_empty() {
            moves.push(Move::Raise(squad));
        }
        if reader.holds(doctrine.reinforce, &scope) {
            moves.extend(self.supplier(squad, reader).map(|supplier| ask(supplier, Need::Members(squad))));
        }
        if !tree.members(squad, census).is_empty() && reader.holds(doctrine.merge, &scope) {
            moves.extend(tree.owner(squad, census).map(|owner| ask(owner, Need::Merger(squad))));
        }
    }

    /// Fills a vacant leadership. Gives when it can, if it cannot yet.
    fn elect(&self, squad: Entity, leader: &Leader, reader: &Reader<'_>, moves: &mut Vec<Move>) -> Option<Tick> {
        let (tree, census) = (Membership::of(reader), Census::of(reader));
        let group = tree.group(squad, census).filter(|group| group.leader == Entity::NONE)?;
        let until = group.bereaved.map_or(0, |since| since.saturating_add(leader.succession));
        if reader.now < until {
            return Some(until);
        }
        let scored = tree
            .members(squad, census)
            .iter()
            .map(|&it| (self.doctrines.score(leader.score, reader, &Scope::of(it)), it));
        let best =
            scored.filter(|&(score, _)| score > 0.0).reduce(|best, next| if next.0 > best.0 { next } else { best });
        moves.extend(best.map(|(_, member)| Move::Promote { squad, member }));
        None
    }
}

/// Half of a squad's members of each kind, without its leader.
pub(super) fn half(squad: Entity, reader: &Reader<'_>) -> Vec<Entity> {
    let (tree, census) = (Membership::of(reader), Census::of(reader));
    let mut members = tree.members(squad, census).to_vec();
    let kind = |member: Entity| census.slot(member).map(|slot| census.kind_id(slot));
    let first_kind = members.first().map(|&first| kind(first));
    members.sort_by_key(|&member| (Some(kind(member)) != first_kind, kind(member)));
    members.into_iter().skip(1).step_by(2).collect()
}
