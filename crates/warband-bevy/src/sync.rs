//! Before each tick, spawns and despawns the engine's entities to match the world's components.

use std::mem::take;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use warband::TickRate;

use crate::components::{ChangedEntities, DisablingComponents};
use crate::{Brain, Fault, SmartObject, Warband, WarbandId};

/// How many times a second the game runs the plugin's schedule.
fn schedule_rate(world: &World) -> u32 {
    let warband = world.resource::<Warband>();
    if !warband.follows_fixed_time {
        return warband.config().rate.0;
    }
    (1.0 / world.resource::<Time<Fixed>>().timestep().as_secs_f64()).round() as u32
}

pub(crate) fn sync_tick_rate(world: &mut World) {
    let rate = TickRate(schedule_rate(world));
    if let Err(fault) = world.resource_mut::<Warband>().set_rate(rate) {
        fault.report(world);
    }
}

pub(crate) fn sync_engine(world: &mut World, mut reported_mismatch: Local<Option<(u32, u32)>>) {
    sync_tick_rate(world);
    let hertz = schedule_rate(world);
    world.resource_scope(|world, mut warband: Mut<Warband>| {
        if let Err(fault) = warband.apply_pending_specs() {
            fault.report(world);
        }
        if !warband.is_ready() {
            return;
        }
        let rate = warband.config().rate.0;
        if rate != hertz && reported_mismatch.replace((rate, hertz)) != Some((rate, hertz)) {
            let reason = format!("the engine counts {rate} ticks to a second, but `Time<Fixed>` makes {hertz}");
            Fault::Engine(reason).report(world);
        }
        warband.sync_entities(world);
    });
}

impl Warband {
    fn sync_entities(&mut self, world: &mut World) {
        let mut changed = take(&mut world.resource_mut::<ChangedEntities>().0);
        let is_restored = take(&mut self.is_restored);
        if take(&mut self.specs_changed) | DisablingComponents::observe_new(world) | is_restored {
            changed.extend(self.ids.entities());
        }
        let mut seen = EntityHashSet::default();
        changed.retain(|&entity| seen.insert(entity));

        let orphans = self.release_ids(world, &changed, is_restored);
        self.assign_ids(world, &changed);
        if is_restored {
            let absent = self.engine.entities().filter(|&id| id.is_games() && self.ids.entity(id).is_none());
            absent.collect::<Vec<_>>().into_iter().for_each(|id| _ = self.engine.despawn(id));
        }
        for &entity in &changed {
            if let Err(reason) = self.sync_kind(world, entity) {
                Fault::Entity(entity, reason).report(world);
            }
        }
        self.sync_owners(world, &changed, if is_restored { &seen } else { &orphans });
        // The components written above triggered the hooks, but those entities are already in sync.
        world.resource_mut::<ChangedEntities>().0.retain(|entity| !seen.contains(entity));
    }

    /// Frees the ids that entities no longer have, and returns the members that lose their owner as a result.
    fn release_ids(&mut self, world: &World, changed: &[Entity], is_restored: bool) -> EntityHashSet {
        let mut orphans = EntityHashSet::default();
        for &entity in changed {
            let wanted = world.get::<WarbandId>(entity).map(|id| id.id());
            let Some(held) = self.ids.id(entity).filter(|&held| Some(held) != wanted) else { continue };
            self.ids.release(entity);
            // After a restore the id belongs to an agent of the snapshot. Keep that agent: a new entity may take its id.
            if !is_restored {
                orphans.extend(self.members_of(held));
                _ = self.engine.despawn(held);
            }
        }
        orphans
    }

    /// Assigns the ids that the game chose before any automatic ones, which could otherwise take their rows.
    fn assign_ids(&mut self, world: &mut World, changed: &[Entity]) {
        for &entity in changed {
            let chosen = world.get::<WarbandId>(entity).and_then(|id| id.id().some());
            if let Some(id) = chosen.filter(|_| self.ids.id(entity).is_none())
                && let Err(reason) = self.ids.claim(entity, id)
            {
                Fault::Entity(entity, format!("{reason}, so it is given a free one")).report(world);
            }
        }
        for &entity in changed {
            if world.get::<WarbandId>(entity).is_some() && self.ids.id(entity).is_none() {
                world.entity_mut(entity).insert(WarbandId(self.ids.allocate(entity).0));
            }
        }
    }

    fn sync_kind(&mut self, world: &World, entity: Entity) -> Result<(), String> {
        let Some(id) = self.ids.id(entity) else { return Ok(()) };
        let wanted = match (world.get::<Brain>(entity), world.get::<SmartObject>(entity)) {
            _ if DisablingComponents::is_disabled(world, entity) => None,
            (Some(_), Some(_)) => return Err("it has both a `Brain` and a `SmartObject`".to_owned()),
            (Some(Brain(name)), None) | (None, Some(SmartObject(name))) => Some(&**name),
            (None, None) => None,
        };
        if self.engine.kind(id) == wanted {
            return Ok(());
        }
        _ = self.engine.despawn(id);
        wanted.map_or(Ok(()), |kind| self.engine.spawn(id, kind)).map_err(|error| error.to_string())?;
        self.name_again(world, entity, id);
        Ok(())
    }
}
