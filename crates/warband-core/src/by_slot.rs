mod page;

use std::ops::{Index, IndexMut};

use serde::{Serialize, Serializer};

use self::page::{PAGE, Page};
use crate::{Roster, Slot, lengthen};

type SlotPage<T> = Option<Page<T>>;

/// A value for every slot, which is the default until it is written. Every system keeps its state for each agent in one.
///
/// Room is made a page at a time, so a run of slots that has no use for the value costs next to nothing, and growing
/// moves nothing. It is saved as the list that [`filled`](Self::filled) gives, so a snapshot does not depend on which pages exist.
/// A clone shares each page until one of the two writes to it.
#[derive(Clone, Debug, Default)]
pub struct BySlot<T> {
    pages: Vec<SlotPage<T>>,
    /// One more than the last slot that was ever written.
    extent: usize,
    blank: T,
}

/// The values of a run of slots, for one thread to change.
pub struct BySlotChunk<'a, T> {
    first_page: usize,
    pages: &'a mut [SlotPage<T>],
}

impl<T: Clone + Default> BySlot<T> {
    /// The values that were saved, unless one is of a slot that nobody is in.
    pub fn restore(saved: Vec<(Slot, T)>, roster: &Roster) -> Result<Self, String> {
        let mut all = Self::default();
        for (slot, value) in saved {
            roster.occupant(slot)?;
            all[slot] = value;
        }
        Ok(all)
    }

    /// The values that [`as_list`](Self::as_list) gave.
    pub fn from_list(list: Vec<T>) -> Self {
        let mut all = Self::default();
        (0..).map(Slot).zip(list).for_each(|(slot, value)| all[slot] = value);
        all
    }

    /// The value of each slot, up to the last that was ever written. Some sections of a snapshot are laid out so.
    pub fn as_list(&self) -> Vec<&T> {
        (0..self.extent as u32).map(|slot| &self[Slot(slot)]).collect()
    }

    /// Whether no value was ever written.
    #[inline]
    pub fn is_unused(&self) -> bool {
        self.extent == 0
    }

    /// Every value that has been given room, in order of slot.
    pub fn iter(&self) -> impl Iterator<Item = (Slot, &T)> {
        let pages = self.pages.iter().enumerate().filter_map(|(index, page)| Some((index, page.as_ref()?)));
        pages.flat_map(|(index, page)| slots_of(index).zip(page.values()))
    }

    /// The value to change, if it has been given room.
    #[inline]
    pub fn get_mut(&mut self, slot: Slot) -> Option<&mut T> {
        Some(&mut self.pages.get_mut(slot.index() / PAGE)?.as_mut()?.values_mut()[slot.index() % PAGE])
    }

    /// As [`BySlotChunk::prefetch`].
    #[inline]
    pub fn prefetch(&self, slot: Slot) {
        prefetch(&self[slot]);
    }

    /// Removes the value, and leaves the default.
    pub fn take(&mut self, slot: Slot) -> T {
        self.get_mut(slot).map(std::mem::take).unwrap_or_default()
    }

    /// Every value that has been given room, in order of slot.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Slot, &mut T)> {
        let pages = self.pages.iter_mut().enumerate().filter_map(|(index, page)| Some((index, page.as_mut()?)));
        pages.flat_map(|(index, page)| slots_of(index).zip(page.values_mut()))
    }

    /// Cuts `slots`, which are in order, into `count` runs of about one length, each with the values that it needs.
    pub fn split<'a>(
        &'a mut self,
        mut slots: &'a [Slot],
        count: usize,
    ) -> impl Iterator<Item = (&'a [Slot], BySlotChunk<'a, T>)> {
        slots.last().inspect(|&&last| self.grow_to(last));
        let mut pages = self.pages.as_mut_slice();
        let mut end = 0;
        (1..=count).rev().map(move |left| {
            let (first_page, run, own);
            first_page = end;
            end = slots[..slots.len().div_ceil(left)].last().map_or(end, |last| last.index() / PAGE + 1);
            (run, slots) = slots.split_at(slots.partition_point(|slot| slot.index() / PAGE < end));
            (own, pages) = std::mem::take(&mut pages).split_at_mut(end - first_page);
            (run, BySlotChunk { first_page, pages: own })
        })
    }

    #[inline]
    fn grow_to(&mut self, slot: Slot) {
        self.extent = self.extent.max(slot.index() + 1);
        if self.pages.len() <= slot.index() / PAGE {
            lengthen(&mut self.pages, slot.index() / PAGE + 1, None);
        }
    }
}

