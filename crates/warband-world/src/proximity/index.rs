//! Where the game's entities are in one tick.
//!
//! Agents, objects and still objects are indexed apart, in three layers. A layer is read only in a tick that asks about it,
//! and sorted again only if something in it has changed. What it then holds depends on the world alone, never on earlier
//! ticks, provided that still objects do stand still.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use warband_core::{Entity, Footprint, Name, Slot, Vec2};
use warband_expr::Context;
use warband_space::{Area, Cell, MapTransform, Neighbours};

use super::Proximity;
use super::layer::Layer;
use crate::{Commit, Entities, WorldReader};

/// The layer of agents, and of the objects that crowd.
pub(super) const AGENTS: usize = 0;
pub(super) const OBJECTS: usize = 1;
pub(super) const STILL_OBJECTS: usize = 2;
pub(super) const LAYERS: usize = 3;

/// The notice that a still object has been found to have changed.
pub(super) const STILL_OBJECT_CHANGED: &str = "still_object_changed";

/// The layers that have been read from one state of the world.
#[derive(Default)]
pub struct ProximityIndex([OnceLock<Box<Layer>>; LAYERS]);

/// Keeps a layer from one tick to the next.
#[derive(Default)]
pub(super) struct LayerStore {
    /// Whichever thread first needs the layer takes it.
    kept: Mutex<Option<Box<Layer>>>,
    /// Whether it is worth several threads, and has been asked for since this tick, or the last one, began.
    is_wanted: AtomicBool,
}

impl ProximityIndex {
    fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.0.iter().filter_map(|layer| layer.get().map(|layer| &**layer))
    }

    /// The index of the agents, which has all that keep their distance from each other.
    #[inline]
    pub fn crowd(&self) -> Option<&Neighbours> {
        self.0[AGENTS].get().map(|layer| &layer.neighbours)
    }

    /// Where the entity in a slot is.
    #[inline]
    pub fn position(&self, slot: Slot) -> Vec2 {
        self.layers().find_map(|layer| layer.position(slot)).unwrap_or(Vec2::MISSING)
    }

    /// The ground that the entity in a slot covers.
    #[inline]
    pub fn footprint(&self, slot: Slot) -> Footprint {
        self.layers().find_map(|layer| layer.footprint(slot)).unwrap_or(Vec2::MISSING.into())
    }

    /// The largest thing, other than `except`, that stands on the cell of a point. Both are in the grid's coordinates.
    pub fn standing_on(
        &self,
        point: Vec2,
        except: Entity,
        transform: MapTransform,
        entities: &Entities,
    ) -> Option<Footprint> {
        let mut largest: Option<Footprint> = None;
        let centre = transform.to_world(point);
        for layer in self.layers().filter(|layer| layer.has_sizes()) {
            layer.sized().within(centre, layer.reach(centre.into(), transform.cell_size()), u64::MAX, |it| {
                let Some(slot) = entities.slot(it.id).filter(|_| it.id != except) else { return };
                let footprint = transform.footprint_to_grid(self.footprint(slot));
                let is_larger = largest.is_none_or(|other| other.half_size.length() < footprint.half_size.length());
                if is_larger && footprint.has_size() && Area::under(footprint).contains(Cell::at(point)) {
                    largest = Some(footprint);
                }
            });
        }
        largest
    }
}

impl Proximity {
    /// The index, with every layer read.
    #[inline]
    pub fn ensure_index<'a>(&self, reader: &WorldReader<'a>) -> &'a ProximityIndex {
        (0..LAYERS).for_each(|number| _ = self.layer(number, reader));
        reader.index
    }

    /// A layer, which is read now if this tick has yet to ask for it. One that never had an entity is `None`.
    #[inline]
    pub(super) fn layer<'a>(&self, number: usize, reader: &WorldReader<'a>) -> Option<&'a Layer> {
        if self.changes[number].is_empty() {
            return None;
        }
        let layer = reader.index.0[number].get_or_init(|| self.read_layer(number, reader, false));
        let is_wanted = &self.stores[number].is_wanted;
        if layer.is_large() && !is_wanted.load(Relaxed) {
            is_wanted.store(true, Relaxed);
        }
        Some(layer)
    }

    fn read_layer(&self, number: usize, reader: &WorldReader<'_>, in_parallel: bool) -> Box<Layer> {
        let kept = self.stores[number].kept.lock().unwrap_or_else(PoisonError::into_inner).take();
        let mut layer = kept.unwrap_or_default();
        layer.update(self, number, reader, in_parallel);
        layer
    }

    /// Whether the last tick asked for a large layer, so that this one is likely to.
    pub fn is_active(&self) -> bool {
        self.stores.iter().any(|store| store.is_wanted.load(Relaxed))
    }

    /// Reads those layers on all threads, which cannot be done once other threads may be waiting for them.
    pub fn read_ahead(&self, reader: &WorldReader<'_>) {
        for number in (0..LAYERS).filter(|&number| self.stores[number].is_wanted.swap(false, Relaxed)) {
            reader.index.0[number].get_or_init(|| self.read_layer(number, reader, true));
        }
    }

    /// The index of the running tick.
    pub fn tick_index(&self) -> &ProximityIndex {
        &self.index
    }

    /// Lends an index to one question that is asked between ticks. The game may change its world before the next, so
    /// no two share an index.
    pub fn with_own_index<T>(&self, read: impl FnOnce(&ProximityIndex) -> T) -> T {
        let mut index = ProximityIndex::default();
        let result = read(&index);
        for (layer, store) in index.0.iter_mut().zip(&*self.stores) {
            if let Some(used) = layer.take() {
                *store.kept.lock().unwrap_or_else(PoisonError::into_inner) = Some(used);
            }
        }
        result
    }

    /// Has the layers read again, since the game is about to change its world or has changed who is in it.
    pub(super) fn forget_index(&mut self) {
        for (layer, store) in self.index.0.0.iter_mut().zip(&mut *self.stores) {
            if let Some(used) = layer.take() {
                store.kept = Some(used).into();
            }
        }
    }

    /// Ends a tick, and reports a still object that has been found to have changed.
    pub fn end_tick(&mut self, commit: &mut Commit<'_>) {
        self.forget_index();
        let kept = self.stores[STILL_OBJECTS].kept.get_mut().unwrap_or_else(PoisonError::into_inner);
        if let Some(object) = kept.as_mut().and_then(|layer| layer.changed_object.take()) {
            commit.notify(object, STILL_OBJECT_CHANGED, Name::NONE, Context::EMPTY);
        }
    }

    /// Frees its buffers.
    pub fn shed(&mut self) {
        self.stores.iter_mut().for_each(|store| store.kept = Mutex::default());
    }
}
