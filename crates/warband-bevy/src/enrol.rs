//! Brings the engine's population in line with the world's components.

use std::mem::take;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use warband::TickRate;

use crate::components::Touched;
use crate::{Brain, Fault, SmartObject, Warband, WarbandId};

fn hertz(world: &World) -> u32 {
    (1.0 / world.resource::<Time<Fixed>>().timestep().as_secs_f64()).round() as u32
}

pub(crate) fn follow_timestep(world: &mut World) {
    let rate = TickRate(hertz(world));
    if let Err(fault) = world.resource_mut::<Warband>().set_rate(rate) {
        fault.report(world);
    }
}

pub(crate) fn enrol(world: &mut World, mut mismatch: Local<Option<(u32, u32)>>) {
    follow_timestep(world);
    let hertz = hertz(world);
    world.resource_scope(|world, mut warband: Mut<Warband>| {
        if let Err(fault) = warband.swap_specs() {
            fault.report(world);
        }
        if !warband.is_ready() {
            return;
        }
        let rate = warband.config().rate.0;
        if rate != hertz && mismatch.replace((rate, hertz)) != Some((rate, hertz)) {
            let reason = format!("the engine counts {rate} ticks to a second, but `Time<Fixed>` makes {hertz}");
            Fault::Engine(reason).report(world);
        }
        warband.follow(world);
    });
}

impl Warband {
    fn follow(&mut self, world: &mut World) {
        let mut touched = take(&mut world.resource_mut::<Touched>().0);
        let is_restored = take(&mut self.is_restored);
        if take(&mut self.is_respecified) || is_restored {
            touched.extend(self.ids.entities());
        }
        let mut seen = EntityHashSet::default();
        touched.retain(|&entity| seen.insert(entity));

        let orphans = self.release_ids(world, &touched, is_restored);
        self.give_ids(world, &touched);
        if is_restored {
            let absent = self.engine.entities().filter(|&id| id.is_games() && self.ids.entity(id).is_none());
            absent.collect::<Vec<_>>().into_iter().for_each(|id| _ = self.engine.despawn(id));
        }
        for &entity in &touched {
            if let Err(reason) = self.follow_kind(world, entity) {
                Fault::Entity(entity, reason).report(world);
            }
        }
        self.follow_owners(world, &touched, if is_restored { &seen } else { &orphans });
        // What was written above has set off the hooks again.
        world.resource_mut::<Touched>().0.retain(|entity| !seen.contains(entity));
    }

    /// Gives the members of those that have gone.
    fn release_ids(&mut self, world: &World, touched: &[Entity], is_restored: bool) -> EntityHashSet {
        let mut orphans = EntityHashSet::default();
        for &entity in touched {
            let wanted = world.get::<WarbandId>(entity).map(|id| id.id());
            let Some(held) = self.ids.id(entity).filter(|&held| Some(held) != wanted) else { continue };
            self.ids.release(entity);
            // After a restore the id stands for whoever had it in the snapshot, whom a new entity may take over.
            if !is_restored {
                orphans.extend(self.members_of(held));
                _ = self.engine.despawn(held);
            }
        }
        orphans
    }

    /// The game's own ids go first, so that no free one takes their place.
    fn give_ids(&mut self, world: &mut World, touched: &[Entity]) {
        for &entity in touched {
            let chosen = world.get::<WarbandId>(entity).and_then(|id| id.id().some());
            if let Some(id) = chosen.filter(|_| self.ids.id(entity).is_none())
                && let Err(reason) = self.ids.claim(entity, id)
            {
                Fault::Entity(entity, format!("{reason}, so it is given a free one")).report(world);
            }
        }
        for &entity in touched {
            if world.get::<WarbandId>(entity).is_some() && self.ids.id(entity).is_none() {
                world.entity_mut(entity).insert(WarbandId(self.ids.allot(entity).0));
            }
        }
    }

    fn follow_kind(&mut self, world: &World, entity: Entity) -> Result<(), String> {
        let Some(id) = self.ids.id(entity) else { return Ok(()) };
        let wanted = match (world.get::<Brain>(entity), world.get::<SmartObject>(entity)) {
            _ if world.get::<Disabled>(entity).is_some() => None,
            (Some(_), Some(_)) => return Err("it has both a `Brain` and a `SmartObject`".to_owned()),
            (Some(Brain(name)), None) | (None, Some(SmartObject(name))) => Some(&**name),
            (None, None) => None,
        };
        if self.engine.kind(id) == wanted {
            return Ok(());
        }
        _ = self.engine.despawn(id);
        wanted.map_or(Ok(()), |kind| self.engine.spawn(id, kind)).map_err(|error| error.to_string())
    }
}
