//! Key ranges for ordered tables, and the fingerprints by which restored state notices changed specs.

use std::ops::RangeInclusive;

use serde::Serialize;
use warband_core::{Entity, Random};
use warband_world::encode;

/// The keys of an ordered table of pairs that begin with one entity.
pub(crate) fn under(first: Entity) -> RangeInclusive<(Entity, Entity)> {
    (first, Entity(0))..=(first, Entity::NONE)
}

/// Adds values to a fingerprint, by which a restored system tells that the specs have changed. Snapshots hold these, so
/// give it plain values, and no struct that may gain a field.
pub(crate) fn stamp(fingerprint: &mut u64, values: &impl Serialize) {
    *fingerprint = encode(values).into_iter().map(u64::from).fold(Random::new(*fingerprint), Random::with).bits();
}
