//! Many short lists in one allocation.

use std::ops::Index;

/// The initial capacity of the lists that a search fills. Growing them from zero would be much of a short search's
/// time.
pub(crate) const FIRST_ROOM: usize = 64;

/// Lists numbered from 0, written one after another.
#[derive(Clone, Debug)]
pub(crate) struct FlatLists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for FlatLists<T> {
    fn default() -> Self {
        Self { starts: Vec::new(), items: Vec::new() }
    }
}

impl<T> FlatLists<T> {
    pub(crate) fn clear(&mut self) {
        self.starts.clear();
        self.items.clear();
    }

    /// Adds a list.
    #[inline]
    pub(crate) fn push(&mut self, items: impl IntoIterator<Item = T>) {
        if self.starts.is_empty() {
            self.begin();
        }
        // `for_each` is much faster than `extend` on nested iterators.
        items.into_iter().for_each(|item| self.items.push(item));
        self.starts.push(self.items.len() as u32);
    }

    #[cold]
    fn begin(&mut self) {
        self.starts.reserve(FIRST_ROOM);
        self.items.reserve(FIRST_ROOM);
        self.starts.push(0);
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    /// The items of all lists.
    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }
}

impl<T: Copy + Default> FlatLists<T> {
    /// Replaces the contents with `count` lists, and puts each item in the list that it is paired with, in the order
    /// given.
    pub(crate) fn group(&mut self, count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) {
        self.clear();
        self.starts.resize(count + 2, 0);
        pairs.clone().for_each(|(list, _)| self.starts[list as usize + 2] += 1);
        for list in 2..count + 2 {
            self.starts[list] += self.starts[list - 1];
        }
        self.items.resize(self.starts[count + 1] as usize, T::default());
        pairs.for_each(|(list, item)| {
            let next = &mut self.starts[list as usize + 1];
            self.items[*next as usize] = item;
            *next += 1;
        });
        self.starts.pop();
    }
}

impl FlatLists<u32> {
    /// Replaces the contents with the inverse of `lists`: for each of `count` items, the indices of the lists that hold
    /// it.
    pub(crate) fn invert(&mut self, count: usize, lists: &Self) {
        self.group(count, (0..lists.len() as u32).flat_map(|list| lists[list].iter().map(move |&item| (item, list))));
    }
}

impl<T> Index<u32> for FlatLists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: u32) -> &[T] {
        &self.items[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }
}

/// Makes `list` hold `len` copies of `value`, in the memory that it has.
pub(crate) fn refill<T: Clone>(list: &mut Vec<T>, len: usize, value: T) {
    list.clear();
    list.resize(len, value);
}
