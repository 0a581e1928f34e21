//! An agent's needs, traits and stress.

use std::ffi::c_char;

use warband::Entity;

use crate::handles::{WbEngine, with_engine};
use crate::outputs::with_output;
use crate::pointers::text;
use crate::result::WbResult;

/// Adds stress, from 0 to 1, to an agent whose kind has a `pace`, and has it think in the next tick.
#[unsafe(no_mangle)]
pub extern "C" fn wb_startle(engine: *mut WbEngine, agent: u64, stress: f32) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.startle(Entity(agent), stress)?))
}

/// The level of one of an agent's needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_need(engine: *mut WbEngine, agent: u64, name: *const c_char, level: *mut f32) -> WbResult {
    with_output(engine, level, "level", |instance| Ok(instance.engine()?.need(Entity(agent), text(name, "name")?)?))
}

/// Sets one of an agent's needs, which is held within its `min` and `max`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_need(engine: *mut WbEngine, agent: u64, name: *const c_char, level: f32) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.set_need(Entity(agent), text(name, "name")?, level)?))
}

/// One of an agent's traits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_trait_of(
    engine: *mut WbEngine,
    agent: u64,
    name: *const c_char,
    value: *mut f32,
) -> WbResult {
    with_output(engine, value, "value", |instance| {
        Ok(instance.engine()?.trait_of(Entity(agent), text(name, "name")?)?)
    })
}

/// Replaces a trait that an agent rolled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_trait(engine: *mut WbEngine, agent: u64, name: *const c_char, value: f32) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.set_trait(Entity(agent), text(name, "name")?, value)?))
}
