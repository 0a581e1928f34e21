//! Finds the agents that may refer to a despawned entity, by reading eight bytes of each.
//!
//! All of this is a cache. It may name an agent that holds no such reference, and never leaves one out.

use warband_core::{Entity, Slot, lengthen};

const LANES: u32 = 4;
/// No id has this fingerprint, and every filter that is not empty does.
const ANY: u16 = u16::MAX;

/// Sixteen bits of a hash of an id, from 1 to one below [`ANY`].
#[inline]
fn fingerprint(id: Entity) -> u16 {
    ((id.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 48) as u16).clamp(1, ANY - 1)
}

/// The fingerprints of up to four ids. With more, it stands for every id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReferenceSummary(u64);

impl ReferenceSummary {
    /// Every id.
    pub const ALL: Self = Self(u64::MAX);

    /// The summary of one id.
    #[inline]
    pub fn of(id: Entity) -> Self {
        Self(fingerprint(id).into())
    }

    /// Whether it stands for no id.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub(super) fn insert(&mut self, id: Entity) {
        *self = self.with(fingerprint(id));
    }

    /// The ids of both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        if other == Self::ALL || self == Self::ALL {
            Self::ALL
        } else {
            other.lanes().take_while(|&lane| lane != 0).fold(self, Self::with)
        }
    }

    #[inline]
    fn with(self, fingerprint: u16) -> Self {
        match self.0 >> (u64::BITS - u16::BITS) {
            _ if self.lanes_with(fingerprint) != 0 => self,
            0 => Self(self.0 << u16::BITS | u64::from(fingerprint)),
            _ => Self::ALL,
        }
    }

    /// Bits that are 0 unless a lane holds this fingerprint.
    #[inline(always)]
    fn lanes_with(self, fingerprint: u16) -> u64 {
        const ONES: u64 = u64::MAX / u16::MAX as u64;
        // Subtracting 1 from each lane sets the high bit of the lowest that is 0, and does so only if one is.
        let differences = self.0 ^ (u64::from(fingerprint) * ONES);
        differences.wrapping_sub(ONES) & !differences & ONES << (u16::BITS - 1)
    }

    #[inline]
    fn lanes(self) -> impl Iterator<Item = u16> {
        (0..LANES).map(move |lane| (self.0 >> (lane * u16::BITS)) as u16)
    }
}

/// A bit for each fingerprint. It takes no room until it is first used.
#[derive(Clone, Default)]
pub(super) struct IdFilter {
    bits: Vec<u64>,
    /// The fingerprints whose bits are set.
    listed: Vec<u16>,
}

impl IdFilter {
    const WORDS: usize = (1 << u16::BITS) / 64;

    pub(super) fn insert(&mut self, id: Entity) {
        self.bits.resize(Self::WORDS, 0);
        for bit in [fingerprint(id), ANY] {
            let word = &mut self.bits[usize::from(bit / 64)];
            self.listed.extend((*word >> (bit % 64) & 1 == 0).then_some(bit));
            *word |= 1 << (bit % 64);
        }
    }

    pub(super) fn clear(&mut self) {
        self.bits.clear();
        self.listed.clear();
    }

    /// False only if none of these summaries has any of its fingerprints. While those are few, comparing each with
    /// whole vectors of lanes is faster than looking the lanes up.
    fn may_match(&self, summaries: &[ReferenceSummary]) -> bool {
        const FEW: usize = 4;
        let has = |&wanted: &u16| summaries.iter().fold(0, |any, summary| any | summary.lanes_with(wanted)) != 0;
        self.listed.len() > FEW || self.listed.iter().any(has)
    }

    #[inline]
    pub(super) fn may_contain(&self, id: Entity) -> bool {
        self.bits.first_chunk().is_some_and(|words| has(words, fingerprint(id)))
    }
}

#[inline(always)]
fn has(words: &[u64; IdFilter::WORDS], bit: u16) -> bool {
    words[usize::from(bit / 64)] >> (bit % 64) & 1 == 1
}

/// For each slot, a summary of the ids that any system holds for it. Ids are added as they are stored, and drop out only
/// when the agent is next scanned.
#[derive(Clone, Default)]
pub struct ReferenceIndex(Vec<ReferenceSummary>);

impl ReferenceIndex {
    /// An index that knows nothing of this many slots, so that the first despawn has them all scanned.
    pub fn unknown(slots: usize) -> Self {
        Self(vec![ReferenceSummary::ALL; slots])
    }

    /// A slot's summary.
    #[inline]
    pub fn get(&self, slot: Slot) -> ReferenceSummary {
        self.0.get(slot.index()).copied().unwrap_or_default()
    }

    /// Replaces a slot's summary.
    #[inline]
    pub fn set(&mut self, slot: Slot, summary: ReferenceSummary) {
        if summary != self.get(slot) {
            lengthen(&mut self.0, slot.index() + 1, ReferenceSummary::default());
            self.0[slot.index()] = summary;
        }
    }

    /// Adds to a slot's summary.
    #[inline]
    pub fn add(&mut self, slot: Slot, summary: ReferenceSummary) {
        self.set(slot, self.get(slot).union(summary));
    }

    pub(super) fn matching<'a>(&'a self, filter: &'a IdFilter) -> impl Iterator<Item = Slot> + 'a {
        const RUN: usize = 32;
        filter.bits.first_chunk().into_iter().flat_map(move |words| {
            // A match is rare, so the four lanes are combined without a branch.
            let matches = move |summary: &ReferenceSummary| summary.lanes().fold(false, |any, it| any | has(words, it));
            let runs = (0..).step_by(RUN).zip(self.0.chunks(RUN)).filter(|(_, run)| filter.may_match(run));
            let slots = runs.flat_map(|(first, run)| (first..).map(Slot).zip(run));
            slots.filter(move |(_, summary)| matches(summary)).map(|(slot, _)| slot)
        })
    }
}

#[cfg(test)]
mod tests {
    use warband_core::Random;

    use super::*;

    #[test]
    fn every_referrer_is_found_and_few_others_are() {
        let mut index = ReferenceIndex::default();
        let ids_of =
            |slot: u32| (0..slot % 7).map(move |n| Entity(Random::new(slot.into()).with(n.into()).bits() % 5000));
        for slot in 0..7000 {
            ids_of(slot).for_each(|id| index.add(Slot(slot), ReferenceSummary::of(id)));
        }
        let mut filter = IdFilter::default();
        (0..50).for_each(|id| filter.insert(Entity(id)));
        let found: Vec<_> = index.matching(&filter).map(|slot| slot.0).collect();
        let refers = |slot: &u32| ids_of(*slot).any(|id| id.0 < 50);
        assert!((0..7000).filter(refers).all(|slot| found.contains(&slot)));
        assert!(found.iter().filter(|slot| *slot % 7 <= LANES && !refers(slot)).count() < 30);
    }
}
