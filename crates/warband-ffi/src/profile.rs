//! Where a tick's time goes.

use std::ffi::c_char;
use std::mem::take;

use serde_json::{Value, json};
use warband::Cost;

use crate::explain::json;
use crate::handles::WbEngine;
use crate::outputs::{with_output, with_text_output};
use crate::result::{CallError, WbResult};
use crate::tick::WbReport;

/// The same as `wb_tick`, and adds the time that it took to the engine's profile.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_tick_profiled(engine: *mut WbEngine, report: *mut WbReport) -> WbResult {
    with_output(engine, report, "report", |instance| {
        if cfg!(all(target_family = "wasm", target_os = "unknown")) {
            return Err(CallError::invalid("a tick cannot be profiled in WebAssembly, which has no clock"));
        }
        let mut profile = take(&mut instance.outputs.profile);
        let report = instance.advance(|engine, world| Ok(engine.tick_profiled(world, &mut profile)));
        instance.outputs.profile = profile;
        report
    })
}

/// The profile of the ticks since this was last asked, as JSON: their `total_seconds`, and the `phases`, `inputs` and
/// `fetchers`, the most expensive first, each with its `name` and its `seconds` and `calls` in a mean tick. Half of the
/// ticks time the phases and the others time the rest, so profile a few hundred.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_take_profile(engine: *mut WbEngine, text: *mut *const c_char) -> WbResult {
    with_text_output(engine, text, |instance| {
        let profile = take(&mut instance.outputs.profile);
        json(&json!({
            "total_seconds": profile.total().as_secs_f64(),
            "phases": listed(profile.phases()),
            "inputs": listed(profile.inputs()),
            "fetchers": listed(profile.fetchers()),
        }))
    })
}

fn listed(costs: Vec<Cost>) -> Value {
    costs
        .iter()
        .map(|cost| json!({"name": cost.name, "seconds": cost.time.as_secs_f64(), "calls": cost.calls}))
        .collect()
}
