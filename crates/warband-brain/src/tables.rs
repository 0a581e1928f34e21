//! How parts lay out what they know of each slot and each kind, and check it when it is restored.

use std::ops::RangeInclusive;
use std::sync::Arc;
use warband_world::{KindId, encode};

use serde::Serialize;
use warband_core::{Entity, Random};

/// A kind's row of a table that is still being compiled.
pub(crate) fn row<T: Clone + Default>(table: &mut Arc<Vec<T>>, kind: KindId) -> &mut T {
    let table = Arc::make_mut(table);
    table.resize_with(table.len().max(kind.index() + 1), T::default);
    &mut table[kind.index()]
}

/// The keys of an ordered table of pairs that begin with one entity.
pub(crate) fn under(first: Entity) -> RangeInclusive<(Entity, Entity)> {
    (first, Entity(0))..=(first, Entity::NONE)
}

/// Adds values to a fingerprint, by which a restored part tells that the specs have changed. Snapshots hold these, so
/// give it plain values, and no struct that may gain a field.
pub(crate) fn stamp(fingerprint: &mut u64, values: &impl Serialize) {
    *fingerprint = encode(values).into_iter().map(u64::from).fold(Random::new(*fingerprint), Random::with).bits();
}
