//! An entity's blackboard variables.

use std::ffi::c_char;

use warband::Entity;

use crate::handles::{WbEngine, with_engine};
use crate::outputs::with_output;
use crate::pointers::text;
use crate::result::WbResult;
use crate::values::WbValue;

/// The value of an entity's variable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_variable(
    engine: *mut WbEngine,
    entity: u64,
    name: *const c_char,
    value: *mut WbValue,
) -> WbResult {
    with_output(engine, value, "value", |instance| {
        Ok(instance.engine()?.variable(Entity(entity), text(name, "name")?)?.into())
    })
}

/// Writes an entity's variable, with a value of its type or a missing one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_variable(
    engine: *mut WbEngine,
    entity: u64,
    name: *const c_char,
    value: WbValue,
) -> WbResult {
    with_engine(engine, |instance| {
        Ok(instance.engine()?.set_variable(Entity(entity), text(name, "name")?, value.value()?)?)
    })
}
