//! Deals out the bits of an entry's mask that say which tags it has.

use hashbrown::HashMap;
use indexmap::IndexMap;
use warband_core::Name;

use super::layer::TAG_BITS;
use crate::{KindId, Rules};

/// If there are more tags than bits, at least this many bits are shared.
const LEAST_SHARED: usize = 8;

pub(super) struct IndexedTag {
    pub(super) bit: u64,
    /// Whether no other tag has its bit. A search for such a tag is faster.
    pub(super) is_exact: bool,
    pub(super) kinds: Vec<KindId>,
}

/// Every kind's name is a tag, and few of those are searched for. So if tags must share bits, those that expressions
/// mention get their own.
pub(super) fn index_tags(rules: &Rules) -> HashMap<Name, IndexedTag> {
    let mut tags = IndexMap::<Name, Vec<KindId>>::new();
    for (id, kind) in (0..).map(KindId).zip(&rules.kinds) {
        for &tag in &kind.tags {
            let kinds = tags.entry(tag).or_default();
            kinds.extend(Some(id).filter(|id| kinds.last() != Some(id)));
        }
    }
    let count = tags.len();
    let mut unshared = count;
    if count > TAG_BITS {
        tags.sort_by_cached_key(|&tag, _| !rules.program.mentions(tag));
        unshared = tags.partition_point(|&tag, _| rules.program.mentions(tag)).min(TAG_BITS - LEAST_SHARED);
    }
    let tag = |(index, (name, kinds)): (usize, _)| {
        let shared = TAG_BITS - unshared;
        let bit = if index < unshared { index } else { unshared + (index - unshared) % shared };
        let is_exact = index < unshared || bit + shared >= count;
        (name, IndexedTag { bit: 1 << bit, is_exact, kinds })
    };
    tags.into_iter().enumerate().map(tag).collect()
}
