//! A commander's regular look at its members.

use warband_core::{Entity, Schedule, Slot, Tick};
use warband_expr::Scope;

use super::{RecruitRequest, SquadChange, SquadNeed, Squads};
use crate::command::{CommandRules, LeaderRule};
use crate::{HierarchyReader, SquadCommit};

/// After a change of members, the review waits one tick for every this many of them, since a very large squad changes in every tick.
const MEMBERS_PER_WAIT: usize = 128;

impl Squads {
    /// Brings a commander's next review forward.
    pub(super) fn review_soon(&mut self, slot: Slot, commit: &SquadCommit<'_>) {
        let size = commit.membership.members(commit.entities.entity(slot), commit.entities).len();
        self.schedule.reviews.hasten(slot, commit.now.saturating_add((size / MEMBERS_PER_WAIT) as Tick));
    }

    /// Adds what a commander decides to `moves`. Gives when it is next to be reviewed.
    pub(super) fn review(&self, slot: Slot, reader: &HierarchyReader<'_>, changes: &mut Vec<SquadChange>) -> Tick {
        let membership = reader.membership;
        let entities = reader.entities;
        let Some(command) = self.commands.of(entities.kind_id(slot)) else { return Schedule::NEVER };
        let squad = entities.entity(slot);
        let next = Schedule::staggered(slot, reader.now, command.period);
        let size = membership.members(squad, entities).len();
        let holds = |expr| reader.holds(expr, &Scope::of(squad));
        if size > 0 && holds(command.disband) {
            changes.push(SquadChange::Disband(squad));
        } else if size > 1 && holds(command.split) {
            changes.push(SquadChange::Split { squad, members: half(squad, reader) });
        } else {
            self.ask_for_members(squad, command, reader, changes);
            let vacant_until = command.leader.as_ref().and_then(|leader| self.elect(squad, leader, reader, changes));
            self.assign_roles(squad, command, reader, changes);
            self.assign_targets(squad, command, reader, changes);
            return vacant_until.map_or(next, |until| until.min(next));
        }
        next
    }

    fn ask_for_members(
        &self,
        squad: Entity,
        command: &CommandRules,
        reader: &HierarchyReader<'_>,
        changes: &mut Vec<SquadChange>,
    ) {
        let membership = reader.membership;
        let entities = reader.entities;
        let scope = Scope::of(squad);
        let ask =
            |supplier, need| SquadChange::Ask { supplier, request: RecruitRequest { need, weight: 1.0, ticket: None } };
        if !command.raises.is_empty() {
            changes.push(SquadChange::Raise(squad));
        }
        if reader.holds(command.reinforce, &scope) {
            changes.extend(self.supplier(squad, reader).map(|supplier| ask(supplier, SquadNeed::Members(squad))));
        }
        if !membership.members(squad, entities).is_empty() && reader.holds(command.merge, &scope) {
            changes.extend(membership.owner(squad, entities).map(|owner| ask(owner, SquadNeed::Merger(squad))));
        }
    }

    /// Fills a vacant leadership. Gives when it can, if it cannot yet.
    fn elect(
        &self,
        squad: Entity,
        leader: &LeaderRule,
        reader: &HierarchyReader<'_>,
        changes: &mut Vec<SquadChange>,
    ) -> Option<Tick> {
        let membership = reader.membership;
        let entities = reader.entities;
        let group = membership.group(squad, entities).filter(|group| group.leader == Entity::NONE)?;
        let until = group.leader_lost_at.map_or(0, |since| since.saturating_add(leader.succession));
        if reader.now < until {
            return Some(until);
        }
        let scored = membership
            .members(squad, entities)
            .iter()
            .map(|&it| (self.commands.score(leader.score, reader, &Scope::of(it)), it));
        let best =
            scored.filter(|&(score, _)| score > 0.0).reduce(|best, next| if next.0 > best.0 { next } else { best });
        changes.extend(best.map(|(_, member)| SquadChange::Promote { squad, member }));
        None
    }
}

/// Half of a squad's members of each kind, without its leader.
pub(super) fn half(squad: Entity, reader: &HierarchyReader<'_>) -> Vec<Entity> {
    let membership = reader.membership;
    let entities = reader.entities;
    let mut members = membership.members(squad, entities).to_vec();
    let kind = |member: Entity| entities.slot(member).map(|slot| entities.kind_id(slot));
    let first_kind = members.first().map(|&first| kind(first));
    members.sort_by_key(|&member| (Some(kind(member)) != first_kind, kind(member)));
    members.into_iter().skip(1).step_by(2).collect()
}
