//! Spawning and despawning entities, and controlling when and in which state agents run.

use std::ffi::c_char;

use warband::Entity;

use crate::handles::{WbEngine, with_engine};
use crate::outputs::with_ids_output;
use crate::pointers::{slice, text};
use crate::result::{WbResult, for_all};

/// Adds entities as a brain or object of the specs. A brain thinks in the next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_spawn(
    engine: *mut WbEngine,
    entities: *const u64,
    count: usize,
    kind: *const c_char,
) -> WbResult {
    with_engine(engine, |instance| {
        let engine = instance.engine()?;
        let kind = text(kind, "kind")?;
        for_all(slice(entities, count, "entities")?, |entity| engine.spawn(Entity(entity), kind))
    })
}

/// Removes entities. Their actions stop and their claims are released now; the next report says so.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_despawn(engine: *mut WbEngine, entities: *const u64, count: usize) -> WbResult {
    with_engine(engine, |instance| {
        let engine = instance.engine()?;
        for_all(slice(entities, count, "entities")?, |entity| engine.despawn(Entity(entity)))
    })
}

/// Has agents think in the next tick, whatever their period.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_interrupt(engine: *mut WbEngine, agents: *const u64, count: usize) -> WbResult {
    with_engine(engine, |instance| {
        let engine = instance.engine()?;
        for_all(slice(agents, count, "agents")?, |agent| engine.interrupt(Entity(agent)))
    })
}

/// Stops all of these agents' actions in the next tick. They then choose afresh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_cancel(engine: *mut WbEngine, agents: *const u64, count: usize) -> WbResult {
    with_engine(engine, |instance| {
        let engine = instance.engine()?;
        for_all(slice(agents, count, "agents")?, |agent| engine.cancel(Entity(agent)))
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
    with_engine(engine, |instance| {
        let engine = instance.engine()?;
        for_all(slice(agents, count, "agents")?, |agent| engine.set_detail(Entity(agent), factor))
    })
}

/// Every entity in the engine, including the squads that the engine made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_entities(engine: *mut WbEngine, ids: *mut *const u64, count: *mut usize) -> WbResult {
    with_ids_output(engine, ids, count, |instance| Ok(instance.engine()?.entities().collect()))
}

/// Sends an agent's state machine to a state in the next tick, by its name or dotted path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_state(engine: *mut WbEngine, agent: u64, state: *const c_char) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.set_state(Entity(agent), text(state, "state")?)?))
}
