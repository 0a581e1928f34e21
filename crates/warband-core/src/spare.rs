use std::cell::Cell;

/// A thread's buffers of one type, which it lends out so that warm code allocates none. Keep it in a `thread_local!`.
///
/// They form a stack, since one may be lent while another is.
#[derive(Default)]
pub struct Spare<T>(Cell<Option<Box<Stacked<T>>>>);

#[derive(Default)]
struct Stacked<T> {
    buffer: T,
    below: Option<Box<Self>>,
}

impl<T: Default> Spare<T> {
    /// One that has no buffers yet.
    pub const fn new() -> Self {
        Self(Cell::new(None))
    }

    /// Runs `work` on a buffer, which is new or is as some earlier work left it.
    #[inline(always)]
    pub fn lend<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let mut top = self.0.take().unwrap_or_else(Self::make);
        self.0.set(top.below.take());
        let result = work(&mut top.buffer);
        top.below = self.0.take();
        self.0.set(Some(top));
        result
    }

    #[cold]
    #[inline(never)]
    fn make() -> Box<Stacked<T>> {
        Box::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_that_is_lent_inside_another_is_its_own_and_both_are_kept() {
        let spare = Spare::<Vec<u32>>::new();
        for round in 1..=3 {
            spare.lend(|outer| {
                outer.push(1);
                spare.lend(|inner| {
                    inner.push(2);
                    assert_eq!(*inner, vec![2; round]);
                });
                assert_eq!(*outer, vec![1; round]);
            });
        }
    }
}
