//! Keeps `MemberOf` and the engine's tree of owners in agreement.
//!
//! The squads that the engine makes have no entity, so `MemberOf` is the nearest superior that has one.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use warband::{Event, Report};

use crate::{Fault, Id, MemberOf, Members, Warband};

impl Warband {
    /// Has the engine follow the components. Those of `orphans` that have none take the owner that it gave them.
    pub(crate) fn follow_owners(&mut self, world: &mut World, touched: &[Entity], orphans: &EntityHashSet) {
        // An owner that has only now come into the engine has members that were waiting for it.
        let members = touched.iter().filter_map(|&owner| world.get::<Members>(owner)).flat_map(Members::iter);
        let mut waiting: Vec<_> = touched.iter().copied().chain(members).collect();
        let mut seen = EntityHashSet::default();
        waiting.retain(|&entity| seen.insert(entity));
        // When two change places, the first may fail only because the second has yet to move.
        waiting.retain(|&entity| self.follow_owner(world, entity, orphans).is_err());
        for entity in waiting {
            if let Err(reason) = self.follow_owner(world, entity, orphans) {
                Fault::Entity(entity, reason).report(world);
            }
        }
    }

    /// Has the components follow the squads that the engine reorganised in a tick.
    pub(crate) fn show_owners(&self, world: &mut World, report: &Report) {
        for event in report.events() {
            let Event::Notice(notice) = event else { continue };
            if notice.what.starts_with("squad_") {
                for squad in [notice.agent, notice.context.target] {
                    let before = self.entity(squad).and_then(|squad| world.get::<Members>(squad));
                    let before: Vec<_> = before.into_iter().flat_map(Members::iter).collect();
                    before.into_iter().chain(self.members_of(squad)).for_each(|member| self.show_owner(world, member));
                }
            }
        }
    }

    /// The entities that would be a `MemberOf` this one.
    pub(crate) fn members_of(&self, owner: Id) -> Vec<Entity> {
        let (mut found, mut open) = (Vec::new(), vec![owner]);
        while let Some(owner) = open.pop() {
            found.extend(self.engine.members(owner).iter().filter_map(|&member| self.entity(member)));
            open.extend(self.engine.members(owner).iter().filter(|member| member.is_made()));
        }
        found
    }

    fn superior(&self, of: Id) -> Option<Entity> {
        std::iter::successors(self.engine.owner(of), |&owner| self.engine.owner(owner)).find_map(|id| self.entity(id))
    }

    fn present(&self, entity: Entity) -> Option<Id> {
        self.id(entity).filter(|&id| self.engine.kind(id).is_some())
    }

    fn follow_owner(&mut self, world: &mut World, entity: Entity, orphans: &EntityHashSet) -> Result<(), String> {
        let Some(id) = self.present(entity) else { return Ok(()) };
        let wanted = world.get::<MemberOf>(entity).map(|owner| owner.0);
        if wanted.is_none() && orphans.contains(&entity) {
            self.show_owner(world, entity);
        } else if wanted != self.superior(id) {
            let absent = |owner| format!("it is a `MemberOf` {owner}, which is not in the engine");
            let owner = wanted.map(|owner| self.present(owner).ok_or_else(|| absent(owner))).transpose()?;
            self.engine.set_owner(id, owner).map_err(|error| error.to_string())?;
        }
        Ok(())
    }

    fn show_owner(&self, world: &mut World, member: Entity) {
        let (Some(id), Ok(mut member)) = (self.present(member), world.get_entity_mut(member)) else { return };
        match self.superior(id) {
            owner if owner == member.get::<MemberOf>().map(|owner| owner.0) => {}
            Some(owner) => _ = member.insert(MemberOf(owner)),
            None => _ = member.remove::<MemberOf>(),
        }
    }
}
