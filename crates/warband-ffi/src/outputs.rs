//! Results that are returned through the caller's output pointers, and the buffers that they point into.

use std::ffi::{CString, c_char};

use warband::{Entity, Profile, Report};

use crate::checksums::WbChecksum;
use crate::events::WbEvent;
use crate::handles::{WbEngine, with_engine};
use crate::instance::Instance;
use crate::pointers::out;
use crate::recording::Recorders;
use crate::result::{CallResult, WbResult, c_text};
use crate::tick::{WbArg, WbCommand};
use crate::view::LiveViewer;

/// The memory behind the pointers that were returned to the caller.
#[derive(Default)]
pub(crate) struct OutputBuffers {
    pub(crate) report: Option<Report>,
    pub(crate) commands: Vec<WbCommand>,
    pub(crate) args: Vec<WbArg>,
    pub(crate) events: Vec<WbEvent>,
    pub(crate) snapshot: Vec<u8>,
    pub(crate) checksums: Vec<WbChecksum>,
    pub(crate) profile: Profile,
    pub(crate) recorders: Recorders,
    pub(crate) viewer: Option<LiveViewer>,
    text: CString,
    ids: Vec<Entity>,
}

/// Runs the body of an exported function and writes its result to `place`, the parameter called `name`.
pub(crate) unsafe fn with_output<T>(
    engine: *mut WbEngine,
    place: *mut T,
    name: &str,
    body: impl FnOnce(&mut Instance) -> CallResult<T>,
) -> WbResult {
    with_engine(engine, |instance| {
        out(place, name)?.write(body(instance)?);
        Ok(())
    })
}

/// Like [`with_output`], for a function that returns a text.
pub(crate) unsafe fn with_text_output(
    engine: *mut WbEngine,
    text: *mut *const c_char,
    body: impl FnOnce(&mut Instance) -> CallResult<String>,
) -> WbResult {
    with_output(engine, text, "text", |instance| {
        instance.outputs.text = c_text(&body(instance)?);
        Ok(instance.outputs.text.as_ptr())
    })
}

/// Like [`with_output`], for a function that returns a list of ids.
pub(crate) unsafe fn with_ids_output(
    engine: *mut WbEngine,
    ids: *mut *const u64,
    count: *mut usize,
    body: impl FnOnce(&mut Instance) -> CallResult<Vec<Entity>>,
) -> WbResult {
    with_output(engine, ids, "ids", |instance| {
        let count = out(count, "count")?;
        instance.outputs.ids = body(instance)?;
        count.write(instance.outputs.ids.len());
        Ok(instance.outputs.ids.as_ptr().cast())
    })
}