impl<T: Clone + Default + PartialEq> BySlot<T> {
    /// The values that are not the default, in order of slot.
    pub fn filled(&self) -> impl Iterator<Item = (Slot, &T)> {
        self.iter().filter(|(_, value)| **value != self.blank)
    }
}

impl<T> Index<Slot> for BySlot<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: Slot) -> &T {
        match self.pages.get(slot.index() / PAGE) {
            Some(Some(page)) => &page.values()[slot.index() % PAGE],
            _ => &self.blank,
        }
    }
}

impl<T: Clone + Default> IndexMut<Slot> for BySlot<T> {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        self.grow_to(slot);
        entry(&mut self.pages[slot.index() / PAGE], slot)
    }
}

impl<T: Clone + Default + PartialEq + Serialize> Serialize for BySlot<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.filled().collect::<Vec<_>>().serialize(serializer)
    }
}

impl<T: Clone + Default> BySlotChunk<'_, T> {
    /// The value of one of the slots that it came with.
    #[inline]
    pub fn at(&mut self, slot: Slot) -> &mut T {
        entry(&mut self.pages[slot.index() / PAGE - self.first_page], slot)
    }

    /// The same to read, if it has been given room.
    #[inline]
    pub fn get(&self, slot: Slot) -> Option<&T> {
        Some(&self.pages[slot.index() / PAGE - self.first_page].as_ref()?.values()[slot.index() % PAGE])
    }

    /// Hints that a slot's value will soon be used, so that the wait for memory overlaps other work.
    #[inline]
    pub fn prefetch(&self, slot: Slot) {
        if let Some(Some(page)) = self.pages.get((slot.index() / PAGE).wrapping_sub(self.first_page)) {
            prefetch(&page.values()[slot.index() % PAGE]);
        }
    }
}

/// Asks for every cache line of a value, on processors that have a stable way to.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..=size_of::<T>().div_ceil(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let offset = (line * 64).min(size_of::<T>().saturating_sub(1));
        #[expect(unsafe_code, reason = "a plain load holds up all that follows it")]
        // SAFETY: every x86-64 processor has SSE, and a prefetch reads and writes nothing.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset));
        }
    }
}

#[inline]
fn entry<T: Clone + Default>(page: &mut SlotPage<T>, slot: Slot) -> &mut T {
    &mut page.get_or_insert_with(Page::new).values_mut()[slot.index() % PAGE]
}

fn slots_of(page: usize) -> impl Iterator<Item = Slot> {
    ((page * PAGE) as u32..).map(Slot)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    #[test]
    fn clones_that_share_pages_change_as_plain_copies_do() {
        let mut copies = vec![(BySlot::<Vec<u32>>::default(), vec![Vec::new(); 100])];
        for draw in (0..3000).map(Random::new) {
            let (which, slot) = (draw.with(1).below(copies.len() as u32) as usize, Slot(draw.with(2).below(100)));
            let (all, plain) = &mut copies[which];
            match draw.below(20) {
                0 => copies.push(copies[which].clone()),
                1 if which > 0 => _ = copies.swap_remove(which),
                2 => assert_eq!(all.take(slot), std::mem::take(&mut plain[slot.index()])),
                number => {
                    all[slot].push(number);
                    plain[slot.index()].push(number);
                }
            }
            assert!(copies.iter().all(|(all, plain)| all[slot] == plain[slot.index()]));
        }
    }

    #[test]
    fn splitting_gives_each_slot_to_one_run_that_can_change_it() {
        for draw in (0..200).map(Random::new) {
            let sparseness = 1 + draw.below(80);
            let count = 1 + draw.with(1).below(9) as usize;
            let chosen = |slot: &u32| draw.with(2).with((*slot).into()).below(sparseness) == 0;
            let slots: Vec<_> = (0..draw.with(3).below(2000)).filter(chosen).map(Slot).collect();
            let mut all = BySlot::<u32>::default();
            let mut lengths = Vec::new();
            for (run, mut chunk) in all.split(&slots, count) {
                run.iter().for_each(|&slot| *chunk.at(slot) += slot.0 + 1);
                lengths.push(run.len());
            }
            assert_eq!(lengths.len(), count);
            assert!(lengths.iter().all(|&length| length < slots.len().div_ceil(count) + PAGE), "{lengths:?}");
            assert!(all.filled().map(|(slot, &value)| (slot, value)).eq(slots.iter().map(|&slot| (slot, slot.0 + 1))));
            assert_eq!(all[Slot(1 << 20)], 0);
        }
    }
}
