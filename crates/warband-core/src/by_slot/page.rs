//! The values of a run of slots, which clones share until one of them writes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The slots that get room together.
pub(super) const PAGE: usize = 32;

#[derive(Debug)]
pub(super) struct Page<T> {
    values: Arc<[T; PAGE]>,
    /// False only if no other page has these values. Asking the `Arc` instead would cost every write a cache miss and
    /// an atomic exchange.
    may_be_shared: AtomicBool,
}

impl<T> Page<T> {
    #[inline(always)]
    pub(super) fn values(&self) -> &[T; PAGE] {
        &self.values
    }
}

impl<T: Clone + Default> Page<T> {
    #[cold]
    #[inline(never)]
    pub(super) fn new() -> Self {
        Self { values: Arc::new(std::array::from_fn(|_| T::default())), may_be_shared: AtomicBool::new(false) }
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "`Arc::make_mut` on every write costs more than most handlers take")]
    pub(super) fn values_mut(&mut self) -> &mut [T; PAGE] {
        if *self.may_be_shared.get_mut() {
            self.unshare();
        }
        // SAFETY: The `Arc` was unique when the flag was last cleared. Only `clone` makes another pointer to its values,
        // and that sets the flag of both pages. `&mut self` rules out a clone that is under way.
        unsafe { &mut *Arc::as_ptr(&self.values).cast_mut() }
    }

    #[cold]
    #[inline(never)]
    fn unshare(&mut self) {
        Arc::make_mut(&mut self.values);
        *self.may_be_shared.get_mut() = false;
    }
}

impl<T> Clone for Page<T> {
    fn clone(&self) -> Self {
        self.may_be_shared.store(true, Relaxed);
        Self { values: self.values.clone(), may_be_shared: AtomicBool::new(true) }
    }
}
