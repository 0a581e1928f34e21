//! How parts lay out what they know of each slot and each kind, and check it when it is restored.

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use warband_behavior::{Census, KindId, encode};
use warband_core::{Entity, Random, Slot};

/// A value for some slots. It is only as long as the last slot that has ever had one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Column<T>(Vec<T>);

impl<T: Default + PartialEq> Column<T> {
    #[inline]
    pub(crate) fn get(&self, slot: Slot) -> Option<&T> {
        self.0.get(slot.index())
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, slot: Slot) -> Option<&mut T> {
        self.0.get_mut(slot.index())
    }

    /// The value, which starts as the default.
    #[inline]
    pub(crate) fn entry(&mut self, slot: Slot) -> &mut T {
        if self.0.len() <= slot.index() {
            self.0.resize_with(slot.index() + 1, T::default);
        }
        &mut self.0[slot.index()]
    }

    pub(crate) fn take(&mut self, slot: Slot) -> T {
        self.get_mut(slot).map(std::mem::take).unwrap_or_default()
    }

    /// The values that are not the default.
    pub(crate) fn filled(&self) -> Vec<(Slot, &T)> {
        let default = T::default();
        (0..).map(Slot).zip(&self.0).filter(|(_, value)| **value != default).collect()
    }
}

/// Saved as [`filled`](Column::filled), so that its length leaves no trace.
impl<T: Default + PartialEq + Serialize> Serialize for Column<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.filled().serialize(serializer)
    }
}

/// Who is in a slot that a snapshot names.
pub(crate) fn occupant(census: &Census, slot: Slot) -> Result<Entity, String> {
    census.entity(slot).some().ok_or_else(|| "it has state for an empty slot".to_owned())
}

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
