//! Saving and restoring.

use crate::handles::{WbEngine, with_engine};
use crate::outputs::with_output;
use crate::pointers::{out, slice};
use crate::result::WbResult;

/// The engine's whole state, in bytes that are the same on every target. Columns, lists and globals are the game's,
/// and are not in it.
///
/// The bytes last until the engine is saved again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_save(engine: *mut WbEngine, bytes: *mut *const u8, count: *mut usize) -> WbResult {
    with_engine(engine, |instance| {
        let bytes = out(bytes, "bytes")?;
        let count = out(count, "count")?;
        instance.outputs.snapshot = instance.run(|engine, _| engine.save())?;
        bytes.write(instance.outputs.snapshot.as_ptr());
        count.write(instance.outputs.snapshot.len());
        Ok(())
    })
}

/// Restores a saved state, under the current specs. After a failure the engine is as it was.
#[cfg_attr(false, csharp = "(bytes as saved)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_restore(engine: *mut WbEngine, bytes: *const u8, count: usize) -> WbResult {
    with_engine(engine, |instance| {
        let bytes = slice(bytes, count, "bytes")?;
        Ok(instance.run(|engine, _| engine.restore(bytes))??)
    })
}

/// The next tick to run.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_now(engine: *mut WbEngine, tick: *mut u32) -> WbResult {
    with_output(engine, tick, "tick", |instance| Ok(instance.engine()?.now()))
}
