//! Errors and panics, as codes with messages.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use warband::Error;

/// How a call went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum WbResult {
    /// All is well.
    Ok = 0,
    /// A pointer that is needed was null.
    NullArgument = 1,
    /// The engine was destroyed, or never made.
    StaleEngine = 2,
    /// The engine is in another call: on another thread, or the one that runs this callback.
    Busy = 3,
    /// A name is unknown, or a value is not allowed.
    Invalid = 4,
    /// The specs have errors. The current specs, if any, stay in use.
    BadSpecs = 5,
    /// No specs have been loaded yet.
    NoSpecs = 6,
    /// The entity is not in the engine.
    NotSpawned = 7,
    /// The entity is in the engine already.
    AlreadySpawned = 8,
    /// The ticket's call has ended.
    StaleTicket = 9,
    /// The bytes are not a snapshot that can be restored.
    BadSnapshot = 10,
    /// A fault in Warband was caught. The engine can only be destroyed.
    Panicked = 11,
    /// A recording cannot be made or written.
    BadRecording = 12,
}

#[derive(Debug)]
pub(crate) struct CallError(pub(crate) WbResult, pub(crate) String);

pub(crate) type CallResult<T = ()> = Result<T, CallError>;

impl CallError {
    pub(crate) fn invalid(message: impl ToString) -> Self {
        Self(WbResult::Invalid, message.to_string())
    }
}

impl From<Error> for CallError {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::NotSpawned(_) => WbResult::NotSpawned,
            Error::AlreadySpawned(_) => WbResult::AlreadySpawned,
            Error::StaleTicket(_) => WbResult::StaleTicket,
            Error::Snapshot(_) => WbResult::BadSnapshot,
            Error::Recording(_) => WbResult::BadRecording,
            _ => WbResult::Invalid,
        };
        Self(code, error.to_string())
    }
}

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

/// Runs the body of an exported function, and turns its error or panic into a code and this thread's last error.
pub(crate) fn catch_errors(body: impl FnOnce() -> CallResult) -> WbResult {
    // A panic poisons the engine's lock, so what it left half done is never seen.
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        Err(CallError(WbResult::Panicked, format!("a fault in Warband: {}", cause.unwrap_or("its cause is unknown"))))
    });
    let Err(CallError(code, message)) = result else { return WbResult::Ok };
    // A thread that is ending has nowhere to keep the message.
    let _ = LAST_ERROR.try_with(|last| last.replace(c_text(&message)));
    code
}

/// Runs `each` on every item, even after one fails, and returns the first failure.
pub(crate) fn for_all<T: Copy>(items: &[T], mut each: impl FnMut(T) -> Result<(), Error>) -> CallResult {
    let mut failures = items.iter().enumerate().filter_map(|(index, &item)| Some((index, each(item).err()?)));
    let Some((index, error)) = failures.next() else { return Ok(()) };
    let CallError(code, mut message) = error.into();
    let count = failures.count() + 1;
    if items.len() > 1 {
        message = format!("{count} of {} failed, first at index {index}: {message}", items.len());
    }
    Err(CallError(code, message))
}

pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// The message of the last call that failed on this thread. It is never null, and lasts until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn wb_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
