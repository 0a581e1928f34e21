//! Entities coming and going, and when they think.

use std::ffi::c_char;

use warband::Entity;

use crate::border::{items, text};
use crate::handles::{WbEngine, with};
use crate::host::give_ids;
use crate::result::{WbResult, for_all};

/// Adds entities as a brain or object of the specs. A brain thinks in the next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_spawn(
    engine: *mut WbEngine,
    entities: *const u64,
    count: usize,
    kind: *const c_char,
) -> WbResult {
    with(engine, |host| {
        let (engine, kind) = (host.engine()?, text(kind, "kind")?);
        for_all(items(entities, count, "entities")?, |entity| engine.spawn(Entity(entity), kind))
    })
}

/// Removes entities. Their actions stop and their claims are released now; the next report says so.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_despawn(engine: *mut WbEngine, entities: *const u64, count: usize) -> WbResult {
    with(engine, |host| {
        let engine = host.engine()?;
        for_all(items(entities, count, "entities")?, |entity| engine.despawn(Entity(entity)))
    })
}

/// Has agents think in the next tick, whatever their period.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_interrupt(engine: *mut WbEngine, agents: *const u64, count: usize) -> WbResult {
    with(engine, |host| {
        let engine = host.engine()?;
        for_all(items(agents, count, "agents")?, |agent| engine.interrupt(Entity(agent)))
    })
}

/// Stops all of these agents' actions in the next tick. They then choose afresh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_cancel(engine: *mut WbEngine, agents: *const u64, count: usize) -> WbResult {
    with(engine, |host| {
        let engine = host.engine()?;
        for_all(items(agents, count, "agents")?, |agent| engine.cancel(Entity(agent)))
    })
}

/// Sets agents' level of detail: what their think period is multiplied by, above 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_detail(
    engine: *mut WbEngine,
    agents: *const u64,
    count: usize,
    factor: f32,
) -> WbResult {
    with(engine, |host| {
        let engine = host.engine()?;
        for_all(items(agents, count, "agents")?, |agent| engine.set_detail(Entity(agent), factor))
    })
}

/// Every entity in the engine, its own squads included. Like every `ids`, it lasts until the engine gives another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_entities(engine: *mut WbEngine, ids: *mut *const u64, count: *mut usize) -> WbResult {
    give_ids(engine, ids, count, |host| Ok(host.engine()?.entities().collect()))
}
