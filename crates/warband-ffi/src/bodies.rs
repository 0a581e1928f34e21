//! Variables, the kit and state machines.

use std::ffi::c_char;

use warband::Entity;

use crate::border::text;
use crate::handles::{WbEngine, with};
use crate::host::give;
use crate::result::WbResult;
use crate::values::{WbValue, unless_zero};

/// The value of an entity's variable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_variable(
    engine: *mut WbEngine,
    entity: u64,
    name: *const c_char,
    value: *mut WbValue,
) -> WbResult {
    give(engine, value, "value", |host| Ok(host.engine()?.variable(Entity(entity), text(name, "name")?)?.into()))
}

/// Writes an entity's variable, with a value of its type or a missing one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_variable(
    engine: *mut WbEngine,
    entity: u64,
    name: *const c_char,
    value: WbValue,
) -> WbResult {
    with(engine, |host| Ok(host.engine()?.set_variable(Entity(entity), text(name, "name")?, value.value()?)?))
}

/// Gives an entity an action, a set, a sense, or `count` of a kit entry, for `seconds` or with 0 as long as is usual.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_grant(
    engine: *mut WbEngine,
    entity: u64,
    name: *const c_char,
    count: u32,
    seconds: f32,
) -> WbResult {
    with(engine, |host| Ok(host.engine()?.grant(Entity(entity), text(name, "name")?, count, unless_zero(seconds))?))
}

/// Takes away an action, a set, a sense, or `count` of a kit entry. With `seconds` above 0, it takes all for that long.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_revoke(
    engine: *mut WbEngine,
    entity: u64,
    name: *const c_char,
    count: u32,
    seconds: f32,
) -> WbResult {
    with(engine, |host| Ok(host.engine()?.revoke(Entity(entity), text(name, "name")?, count, unless_zero(seconds))?))
}

/// How many an entity has of a kit entry, or 1 if it has this action, set or sense.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_count_of(
    engine: *mut WbEngine,
    entity: u64,
    name: *const c_char,
    count: *mut u32,
) -> WbResult {
    give(engine, count, "count", |host| Ok(host.engine()?.count_of(Entity(entity), text(name, "name")?)?))
}

/// Sends an agent's state machine to a state in the next tick, by its name or dotted path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_state(engine: *mut WbEngine, agent: u64, state: *const c_char) -> WbResult {
    with(engine, |host| Ok(host.engine()?.set_state(Entity(agent), text(state, "state")?)?))
}
