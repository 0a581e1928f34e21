//! Hashes of an engine's state, for finding where peers in lockstep have diverged.

use std::ffi::c_char;

use crate::handles::WbEngine;
use crate::instance::Instance;
use crate::names::intern;
use crate::outputs::with_output;
use crate::pointers::{out, text};
use crate::result::{CallResult, WbResult};

/// A hash of one part of the state, or of one entity's share of a part.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct WbChecksum {
    /// The part's name, which `wb_text` reads, or the entity.
    pub id: u64,
    /// The hash.
    pub checksum: u64,
}

unsafe fn with_checksums_output(
    engine: *mut WbEngine,
    checksums: *mut *const WbChecksum,
    count: *mut usize,
    body: impl FnOnce(&mut Instance) -> CallResult<Vec<WbChecksum>>,
) -> WbResult {
    with_output(engine, checksums, "checksums", |instance| {
        let count = out(count, "count")?;
        instance.outputs.checksums = body(instance)?;
        count.write(instance.outputs.checksums.len());
        Ok(instance.outputs.checksums.as_ptr())
    })
}

/// A hash of the whole state, which peers in lockstep can compare.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_checksum(engine: *mut WbEngine, checksum: *mut u64) -> WbResult {
    with_output(engine, checksum, "checksum", |instance| instance.run(|engine, _| engine.checksum()))
}

/// A hash of each part of the state, such as `trackers` or `memory`. They last until the engine returns other checksums.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_checksums(
    engine: *mut WbEngine,
    checksums: *mut *const WbChecksum,
    count: *mut usize,
) -> WbResult {
    with_checksums_output(engine, checksums, count, |instance| {
        let parts: Vec<_> = instance.run(|engine, _| engine.checksums().collect())?;
        let names = &mut instance.state.names;
        Ok(parts.into_iter().map(|(part, checksum)| WbChecksum { id: intern(names, part), checksum }).collect())
    })
}

/// A hash of each entity's share of one part. They last until the engine returns other checksums.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_entity_checksums(
    engine: *mut WbEngine,
    part: *const c_char,
    checksums: *mut *const WbChecksum,
    count: *mut usize,
) -> WbResult {
    with_checksums_output(engine, checksums, count, |instance| {
        let entities = instance.engine()?.entity_checksums(text(part, "part")?)?;
        Ok(entities.map(|(entity, checksum)| WbChecksum { id: entity.0, checksum }).collect())
    })
}
