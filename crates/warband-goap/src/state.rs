//! The values of facts, packed in bits, and conditions on them.

use smallvec::SmallVec;

use crate::FactId;

/// A value for every fact of a domain. [`Domain::get`](crate::Domain::get) reads it, and
/// [`Domain::set`](crate::Domain::set) changes it. Up to 128 bits need no heap.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct State(pub(crate) SmallVec<[u64; 2]>);

/// A checked condition: the fact lies in `min..=max`. A flag counts as 0 or 1, a symbol as its place in its list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FactBound {
    /// The fact that it is about.
    pub fact: FactId,
    /// The least value that meets it.
    pub min: i64,
    /// The greatest value that meets it.
    pub max: i64,
}

/// Conditions that must all hold at the end of a plan.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Goal(pub(crate) SmallVec<[FactBound; 2]>);

impl FactBound {
    pub(crate) fn admits(&self, value: i64) -> bool {
        self.min <= value && value <= self.max
    }
}

impl Goal {
    /// Its conditions, in the order of their facts.
    pub fn conditions(&self) -> &[FactBound] {
        &self.0
    }
}

/// Where one value lies in packed words. It never straddles two.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BitField {
    pub word: u32,
    pub shift: u32,
    pub mask: u64,
}

impl BitField {
    pub(crate) fn get(self, words: &[u64]) -> u64 {
        words[self.word as usize] >> self.shift & self.mask
    }

    pub(crate) fn set(self, words: &mut [u64], value: u64) {
        let word = &mut words[self.word as usize];
        *word = *word & !(self.mask << self.shift) | value << self.shift;
    }
}

/// Hands out fields, one after another.
#[derive(Default)]
pub(crate) struct Packer {
    word: u32,
    used: u32,
}

impl Packer {
    /// A field for values from 0 to `greatest`, which is below 2^63.
    pub(crate) fn field(&mut self, greatest: u64) -> BitField {
        let bits = greatest.max(1).ilog2() + 1;
        if self.used + bits > u64::BITS {
            *self = Self { word: self.word + 1, used: 0 };
        }
        self.used += bits;
        BitField { word: self.word, shift: self.used - bits, mask: (1 << bits) - 1 }
    }

    pub(crate) fn words(&self) -> usize {
        self.word as usize + 1
    }
}
