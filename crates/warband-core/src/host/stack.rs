//! More stack for deep recursion, so that whatever loads also runs on a thread with 256 kB.
//!
//! Work moves to a temporary stack only if it is deep and the thread's own has too little left. Shallow work never
//! asks how much is left, since that is not known on every platform, nor on a game's own fibers.

use std::cell::Cell;
use std::thread::LocalKey;

/// Work of up to this many levels fits any thread.
const SHALLOW_LEVELS: usize = if cfg!(debug_assertions) { 16 } else { 64 };
/// The most stack that one level takes. Running one node of a behaviour tree takes about 2 kB in a release build.
const BYTES_PER_LEVEL: usize = if cfg!(debug_assertions) { 8 << 10 } else { 3 << 10 };
/// The same as [`SHALLOW_LEVELS`] for loading, in which a node of a tree takes about 17 kB in a release build.
const SHALLOW_LOADING_LEVELS: usize = if cfg!(debug_assertions) { 4 } else { 8 };
/// The most stack that is taken apart from the levels, or between one level of loading and the next.
const HEADROOM: usize = 128 << 10;

thread_local! {
    static RESERVED_LEVELS: Cell<usize> = const { Cell::new(0) };
    static LOADING_LEVEL: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn reserved_levels() -> usize {
    RESERVED_LEVELS.get()
}

pub(super) fn reserve(levels: usize, work: &mut dyn FnMut()) {
    if levels <= SHALLOW_LEVELS {
        return work();
    }
    let _restore = RestoreCount(&RESERVED_LEVELS, RESERVED_LEVELS.replace(levels));
    with_room(HEADROOM + levels * BYTES_PER_LEVEL, work);
}

pub(super) fn deeper(work: &mut dyn FnMut()) {
    let level = LOADING_LEVEL.get();
    let _restore = RestoreCount(&LOADING_LEVEL, LOADING_LEVEL.replace(level + 1));
    if level < SHALLOW_LOADING_LEVELS { work() } else { with_room(HEADROOM, work) }
}

struct RestoreCount(&'static LocalKey<Cell<usize>>, usize);

impl Drop for RestoreCount {
    fn drop(&mut self) {
        self.0.set(self.1);
    }
}

#[cfg(not(target_family = "wasm"))]
fn with_room(bytes: usize, work: &mut dyn FnMut()) {
    // With this much to spare, the work inside seldom has to move again.
    const SPARE: usize = 2 << 20;
    stacker::maybe_grow(bytes, bytes + SPARE, work);
}

/// A WebAssembly module has no threads of the game's: its one stack is sized when it is linked.
#[cfg(target_family = "wasm")]
fn with_room(_: usize, work: &mut dyn FnMut()) {
    work();
}
