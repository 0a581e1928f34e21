//! How entities and sides regard each other.

use warband::Entity;

use crate::handles::{WbEngine, with_engine};
use crate::outputs::with_output;
use crate::result::WbResult;
use crate::values::unless_zero;

/// How an entity or side regards another, from -1 to 1. A side is a faction's id, or a name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_attitude(engine: *mut WbEngine, of: u64, to: u64, attitude: *mut f32) -> WbResult {
    with_output(engine, attitude, "attitude", |instance| {
        instance.run(|engine, world| engine.attitude(world, Entity(of), Entity(to)))
    })
}

/// Overrides how one entity regards another or a side, from -1 to 1, for `seconds`. With 0 seconds the override
/// does not expire.
#[cfg_attr(false, csharp = "(of, to, attitude, seconds = 0)")]
#[unsafe(no_mangle)]
pub extern "C" fn wb_set_attitude(engine: *mut WbEngine, of: u64, to: u64, attitude: f32, seconds: f32) -> WbResult {
    with_engine(engine, |instance| {
        Ok(instance.engine()?.set_attitude(Entity(of), Entity(to), attitude, unless_zero(seconds))?)
    })
}

/// Removes the override that `wb_set_attitude` made.
#[unsafe(no_mangle)]
pub extern "C" fn wb_reset_attitude(engine: *mut WbEngine, of: u64, to: u64) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.reset_attitude(Entity(of), Entity(to))?))
}

/// Sets how two sides regard each other, from -1 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn wb_set_sides(engine: *mut WbEngine, side: u64, other: u64, attitude: f32) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.set_sides(Entity(side), Entity(other), attitude)?))
}

/// Sets how one side regards another, from -1 to 1, and leaves the other's view as it is.
#[unsafe(no_mangle)]
pub extern "C" fn wb_set_sides_one_way(engine: *mut WbEngine, side: u64, other: u64, attitude: f32) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.set_sides_one_way(Entity(side), Entity(other), attitude)?))
}

/// Returns two sides to what the specs say of them.
#[unsafe(no_mangle)]
pub extern "C" fn wb_reset_sides(engine: *mut WbEngine, side: u64, other: u64) -> WbResult {
    with_engine(engine, |instance| instance.engine().map(|engine| engine.reset_sides(Entity(side), Entity(other))))
}
