//! Spreads work over the caller's rayon pool, or runs it in order where there is none.

use std::cell::Cell;
use std::ops::Range;

use smallvec::SmallVec;

use crate::host;

/// The most shares that work is cut into.
pub const MAX_SHARES: usize = 128;
/// The `least` that keeps work on this thread.
pub const ALONE: usize = usize::MAX;

/// How many shares to cut `items` into, so that threads balance and no share has fewer than `least` items.
///
/// The answer depends on the machine, so results must not depend on it: join the shares' outputs in order.
#[inline]
pub fn shares(items: usize, least: usize) -> usize {
    const SHARES_PER_THREAD: usize = 8;
    if items / 2 < least {
        return 1;
    }
    match threads() {
        1 => 1,
        threads => (items / least).min(threads * SHARES_PER_THREAD).min(MAX_SHARES),
    }
}

/// Cuts `items` into [shares] and runs `work` on each, with a buffer of its own. Gives the buffers used, in order.
pub fn map<'b, T: Sync, B: Default + Send>(
    items: &[T],
    least: usize,
    buffers: &'b mut Vec<B>,
    work: impl Fn(&[T], &mut B) + Sync,
) -> &'b mut [B] {
    let count = shares(items.len(), least);
    if buffers.len() < count {
        buffers.resize_with(count, B::default);
    }
    let used = &mut buffers[..count];
    zip(&mut vec![(); items.len()], used, &|range, _, buffer| work(&items[range], buffer));
    used
}

/// Runs `work` on each of at most [`MAX_SHARES`] jobs.
pub fn each<J: Send>(jobs: impl IntoIterator<Item = J>, work: impl Fn(&mut J) + Sync) {
    let mut jobs = jobs.into_iter();
    let Some(mut first) = jobs.next() else { return };
    let Some(second) = jobs.next() else { return work(&mut first) };
    each_of_many([first, second].into_iter().chain(jobs), work);
}

/// Its list takes so much stack that a single job is better off without it.
#[inline(never)]
fn each_of_many<J: Send>(jobs: impl Iterator<Item = J>, work: impl Fn(&mut J) + Sync) {
    let mut all = SmallVec::<[J; MAX_SHARES]>::new();
    all.extend(jobs);
    zip(&mut [(); 0], &mut all, &|_, _, job| work(job));
}

/// Cuts `rows` into as many even runs as there are `buffers`, and runs `work` on each run with its buffer.
#[inline]
pub fn zip<T: Send, B: Send>(
    rows: &mut [T],
    buffers: &mut [B],
    work: &(impl Fn(Range<usize>, &mut [T], &mut B) + Sync),
) {
    if let [buffer] = buffers {
        return work(0..rows.len(), rows, buffer);
    }
    let levels = host::levels();
    halve(0, rows, buffers, Begin::BothEnds, &|range, rows, buffer| {
        host::isolated(levels, || work(range, rows, buffer))
    });
}

/// Which of a run's shares are done first.
///
/// Rows are mostly in order of slot, where commanders come first or last, and each takes far longer than a unit. Begun
/// early, their shares leave the others to even out the threads.
#[derive(Clone, Copy, PartialEq)]
enum Begin {
    BothEnds,
    Start,
    End,
}

fn halve<T: Send, B: Send>(
    first: usize,
    rows: &mut [T],
    buffers: &mut [B],
    begin: Begin,
    work: &(impl Fn(Range<usize>, &mut [T], &mut B) + Sync),
) {
    match buffers {
        [] => {}
        [buffer] => work(first..first + rows.len(), rows, buffer),
        _ => {
            let half = buffers.len() / 2;
            let cut = (rows.len() as u64 * half as u64 / buffers.len() as u64) as usize;
            let (rows, later_rows) = rows.split_at_mut(cut);
            let (buffers, later_buffers) = buffers.split_at_mut(half);
            let halves = if begin == Begin::BothEnds { [Begin::Start, Begin::End] } else { [begin; 2] };
            let earlier = || halve(first, rows, buffers, halves[0], work);
            let later = || halve(first + cut, later_rows, later_buffers, halves[1], work);
            if begin == Begin::Start { join(earlier, later) } else { join(later, earlier) }
        }
    }
}

thread_local! {
    static IS_ALONE: Cell<bool> = const { Cell::new(false) };
}

/// Keeps all that the engine does during `work` on this thread, the game's closures included. No pool is used or started.
pub fn on_this_thread<T>(work: impl FnOnce() -> T) -> T {
    struct RestoreFlag(bool);
    impl Drop for RestoreFlag {
        fn drop(&mut self) {
            IS_ALONE.set(self.0);
        }
    }
    let _restore = RestoreFlag(IS_ALONE.replace(true));
    work()
}

/// How many threads the caller's pool has.
pub fn threads() -> usize {
    #[cfg(feature = "parallel")]
    if !IS_ALONE.get() {
        return rayon::current_num_threads();
    }
    1
}

fn join(first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
    #[cfg(feature = "parallel")]
    if !IS_ALONE.get() {
        rayon::join(first, second);
        return;
    }
    first();
    second();
}
