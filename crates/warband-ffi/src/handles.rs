//! Handles of engines: numbers that are never used twice, so a stale one is an error and never another engine.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, RwLock, TryLockError};

use crate::instance::Instance;
use crate::pointers::null;
use crate::result::{CallError, CallResult, WbResult, catch_errors};

/// An engine. A pointer to one is only a handle.
pub struct WbEngine;

struct HandleTable {
    last: usize,
    instances: BTreeMap<usize, Arc<Mutex<Instance>>>,
}

/// The library's one global. It has no effect on decisions.
static TABLE: RwLock<HandleTable> = RwLock::new(HandleTable { last: 0, instances: BTreeMap::new() });

pub(crate) fn register(instance: Instance) -> CallResult<*mut WbEngine> {
    let mut table = TABLE.write().unwrap_or_else(PoisonError::into_inner);
    let handle = table.last.checked_add(1).ok_or_else(|| CallError::invalid("every handle has been used"))?;
    table.last = handle;
    table.instances.insert(handle, Arc::new(Mutex::new(instance)));
    Ok(std::ptr::without_provenance_mut(handle))
}

fn stale() -> CallError {
    CallError(WbResult::StaleEngine, "the engine was destroyed, or never made".to_owned())
}

/// Runs the body of an exported function on the engine that a handle stands for.
pub(crate) fn with_engine(engine: *mut WbEngine, body: impl FnOnce(&mut Instance) -> CallResult) -> WbResult {
    catch_errors(|| {
        if engine.is_null() {
            return Err(null("engine"));
        }
        let instance = TABLE.read().unwrap_or_else(PoisonError::into_inner).instances.get(&engine.addr()).cloned();
        // Waiting for the lock would hang a callback that calls its own engine.
        match instance.ok_or_else(stale)?.try_lock() {
            Ok(mut instance) => warband::on_this_thread(|| body(&mut instance)),
            Err(TryLockError::WouldBlock) => Err(CallError(WbResult::Busy, "the engine is in another call".to_owned())),
            Err(TryLockError::Poisoned(_)) => Err(CallError(
                WbResult::Panicked,
                "an earlier fault in Warband has left the engine unusable".to_owned(),
            )),
        }
    })
}

/// Frees an engine and all the memory that it has returned pointers to. Its threads have ended by the time that this
/// returns, unless a clone still shares them. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn wb_destroy(handle: *mut WbEngine) -> WbResult {
    catch_errors(|| {
        let instance = TABLE.write().unwrap_or_else(PoisonError::into_inner).instances.remove(&handle.addr());
        if instance.is_some() || handle.is_null() { Ok(()) } else { Err(stale()) }
    })
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::result::wb_last_error;

    fn last_error() -> String {
        // SAFETY: it is never null, and is copied before another call can fail.
        unsafe { CStr::from_ptr(wb_last_error()) }.to_string_lossy().into_owned()
    }

    #[test]
    fn a_panic_becomes_a_code_and_disables_only_its_own_engine() {
        let [broken, sound] = [(); 2].map(|()| register(Instance::default()).unwrap());
        assert_eq!(with_engine(broken, |_| panic!("row {} is\0gone", 7)), WbResult::Panicked);
        assert_eq!(last_error(), "a fault in Warband: row 7 is\u{fffd}gone");
        assert_eq!([broken, sound].map(|engine| with_engine(engine, |_| Ok(()))), [WbResult::Panicked, WbResult::Ok]);
        assert_eq!([broken, sound].map(|engine| wb_destroy(engine)), [WbResult::Ok; 2]);
    }

    #[test]
    fn a_destroyed_engines_handle_never_stands_for_another() {
        let old = register(Instance::default()).unwrap();
        assert_eq!(wb_destroy(old), WbResult::Ok);
        let new = register(Instance::default()).unwrap();
        assert_eq!([old, new].map(|engine| with_engine(engine, |_| Ok(()))), [WbResult::StaleEngine, WbResult::Ok]);
        assert_eq!([old, new].map(|engine| wb_destroy(engine)), [WbResult::StaleEngine, WbResult::Ok]);
    }
}
