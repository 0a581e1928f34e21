//! Knowledge passing between a commander and its members.

use warband_brain::{Memory, Recollection};
use warband_core::{Schedule, Slot, Tick, Vec2};
use warband_world::{Commit, Entities};

use super::Squads;
use crate::HierarchyReader;
use crate::command::MemorySharing;

/// A commander with more members than this hears and tells some of them in every tick, instead of all in one.
const MAX_AT_ONCE: usize = 64;

/// The commanders and members that exchange memories in one tick.
#[derive(Default)]
pub(super) struct MemoryExchanges {
    /// Each commander, how many of `members` are its, and when it is next due.
    commanders: Vec<(Slot, usize, Tick)>,
    members: Vec<(Slot, Vec2)>,
}

impl Squads {
    pub(super) fn plan_exchange(&self, slot: Slot, reader: &HierarchyReader<'_>, out: &mut MemoryExchanges) {
        let entities = reader.entities;
        let Some(share) = self.share_of(slot, entities) else { return out.commanders.push((slot, 0, Schedule::NEVER)) };
        let members = reader.membership.members(entities.entity(slot), entities);
        let stride = if members.len() > MAX_AT_ONCE { share.period } else { 1 };
        let due = members.iter().skip((reader.now % stride) as usize).step_by(stride as usize);
        let locate = |member| if share.within.is_some() { reader.position_of(member) } else { Vec2::MISSING };
        let before = out.members.len();
        out.members.extend(due.filter_map(|&member| Some((entities.slot(member)?, locate(member)))));
        let next = Schedule::staggered(slot, reader.now, share.period / stride);
        out.commanders.push((slot, out.members.len() - before, next));
    }

    pub(super) fn exchange_memories(
        &mut self,
        exchanges: &mut MemoryExchanges,
        memory: &mut Memory,
        commit: &mut Commit<'_>,
    ) {
        let mut rest = &exchanges.members[..];
        for (commander, count, next) in exchanges.commanders.drain(..) {
            let members;
            (members, rest) = rest.split_at(count);
            if let Some(share) = self.share_of(commander, commit.entities) {
                share.pass(commander, members, memory, commit);
            }
            self.schedule.exchanges.set(commander, next);
        }
        exchanges.members.clear();
    }

    fn share_of(&self, slot: Slot, entities: &Entities) -> Option<&MemorySharing> {
        self.commands.of(entities.kind_id(slot))?.share.as_ref()
    }
}

impl MemorySharing {
    fn pass(&self, commander: Slot, members: &[(Slot, Vec2)], memory: &mut Memory, commit: &mut Commit<'_>) {
        let matters = |it: &Recollection| it.was_hostile || !self.only_hostile;
        if self.up {
            let me = commit.entities.entity(commander);
            let is_news = |it: &Recollection| matters(it) && it.entity != me;
            memory.share(members.iter().map(|&(member, _)| member), commander, is_news, commit);
        }
        for &(member, at) in members.iter().filter(|_| self.down) {
            let is_near = |it: &Recollection| self.within.is_none_or(|within| it.position.distance(at) <= within);
            let me = commit.entities.entity(member);
            memory.share([commander], member, |it| matters(it) && it.entity != me && is_near(it), commit);
        }
    }
}
