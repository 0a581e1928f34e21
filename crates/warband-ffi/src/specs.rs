//! Loading and reloading.

use std::ffi::c_char;

use warband::{Diagnostics, Engine, Overrides, SpecSet, Specs};

use crate::explain::json;
use crate::handles::{WbEngine, with_engine};
use crate::outputs::with_text_output;
use crate::pointers::{optional_text, slice, text};
use crate::result::{CallError, WbResult};

/// Where specs come from.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WbSource {
    /// The path of a file or folder or, with `json`, its name in error messages.
    pub name: *const c_char,
    /// The specs themselves, or null to read the path.
    pub json: *const c_char,
}

/// A value for one of the specs' top-level `params`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WbSetting {
    /// The parameter.
    pub name: *const c_char,
    /// JSON, or else a bare text.
    pub value: *const c_char,
}

/// Loads specs and checks them against what was declared. Called again, it hot-reloads them while agents keep running.
/// If they have errors, `wb_last_error` shows every one with its place, and the current specs stay in use.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_load(
    engine: *mut WbEngine,
    sources: *const WbSource,
    source_count: usize,
    settings: *const WbSetting,
    setting_count: usize,
) -> WbResult {
    with_engine(engine, |instance| {
        if source_count == 0 {
            return Err(CallError::invalid("there must be at least one source of specs"));
        }
        let mut set = SpecSet::new();
        let mut overrides = Overrides::new();
        for source in slice(sources, source_count, "sources")? {
            let name = text(source.name, "a source's name")?;
            set = match optional_text(source.json, "a source's json")? {
                Some(json) => set.text(name, json),
                None => set.path(name),
            };
        }
        for setting in slice(settings, setting_count, "settings")? {
            overrides = overrides.set(text(setting.name, "a setting's name")?, text(setting.value, "its value")?);
        }
        let state = &mut instance.state;
        state.diagnostics = Diagnostics::default();
        let specs = Specs::from_set(set.overrides(overrides), &state.registry).map_err(|diagnostics| {
            state.diagnostics = diagnostics;
            CallError(WbResult::BadSpecs, state.diagnostics.to_string())
        })?;
        if state.engine.is_some() {
            return Ok(instance.run(|engine, _| engine.reload(specs))??);
        }
        state.engine = Some(Engine::new(specs, state.config.clone()));
        Ok(())
    })
}

/// The errors of the last `wb_load` as JSON, for editors: a list with `file`, `line`, `column`, `message` and `help`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_diagnostics(engine: *mut WbEngine, text: *mut *const c_char) -> WbResult {
    with_text_output(engine, text, |instance| json(&instance.state.diagnostics))
}

/// Every name that the game has declared, as JSON for `warband check --registry`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_export(engine: *mut WbEngine, text: *mut *const c_char) -> WbResult {
    with_text_output(engine, text, |instance| Ok(instance.state.registry.export()))
}
