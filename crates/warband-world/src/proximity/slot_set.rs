//! A set of slots that takes little room whether they lie together or far apart.

use std::collections::BTreeMap;

use warband_core::Slot;

#[derive(Clone, Default)]
pub(super) struct SlotSet {
    /// A bit for each slot of every run of 64 that has any, by the run's first slot.
    runs: BTreeMap<u32, u64>,
    len: usize,
}

impl SlotSet {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn insert(&mut self, slot: Slot) {
        let (first, bit) = locate(slot);
        let bits = self.runs.entry(first).or_default();
        self.len += usize::from(*bits & bit == 0);
        *bits |= bit;
    }

    pub(super) fn remove(&mut self, slot: Slot) {
        let (first, bit) = locate(slot);
        let Some(bits) = self.runs.get_mut(&first) else { return };
        self.len -= usize::from(*bits & bit != 0);
        *bits &= !bit;
        if *bits == 0 {
            self.runs.remove(&first);
        }
    }

    /// The slots in order.
    pub(super) fn iter(&self) -> impl Iterator<Item = Slot> {
        self.runs.iter().flat_map(|(&first, &bits)| {
            let left = std::iter::successors(Some(bits), |&bits| Some(bits & (bits - 1)).filter(|&bits| bits != 0));
            left.map(move |bits| Slot(first + bits.trailing_zeros()))
        })
    }
}

fn locate(Slot(slot): Slot) -> (u32, u64) {
    (slot - slot % u64::BITS, 1 << (slot % u64::BITS))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use warband_core::Random;

    use super::*;

    #[test]
    fn it_holds_what_a_plain_set_does() {
        let (mut set, mut plain) = (SlotSet::default(), BTreeSet::new());
        for step in 0..4000 {
            let draw = Random::new(step);
            let slot = Slot(draw.below(6) * 63 + draw.with(1).below(3));
            if draw.with(2).below(2) == 0 {
                set.insert(slot);
                plain.insert(slot);
            } else {
                set.remove(slot);
                plain.remove(&slot);
            }
            assert!(set.len() == plain.len() && set.iter().eq(plain.iter().copied()), "step {step}");
        }
    }
}
