//! Loading and reloading.

use std::ffi::c_char;

use warband::{Diagnostics, Engine, Overrides, SpecSet, Specs};

use crate::border::{items, optional_text, text};
use crate::explain::json;
use crate::handles::{WbEngine, with};
use crate::host::give_text;
use crate::result::{Failure, WbResult};

/// Where specs come from.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WbSource {
    /// The path of a file or folder or, with `json`, what messages call it.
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

/// Loads specs and checks them against what was declared. Called again, it swaps them in while agents carry on.
/// If they have errors, `wb_last_error` shows every one with its place, and the specs in force stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_load(
    engine: *mut WbEngine,
    sources: *const WbSource,
    source_count: usize,
    settings: *const WbSetting,
    setting_count: usize,
) -> WbResult {
    with(engine, |host| {
        if source_count == 0 {
            return Err(Failure::invalid("there must be at least one source of specs"));
        }
        let (mut set, mut overrides) = (SpecSet::new(), Overrides::new());
        for source in items(sources, source_count, "sources")? {
            let name = text(source.name, "a source's name")?;
            set = match optional_text(source.json, "a source's json")? {
                Some(json) => set.text(name, json),
                None => set.path(name),
            };
        }
        for setting in items(settings, setting_count, "settings")? {
            overrides = overrides.set(text(setting.name, "a setting's name")?, text(setting.value, "its value")?);
        }
        let core = &mut host.core;
        core.diagnostics = Diagnostics::default();
        let specs = Specs::from_set(set.overrides(overrides), &core.registry).map_err(|diagnostics| {
            core.diagnostics = diagnostics;
            Failure(WbResult::BadSpecs, core.diagnostics.to_string())
        })?;
        if core.engine.is_some() {
            return Ok(host.run(|engine, _| engine.reload(specs))??);
        }
        core.engine = Some(Engine::new(specs, core.config.clone()));
        Ok(())
    })
}

/// The errors of the last `wb_load` as JSON, for editors: a list with `file`, `line`, `column`, `message` and `help`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_diagnostics(engine: *mut WbEngine, text: *mut *const c_char) -> WbResult {
    give_text(engine, text, |host| json(&host.core.diagnostics))
}

/// Every name that the game has declared, as JSON for `warband check --registry`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_export(engine: *mut WbEngine, text: *mut *const c_char) -> WbResult {
    give_text(engine, text, |host| Ok(host.core.registry.export()))
}
