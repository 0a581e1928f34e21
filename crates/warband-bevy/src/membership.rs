//! Keeps `MemberOf` and the engine's tree of owners in agreement.
//!
//! The squads that the engine makes have no entity, so `MemberOf` names the nearest owner that has one.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use warband::{Event, Report};

use crate::{Fault, Id, MemberOf, Members, Warband};

impl Warband {
    /// Sets the engine's owners from `MemberOf`. `orphans` that lack the component get it from the engine instead.
    pub(crate) fn sync_owners(&mut self, world: &mut World, changed: &[Entity], orphans: &EntityHashSet) {
        // Members of an owner that has only just been spawned could not be given to it earlier, so try them again.
        let members = changed.iter().filter_map(|&owner| world.get::<Members>(owner)).flat_map(Members::iter);
        let mut waiting: Vec<_> = changed.iter().copied().chain(members).collect();
        let mut seen = EntityHashSet::default();
        waiting.retain(|&entity| seen.insert(entity));
        // When an owner and its member swap places, the first move is a cycle until the second is made. So try twice.
        waiting.retain(|&entity| self.sync_owner(world, entity, orphans).is_err());
        for entity in waiting {
            if let Err(reason) = self.sync_owner(world, entity, orphans) {
                Fault::Entity(entity, reason).report(world);
            }
        }
    }

    /// Updates `MemberOf` for the members of squads that the engine reorganised in a tick.
    pub(crate) fn update_regrouped_members(&self, world: &mut World, report: &Report) {
        for event in report.events() {
            let Event::Notice(notice) = event else { continue };
            if notice.what.starts_with("squad_") {
                for squad in [notice.agent, notice.context.target] {
                    let before = self.entity(squad).and_then(|squad| world.get::<Members>(squad));
                    let before: Vec<_> = before.into_iter().flat_map(Members::iter).collect();
                    before
                        .into_iter()
                        .chain(self.members_of(squad))
                        .for_each(|member| self.update_member_of(world, member));
                }
            }
        }
    }

    /// The entities that should be a `MemberOf` this owner: its own members, and those of engine-made squads under it.
    pub(crate) fn members_of(&self, owner: Id) -> Vec<Entity> {
        let mut found = Vec::new();
        let mut open = vec![owner];
        while let Some(owner) = open.pop() {
            found.extend(self.engine.members(owner).iter().filter_map(|&member| self.entity(member)));
            open.extend(self.engine.members(owner).iter().filter(|member| member.is_made()));
        }
        found
    }

    fn nearest_owner_entity(&self, of: Id) -> Option<Entity> {
        std::iter::successors(self.engine.owner(of), |&owner| self.engine.owner(owner)).find_map(|id| self.entity(id))
    }

    fn spawned_id(&self, entity: Entity) -> Option<Id> {
        self.id(entity).filter(|&id| self.engine.kind(id).is_some())
    }

    fn sync_owner(&mut self, world: &mut World, entity: Entity, orphans: &EntityHashSet) -> Result<(), String> {
        let Some(id) = self.spawned_id(entity) else { return Ok(()) };
        let wanted = world.get::<MemberOf>(entity).map(|owner| owner.0);
        if wanted.is_none() && orphans.contains(&entity) {
            self.update_member_of(world, entity);
        } else if wanted != self.nearest_owner_entity(id) {
            let absent = |owner| format!("it is a `MemberOf` {owner}, which is not in the engine");
            let owner = wanted.map(|owner| self.spawned_id(owner).ok_or_else(|| absent(owner))).transpose()?;
            self.engine.set_owner(id, owner).map_err(|error| error.to_string())?;
        }
        Ok(())
    }

    fn update_member_of(&self, world: &mut World, member: Entity) {
        let (Some(id), Ok(mut member)) = (self.spawned_id(member), world.get_entity_mut(member)) else { return };
        match self.nearest_owner_entity(id) {
            owner if owner == member.get::<MemberOf>().map(|owner| owner.0) => {}
            Some(owner) => _ = member.insert(MemberOf(owner)),
            None => _ = member.remove::<MemberOf>(),
        }
    }
}
