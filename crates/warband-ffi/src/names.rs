//! Names, which cross the C border as ids.

use std::collections::BTreeMap;
use std::ffi::c_char;

use warband::Entity;

use crate::handles::WbEngine;
use crate::outputs::with_text_output;
use crate::pointers::text;
use crate::result::WbResult;

/// The id of a name. Keeps the name's text, so that `wb_text` can look it up.
pub(crate) fn intern(names: &mut BTreeMap<Entity, String>, name: &str) -> u64 {
    let id = Entity::named(name);
    names.entry(id).or_insert_with(|| name.to_owned());
    id.0
}

/// The id that stands for a name: an action's in a command, or `'wood'` in a spec. `WB_NONE` for null or bad UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_name(name: *const c_char) -> u64 {
    text(name, "name").map_or(Entity::NONE, Entity::named).0
}

/// The text of a name id that the engine returned. It is empty if the engine does not know the id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_text(engine: *mut WbEngine, name: u64, text: *mut *const c_char) -> WbResult {
    with_text_output(engine, text, |instance| match instance.state.names.get(&Entity(name)) {
        Some(text) => Ok(text.clone()),
        None => Ok(instance.engine()?.text(Entity(name)).to_owned()),
    })
}
