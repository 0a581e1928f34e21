//! What an entity has been granted: kit entries, actions, action sets and senses.

use std::ffi::c_char;

use warband::Entity;

use crate::handles::{WbEngine, with_engine};
use crate::outputs::with_output;
use crate::pointers::text;
use crate::result::WbResult;
use crate::values::unless_zero;

/// Gives an entity an action, a set, a sense, or `count` of a kit entry, for `seconds`. With 0 seconds it
/// lasts as long as the specs say.
#[cfg_attr(false, csharp = "(entity, name, count = 1, seconds = 0)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_grant(
    engine: *mut WbEngine,
    entity: u64,
    name: *const c_char,
    count: u32,
    seconds: f32,
) -> WbResult {
    with_engine(engine, |instance| {
        Ok(instance.engine()?.grant(Entity(entity), text(name, "name")?, count, unless_zero(seconds))?)
    })
}

/// Takes away an action, a set, a sense, or `count` of a kit entry. With `seconds` above 0, it takes all of
/// them away for that long.
#[cfg_attr(false, csharp = "(entity, name, count = 1, seconds = 0)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_revoke(
    engine: *mut WbEngine,
    entity: u64,
    name: *const c_char,
    count: u32,
    seconds: f32,
) -> WbResult {
    with_engine(engine, |instance| {
        Ok(instance.engine()?.revoke(Entity(entity), text(name, "name")?, count, unless_zero(seconds))?)
    })
}

/// How many an entity has of a kit entry, or 1 if it has this action, set or sense.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_count_of(
    engine: *mut WbEngine,
    entity: u64,
    name: *const c_char,
    count: *mut u32,
) -> WbResult {
    with_output(engine, count, "count", |instance| {
        Ok(instance.engine()?.count_of(Entity(entity), text(name, "name")?)?)
    })
}
