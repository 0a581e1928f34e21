use std::ops::{Index, IndexMut};

use crate::KindId;

/// A value for every kind, which is the default until it is written.
#[derive(Clone, Debug, Default)]
pub struct ByKind<T> {
    values: Vec<T>,
    blank: T,
}

impl<T> ByKind<T> {
    /// Whether no value was ever written.
    #[inline]
    pub fn is_unused(&self) -> bool {
        self.values.is_empty()
    }

    /// The value of each kind, up to the last that was written.
    pub fn values(&self) -> &[T] {
        &self.values
    }
}

impl<T> Index<KindId> for ByKind<T> {
    type Output = T;

    #[inline]
    fn index(&self, kind: KindId) -> &T {
        self.values.get(kind.index()).unwrap_or(&self.blank)
    }
}

impl<T: Default> IndexMut<KindId> for ByKind<T> {
    fn index_mut(&mut self, kind: KindId) -> &mut T {
        self.values.resize_with(self.values.len().max(kind.index() + 1), T::default);
        &mut self.values[kind.index()]
    }
}
