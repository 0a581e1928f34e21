use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Slot};
use warband_expr::{Reader, Source};

use crate::{Event, Handlers, Intents, Offers, Post, Renumbering, Rules, Tracker};

/// How many sources there can be.
///
/// The game is 0. This crate has 1 to 4, space 5 to 8, objects 9 and 10, brains 11 to 18, and the hierarchy the rest.
pub const SOURCES: usize = 24;

/// A source's fixed number and name.
pub trait Numbered: Any + Sized {
    /// Its name in snapshots, checksums and explanations.
    const NAME: &'static str;
    /// Its number. Parts take their turns in this order.
    const SOURCE: u8;

    /// This part of the engine whose reader this is.
    ///
    /// # Panics
    /// If the reader is not an engine's.
    #[inline]
    fn of<'a>(reader: &Reader<'a>) -> &'a Self {
        let part: &dyn Any = reader.concrete[usize::from(Self::SOURCE)];
        part.downcast_ref().expect("each part has its own number")
    }
}

/// Every part of the engine whose reader this is, in order of number.
///
/// # Panics
/// If the reader is not an engine's.
pub fn parts<'a>(reader: &Reader<'a>) -> &'a [Box<dyn Part>] {
    // The game has no part, so the list stands at its number.
    let list: &dyn Any = reader.concrete[0];
    list.downcast_ref::<Vec<Box<dyn Part>>>().expect("an engine's reader lists its parts")
}

/// A stage of the tick in which parts take turns. Deciding, settling and acting come between the last two.
#[derive(Clone, Copy, Debug)]
pub enum Phase<'a> {
    /// Deliver messages and run senses.
    Observe,
    /// Update memory, needs and orders. An agent woken by the end of this thinks in this tick.
    Orient,
    /// Prepare what will be offered to these agents, which are about to decide. They are in order of slot.
    Deliberate(&'a [Slot]),
    /// Follow up on what trackers did, as steering does.
    Conclude,
}

/// A part of the engine: one feature's state, inputs, fetchers and handlers.
///
/// Methods that take `&self` may read the whole world and run on many threads at once. Those that take `&mut self`
/// run alone, and see the world only through what an earlier call left in a [`Private`] buffer or in [`Intents`].
#[allow(unused_variables)]
pub trait Part: AnyPart + Source + Handlers + Any + Send + Sync {
    /// Everything that affects the future, in bytes that are the same on every target. See [`encode`](crate::encode).
    fn save(&self) -> Vec<u8>;

    /// The version of what [`save`](Self::save) writes, from 1. A release that changes that adds one, and an
    /// [`upgrade`](Self::upgrade).
    fn layout(&self) -> u32 {
        1
    }

    /// Turns what was saved in an earlier layout into the layout after it.
    fn upgrade(&self, layout: u32, saved: &[u8]) -> Result<Vec<u8>, String> {
        Err(format!("there never was a layout {layout}"))
    }

    /// Takes on saved state. `self` is fresh from the specs, which may have changed since; what they no longer have
    /// is dropped and reported. The bytes may be damaged: nothing in them may make a later call panic or hang.
    ///
    /// If a snapshot is older than the part, it is told of each entity as [`spawned`](Self::spawned) instead.
    fn restore(&mut self, saved: &[u8], renumbering: &Renumbering, post: &mut Post<'_>) -> Result<(), String>;

    /// The share of the state that is one entity's, so that a desync can name it.
    fn save_one(&self, slot: Slot, entity: Entity) -> Vec<u8> {
        Vec::new()
    }

    /// What a designer would want to see of one entity, with names as text, or null.
    fn inspect(&self, slot: Slot, entity: Entity, reader: &Reader<'_>) -> serde_json::Value {
        serde_json::Value::Null
    }

    /// Why it does not offer an agent an action that it could offer, as a sentence for a designer.
    fn why_not(
        &self,
        slot: Slot,
        agent: Entity,
        action: warband_utility::TemplateId,
        reader: &Reader<'_>,
    ) -> Option<String> {
        None
    }

    /// Called once every spec is compiled, when it is known which inputs and fetchers are used.
    fn prepare(&mut self, rules: &Rules) {}

    /// Whether it has any work in a tick. While it has none, it takes no turns, makes no offers and hears no events.
    fn is_active(&self) -> bool;

    /// An entity has joined the census.
    fn spawned(&mut self, slot: Slot, entity: Entity, post: &mut Post<'_>) {}

    /// An entity is about to leave the census. Its actions have been stopped, and later parts have been told.
    fn despawned(&mut self, slot: Slot, entity: Entity, post: &mut Post<'_>) {}

    /// The first half of its turn: read the world and work out what to do.
    fn study(&self, phase: Phase<'_>, reader: &Reader<'_>) {}

    /// The second half of its turn: do it.
    fn commit(&mut self, phase: Phase<'_>, post: &mut Post<'_>) {}

    /// Every part has had its last turn, and the game is about to change its world.
    fn tick_ended(&mut self) {}

    /// Frees its buffers between two ticks, because they were sized by a burst of work that has passed.
    fn shed(&mut self) {}

    /// Adds to what an agent that is deciding may choose. Earlier parts' offers are there already.
    fn offer(&self, slot: Slot, agent: Entity, reader: &Reader<'_>, offers: &mut Offers) {}

    /// Whether an action that it once offered, and did not offer this time, may go on.
    fn upholds(&self, agent: Entity, tracker: &Tracker, reader: &Reader<'_>) -> bool {
        false
    }

    /// Drains what its handlers intended. Called for each run of agents, in order of slot.
    fn obey(&mut self, intents: &mut Intents, post: &mut Post<'_>) {}

    /// Learns of actions started and stopped, and of what trackers reported. Called after `obey`, like it.
    fn hear(&mut self, events: &[Event], post: &mut Post<'_>) {}
}

/// What a [`Part`] has by being [`Numbered`] and `Clone`, for those who do not know its type.
pub trait AnyPart {
    /// Its [name](Numbered::NAME).
    fn name(&self) -> &'static str;

    /// Its [number](Numbered::SOURCE).
    fn number(&self) -> u8;

    /// A copy with the same future.
    fn copy(&self) -> Box<dyn Part>;
}

impl<P: Part + Numbered + Clone> AnyPart for P {
    fn name(&self) -> &'static str {
        P::NAME
    }

    fn number(&self) -> u8 {
        P::SOURCE
    }

    fn copy(&self) -> Box<dyn Part> {
        Box::new(self.clone())
    }
}

/// What a part changes while the world is being read: buffers, and state that no input shows.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Private<T>(Mutex<T>);

impl<T> Private<T> {
    /// Wraps a value.
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    /// The value, for [`Part::study`]. Inputs, fetchers, handlers and offers must not ask for it.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The value.
    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Clone> Clone for Private<T> {
    fn clone(&self) -> Self {
        Self::new(self.lock().clone())
    }
}
