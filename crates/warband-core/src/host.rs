//! Makes work independent of the thread that the game calls from: of its floating-point mode, and the size of its stack.

mod float_mode;
mod stack;

/// Runs `work` in the standard floating-point mode, with enough stack for it to recurse this many `levels` deep.
///
/// The [parallel](crate::parallel) jobs that it starts get the same. The thread's own mode is put back afterwards.
#[inline]
pub fn isolated<T>(levels: usize, work: impl FnOnce() -> T) -> T {
    call_through(work, |work| isolate(levels, work))
}

/// Runs one level of a recursion whose depth is not known beforehand, as in loading. Deep levels get more stack.
#[inline]
pub fn deeper<T>(work: impl FnOnce() -> T) -> T {
    call_through(work, stack::deeper)
}

/// The `levels` of the [`isolated`] work that this thread is doing, or 0 if they are few enough for any stack.
pub(crate) fn levels() -> usize {
    stack::reserved_levels()
}

#[inline(never)]
fn isolate(levels: usize, work: &mut dyn FnMut()) {
    stack::reserve(levels, &mut || float_mode::with_standard(work));
}

/// Hands `work` to a function that is not generic, and returns its result.
#[inline(always)]
fn call_through<T>(work: impl FnOnce() -> T, run: impl FnOnce(&mut dyn FnMut())) -> T {
    let mut work = Some(work);
    let mut result = None;
    run(&mut || result = work.take().map(|work| work()));
    result.expect("the work is run once")
}
