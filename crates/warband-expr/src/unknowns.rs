//! What a recording was asked and does not hold.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use warband_core::Value;

/// How many different questions are listed. The rest are only counted.
const LISTED: usize = 12;

/// A question that the game's engine never asked in that tick, so that a recording has no answer to it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Unknown {
    /// The name of the game's input, fetcher or curve.
    pub name: String,
    /// Its arguments. For a fetcher, whose list it is.
    pub args: Vec<Value>,
}

/// Where a recording's inputs note the questions that they answer with a missing value for want of the real one.
#[derive(Debug, Default)]
pub struct Unknowns {
    count: AtomicUsize,
    listed: Mutex<Vec<Unknown>>,
    are_specs_edited: bool,
    is_turn_based: AtomicBool,
}

impl Unknowns {
    /// For an engine whose specs are not those that were recorded, so that no decision of its is known to have been made.
    pub fn for_edited_specs() -> Self {
        Self { are_specs_edited: true, ..Self::default() }
    }

    /// Whether it was made for such an engine.
    pub fn are_specs_edited(&self) -> bool {
        self.are_specs_edited
    }

    /// Says whether the recorded tick was one in which only some agents were let think.
    pub fn set_turn_based(&self, is_turn_based: bool) {
        self.is_turn_based.store(is_turn_based, Relaxed);
    }

    /// Whether an ordinary tick of this engine is the very one that was recorded.
    pub fn is_next_tick_recorded(&self) -> bool {
        !self.are_specs_edited && !self.is_turn_based.load(Relaxed)
    }

    /// Notes a question.
    pub fn note(&self, name: &str, args: &[Value]) {
        self.count.fetch_add(1, Relaxed);
        let mut listed = self.listed.lock().unwrap_or_else(PoisonError::into_inner);
        if listed.len() < LISTED && !listed.iter().any(|known| known.name == name && known.args == args) {
            listed.push(Unknown { name: name.to_owned(), args: args.to_vec() });
        }
    }

    /// How many have been noted.
    pub fn count(&self) -> usize {
        self.count.load(Relaxed)
    }

    /// Runs `read`, and gives whether all that it read was known.
    pub fn during<T>(&self, read: impl FnOnce() -> T) -> (T, bool) {
        let before = self.count();
        (read(), self.count() == before)
    }

    /// The first few that were noted since this was last called.
    pub fn take(&self) -> Vec<Unknown> {
        std::mem::take(&mut self.listed.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
