//! Saving and restoring.

use crate::border::{items, out};
use crate::handles::{WbEngine, with};
use crate::host::give;
use crate::result::WbResult;

/// The engine's whole state, in bytes that are the same on every target and last until it is saved again. Columns,
/// lists and globals are the game's, and are not in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_save(engine: *mut WbEngine, bytes: *mut *const u8, count: *mut usize) -> WbResult {
    with(engine, |host| {
        let (bytes, count) = (out(bytes, "bytes")?, out(count, "count")?);
        host.lent.snapshot = host.run(|engine, _| engine.save())?;
        bytes.write(host.lent.snapshot.as_ptr());
        count.write(host.lent.snapshot.len());
        Ok(())
    })
}

/// Takes on a saved state, under the specs in force. After a failure the engine is as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_restore(engine: *mut WbEngine, bytes: *const u8, count: usize) -> WbResult {
    with(engine, |host| {
        let bytes = items(bytes, count, "bytes")?;
        Ok(host.run(|engine, _| engine.restore(bytes))??)
    })
}

/// A hash of the whole state, which peers in lockstep can compare.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_checksum(engine: *mut WbEngine, checksum: *mut u64) -> WbResult {
    give(engine, checksum, "checksum", |host| host.run(|engine, _| engine.checksum()))
}

/// The next tick to run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_now(engine: *mut WbEngine, tick: *mut u32) -> WbResult {
    give(engine, tick, "tick", |host| Ok(host.engine()?.now()))
}
